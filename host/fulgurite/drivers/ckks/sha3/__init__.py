"""`ol.keccak` on an overlay that has the CKKS sampler and no Keccak engine."""

from typing import Any, NoReturn

from ....errors import FulguriteError
from ...keccak import KeccakDriver
from ...runner import Runner
from .hasher import SamplerHasher


class Sha3Driver(KeccakDriver):
    """The hashes of `KeccakDriver`, from the sampler's Keccak-f[1600]. It takes no keys."""

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self._hasher = SamplerHasher(runner)

    def _no_cipher(self, *_arguments: Any, **_options: Any) -> NoReturn:
        """Raises `FulguriteError`, since only the Keccak engine takes keys."""
        raise FulguriteError(
            "this overlay has only hashes; KMAC and the ciphers are on `crypto` and `full`"
        )

    isap = aead = stream = kmac = mac = _no_cipher
