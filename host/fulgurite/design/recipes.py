"""What an overlay's file says: its engines, and their sizes on each board."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .._util import paths
from .._util.toml import Table, choices, read_toml, spelling
from . import files
from .boards import Board, board_names, read_board
from .engine import CORE, Engine
from .engines import built_in, in_folder
from .platform import PARAMETERS

_KEYS = ("summary", "engines", "parameters", "boards")
_OF_EVERY_OVERLAY = ("bus_bits", "core", *PARAMETERS)


def overlay_names() -> list[str]:
    return files.names_in(paths.OVERLAYS, "overlay")


def split(spec: files.Named) -> tuple[files.Named, list[str]]:
    """`OVERLAY+FOLDER+...` to its parts. A `+` within a path that exists is part of the path."""
    if not isinstance(spec, str):
        return spec, []
    pieces, parts = spec.split("+"), list[str]()
    if pieces[0].lower() in overlay_names():
        parts.append(pieces.pop(0))
    while pieces:
        runs = ("+".join(pieces[:count]) for count in range(len(pieces), 1, -1))
        parts.append(next((run for run in runs if files.at_home(run).exists()), pieces[0]))
        del pieces[: parts[-1].count("+") + 1]
    return parts[0], parts[1:]


@dataclass(frozen=True)
class Recipe:
    file: files.Found
    top: Table
    listed: tuple[str, ...]  # engines: the names of ours, and folders
    shared: Table
    sizes: dict[str, Table]  # by board

    @classmethod
    def read(cls, name: files.Named) -> "Recipe":
        """Runs no Python of the engines that it lists."""
        file = files.find(name, paths.OVERLAYS, "overlay")
        top = read_toml(file.path)
        for key in top.values:
            if key in _OF_EVERY_OVERLAY or _owner(key):
                raise top.error(key, "belongs under a line [parameters]")
        top.allow_only(_KEYS, "a key of an overlay")
        top.get("summary", "text in quotes", "")
        listed = top.get("engines", "a list")
        if not all(isinstance(entry, str) for entry in listed):
            raise top.error("engines", 'must list names in quotes, as ["aes", "conv"]')
        boards, ours = top.table("boards"), {spelling(name): name for name in board_names()}
        sizes = {ours.get(key, key): boards.table(key) for key in boards.values}
        return cls(file, top, tuple(listed), top.table("parameters"), sizes)

    @property
    def title(self) -> str:
        return self.file.spec

    def engines(self) -> list[Engine]:
        """In the file's order, but each after those that it needs."""
        found: dict[str, Engine] = {}
        for engine in map(self._engine, self.listed):
            if engine.name in found:
                raise self.top.error("engines", f"has {engine.name} twice")
            found[engine.name] = engine
        ordered: dict[str, Engine] = {}
        for engine in found.values():
            if missing := [name for name in engine.needs if name not in found]:
                raise self.top.error("engines", f"has {engine.name}, which needs {missing[0]} too")
            ordered |= {name: found[name] for name in (*engine.needs, engine.name)}
        return list(ordered.values())

    def _engine(self, entry: str) -> Engine:
        if (name := entry.strip().lower()) in built_in():
            return built_in()[name]
        folder = self.file.path.parent / files.at_home(entry.strip().replace("\\", "/"))
        if not name or not folder.is_dir():
            cause = "which is neither an engine nor a folder beside this file"
            raise self.top.error("engines", f"has {entry!r}, {cause}; {choices(name, built_in())}")
        try:
            return in_folder(str(folder))
        except ValueError as error:
            raise self.top.error("engines", f"has {entry!r}, but {error}") from error

    def size_for(self, board: Board) -> Table | None:
        """A user's board takes that of the nearest of ours, if the file knows only ours."""
        if not self.sizes:
            return self.top.table("boards")
        for name, table in self.sizes.items():
            if spelling(files.plain(name)) == spelling(board.name):
                return table
        if not board.file.own or not set(self.sizes) <= set(board_names()):
            return None
        alike = [ours for ours in map(read_board, self.sizes) if ours.family == board.family]
        alike.sort(key=lambda ours: (ours.part != board.part, ours.capacity.lut))
        return self.sizes[alike[0].name] if alike else None

    def parameters(self, board: Board, engines: Sequence[Engine]) -> dict[str, int]:
        """Those that it gives for that board. The other boards' are checked too."""
        if (size := self.size_for(board)) is None:
            cure = f": add a line [boards.{board.name}]" if self.file.own else ""
            raise ValueError(
                f"{self.title} has no size for {board.name}, only for {', '.join(self.sizes)}{cure}"
            )
        declared = (name for each in (*engines, built_in()[CORE]) for name in each.settings)
        known = {spelling(name): name for name in (*_OF_EVERY_OVERLAY, *declared)}
        for table in self.sizes.values():
            _numbers(table, known)
        return _numbers(self.shared, known) | _numbers(size, known)


def _owner(parameter: str) -> str | None:
    return next((name for name, each in built_in().items() if parameter in each.settings), None)


def _numbers(table: Table, known: Mapping[str, str]) -> dict[str, int]:
    for key in table.values:
        if key not in known and (owner := _owner(key)):
            raise table.error(key, f"is a parameter of {owner}, which is not among its `engines`")
    table.allow_only(known, "a parameter of this overlay")
    return {known[key]: table.count(key) for key in table.values}
