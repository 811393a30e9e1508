"""Checked keys. They never show their bytes, and go to the overlay through its slots alone."""

import hmac
from typing import Any

from ...layouts.platform import KeyKind
from ..buffers import flat
from ..call import Call
from ..keys import Key

XTS_KEY_BYTES = (32, 64)
_KINDS = {16: KeyKind.AES128, 24: KeyKind.AES192, 32: KeyKind.AES256}


class AesKey(Key):
    def __init__(self, key: Any) -> None:
        secret = flat(key, "key").tobytes()
        if len(secret) not in _KINDS:
            raise ValueError(f"an AES key has 16, 24 or 32 bytes, not {len(secret)}")
        super().__init__(_KINDS[len(secret)], secret)

    def load(self, call: Call) -> int:
        return call.load(self)[0]


class XtsKey(Key):
    """The data key, then the tweak key."""

    def __init__(self, key: Any) -> None:
        secret = flat(key, "key").tobytes()
        if len(secret) not in XTS_KEY_BYTES:
            raise ValueError(f"an XTS key has 32 or 64 bytes (two AES keys), not {len(secret)}")
        half = len(secret) // 2
        super().__init__(_KINDS[half], secret[:half], secret[half:])
        self.halves_equal = hmac.compare_digest(*self.parts)

    def check_can_encrypt(self) -> None:
        """Equal halves weaken XTS. They still decrypt, so that old data can be read."""
        if self.halves_equal:
            raise ValueError("the two halves of an XTS key must differ to encrypt")
