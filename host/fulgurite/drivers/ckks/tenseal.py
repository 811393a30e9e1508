"""TenSEAL's contexts and vectors: protocol buffers around SEAL's objects.

Its messages need three wire types, so a board does without the protobuf package.
"""

import struct
from collections.abc import Iterator, Mapping
from typing import Any

from ..buffers import as_bytes
from ..ntt.operands import Residues
from .parameters import Parameters
from .seal import read
from .seal.framing import is_framed
from .seal.generator import Seeded

_Fields = Mapping[int, int | float | bytes | None]

_VARINT, _DOUBLE, _BYTES = range(3)
_FLOAT = struct.Struct("<d")
_LONGEST_VARINT = 10
_MOST_BYTES = (1 << 31) - 1  # that protobuf parses
_MOST_FIELDS = 1 << 16  # in a message that is read
# Residues are random numbers of 10 bits or more in 64, so real ones cannot shrink eightfold.
_MOST_GROWTH, _ALWAYS_UNPACKED_BYTES = 8, 64 << 20

# Field numbers, from TenSEAL's tensealcontext.proto and tensors.proto.
_PARAMETERS, _PUBLIC, _PRIVATE = 1, 2, 3
_KEY, _FLAGS, _GLOBAL_SCALE, _RELIN, _GALOIS = range(1, 6)
_HAS_RELIN, _HAS_GALOIS = 2, 3
_SIZES, _CIPHERTEXTS, _SCALE = 1, 2, 3
_AUTOMATIC = 0b111  # TenSEAL's default: it relinearises, rescales and switches primes by itself


def _varint(number: int) -> bytes:
    *low, top = (number >> shift & 0x7F for shift in range(0, number.bit_length() or 1, 7))
    return bytes([*(group | 0x80 for group in low), top])


def _message(fields: _Fields) -> bytes:
    parts = []
    for number, value in fields.items():
        if isinstance(value, bytes):
            parts += [_varint(number << 3 | _BYTES), _varint(len(value)), value]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | _DOUBLE), _FLOAT.pack(value)]
        elif value is not None:
            parts += [_varint(number << 3 | _VARINT), _varint(value)]
    if (size := sum(map(len, parts))) > _MOST_BYTES:
        raise ValueError(f"TenSEAL reads at most {_MOST_BYTES:,} bytes, and this has {size:,}")
    return b"".join(parts)


def write_vector(ciphertext: bytes, length: int, scale: float) -> bytes:
    return _message({_SIZES: _varint(length), _CIPHERTEXTS: ciphertext, _SCALE: float(scale)})


def write_context(
    parameters: bytes,
    scale: float,
    public: bytes,
    relin: bytes | None,
    galois: bytes | None,
    secret: bytes | None,
) -> bytes:
    shared: _Fields = {_KEY: public, _FLAGS: _AUTOMATIC, _GLOBAL_SCALE: float(scale)}
    if secret is None:
        keys = _message({**shared, _RELIN: relin, _GALOIS: galois})
        return _message({_PARAMETERS: parameters, _PUBLIC: keys})
    # With the secret key, TenSEAL makes the other keys anew.
    private = _message({_KEY: secret, _HAS_RELIN: bool(relin), _HAS_GALOIS: bool(galois)})
    return _message({_PARAMETERS: parameters, _PUBLIC: _message(shared), _PRIVATE: private})


class _Reader:
    """One message, from front to back. No error shows what it holds."""

    def __init__(self, data: memoryview, what: str) -> None:
        self._rest, self._what = data, what

    def refuse(self, problem: str = "it is damaged, truncated or something else") -> ValueError:
        return ValueError(f"cannot read the TenSEAL {self._what}: {problem}")

    def blobs(self, wanted: int) -> list[memoryview]:
        """The values of one field of bytes. It leaves this reader where it was."""
        walker, found, fields = _Reader(self._rest, self._what), [], 0
        while walker._rest:
            if (fields := fields + 1) > _MOST_FIELDS:
                raise self.refuse(f"it has over {_MOST_FIELDS:,} fields")
            number, kind = divmod(walker._varint(), 8)
            if not number or kind > _BYTES:
                raise self.refuse()
            size = _FLOAT.size if kind == _DOUBLE else walker._varint()
            value = walker._take(0 if kind == _VARINT else size)
            if number == wanted and kind == _BYTES:
                found.append(value)
        return found

    def blob(self, wanted: int, missing: str) -> memoryview:
        found = self.blobs(wanted)
        if not found or not found[-1]:
            raise self.refuse(missing)
        return found[-1]

    def nested(self, wanted: int, missing: str) -> "_Reader":
        return _Reader(self.blob(wanted, missing), self._what)

    def numbers(self, most: int) -> list[int]:
        numbers: list[int] = []
        while self._rest and len(numbers) < most:
            numbers.append(self._varint())
        return numbers

    def _take(self, size: int) -> memoryview:
        if size > len(self._rest):
            raise self.refuse()
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken

    def _varint(self) -> int:
        number = 0
        for place in range(_LONGEST_VARINT):
            (group,) = self._take(1)
            number |= (group & 0x7F) << 7 * place
            if group < 0x80:
                return number
        raise self.refuse()


def _open(data: Any, what: str) -> _Reader:
    reader = _Reader(view := as_bytes(data, "data").data, what)
    if is_framed(view):
        raise reader.refuse("it is in SEAL's own format, which the `from_seal` calls read")
    return reader


def parameters_in(data: Any) -> memoryview:
    return _open(data, "context").blob(_PARAMETERS, "it has no parameters")


def public_key_in(data: Any) -> memoryview:
    missing = "it has no public key, so it is symmetric or was saved with save_public_key=False"
    return _open(data, "context").nested(_PUBLIC, missing).blob(_KEY, missing)


def secret_key_in(data: Any) -> memoryview:
    missing = "it has no secret key, which serialize() saves only with save_secret_key=True"
    return _open(data, "context").nested(_PRIVATE, missing).blob(_KEY, missing)


def ciphertexts_in(given: Parameters, data: Any) -> Iterator[tuple[Residues | Seeded, float, int]]:
    """A vector's ciphertexts, each with its scale and its number of values."""
    vector, slots = _open(data, "vector"), given.degree // 2
    ciphertexts = vector.blobs(_CIPHERTEXTS)
    sizes = vector.nested(_SIZES, "it is empty").numbers(len(ciphertexts) + 1)
    if len(sizes) != len(ciphertexts) or not all(1 <= size <= slots for size in sizes):
        raise vector.refuse("its sizes are wrong, so it is a tensor, a context or damaged")
    unpacked, most = 0, max(_MOST_GROWTH * sum(map(len, ciphertexts)), _ALWAYS_UNPACKED_BYTES)
    for ciphertext, size in zip(ciphertexts, sizes, strict=True):
        content, scale = read.ciphertext(given, ciphertext)
        unpacked += (content.first if isinstance(content, Seeded) else content).nbytes
        if unpacked > most:
            raise vector.refuse(f"it unpacks to over {most:,} bytes, which real ciphertexts do not")
        yield content, scale, size
