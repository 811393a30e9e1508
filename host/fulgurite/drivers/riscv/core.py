"""The core's registers: the only part of its driver that knows their offsets."""

import struct
import time

from ..._util.timing import WAITING, timed
from ...errors import HardwareTimeoutError
from ...layouts import riscv
from ...layouts.base import Register
from ...layouts.riscv import Ending, Region
from ..control import Control
from ..waiting import raise_if_cancelled

MOST_CYCLES = (1 << 48) - 1
USUAL_CYCLES = 10_000_000
POLL_CYCLES = 10_000
_INPUT_BYTES = 4080
_JUMP_TO_ITSELF = struct.pack("<I", 0x6F)


class Core:
    def __init__(self, control: Control) -> None:
        self._control = control
        self.register_writes = 0
        self.unsent = bytearray()  # what the console has had no room for
        self._progress = -1, 0.0  # the latest count of cycles, and when it was first seen

    def load(self, address: int, words: bytes) -> None:
        self._write(riscv.LOAD_ADDRESS, address)
        for (word,) in struct.iter_unpack("<I", words):
            self._write(riscv.LOAD_DATA, word)

    def start(self, entry: int, window: range, max_cycles: int) -> None:
        self.unsent.clear()
        self._progress = -1, 0.0
        self._write(riscv.LOAD_ADDRESS, entry)
        self._write(riscv.WINDOW_FIRST, window[0])
        self._write(riscv.WINDOW_LAST, window[-1])
        self._write(riscv.LIMIT_LOW, max_cycles & 0xFFFF_FFFF)
        self._write(riscv.LIMIT_HIGH, max_cycles >> 32)
        self._control.raise_if_reset()  # else half a program could run, with a window from 0 up
        self._write(riscv.CORE_CONTROL, riscv.CORE_CONTROL.pack(start=1))

    def takes_input(self, window: range, timeout: float) -> bool:
        """Only a running core's console does, so this runs an empty loop."""
        self.load(Region.MEMORY, _JUMP_TO_ITSELF)
        self.start(Region.MEMORY, window, MOST_CYCLES)
        self._write(riscv.CONSOLE, 0)
        unread = self.read(riscv.CONSOLE_INPUT)
        self.stop(timeout)
        self._control.raise_if_reset()
        return unread == 1

    def is_busy(self) -> bool:
        return bool(self._status("busy"))

    @timed(WAITING)
    def wait(self, timeout: float, *, cycles: int = MOST_CYCLES, cancellable: bool = True) -> bytes:
        """Returns what was printed, once the program has ended and been wiped.

        It stops one that still runs after about that many more `cycles`.
        """
        printed, first, stopped = bytearray(), None, False
        self._progress = -1, 0.0
        while True:
            busy = self.is_busy()
            printed += self.printed()
            if not busy:
                return bytes(printed)
            if cancellable:
                raise_if_cancelled()
            now = self.idle(POLL_CYCLES, timeout)
            first = now if first is None else first
            if now - first >= cycles and not stopped:
                self._ask_to_stop()
                stopped = True

    def idle(self, cycles: int, timeout: float) -> int:
        """Lets a busy core run for about that many clocks. Returns its count before them."""
        if (now := self.cycles()) != self._progress[0]:
            self._progress = now, time.monotonic()
        elif time.monotonic() > self._progress[1] + timeout:
            raise HardwareTimeoutError(f"the memory has not answered the core in {timeout:g} s")
        self.send()
        self._control.idle(cycles)
        return now

    def printed(self) -> bytes:
        return bytes(self.read(riscv.CONSOLE) for _ in range(self._status("printed")))

    def send(self) -> None:
        if self.unsent:
            room = _INPUT_BYTES - self.read(riscv.CONSOLE_INPUT)
            for byte in self.unsent[:room]:
                self._write(riscv.CONSOLE, byte)
            del self.unsent[:room]

    def stop(self, timeout: float) -> None:
        """Also wipes a program that was loaded and never started."""
        self.unsent.clear()
        self._ask_to_stop()
        self.wait(timeout, cancellable=False)

    def ending(self) -> Ending:
        return Ending(self._status("ending"))

    def culprit(self) -> int | None:
        """In a cluster, the core whose access ended the program."""
        is_cluster = riscv.CORE_FEATURES.unpack(self.read(riscv.CORE_FEATURES), "cores")
        return self._status("core") if is_cluster else None

    def cycles(self) -> int:
        return self.read(riscv.CORE_CYCLES_HIGH) << 32 | self.read(riscv.CORE_CYCLES_LOW)

    def read(self, register: Register) -> int:
        return int(self._control.words[register.offset // 4])

    def _ask_to_stop(self) -> None:
        self._write(riscv.CORE_CONTROL, riscv.CORE_CONTROL.pack(stop=1))

    def _status(self, field: str) -> int:
        return riscv.CORE_STATUS.unpack(self.read(riscv.CORE_STATUS), field)

    def _write(self, register: Register, value: int) -> None:
        self.register_writes += 1
        self._control.words[register.offset // 4] = value
