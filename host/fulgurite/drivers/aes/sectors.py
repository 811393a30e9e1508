"""How XTS and XEX cut data into units, and units into pieces that fit a DMA buffer."""

from typing import Any

from ..checks import integer

BLOCK_BYTES = 16
MAX_UNIT_BYTES = 16 << 20  # IEEE 1619
TWEAKS = 1 << 128
CONSECUTIVE, DM_CRYPT = NUMBERINGS = "consecutive", "dm-crypt"

# dm-crypt's sector sizes. Whichever it uses, its tweak counts 512 bytes, in 64 bits.
_DM_CRYPT_STEPS = {512: 1, 1024: 2, 2048: 4, 4096: 8}
_DM_CRYPT_TWEAKS = 1 << 64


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


class NumberingError(ValueError):
    """The two numberings differ, and neither was named."""


def tweak_step(sector_size: int, numbering: Any) -> int:
    """From one sector's tweak to the next."""
    step = _DM_CRYPT_STEPS.get(sector_size)
    if numbering is None:
        if step in (None, 1):
            return 1
        raise NumberingError(
            f"sectors of {sector_size:,} bytes are numbered in two ways, and the wrong one gives "
            f"noise. Name the numbering: {DM_CRYPT!r} for a LUKS2 or dm-crypt disk, whose tweak "
            f"steps by {step}, or {CONSECUTIVE!r}, which steps by 1, as earlier releases did"
        )
    if not isinstance(numbering, str):
        raise TypeError(f"numbering must be a string, not {type(numbering).__name__}")
    if numbering.lower() not in NUMBERINGS:
        raise ValueError(f"numbering must be {CONSECUTIVE!r} or {DM_CRYPT!r}, not {numbering!r}")
    if numbering.lower() == CONSECUTIVE:
        return 1
    if step is None:
        raise ValueError(
            f"a dm-crypt sector has 512, 1,024, 2,048 or 4,096 bytes, not {sector_size:,}"
        )
    return step


class Sectors:
    """Units of `sector_size` bytes, but for the last, which may be shorter or 15 bytes longer."""

    step = 1  # of the tweak

    def __init__(self, size: int, sector: Any, sector_size: Any, numbering: Any) -> None:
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
        # A lone sector 0 has one tweak in both numberings.
        if numbering is not None or (sector_size is not None and self._first + last_index):
            self._number(numbering, self._first + last_index)

    def _number(self, numbering: Any, last_sector: int) -> None:
        self.step = tweak_step(self._unit, numbering)
        if numbering is None or numbering.lower() != DM_CRYPT:
            return
        if rest := self.size % self._unit:
            raise ValueError(
                f"dm-crypt has only whole sectors, but the data ends {rest:,} bytes into one "
                f"of {self._unit:,}"
            )
        if last_sector * self.step >= _DM_CRYPT_TWEAKS:
            raise ValueError("the last sector's tweak would not fit dm-crypt's 64 bits")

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
        """A piece's first tweak, its units' size and number, and the bytes of an odd last one."""
        tweak = (self._first + offset // self._unit) * self.step
        last_bytes = self.size - self._last_offset
        if offset + length < self.size or last_bytes == self._unit:
            return tweak, self._unit, length // self._unit, 0
        if length == last_bytes:
            return tweak, length, 1, 0
        return tweak, self._unit, (length - last_bytes) // self._unit, last_bytes
