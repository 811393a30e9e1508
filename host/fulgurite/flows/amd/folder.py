"""A build folder: Tcl and sources that need nothing from this machine."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..._util import paths
from ..._util.cache import cache_root, fingerprint
from ..._util.reading import has_form, read_whole
from ...design import bitstreams, hwh
from ...design.overlays import Design
from ...errors import BuildError
from ...sim.build import hardware_fingerprint
from ..top import NAME
from . import tcl
from .sources import Sources

MANIFEST = "build.json"
_LARGEST_MANIFEST = 16 << 20
_MANIFEST_FORM = {
    "fulgurite": int,
    **dict.fromkeys(("name", "overlay", "board", "tool", "fingerprint"), str),
    "changes": {str: int},
    "modules": {str: str},
    "engines": [str],
    "files": [str],
}
_TCL = paths.BOARDS / "tcl"
_ENTRY_POINTS = ("build.tcl", "package.tcl", "hls.tcl")

_README = """\
The {overlay} overlay for {board}. With Vivado 2022.1 or later on PATH, run in this folder:

    vivado -mode batch -source build.tcl      the bitstream, into bitstreams/
    vivado -mode batch -source package.tcl    only the IP, into ip/
{vitis}
Then copy the folder `bitstreams` to the board, beside your notebook or script.
To change the clock, edit clock_mhz in settings.tcl.
"""
_README_VITIS = (
    "\nEither first turns cpp/ into Verilog, so vitis_hls or vitis-run must be on PATH too.\n"
)


@dataclass(frozen=True)
class Build:
    design: Design
    changes: dict[str, int]  # from the overlay's own parameters
    part: str = ""  # names a build of less than the whole overlay

    @property
    def name(self) -> str:
        return bitstreams.stem(self.design, self.changes) + self.part

    @property
    def default_folder(self) -> Path:
        return Path("build", self.design.board.name, self.name)


def design_fingerprint(design: Design) -> str:
    """Of everything that decides what AMD's tools report. Comments do not count."""
    lines = (line for text in _scripts(design).values() for line in text.splitlines())
    code = [line for line in map(str.strip, lines) if line and not line.startswith("#")]
    return fingerprint([hardware_fingerprint(design), *code])


def board_clock_mhz(design: Design, wanted: float | None) -> float:
    """As settings.tcl gives it. By default, the clock that the simulators assume."""
    board = design.board
    return round(board.clock_up_to(board.clock_mhz if wanted is None else wanted), 2)


def _processor(design: Design) -> str:
    return design.board.processing_system.split(":")[2]


def _scripts(design: Design) -> dict[str, str]:
    texts = {path.name: path.read_text() for path in sorted(_TCL.glob("*.tcl"))}
    return {
        name if name in _ENTRY_POINTS else f"tcl/{name}": text
        for name, text in (texts | design.board.scripts()).items()
    }


def _settings(build: Build, sources: Sources, clock_mhz: float, export: bool) -> str:
    board = build.design.board
    values = {
        "clock_mhz": f"{clock_mhz:g}",
        "export_modules": int(export),
        "overlay": build.design.name,
        "bitstream_name": build.name,
        "board": board.name,
        "part": board.part,
        "processor": _processor(build.design),
        "pll_mhz": board.pll_mhz,
        "control_address": hex(board.control_address),
        "ip_type": hwh.IP_TYPE,
        "title": "Fulgurite",
        "description": f"The {build.design.name} overlay, sized for {board.name}",
        "top": NAME,
    }
    functions = [
        (f.top, ["cpp_type", f.cpp_type, "inputs", len(f.inputs), "outputs", len(f.outputs)])
        for f in sources.functions
    ]
    return "\n".join(
        [
            "# Generated. The first two settings are yours to change.",
            tcl.variables(values),
            tcl.table("preset", board.preset.items()),
            *tcl.ip_tables(sources.verilog, sources.ports, hwh.registers()),
            tcl.table("vitis_modules", functions),
        ]
    )


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None unless it is one of ours, and whole."""
    try:
        manifest = json.loads(read_whole(folder / MANIFEST, _LARGEST_MANIFEST))
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return None
    return manifest if has_form(manifest, _MANIFEST_FORM) and manifest["fulgurite"] == 1 else None


@contextmanager
def claim(folder: Path, build: Build, *, force: bool = False) -> Iterator[None]:
    """Refuses a folder that holds anything but an earlier build of the same design."""
    if not force and folder.exists() and any(folder.iterdir()):
        found = read_manifest(folder)
        if found is None:
            raise ValueError(
                f"{folder} is not empty, and is no build folder; name another in --out, "
                "or give --force"
            )
        if (found["name"], found["board"]) != (build.name, build.design.board.name):
            raise ValueError(
                f"{folder} holds the build of {found['name']} for {found['board']}; name another "
                "in --out, or give --force"
            )
    lock = cache_root() / "vendor" / f"{fingerprint([str(folder.resolve())])}.lock"
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(lock, timeout=0):
            yield
    except Timeout:
        raise BuildError(f"another process is building in {folder}") from None


def write(
    folder: Path,
    build: Build,
    sources: Sources,
    clock_mhz: float,
    *,
    export: bool = False,
    force: bool = False,
) -> None:
    """Results of an earlier build stay until new ones replace them. Edits stay unless forced."""
    design = build.design
    note = _README_VITIS if sources.functions else ""
    files = sources.files | _scripts(design)
    files["settings.tcl"] = _settings(build, sources, clock_mhz, export)
    files["README.txt"] = _README.format(overlay=build.name, board=design.board.name, vitis=note)
    owned = sorted({*files, *(f"rtl/{name}" for name in sources.verilog)})
    manifest = {
        "fulgurite": 1,
        "name": build.name,
        "overlay": bitstreams.stem(design, {}),
        "board": design.board.name,
        "own": design.own,
        "changes": build.changes,
        "engines": design.engines,
        "tool": sources.tool,
        "fingerprint": design_fingerprint(design),
        "modules": {function.top: function.cpp_type for function in sources.functions},
        "files": owned,
        "digests": {name: fingerprint([text]) for name, text in files.items()},
    }

    earlier = read_manifest(folder) or {}
    gone = set(earlier.get("files", ())) - set(owned)
    sources_there = (path for part in ("rtl", "cpp", "tcl") for path in (folder / part).rglob("*"))
    outdated = gone & {path.relative_to(folder).as_posix() for path in sources_there}
    if not force:
        _check_no_edit_is_lost(folder, earlier, dict.fromkeys(outdated, "") | files)

    # Until the last file is written, a file may still be the earlier build's.
    _write_text(folder / MANIFEST, json.dumps(earlier or manifest, indent=1))
    for name in outdated:
        (folder / name).unlink()
    for name, text in (files | {MANIFEST: json.dumps(manifest, indent=1)}).items():
        _write_text(folder / name, text)


def _write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _check_no_edit_is_lost(folder: Path, earlier: dict[str, Any], texts: dict[str, str]) -> None:
    written = earlier["digests"] if has_form(earlier.get("digests"), {str: str}) else {}
    from_vitis = {f"rtl/{top}.v" for top in earlier.get("modules", ())}
    edited = [
        name
        for name, text in sorted(texts.items())
        if name not in from_vitis
        and (folder / name).is_file()
        and (found := (folder / name).read_text(encoding="utf-8", errors="replace")) != text
        and fingerprint([found]) != written.get(name)
    ]
    if edited:
        raise ValueError(
            f"{folder} has changes that would be lost, in {', '.join(edited)}. Run its build.tcl "
            "to build with them, name another folder in --out, or give --force"
        )
