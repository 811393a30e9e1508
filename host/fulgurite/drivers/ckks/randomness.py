"""Where the seeds of keys and ciphertexts come from."""

import hashlib
import secrets

from ..buffers import as_bytes
from ..ntt.operands import Residues

_SEED_BYTES = 32


class Randomness:
    """One call's seed, for its secret noise. Files carry the `public` seed, which hides it."""

    def __init__(self, seed: bytes) -> None:
        self.seed = seed

    @property
    def public(self) -> bytes:
        return hashlib.sha3_256(self.seed).digest()


class Seeds:
    """A context's seeds: the operating system's, or test seeds that each serve one purpose."""

    def __init__(self, allow_reuse: bool) -> None:
        self._allow_reuse = allow_reuse
        self._uses: dict[bytes, bytes] = {}  # digests of a test seed, and of what it served

    def take(self, test_seed: bytes | None, purpose: str, *inputs: Residues) -> Randomness:
        """A test seed may repeat a call, whose result is then the same and tells nothing new."""
        if test_seed is None:
            return Randomness(secrets.token_bytes(_SEED_BYTES))
        seed = bytes(as_bytes(test_seed, "test_seed"))
        if len(seed) != _SEED_BYTES:
            raise ValueError(f"test_seed must have {_SEED_BYTES} bytes, not {len(seed)}")
        if not self._allow_reuse:
            use = hashlib.sha256(seed + purpose.encode())
            for residues in inputs:
                use.update(residues.tobytes())
            if self._uses.setdefault(hashlib.sha256(seed).digest(), use.digest()) != use.digest():
                raise ValueError(
                    "this test_seed has served another call, and two results with the same noise "
                    "give away their values or the key. Take another seed, or for an experiment "
                    "make the context with allow_insecure=True"
                )
        return Randomness(seed)
