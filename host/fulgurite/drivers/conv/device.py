"""Tensors that stay in DDR from one call to the next."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...errors import InvalidTag
from ..memory import DeviceBuffer
from ..runner import Runner
from .cipher import HostKey
from .staging import Spot
from .tensors import TensorLayout

_MOST_BUFFERS = 16
_MOST_BYTES = 32 << 20


class DeviceTensor:
    """An int16 (C, H, W) tensor in the overlay's memory, from `ol.conv.to_device` or a call on one.

    It never changes. One that was made with a key is ciphertext there, and needs that key again.
    """

    __slots__ = ("__weakref__", "_device", "_fingerprint", "_spot", "shape")

    dtype = np.dtype(np.int16)

    def __init__(
        self, runner: Runner, shape: tuple[int, ...], spot: Spot, key: HostKey | None
    ) -> None:
        self.shape, self._device, self._spot = shape, runner.device, spot
        self._fingerprint = key and key.fingerprint

    def numpy(self, key: Any = None) -> NDArray[np.int16]:
        """Copies it to the host, as `np.asarray` does for one with no key."""
        secret = None if key is None else HostKey(key, encrypting=False)
        spot, plain = (
            spot_of(self, self._device, secret, "the tensor"),
            np.empty(self.shape, np.int16),
        )
        spot.buffer.invalidate()
        spot.get(TensorLayout.stored(*self.shape), plain[None], secret)
        return plain

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device tensor becomes an array only by a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        state = "encrypted " if self._fingerprint else ""
        return f"<{state}device tensor of {'×'.join(map(str, self.shape))}>"

    def __deepcopy__(self, _: object) -> "DeviceTensor":
        return self

    def __copy__(self) -> "DeviceTensor":  # a second object would not keep its buffer from reuse
        return self


def spot_of(tensor: DeviceTensor, device: object, key: HostKey | None, name: str) -> Spot:
    if tensor._device is not device:
        raise ValueError(f"{name} is in the memory of another device")
    if tensor._fingerprint == (key and key.fingerprint):
        return tensor._spot
    if key is None:
        raise ValueError(f"{name} is encrypted, so the call needs a key")
    if tensor._fingerprint is None:
        raise ValueError(f"{name} is on the device in plaintext: give `to_device` the key too")
    raise InvalidTag(f"the key is wrong for {name}")


class Shelf:
    """Reuses the buffers of tensors that are gone, as a board takes long to allocate one.

    Only the thread whose turn it is may use it.
    """

    def __init__(self) -> None:
        self._lent: list[tuple[weakref.ref[DeviceTensor], DeviceBuffer]] = []  # the latest first

    @classmethod
    def of(cls, runner: Runner) -> "Shelf":
        owned = runner.pool.owned
        shelf: Shelf = owned.get(cls) or owned.setdefault(cls, cls())
        return shelf

    def take(self, runner: Runner, size: int) -> DeviceBuffer:
        for at, (tensor, buffer) in enumerate(self._lent):
            if buffer.size == size and tensor() is None:
                del self._lent[at]
                return buffer
        del self._lent[_MOST_BUFFERS - 1 :]
        while self._lent and size + sum(each.size for _, each in self._lent) > _MOST_BYTES:
            self._lent.pop()
        return runner.device_buffer(size, read_back=True)

    def lend(self, tensor: DeviceTensor) -> DeviceTensor:
        self._lent.insert(0, (weakref.ref(tensor), tensor._spot.buffer))
        return tensor
