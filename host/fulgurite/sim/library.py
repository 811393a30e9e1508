"""One running simulation: host/sim/api.hpp, through ctypes."""

import ctypes
import threading
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_double, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import SimulationError

DDR_BASE = 0x1000_0000
DDR_BYTES = 128 << 20  # PYNQ's pool of contiguous memory

_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "create": (c_void_p, [c_void_p, c_uint64]),
    "destroy": (None, [c_void_p]),
    "map": (None, [c_void_p, c_uint64, c_uint64]),
    "unmap": (None, [c_void_p, c_uint64]),
    "set_memory": (None, [c_void_p, c_uint32, c_uint32, c_uint32, c_uint32, c_double]),
    "inject": (None, [c_void_p, c_uint32, c_uint32]),
    "schedule": (None, [c_void_p, c_uint32, c_uint64]),
    "write": (c_char_p, [c_void_p, c_uint32, c_uint32]),
    "read": (c_char_p, [c_void_p, c_uint32, c_uint64, POINTER(c_uint32)]),
    "wait": (c_char_p, [c_void_p, c_uint64, c_bool]),
    "trace": (None, [c_void_p, c_bool]),
    "states": (c_void_p, [c_void_p, POINTER(c_uint64)]),
    "record": (None, [c_void_p, c_bool]),
    "accesses": (c_void_p, [c_void_p, POINTER(c_uint64)]),
    "interrupt": (c_bool, [c_void_p]),
    "cycle": (c_uint64, [c_void_p]),
}


class Simulation:
    def __init__(self, library: Path, ddr: NDArray[np.uint8] | None = None) -> None:
        self.ddr = np.zeros(DDR_BYTES, np.uint8) if ddr is None else ddr
        self._lock = threading.Lock()
        self._functions = {}
        shared = ctypes.CDLL(str(library))
        for name, (result, arguments) in _SIGNATURES.items():
            function = self._functions[name] = getattr(shared, f"fulgurite_{name}")
            function.restype, function.argtypes = result, arguments
        self._handle = self._functions["create"](self.ddr.ctypes.data, DDR_BASE)
        weakref.finalize(self, self._functions["destroy"], self._handle)

    def call(self, name: str, *arguments: object) -> Any:
        with self._lock:
            result = self._functions[name](self._handle, *arguments)
        if isinstance(result, bytes):
            raise SimulationError(result.decode())
        return result

    def read(self, offset: int, patience: int) -> int:
        value = c_uint32()
        self.call("read", offset, patience, ctypes.byref(value))
        return value.value

    def records(self, name: str, record_bytes: int) -> bytes:
        """The tracer's states, or the memory's accesses."""
        count = c_uint64()
        address = self.call(name, ctypes.byref(count))
        return ctypes.string_at(address, count.value * record_bytes) if count.value else b""
