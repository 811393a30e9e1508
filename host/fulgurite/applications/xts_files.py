"""Files through XTS: the key's file, and the data in bounded memory."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import BinaryIO

from .._util.reading import in_chunks
from ..drivers.aes.keys import XTS_KEY_BYTES, XtsKey
from ..drivers.aes.sectors import BLOCK_BYTES

_Parts = Generator[bytes, None, None]

CHUNK_BYTES = 2 << 20
_KEY_READ_LIMIT = 1024  # enough to recognise a key that was saved as text
_HEX_TEXT = re.compile(rb"(\xef\xbb\xbf)?\s*(0[xX])?[0-9a-fA-F][0-9a-fA-F\s:]{31,}")
_TEXT = re.compile(rb"[ -~\t\r\n]+")  # as are fewer than one in 10^13 random keys


def read_key(path: Path) -> bytes:
    with path.open("rb") as file:
        key = file.read(_KEY_READ_LIMIT + 1)
    if len(key) not in XTS_KEY_BYTES:
        size = f"more than {_KEY_READ_LIMIT}" if len(key) > _KEY_READ_LIMIT else len(key)
        raise ValueError(
            f"the key file {path} has {size} bytes, but must hold 32 or 64 raw bytes"
            + _likely_cause(key)
        )
    return key


def read_key_to_encrypt(path: Path) -> bytes:
    """Refuses a weak key, which `read_key` still takes so that earlier data opens."""
    key = read_key(path)
    if _looks_like_hex(key) or _TEXT.fullmatch(key):
        what = "hex digits, which have half" if _looks_like_hex(key) else "text, which lacks"
        raise ValueError(
            f"the key file {path} holds {what} the strength of random bytes. Keep it to open what "
            f"it encrypted, and make a new one: head -c {len(key)} /dev/urandom > NEW_KEY"
        )
    XtsKey(key).check_can_encrypt()
    return key


def _looks_like_hex(key: bytes) -> bool:
    return _HEX_TEXT.fullmatch(key) is not None


def _likely_cause(key: bytes) -> str:
    if _looks_like_hex(key):
        return ": it looks like hex text, which `xxd -r -p` turns into bytes"
    for newline in (b"\r\n", b"\n"):
        if key.endswith(newline) and len(key) - len(newline) in XTS_KEY_BYTES:
            return ": it ends with a newline, which is not stripped"
    if key.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return ": it starts with the byte order mark of a text file"
    if len(key) in (16, 24):
        return ": XTS takes two AES-128 or two AES-256 keys"
    return ""


def whole_sectors(source: BinaryIO, sector_size: int) -> Iterator[memoryview]:
    """A chunk is cut off only with a block behind it, as a shorter rest joins its last sector."""
    size = max(CHUNK_BYTES // sector_size, 1) * sector_size
    return (chunk for chunk, _ in in_chunks(source, size, BLOCK_BYTES))


def skip(source: BinaryIO, count: int) -> None:
    """Moves from an image's start to its sectors, in a pipe too."""
    if source.seekable():
        found = source.seek(0, os.SEEK_END)
        source.seek(min(count, found))
    else:
        found = sum(map(len, _next_bytes(source, count)))
    if found < count:
        raise ValueError(f"the offset is {count:,}, but the image has only {found:,} bytes")


def within(image: Path, offset: int, sectors: _Parts) -> _Parts:
    """The bytes of `image`, with `sectors` in place of those from `offset` on."""
    with closing(sectors), image.open("rb") as earlier:
        yield from _next_bytes(earlier, offset)
        for part in sectors:
            earlier.seek(len(part), os.SEEK_CUR)
            yield part
        yield from iter(partial(earlier.read, CHUNK_BYTES), b"")


def _next_bytes(file: BinaryIO, count: int) -> Iterator[bytes]:
    while part := file.read(min(count, CHUNK_BYTES)):
        count -= len(part)
        yield part
