"""Where a stream's blocks lie in the scratchpad, and the command list for one block."""

from typing import NamedTuple

from fulgurite.commands import variable
from fulgurite.drivers.plan import Plan
from fulgurite.drivers.runner import Runner
from fulgurite.layouts.aes import Ctr
from fulgurite.layouts.dma import Copy
from fulgurite.layouts.scratchpad import Wipe

from .layout import Compress

LONGEST_BLOCK = 65535  # that DEFLATE can store
LINE_BYTES = 16
ROW_BYTES = 64
MOST_GROWTH = 2 + 5 + 4  # zlib's header, a stored block's, and the checksum
_OUTPUT_SLACK = 64  # the receipt's line, a start within a line, and the engine's 24 bytes


class Places(NamedTuple):
    """Blocks take turns at the inputs. The receipt's line lies just before the output."""

    block_bytes: int
    inputs: tuple[int, ...]
    receipt: int
    rows: int  # of the scratchpad, in all

    @property
    def output(self) -> int:
        return self.receipt + LINE_BYTES


def places_for(size: int, scratchpad_bytes: int) -> Places:
    third = (scratchpad_bytes - _OUTPUT_SLACK) // 3 // LINE_BYTES * LINE_BYTES
    block_bytes = min(max(size, 1), LONGEST_BLOCK, third)
    stride = block_bytes + -block_bytes % LINE_BYTES
    inputs = (0, stride) if size > block_bytes else (0,)
    receipt = len(inputs) * stride
    return Places(block_bytes, inputs, receipt, -(-(receipt + stride + _OUTPUT_SLACK) // ROW_BYTES))


def _load(prefix: str) -> Copy:
    return Copy(
        source=variable(f"{prefix}address"),
        destination=variable(f"{prefix}source"),
        destination_local=1,
        row_bytes=variable(f"{prefix}length"),
    )


def plan_block(runner: Runner, loads: bool, last: bool, encrypts: bool) -> Plan:
    """The next block comes in while this one is compressed; one that `loads` must fetch itself.

    A list cannot know the result's length, so it moves out as much as a stored block would take.
    """
    commands = runner.command_list()
    loaded = commands.add(_load("")) if loads else None
    fields = "header", "trailer", "source", "destination", "receipt", "length", "checksum"
    compress = Compress(last=last, **{name: variable(name) for name in fields})
    compressed = commands.add(compress, after=[loaded])
    if not last:
        commands.add(_load("next "))

    receipt, result, room = variable("receipt"), variable("result"), variable("room")
    moved = LINE_BYTES if encrypts else room + LINE_BYTES
    store = Copy(source=receipt, source_local=1, destination=result, row_bytes=moved)
    commands.add(store, after=[compressed])
    if encrypts:
        encrypt = Ctr(
            source=receipt + LINE_BYTES,
            source_local=1,
            destination=result + LINE_BYTES,
            row_bytes=room,
            key_slot=variable("key_slot"),
            counter=variable("counter"),
        )
        encrypted = commands.add(encrypt)
        if last:
            commands.add(Wipe(rows=variable("rows")), after=[encrypted])
    return runner.prepare(commands)
