"""A call's arguments, and how each kind gets into DDR and back."""

import hashlib
from collections.abc import Hashable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.ma import MaskedArray
from numpy.typing import ArrayLike

from ..buffers import Bytes
from ..checks import unmasked
from ..memory import DeviceBuffer
from ..runner import Runner
from . import checks
from .chip import SECTOR_BYTES, SECTOR_ROWS
from .cipher import HostKey, fresh_tweak
from .device import DeviceTensor, spot_of
from .encrypted import EncryptedFilters, EncryptedTensor, checked_data
from .filters import FilterLayout, pack
from .kernels import Kernel
from .layers import Filters, Integers
from .passes import Shape, Share
from .staging import Spot, placed

_MOST_COPIED_BYTES = 256 << 10


class ArrayOperand(NamedTuple):
    """Each share of it is packed for its pass, under tweaks of its own."""

    shape: Shape
    array: Integers
    key: HostKey | None

    def spot(self, share: Share, buffer: DeviceBuffer) -> Spot:
        return Spot(buffer, fresh_tweak() if self.key else 0)

    def put(self, share: Share, spot: Spot) -> None:
        spot.put(share.layout, self.array[None][share.slices], self.key)

    def get(self, share: Share, spot: Spot) -> None:
        spot.get(share.layout, self.array[None][share.slices], self.key)


class StoredOperand(NamedTuple):
    """Its sectors are copied as they are, unless a pass takes all of them where they are in DDR."""

    shape: Shape
    data: Bytes
    first_sector: int
    home: Spot | None = None

    @classmethod
    def at(cls, shape: Shape, home: Spot) -> "StoredOperand":
        return cls(shape, home.buffer.array, home.tweak, home)

    def spot(self, share: Share, buffer: DeviceBuffer) -> Spot:
        return Spot(buffer, self.first_sector + share.first_sector)

    def put(self, share: Share, spot: Spot) -> None:
        if self.home:
            self.home.buffer.invalidate()
        own = self.data.reshape(share.grid or ())[share.slices]
        spot.buffer.write_with(lambda data: np.copyto(data.reshape(own.shape), own), own.size, 0)

    def get(self, share: Share, spot: Spot) -> None:
        own = self.data.reshape(share.grid or ())[share.slices]
        spot.buffer.read_with(lambda data: np.copyto(own, data.reshape(own.shape)), own.size, 0)
        if self.home:
            self.home.buffer.flush()


Operand = ArrayOperand | StoredOperand


def tensor_operand(runner: Runner, value: Any, key: HostKey | None, name: str) -> Operand:
    if isinstance(value, DeviceTensor):
        return StoredOperand.at(value.shape, spot_of(value, runner.device, key, name))
    if isinstance(value, EncryptedTensor):
        data = checked_data(value, _needed(key, name), name)
        return StoredOperand(value.shape, data, value.first_sector)
    array = checks.tensor(value, name)
    return ArrayOperand(array.shape, array, key)


class PlainWeights:
    """They stay in DDR, packed and encrypted, and are known again by their numbers."""

    def __init__(self, kernel: Kernel, numbers: tuple[Any, Any, Any], key: HostKey | None) -> None:
        self.kernel, self._given, self._key = kernel, numbers, key
        self._identity: Hashable = None

    def check(self) -> None:
        _ = self._filters

    def spot(self, runner: Runner, some: range, layout: FilterLayout) -> Spot:
        if self._identity is None:
            key = self._key
            marks = [_mark(each, key is None) for each in self._given]
            self._identity = self.kernel, key and key.fingerprint, *marks
        return runner.cached((self._identity, some, layout), self._placed, runner, some, layout)

    @cached_property
    def _filters(self) -> Filters:
        self.kernel.check()
        return self.kernel.numbers(*self._given)

    def _placed(self, runner: Runner, some: range, layout: FilterLayout) -> Spot:
        return placed(runner, [pack(self.kernel.part(self._filters, some), layout)], self._key)


class EncryptedWeights:
    """They cannot change, so their tag is checked only on their way into DDR, where they stay."""

    def __init__(self, filters: EncryptedFilters, key: HostKey) -> None:
        self.kernel = Kernel(filters.shape, filters.weight_bits, filters.groups, stored=True)
        self._filters, self._key = filters, key

    def check(self) -> None:
        _ = self._data

    def spot(self, runner: Runner, some: range, layout: FilterLayout) -> Spot:
        identity = self._filters, self._key.fingerprint, some
        return runner.cached(identity, self._placed, runner, some, layout)

    @cached_property
    def _data(self) -> Bytes:
        return checked_data(self._filters, self._key, "w")

    def _placed(self, runner: Runner, some: range, layout: FilterLayout) -> Spot:
        first = self.kernel.blocks_of(some).start * layout.block_rows // SECTOR_ROWS
        sectors = self._data.reshape(-1, SECTOR_BYTES)[first : first + layout.sectors]
        return placed(runner, [sectors], None)._replace(tweak=self._filters.first_sector + first)


Weights = PlainWeights | EncryptedWeights


def weights_operand(
    w: ArrayLike | EncryptedFilters,
    bias: ArrayLike | None,
    weight_bits: int,
    shift: ArrayLike,
    groups: int,
    key: HostKey | None,
) -> Weights:
    groups = checks.at_least(groups, "groups", 1)
    if not isinstance(w, EncryptedFilters):
        array = unmasked(w, "w")
        kernel = Kernel(array.shape, checks.weight_bits(weight_bits), groups, False)
        return PlainWeights(kernel, (array, bias, shift), key)
    weights = EncryptedWeights(w, _needed(key, "w"))
    own = weight_bits in (16, w.weight_bits) and groups in (1, w.groups)
    if bias is not None or np.any(shift) or not own:
        raise ValueError("encrypted filters bring their own bias, weight_bits, shift and groups")
    return weights


def _needed(key: HostKey | None, name: str) -> HostKey:
    if key is None:
        raise ValueError(f"{name} is encrypted, so the call needs a key")
    return key


class _Copy(bytes):
    """Comparing bytes is far quicker than hashing them."""

    __hash__ = bytes.__len__


def _mark(numbers: Any, may_copy: bool) -> Hashable:
    """Equal only for equal numbers. Secret ones and many leave a digest, and no copy."""
    if numbers is None or type(numbers) is int:
        return numbers
    array = np.asanyarray(numbers, order="C")
    if array.dtype.kind not in "iu" or isinstance(array, MaskedArray):
        return object()  # like nothing else, so it will be checked
    if may_copy and array.nbytes <= _MOST_COPIED_BYTES:
        return array.dtype, array.shape, _Copy(array.tobytes())
    return array.dtype, array.shape, hashlib.sha256(array).digest()
