"""The sampler hashes in the scratchpad, so a job goes through two windows there, a tile at a time.

While it works in one window, the DMA empties the other and fills it again. A list's buffer holds
the state, and then each tile's input and output.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ....commands import CommandList, variable
from ....design.platform import ROW_BYTES
from ....layouts.ckks import Digest
from ....layouts.dma import Copy
from ....layouts.scratchpad import Wipe
from ...plan import Plan
from ...runner import Runner

WORD_BYTES = 8
STATE_BYTES, STATE_ROOM = 200, 256
_MOST_WINDOW_BYTES = 4096  # the first load, the last store and the wipe overlap nothing


class Tile(NamedTuple):
    """One `digest`: some whole messages of one length, or a part of a long one."""

    block_bytes: int
    blocks: int
    output_bytes: int
    messages: int = 1
    resumes: bool = False
    saves: bool = False

    @property
    def output_stride(self) -> int:
        return self.output_bytes + -self.output_bytes % WORD_BYTES

    @property
    def read(self) -> int:
        return self.messages * self.blocks * self.block_bytes

    @property
    def written(self) -> int:
        return self.messages * self.output_stride

    @property
    def size(self) -> int:
        return self.read + self.written


def window_bytes(runner: Runner) -> int:
    return min((runner.parameters["scratchpad_kib"] * 1024 - STATE_ROOM) // 2, _MOST_WINDOW_BYTES)


def plan(runner: Runner, tiles: Sequence[Tile]) -> Plan:
    """Its one variable is the address of the `buffer`."""
    commands, window = CommandList(), window_bytes(runner)
    buffer = variable("buffer")

    def load(offset: int, local: int, size: int) -> list[Copy]:
        fields = {"source": buffer + offset, "destination": local, "row_bytes": size}
        return [Copy(**fields, destination_local=True)] if size else []

    def store(offset: int, local: int, size: int) -> list[Copy]:
        fields = {"source": local, "destination": buffer + offset, "row_bytes": size}
        return [Copy(**fields, source_local=True)] if size else []

    copies, stores = load(0, 0, STATE_BYTES * tiles[0].resumes), list[Copy]()
    offset = used = STATE_ROOM
    for index, tile in enumerate(tiles):
        local = STATE_ROOM + index % 2 * window
        for copy in (*copies, *load(offset, local, tile.read)):
            commands.add(copy)
        commands.add(_digest(tile, local), after=commands.everything())
        # With this tile started the last has ended, and its output can go.
        copies, stores = stores, store(offset + tile.read, local + tile.read, tile.written)
        offset, used = offset + tile.size, max(used, local + tile.size)
    ending = (*copies, *stores, *store(0, 0, STATE_BYTES * tiles[-1].saves))
    for command in (*ending, Wipe(rows=-(-used // ROW_BYTES))):
        commands.add(command, after=commands.everything())
    return runner.prepare(commands)


def _digest(tile: Tile, local: int) -> Digest:
    return Digest(
        rate=tile.block_bytes // WORD_BYTES,
        resumes=tile.resumes,
        saves=tile.saves,
        messages=tile.messages,
        blocks=tile.blocks,
        source=local // WORD_BYTES,
        destination=(local + tile.read) // WORD_BYTES,
        output_words=tile.output_stride // WORD_BYTES,
    )
