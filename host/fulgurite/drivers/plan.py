"""A command list that stays in DDR. Each run rewrites only the variables that have changed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from ..commands import COMMAND_BYTES, CommandList, Site
from .memory import DeviceBuffer
from .pool import BufferPool

_WIDE = 128  # a tweak or a counter, which wraps
_WORD = (1 << 64) - 1
_MANY_SITES = 12  # from which NumPy is quicker than a loop


class _Patch(Protocol):
    def apply(self, value: int) -> None: ...


def _too_wide(site: Site) -> ValueError:
    return ValueError(f"{site.variable.name} must fit a field of {site.width} bits")


class _OneField:
    def __init__(self, buffer: DeviceBuffer, site: Site) -> None:
        start, self._shift = divmod(8 * COMMAND_BYTES * site.command + site.low, 8)
        self._bytes = buffer.memory[start : start + (self._shift + site.width + 7) // 8]
        self._site, self._offset, self._mask = site, site.variable.offset, (1 << site.width) - 1

    def apply(self, value: int) -> None:
        value += self._offset
        field, place = value & self._mask, self._bytes
        if field != value and self._site.width != _WIDE:
            raise _too_wide(self._site)
        others = int.from_bytes(place, "little") & ~(self._mask << self._shift)
        place[:] = (others | field << self._shift).to_bytes(len(place), "little")


class _ManyFields:
    """The same field of many commands. It lies within a 64-bit word, or is two of them."""

    def __init__(self, buffer: DeviceBuffer, sites: Sequence[Site]) -> None:
        self._site = sites[0]
        self._words = buffer.array[: buffer.size // 8 * 8].view("<u8")
        self._at = np.array([COMMAND_BYTES // 8 * s.command + s.low // 64 for s in sites], np.intp)
        offsets = [site.variable.offset for site in sites]
        self._least, self._spread = min(offsets), max(offsets) - min(offsets)
        self._offsets = np.array([offset - self._least for offset in offsets], np.uint64)

    @staticmethod
    def suits(sites: Sequence[Site]) -> bool:
        offsets, (*_, low, width) = [site.variable.offset for site in sites], sites[0]
        in_words = low % 64 == 0 if width == _WIDE else low % 64 + width <= 64
        return len(sites) >= _MANY_SITES and in_words and max(offsets) - min(offsets) <= _WORD

    def apply(self, value: int) -> None:
        least, (*_, low, width) = value + self._least, self._site
        lower = self._offsets + np.uint64(least & _WORD)
        if width == _WIDE:
            self._words[self._at] = lower
            carries = (lower < self._offsets).astype(np.uint64)
            self._words[self._at + 1] = carries + np.uint64(least >> 64 & _WORD)
        elif least < 0 or (least + self._spread) >> width:
            raise _too_wide(self._site)
        else:
            others = np.uint64(~(((1 << width) - 1) << low % 64) & _WORD)
            self._words[self._at] = self._words[self._at] & others | lower << np.uint64(low % 64)


class Plan:
    """Made by `runner.prepare(commands)`, and run by `call.run(plan, values)`."""

    def __init__(self, pool: BufferPool, commands: CommandList) -> None:
        self.length = len(commands)
        self.buffer = pool.new(max(self.length, 1) * COMMAND_BYTES)
        self.buffer.write(bytes(commands))
        self._values: dict[str, int] = {}  # as they stand in the buffer
        self._patches: dict[str, list[_Patch]] = {}
        groups = defaultdict(list)
        for site in commands.sites:
            groups[site.variable.name, site.low, site.width].append(site)
        for (name, *_), sites in groups.items():
            patches = self._patches.setdefault(name, [])
            if _ManyFields.suits(sites):
                patches.append(_ManyFields(self.buffer, sites))
            else:
                patches += (_OneField(self.buffer, site) for site in sites)

    def patch(self, values: Mapping[str, int]) -> None:
        """Takes every variable, so that none is stale, and ignores other names.

        The list must not be running. Tweaks and counters wrap at 128 bits.
        """
        standing = self._values
        if values == standing and len(standing) == len(self._patches):
            return
        for name, patches in self._patches.items():
            value = values.get(name)
            if value is None:
                raise ValueError(f"the list needs a value for {name}")
            if value != standing.get(name):
                standing.pop(name, None)  # in case Ctrl-C stops it half-way
                for patch in patches:
                    patch.apply(int(value))
                standing[name] = value

    def erase(self) -> None:
        """Zeroes its variables, of which one is a key."""
        self.patch(dict.fromkeys(self._patches, 0))
