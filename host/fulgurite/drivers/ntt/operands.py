"""Arrays in DDR: as the host fills and reads them, and as a command list knows them."""

import math
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..._util import timing
from ..memory import DeviceBuffer

Residues = NDArray[np.uint64]


class Operand(NamedTuple):
    """Rows of so many bytes, such as polynomials. The address may be a list's variable."""

    address: int
    shape: tuple[int, ...]  # without the rows' own axis
    row_bytes: int

    def at(self, *index: int) -> int:
        """The address of a row, or of the first under fewer indices."""
        strides = (math.prod(self.shape[axis + 1 :]) for axis in range(len(index)))
        return self.address + self.row_bytes * sum(map(math.prod, zip(index, strides, strict=True)))

    def part(self, index: int) -> "Operand":
        """The rows at one index of the first axis."""
        return Operand(self.at(index), self.shape[1:], self.row_bytes)


class Rows:
    """An array at the start of a DMA buffer."""

    def __init__(self, buffer: DeviceBuffer, dtype: DTypeLike, shape: tuple[int, ...]) -> None:
        word = np.dtype(dtype)
        self._buffer = buffer
        self._words = buffer.array[: math.prod(shape) * word.itemsize].view(word).reshape(shape)
        self.operand = Operand(buffer.address, shape[:-1], shape[-1] * word.itemsize)

    def write(self, items: Any) -> None:
        """Fills the first axis from its start. An item's axes may be split in any way."""
        started, words = perf_counter(), self._words[: len(items)]
        if isinstance(items, np.ndarray):
            words.reshape(items.shape)[...] = items
        else:
            for row, item in zip(words, items, strict=True):
                row[...] = item
        for listener in timing.listeners:
            listener.saw_copy(timing.COPIED_IN, words.nbytes, started)
        self._buffer.flush()

    def read(self, count: int | None = None, dtype: DTypeLike = np.uint64) -> NDArray[Any]:
        """A copy of the first items."""
        self._buffer.invalidate()
        started, words = perf_counter(), self._words[:count]
        items = words.astype(dtype)
        kind = timing.COPIED_OUT if self._buffer.cacheable else timing.UNCACHED_READS
        for listener in timing.listeners:
            listener.saw_copy(kind, words.nbytes, started)
        return items
