"""One driver call: its keys, its buffers and its doorbells."""

from collections.abc import Callable, Hashable, Mapping
from time import perf_counter
from typing import Any, Protocol, TypeVar

from pynq.buffer import PynqBuffer

from .._util.timing import WAITING, timed
from ..commands import COMMAND_BYTES, CommandList
from ..errors import HardwareError
from ..layouts.platform import FAULT_MEANINGS, STATUS, Fault, KeyKind
from .control import IDLE, RECORDED, Control, Status, reset_error
from .cost import Run, Tally
from .keys import Key, KeySlots
from .memory import DeviceBuffer
from .plan import Plan
from .pool import BufferPool
from .timeline import Timeline
from .timeline.recorder import Recorder
from .waiting import abort, cancelled, raise_if_cancelled, until_idle, with_progress

MAX_COMMANDS = 1 << 19  # 32 MiB of list

_MOST_RECORDS = 256  # that wait to be added up
_Value = TypeVar("_Value")
_NO_VALUES: Mapping[str, int] = {}
_FAULT_BITS = (1 << STATUS.fields["code"][1]) - 1  # of a record's first byte


def checked_length(commands: CommandList) -> int:
    if len(commands) > MAX_COMMANDS:
        raise ValueError(f"a list holds at most {MAX_COMMANDS:,} commands")
    return len(commands)


class Owner(Protocol):
    """What a call needs of the runner that made it."""

    control: Control
    device: Any
    parameters: dict[str, int]
    max_buffer_bytes: int
    timeout: float
    pool: BufferPool
    slots: KeySlots
    record: DeviceBuffer
    timelines: list[Timeline]

    def notice_reset(self) -> None: ...
    def cached(self, shape: Hashable, build: Callable[..., _Value], *arguments: Any) -> _Value: ...
    def prepare(self, commands: CommandList) -> Plan: ...
    def wipe_list(self) -> CommandList: ...


class Call:
    """The keys, buffers and doorbells of one driver call."""

    running = failed = False
    holds_plaintext_on_chip = False
    list_is_secret = False  # its commands hold a key, so it is zeroed like a secret buffer
    stop_more: Callable[[], None] | None = None  # what else works for it, until that ends
    left_running = False  # its block has ended, and its list runs on; see `overlap`
    error: BaseException | None = None  # that ended such a list
    _list: DeviceBuffer | None = None
    _plan: Plan | None = None
    _rung: tuple[int, int, Recorder | None]  # commands, register writes

    def __init__(self, runner: Owner) -> None:
        self.runner = runner
        self.tally = Tally()
        self._keys: list[Key] = []
        self._kept: list[object] = []
        self._buffers: dict[DeviceBuffer, int] = {}  # with the bytes that may be secret

    @property
    def cost(self) -> Run:
        """Of the lists that have ended."""
        return self.tally.total(self.runner.control.unit_names)

    def load(self, key: Key) -> tuple[int, ...]:
        """Returns a slot for each of the key's parts. A held key may be there already."""
        self._keys.append(key)
        slots = self.runner.slots
        return slots.resident.get(key) or slots.load(key, self._keys)

    def load_key(self, key: bytes, kind: KeyKind) -> int:
        """Returns the key's slot, which is wiped when the call ends."""
        return self.load(Key(kind, key))[0]

    def borrow(self, size: int, *, secret: bool = False, read_back: bool = False) -> DeviceBuffer:
        """At least that many bytes, not zeroed, until the call ends. Secret ones are zeroed then.

        `read_back` says that the host will read most of them.
        """
        buffer = self.runner.pool.take(size, read_back)
        self._buffers[buffer] = size if secret else 0
        return buffer

    def declassify(self, buffer: DeviceBuffer) -> None:
        """Says that ciphertext has replaced all of a borrowed buffer's secrets."""
        self._buffers[buffer] = 0

    def buffer(self, size: int, *, secret: bool = False) -> PynqBuffer:
        """A zeroed DMA buffer that later calls reuse. A secret one is zeroed when the call ends."""
        buffer = self.borrow(size, secret=secret)
        buffer.zero(size)
        return buffer.as_pynq(size)

    def keep(self, buffer: object) -> None:
        """Keeps somebody else's buffer alive for as long as the overlay may use it."""
        self._kept.append(buffer)

    def wipe_on_failure(self) -> None:
        """Has on-chip memory wiped if the call ends before its own Wipe command."""
        self.holds_plaintext_on_chip = True

    def run(
        self,
        commands: CommandList | Plan,
        values: Mapping[str, int] = _NO_VALUES,
        part: range | None = None,
    ) -> None:
        """Runs a list, or a `part` of it, with those values for its variables."""
        self.start(commands, values, part)
        self.wait()

    def start(
        self,
        commands: CommandList | Plan,
        values: Mapping[str, int] = _NO_VALUES,
        part: range | None = None,
    ) -> None:
        """As `run`, but waits only for the list before. The call's end waits for this one."""
        if self.running:
            self.wait()
        runner = self.runner
        if isinstance(commands, Plan):
            self._plan = commands
            commands.patch(values)
            buffer, first, count = commands.buffer, 0, commands.length
        elif commands.sites:
            raise TypeError("a list with variables must go through `runner.prepare` first")
        else:
            buffer, first, count = self._staged(commands), 0, len(commands)
        if part is not None:
            if not (part.step == 1 and 0 <= part.start <= part.stop <= count):
                raise ValueError(f"{part} is no part of a list of {count:,} commands")
            first, count = part.start * COMMAND_BYTES, len(part)

        if self.failed:  # the wipe after a reset or a cancelled call must run
            runner.notice_reset()
        elif cancelled.get(None):
            raise_if_cancelled()
        recorder = None
        if runner.timelines:
            encoded = buffer.memory[first : first + count * COMMAND_BYTES].tobytes()
            recorder = Recorder(runner.control, encoded)
        self._rung = count, 0, recorder
        self.running = True
        self._rung = count, runner.control.ring(buffer.address + first, count), recorder

    def wait(self) -> None:
        """Returns once the list that was started has ended, or raises what stopped it."""
        if not self.running:
            return
        runner, started = self.runner, perf_counter()
        commands, register_writes, recorder = self._rung
        try:
            state = runner.control.poll()
            if not state & IDLE:
                state = self._sleep(commands, recorder)
        finally:
            if recorder:
                self._rung = commands, register_writes, None
                doorbell = recorder.finish()
                for timeline in runner.timelines if doorbell.states.size else ():  # or never ran
                    timeline.add(doorbell)
        self.running = False

        if not state & RECORDED:
            raise _error_of(runner.control.status())
        record = runner.record.memory.tobytes()
        self.tally.append((record, commands, register_writes, perf_counter() - started))
        if len(self.tally) > _MOST_RECORDS:
            self.tally.total(runner.control.unit_names)
        if record[0] & _FAULT_BITS:
            dispatched, word = divmod(int.from_bytes(record[:8], "little"), 1 << 32)
            raise _error_of(runner.control.decode_status(word, dispatched))

    def end(self) -> None:
        """Stops what still runs, wipes and lets go. It can be repeated.

        Until it succeeds the call keeps its buffers, which a stuck bus may yet write to.
        """
        runner = self.runner
        try:
            if self.stop_more:
                self.stop_more()
                self.stop_more = None
            if self.running:
                abort(runner.control, runner.timeout)
                self.running = False
        finally:
            if self.list_is_secret:
                self._erase_list()
            for buffer, secret_bytes in self._buffers.items():
                if secret_bytes:
                    buffer.zero(secret_bytes)
                elif self.failed:  # a dirty cache line could overwrite a later call's result
                    buffer.flush()
        runner.slots.wipe(self.failed)
        if self.failed and self.holds_plaintext_on_chip:
            self.tally = Tally()  # no part of the call's cost
            self.run(runner.wipe_list())
        buffers, self._buffers, self._kept, self._keys = self._buffers, {}, [], []
        self._list = self._plan = None
        if buffers:
            runner.pool.give_back(buffers)

    def _erase_list(self) -> None:
        if self._list:
            self._buffers[self._list] = self._list.size
        if self._plan:
            self._plan.erase()

    def _staged(self, commands: CommandList) -> DeviceBuffer:
        size = max(checked_length(commands), 1) * COMMAND_BYTES
        if self._list is None or self._list.size < size:
            if self._list:
                if self.list_is_secret:
                    self._list.zero(self._list.size)
                self._buffers.pop(self._list, None)
            self._list = self.borrow(size)
        self._list.write(bytes(commands))
        return self._list

    @timed(WAITING)
    def _sleep(self, commands: int, recorder: Recorder | None) -> int:
        runner, sleep = self.runner, not (recorder and recorder.needs_polling)
        polls = until_idle(runner.control, runner.timeout, "the overlay made no progress", sleep)
        for _ in with_progress(polls, commands):
            if recorder:
                recorder.sample()
            if not self.failed:
                raise_if_cancelled()
        return runner.control.poll()


def _error_of(status: Status) -> HardwareError:
    if status.fault == Fault.NONE:  # only a reset ends a list with no record and no fault
        return reset_error()
    return HardwareError(
        f"the overlay stopped: {FAULT_MEANINGS[status.fault]} ({status})", status.fault.name.lower()
    )
