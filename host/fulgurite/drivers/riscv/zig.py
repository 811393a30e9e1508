"""Runs the Clang, LLD and archiver of the package `ziglang`."""

import importlib.metadata
import sys
from pathlib import Path

from ..._util.cache import cache_root
from ..._util.tools import captured
from ...design.netlist import package_folder
from ...errors import BuildError

_TIMEOUT_S = 600


def version() -> str:
    package_folder("ziglang")
    return importlib.metadata.version("ziglang")


def run(*arguments: str | Path, what: str) -> None:
    caches = {f"ZIG_{kind}_CACHE_DIR": str(cache_root() / "zig") for kind in ("GLOBAL", "LOCAL")}
    command = [package_folder("ziglang") / "zig", *arguments]
    done = captured(command, what=f"compiling {what}", timeout_s=_TIMEOUT_S, **caches)
    if done.returncode != 0:
        raise BuildError(f"{what} does not compile:\n{done.stderr.strip()}")
    sys.stderr.write(done.stderr)
