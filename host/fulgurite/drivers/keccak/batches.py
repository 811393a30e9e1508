"""Many short messages as a few commands, each of which hashes rows of one length."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...layouts.keccak import Batch
from ..buffers import Bytes
from .jobs import MAX_TRANSFER_BYTES, Addresses, Job, Operand
from .sponges import Shape

# Beside a longer message or output, a command of its own costs little.
LONGEST_BYTES = 4096
_MOST_MESSAGES = (1 << Batch.FIELDS["messages"][1]) - 1


@dataclass(frozen=True)
class Rows:
    """One command's messages: their places among the caller's, and room for their outputs."""

    places: Sequence[int]
    outputs: Bytes
    job: Job


def in_rows(
    shape: Shape, messages: Mapping[int, bytes], size: int, buffer_bytes: int
) -> Iterator[Rows]:
    """Messages of several lengths are padded here, so that few lengths remain."""
    ragged = len(set(map(len, messages.values()))) > 1
    groups: dict[int, dict[int, bytes]] = defaultdict(dict)
    for place, message in messages.items():
        row = message + shape.padding(len(message)) if ragged else message
        groups[len(row)][place] = row
    for length, group in groups.items():
        room = min(buffer_bytes, MAX_TRANSFER_BYTES) // max(length + size, 1)
        step = min(max(room, 1), _MOST_MESSAGES)
        places, rows = list(group), list(group.values())
        for first in range(0, len(rows), step):
            some = rows[first : first + step]
            source = np.frombuffer(b"".join(some), np.uint8)
            outputs = np.empty(len(some) * size, np.uint8)
            command = partial(_command, shape, len(some), length, size, not ragged)
            job = Job((Operand(source), Operand(target=outputs)), command)
            yield Rows(places[first : first + step], outputs, job)


def _command(
    shape: Shape, count: int, length: int, size: int, pad: bool, rows: Addresses, outputs: Addresses
) -> Iterator[Batch]:
    yield Batch(
        wide=shape.width == 1600,
        rate=shape.block_bytes,
        rounds=shape.rounds,
        suffix=shape.suffix if pad else 0,
        messages=count,
        source_local=rows.local,
        source=rows.source,
        source_stride=length,
        length=length,
        destination_local=outputs.local,
        destination=outputs.destination,
        output_length=size,
    )
