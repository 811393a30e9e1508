"""Compiles an overlay's HLS source into the native simulator."""

import os
import platform
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from .._util import paths, tools
from .._util.cache import cached, code_fingerprint, fingerprint
from ..design.overlays import Design
from .headers import INCLUDES, included_files
from .probe import probe
from .third_party import compiled_models
from .top import top_header
from .wiring import check_wiring

NATIVE_SOURCE = '#include "top.hpp"\nusing Dut = fulgurite::Top;\n#include "api.hpp"\n'
LIBRARY_FLAGS = ["-shared", "-fPIC", "-fvisibility=hidden"]
_TIMEOUT_S = 900


def hardware_sources(design: Design) -> list[Path]:
    return included_files(paths.HLS / item.header for item in design.netlist.instances.values())


def hardware_fingerprint(design: Design) -> str:
    """Of its wiring and its C++, without comments. It needs no compiler."""
    return code_fingerprint([top_header(design.netlist), *hardware_sources(design)])


def _vector_flags() -> list[str]:
    """AVX2 speeds up the convolution array. Unlike -march=native, it shows in the cache's key."""
    on_x86_linux = platform.machine() == "x86_64" and paths.CPU_INFO.exists()  # QEMU shows its host
    return ["-mavx2"] if on_x86_linux and "avx2" in paths.CPU_INFO.read_text().split() else []


def shared_library(
    design: Design, kind: str, main: str, header: Path, options: Sequence[str], what: str
) -> Path:
    """Compiles the text `main`, which includes the design as top.hpp, and `header` after it.

    FULGURITE_CXXFLAGS adds flags, such as a sanitizer's.
    """
    net = design.netlist
    top, models = top_header(net), compiled_models(net)
    flags = ["-std=c++14", *options, *shlex.split(os.environ.get("FULGURITE_CXXFLAGS", ""))]

    def compile_into(folder: Path) -> None:
        compiler = tools.COMPILER.require()
        print(f"Compiling {what}, once", file=sys.stderr)
        check_wiring(net, probe(net.instances.values()))
        (folder / "top.hpp").write_text(top)
        (folder / f"{kind}.cpp").write_text(main)
        tools.run(
            [compiler, *flags, *INCLUDES, f"{kind}.cpp", *models, "-o", f"{kind}.so"],
            log=folder / "compile.log",
            what=f"Compiling {what}",
            timeout_s=_TIMEOUT_S,
        )

    sources = [*hardware_sources(design), *included_files([header])]
    built = [model.parent.name for model in models]
    key = fingerprint([top, *net.tied_off, os.environ.get("CXX", ""), *flags, *sources, *built])
    return cached(kind, key, compile_into) / f"{kind}.so"


def build_native(design: Design) -> Path:
    """Returns the shared library."""
    what = f"the native simulator of {design.name} for {design.board.name}"
    options = ["-O3", *LIBRARY_FLAGS, *_vector_flags()]
    return shared_library(design, "native", NATIVE_SOURCE, paths.SIM / "api.hpp", options, what)
