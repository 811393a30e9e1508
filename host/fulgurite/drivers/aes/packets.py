"""How a GCM packet lies in lines: header, nonce, associated data, text and tag, each on its own."""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import InvalidTag
from ..buffers import flat, in_lines
from ..memory import DeviceBuffer

TAG_BYTES = 16
# With its header, tag and padding, a packet must fit one row of a transfer.
MAX_PACKET_BYTES = (64 << 20) - 128
RIGHT = (1).to_bytes(TAG_BYTES, "little")  # the verdict that replaces a good tag

_HEADER = struct.Struct("<III4x")


class Packet:
    """Checked arguments. Offsets count from its header."""

    __slots__ = ("associated", "nonce", "size", "tag", "tag_at", "text", "text_at")

    def __init__(self, nonce: Any, data: Any, associated_data: Any, *, sealed: bool) -> None:
        self.nonce, text = flat(nonce, "nonce"), flat(data, "data")
        self.associated = flat(
            b"" if associated_data is None else associated_data, "associated_data"
        )
        if not self.nonce:
            raise ValueError("a nonce has at least one byte, and usually 12")
        self.text, self.tag = (
            (text[:-TAG_BYTES], bytes(text[-TAG_BYTES:])) if sealed else (text, b"")
        )
        if (total := len(self.nonce) + len(self.associated) + len(self.text)) > MAX_PACKET_BYTES:
            raise ValueError(
                f"a packet has at most {MAX_PACKET_BYTES:,} bytes with its nonce and associated "
                f"data, not {total:,}: split it, and give each part a nonce of its own"
            )
        self.text_at = _HEADER.size + in_lines(len(self.nonce)) + in_lines(len(self.associated))
        self.tag_at = self.text_at + in_lines(len(self.text))
        self.size = self.tag_at + TAG_BYTES

    @property
    def has_tag(self) -> bool:
        return len(self.tag) == TAG_BYTES

    def require_tag(self) -> None:
        if not self.has_tag:
            raise InvalidTag(f"{len(self.tag)} bytes are too few to hold a tag of {TAG_BYTES}")

    def copy_fields(self) -> None:
        """For a generator, which may fill the same buffers again."""
        self.nonce, self.associated, self.text = (
            memoryview(bytes(field)) for field in (self.nonce, self.associated, self.text)
        )

    def write_head(self, buffer: DeviceBuffer, at: int) -> None:
        """All that comes before the text. The engine ignores whatever pads a line."""
        header = _HEADER.pack(len(self.nonce), len(self.associated), len(self.text))
        buffer.write(header + self.nonce, at)
        if self.associated:
            buffer.write(self.associated, at + _HEADER.size + in_lines(len(self.nonce)))

    def write(self, buffer: DeviceBuffer, at: int) -> None:
        self.write_head(buffer, at)
        buffer.write(self.text, at + self.text_at)
        if self.tag:
            buffer.write(self.tag, at + self.tag_at)


def in_rows(packets: Iterable[Packet], limit: int) -> Iterator[dict[Packet, int]]:
    """Packets with their offsets, in rows of at most `limit` bytes, or else of one packet."""
    row: dict[Packet, int] = {}
    size = 0
    for packet in packets:
        if row and size + packet.size > limit:
            yield row
            row, size = {}, 0
        row[packet] = size
        size += packet.size
    if row:
        yield row
