"""A streaming block's own C++ on a bench: host/sim/block_bench.hpp, through ctypes."""

import ctypes
import weakref
from collections import deque
from ctypes import POINTER, c_bool, c_char_p, c_int64, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from .._util import paths
from ..design.blocks import BlockDesign
from .build import LIBRARY_FLAGS, shared_library
from .player import PATIENCE, MismatchError, Packet

_BENCH = paths.SIM / "block_bench.hpp"
BLOCK_SOURCE = f'#include "top.hpp"\n#include "{_BENCH.name}"\n'
_WORD = 8  # bytes
_LAST, _USER = 1, 2


class _Counts(ctypes.Structure):
    _names = "cycle beats_taken packets_out words_out first_in last_out broken_rule"
    _fields_ = tuple((name, c_uint64) for name in _names.split())


_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "destroy": (None, []),
    "counts": (POINTER(_Counts), []),
    "reset": (None, []),
    "error": (c_bool, []),
    "collect": (None, [c_char_p]),
    "stall": (None, [c_uint, c_uint, c_uint]),
    "send": (None, [c_char_p, c_uint64]),
    "access": (c_int64, [c_bool, c_uint, c_uint]),
    "run": (c_bool, [c_uint64, c_uint64, c_uint64]),
}


def _build(block: BlockDesign) -> Path:
    options, what = ["-O1", *LIBRARY_FLAGS], f"the bench of {block.name}"
    return shared_library(block.design, "bench", BLOCK_SOURCE, _BENCH, options, what)


class NativeBench:
    """A `player.Bench`. Its source and its sink each pause in a percentage of the clocks."""

    def __init__(self, block: BlockDesign, stalls: tuple[int, int] = (0, 0), seed: int = 0) -> None:
        self.in_bytes, self.out_bytes = block.in_bits // 8, block.out_bits // 8
        self._library = ctypes.CDLL(str(_build(block)))
        for name, (result, arguments) in _SIGNATURES.items():
            function = getattr(self._library, f"block_{name}")
            function.restype, function.argtypes = result, [c_void_p, *arguments]
        self._library.block_create.restype = c_void_p
        self._handle = self._library.block_create()
        weakref.finalize(self, self._library.block_destroy, self._handle)
        self._counts = self._call("counts").contents
        self._beats: deque[bytes] = deque()
        self._received = 0
        self._call("stall", *stalls, seed)

    def _call(self, name: str, *arguments: object) -> Any:
        return getattr(self._library, f"block_{name}")(self._handle, *arguments)

    def _access(self, writing: bool, offset: int, value: int) -> int:
        if (answer := self._call("access", writing, offset, value)) < 0:
            raise MismatchError(f"the register at {offset:#x} does not answer")
        return int(answer)

    def _run(self, beats_taken: int, packets_out: int) -> None:
        if not self._call("run", beats_taken, packets_out, PATIENCE):
            raise MismatchError(f"no beat moved for {PATIENCE:,} clocks, or a packet has no end")
        if self._counts.broken_rule:
            raise MismatchError("m_axis changed before TREADY, or showed data without TVALID")

    def write(self, offset: int, value: int) -> None:
        self._access(True, offset, value)

    def read(self, offset: int) -> int:
        return self._access(False, offset, 0)

    def error(self) -> int:
        return int(self._call("error"))

    def send(self, packet: Packet) -> None:
        words = bytearray()
        for end in range(self.in_bytes, len(packet.data) + 1, self.in_bytes):
            beat = slice(end - self.in_bytes, end)
            keep = sum(bit << index for index, bit in enumerate(packet.keep[beat]))
            words += packet.data[beat] + keep.to_bytes(_WORD, "little")
            words += (_LAST * (end == len(packet.data))).to_bytes(_WORD, "little")
        self._call("send", bytes(words), len(words) // _WORD)

    def wait_until_taken(self, beats: int) -> None:
        self._run(beats, 0)

    def receive(self) -> Packet:
        self._received += 1
        self._run(0, self._received)
        words = ctypes.create_string_buffer(_WORD * self._counts.words_out)
        self._call("collect", words)
        raw, size = words.raw, self.out_bytes + 2 * _WORD
        self._beats += (raw[at : at + size] for at in range(0, len(raw), size))
        data, keep, marks = bytearray(), [], 0
        while not marks & _LAST:
            beat = self._beats.popleft()
            data += beat[: self.out_bytes]
            strobes, marks = int.from_bytes(beat[self.out_bytes : -_WORD], "little"), beat[-_WORD]
            keep += [strobes >> index & 1 for index in range(self.out_bytes)]
        return Packet(bytes(data), tuple(keep), bool(marks & _USER))

    def has_output(self) -> bool:
        return bool(self._beats or self._counts.words_out)

    def reset(self) -> None:
        self._call("reset")
        self._beats.clear()
        self._received = self._counts.packets_out = self._counts.beats_taken = 0

    def start_timing(self) -> None:
        self._counts.first_in = 0

    def cycles(self) -> int:
        return int(self._counts.last_out - self._counts.first_in + 1)
