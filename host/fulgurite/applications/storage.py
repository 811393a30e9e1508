"""The file in which applications keep ciphertext: a line of JSON, XTS sectors, and a tag."""

import hmac
import itertools
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .._util.reading import has_form, in_chunks, read_whole
from .._util.writing import replacing
from ..errors import InvalidTag

VERSION = 1
MAGIC = b'{"format": "fulgurite-store"'
FilePath = str | os.PathLike[str]

_LONGEST_HEADER = 16 << 20
_LARGEST_FILE = 16 << 30  # twice the records of the longest EEG
_TAG_BYTES = 32


class NoHeaderError(ValueError):
    """The file does not start as a store does."""


def _authenticator(key: bytes) -> hmac.HMAC:
    """XTS alone would turn a wrong key or a damaged file into noise, with no error."""
    return hmac.new(hmac.digest(key, b"fulgurite-store tag", "sha256"), digestmod="sha256")


def check_new(path: FilePath | None) -> None:
    if path is not None and Path(path).exists():
        raise ValueError(f"{path} exists, and may be the only copy of its data: name a new file")


def parts(
    key: bytes, kind: str, fields: dict[str, Any], sectors: Iterable[bytes]
) -> Iterator[bytes]:
    """A store's bytes, as `sectors` come."""
    header = {"format": "fulgurite-store", "version": VERSION, "kind": kind} | fields
    line, tag = json.dumps(header).encode() + b"\n", _authenticator(key)
    if len(line) > _LONGEST_HEADER:  # nothing could read it
        raise ValueError(f"the store's header would have more than {_LONGEST_HEADER:,} bytes")
    for part in itertools.chain([line], sectors):
        tag.update(part)
        yield part
    yield tag.digest()


def write(
    path: FilePath, key: bytes, kind: str, fields: dict[str, Any], sectors: Iterable[bytes]
) -> None:
    check_new(path)
    with replacing(Path(path)) as put:
        for part in parts(key, kind, fields, sectors):
            put(part)
        check_new(path)  # another program may have made it since


class Reader:
    """A store that is read from start to end, so from a pipe too. Its header is unchecked."""

    def __init__(self, file: BinaryIO, name: FilePath) -> None:
        self.name, self._file = name, file
        self.line = file.readline(_LONGEST_HEADER)
        if not self.line.startswith(MAGIC):
            raise NoHeaderError(f"{name} was not stored by Fulgurite: it has no header")
        if len(self.line) == _LONGEST_HEADER and not self.line.endswith(b"\n"):
            raise ValueError(f"the header of {name} has more than {_LONGEST_HEADER:,} bytes")
        try:
            self.header: dict[str, Any] = json.loads(self.line)
        except (ValueError, RecursionError):
            raise ValueError(f"the header of {name} is damaged") from None
        if (version := self.header.get("version")) != VERSION:
            raise ValueError(f"{name} has format version {version!r}; this release reads {VERSION}")
        self.kind = str(self.header.get("kind"))

    def expect(self, kind: str, form: Any) -> None:
        if self.kind != kind:
            raise ValueError(f"{self.name} is of the kind {self.kind!r}, not {kind!r}")
        if not has_form(self.header, form):
            raise ValueError(
                f"the header of {self.name} lacks a field, or has one of the wrong type"
            )

    def chunks(self, key: bytes, size: int) -> Iterator[memoryview]:
        """The sectors, each chunk valid until the next. The last comes only if the tag is right."""
        tag = _authenticator(key)
        tag.update(self.line)
        for chunk, last in in_chunks(self._file, size, _TAG_BYTES + 1):
            if last:
                _check_tag(tag, chunk, self.name)
            else:
                tag.update(chunk)
            yield chunk[:-_TAG_BYTES] if last else chunk


def kind_of(path: FilePath) -> str:
    """Unchecked, since it takes no key."""
    with Path(path).open("rb") as file:
        return Reader(file, path).kind


def read(
    path: FilePath, key: bytes, kind: str, form: Any = dict
) -> tuple[dict[str, Any], memoryview]:
    """The header and the sectors, once the tag has been checked, and the header against `form`."""
    with Path(path).open("rb") as file:
        store = Reader(file, path)
    content = memoryview(read_whole(Path(path), _LARGEST_FILE))
    _check_tag(_authenticator(key), content, path)
    store.expect(kind, form)
    return store.header, content[len(store.line) : -_TAG_BYTES]


@contextmanager
def unpacking(path: FilePath) -> Iterator[None]:
    """A right tag shows only that the writer had the key, not that it kept to the format."""
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise ValueError(f"the header of {path} does not fit its sectors: {error}") from None


def _check_tag(tag: hmac.HMAC, rest: memoryview, name: FilePath) -> None:
    tag.update(rest[:-_TAG_BYTES])
    if not hmac.compare_digest(tag.digest(), rest[-_TAG_BYTES:]):
        raise InvalidTag(f"the key is wrong, or {name} was changed or cut short")
