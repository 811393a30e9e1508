"""Runs RIOT's own build, in the user's checkout, for our board."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock, Timeout

from .._util import tools
from .._util.cache import cache_root, fingerprint
from ..drivers.riscv import FIRMWARE, Program
from ..errors import BuildError, MissingToolError

PORT = FIRMWARE / "riot"
ECHO = PORT / "applications" / "echo"
TESTED_RELEASE = "2026.07"
GCC = tools.Tool(
    "GCC for RISC-V",
    ("riscv64-unknown-elf-gcc", "riscv32-unknown-elf-gcc", "riscv-none-elf-gcc"),
    "Install it: `apt install gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf`.",
)

_Path = str | os.PathLike[str]
_Variables = Mapping[str, _Path | int]
_ELF, _COMMANDS = "program.elf", "compile_commands.json"
_TARGETS = {_ELF: "all", _COMMANDS: "compile-commands"}
_TIMEOUT_S = 1800
_PLAIN = "CC_NOCOLOR=1", "QQ=@", "CFLAGS_DBG="  # a log that ends with its error; no debug data


def checkout_of(checkout: _Path | None = None) -> Path:
    """The folder that was named, or else the one in RIOTBASE."""
    named = checkout or os.environ.get("RIOTBASE")
    if not named:
        raise MissingToolError(
            f"There is no checkout of RIOT: clone release {TESTED_RELEASE} of RIOT-OS/RIOT, and "
            "name its folder in RIOTBASE"
        )
    folder = Path(named).expanduser().resolve()
    if not (folder / "cpu" / "riscv_common").is_dir():
        raise ValueError(f"{folder} is no checkout of RIOT: it lacks cpu/riscv_common")
    return folder


def _setting(name: str, value: _Path | int) -> str:
    """RIOT's recipes hand these to a shell as they are."""
    text = str(int(value)) if isinstance(value, int) else os.fspath(value)
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError(f"{name!r} is no name of a variable")
    if odd := re.search(r"[^\w/.+@-]", text):
        raise ValueError(f"RIOT's build cannot take the {odd[0]!r} in {text!r}, its {name}")
    return text


def build(
    application: _Path,
    checkout: _Path | None = None,
    *,
    clock_mhz: float = 100,
    variables: _Variables | None = None,
) -> Program:
    """Builds a folder with a RIOT Makefile, for `ol.cpu.run` or `start`.

    `checkout` is RIOT's folder, or else RIOTBASE names it. `clock_mhz` is the overlay's clock,
    which RIOT's timers count. `variables` go to make, each a word or a whole number. Other users
    can see make's command line, so give a key to `run` instead. Only the cache is written to.
    """
    folder = Path(application).expanduser().resolve()
    return Program.from_elf(folder.name, _made(_ELF, folder, checkout, clock_mhz, variables or {}))


def compiler_flags(application: Path, variables: _Variables) -> dict[Path, list[str]]:
    """What Clang needs to read each source of an application, as RIOT's build gives it."""
    entries = json.loads(_made(_COMMANDS, application, None, 100, variables))
    commands = {Path(entry["file"]): entry["arguments"] for entry in entries}
    return {source: words[1 : words.index("-MQ")] for source, words in commands.items()}


def _made(
    product: str, folder: Path, checkout: _Path | None, clock_mhz: float, variables: _Variables
) -> bytes:
    if not (folder / "Makefile").is_file():
        raise FileNotFoundError(f"there is no Makefile in {folder}")
    if not 1 <= clock_mhz <= 1000:
        raise ValueError(f"clock_mhz must be from 1 to 1,000, not {clock_mhz}")
    given = {
        **variables,
        "APPDIR": folder,
        "RIOTBASE": checkout_of(checkout),
        "BOARD": "fulgurite",
        "CLOCK_HZ": str(round(clock_mhz * 1e6)),
    }
    settings = [f"{name}={_setting(name, value)}" for name, value in given.items()]
    boards = _setting("EXTERNAL_BOARD_DIRS", PORT / "boards")
    # Make sees changed sources, but not changed flags.
    makefiles = sorted({*PORT.rglob("Makefile*"), *folder.glob("Makefile*")})
    out = cache_root() / "riot" / fingerprint([boards, *settings, *makefiles])
    places = {"BINDIRBASE": out / "bin", "BUILD_DIR": out / "build", "ELFFILE": out / _ELF}
    places["COMPILE_COMMANDS_PATH"] = out / _COMMANDS
    settings += [f"{name}={_setting(name, place)}" for name, place in places.items()]

    # RIOT takes the folders of boards only from the environment.
    path = os.pathsep.join([str(GCC.require().parent), *os.get_exec_path()])
    command = ["env", f"EXTERNAL_BOARD_DIRS={boards}", f"PATH={path}", str(tools.MAKE.require())]
    command += [
        "-C",
        str(folder),
        f"-j{os.cpu_count() or 1}",
        *_PLAIN,
        *settings,
        _TARGETS[product],
    ]
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / "lock", timeout=_TIMEOUT_S):
            what = f"RIOT's build of {folder.name}"
            tools.run(command, log=out / "make.log", what=what, timeout_s=_TIMEOUT_S)
            return (out / product).read_bytes()
    except Timeout as error:
        raise BuildError(f"another process is still building {out}") from error
