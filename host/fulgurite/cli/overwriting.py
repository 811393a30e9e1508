"""The one rule for a command's outputs: without --force, only its own reports are replaced."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .._util import writing


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace a file that is in the way")


@dataclass(frozen=True)
class Output:
    """A file that a command has claimed. It is written whole or not at all."""

    path: Path
    force: bool
    report: bytes | None
    private: bool

    def check(self) -> None:
        writing.check_destination(self.path)
        if not self.force and writing.holds_other_data(self.path, self.report):
            raise ValueError(
                f"{self.path} exists, and may be the only copy of its data: "
                "name a new file, or replace it with --force"
            )

    @contextmanager
    def staged(self) -> Iterator[Path]:
        """Gives a free path, for code that writes a file by its name."""
        with writing.staged(self.path, private=self.private) as partial:
            yield partial
            self.check()  # the work may have taken hours

    def write(self, parts: Iterable[bytes]) -> None:
        with writing.replacing(self.path, private=self.private) as write:
            for part in parts:
                write(part)
            self.check()


def claim(
    path: Path,
    arguments: Namespace,
    inputs: Iterable[Path | None] = (),
    *,
    report: bytes | None = None,
    private: bool = True,
) -> Output:
    """Refuses, before the work, an output that would lose a file or could not be written.

    `report` is a pattern for the start of this command's own reports. Not even --force replaces
    one of `inputs`, or the key file.
    """
    if not path.resolve().parent.is_dir():
        raise ValueError(f"there is no folder {path.parent} to write {path} in")
    if key_file := getattr(arguments, "key_file", None):
        writing.check_destination(path, key=key_file)
    for source in filter(None, inputs):
        writing.check_destination(path, input=source)
    output = Output(path, arguments.force, report, private)
    output.check()
    return output


def check_into(folder: Path, texts: Mapping[str, str], arguments: Namespace) -> dict[Path, bytes]:
    """Refuses what `write_into` would. Returns the files that it would write."""
    contents = {folder / name: text.encode() for name, text in texts.items()}
    changed = {path: content for path, content in contents.items() if not holds(path, content)}
    for path in filter(Path.exists, changed):
        claim(path, arguments)
    return changed


def write_into(folder: Path, texts: Mapping[str, str], arguments: Namespace) -> None:
    """Writes these files, or none if one is in the way. A file that has its text already stays."""
    for path, content in check_into(folder, texts, arguments).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        claim(path, arguments, private=False).write([content])


def holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
