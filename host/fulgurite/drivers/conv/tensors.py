"""How a tensor lies in DDR: [image][row][slab][column][channel], with each line cut into runs.

A *slab* is one group of channels, or in a *paired* tensor two, which the engine takes at once.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..buffers import Bytes
from .chip import WORD_BYTES, Chip
from .layers import Integers, Tensor, group_channels
from .sectors import ceil_div

_LONGEST_RUN = 64
_WIDEST_LINE = 4096


@dataclass(frozen=True)
class TensorLayout:
    channels: int
    height: int
    width: int
    run: int  # pixels of a slab that make a sector; even unless paired, for whole AES blocks
    bits: int = 16
    paired: bool = False
    # The sectors from one row to the next, and from one slab to the next, in the tensor of which
    # this is a piece. Tweaks follow those.
    numbering: tuple[int, int] | None = None

    @classmethod
    def stored(cls, channels: int, height: int, width: int) -> "TensorLayout":
        """As in docs/reference/formats.md. Deep tensors have short runs, so that tiles fit."""
        longest = _LONGEST_RUN if channels <= 64 else 32 if channels <= 128 else 16
        return cls(channels, height, width, _even_run(width, longest))

    @classmethod
    def fastest(cls, tensor: Tensor, chip: Chip, paired: bool) -> "TensorLayout":
        """Lines stay whole, unless a few rows would fill the scratchpad."""
        whole = cls(*tensor.shape, tensor.width + (tensor.width % 2 > paired), tensor.bits, paired)
        row_words = whole.slabs * whole.slab_words * tensor.width
        if 8 * row_words <= chip.scratchpad_words and tensor.width <= _WIDEST_LINE:
            return whole
        longest = min(
            max(tensor.width * chip.scratchpad_words // (64 * row_words), 2), _LONGEST_RUN
        )
        return cls(*tensor.shape, _even_run(tensor.width, longest), tensor.bits, paired)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.channels, self.height, self.width

    @cached_property
    def dtype(self) -> Any:
        return np.dtype("<i2" if self.bits == 16 else "u1")

    @cached_property
    def slab_words(self) -> int:
        """Of one pixel."""
        return 2 if self.paired else 1

    @cached_property
    def slab_channels(self) -> int:
        return self.slab_words * group_channels(self.bits)

    @cached_property
    def slabs(self) -> int:
        return ceil_div(self.channels, self.slab_channels)

    @cached_property
    def runs(self) -> int:
        return ceil_div(self.width, self.run)

    @cached_property
    def sector_size(self) -> int:
        return self.run * self.slab_words * WORD_BYTES

    @cached_property
    def sectors(self) -> int:
        """Of one image."""
        return self.height * self.slabs * self.runs

    @cached_property
    def size(self) -> int:
        """The bytes of one image."""
        return self.sectors * self.sector_size

    @property
    def grid_shape(self) -> tuple[int, int, int, int]:
        return self.height, self.slabs, self.runs, self.sector_size

    def slabs_of(self, first: int, channels: int) -> range:
        return range(first // self.slab_channels, ceil_div(first + channels, self.slab_channels))

    def whole_runs(self, columns: range) -> range:
        """The columns of the runs that hold these."""
        if not columns:
            return columns
        return range(
            columns.start // self.run * self.run, ceil_div(columns.stop, self.run) * self.run
        )

    def pack(self, images: Integers, out: Bytes) -> None:
        """From (N, C, H, W). Spare channels and columns keep what `out` holds."""
        lanes = self._lanes(out, len(images))
        for place, channels in self._places:
            lanes[place] = images[channels]

    def unpack(self, out: Integers, data: Bytes) -> None:
        """Into (N, C, H, W)."""
        lanes = self._lanes(data, len(out))
        for place, channels in self._places:
            out[channels] = lanes[place]

    def offsets(self) -> Integers:
        """Of each value of one image, (C, H, W), in bytes."""
        _, slab, place, row, column = self._geometry[1]
        channels, rows, columns = np.ogrid[: self.channels, : self.height, : self.width]
        slabs, places = np.divmod(channels, self.slab_channels)
        return np.asarray(slabs * slab + places * place + rows * row + columns * column)

    def _lanes(self, data: Bytes, images: int) -> Integers:
        """[image][slab][place in the slab][row][column]."""
        shape, strides = self._geometry
        return np.ndarray((images, *shape), self.dtype, data, 0, strides)

    @cached_property
    def _geometry(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        line, pixel = self.runs * self.sector_size, self.slab_words * WORD_BYTES
        strides = self.size, line, self.bits // 8, self.slabs * line, pixel
        return (self.slabs, self.slab_channels, self.height, self.width), strides

    @cached_property
    def _places(self) -> list[tuple[Any, Any]]:
        """Indices into the lanes and into the channels. Each copy is as long as can be."""
        step, count = self.slab_channels, self.channels
        if self.slabs < step and self.height * self.width < step:
            return [
                (np.s_[:, first // step, : count - first], np.s_[:, first : first + step])
                for first in range(0, count, step)
            ]
        return [
            (np.s_[:, : ceil_div(count - place, step), place], np.s_[:, place::step])
            for place in range(min(step, count))
        ]


def _even_run(width: int, longest: int) -> int:
    return 2 * ceil_div(width, 2 * ceil_div(width, longest))
