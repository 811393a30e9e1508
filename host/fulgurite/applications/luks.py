"""Where a LUKS header says that its image's sectors lie."""

import json
import struct
from typing import BinaryIO, NamedTuple

MAGIC = b"LUKS\xba\xbe"

_LUKS1_SECTOR_BYTES = 512
_BINARY_BYTES, _LONGEST_HEADER_BYTES = 4096, 4 << 20  # of LUKS2, whose JSON lies between them
_FIELDS = struct.Struct(">6sHQ88xI")  # magic, version, LUKS2's header size, LUKS1's first sector


class Segment(NamedTuple):
    offset: int  # in bytes
    sector_size: int


def data_segment(image: BinaryIO) -> Segment | None:
    """None without a sound header that has just one segment, whose tweaks start at 0."""
    try:
        magic, version, size, first = _FIELDS.unpack_from(image.read(_BINARY_BYTES))
        if magic != MAGIC:
            return None
        if version == 1:
            return Segment(first * _LUKS1_SECTOR_BYTES, _LUKS1_SECTOR_BYTES)
        text = image.read(max(min(size, _LONGEST_HEADER_BYTES) - _BINARY_BYTES, 0))
        (segment,) = json.loads(text.rstrip(b"\0"))["segments"].values()
        found = Segment(int(segment["offset"]), int(segment["sector_size"]))
        return None if int(segment["iv_tweak"]) else found
    except (struct.error, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
