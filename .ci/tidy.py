"""Runs clang-tidy on all C and C++, and on the templates as overlays instantiate them."""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fulgurite import MissingToolError, riot
from fulgurite._util import paths
from fulgurite.benchmarks import riot as thread_metric
from fulgurite.design.blocks import block_names, configure_block
from fulgurite.design.overlays import configure
from fulgurite.drivers.riscv import picolibc
from fulgurite.flows import streams
from fulgurite.riot.make import compiler_flags
from fulgurite.sim.block import BLOCK_SOURCE
from fulgurite.sim.build import NATIVE_SOURCE
from fulgurite.sim.headers import INCLUDES
from fulgurite.sim.third_party import compiled_models
from fulgurite.sim.top import top_header
from fulgurite.verify.stream_jobs import KERNELS

TIMEOUT_S = 900
WITH_EVERY_MODULE = {"ckks30": "pynq-z2", "full": "kv260", "riscv": "pynq-z2", "vision": "kv260"}
WITH_EVERY_MODULE |= {"cluster": "pynq-z2"}
FIRMWARE = paths.ROOT / "host" / "firmware"
RIOT_TESTS = paths.ROOT / "tests" / "riot"
FOR_RIOT = riot.PORT, RIOT_TESTS
WARNINGS = ["-Wall", "-Wextra"]
# C names its types in lower case, and has no memcpy_s. Yosys's C++ resets itself in a constructor.
OMITTED = {
    ".c": "-readability-identifier-naming,-clang-analyzer-security.insecureAPI.*",
    ".cpp": "-clang-analyzer-optin.cplusplus.VirtualCall",
    ".hpp": "-clang-diagnostic-pragma-once-outside-header",
}
C_FLAGS = [
    "--target=riscv32",
    "-nostdlibinc",
    f"-I{FIRMWARE}/include",
    *picolibc.include_flags(),
    "-Wno-initializer-overrides",
]
ONLY_FOR_GCC = {"-specs=picolibc.specs", "-Werror"}


def write_units(scratch: Path) -> list[Path]:
    units = []
    designs = [configure(name, board) for name, board in WITH_EVERY_MODULE.items()]
    designs += map(configure, sorted(paths.ROOT.glob("examples/*/overlay.toml")))
    for design in designs:
        (scratch / design.name).mkdir()
        (scratch / design.name / "top.hpp").write_text(top_header(design.netlist))
        units.append(scratch / design.name / "native.cpp")
        units[-1].write_text(NATIVE_SOURCE)

    for block in map(configure_block, block_names()):
        folder = scratch / "blocks" / block.name
        folder.mkdir(parents=True)
        (folder / "top.hpp").write_text(top_header(block.design.netlist))
        units.append(folder / "bench.cpp")
        units[-1].write_text(BLOCK_SOURCE)

    kernels = (make() for make in KERNELS.values())
    for header, kernel in {kernel.header: kernel for kernel in kernels}.items():
        folder = scratch / header
        folder.mkdir()
        streams.write(kernel, folder)
        units += sorted(folder.glob("*.cpp"))

    # The probe must come first; the two benches need a top, which the units above give them.
    benches = {paths.SIM / "api.hpp", paths.SIM / "block_bench.hpp"}
    headers = {*paths.HLS.rglob("*.hpp"), *paths.SIM.glob("*.hpp")} - benches
    ordered = sorted(headers, key=lambda header: (header.name != "probe.hpp", header))
    units.append(scratch / "headers.cpp")
    units[-1].write_text("".join(f'#include "{header}"\n' for header in ordered))
    return units


def riot_units() -> dict[Path, list[str]]:
    """With the flags of RIOT's own build. Prints which it must leave out, and why."""
    flags: dict[Path, list[str]] = {}
    sources = sorted(source for folder in FOR_RIOT for source in folder.rglob("*.c"))
    try:
        for application in riot.ECHO, *(file.parent for file in RIOT_TESTS.glob("*/Makefile")):
            flags |= compiler_flags(application, {})
        flags |= compiler_flags(thread_metric.APPLICATION, {"THREAD_METRIC": thread_metric.suite()})
    except MissingToolError as error:
        left_out = [str(each.relative_to(paths.ROOT)) for each in sources if each not in flags]
        print(f"clang-tidy has NOT checked {', '.join(left_out)}. {error}", file=sys.stderr)
        sources = [source for source in sources if source in flags]
    return {
        source: [*(flag for flag in flags[source] if flag not in ONLY_FOR_GCC), *C_FLAGS]
        for source in sources
    }


def passes(unit: Path, flags: list[str]) -> bool:
    options = ["--quiet", f"--config-file={paths.ROOT / '.clang-tidy'}"]
    options.append(f"--checks={OMITTED[unit.suffix]}")
    command = ["clang-tidy-16", *options, str(unit), "--", *WARNINGS, *flags]
    return subprocess.run(command, timeout=TIMEOUT_S).returncode == 0


def main(scratch: Path) -> int:
    verilator = subprocess.check_output(
        ["verilator", "--getenv", "VERILATOR_ROOT"], text=True, timeout=TIMEOUT_S
    ).strip()
    (model,) = compiled_models(configure("riscv").netlist)
    system = [f"{verilator}/include", model.parent]
    flags = ["-std=c++14", *INCLUDES, *(f"-isystem{folder}" for folder in system)]
    units = [*write_units(scratch), paths.ROOT / "host/fulgurite/flows/amd/testbench.hpp"]
    for folder, pattern in itertools.product(("examples", "host", "tests"), ("*.cpp", "*.c")):
        units += sorted((paths.ROOT / folder).rglob(pattern))
    units = [unit for unit in units if not any(map(unit.is_relative_to, FOR_RIOT))]
    jobs = {unit: C_FLAGS if unit.suffix == ".c" else flags for unit in units} | riot_units()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return int(not all(list(pool.map(passes, jobs, jobs.values()))))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
