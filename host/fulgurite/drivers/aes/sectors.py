"""How XTS and XEX cut data into units, and units into pieces that fit a DMA buffer."""

from typing import Any

from ..checks import integer

BLOCK_BYTES = 16
MAX_UNIT_BYTES = 16 << 20  # IEEE 1619
TWEAKS = 1 << 128


def checked_sector(sector: Any) -> int:
    number = integer(sector, "sector")
    if not 0 <= number < TWEAKS:
        raise ValueError("a sector number must be at least 0 and below 2^128")
    return number


def checked_sector_size(sector_size: Any) -> int:
    size = integer(sector_size, "sector_size")
    if not BLOCK_BYTES <= size <= MAX_UNIT_BYTES:
        raise ValueError(f"a sector has 16 bytes to 16 MiB, not {size:,} bytes")
    return size


class Sectors:
    """Units of `sector_size` bytes, but for the last, which may be shorter or 15 bytes longer."""

    def __init__(self, size: int, sector: Any, sector_size: Any) -> None:
        self._first = sector if type(sector) is int and sector >= 0 else checked_sector(sector)
        self._unit = size if sector_size is None else checked_sector_size(sector_size)
        if size < BLOCK_BYTES:
            raise ValueError(f"an XTS unit has at least 16 bytes, but the data has {size}")
        if self._unit > MAX_UNIT_BYTES:
            raise ValueError(
                f"an XTS unit has at most 16 MiB, but the data has {size:,} bytes: "
                "give a sector_size"
            )
        self.size = size
        # A unit starts wherever a whole block is left, so a shorter rest joins the one before.
        last_index = (size - BLOCK_BYTES) // self._unit
        self._last_offset = last_index * self._unit
        if self._first + last_index >= TWEAKS:
            checked_sector(sector)
            raise ValueError("the data's last sector number would not be below 2^128")

    def pieces(self, limit: int) -> list[tuple[int, int]]:
        """Offsets and lengths of whole units: at most `limit` bytes, or else one unit."""
        if self.size <= limit:
            return [(0, self.size)]
        stride = max(limit // self._unit, 1) * self._unit
        starts = list(range(0, self._last_offset + 1, stride))
        if self.size - starts[-1] > limit and starts[-1] != self._last_offset:
            starts.append(self._last_offset)
        ends = [*starts[1:], self.size]
        return [(start, end - start) for start, end in zip(starts, ends, strict=True)]

    def rows(self, offset: int, length: int) -> tuple[int, int, int, int]:
        """A piece's first sector, its units' size and number, and the bytes of an odd last one."""
        sector = self._first + offset // self._unit
        last_bytes = self.size - self._last_offset
        if offset + length < self.size or last_bytes == self._unit:
            return sector, self._unit, length // self._unit, 0
        if length == last_bytes:
            return sector, length, 1, 0
        return sector, self._unit, (length - last_bytes) // self._unit, last_bytes
