"""Plain transfers: copies in DDR, and a window on the scratchpad."""

from typing import Any

from ..commands import CommandList, variable
from ..layouts.base import Command
from ..layouts.dma import Copy
from .buffers import flat, size_of
from .call import Call
from .checks import integer, integer_within
from .plan import Plan
from .runner import Runner
from .transform import Job, transform


def _list_of(command: Command) -> CommandList:
    commands = CommandList()
    commands.add(command)
    return commands


class _Copying(Job):
    def __init__(self, runner: Runner, size: int) -> None:
        self._runner, self.size = runner, size

    def start(self, call: Call, offset: int, length: int, source: int, destination: int) -> None:
        values = {"source": source, "destination": destination, "row_bytes": length}
        call.start(self._runner.cached(Copy, self._plan, values), values)

    def _plan(self, fields: dict[str, int]) -> Plan:
        return self._runner.prepare(_list_of(Copy(**{name: variable(name) for name in fields})))


class DmaDriver:
    """Plain transfers. Other drivers overwrite the scratchpad, so keep nothing there."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def copy(self, data: Any, *, out: Any = None) -> Any:
        """Sends bytes through the DMA and back: the least that any job of this size can cost."""
        return transform(self._runner, data, out, _Copying(self._runner, size_of(data, "data")))

    def write_scratchpad(self, offset: int, data: Any) -> None:
        """Copies bytes into the scratchpad, from that byte offset on."""
        source = flat(data, "data")
        if not self._span(offset, len(source)):
            return
        with self._runner.call() as call:
            buffer = call.borrow(len(source), secret=True)
            buffer.write(source)
            copy = Copy(
                source=buffer.address,
                destination=offset,
                destination_local=True,
                row_bytes=len(source),
            )
            call.run(_list_of(copy))

    def read_scratchpad(self, offset: int = 0, size: int | None = None) -> bytes:
        """Reads to the scratchpad's end unless `size` is given."""
        size = self._span(offset, size)
        if not size:
            return b""
        with self._runner.call() as call:
            buffer = call.borrow(size, secret=True, read_back=True)
            copy = Copy(
                source=offset, source_local=True, destination=buffer.address, row_bytes=size
            )
            call.run(_list_of(copy))
            buffer.invalidate()
            return buffer.read(size)

    def _span(self, offset: int, size: int | None) -> int:
        capacity = self._runner.parameters["scratchpad_kib"] * 1024
        room = capacity - integer_within(offset, "the offset in the scratchpad", 0, capacity)
        size = room if size is None else integer(size, "size")
        if not 0 <= size <= room:
            raise ValueError(f"{size} bytes at {offset} are outside the scratchpad's {capacity:,}")
        return size
