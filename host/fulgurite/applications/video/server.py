"""The server's side: unmodified Microsoft SEAL. Only bytes come in, and none is a secret key."""

from collections.abc import Sequence
from typing import Any

from ..._util.extras import needed_for
from ...drivers.ckks.seal.framing import uncompressed

_MOST_BYTES = 1 << 26  # over a relinearisation key's, at the largest degree


def _plain(data: bytes) -> bytes:
    """The wheel of seal-python is built without SEAL's compression."""
    return uncompressed(data, _MOST_BYTES)


class Server:
    def __init__(self, parameters: bytes, relin_keys: bytes | None = None) -> None:
        with needed_for("the server"):  # a camera does without it
            import seal

        loaded = seal.EncryptionParameters(seal.scheme_type.ckks)
        loaded.load_bytes(_plain(parameters))
        self._context = seal.SEALContext(loaded)
        self._evaluator = seal.Evaluator(self._context)
        self._relin_keys = relin_keys and self._context.from_relin_str(_plain(relin_keys))

    def motion(self, earlier: Sequence[bytes], later: Sequence[bytes]) -> list[bytes]:
        """The square of each slot's change between two frames. Rescaling would add noise."""
        if not self._relin_keys:
            raise ValueError("motion needs the relinearisation key of a camera that packs pixels")
        load, answer = self._load, []
        for before, after in zip(earlier, later, strict=True):
            square = self._evaluator.square(self._evaluator.sub(load(after), load(before)))
            self._evaluator.relinearize_inplace(square, self._relin_keys)
            answer.append(square.to_string())
        return answer

    def replay(self, frame: Sequence[bytes]) -> list[bytes]:
        """The frame as SEAL has loaded it and saves it again."""
        return [self._load(data).to_string() for data in frame]

    def _load(self, data: bytes) -> Any:
        return self._context.from_cipher_str(_plain(data))
