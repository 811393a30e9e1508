"""The owner's side: it makes the keys, and reads the server's answers."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...overlay import Overlay
from ..steps import Steps
from .frames import Pixels
from .packing import unpack, whole_numbers
from .scheme import Scheme


class Viewer:
    """Has the keys `public` and `secret`. Give one to a `Camera` with the same arguments."""

    def __init__(
        self,
        overlay: Overlay,
        packing: str = "pixel",
        degree: int = 4096,
        *,
        primes: int | None = None,
    ) -> None:
        self.overlay, self._scheme = overlay, Scheme(overlay, packing, degree, primes)
        self.context = self._scheme.context
        self.secret, self.public = self.context.keygen()

    def public_files(self) -> tuple[bytes, bytes | None]:
        """All that the server gets: the parameters, and a relinearisation key if it can use one."""
        keys = self.context.relin_keys(self.secret).to_seal() if self._scheme.computable else None
        return self.context.to_seal(), keys

    def decrypt_frame(
        self, answer: Sequence[bytes], shape: tuple[int, ...], steps: Steps | None = None
    ) -> Pixels:
        """The frame that the server has sent back. Any other answer raises `ValueError`."""
        steps = steps or Steps()
        slots = self._decrypt(answer, shape, steps)
        with steps.on_host("unpack slots"):
            return unpack(slots, self._scheme.slot_bits, math.prod(shape)).reshape(shape)

    def decrypt_motion(
        self, answer: Sequence[bytes], shape: tuple[int, ...], steps: Steps | None = None
    ) -> NDArray[np.int64]:
        """The square of each pixel's change. Any other answer raises `ValueError`."""
        steps = steps or Steps()
        slots = self._decrypt(answer, shape, steps)
        with steps.on_host("unpack slots"):
            # A square's noise grows with it, so it is the root that is near a whole number.
            changes = whole_numbers(np.copysign(128 * np.sqrt(np.abs(slots)), slots), 255)
            return (changes[: math.prod(shape)] ** 2).reshape(shape)

    def _decrypt(
        self, answer: Sequence[bytes], shape: tuple[int, ...], steps: Steps
    ) -> NDArray[np.float64]:
        """With their exact noise, which callers must round away: more would spoil the pixels."""
        needed = math.ceil(8 * math.prod(shape) / (self._scheme.slot_bits * self.context.slots))
        if len(answer) != needed:
            raise ValueError(f"a frame of {shape} takes {needed} ciphertexts, not {len(answer)}")
        with steps.on_host("read SEAL's format"):
            ciphertexts = [self.context.ciphertext_from_seal(data) for data in answer]
        with steps.on_chip("CKKS decryption and decoding", self.overlay):
            rows = self.context.decrypt_many(self.secret, ciphertexts, exact=True)
        return np.concatenate([row.real for row in rows])
