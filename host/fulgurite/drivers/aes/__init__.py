"""`ol.aes`: GCM, ECB, CTR, XTS, XEX and single rounds."""

from typing import Any

from ..runner import Runner
from .gcm import GcmCipher
from .keys import AesKey, XtsKey
from .modes import CtrCipher, EcbCipher, XexCipher, XtsCipher, single_round

__all__ = [
    "AesDriver",
    "CtrCipher",
    "EcbCipher",
    "GcmCipher",
    "XexCipher",
    "XtsCipher",
    "XtsKey",
]


class AesDriver:
    """Data is any contiguous buffer. A result is bytes, or goes into `out`, which is returned.

    A key is on chip only while a call uses it, or within `with ol.aes.xts(key) as cipher:`.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def gcm(self, key: Any, *, check_first: bool = True) -> GcmCipher:
        """AES-GCM and GMAC, with a key of 16, 24 or 32 bytes.

        Decryption takes two passes, so that a forged packet's plaintext never leaves the chip.
        `check_first=False` takes one, and zeroes that plaintext in the driver's DMA buffer.
        """
        return GcmCipher(self._runner, AesKey(key), bool(check_first))

    def ecb(self, key: Any) -> EcbCipher:
        """The bare block cipher, with a key of 16, 24 or 32 bytes."""
        return EcbCipher(self._runner, AesKey(key))

    def ctr(self, key: Any) -> CtrCipher:
        """Counter mode, with a key of 16, 24 or 32 bytes."""
        return CtrCipher(self._runner, AesKey(key))

    def xts(self, key: Any) -> XtsCipher:
        """XTS-AES, with a key of 32 or 64 bytes: the data key, then the tweak key."""
        return XtsCipher(self._runner, XtsKey(key))

    def xex(self, key: Any) -> XexCipher:
        """XTS with one key of 16, 24 or 32 bytes, whose masks therefore start at α¹."""
        return XexCipher(self._runner, AesKey(key))

    def encrypt_round(
        self, data: Any, round_key: Any, *, last: bool = False, out: Any = None
    ) -> Any:
        """AESENC on each block, or AESENCLAST."""
        return single_round(self._runner, data, round_key, out, decrypt=False, last=last)

    def decrypt_round(
        self, data: Any, round_key: Any, *, last: bool = False, out: Any = None
    ) -> Any:
        """AESDEC on each block, or AESDECLAST."""
        return single_round(self._runner, data, round_key, out, decrypt=True, last=last)
