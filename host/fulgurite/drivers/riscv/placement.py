"""Keeps a program's static arrays from evicting each other in the direct-mapped data cache.

A short AES call reads a context and two buffers. Two arrays of 4 KiB would start on the same lines.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from .program import open_elf

_CACHE_LINES, _LINE_BYTES = 128, 32
_HEAD_BYTES = 128  # as much of each array as is kept apart
_LONGEST_GAP = 512
_SECTION = re.compile(r"\.(bss|data|rodata)\.([\w.]+)", re.ASCII)
_Addresses = dict[tuple[str, int], list[int]]  # by name and size, which static arrays may share


class _Array(NamedTuple):
    address: int
    size: int
    alignment: int
    zeroed: bool  # only those move, as nothing lies behind them
    pattern: str  # names it to the linker

    def lines(self) -> range:
        last = self.address + min(self.size, _HEAD_BYTES) - 1
        return range(self.address // _LINE_BYTES, last // _LINE_BYTES + 1)

    def evicts(self, other: "_Array") -> bool:
        pairs = product(self.lines(), other.lines())
        return any(a != b and (a - b) % _CACHE_LINES == 0 for a, b in pairs)


def _arrays(objects: Sequence[Path], addresses: _Addresses) -> Iterator[_Array]:
    for file in objects:
        for section in open_elf(file.read_bytes()).iter_sections():
            named, size = _SECTION.fullmatch(section.name), section["sh_size"]
            if named and size >= 16 and (found := addresses.get((named[2], size))):
                zeroed, pattern = named[1] == "bss", f"*{file.name}({section.name})"
                alignment = max(section["sh_addralign"], 1)
                yield _Array(found.pop(0), size, alignment, zeroed, pattern)


def _placed(arrays: Sequence[_Array], end: int) -> Iterator[str]:
    """Each zeroed array from `end` on, behind the shortest gap that makes it evict the fewest."""
    fixed = [array for array in arrays if not array.zeroed]
    for array in (array for array in arrays if array.zeroed):
        first = end + -end % array.alignment
        places = range(first, first + _LONGEST_GAP + 1, max(array.alignment, _LINE_BYTES))
        moves = [array._replace(address=address) for address in places]
        best = min(moves, key=lambda moved: sum(map(moved.evicts, fixed)))
        yield f". += {best.address - end}; {array.pattern}"
        fixed.append(best)
        end = best.address + best.size


def spread(elf: bytes, objects: Sequence[Path]) -> str:
    """What to put ahead of the linker script that made `elf`; nothing if all is well as it is."""
    linked = open_elf(elf)
    symbols = linked.get_section_by_name(".symtab").iter_symbols()
    addresses: _Addresses = {}
    for symbol in symbols:
        addresses.setdefault((symbol.name, symbol["st_size"]), []).append(symbol["st_value"])
    if not any(name.startswith("fg_aes_") for name, _ in addresses):
        return ""
    arrays = list(_arrays(objects, addresses))
    if not any((a.zeroed or b.zeroed) and a.evicts(b) for a, b in combinations(arrays, 2)):
        return ""
    bss = linked.get_section_by_name(".bss")
    lines = "\n".join(_placed(arrays, bss["sh_addr"]))
    section = f".arrays (NOLOAD) : ALIGN({bss['sh_addralign']}) {{\n{lines}\n}}"
    return f"SECTIONS {{ {section} }} INSERT BEFORE .bss;\n"
