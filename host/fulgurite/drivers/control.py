"""The control registers: the only driver that knows their offsets."""

import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pynq import DefaultIP

from ..design import nameplate
from ..design.hwh import IP_TYPE
from ..errors import HardwareError
from ..layouts import platform
from ..layouts.base import Register
from ..layouts.platform import Fault, KeyKind
from .interrupt import BoardInterrupt

# The longest sleeps, between which timeouts and Ctrl-C are noticed.
_SLEEP_S = 0.05
_SLEEP_CYCLES = 100_000
_NAP_S = 1e-4  # where there is no interrupt
_LOST_AFTER_S = 1.0  # for an interrupt that the overlay has raised

IDLE, RECORDED = platform.CTRL.pack(idle=1), platform.CTRL.pack(recorded=1)
_LONGEST_RUNG = (1 << platform.DOORBELL.fields["count"][1]) - 1
_CTRL, _DOORBELL, _LIST_COUNT, _RECORD_ADDRESS, _KEY_DATA, _KEY_COMMIT = (
    register.offset // 4
    for register in (
        platform.CTRL,
        platform.DOORBELL,
        platform.LIST_COUNT,
        platform.RECORD_ADDRESS,
        platform.KEY_DATA,
        platform.KEY_COMMIT,
    )
)
_SLOT_LOW, _KIND_LOW = (platform.KEY_COMMIT.fields[name][0] for name in ("slot", "kind"))


@dataclass(frozen=True)
class Status:
    fault: Fault
    units: list[str]  # at work now, or when the fault struck
    dispatched: int

    def __str__(self) -> str:
        return f"{self.dispatched} commands started; at work: {', '.join(self.units) or 'none'}"


class Control(DefaultIP):
    bindto = [IP_TYPE]  # noqa: RUF012

    def __init__(self, description: dict[str, Any]) -> None:
        # pynq would bind the interrupt to this thread's event loop, which may never run.
        super().__init__(description | {"interrupts": {}})
        # pynq's `read` and `write` check their arguments in Python, and then index this.
        self.words: Any = self.mmio.array
        self._record_address = -1
        self.is_simulated = bool(self.device.has_capability("SIMULATED"))
        self.unit_names: dict[int, str] = {}
        self._pin = description.get("interrupts", {}).get("interrupt")
        self._interrupt: BoardInterrupt | None = None
        self.attach()

    def attach(self) -> None:
        """After each programming, which also resets the interrupt controller."""
        if self.is_simulated:
            return
        try:
            self._interrupt = BoardInterrupt(self._pin["fullpath"]) if self._pin else None
        except (ValueError, OSError) as error:
            self._poll_instead(error)

    def _poll_instead(self, cause: object) -> None:
        self._interrupt = None
        warnings.warn(f"polling, as the interrupt is unusable: {cause}", stacklevel=1)

    def arm_interrupt(self) -> None:
        """Enables it, and takes back one that an earlier list raised."""
        for register in (platform.GIE, platform.IER):
            if not self._read(register):
                self._write(register, 1)
        if pending := self._read(platform.ISR):
            self._write(platform.ISR, pending)

    def was_reset(self) -> bool:
        """Since `arm`. A reset empties the key slots, ends the list and deadens the doorbell."""
        return int(self.words[_RECORD_ADDRESS]) != self._record_address

    def arm(self, record_address: int) -> None:
        self._record_address = self.words[_RECORD_ADDRESS] = record_address
        self.arm_interrupt()

    def raise_if_reset(self) -> None:
        if self.was_reset():
            raise reset_error()

    def sleep(self) -> None:
        """Returns when the list ends, or after a short while."""
        if not (self.is_simulated or self._interrupt):
            time.sleep(_NAP_S)
            return
        self.arm_interrupt()
        if self.is_idle():  # its interrupt may be the one just taken back
            return
        if not self._interrupt:
            self.device.wait(_SLEEP_CYCLES, until_interrupt=True)
            return
        # A lost interrupt would make each call last a whole sleep. It is lost when pynq has tied
        # the UIO device to the notebook's own event loop, for an overlay that was loaded earlier.
        overdue = not self._interrupt.wait(_SLEEP_S) and self._read(platform.ISR)
        if overdue and not self._interrupt.wait(_LOST_AFTER_S):
            self._poll_instead("it was raised, but did not arrive")

    def idle(self, cycles: int) -> None:
        """Lets about that many clocks pass."""
        if self.is_simulated:
            self.device.wait(cycles)
        else:
            time.sleep(cycles / 100e6)

    def ring(self, address: int, count: int) -> int:
        """Starts a list, and returns the register writes that it took."""
        if 0 < count <= _LONGEST_RUNG:
            self.words[_DOORBELL] = address | count
            return 1
        self.words[_LIST_COUNT] = count
        self.words[_DOORBELL] = address
        return 2

    def abort(self) -> None:
        self._write(platform.ABORT, platform.ABORT.pack(request=1))

    def poll(self) -> int:
        """The bits of `ctrl`, among them IDLE and RECORDED."""
        return int(self.words[_CTRL])

    def is_idle(self) -> bool:
        return bool(self.poll() & IDLE)

    def status(self) -> Status:
        return self.decode_status(self._read(platform.STATUS), self._read(platform.DISPATCHED))

    def decode_status(self, word: int, dispatched: int) -> Status:
        units = platform.STATUS.unpack(word, "units")
        return Status(
            Fault(platform.STATUS.unpack(word, "code")),
            [name for unit, name in sorted(self.unit_names.items()) if units >> unit & 1],
            dispatched,
        )

    def progress(self) -> tuple[int, int]:
        """Changes for as long as a list is getting somewhere."""
        return self._read(platform.DISPATCHED), self._read(platform.BUS_CYCLES)

    def queue_state(self) -> tuple[int, int]:
        """The commands started, and a bit for each unit at work."""
        dispatched = self._read(platform.DISPATCHED)
        return dispatched, platform.STATUS.unpack(self._read(platform.STATUS), "units")

    def cycles(self) -> int:
        """Of a list that has ended."""
        return self._read(platform.CYCLES_HIGH) << 32 | self._read(platform.CYCLES_LOW)

    def cycles_so_far(self) -> int:
        """Of a list that runs, and so may carry into the upper word between two reads."""
        cycles = self.cycles()
        return cycles if self._read(platform.CYCLES_HIGH) == cycles >> 32 else self.cycles()

    def format_version(self) -> int:
        return self._read(platform.FORMAT)

    def contents(self) -> tuple[tuple[str, ...], dict[str, int]]:
        """Its engines and parameters."""

        def words() -> Iterator[int]:
            for index in range(nameplate.MAX_WORDS):
                self._write(platform.DESCRIPTION_INDEX, index)
                yield self._read(platform.DESCRIPTION)

        return nameplate.decode(words())

    def load_key(self, slot: int, key: bytes, kind: KeyKind) -> None:
        words, index = self.words, _KEY_DATA
        for word in memoryview(key).cast("I"):  # every board is little-endian
            words[index] = word
            index += 1
        words[_KEY_COMMIT] = slot << _SLOT_LOW | kind << _KIND_LOW

    def wipe_keys(self, slots: Sequence[int]) -> None:
        # The first commit only empties key_data, which an interrupted load may have left filled.
        for slot in (slots[0], *slots):
            self.words[_KEY_COMMIT] = slot << _SLOT_LOW

    def _read(self, register: Register) -> int:
        return int(self.words[register.offset // 4])

    def _write(self, register: Register, value: int) -> None:
        self.words[register.offset // 4] = value


def reset_error() -> HardwareError:
    return HardwareError("the overlay was reset during the call", "reset")
