"""A trained detector as the firmware takes it: the structs of firmware/seizures/seizures.h."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...design.engines.conv import LANES
from ...drivers.buffers import Bytes
from ...drivers.conv import filters as packing
from ...drivers.conv.chip import SECTOR_ROWS, WORD_BYTES, Chip
from ...drivers.conv.layers import Filters
from ...drivers.conv.patches import Spacing, best_patches
from ...drivers.conv.sectors import ceil_div
from ...drivers.conv.tensors import TensorLayout
from . import filters
from .filters import FilterBank, Floats

STEPS = (
    "decrypt the samples",
    "centre them, and round to 16 bits",
    "PCA into records under XTS, and wavelets",
    "energies, SVM and alarm",
)

_AREAS = "channels", "features", "basis", "part", "verdicts", "samples", "counts", "bands"
_SIZES = "samples", "lead", "channels", "components", "levels", "chunk", "tile", "run"
_RULES = "longest", "artefact", "in_a_row", "same_alarm"
_STATE = "parts", "record_bytes", "halves", "positives", "alarms", "last_alarmed"
_JOB = np.dtype(
    [
        *(("gain", "<f8"), ("earlier_gain", "<f8"), ("bias", "<i8"), ("next_record", "<u8")),
        ("cycles", "<u8", len(STEPS)),
        *((name, "<i4") for name in (*_SIZES, *_RULES)),
        ("filters", "<u4", (3, 4)),
        *((name, "<u4") for name in (*(f"{area}_at" for area in _AREAS), "band_pitch", *_STATE)),
    ]
)
_FEATURE = np.dtype({"names": ["weight"], "formats": ["<i4"], "itemsize": 24})
VERDICT = np.dtype([("margin", "<i8"), ("alarm", "<u4"), ("unused", "<u4")])

_CHANNEL_BYTES = 24
_MOST_HALVES = 32  # in a tile
_ALIGNMENT = 64
_WEIGHT_BITS, _LOG_BITS = 30, 20


class Rules(NamedTuple):
    """A window's margin is `weights` · energies + `bias`."""

    weights: Floats
    bias: float
    in_a_row: int
    same_alarm: int  # windows


class Job:
    """`block` is the scratchpad's start, which each run hands to the next."""

    def __init__(self, bank: FilterBank, rules: Rules, parameters: Mapping[str, int]) -> None:
        chip, (components, channels) = Chip.of(parameters, None), bank.basis.shape
        run = TensorLayout.stored(components, 1, filters.CHUNK_SAMPLES).run
        tile, places = _largest_tile(bank, run, chip)
        self.filters, forms = _packed(bank, chip)
        self.part = np.dtype(
            {
                "names": ["gain", "samples", "mean"],
                "formats": ["<f8", "<i4", ("<i4", (channels,))],
                "itemsize": places["verdicts"] - places["part"],
            }
        )
        # The firmware's logarithms are to the base 2.
        weights = rules.weights * math.log(2)
        scale = 2**_WEIGHT_BITS / (np.abs(weights).sum() + abs(rules.bias) or 1)
        self.margin_step = 1 / (scale * 2**_LOG_BITS)

        self.block: Bytes = np.zeros(places["part"], np.uint8)
        self._array(places["features"], _FEATURE, len(weights))["weight"] = np.rint(weights * scale)
        self._array(places["basis"], "<f4", bank.basis.size)[:] = bank.basis.ravel()
        self.set(
            bias=round(rules.bias / self.margin_step),
            channels=channels,
            components=components,
            levels=bank.levels,
            chunk=filters.CHUNK_SAMPLES,
            tile=tile,
            run=run,
            longest=filters.LONGEST_SAMPLE,
            artefact=filters.ARTEFACT,
            in_a_row=rules.in_a_row,
            same_alarm=rules.same_alarm,
            filters=forms,
            band_pitch=_band_pitch(bank, tile),
            **{f"{area}_at": places[area] for area in _AREAS},
        )

    def set(self, **fields: Any) -> None:
        for name, value in fields.items():
            self._array(0, _JOB, 1)[name] = value

    def __getitem__(self, name: str) -> Any:
        return self._array(0, _JOB, 1)[name][0].tolist()

    def _array(self, at: int, kind: Any, count: int) -> NDArray[Any]:
        return np.ndarray((count,), kind, self.block, at)


def _band_pitch(bank: FilterBank, tile: int) -> int:
    return len(filters.WAVELET.dec_lo) * (bank.levels + 1) + 3 * tile


def _largest_tile(bank: FilterBank, run: int, chip: Chip) -> tuple[int, dict[str, int]]:
    """With the address of each area of the scratchpad."""
    (components, channels), half = bank.basis.shape, bank.window // 2
    room = chip.scratchpad_words * WORD_BYTES
    for tile in range(_MOST_HALVES * half, 0, -max(half, run)):
        sizes = (
            _JOB.itemsize,
            channels * _CHANNEL_BYTES,
            (bank.levels + 1) * components * _FEATURE.itemsize,
            bank.basis.size * 4,
            12 + channels * 4,
            _MOST_HALVES * VERDICT.itemsize,
            tile * channels * 4,
            tile * ceil_div(channels, LANES) * WORD_BYTES,
            _band_pitch(bank, tile) * ceil_div(components, LANES) * WORD_BYTES,
        )
        *starts, end = np.cumsum([size + -size % _ALIGNMENT for size in sizes]).tolist()
        if end <= room:
            return tile, dict(zip(_AREAS, starts, strict=True))
    raise ValueError(
        f"{tile:,} samples of {channels} channels and {components} components take "
        f"{ceil_div(end, 1024):,} KiB, but the scratchpad has {room // 1024:,}: use fewer "
        "channels, a lower rate, or the `vision` overlay"
    )


def _packed(bank: FilterBank, chip: Chip) -> tuple[Bytes, list[tuple[int, int, int, int]]]:
    """The weight RAM, and a `Filters` for the projection, the low pass and the high pass."""
    count = len(bank.basis)
    bands = [(np.tile(taps, (count, 1, 1)), np.arange(count), 2) for taps in filters.HALF_BANDS]
    kernels = (bank.basis[..., None], None, 1), *bands
    pages, forms = np.zeros((0, chip.page_bytes), np.uint8), []
    for taps, firsts, stride in kernels:
        shifts = np.full(count, filters.FRACTION_BITS)
        own = Filters(filters.as_weights(taps), 0 * shifts, shifts, 16, firsts)
        layout = packing.layout_for(own, (1, taps.shape[-1]), 16, unit_blocks=chip.blocks)
        pixels = best_patches(chip, Spacing(stride, 0, False), 1, chip.pixels).pixels
        row = len(pages) * SECTOR_ROWS
        forms.append((row, row + layout.tap_rows, layout.block_rows, pixels))
        packed = packing.pack(own, layout).reshape(layout.pages, -1)
        pages = np.vstack([pages, np.pad(packed, [(0, 0), (0, chip.page_bytes - packed.shape[1])])])
    if len(pages) > chip.pages:
        raise ValueError(f"the filters of {count} components outgrow the weight RAM: use fewer")
    return pages.ravel(), forms
