"""Runs the Clang, LLD and archiver of the package `ziglang`."""

import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

from ..._util.cache import cache_root
from ...design.netlist import package_folder
from ...errors import BuildError

_TIMEOUT_S = 600


def version() -> str:
    package_folder("ziglang")
    return importlib.metadata.version("ziglang")


def run(*arguments: str | Path, what: str) -> None:
    caches = {f"ZIG_{kind}_CACHE_DIR": str(cache_root() / "zig") for kind in ("GLOBAL", "LOCAL")}
    try:
        done = subprocess.run(
            [package_folder("ziglang") / "zig", *arguments],
            env=os.environ | caches,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise BuildError(f"compiling {what} did not end within {_TIMEOUT_S} s") from None
    if done.returncode != 0:
        raise BuildError(f"{what} does not compile:\n{done.stderr.strip()}")
    sys.stderr.write(done.stderr)
