"""The device's side: it packs frames into slots, and encrypts them."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...drivers.ckks import PublicKey, SecretKey
from ...overlay import Overlay
from ..steps import Steps
from .packing import pack
from .scheme import Scheme
from .viewer import Viewer


class Camera:
    """With `packing="pixel"` a slot holds one pixel; with "rise", as many bits as a prime has.

    `key` is a viewer's public key, or its secret key, which halves the bytes. Without one, a new
    `viewer` is made beside the camera, and gives it the public key. `primes` makes room for a
    server that does more than square a change.

    A packing that leaves no room for the noise raises `ValueError`, as "rise" does at degree 1024.
    """

    def __init__(
        self,
        overlay: Overlay,
        packing: str = "pixel",
        degree: int = 4096,
        *,
        key: PublicKey | SecretKey | None = None,
        primes: int | None = None,
    ) -> None:
        self.overlay, self.packing = overlay, packing
        self.scheme = Scheme(overlay, packing, degree, primes)
        self.context = self.scheme.context
        self._viewer = Viewer(overlay, packing, degree, primes=primes) if key is None else None
        self.key = self.viewer.public if key is None else key

    @property
    def viewer(self) -> Viewer:
        """The one that was made with this camera."""
        if self._viewer is None:
            raise ValueError("this camera was given its key: use the Viewer that made that key")
        return self._viewer

    def public_files(self) -> tuple[bytes, bytes | None]:
        """What its `viewer` sends the server."""
        return self.viewer.public_files()

    def encrypt(self, frame: ArrayLike, steps: Steps | None = None) -> list[bytes]:
        """SEAL's ciphertexts of an 8-bit frame."""
        (sent,) = self.stream([frame], steps)
        return sent

    def stream(
        self, frames: Iterable[ArrayLike], steps: Steps | None = None
    ) -> Generator[list[bytes], None, None]:
        """`encrypt` for each frame. The host's work on its neighbours overlaps the overlay's."""
        steps, scheme = steps or Steps(), self.scheme
        # Pixels go to the overlay as bytes, whose scale is that of 1/128 in a slot.
        scale = scheme.scale / (128 if self.packing == "pixel" else 1)
        batches = self.context.encrypt_stream(
            self.key, map(self._rows, frames), scale, primes=scheme.primes
        )
        with closing(batches):
            while True:
                with steps.on_host("packing, CKKS encoding and encryption", "chip") as step:
                    sealed = next(batches, None)
                if sealed is None:
                    return
                step.cycles += sealed.run.cycles
                step.seconds -= sealed.run.waited
                with steps.on_host("write SEAL's format, compressed"):
                    sent = [replace(each, scale=scheme.scale).to_seal() for each in sealed]
                yield sent

    def _rows(self, frame: ArrayLike) -> list[NDArray[Any]]:
        pixels, each = np.asarray(frame), self.context.slots
        if pixels.dtype != np.uint8:
            raise TypeError(f"a frame must be uint8, not {pixels.dtype}")
        slots: NDArray[Any] = (
            (pixels.ravel() ^ 128).view(np.int8)
            if self.packing == "pixel"
            else pack(pixels, self.scheme.slot_bits)
        )
        return [slots[start : start + each] for start in range(0, len(slots), each)]
