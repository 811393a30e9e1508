"""A long hash in pieces. The host fills one buffer while the overlay works in the other."""

import io
from collections.abc import Sequence
from typing import Any

from ..buffers import Bytes, is_dma_buffer
from ..call import Call
from ..memory import DeviceBuffer
from ..runner import Runner
from ..transform import PIECE_BYTES
from . import steps
from .jobs import address_of
from .sponges import Hashing, Shape

_STATE_ROOM = 256


class Pieces:
    """Between lists, the state waits in DDR. Later messages of the call use the same buffers."""

    def __init__(self, call: Call, runner: Runner, shape: Shape) -> None:
        self._call, self._runner, self._shape = call, runner, shape
        self._buffers: dict[tuple[object, int], DeviceBuffer] = {}

    def absorb(self, parts: Sequence[Bytes], start: bytes | None) -> bytes:
        """Takes whole blocks, and gives the state after them."""
        chunks, state = (
            [chunk for part in parts for chunk in self._chunks(part)],
            self._state(start),
        )
        for index, chunk in enumerate(chunks):
            step = Hashing(self._shape, pad=False, load=bool(index or start), save=True)
            self._start(index, step, chunk)
        self._call.wait()
        return state.read(self._shape.width // 8)

    def finish(self, data: Bytes, size: int, target: Any, start: bytes | None) -> bytes:
        """Ends a message. Its output goes into `target`, or with none is returned."""
        chunks, address = self._chunks(data), self._direct(target)
        most = self._most_bytes(address)
        spans = [range(at, min(at + most, size)) for at in range(0, size, most)] or [range(0)]
        padded, last = len(chunks) - 1, len(chunks) + len(spans) - 2
        if start:
            self._state(start)
        # CPython's BytesIO writes into these very bytes, and gives them up without a copy.
        result = io.BytesIO(bytes(size if target is None else 0))

        def empty(buffer: DeviceBuffer, span: range) -> None:
            if span and address is None:
                buffer.invalidate()
                sink = result if target is None else target[span.start : span.stop]
                buffer.hand_to(sink, len(span))

        running = None
        for index in range(last + 1):
            step = Hashing(self._shape, index == padded, bool(index or start), index < last)
            span = spans[index - padded] if index >= padded else range(0)
            chunk = chunks[index] if index <= padded else data[:0]
            at = None if address is None else address + span.start
            ended, running = running, (self._start(index, step, chunk, len(span), at), span)
            if ended:
                empty(*ended)
        self._call.wait()
        if running:
            empty(*running)
        if address is not None:
            target.invalidate()
        elif is_dma_buffer(target):
            target.flush()  # it is out of this overlay's reach
        return result.getvalue()

    def _start(
        self, index: int, step: Hashing, chunk: Bytes, size: int = 0, destination: int | None = None
    ) -> DeviceBuffer:
        source = address_of(chunk, self._runner.device)
        read, written = chunk.size if source is None else 0, size if destination is None else 0
        buffer = self._buffer(index % 2, max(read, written), read_back=4 * written > read)
        if read:
            buffer.write(chunk)
            buffer.flush()
        values = {
            "source": buffer.address if source is None else source,
            "destination": buffer.address if destination is None else destination,
            "length": chunk.size,
            "output_length": size,
        }
        if step.load or step.save:
            values["state"] = self._state(None).address
        steps.start(self._call, self._runner, step, values)
        return buffer

    def _buffer(self, use: object, size: int, read_back: bool = False) -> DeviceBuffer:
        # Only the bytes that were asked for are zeroed, so a buffer serves no longer piece.
        room = min(
            (room for kind, room in self._buffers if kind == use and room >= size), default=size
        )
        if (use, room) not in self._buffers:
            self._buffers[use, room] = self._call.borrow(room, secret=True, read_back=read_back)
        return self._buffers[use, room]

    def _state(self, start: bytes | None) -> DeviceBuffer:
        buffer = self._buffer("state", self._shape.width // 8)
        if start:
            buffer.write(start)
        return buffer

    def _direct(self, side: Any) -> int | None:
        address = address_of(side, self._runner.device)
        if address is not None:
            self._call.keep(side)
            side.flush()  # for a target too: a dirty cache line could later overwrite the result
        return address

    def _most_bytes(self, address: int | None) -> int:
        most = PIECE_BYTES if address is None else steps.MAX_TRANSFER_BYTES
        block = self._shape.block_bytes
        return max(min(self._runner.max_buffer_bytes - _STATE_ROOM, most) // block, 1) * block

    def _chunks(self, data: Bytes) -> list[Bytes]:
        """At least one. All but the last are whole blocks."""
        most = self._most_bytes(self._direct(data))
        return [data[at : at + most] for at in range(0, data.size, most)] or [data]
