"""From an overlay's file, a board and the user's overrides to a checked design."""

import operator
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import FulguriteError
from ..layouts.platform import Unit
from .boards import DEFAULT_BOARD, Board, read_board
from .engine import CORE, Engine
from .engines import built_in, in_folder
from .files import Named
from .netlist import Netlist, Ram
from .platform import GROUP, PARAMETERS, allot_units, build_netlist, commands_of
from .recipes import Recipe, overlay_names, split

__all__ = ["Design", "as_built", "boards_of", "configure", "has_size", "overlay_names", "resized"]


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
    own: bool = False  # the overlay's file or the board is a user's
    stated: dict[str, int] = field(default_factory=dict)  # the parameters that its file gives
    defaults: dict[str, int] = field(default_factory=dict)  # all of them, before any override

    @property
    def unit_names(self) -> dict[int, str]:
        fixed = {int(unit): unit.name.lower() for unit in Unit if unit < Unit.FIRST_ADDED}
        return {unit: name for name, unit in self.units.items()} | fixed

    @property
    def command_names(self) -> dict[int, str]:
        """By opcode."""
        kinds = commands_of(self.declarations.values(), self.parameters)
        return {kind.opcode_in(self.units): kind.__name__ for kind in kinds}


def boards_of(name: Named) -> list[str]:
    """Those for which its file has a size. A file that names no board suits any."""
    return list(Recipe.read(split(name)[0]).sizes)


def has_size(name: Named, board: Named) -> bool:
    return Recipe.read(split(name)[0]).size_for(read_board(board)) is not None


def _check_names(engines: Sequence[Engine]) -> None:
    names = Counter([GROUP, *built_in(), *(engine.name for engine in engines if engine.folder)])
    for name, count in names.items():
        if count > 1:
            raise ValueError(f"there is an engine called {name} already: rename the folder")


def configure(
    name: Named,
    board: Named = DEFAULT_BOARD,
    *,
    engines: Sequence[str] | None = None,
    **overrides: int,
) -> Design:
    """`name` is an overlay's name, file or folder, then `+FOLDER` for each engine to add to it.

    `engines` keeps only some of the overlay's engines, with those that they need; `()` leaves the
    bare platform.
    """
    base, folders = split(name)
    recipe, target = Recipe.read(base), read_board(board)
    listed, added = recipe.engines(), [in_folder(folder) for folder in folders]
    _check_names([*listed, *added])
    stated = recipe.parameters(target, [*listed, *added])

    required = built_in()[CORE] in listed
    defaults = {"bus_bits": target.bus_bits, **PARAMETERS, "core": int(required), **stated}
    core = _integer("core", overrides.get("core", defaults["core"]))
    if core not in (0, 1) or (required and not core):
        allowed = "1" if required else "0 or 1"
        raise ValueError(f"core must be {allowed} in {recipe.title}, not {core}")

    offered = {engine.name: engine for engine in [*listed, *added] if engine.name != CORE}
    offered |= {CORE: built_in()[CORE]} if core else {}
    for engine in offered.values():
        defaults |= {key: n for key, n in engine.parameters.items() if key not in defaults}
    title = "+".join([recipe.file.name, *(engine.name for engine in added)])
    known = dict.fromkeys([*defaults, *(key for each in offered.values() for key in each.settings)])
    for key in overrides:
        if key not in known:
            raise ValueError(f"{title} has no parameter {key!r}, only {', '.join(known)}")
    changed = {key: _integer(key, value) for key, value in overrides.items()}

    if not set(engines or ()) <= set(offered):
        raise ValueError(f"{title} has only these engines: {', '.join(offered)}")
    chosen = offered if engines is None else engines
    needed = {name for key in chosen for name in (key, *offered[key].needs)}
    kept = [engine for key, engine in offered.items() if key in needed]
    spec = "+".join([recipe.file.spec, *(str(engine.folder) for engine in added)])
    own = recipe.file.own or target.file.own
    empty = Design(title, target, (), {}, 0, Netlist(), {}, {}, spec, own, stated, defaults)
    try:
        return _assemble(empty, kept, defaults | changed)
    except ValueError as error:
        if not recipe.file.own:
            raise
        given = "".join(f", with {key}={value}" for key, value in changed.items())
        raise ValueError(f"in {recipe.title}{given}, {error}") from error


def _assemble(design: Design, engines: Sequence[Engine], parameters: Mapping[str, int]) -> Design:
    declared, units = {engine.name: engine for engine in engines}, allot_units(engines)
    netlist, private = build_netlist(parameters, engines, units)
    ultra = [ram.name for ram in netlist.instances.values() if isinstance(ram, Ram) and ram.ultra]
    if ultra and not design.board.capacity.uram:
        cause = "scratchpad_uram=1" if parameters["scratchpad_uram"] else f"the RAM {ultra[0]}"
        raise ValueError(f"{cause} needs UltraRAM, and {design.board.name} has none")
    return replace(
        design,
        engines=tuple(declared),
        parameters=dict(parameters),
        private_bytes=private,
        netlist=netlist,
        declarations=declared,
        units=units,
    )


def resized(design: Design, parameter: str, value: int) -> Design:
    """The same engines, at another size."""
    engines = list(design.declarations.values())
    return _assemble(design, engines, design.parameters | {parameter: value})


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
        return _assemble(design, declared, parameters)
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
