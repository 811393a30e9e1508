"""HLS accelerators for secure analytics on PYNQ, with a simulator that is exact to the cycle."""

import importlib
from typing import TYPE_CHECKING, Any

from ._util.paths import include_dir
from .errors import (
    BuildError,
    FulguriteError,
    HardwareError,
    HardwareTimeoutError,
    InvalidTag,
    MissingToolError,
    SimulationError,
)

if TYPE_CHECKING:
    from .drivers.conv import DeviceTensor, EncryptedFilters, EncryptedTensor
    from .drivers.riscv import CycleLimitError, TrapError
    from .network import Network, UnsupportedModelError
    from .overlay import Overlay, load

# Importing pynq takes a second, which the flows and `--help` need not pay.
_LAZY = {
    "CycleLimitError": "drivers.riscv",
    "DeviceTensor": "drivers.conv",
    "EncryptedFilters": "drivers.conv",
    "EncryptedTensor": "drivers.conv",
    "Network": "network",
    "Overlay": "overlay",
    "TrapError": "drivers.riscv",
    "UnsupportedModelError": "network",
    "load": "overlay",
}

__all__ = [
    "BuildError",
    "CycleLimitError",
    "DeviceTensor",
    "EncryptedFilters",
    "EncryptedTensor",
    "FulguriteError",
    "HardwareError",
    "HardwareTimeoutError",
    "InvalidTag",
    "MissingToolError",
    "Network",
    "Overlay",
    "SimulationError",
    "TrapError",
    "UnsupportedModelError",
    "include_dir",
    "load",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_LAZY[name]}", __name__), name)
