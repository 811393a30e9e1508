"""The modes' command lists. Each is built once; a call patches its addresses, lengths and keys."""

from collections.abc import Iterable
from typing import Any

from ...commands import CommandList, variable
from ...layouts.aes import Ctr, Round, Xts
from ...layouts.base import Command
from ..call import Call
from ..keys import Key
from ..plan import Plan
from ..transform import Job
from .sectors import BLOCK_BYTES, Sectors


class Blocks(Job):
    """A command with those fields, over data that can be cut between any two blocks."""

    block_bytes = BLOCK_BYTES

    def __init__(self, size: int, kind: type[Command], key: Key | None, **fields: int) -> None:
        self.size, self._kind, self._key, self._fields = size, kind, key, fields

    def start(self, call: Call, offset: int, length: int, source: int, destination: int) -> None:
        values = {"source": source, "destination": destination, "row_bytes": length, **self._fields}
        if self._key:
            (values["key_slot"],) = call.load(self._key)
        if self._kind is Ctr:
            values["counter"] += offset // BLOCK_BYTES
        elif self._kind is Round:
            call.list_is_secret = True
        call.start(call.runner.pool.cached(self._kind, self._plan, call, values), values)

    def _plan(self, call: Call, fields: Iterable[str]) -> Plan:
        commands = CommandList()
        commands.add(self._kind(**{name: variable(name) for name in fields}))
        return call.runner.prepare(commands)


class Units(Sectors, Job):
    """XTS or XEX: a command for a piece's units, and another for a last one of another size."""

    def __init__(
        self,
        size: int,
        sector: Any,
        sector_size: Any,
        numbering: Any,
        kind: type[Command],
        key: Key,
        decrypt: bool,
    ) -> None:
        Sectors.__init__(self, size, sector, sector_size, numbering)
        self._kind, self._key, self.result_is_secret = kind, key, decrypt

    def start(self, call: Call, offset: int, length: int, source: int, destination: int) -> None:
        tweak, unit_bytes, rows, last_bytes = self.rows(offset, length)
        slots = call.load(self._key)
        values = {
            "source": source,
            "destination": destination,
            "row_bytes": unit_bytes,
            "rows": rows,
            "tweak": tweak,
            "key_slot": slots[0],
            "tweak_slot": slots[-1],
        }
        if last_bytes:
            values["last source"] = source + length - last_bytes
            values["last destination"] = destination + length - last_bytes
            values["last row_bytes"], values["last tweak"] = last_bytes, tweak + rows * self.step
        shape = self._kind, self.result_is_secret, not last_bytes, self.step
        call.start(call.runner.pool.cached(shape, self._plan, call, bool(last_bytes)), values)

    def _plan(self, call: Call, odd_last: bool) -> Plan:
        slots = ("key_slot", "tweak_slot") if self._kind is Xts else ("key_slot",)
        shared = {"decrypt": self.result_is_secret, "tweak_step": self.step}
        shared |= {name: variable(name) for name in slots}

        def own(prefix: str) -> dict[str, int]:
            names = "source", "destination", "row_bytes", "tweak"
            return {name: variable(prefix + name) for name in names}

        strides = dict.fromkeys(("source_stride", "destination_stride"), variable("row_bytes"))
        commands = CommandList()
        commands.add(self._kind(**shared, **own(""), **strides, **{"rows": variable("rows")}))
        if odd_last:
            commands.add(self._kind(**shared, **own("last ")))
        return call.runner.prepare(commands)
