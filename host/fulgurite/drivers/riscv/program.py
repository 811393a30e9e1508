"""An executable for the core: read from an ELF file, and checked."""

import io
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...design.netlist import package_folder
from ...layouts.riscv import Region

MAGIC = b"\x7fELF"
LARGEST_FILE = 64 << 20  # debug information included
BOOT_BYTES = 256  # at the end of local memory, for the loader
_COMPRESSED, _FLOAT_ABI = 0x1, 0x6  # among an ELF's flags


@dataclass(frozen=True)
class Segment:
    address: int
    data: bytes
    size: int  # with the zeros that follow the data


@dataclass(frozen=True)
class Program:
    """An executable for the soft core."""

    name: str
    elf: bytes = field(repr=False)
    entry: int = field(repr=False)
    segments: tuple[Segment, ...] = field(repr=False)

    @classmethod
    def from_elf(cls, name: str, elf: bytes) -> "Program":
        """Reads an RV32IM executable. `name` stands for it in errors."""
        package_folder("elftools")
        from elftools.common.exceptions import ELFError

        try:
            file = open_elf(elf)
            _check_machine(name, file)
            loaded = [part for part in file.iter_segments("PT_LOAD") if part["p_memsz"]]
            if any(part["p_offset"] + part["p_filesz"] > len(elf) for part in loaded):
                raise ELFError("it ends within a segment")
            if sum(part["p_filesz"] for part in loaded) > Region.MEMORY:
                raise ValueError(f"{name} is too large for the memory of any size of core")
            segments = [Segment(part["p_paddr"], part.data(), part["p_memsz"]) for part in loaded]
        except ELFError as error:
            raise ValueError(f"{name} is a damaged ELF file: {error}") from None
        entry = file["e_entry"]
        if entry % 4 or not any(0 <= entry - part.address < len(part.data) for part in segments):
            raise ValueError(f"{name} has no instruction at its entry point, {entry:#010x}")
        return cls(name, elf, entry, tuple(segments))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the ELF to a new file, for a board that has no compiler."""
        with Path(path).open("xb") as file:
            file.write(self.elf)

    @property
    def _end(self) -> int:
        return max(part.address + max(part.size, len(part.data)) for part in self.segments)

    def fits(self, memory_bytes: int) -> bool:
        """Whether a core with this much local memory has room for it and its stack."""
        return self._end - Region.MEMORY <= memory_bytes - BOOT_BYTES

    def image(self, memory_bytes: int) -> tuple[int, bytes]:
        """An address, and the words from there on that local memory must hold."""
        room = memory_bytes - BOOT_BYTES
        start = min(part.address for part in self.segments)
        if not Region.MEMORY <= start < Region.MEMORY + room:
            raise ValueError(
                f"{self.name} is linked for {start:#010x}, but the core's memory is at "
                f"{Region.MEMORY:#010x}: link it with firmware/link.ld"
            )
        if not self.fits(memory_bytes):
            raise ValueError(
                f"{self.name} is too large: with its stack it needs {self._end - Region.MEMORY:,} "
                f"bytes of memory, and the core has {room:,}. See the parameter core_memory_kib"
            )
        filled = [part for part in self.segments if part.data]
        first = min(part.address for part in filled) // 4 * 4
        last = max(part.address + len(part.data) for part in filled)
        words = bytearray(last - first + -last % 4)
        for part in filled:
            words[part.address - first : part.address - first + len(part.data)] = part.data
        return first, bytes(words)

    def function_at(self, address: int) -> str | None:
        """The name of the function at an address, if the ELF has symbols."""
        from elftools.common.exceptions import ELFError

        with suppress(ELFError):  # a program runs without its symbols
            for table in open_elf(self.elf).iter_sections("SHT_SYMTAB"):
                for symbol in table.iter_symbols():
                    inside = 0 <= address - symbol["st_value"] < symbol["st_size"]
                    if inside and symbol["st_info"]["type"] == "STT_FUNC":
                        return str(symbol.name)
        return None


def open_elf(elf: bytes) -> Any:
    package_folder("elftools")
    from elftools.elf.elffile import ELFFile

    return ELFFile(io.BytesIO(elf))


def _check_machine(name: str, file: Any) -> None:
    if (file["e_machine"], file.elfclass, file.little_endian) != ("EM_RISCV", 32, True):
        machine = str(file["e_machine"]).removeprefix("EM_")
        raise ValueError(
            f"{name} is for another machine ({machine}, {file.elfclass} bits); the core is a "
            "32-bit RISC-V"
        )
    if file["e_type"] != "ET_EXEC":
        raise ValueError(f"{name} is not a linked executable, but {file['e_type']}")
    if file["e_flags"] & (_COMPRESSED | _FLOAT_ABI):
        raise ValueError(
            f"{name} uses compressed or floating-point instructions, which the core lacks: "
            "build it with -march=rv32im_zicsr -mabi=ilp32"
        )
