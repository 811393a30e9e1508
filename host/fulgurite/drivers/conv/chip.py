"""What the compiler must know of an overlay."""

import functools
import operator
from collections.abc import Mapping
from typing import NamedTuple

from ...design.engines.conv import blocks_of
from ...design.platform import ROW_BYTES, banks_for
from .sectors import ceil_div

WORD_BYTES = 8
SECTOR_ROWS = 8  # of the weight RAM
SECTOR_BYTES = SECTOR_ROWS * ROW_BYTES

_AES_ROUNDS = {32: 10, 64: 14}  # by the bytes of an XTS key
_TRANSFER_CLOCKS = 70  # beside its data: mostly the memory's latency
_KEY_CLOCKS = 40
PLANNED_FOR = "conv_pixels", "scratchpad_kib", "conv_weight_kib", "bus_bits"
_SIZES = operator.itemgetter(*PLANNED_FOR)


class Chip(NamedTuple):
    pixels: int
    scratchpad_words: int
    weight_rows: int
    clocks_a_word: float  # of a transfer
    encrypted: bool = False

    @staticmethod
    def of(sizes: Mapping[str, int], key: bytes | None) -> "Chip":
        aes = None if key is None else (_AES_ROUNDS[len(key)], sizes["aes_stages"])
        return _chip(_SIZES(sizes), aes)

    @property
    def blocks(self) -> int:
        """Of filters, that the array applies at once."""
        return blocks_of(self.pixels)

    @property
    def banks(self) -> int:
        return banks_for(self.pixels)

    @property
    def page_bytes(self) -> int:
        """The weight RAM is filled by *pages*, which have a sector for each of those blocks."""
        return SECTOR_BYTES * self.blocks

    @property
    def pages(self) -> int:
        return self.weight_rows * ROW_BYTES // self.page_bytes

    def transfer_clocks(self, words: float, sectors: float, commands: float = 1) -> float:
        """An estimate, to choose between plans. Each sector's tweak takes the place of a line."""
        if not self.encrypted:
            return words * self.clocks_a_word + commands * _TRANSFER_CLOCKS
        per_command = _TRANSFER_CLOCKS + _KEY_CLOCKS
        return (words + 2 * sectors) * self.clocks_a_word + commands * per_command


@functools.cache
def _chip(sizes: tuple[int, ...], aes: tuple[int, int] | None) -> Chip:
    """`aes` is the key's rounds and the engine's stages."""
    pixels, scratchpad_kib, weight_kib, bus_bits = sizes
    return Chip(
        pixels=pixels,
        scratchpad_words=scratchpad_kib * 1024 // WORD_BYTES,
        weight_rows=weight_kib * 1024 // ROW_BYTES,
        clocks_a_word=max(64 / bus_bits, ceil_div(*aes) / 2 if aes else 0),
        encrypted=aes is not None,
    )
