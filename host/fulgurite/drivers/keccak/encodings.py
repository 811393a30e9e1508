"""The strings that SP 800-185 puts around a message, under the names of its section 2.3."""

from typing import Any

from ..buffers import flat
from .sponges import Shape

_CSHAKE_SUFFIX = 0x04


def _digits(number: int) -> bytes:
    return number.to_bytes(max((number.bit_length() + 7) // 8, 1), "big")


def left_encode(number: int) -> bytes:
    digits = _digits(number)
    return bytes([len(digits)]) + digits


def right_encode(number: int) -> bytes:
    digits = _digits(number)
    return digits + bytes([len(digits)])


def encode_string(text: memoryview) -> bytes:
    return left_encode(8 * len(text)) + text


def bytepad(text: bytes, block_bytes: int) -> bytes:
    padded = left_encode(block_bytes) + text
    return padded + bytes(-len(padded) % block_bytes)


def customised(bits: Any, name: Any, custom: Any) -> tuple[Shape, bytes]:
    """cSHAKE's sponge, and the blocks before its message. With neither string it is SHAKE."""
    shape, strings = Shape.shake(bits), (flat(name, "name"), flat(custom, "custom"))
    if not any(strings):
        return shape, b""
    head = bytepad(b"".join(map(encode_string, strings)), shape.block_bytes)
    return shape._replace(suffix=_CSHAKE_SUFFIX), head
