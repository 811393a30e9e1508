"""Runs command lists on an overlay: one call at a time, each leaving it ready for the next."""

import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from pynq.buffer import PynqBuffer

from .._util.scopes import MOST_INTERRUPTS, Scope
from .._util.timing import listeners
from ..commands import CommandList
from ..design.overlays import Design
from ..design.platform import ROW_BYTES
from ..errors import FulguriteError, HardwareError, HardwareTimeoutError
from ..layouts.platform import RecordWord
from ..layouts.scratchpad import Wipe
from .call import Call, checked_length
from .control import Control
from .cost import Run, Tally
from .fabric import Fabric
from .keys import Key, KeySlots
from .memory import DeviceBuffer
from .plan import Plan
from .pool import BufferPool
from .timeline import Timeline

_Value = TypeVar("_Value")

_TURN_TIMEOUT_S = 3600  # for another thread's call to end


class Runner:
    def __init__(self, control: Control, design: Design, fabric: Fabric | None = None) -> None:
        self.parameters = dict(design.parameters)
        self.device = control.device
        self.max_buffer_bytes = (16 << 20) + 64  # the largest XTS unit fits
        self.timeout = 30.0  # seconds without progress
        self.control = control
        control.unit_names = design.unit_names
        self._fabric = fabric  # a simulator has an FPGA for each overlay
        self._units = design.units
        self.pool = BufferPool(control.device)
        self.cached = self.pool.cached
        self.slots = KeySlots(control)
        words = RecordWord.BUSY + max(design.unit_names)
        self.record = self.pool.new(8 * (words + words % 2))  # in whole lines
        self.timelines: list[Timeline] = []  # each records every list
        self._local_rows = max(design.parameters["scratchpad_kib"] * 1024, design.private_bytes)
        self._local_rows //= ROW_BYTES
        self._turn = threading.RLock()
        self._holder: int | None = None  # the thread whose turn it is
        self._unfinished: Call | None = None
        self._last = Tally()

    @property
    def last_run(self) -> Run:
        return self._last.total(self.control.unit_names)

    @last_run.setter
    def last_run(self, run: Run) -> None:
        """For a job of several calls, which reports their sum."""
        self._last = Tally()
        self._last.run = run

    def command_list(self) -> CommandList:
        """An empty list that also takes the commands of this overlay's added engines."""
        return CommandList(self._units)

    def prepare(self, commands: CommandList) -> Plan:
        """Puts a list in DDR for good. Its variables are given anew for each run."""
        checked_length(commands)
        return Plan(self.pool, commands)

    def device_buffer(self, size: int, *, read_back: bool = False) -> DeviceBuffer:
        """Zeroed memory that stays between calls. `read_back` is as for `call.borrow`."""
        return self.pool.new(size, read_back)

    def allocate(self, size: int, *, cacheable: bool = False) -> PynqBuffer:
        return self.pool.allocate(size, cacheable)

    def report(self, run: Run) -> None:
        """Makes it the last run."""
        self.last_run = run
        for listener in listeners:
            listener.saw_run(self, self._last)

    def call(self) -> AbstractContextManager[Call]:
        """Gives this thread the overlay. However the block ends, its keys and secrets are wiped."""
        return Scope(self._in_turn(self._calling(True)))

    def perform(self, work: Callable[..., _Value], *arguments: Any) -> _Value:
        """`work(call, *arguments)` within a call. It is quicker than `with`, for short calls."""
        steps = self._in_turn(self._calling(True))
        try:
            result = work(next(steps), *arguments)
            next(steps, None)
            return result
        finally:
            steps.close()

    def turn(self) -> AbstractContextManager[None]:
        """Keeps other threads' calls off the overlay."""
        return Scope(self._in_turn([None]))

    def finish(self, call: Call, *, abandon: bool = False) -> None:
        """Ends a call whose list was left running, and raises what stopped that list."""
        if self._unfinished is call:
            if self._holder == threading.get_ident():  # the collector has closed a generator
                return
            with Scope(self._in_turn(self._calling(False, call if abandon else None))):
                pass
        if call.error and not abandon:
            raise call.error

    def settle(self) -> None:
        """Waits for a list that was left running."""
        if (call := self._unfinished) and call.left_running:
            self._wipe_keys(held_too=False)

    def wipe_if_unheld(self, key: Key) -> None:
        within_a_call = self._holder == threading.get_ident()  # whose end will see to it
        if self.slots.filled and not (key.holds or within_a_call):
            self._wipe_keys(held_too=False)

    def wipe_held_keys(self) -> None:
        if any(key.holds for key in [*self.slots.resident]):
            self._wipe_keys(held_too=True)

    def notice_reset(self) -> None:
        if self.control.was_reset():
            self._arm()

    def wipe(self) -> None:
        """Zeroes every key slot and all on-chip memory that a command can read."""
        with self.call() as call:
            call.run(self.wipe_list())
            self.slots.wipe_all()

    def wipe_list(self) -> CommandList:
        commands = CommandList()
        commands.add(Wipe(rows=self._local_rows))
        return commands

    def _arm(self) -> None:
        self.slots.forget()
        self.control.arm(self.record.address)

    def _wipe_keys(self, held_too: bool) -> None:
        if not self._fabric or self._fabric.is_ours():  # else programming has wiped them
            with Scope(self._in_turn(self._calling(False))):
                self.slots.wipe(held_too)

    def _in_turn(self, steps: Iterable[_Value]) -> Generator[_Value, None, None]:
        thread = threading.get_ident()
        if self._holder == thread:  # the inner call would wipe the outer one's keys and buffers
            raise FulguriteError("a driver cannot be called within `runner.call` or `cpu.start`")
        try:  # Ctrl-C may strike just as the lock is taken, and at the start of any Python function
            if not self._turn.acquire(True, _TURN_TIMEOUT_S):
                raise HardwareTimeoutError("another thread has held the overlay for an hour")
            self._holder = thread
            yield from steps
        finally:
            if self._holder == thread:
                self._holder = None
            try:  # noqa: SIM105
                self._turn.release()
            except RuntimeError:  # it was never ours
                pass

    def _calling(
        self, reported: bool, abandoned: Call | None = None
    ) -> Generator[Call, None, None]:
        fabric = self._fabric
        try:
            if fabric:
                fabric.take()
            if self._unfinished and not self._unfinished.left_running:
                self._unfinished.failed = True
                self._clean_up()
            try:
                if self._unfinished:
                    self._collect(self._unfinished, abandoned)
                if self.control.was_reset():
                    self._arm()
                call = self._unfinished = Call(self)
                if reported:
                    self._last = call.tally
                    for listener in listeners:
                        listener.saw_run(self, call.tally)
                yield call
                if not call.left_running:
                    if call.running:
                        call.wait()
                    call.end()
                    self._unfinished = None
            except BaseException:
                if self._unfinished:
                    self._unfinished.failed, self._unfinished.left_running = True, False
                interrupt = None
                for _ in range(MOST_INTERRUPTS):
                    try:
                        self._clean_up()
                        break
                    except FulguriteError:  # the first error is the one to tell
                        break
                    except KeyboardInterrupt as again:
                        interrupt = again
                if interrupt:
                    raise interrupt from None
                raise
        finally:
            if fabric and not (self._unfinished and self._unfinished.left_running):
                fabric.let_go()

    def _collect(self, call: Call, abandoned: Call | None) -> None:
        """Ends a call that left its list running. A fault is kept for whoever started that."""
        call.error = HardwareError("the list was stopped while another call waited", "aborted")
        try:
            if call is abandoned:
                call.failed = True
            else:
                call.wait()
                call.error = None
        except HardwareError as error:
            call.error, call.failed = error, True
        call.left_running = False
        self._clean_up()

    def _clean_up(self) -> None:
        if self._unfinished:
            self._unfinished.end()
            self._unfinished = None
