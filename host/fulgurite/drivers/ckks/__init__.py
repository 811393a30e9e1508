"""A CKKS client whose keys and ciphertexts are Microsoft SEAL's."""

from collections.abc import Iterable
from typing import Any

from ...design.engines.ntt import Size
from ..runner import Runner
from . import tenseal
from .context import Context
from .encryption import Encrypted
from .objects import Ciphertext, GaloisKeys, Plaintext, PublicKey, RelinKeys, SecretKey
from .parameters import Parameters, pick_primes
from .seal import read

__all__ = [
    "Ciphertext",
    "CkksDriver",
    "Context",
    "Encrypted",
    "GaloisKeys",
    "Plaintext",
    "PublicKey",
    "RelinKeys",
    "SecretKey",
]


class CkksDriver:
    """Makes contexts. Under 128 bits of security, it needs `allow_insecure=True`."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._size = Size.of(runner.parameters)

    def context(
        self, degree: int, bit_sizes: Iterable[int], *, allow_insecure: bool = False
    ) -> Context:
        """Takes the primes that SEAL's CoeffModulus::Create picks for these sizes.

        `allow_insecure` permits less than 128-bit security, and one `test_seed` for many calls.
        """
        return self._open(pick_primes(degree, bit_sizes, self._size), allow_insecure)

    def context_from_seal(self, data: Any, *, allow_insecure: bool = False) -> Context:
        """Takes the degree and primes of saved EncryptionParameters."""
        return self._open(read.parameters(data), allow_insecure)

    def context_from_tenseal(self, data: Any, *, allow_insecure: bool = False) -> Context:
        """Takes the degree and primes of a serialised TenSEAL context."""
        return self.context_from_seal(tenseal.parameters_in(data), allow_insecure=allow_insecure)

    def _open(self, parameters: Parameters, allow_insecure: bool) -> Context:
        parameters.check(self._size, allow_insecure)
        return Context(self._runner, parameters, allow_insecure)
