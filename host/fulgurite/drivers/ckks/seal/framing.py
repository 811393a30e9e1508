"""The header that SEAL puts around every object, and the records that several objects share."""

import hashlib
import struct
import zlib
from collections.abc import Sequence
from typing import Any

import cramjam
import numpy as np

from ...buffers import as_bytes

CKKS = 2  # among SEAL's schemes
KEY_SCALE = 1.0  # with one prime, nothing else tells a key from a plaintext or a ciphertext
HEADER = struct.Struct("<HBBBBHQ")  # magic, its own size, major, minor, compression, 0, total size
COUNT = struct.Struct("<Q")
SEED = struct.Struct("<B64s")  # which generator, and its seed
PARAMETERS = struct.Struct("<BQQ")  # scheme, degree, primes
PLAINTEXT = struct.Struct("<32sQd")  # parms_id, residues, scale
CIPHERTEXT = struct.Struct("<32s?QQQd")  # parms_id, transformed, polynomials, degree, primes, scale

_MAGIC = 0xA15E
_WRITTEN_VERSION = (3, 7)  # every release since then reads it
_OLDEST_VERSION, _NEWEST_MAJOR = (3, 6), 4
_PLAIN, _ZLIB, _ZSTD = range(3)
_ZSTD_LEVEL = 3  # SEAL's


def parms_id(degree: int, primes: Sequence[int]) -> bytes:
    words = [CKKS, degree, *primes, 0]
    return hashlib.blake2b(struct.pack(f"<{len(words)}Q", *words), digest_size=32).digest()


def frame(*parts: bytes, compress: bool = False) -> bytes:
    if compress:
        parts = (bytes(cramjam.zstd.compress(b"".join(parts), level=_ZSTD_LEVEL)),)
    mode, size = _ZSTD if compress else _PLAIN, HEADER.size + sum(map(len, parts))
    return b"".join([HEADER.pack(_MAGIC, HEADER.size, *_WRITTEN_VERSION, mode, 0, size), *parts])


def is_framed(data: memoryview) -> bool:
    return len(data) >= HEADER.size and HEADER.unpack_from(data)[:2] == (_MAGIC, HEADER.size)


class Body:
    """What one header frames, read from front to back. No error shows what it holds."""

    def __init__(self, data: memoryview, what: str, major: int = 0) -> None:
        self.major, self.what = major, what
        self._rest = data

    @classmethod
    def of_file(cls, data: Any, what: str, largest: int) -> "Body":
        """Refuses to unpack more than `largest` bytes."""
        whole = cls(as_bytes(data, "data").data, what)
        body = whole.nested(largest)
        whole.finish()
        return body

    def refuse(self, problem: str) -> ValueError:
        return ValueError(f"cannot read the {self.what}: {problem}")

    def take(self, size: int) -> memoryview:
        if size > len(self._rest):
            raise self.refuse(f"it is truncated, by {size - len(self._rest):,} bytes or more")
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken

    def rest(self) -> memoryview:
        return self.take(len(self._rest))

    def unpack(self, record: struct.Struct) -> tuple[Any, ...]:
        return record.unpack(self.take(record.size))

    def finish(self) -> None:
        if self._rest:
            raise self.refuse(f"{len(self._rest):,} bytes follow its end")

    def nested(self, largest: int) -> "Body":
        magic, header_size, major, minor, compression, _, size = self.unpack(HEADER)
        if magic != _MAGIC or header_size != HEADER.size or size < HEADER.size:
            raise self.refuse("it is not in SEAL's format")
        if (major, minor) < _OLDEST_VERSION or major > _NEWEST_MAJOR:
            raise self.refuse(f"it is from SEAL {major}.{minor}, and only 3.6 to 4.x are known")
        packed = self.take(size - HEADER.size)
        data = packed if compression == _PLAIN else self._unpacked(packed, compression, largest + 1)
        if len(data) > largest:
            raise self.refuse(
                f"it is larger than {largest:,} bytes, so it is for other parameters, "
                "another kind of object, or damaged"
            )
        return Body(memoryview(data), self.what, major)

    def _unpacked(self, packed: memoryview, compression: int, limit: int) -> bytes:
        if compression not in _UNPACKERS:
            raise self.refuse(f"compression mode {compression} is unknown")
        try:
            return _UNPACKERS[compression](packed, limit)
        except (zlib.error, cramjam.DecompressionError) as error:
            raise self.refuse(f"its compressed data is damaged or truncated ({error})") from None


def uncompressed(data: Any, largest: int) -> bytes:
    """The same file, for a SEAL that was built without compression."""
    body = Body.of_file(data, "file", largest).rest()
    *start, _, _, _ = HEADER.unpack_from(data)
    return b"".join([HEADER.pack(*start, _PLAIN, 0, HEADER.size + len(body)), body])


def _inflate(packed: memoryview, limit: int) -> bytes:
    inflater = zlib.decompressobj()
    data = inflater.decompress(packed, limit)
    if len(data) < limit and not inflater.eof:
        raise zlib.error("incomplete stream")
    return data


def _unzstd(packed: memoryview, limit: int) -> bytes:
    room: Any = np.zeros(limit, np.uint8)  # its pages cost nothing until they are written
    try:
        size = cramjam.zstd.decompress_into(bytes(packed), room)
    except cramjam.DecompressionError as error:
        if "whole buffer" not in str(error):
            raise
        size = limit
    return bytes(room[:size])


_UNPACKERS = {_ZLIB: _inflate, _ZSTD: _unzstd}  # each gives at most `limit` bytes
