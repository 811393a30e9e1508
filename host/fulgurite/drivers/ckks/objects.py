"""Keys and ciphertexts. Their residues are transformed, and end in the axes (primes, N)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from ..ntt.operands import Residues
from . import tenseal
from .parameters import Parameters
from .seal import write
from .seal.generator import Seeded


@dataclass(frozen=True, eq=False, repr=False)
class _Object:
    parameters: Parameters
    content: Residues | Seeded

    def __post_init__(self) -> None:
        held = self.content.first if isinstance(self.content, Seeded) else self.content
        held.flags.writeable = False

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.parameters}>"

    @cached_property
    def residues(self) -> Residues:
        """All its polynomials. The host expands those that are held as seeds, when first asked."""
        if isinstance(self.content, Seeded):
            return self.content.expanded(self.parameters.primes)
        return self.content


class SecretKey(_Object):
    """Decrypts, and encrypts with the least noise. It cannot be pickled or copied."""

    def __reduce__(self) -> NoReturn:
        raise TypeError("a SecretKey cannot be pickled or copied; to_seal() gives its bytes")

    def to_seal(self, *, compress: bool = True) -> bytes:
        """SEAL's SecretKey. These bytes are the key itself, with no protection."""
        return write.secret_key(self.parameters, self.residues, compress)


class PublicKey(_Object):
    """Encrypts."""

    def to_seal(self, *, compress: bool = True) -> bytes:
        """The bytes that SEAL's PublicKey loads."""
        return write.public_key(self.parameters, self.content, compress)


class RelinKeys(_Object):
    """Lets a server relinearise a product."""

    def to_seal(self, *, compress: bool = True) -> bytes:
        """The bytes that SEAL's RelinKeys loads."""
        return write.switching_keys(self.parameters, {0: self.content}, 1, compress)


@dataclass(frozen=True, eq=False, repr=False)
class GaloisKeys(_Object):
    """Lets a server rotate slots."""

    elements: tuple[int, ...]  # key i undoes the map from X to X^elements[i]

    def to_seal(self, *, compress: bool = True) -> bytes:
        """The bytes that SEAL's GaloisKeys loads."""
        keys = {element // 2: self.content[index] for index, element in enumerate(self.elements)}
        return write.switching_keys(self.parameters, keys, self.parameters.degree, compress)


@dataclass(frozen=True, eq=False, repr=False)
class Ciphertext(_Object):
    """N / 2 encrypted slots, with their `scale`."""

    scale: float
    fresh: bool = False  # straight from `encrypt`, so no server has added to its noise
    length: int | None = None  # of a vector in TenSEAL's layout

    @property
    def primes(self) -> tuple[int, ...]:
        """The primes that it has left; each rescaling drops the last."""
        return self.parameters.primes[: self.content.shape[-2]]

    def to_seal(self, *, compress: bool = True) -> bytes:
        """The bytes that SEAL's Ciphertext loads. `compress=False` trades bytes for host time."""
        return write.ciphertext(self.parameters, self.content, self.scale, compress)

    def to_tenseal(self) -> bytes:
        """The bytes for `tenseal.ckks_vector_from`.

        The vector has all N / 2 slots, unless it came from TenSEAL or was encrypted with
        `repeat=True`: TenSEAL's matrix products count on a shorter one being repeated.
        """
        length = self.length or self.parameters.degree // 2
        return tenseal.write_vector(self.to_seal(), length, self.scale)


class Plaintext(np.ndarray):  # type: ignore[type-arg]  # NumPy 1.21 cannot subscript it
    """What `encode` returns: a row of coefficients for each prime, which knows its `scale`.

    It is read-only. An array that is made from it has no scale, and cannot be encrypted.
    """

    parameters: Parameters | None = None
    scale: float
    largest: float  # of the values

    @classmethod
    def of(
        cls, parameters: Parameters, residues: Residues, scale: float, largest: float
    ) -> "Plaintext":
        """Wraps residues that hold values of up to `largest`, times the scale."""
        plaintext = residues.view(cls)
        plaintext.parameters, plaintext.scale, plaintext.largest = parameters, scale, largest
        plaintext.flags.writeable = False
        return plaintext

    def __reduce__(self) -> Any:
        if self.parameters is None:
            return np.asarray(self).__reduce__()
        return self.of, (self.parameters, np.asarray(self), self.scale, self.largest)
