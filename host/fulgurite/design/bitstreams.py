"""Where bitstreams live, and what they are called."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_data_path

from .._util.cache import code_fingerprint, fingerprint
from ..errors import FulguriteError
from .engine import Engine
from .netlist import Module, split_pin
from .overlays import Design

FOLDER = "bitstreams"  # in a build folder, and beside a notebook
_MARK_DIGITS = 12


def store() -> Path:
    return Path(os.environ.get("FULGURITE_BITSTREAMS") or user_data_path("fulgurite")).resolve()


def changes(design: Design, overrides: Mapping[str, int]) -> dict[str, int]:
    """The overrides that make a difference."""
    chosen = {name: design.parameters[name] for name in sorted(overrides)}
    return {name: value for name, value in chosen.items() if design.defaults.get(name) != value}


def _hardware_of(engine: Engine, design: Design) -> str:
    """Of an added engine: its C++ and its wiring, but not its driver, nor where its folder is."""
    assert engine.folder
    net = design.netlist
    parts = {n: i for n, i in net.instances.items() if i.group.partition(".")[0] == engine.name}
    texts = [f"{name} {item.cpp_type}" for name, item in parts.items()]
    texts += [item.clear or "" for item in parts.values() if isinstance(item, Module)]
    for ends in ((wire.source, wire.sink) for wire in net.wires):
        texts += ends * any(split_pin(pin)[0] in parts for pin in ends)
    headers = (path for path in engine.folder.rglob("*") if path.suffix in (".hpp", ".h", ".inc"))
    texts += (path.read_text("utf-8-sig", "replace") for path in sorted(headers))
    return code_fingerprint(texts)


def _mark(design: Design) -> str:
    """Tells a user's design from any other of its name. It is the same on every machine."""
    board = design.board
    facts = board.part, board.processing_system, board.control_address, board.bus_bits
    clocks = float(board.clock_mhz), float(board.pll_mhz or 0)
    tables = (sorted(table.items()) for table in (design.stated, board.preset, board.scripts()))
    added = (_hardware_of(each, design) for each in design.declarations.values() if each.folder)
    return fingerprint([repr([design.engines, facts, clocks, *tables]), *added])[:_MARK_DIGITS]


def stem(design: Design, overrides: Mapping[str, int]) -> str:
    name = f"{design.name}-{_mark(design)}" if design.own else design.name
    return name + "".join(f"-{key}={value}" for key, value in sorted(overrides.items()))


def find(design: Design, overrides: Mapping[str, int]) -> Path:
    """The .bit file of a design, which has a .hwh beside it."""
    changed = changes(design, overrides)
    folders = [store()] if os.environ.get("FULGURITE_BITSTREAMS") else [Path(FOLDER), store()]
    places = [
        folder.resolve() / design.board.name / f"{stem(design, named)}.bit"
        for folder in folders
        for named in (changed, overrides)
    ]
    candidates = list(places)
    if design.own:  # its files may have come to the board under other names
        ending = stem(design, changed).removeprefix(design.name)
        candidates += (bit for each in folders for bit in sorted(each.glob(f"*/*{ending}.bit")))
    for bitstream in candidates:
        if bitstream.exists() and bitstream.with_suffix(".hwh").exists():
            return bitstream.resolve()
    command = shlex.join(["fulgurite", "bitstream", design.spec, "--board", design.board.spec])
    command += "".join(f" --set {name}={value}" for name, value in changed.items())
    raise FulguriteError(
        f"there is no bitstream at {' or '.join(map(str, dict.fromkeys(places)))} with a .hwh "
        f"beside it. Build both with `{command}` on a machine with Vivado and copy them there, "
        "or pass backend='native' to simulate"
    )
