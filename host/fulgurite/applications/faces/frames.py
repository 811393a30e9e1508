"""Frames under XTS, as the camera stores them for whoever is to recognise the face."""

import io
import math
import secrets
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage import data

from ...drivers.conv import checks
from ...drivers.conv.cipher import HostKey
from ...images import crop_to
from .. import storage
from ..storage import FilePath

KIND = "frame"
SECTOR_BYTES = 512


@dataclass(frozen=True)
class EncryptedFrame:
    shape: tuple[int, ...]
    first_sector: int
    data: bytes = field(repr=False)

    @classmethod
    def encrypt(cls, frame: NDArray[np.uint8], key: bytes) -> "EncryptedFrame":
        """On the host: the overlay could get the frame only in clear, through a DMA buffer."""
        first = secrets.randbits(96) << 32  # so that no two frames share a tweak
        plain = np.pad(frame.ravel(), (0, -frame.size % SECTOR_BYTES))
        return cls(frame.shape, first, HostKey(key).encrypt(plain, first, SECTOR_BYTES).tobytes())

    def save(self, path: FilePath, key: bytes) -> None:
        fields = {"shape": self.shape, "first_sector": f"{self.first_sector:032x}"}
        storage.write(path, key, KIND, fields, [self.data])


def load_frame(path: FilePath, key: bytes) -> NDArray[np.uint8]:
    """RGB, (H, W, 3). It needs no overlay."""
    header, content = storage.read(path, key, KIND, {"shape": [int], "first_sector": str})
    with storage.unpacking(path):
        shape = checks.shape(header["shape"], "a frame", ("H", "W", "3"))
        sectors = np.frombuffer(content, np.uint8).reshape(-1, SECTOR_BYTES)
        first = int(header["first_sector"], 16)
        plain = HostKey(key, encrypting=False).decrypt(sectors.ravel(), first, SECTOR_BYTES)
        return plain[: math.prod(shape)].reshape(*shape[:2], 3)


def as_png(frame: NDArray[np.uint8]) -> bytes:
    content = io.BytesIO()
    Image.fromarray(frame).save(content, "png")
    return content.getvalue()


def sample_frame(side: int = 224) -> NDArray[np.uint8]:
    """NASA's portrait of Eileen Collins from scikit-image, at Fulmine's size unless told."""
    return crop_to(data.astronaut(), side, side)
