"""Convolution and pooling, plain or with everything in DDR under AES-XTS."""

from .device import DeviceTensor
from .driver import ConvDriver
from .encrypted import EncryptedFilters, EncryptedTensor

__all__ = ["ConvDriver", "DeviceTensor", "EncryptedFilters", "EncryptedTensor"]
