"""Finds and runs the programs that Fulgurite calls."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import BuildError, MissingToolError

_LOG_TAIL_LINES = 25
_ANSWER_TIMEOUT_S = 600  # a YoWASP tool compiles itself on its first run
_WEBASSEMBLY_ADDRESS_GIB = 9  # its runtime reserves 4 GiB twice, and hardly uses them


def require_room_for_webassembly(title: str, how_to_get: str) -> None:
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit != resource.RLIM_INFINITY and limit < _WEBASSEMBLY_ADDRESS_GIB << 30:
        raise MissingToolError(
            f"{title} is installed only as WebAssembly, which needs {_WEBASSEMBLY_ADDRESS_GIB} GiB "
            f"of addresses, and `ulimit -v` allows {limit / 2**30:.1f}. Raise that limit, or use "
            f"a native build. {how_to_get}"
        )


def _webassembly_failure(printed: str) -> str | None:
    """The cause alone, where YoWASP's runtime has ended in a Python traceback."""
    if not re.search(r'File ".*yowasp_runtime', printed):
        return None
    cause = re.split(r'(?m)^  File ".*\n(?:    .*\n)*', printed)[-1]
    return f"WebAssembly's runtime stopped, so try a native build: {' '.join(cause.split())[:500]}"


def captured(
    command: Sequence[str | Path], *, what: str, timeout_s: float, **variables: str
) -> subprocess.CompletedProcess[str]:
    """Runs a command with no log, and with more variables in its environment."""
    try:
        return subprocess.run(
            command,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout_s,
        )
    except subprocess.TimeoutExpired:
        raise BuildError(f"{what} did not end within {timeout_s:.0f} s") from None


@dataclass(frozen=True)
class Tool:
    title: str
    commands: tuple[str, ...]
    how_to_get: str
    variable: str | None = None  # an environment variable that names the command instead

    def _candidates(self) -> tuple[str, ...]:
        chosen = os.environ.get(self.variable) if self.variable else None
        return (chosen,) if chosen else self.commands

    def find(self) -> Path | None:
        # pip puts tools beside Python, which is not on PATH unless its environment is activated.
        path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
        found = (shutil.which(command, path=path) for command in self._candidates())
        # Absolute, because `run` starts it in another folder.
        return next((Path(command).absolute() for command in found if command), None)

    def require(self) -> Path:
        path = self.find()
        if path is None:
            tried = ", ".join(self._candidates())
            raise MissingToolError(f"{self.title} was not found (tried {tried}). {self.how_to_get}")
        if path.name.startswith("yowasp-"):
            require_room_for_webassembly(self.title, self.how_to_get)
        return path

    def ask(self, option: str) -> str:
        """What it prints for an option such as --help."""
        command = self.require()
        done = captured(
            [command, option], what=f"`{command} {option}`", timeout_s=_ANSWER_TIMEOUT_S
        )
        if cause := _webassembly_failure(done.stderr):
            raise BuildError(f"{self.title} does not run; {cause}")
        return done.stdout + done.stderr


COMPILER = Tool(
    "A C++ compiler",
    ("c++", "g++", "clang++"),
    "Install one (`apt install g++`, `xcode-select --install`), or name it in CXX.",
    variable="CXX",
)
CMAKE = Tool("CMake", ("cmake",), "Install it: `apt install cmake` or `pip install cmake`.")
MAKE = Tool("Make", ("make",), "Install it: `apt install make`.")
TCLSH = Tool("tclsh", ("tclsh",), "Install it: `apt install tcl`.")
FROM_CONDA = "Install it from conda-forge (`conda install -c conda-forge {}`) or the OSS CAD Suite."
YOSYS = Tool("Yosys", ("yosys",), FROM_CONDA.format("yosys"))


def run(command: Sequence[str | Path], *, log: Path, what: str, timeout_s: float) -> str:
    """Runs a command in the folder of its log, and returns what it printed."""
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command,
            cwd=log.parent,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
    ):
        try:
            process.wait(timeout_s)
        except subprocess.TimeoutExpired:
            raise BuildError(f"{what} did not end within {timeout_s:.0f} s; see {log}") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)  # its children too
    printed = log.read_text(errors="replace")
    if process.returncode != 0:
        if cause := _webassembly_failure(printed):
            raise BuildError(f"{what} failed; {cause}. See {log}")
        tail = "\n".join(printed.splitlines()[-_LOG_TAIL_LINES:])
        raise BuildError(f"{what} failed; the end of {log}:\n{tail}")
    return printed
