"""Compiles C for the core with the Clang and LLD of the package `ziglang`."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..._util import paths
from ..._util.cache import cached, fingerprint
from . import picolibc, placement, zig
from .program import Program, open_elf

FIRMWARE = paths.ROOT / "host" / "firmware"
EXAMPLES = FIRMWARE / "examples"
LANGUAGES = {".c": "c", ".s": "assembler-with-cpp"}

_FLAGS = [
    *("-target", "riscv32-freestanding", "-mcpu=generic_rv32+m+zicsr+zifencei+relax"),
    *("-O2", "-g0", "-UNDEBUG", "-fhosted", "-ffunction-sections", "-fdata-sections"),
    *(
        "-fomit-frame-pointer",
        "-ftls-model=local-exec",
        "-fno-sanitize=undefined",
        "-fno-color-diagnostics",
        "-Wno-initializer-overrides",
    ),
]
_APART = ("-mllvm", "-riscv-enable-global-merge=false")  # each array in a section of its own
_FLOAT_FORMAT = re.compile(rb"%[-+ #.*$0-9]*[lL]?[aefgAEFG]")
_ALIGNMENT_OFFSET = 32  # of sh_addralign, in a 32-bit section header


def _cc(*arguments: str | Path, what: str) -> None:
    includes = f"-I{FIRMWARE / 'include'}", *picolibc.include_flags()
    # Or an `assert` would hold the package's path, whose length moves data and so cycles.
    relative = f"-fmacro-prefix-map={FIRMWARE}/="
    zig.run("cc", *_FLAGS, *includes, relative, *arguments, what=what)


def _library() -> Path:
    sources = sorted((FIRMWARE / "src").glob("*.[cS]"))

    def build(folder: Path) -> None:
        objects = [folder / f"{source.stem}.o" for source in sources]
        for source, output in zip(sources, objects, strict=True):
            _cc("-c", source, "-o", output, what=source.name)
        zig.run("ar", "rc", folder / "libfulgurite.a", *objects, what="the C library")

    key = fingerprint([*sources, *sorted(FIRMWARE.rglob("*.h")), *_FLAGS, zig.version()])
    return cached("firmware", key, build)


def _align_arrays(object_file: Path) -> None:
    """Puts arrays of a block or more on words, as GCC does: the fast paths need that."""
    elf = open_elf(object_file.read_bytes())
    with object_file.open("r+b") as file:
        for index, section in enumerate(elf.iter_sections()):
            is_data = section.name.startswith((".bss", ".data", ".rodata"))
            if is_data and section["sh_size"] >= 16 and section["sh_addralign"] < 4:
                file.seek(elf["e_shoff"] + index * elf["e_shentsize"] + _ALIGNMENT_OFFSET)
                file.write((4).to_bytes(4, "little"))


def _prints_floats(object_file: Path) -> bool:
    sections = open_elf(object_file.read_bytes()).iter_sections()
    data = (part.data() for part in sections if re.match(r"\.s?(ro)?data", part.name))
    return any(map(_FLOAT_FORMAT.search, data))


def build(
    files: Sequence[Path], text: str | None, flags: Sequence[str], stack: int, memory_bytes: int
) -> Program:
    library = _library()
    with tempfile.TemporaryDirectory(prefix="fulgurite-") as temporary:
        folder = Path(temporary)
        if text is not None:
            files = [folder / "program.c", *files]
            files[0].write_text(text, encoding="utf-8")
        script, elf = folder / "link.ld", folder / "program.elf"
        layout = f"fg_stack_bytes = {stack};\n{(FIRMWARE / 'link.ld').read_text()}"
        # Linked apart from the user's flags: at -O0, Zig would add a runtime that fits no memory.
        objects = [folder / f"{index}.o" for index in range(len(files))]
        for file, output in zip(files, objects, strict=True):
            language = LANGUAGES[file.suffix.lower()]
            _cc(*_APART, *flags, "-c", "-x", language, file.resolve(), "-o", output, what=file.name)
            _align_arrays(output)
        ours = library / "start.o", library / "libfulgurite.a"

        def link(floats: bool, moves: str = "") -> Program:
            script.write_text(moves + layout)
            standard = picolibc.files(printf_floats=floats)
            _cc(*objects, *ours, *standard, "-T", script, "-o", elf, what=files[0].name)
            return Program.from_elf(files[0].name, elf.read_bytes())

        for floats in (True, False):  # a printf without them is 6 KiB smaller
            program = link(floats)
            if program.fits(memory_bytes) or any(map(_prints_floats, objects)):
                break
        moves = placement.spread(program.elf, objects)
        if moves and (moved := link(floats, moves)).fits(memory_bytes):
            return moved
        return program
