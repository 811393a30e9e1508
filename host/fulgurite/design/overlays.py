"""From an overlay's file, a board and the user's overrides to a checked design."""

import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._util import paths
from .._util.reading import read_toml
from ..errors import FulguriteError
from ..layouts.platform import Unit
from .boards import DEFAULT_BOARD, Board, read_board
from .engine import CORE, Engine
from .engines import built_in, in_folder
from .netlist import Netlist, Ram
from .platform import GROUP, allot_units, build_netlist, commands_of

_FORMS = {"engines": [str], "parameters": {str: int}, "boards": {str: {str: int}}}


@dataclass(frozen=True)
class Design:
    name: str  # `vision`, or with added engines `vision+invert`
    board: Board
    engines: tuple[str, ...]
    parameters: dict[str, int]
    private_bytes: int  # the largest RAM that an engine keeps to itself
    netlist: Netlist
    declarations: dict[str, Engine] = field(default_factory=dict)
    units: dict[str, int] = field(default_factory=dict)  # by engine
    spec: str = ""  # what `configure` takes: the name, with the whole path of each added engine

    @property
    def unit_names(self) -> dict[int, str]:
        fixed = {int(unit): unit.name.lower() for unit in Unit if unit < Unit.FIRST_ADDED}
        return {unit: name for name, unit in self.units.items()} | fixed

    @property
    def command_names(self) -> dict[int, str]:
        """By opcode."""
        kinds = commands_of(self.declarations.values())
        return {kind.opcode_in(self.units): kind.__name__ for kind in kinds}


def overlay_names() -> list[str]:
    return sorted(path.parent.name for path in paths.OVERLAYS.glob("*/overlay.toml"))


def _read_overlay(name: str) -> dict[str, Any]:
    if (name := name.partition("+")[0]) not in overlay_names():
        raise ValueError(f"unknown overlay {name!r}; the overlays are {', '.join(overlay_names())}")
    return read_toml(paths.OVERLAYS / name / "overlay.toml", _FORMS)


def boards_of(name: str) -> list[str]:
    return list(_read_overlay(name)["boards"])


def _added_engines(folders: Sequence[str]) -> list[Engine]:
    added = [in_folder(folder) for folder in folders]
    names = Counter([GROUP, *built_in(), *(engine.name for engine in added)])
    for name, count in names.items():
        if count > 1:
            raise ValueError(f"there is an engine called {name} already: rename the folder")
    return added


def configure(
    name: str,
    board: str = DEFAULT_BOARD,
    *,
    engines: Sequence[str] | None = None,
    **overrides: int,
) -> Design:
    """`name` is an overlay's, then `+FOLDER` for each engine to add to it.

    `engines` keeps only some of the overlay's engines; `()` leaves the bare platform.
    """
    base, *folders = name.split("+")
    overlay, target = _read_overlay(base), read_board(board)
    if board not in overlay["boards"]:
        raise ValueError(f"{base} has no size for {board}, only for {', '.join(boards_of(base))}")

    parameters = {"bus_bits": target.bus_bits, **overlay["parameters"], **overlay["boards"][board]}
    parameters.setdefault("scratchpad_uram", 0)
    required = CORE in overlay["engines"]
    parameters["core"] = int(required or parameters.get("core", 0))
    core = _integer("core", overrides.get("core", parameters["core"]))
    if core not in (0, 1) or (required and not core):
        raise ValueError(f"core must be {'1' if required else '0 or 1'} in {base}, not {core}")

    added = _added_engines(folders)
    own = [built_in()[engine] for engine in overlay["engines"] if engine != CORE]
    offered = {engine.name: engine for engine in [*own, *added, *core * [built_in()[CORE]]]}
    for engine in offered.values():
        parameters = {**engine.parameters, **parameters}
    name = "+".join([base, *(engine.name for engine in added)])
    for key, value in overrides.items():
        if key not in parameters:
            raise ValueError(f"{name} has no parameter {key!r}, only {', '.join(parameters)}")
        parameters[key] = _integer(key, value)

    if not set(engines or ()) <= set(offered):
        raise ValueError(f"{name} has only these engines: {', '.join(offered)}")
    kept = [engine for key, engine in offered.items() if engines is None or key in engines]
    spec = "+".join([base, *(str(engine.folder) for engine in added)])
    return assemble(name, target, kept, parameters, spec)


def assemble(
    name: str, board: Board, engines: Sequence[Engine], parameters: dict[str, int], spec: str
) -> Design:
    declared, units = {engine.name: engine for engine in engines}, allot_units(engines)
    netlist, private = build_netlist(parameters, engines, units)
    ultra = [ram.name for ram in netlist.instances.values() if isinstance(ram, Ram) and ram.ultra]
    if ultra and not board.capacity.uram:
        cause = "scratchpad_uram=1" if parameters["scratchpad_uram"] else f"the RAM {ultra[0]}"
        raise ValueError(f"{cause} needs UltraRAM, and {board.name} has none")
    return Design(name, board, tuple(declared), parameters, private, netlist, declared, units, spec)


def as_built(
    design: Design, engines: tuple[str, ...], parameters: dict[str, int], bitstream: Path
) -> Design:
    """The design that a bitstream says it is, when `design` was asked for."""
    if (engines, parameters) == (design.engines, design.parameters):
        return design
    if missing := [engine for engine in design.engines if engine not in engines]:
        raise FulguriteError(
            f"{bitstream} is not the {design.name} overlay: it has no {' or '.join(missing)}"
        )
    try:
        declared = [(built_in() | design.declarations)[engine] for engine in engines]
        return assemble(design.name, design.board, declared, parameters, design.spec)
    except (KeyError, ValueError) as error:
        raise FulguriteError(
            f"{bitstream} has an engine or a size that this release does not know ({error}): "
            f"build it again, or name an added engine's folder, as in '{design.name}+FOLDER'"
        ) from None


def _integer(name: str, value: int) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
