"""The standard C library: picolibc, compiled once from the sources in its Python package."""

import functools
import importlib.metadata
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..._util import paths
from ..._util.cache import cached, fingerprint
from ...design.netlist import package_folder
from . import zig

_PACKAGE = "pythondata_software_picolibc"
_OPTIONS = paths.ROOT / "host" / "firmware" / "picolibc" / "picolibc.h"

# Of these folders, the files that picolibc's own build always takes.
_FOLDERS = [
    *(f"libc/{name}" for name in ("ctype", "errno", "search", "stdlib", "string", "tinystdio")),
    *(f"libm/{name}" for name in ("common", "math")),
]
_MORE = [
    *(f"libc/machine/riscv/{name}" for name in ("memcpy.c", "memset.S", "setjmp.S")),
    *(f"libc/misc/{name}" for name in ("ffs.c", "fini.c", "init.c")),
    *("libc/picolib/inittls.c", "libc/picolib/machine/riscv/tls.c", "libc/signal/signal.c"),
]
_LEFT_OUT = [
    r"(wc|wmem|isw|tow|mb|btowc|jp2uc|categories|sb_charsets).*",  # wide characters
    r".*_l|rpmatch",  # locales
    r"bufio|f(d|re|mem)?open|sflags|remove|mktemp|tmp(nam|file)|hash(?!_func).*",  # files
    r"arc4random.*|system",  # they need an operating system
]
_FLAGS = [
    *("--target=riscv32-unknown-elf", "-march=rv32im", "-nostdinc", "-D_LIBC", "-w"),
    *("-fno-builtin", "-ftls-model=local-exec", "-ffunction-sections", "-fdata-sections"),
]
_FOR_SPEED = ("memcpy", "memmove", "memset")  # built for size, they would move single bytes


def _root() -> Path:
    return package_folder(_PACKAGE) / "data" / "newlib"


def include_flags() -> list[str]:
    parts = ("tinystdio", "machine/riscv", "include")
    folders = _OPTIONS.parent, *(_root() / "libc" / part for part in parts)
    return [f"-isystem{folder}" for folder in folders]


def _listed(folder: Path) -> list[Path]:
    unconditional = re.split(r"(?m)^if ?\(", (folder / "CMakeLists.txt").read_text())[0]
    return [folder / name for name in re.findall(r"[\w-]+\.c\b", unconditional)]


@functools.cache
def _sources() -> list[Path]:
    listed = [path for folder in _FOLDERS for path in _listed(_root() / folder)]
    more = [_root() / name for name in _MORE]
    left_out = re.compile("|".join([*_LEFT_OUT, *(source.stem for source in more)]))
    return [*more, *(path for path in dict.fromkeys(listed) if not left_out.fullmatch(path.stem))]


def _compile(source: Path, output: Path, *flags: str) -> Path:
    level = "-O2" if source.stem in _FOR_SPEED else "-Os"
    includes = [*include_flags(), f"-isystem{package_folder('ziglang')}/lib/include"]
    includes.append(f"-I{_root()}/libm/common")
    # `zig cc` would keep a second copy of each object in its own cache.
    zig.run(
        "clang", *_FLAGS, level, *flags, *includes, "-c", source, "-o", output, what=source.name
    )
    return output


def files(*, printf_floats: bool) -> list[Path]:
    """What a program links, in this order."""
    sources = _sources()

    def build(folder: Path) -> None:
        print("Compiling the C library, once", file=sys.stderr)
        outputs = [folder / f"{index}-{path.stem}.o" for index, path in enumerate(sources)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(_compile, sources, outputs))
        zig.run("ar", "rc", folder / "libc.a", *objects, what="the C library")
        for path in objects:
            path.unlink()
        small = _root() / "libc" / "tinystdio" / "vfiprintf.c"
        _compile(small, folder / "integer_printf.o", "-DFORMAT_DEFAULT_INTEGER")

    versions = importlib.metadata.version(_PACKAGE), zig.version()
    names = (source.name for source in sources)
    key = fingerprint([_OPTIONS, *names, *_FLAGS, *_FOR_SPEED, *versions])
    folder = cached("picolibc", key, build)
    return [*([] if printf_floats else [folder / "integer_printf.o"]), folder / "libc.a"]
