"""A 32-bit Arm Python that runs on QEMU's user mode, unpacked into the cache folder.

Nothing is installed into the system, and the kernel need not know Arm programs.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable
from importlib.metadata import metadata
from pathlib import Path

import tomli
from packaging.requirements import Requirement

from .._util import paths, tools
from .._util.cache import cached, fingerprint
from ..errors import MissingToolError

QEMU = tools.Tool(
    "QEMU for Arm", ("qemu-arm", "qemu-arm-static"), "Install it: `apt install qemu-user`."
)
CROSS_COMPILER = tools.Tool(
    "A C++ compiler for Arm",
    ("arm-linux-gnueabihf-g++",),
    "Install it: `apt install g++-arm-linux-gnueabihf`.",
)
APT = tools.Tool("apt", ("apt-get",), "The Arm tests need Debian or Ubuntu, or a container of one.")
CORTEX_A9_FLAGS = ("-mcpu=cortex-a9", "-mfpu=neon", "-marm")

# Compiled code that has no wheel for 32-bit Arm. The board has it from apt too.
_FROM_APT = ["cffi", "cryptography", "numpy", "scipy"]
# These have no wheels, so pip builds them here. The board's pynqmetadata needs Python 3.10.
_PYNQ = ["pynq==3.0.1", "pynqutils==0.1.1", "pynqmetadata==0.2.0"]
_FOR_PYNQ = ["ipython==8.4.0", "jsonschema", "nest_asyncio", "pydantic>=2", "python-magic"]
_FOR_TESTS = ["exceptiongroup", "hypothesis<6.179", "pytest>=8", "pytest-timeout"]
_PLATFORMS = ["manylinux2014_armv7l", "manylinux_2_28_armv7l", "manylinux_2_31_armv7l"]
_TIMEOUT_S = 1800

# The user's proxy and keys apply. Their packages, lists and hooks stay out of it.
_APT_CONFIGURATION = """\
#clear APT::Architectures;
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::DEP-11-icons-small;
#clear Acquire::IndexTargets::deb::DEP-11-icons;
APT::Architecture "armhf";
APT::Architectures {{ "armhf"; }};
APT::Install-Recommends "false";
Acquire::Languages "none";
Dir::Cache "{folder}";
Dir::Log "{folder}";
Dir::State "{folder}";
Dir::State::status "{folder}/status";
Dir::Etc::SourceList "{folder}/sources.list";
Dir::Etc::SourceParts "{folder}/none";
Dir::Etc::Preferences "{folder}/none/preferences";
Dir::Etc::PreferencesParts "{folder}/none";
"""
# The simulator's library is for Arm. The program that measures its pins has to run here.
_COMPILER = """\
#!/bin/sh
case " $* " in *" -shared "*) exec {cross} "$@" ;; esac
exec {native} "$@"
"""


def apt_source(mirrors: dict[str, str]) -> str:
    """The release nearest to the board's, from the mirror of Ubuntu or Debian that apt uses."""
    if "Ubuntu" in mirrors:  # the board's own. Ubuntu keeps Arm beside its main archive
        ports = re.sub(
            r"//(?:.+\.)?(?:archive|security)(\.[^/]+/ubuntu)/$",
            r"//ports\1-ports/",
            mirrors["Ubuntu"],
        )
        return f"deb {ports} jammy main universe"
    if "Debian" in mirrors:
        return f"deb {mirrors['Debian']} bookworm main"
    raise MissingToolError(
        "apt knows no mirror of Debian or Ubuntu. Run `apt update`, or put a line of sources.list "
        "that has armhf packages in FULGURITE_ARM_SOURCE"
    )


def _printed(*command: str | Path) -> str:
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, timeout=60
    ).stdout.strip()


def _mirrors() -> dict[str, str]:
    lines = _printed(APT.require(), "indextargets", "--format", "$(REPO_URI) $(LABEL)")
    return {label: uri for uri, _, label in (line.partition(" ") for line in lines.splitlines())}


def _unpack_system(root: Path, source: str) -> None:
    print("Downloading Python and NumPy for Arm, once", file=sys.stderr)
    state = root / "apt"
    for name in ("lists/partial", "archives/partial", "none"):
        (state / name).mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text(f"{source}\n")
    (state / "apt.conf").write_text(_APT_CONFIGURATION.format(folder=state))
    apt = [str(APT.require()), "--config-file", f"{state}/apt.conf", "--quiet", "--assume-yes"]
    packages = [f"python3-{name}" for name in [*_FROM_APT, "distutils"]]
    what = "Downloading armhf packages (FULGURITE_ARM_SOURCE names another line of sources.list)"
    for arguments in (["update", "--error-on=any"], ["install", "--download-only", *packages]):
        tools.run([*apt, *arguments], log=root / "apt.log", what=what, timeout_s=_TIMEOUT_S)
    _extract(state.glob("archives/*.deb"), root)


def arm_root() -> Path:
    """The Arm system's files, and apt's lists for them."""
    source = os.environ.get("FULGURITE_ARM_SOURCE") or apt_source(_mirrors())
    key = fingerprint([source, *_FROM_APT])
    return cached("arm-root", key, lambda folder: _unpack_system(folder, source))


def unpack(root: Path, packages: list[str], folder: Path) -> None:
    """More packages of the system in `root`, without those that they depend on."""
    command = [str(APT.require()), "--config-file", f"{root}/apt/apt.conf", "download", *packages]
    tools.run(
        command, log=folder / "apt.log", what="Downloading armhf packages", timeout_s=_TIMEOUT_S
    )
    _extract(folder.glob("*.deb"), folder)


def _extract(packages: Iterable[Path], folder: Path) -> None:
    for package in packages:
        _printed("dpkg-deb", "--extract", package, folder)
        package.unlink()


def _wheels() -> list[str]:
    """With the package's own dependencies, each of which so proves to have a wheel for Arm."""
    project = tomli.loads((paths.ROOT / "pyproject.toml").read_text())["project"]
    ours = [Requirement(line) for line in project["dependencies"]]
    return [
        *(
            f"{each.name}{each.specifier}"
            for each in ours
            if each.name not in [*_FROM_APT, "pynq"]
            and (not each.marker or each.marker.evaluate({"platform_machine": "armv7l"}))
        ),
        *_FOR_PYNQ,
        *_FOR_TESTS,
    ]


def _install_wheels(folder: Path, version: str) -> None:
    print("Installing pynq and pytest for Arm, once", file=sys.stderr)
    target = f"--target=lib/python{version}/site-packages"
    pip = [sys.executable, "-m", "pip", "install", "--no-compile", target]
    for_arm = [f"--python-version={version}", *(f"--platform={name}" for name in _PLATFORMS)]
    for arguments in (
        [*for_arm, "--only-binary=:all:", *_wheels()],
        ["--use-pep517", "--no-deps", *_PYNQ],
    ):
        what = "Installing Python packages for Arm"
        tools.run([*pip, *arguments], log=folder / "pip.log", what=what, timeout_s=_TIMEOUT_S)


def _write_program(path: Path, text: str) -> None:
    path.write_text(text)
    path.chmod(0o755)


def _write_launcher(folder: Path, root: Path, packages: Path, toolchain: list[Path]) -> None:
    qemu, cross, native = toolchain
    compilers = {"cross": shlex.quote(str(cross)), "native": shlex.quote(str(native))}
    _write_program(folder / "c++", _COMPILER.format(**compilers))
    # The cross compiler's C and C++ libraries come first: the simulator may need newer ones.
    loader = Path(_printed(cross, "-print-file-name=ld-linux-armhf.so.3")).resolve()
    system = [root / part / "arm-linux-gnueabihf" for part in ("usr/lib", "lib")]
    libraries = [loader.parent, *system, system[0] / "blas", system[0] / "lapack"]
    (folder / "fulgurite.dist-info").mkdir()  # so that the package knows its version
    (folder / "fulgurite.dist-info/METADATA").write_text(str(metadata("fulgurite")))
    environment = {
        "CXX": folder / "c++",
        "FULGURITE_CACHE": root / "cache",
        "OPENSSL_MODULES": system[0] / "ossl-modules",
        "PYTHONDONTWRITEBYTECODE": "",  # compiling the imports takes QEMU half a minute
        "PYTHONPYCACHEPREFIX": root / "bytecode",
        "PYTHONHOME": root / "usr",
        "PYTHONPATH": f"{paths.ROOT / 'host'}:{folder}",
        "PYTHONUSERBASE": packages,
    }
    command = [
        *("env", *(f"{name}={value}" for name, value in environment.items())),
        *(qemu, loader, "--library-path", ":".join(map(str, libraries))),
        *("--argv0", folder / "python"),  # sys.executable, so that Python can start Python
        root / "usr/bin/python3",
    ]
    _write_program(folder / "python", f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')


def arm_python() -> Path:
    """A program that acts as `python` does on the board, and imports this checkout's package."""
    toolchain = [tool.require() for tool in (QEMU, CROSS_COMPILER, tools.COMPILER)]
    root = arm_root()
    version = (root / "usr/bin/python3").resolve().name.removeprefix("python")
    key = fingerprint([version, *_wheels(), *_PYNQ])
    packages = cached("arm-packages", key, lambda folder: _install_wheels(folder, version))
    key = fingerprint([Path(__file__), *map(str, [paths.ROOT, root, packages, *toolchain])])
    launcher = cached("arm", key, lambda folder: _write_launcher(folder, root, packages, toolchain))
    return launcher / "python"
