"""Many short messages as a few commands, each of which hashes rows of one length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...layouts.keccak import Batch
from .jobs import Job
from .sponges import Shape
from .steps import MAX_TRANSFER_BYTES, Value

# Beside a longer message or output, a command of its own costs little.
LONGEST_BYTES = 4096
_MOST_MESSAGES = (1 << Batch.FIELDS["messages"][1]) - 1


class _Rows(NamedTuple):
    shape: Shape
    pad: bool

    def commands(self, value: Value, local: bool) -> Iterator[Batch]:
        yield Batch(
            **self.shape.fields(self.pad, value, local),
            messages=value("messages"),
            source_stride=value("length"),
        )


def in_rows(
    shape: Shape, messages: dict[int, bytes], size: int, buffer_bytes: int
) -> Iterator[tuple[Sequence[int], Job]]:
    """Each job, after the places of its messages among the caller's.

    Messages of several lengths are padded here, so that few lengths remain.
    """
    lengths = set(map(len, messages.values()))
    groups: dict[int, dict[int, bytes]] = defaultdict(dict)
    if len(lengths) == 1:
        groups[min(lengths)] = messages
    else:
        paddings = {length: shape.padding(length) for length in lengths}
        for place, message in messages.items():
            row = message + paddings[len(message)]
            groups[len(row)][place] = row
    step = _Rows(shape, pad=len(lengths) == 1)
    for length, group in sorted(groups.items()):
        room = min(buffer_bytes, MAX_TRANSFER_BYTES) // max(length + size, 1)
        most = min(max(room, 1), _MOST_MESSAGES)
        places, rows = list(group), list(group.values())
        for first in range(0, len(rows), most):
            some = rows[first : first + most]
            values = {"messages": len(some), "length": length, "output_length": size}
            source = np.frombuffer(b"".join(some), np.uint8)
            yield (
                places[first : first + most],
                Job(step, values, source, len(some) * size, apart=True),
            )
