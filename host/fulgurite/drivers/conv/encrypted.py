"""Tensors and filters under AES-XTS, in the layouts of docs/reference/formats.md."""

import hmac
import math
import re
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import InvalidTag
from ..aes import XtsKey
from ..buffers import as_bytes
from ..checks import integer_within
from . import checks
from .filters import FilterLayout
from .sectors import SECTOR_NUMBERS, fresh_sector
from .tensors import TensorLayout

LAYOUT_VERSION = 1

Stored = TypeVar("Stored", bound="_Sectors")


def key_bytes(key: bytes, *, encrypting: bool) -> bytes:
    checked = XtsKey(key)
    if encrypting:
        checked.check_can_encrypt()
    return as_bytes(key, "key").tobytes()


@dataclass(frozen=True, kw_only=True)
class _Sectors:
    shape: tuple[int, ...]
    first_sector: int
    data: bytes = field(repr=False)
    version: int = LAYOUT_VERSION
    tag: str | None = field(default=None, repr=False)  # with none, nothing can be checked

    def __post_init__(self) -> None:
        if self.version != LAYOUT_VERSION:
            raise ValueError(
                f"layout version {self.version!r} is unknown; {LAYOUT_VERSION} is read"
            )
        if self.tag is not None and not re.fullmatch("[0-9a-f]{64}", str(self.tag)):
            raise ValueError("tag must be 64 hex digits, as it was made")
        data = self.data if isinstance(self.data, bytes) else as_bytes(self.data, "data").tobytes()
        object.__setattr__(self, "data", data)
        object.__setattr__(self, "shape", layout_of(self).shape)
        object.__setattr__(self, "first_sector", _sector_number(self.first_sector))
        size = math.prod(layout_of(self).grid_shape)
        if len(data) != size:
            raise ValueError(f"data has {len(data):,} bytes, but shape {self.shape} takes {size:,}")

    @property
    def sector_size(self) -> int:
        """`data` is consecutive XTS units of this many bytes, numbered from `first_sector`."""
        return layout_of(self).grid_shape[-1]


@dataclass(frozen=True, kw_only=True)
class EncryptedTensor(_Sectors):
    """An int16 (C, H, W) tensor. To store one, store its fields, `tag` included."""

    @classmethod
    def encrypt(
        cls, array: ArrayLike, key: bytes, first_sector: int | None = None
    ) -> "EncryptedTensor":
        """Encrypts on the host. Without `first_sector` the tensor gets a random range of tweaks."""
        plain = checks.tensor(array, "the tensor")
        first, data = _encrypt(TensorLayout(*plain.shape).pack(plain), key, first_sector)
        return tagged(cls(shape=plain.shape, first_sector=first, data=data), key)

    def decrypt(self, key: bytes) -> NDArray[np.int16]:
        """Decrypts on the host. A wrong key or a changed field raises InvalidTag."""
        secret = key_bytes(key, encrypting=False)
        plain = grid_of(self, secret, "the tensor").decrypted(secret)
        return TensorLayout(*self.shape).unpack(plain)


@dataclass(frozen=True, kw_only=True)
class EncryptedFilters(_Sectors):
    """Weights (K, C, kh, kw), with their bias and shift."""

    weight_bits: int

    @classmethod
    def encrypt(
        cls,
        w: ArrayLike,
        key: bytes,
        bias: ArrayLike | None = None,
        weight_bits: int = 16,
        shift: ArrayLike = 0,
        first_sector: int | None = None,
    ) -> "EncryptedFilters":
        """Packs and encrypts on the host. The arguments mean what they do to `conv2d`."""
        layout, plain = pack_filters(w, bias, weight_bits, shift)
        first, data = _encrypt(plain, key, first_sector)
        bits = layout.weight_bits
        return tagged(cls(shape=layout.shape, weight_bits=bits, first_sector=first, data=data), key)


def filter_layout_of(filters: EncryptedFilters) -> FilterLayout:
    count, channels, height, width = checks.filter_shape(filters.shape)
    return FilterLayout(count, channels, height, width, checks.weight_bits(filters.weight_bits))


def layout_of(stored: _Sectors) -> TensorLayout | FilterLayout:
    if isinstance(stored, EncryptedFilters):
        return filter_layout_of(stored)
    return TensorLayout(*checks.shape(stored.shape, "a tensor", ("C", "H", "W")))


def tagged(stored: Stored, key: bytes) -> Stored:
    return replace(stored, tag=_tag(stored, key_bytes(key, encrypting=False)))


def grid_of(stored: _Sectors, key: bytes, name: str) -> "Grid":
    """The ciphertext, once its tag has been checked."""
    if stored.tag is not None and not hmac.compare_digest(str(stored.tag), _tag(stored, key)):
        raise InvalidTag(f"the key is wrong for {name}, or its fields were changed")
    data = np.frombuffer(stored.data, np.uint8).reshape(layout_of(stored).grid_shape)
    return Grid(data, stored.first_sector)


def _tag(stored: _Sectors, key: bytes) -> str:
    """XTS alone would turn a wrong key or damaged data into noise, with no error."""
    bits = [int(stored.weight_bits)] if isinstance(stored, EncryptedFilters) else []
    line = " ".join(map(str, [stored.first_sector, *stored.shape, *bits])) + "\n"
    tag = hmac.new(hmac.digest(key, b"fulgurite-tensor tag", "sha256"), line.encode(), "sha256")
    tag.update(stored.data)
    return tag.hexdigest()


def _sector_number(value: int) -> int:
    return integer_within(value, "first_sector", 0, SECTOR_NUMBERS - 1)


def _encrypt(plain: "Grid", key: bytes, first_sector: int | None) -> tuple[int, bytes]:
    first = fresh_sector() if first_sector is None else _sector_number(first_sector)
    return first, plain.encrypted(key_bytes(key, encrypting=True), first).data.tobytes()
