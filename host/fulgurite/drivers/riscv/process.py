"""A program while it runs, and the console between it and the host."""

from collections.abc import Callable

from ...errors import FulguriteError
from ..buffers import as_bytes
from ..checks import integer_within
from ..waiting import raise_if_cancelled
from .core import MOST_CYCLES, POLL_CYCLES, USUAL_CYCLES, Core
from .errors import ProgramRun

_MOST_UNSENT_BYTES = 16 << 20
_LONGEST_READ_CYCLES = 1 << 20
_KEPT_BYTES = 4096


class Process:
    """A running program, from `ol.cpu.start`. In a simulator, time passes only as you call it."""

    def __init__(self, core: Core, timeout: float, finish: Callable[[bytes], ProgramRun]) -> None:
        self._core: Core | None = core
        self._timeout, self._finish = timeout, finish
        self._last_read = b""

    @property
    def running(self) -> bool:
        """False once the program has ended. `wait` says how it did."""
        return self._core is not None and self._core.is_busy()

    @property
    def cycles(self) -> int:
        """Clocks since it started."""
        return self._open().cycles()

    @property
    def unsent(self) -> int:
        """Bytes from `write` that still wait on the host, for room in the console."""
        return len(self._open().unsent)

    def write(self, data: bytes) -> None:
        """Sends bytes to the console. Those that have no room yet follow in `read` or `wait`."""
        core, view = self._open(), as_bytes(data, "data")
        if len(core.unsent) + view.size > _MOST_UNSENT_BYTES:
            raise ValueError(f"at most {_MOST_UNSENT_BYTES >> 20} MiB may wait for the program")
        core.unsent += view.tobytes()
        core.send()

    def read(self, cycles: int = POLL_CYCLES) -> bytes:
        """Lets about that many clocks pass, and returns what was printed since the last read."""
        core, cycles = self._open(), integer_within(cycles, "cycles", 0, _LONGEST_READ_CYCLES)
        raise_if_cancelled()
        if core.is_busy():
            core.idle(cycles, self._timeout)
        printed = core.printed()
        self._last_read = (self._last_read + printed)[-_KEPT_BYTES:]
        return printed

    def wait(self, max_cycles: int = USUAL_CYCLES) -> ProgramRun:
        """Ends as `ol.cpu.run` does, within about `max_cycles` more clocks.

        Of the output that was read, `stdout` has the last 4 KiB.
        """
        max_cycles = integer_within(max_cycles, "max_cycles", 1, MOST_CYCLES)
        printed = self._open().wait(self._timeout, cycles=max_cycles)
        self.close()
        return self._finish(self._last_read + printed)

    def close(self) -> None:
        """Lets go of the core. The end of the `with` block stops a program that still runs."""
        self._core = None

    def _open(self) -> Core:
        if self._core is None:
            raise FulguriteError("the program has been waited for, or its `with` block has ended")
        return self._core
