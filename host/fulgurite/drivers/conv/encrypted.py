"""Tensors and filters under AES-XTS, in the layouts of docs/reference/formats.md."""

import hmac
import re
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import InvalidTag
from ..aes.sectors import TWEAKS
from ..buffers import Bytes, as_bytes
from ..checks import integer_within, unmasked
from . import checks
from .chip import SECTOR_BYTES, WORD_BYTES
from .cipher import HostKey, fresh_sector
from .filters import pack
from .kernels import Kernel
from .tensors import TensorLayout

Stored = TypeVar("Stored", bound="_Sectors")


@dataclass(frozen=True, kw_only=True)
class _Sectors:
    shape: tuple[int, ...]
    first_sector: int
    data: bytes = field(repr=False)
    version: int = 1
    tag: str | None = field(default=None, repr=False)  # with none, nothing can be checked

    _VERSIONS: ClassVar[tuple[int, ...]] = (1,)

    def __post_init__(self) -> None:
        if self.version not in self._VERSIONS:
            raise ValueError(
                f"layout version {self.version!r} is unknown; the latest is {self._VERSIONS[-1]}"
            )
        if self.tag is not None and not re.fullmatch("[0-9a-f]{64}", str(self.tag)):
            raise ValueError("tag must be 64 hex digits, as it was made")
        data = self.data if isinstance(self.data, bytes) else as_bytes(self.data, "data").tobytes()
        self._set(data=data, first_sector=_sector_number(self.first_sector))
        self._set(version=int(self.version), tag=self.tag and str(self.tag))
        if len(data) != (size := self._checked_size()):
            raise ValueError(f"data has {len(data):,} bytes, but shape {self.shape} takes {size:,}")

    def _checked_size(self) -> int:
        raise NotImplementedError

    def _set(self, **fields: Any) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)


@dataclass(frozen=True, kw_only=True)
class EncryptedTensor(_Sectors):
    """An int16 (C, H, W) tensor. To store one, store its fields, `tag` included."""

    @classmethod
    def encrypt(
        cls, array: ArrayLike, key: bytes, first_sector: int | None = None
    ) -> "EncryptedTensor":
        """Encrypts on the host. Without `first_sector` the tensor gets a random range of tweaks."""
        plain, secret = checks.tensor(array, "the tensor"), HostKey(key)
        layout, first = TensorLayout.stored(*plain.shape), _first(first_sector)
        packed = np.zeros(layout.size, np.uint8)
        layout.pack(plain[None], packed)
        data = secret.encrypt(packed, first, layout.sector_size).tobytes()
        return tagged(cls(shape=plain.shape, first_sector=first, data=data), secret)

    def decrypt(self, key: bytes) -> NDArray[np.int16]:
        """Decrypts on the host. A wrong key or a changed field raises InvalidTag."""
        secret, layout = HostKey(key, encrypting=False), TensorLayout.stored(*self.shape)
        data = checked_data(self, secret, "the tensor")
        plain = np.empty(self.shape, np.int16)
        layout.unpack(plain[None], secret.decrypt(data, self.first_sector, layout.sector_size))
        return plain

    @property
    def sector_size(self) -> int:
        """`data` is consecutive XTS units of this many bytes, numbered from `first_sector`."""
        return TensorLayout.stored(*self.shape).sector_size

    def _checked_size(self) -> int:
        self._set(shape=checks.shape(self.shape, "a tensor", ("C", "H", "W")))
        return TensorLayout.stored(*self.shape).size


@dataclass(frozen=True, kw_only=True)
class EncryptedFilters(_Sectors):
    """Weights (K, C / groups, kh, kw), with their bias and shift."""

    weight_bits: int
    groups: int = 1

    _VERSIONS = 1, 2

    @classmethod
    def encrypt(
        cls,
        w: ArrayLike,
        key: bytes,
        bias: ArrayLike | None = None,
        weight_bits: int = 16,
        shift: ArrayLike = 0,
        first_sector: int | None = None,
        *,
        groups: int = 1,
    ) -> "EncryptedFilters":
        """Packs and encrypts on the host. The arguments mean what they do to `conv2d`."""
        bits, groups = checks.weight_bits(weight_bits), checks.at_least(groups, "groups", 1)
        weights = unmasked(w, "w")
        kernel = Kernel(weights.shape, bits, groups, stored=True)
        kernel.check()
        plain = pack(kernel.numbers(weights, bias, shift), kernel.stored_layout())
        secret, first = HostKey(key), _first(first_sector)
        stored = cls(
            shape=kernel.shape,
            weight_bits=bits,
            groups=groups,
            first_sector=first,
            data=secret.encrypt(plain.reshape(-1), first, SECTOR_BYTES).tobytes(),
            version=1 if groups == 1 else 2,
        )
        return tagged(stored, secret)

    @property
    def sector_size(self) -> int:
        """`data` is consecutive XTS units of this many bytes, numbered from `first_sector`."""
        return SECTOR_BYTES

    def _checked_size(self) -> int:
        self._set(
            shape=checks.filter_shape(self.shape),
            weight_bits=checks.weight_bits(self.weight_bits),
            groups=checks.at_least(self.groups, "groups", 1),
        )
        if (self.groups > 1) != (self.version == 2):
            raise ValueError("filters have version 2 if they have several groups, and else 1")
        if self.groups > 1 and self.shape[0] * WORD_BYTES > len(self.data):
            raise ValueError(f"data has {len(self.data):,} bytes, too few for shape {self.shape}")
        kernel = Kernel(self.shape, self.weight_bits, self.groups, stored=True)
        kernel.check()
        return kernel.stored_layout().sectors * SECTOR_BYTES


def tagged(stored: Stored, key: HostKey) -> Stored:
    return replace(stored, tag=_tag(stored, key))


def checked_data(stored: _Sectors, key: HostKey, name: str) -> Bytes:
    """The ciphertext, once its tag has been checked."""
    if stored.tag is not None and not hmac.compare_digest(stored.tag, _tag(stored, key)):
        raise InvalidTag(f"the key is wrong for {name}, or its fields were changed")
    return np.frombuffer(stored.data, np.uint8)


def _tag(stored: _Sectors, key: HostKey) -> str:
    """XTS alone would turn a wrong key or damaged data into noise, with no error."""
    numbers = [stored.first_sector, *stored.shape]
    if isinstance(stored, EncryptedFilters):
        numbers += [stored.weight_bits, stored.groups][: stored.version]
    line = " ".join(map(str, numbers)) + "\n"
    tag_key = hmac.digest(key.secret, b"fulgurite-tensor tag", "sha256")
    tag = hmac.new(tag_key, line.encode(), "sha256")
    tag.update(stored.data)
    return tag.hexdigest()


def _sector_number(value: int) -> int:
    return integer_within(value, "first_sector", 0, TWEAKS - 1)


def _first(first_sector: int | None) -> int:
    return fresh_sector() if first_sector is None else _sector_number(first_sector)
