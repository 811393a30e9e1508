"""A board's one FPGA, which belongs to the overlay and the process that programmed it last."""

import fcntl
import os
import time
import weakref
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

from pynq import Device
from pynq.pl_server import global_state

from .._util.scopes import scope
from ..errors import FulguriteError, HardwareTimeoutError

LOCK = Path("/run/fulgurite.lock")  # it names the owner
LOCK_TIMEOUT_S = 60
_RETRY_S = 0.01


class Fabric:
    """One overlay's hold on it. Under another bitstream, one register read can hang Linux.

    Its lock file stays open, so a call costs four system calls: lock, read, stat and unlock.
    """

    def __init__(self, device: Device) -> None:
        self._device = device
        self._timestamp, self._name, self._forked = "", str(os.getpid()).encode(), False
        self._written: dict[str, int] = {}
        self._lock = os.open(LOCK, os.O_RDWR | os.O_CREAT, 0o644)
        self._close = weakref.finalize(self, os.close, self._lock)
        self._close.atexit = False  # a stream that is still open ends after that
        # No Python function, at whose start Ctrl-C could strike.
        self.let_go: Callable[[], object] = partial(fcntl.flock, self._lock, fcntl.LOCK_UN)
        self.freed = False
        _open.add(self)

    @scope
    def programming(self) -> Generator[None, None, None]:
        """Waits for the owner's call to end, and takes the FPGA over."""
        self._check_process()
        try:
            self._wait_for_lock()
            os.pwrite(self._lock, self._name, 0)
            os.ftruncate(self._lock, len(self._name))
            self._timestamp = ""
            yield
            self._timestamp, self.freed = self._device.timestamp, False
            # pynq rewrites this for each bitstream that differs from the last.
            records = Path(global_state.STATE_DIR).glob("global_pl_state*.json")
            self._written = {str(path): path.stat().st_mtime_ns for path in records}
        finally:
            self.let_go()

    def take(self) -> None:
        """Keeps others from programming it, until `let_go`."""
        self._check_process()
        if not _try_to_lock(self._lock):
            self._check()  # an overlay that has lost it need not wait to be told
            self._wait_for_lock()
        self._check()

    def is_ours(self) -> bool:
        return not (self._forked or self._why_lost())

    def leave_to_parent(self) -> None:
        """In a forked child, whose copy of the file would keep the parent's lock alive."""
        self._close()
        self._forked, self.let_go = True, lambda: None

    def _wait_for_lock(self) -> None:
        """Linux takes the lock from a process that dies."""
        deadline = time.monotonic() + LOCK_TIMEOUT_S
        while not _try_to_lock(self._lock):
            if time.monotonic() > deadline:
                raise HardwareTimeoutError(
                    f"process {LOCK.read_text()} has not let go of the FPGA in "
                    f"{LOCK_TIMEOUT_S:g} s: let its call or stream end, or stop that program"
                )
            time.sleep(_RETRY_S)

    def _check_process(self) -> None:
        if self._forked:  # the two would share their DMA buffers
            raise FulguriteError("a forked process cannot use its parent's overlay: load it again")

    def _check(self) -> None:
        if cause := self._why_lost():
            raise FulguriteError(f"{cause}: load it again, or call its `download()`")

    def _why_lost(self) -> str:
        if self.freed:
            return "this overlay has been freed"
        if self._device.timestamp != self._timestamp:
            return "a board holds one overlay at a time, and another has been loaded since"
        if self._programmed_elsewhere():
            return "another notebook or program has put its own bitstream into the FPGA"
        return ""

    def _programmed_elsewhere(self) -> bool:
        if os.pread(self._lock, 16, 0) != self._name:
            return True
        try:
            for path, then in self._written.items():
                if os.stat(path).st_mtime_ns != then:  # noqa: PTH116
                    return True
        except FileNotFoundError:  # `PL.reset()` removes it, and leaves the FPGA as it is
            pass
        return False


def _try_to_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _after_fork() -> None:
    for fabric in _open:
        fabric.leave_to_parent()


_open: weakref.WeakSet[Fabric] = weakref.WeakSet()
os.register_at_fork(after_in_child=_after_fork)
