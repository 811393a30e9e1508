"""`ol.keccak`: SHA-3, SHAKE, cSHAKE, KMAC, plain sponges, the sponge cipher and ISAP."""

from collections.abc import Iterable
from typing import Any

from ...layouts.keccak import Mode
from ..buffers import flat
from ..runner import Runner
from .ciphers import AeadCipher, KeccakKey, StreamCipher
from .encodings import customised
from .hashes import Hash, Hasher, Xof
from .macs import KmacKey, Mac
from .sponges import SHA3_BITS, SHAKE_BITS, Shape

__all__ = ["AeadCipher", "Hash", "KeccakDriver", "KeccakKey", "Mac", "StreamCipher", "Xof"]

_SHA3_NAMES = {f"sha3_{bits}": bits for bits in SHA3_BITS}
_SHAKE_NAMES = {f"shake_{bits}": bits for bits in SHAKE_BITS}


class KeccakDriver:
    """Data is any contiguous buffer. A result is bytes, or goes into `out`, which is returned.

    Widths and rates are in bits, lengths in bytes. A key is on chip only while a call uses it,
    or within a `with` block of its cipher or `mac`.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner, self._hasher = runner, Hasher(runner)

    def sha3(self, data: Any, bits: int = 256, *, out: Any = None) -> Any:
        """The SHA-3 digest of FIPS 202. `bits` is 224, 256, 384 or 512."""
        return self._hasher.one(Shape.sha3(bits), data, bits // 8, out)

    def shake(self, data: Any, length: int, bits: int = 128, *, out: Any = None) -> Any:
        """`length` bytes of SHAKE128 or, with `bits=256`, of SHAKE256."""
        return self._hasher.one(Shape.shake(bits), data, length, out)

    def cshake(
        self,
        data: Any,
        length: int,
        bits: int = 128,
        name: Any = b"",
        custom: Any = b"",
        *,
        out: Any = None,
    ) -> Any:
        """cSHAKE of SP 800-185: another function for each `custom`. `name` is NIST's to assign."""
        shape, head = customised(bits, name, custom)
        return self._hasher.one(shape, data, length, out, head=head)

    def kmac(
        self,
        key: Any,
        data: Any,
        length: int,
        bits: int = 128,
        custom: Any = b"",
        *,
        xof: bool = False,
        allow_insecure: bool = False,
        out: Any = None,
    ) -> Any:
        """`length` bytes of KMAC128 or KMAC256. To check a tag or hold the key, use `mac`."""
        mac = self.mac(key, length, bits, custom, xof=xof, allow_insecure=allow_insecure)
        return mac.digest(data, out=out)

    def mac(
        self,
        key: Any,
        length: int = 32,
        bits: int = 128,
        custom: Any = b"",
        *,
        xof: bool = False,
        allow_insecure: bool = False,
    ) -> Mac:
        """KMAC of SP 800-185, under a key of 16 to 64 bytes. Fewer need `allow_insecure`.

        With `xof` it is KMACXOF, where a shorter output is the start of a longer one.
        """
        return Mac(self._runner, KmacKey(key, allow_insecure), length, bits, custom, xof)

    def sponge(
        self,
        data: Any,
        length: int,
        width: int = 400,
        rate: int = 144,
        *,
        rounds: int | None = None,
        suffix: int = 0x01,
        out: Any = None,
    ) -> Any:
        """Plain Keccak. `suffix` is up to six more message bits, low bit first, and then a 1."""
        return self._hasher.one(Shape.plain(width, rate, rounds, suffix), data, length, out)

    def sha3_many(self, messages: Iterable[Any], bits: int = 256) -> list[bytes]:
        """Hashes each message. They share a command list."""
        return self._hasher.many(Shape.sha3(bits), messages, bits // 8)

    def shake_many(self, messages: Iterable[Any], length: int, bits: int = 128) -> list[bytes]:
        """`shake` of each message. They share a command list."""
        return self._hasher.many(Shape.shake(bits), messages, length)

    def cshake_many(
        self,
        messages: Iterable[Any],
        length: int,
        bits: int = 128,
        name: Any = b"",
        custom: Any = b"",
    ) -> list[bytes]:
        """`cshake` of each message. They share a command list."""
        shape, head = customised(bits, name, custom)
        whole = (head + flat(message, "each message") for message in messages)
        return self._hasher.many(shape, whole, length)

    def sponge_many(
        self,
        messages: Iterable[Any],
        length: int,
        width: int = 400,
        rate: int = 144,
        *,
        rounds: int | None = None,
        suffix: int = 0x01,
    ) -> list[bytes]:
        """`sponge` of each message. They share a command list."""
        return self._hasher.many(Shape.plain(width, rate, rounds, suffix), messages, length)

    def new(self, name: str, data: Any = b"") -> Any:
        """As hashlib.new: a Hash for "sha3_256" and its kin, an Xof for "shake_128" or 256."""
        if not isinstance(name, str):
            raise TypeError(f"name must be a string, not {type(name).__name__}")
        spelt = name.lower().replace("-", "_").replace("shake_", "shake").replace("shake", "shake_")
        opened: Hash | Xof
        if bits := _SHA3_NAMES.get(spelt):
            opened = Hash(self._hasher, Shape.sha3(bits), spelt, bits // 8)
        elif bits := _SHAKE_NAMES.get(spelt):
            opened = Xof(self._hasher, Shape.shake(bits), spelt, 0)
        else:
            known = ", ".join([*_SHA3_NAMES, *_SHAKE_NAMES])
            raise ValueError(f"unknown hash {name!r}; the hashes are {known}")
        opened.update(data)
        return opened

    def new_cshake(
        self, data: Any = b"", bits: int = 128, name: Any = b"", custom: Any = b""
    ) -> Xof:
        """`cshake`, for a message that comes in parts."""
        shape, head = customised(bits, name, custom)
        opened = Xof(self._hasher, shape, f"cshake_{bits}", 0)
        opened.update(head)
        opened.update(data)
        return opened

    def new_sponge(
        self,
        data: Any = b"",
        width: int = 400,
        rate: int = 144,
        *,
        rounds: int | None = None,
        suffix: int = 0x01,
    ) -> Xof:
        """`sponge`, for a message that comes in parts."""
        opened = Xof(self._hasher, Shape.plain(width, rate, rounds, suffix), "keccak", 0)
        opened.update(data)
        return opened

    def permute(self, state: Any, rounds: int | None = None) -> bytes:
        """The last `rounds` rounds of Keccak-f[400] on 50 bytes, or of f[1600] on 200."""
        size = len(flat(state, "state"))
        return bytes(self._hasher.one(Shape.permutation(size, rounds), state, size))

    def isap(self, key: Any, variant: str = "k-128a") -> AeadCipher:
        """ISAP-K-128A or ISAP-K-128: the recommended authenticated encryption."""
        return AeadCipher(self._runner, KeccakKey.isap(key, variant))

    def aead(
        self, key: Any, rate: int = 128, rounds: int = 20, *, allow_insecure: bool = False
    ) -> AeadCipher:
        """The sponge cipher with its MAC: not a standard. Fewer rounds need `allow_insecure`."""
        checked = KeccakKey.sponge(key, Mode.AEAD, rate, rounds, allow_insecure)
        return AeadCipher(self._runner, checked)

    def stream(
        self, key: Any, rate: int = 128, rounds: int = 20, *, allow_insecure: bool = False
    ) -> StreamCipher:
        """The sponge cipher with no MAC. Fewer rounds need `allow_insecure`."""
        checked = KeccakKey.sponge(key, Mode.STREAM, rate, rounds, allow_insecure)
        return StreamCipher(self._runner, checked)
