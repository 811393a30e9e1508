"""Finds the file of an overlay or a board: ours by its name, and a user's by its path."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

Named = str | os.PathLike[str]


@dataclass(frozen=True)
class Found:
    path: Path
    name: str  # fit for a file's name on any system
    own: bool  # a user's

    @property
    def spec(self) -> str:
        """What finds it again, from any folder."""
        return str(self.path) if self.own else self.name


def names_in(library: Path, kind: str) -> list[str]:
    return sorted(path.parent.name for path in library.glob(f"*/{kind}.toml"))


def plain(name: str) -> str:
    return re.sub(r"[^a-z0-9_.]+", "-", name.lower()).strip("-.")


def at_home(text: str) -> Path:
    """Expands a `~`. Unlike pathlib, it leaves one alone that names no user."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def file_in(folder: Path, name: str) -> Path | None:
    """In any letter case, as on the systems where case does not count."""
    if (folder / name).is_file():
        return folder / name
    same = (path for path in sorted(folder.iterdir()) if path.name.lower() == name.lower())
    return next(filter(Path.is_file, same), None)


def find(given: Named, library: Path, kind: str) -> Found:
    """A `str` that is the name of one of ours means that one, whatever this folder holds."""
    text, ours = os.fspath(given), names_in(library, kind)
    if isinstance(given, str) and (name := text if text in ours else text.lower()) in ours:
        return Found(library / name / f"{kind}.toml", name, own=False)
    if not text or not at_home(text).exists():
        raise ValueError(
            f"unknown {kind} {text!r}: there is no such file or folder, and the {kind}s are "
            f"{', '.join(ours)}"
        )
    path = at_home(text).resolve()
    if not (file := file_in(path, f"{kind}.toml") if path.is_dir() else path):
        raise ValueError(f"{path} has no {kind}.toml")
    name = file.parent.name if file.name.lower().startswith(f"{kind}.") else file.stem
    if file == (library / name / f"{kind}.toml").resolve():
        return Found(file, name, own=False)
    return Found(file, plain(name) or kind, own=True)
