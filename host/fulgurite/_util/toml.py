"""A TOML file that a person wrote. Each mistake is named with its file, its key and its cause."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomli

from .reading import read_text

_LARGEST_BYTES = 1 << 20
_LONGEST_QUOTE = 60
_REQUIRED: Any = object()
_KINDS: dict[str, tuple[type, ...]] = {
    "text in quotes": (str,),
    "a whole number": (int,),
    "a number": (int, float),
    "text or a number": (str, int, float),
    "a list": (list,),
    "a table": (dict,),
}


def spelling(key: str) -> str:
    """Letter case never tells two keys apart, nor does a hyphen or space for an underscore."""
    return re.sub(r"[-\s]", "_", key.strip().lower())


def choices(wrong: str, known: Iterable[str]) -> str:
    """The end of a sentence about a name that is none of `known`."""
    close = get_close_matches(wrong[:_LONGEST_QUOTE], names := list(known), n=1, cutoff=0.75)
    return f"did you mean `{close[0]}`?" if close else f"there are {', '.join(names)}"


@dataclass(frozen=True)
class Table:
    path: Path
    prefix: str  # the keys that lead here, each with its dot
    values: dict[str, Any]  # by their `spelling`
    written: dict[str, str]  # each key as the file has it

    def error(self, key: str, cause: str) -> ValueError:
        return ValueError(f"in {self.path}, `{self._whole(key)}` {cause}")

    def get(self, key: str, kind: str, default: Any = _REQUIRED) -> Any:
        """`kind` is one of those above, in the words of the message."""
        if key not in self.values:
            if default is _REQUIRED:
                raise self.error(key, f"is missing{self._misplaced(key)}")
            return default
        if type(value := self.values[key]) not in _KINDS[kind]:
            raise self.error(key, f"is not {kind}: it is {_shown(value)}")
        return value

    def count(self, key: str, default: Any = _REQUIRED) -> int:
        if (value := self.get(key, "a whole number", default)) < 0:
            raise self.error(key, f"must not be negative, as {value} is")
        return int(value)

    def choice(
        self, key: str, kind: str, allowed: Collection[Any], default: Any = _REQUIRED
    ) -> Any:
        value = self.get(key, kind, default)
        if (value := value.strip().lower() if isinstance(value, str) else value) not in allowed:
            raise self.error(key, f"must be {' or '.join(map(str, allowed))}, not {_shown(value)}")
        return value

    def table(self, key: str) -> "Table":
        """One that is left out is empty."""
        return _table(self.path, f"{self._whole(key)}.", self.get(key, "a table", {}))

    def allow_only(self, known: Collection[str], what: str) -> None:
        for key in self.values:
            if key not in known:
                raise self.error(key, f"is not {what}; {choices(key, known)}")

    def _whole(self, key: str) -> str:
        return self.prefix + self.written.get(key, key)[:_LONGEST_QUOTE]

    def _misplaced(self, key: str) -> str:
        for name, value in self.values.items():
            if isinstance(value, dict) and key in map(spelling, value):
                return f": it stands under [{self._whole(name)}], and belongs above that line"
        return ""


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return f"{str(value).lower()}, for which write {value:d}"
    if isinstance(value, dict | list):
        return "a table" if isinstance(value, dict) else "a list"
    return (f"the text {value!r}" if isinstance(value, str) else str(value))[:_LONGEST_QUOTE]


def _table(path: Path, prefix: str, written: dict[str, Any]) -> Table:
    table = Table(path, prefix, {}, {})
    for key, value in written.items():
        if (spelt := spelling(key)) in table.values:
            raise table.error(spelt, "is given twice")
        table.values[spelt], table.written[spelt] = value, key
    return table


def _explained(text: str, problem: str) -> str:
    """Quotes a key, but never a line: the wrong file may be a secret one."""
    place = re.search(r"at line (\d+), column (\d+)", problem)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    key = re.match(r"\s*([A-Za-z][\w-]{0,23})\s*(=\s*[^\s=]|:)", line)
    there = line[int(place[2]) - 1 :][:1] if place else ""
    if not there.isascii():  # as a word processor's quotes and spaces are
        problem += f", where there is a {unicodedata.name(there, 'strange character').lower()}"
    elif there.isalpha() and problem.startswith("Invalid value"):
        problem += "; text needs quotes"
    return f"{f', at `{key[1]}`' if key else ''}: {problem}"


def read_toml(path: Path) -> Table:
    text = read_text(path, _LARGEST_BYTES)
    try:
        return _table(path, "", tomli.loads(text))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not TOML{_explained(text, str(error))}") from None
