"""Pads messages, cuts them into tiles, and runs those."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ...buffers import PIECE_BYTES, Bytes, checked_output, flat, is_dma_buffer
from ...call import Call
from ...keccak import checks
from ...keccak.hashes import Hasher
from ...keccak.sponges import FULL_ROUNDS, Shape
from ...memory import DeviceBuffer
from . import tiles
from .tiles import STATE_BYTES, STATE_ROOM, WORD_BYTES, Tile

_BLOCK_BYTES = range(72, 169, WORD_BYTES)  # from SHA3-512's to SHAKE128's

_Sink = Callable[[bytes], object]


class _Work(NamedTuple):
    tile: Tile
    data: Any = b""
    sink: _Sink | None = None  # takes the tile's output


class SamplerHasher(Hasher):
    def one(
        self,
        shape: Shape,
        data: Any,
        length: Any,
        out: Any = None,
        start: bytes | None = None,
        head: bytes = b"",
    ) -> Any:
        message, size = flat(data, "data"), checks.output_length(length)
        target = None if out is None else checked_output(out, size)
        if head:
            message = memoryview(head + message)
        result = io.BytesIO()
        self._run(shape, self._message(shape, message, size, result.write, bool(start)), start)
        if target is None:
            return result.getvalue()
        target[:] = np.frombuffer(result.getbuffer(), np.uint8)
        if is_dma_buffer(target):
            target.flush()  # type: ignore[attr-defined]
        return out

    def many(self, shape: Shape, messages: Iterable[Any], length: Any) -> list[bytes]:
        size = checks.output_length(length)
        # Copies, since a generator may fill the same buffer again.
        texts = [
            each if type(each) is bytes else bytes(flat(each, "each message")) for each in messages
        ]
        outputs = [b""] * len(texts)
        long: dict[int, io.BytesIO] = {}

        def deliver(places: Sequence[int], stride: int, output: bytes) -> None:
            for start, place in zip(range(0, len(output), stride), places, strict=True):
                outputs[place] = output[start : start + size]

        def works() -> Iterator[_Work]:
            for blocks, alike in _by_blocks(texts, shape.block_bytes).items():
                tile = Tile(shape.block_bytes, blocks, size + -size % WORD_BYTES)
                if step := tiles.window_bytes(self._runner) // tile.size:
                    for places in (alike[at : at + step] for at in range(0, len(alike), step)):
                        padded = b"".join(
                            texts[at] + shape.padding(len(texts[at])) for at in places
                        )
                        sink = partial(deliver, places, tile.output_stride)
                        yield _Work(tile._replace(messages=len(places)), padded, sink)
                    continue
                for place in alike:
                    long[place] = io.BytesIO()
                    yield from self._message(
                        shape, memoryview(texts[place]), size, long[place].write
                    )

        self._run(shape, works() if size else ())
        for place, result in long.items():
            outputs[place] = result.getvalue()
        return outputs

    def absorb(self, shape: Shape, parts: Sequence[Bytes], start: bytes | None) -> bytes:
        works = (work for part in parts for work in self._blocks(shape, flat(part, "data"), True))
        return self._run(shape, works, start or bytes(STATE_BYTES))

    def _blocks(self, shape: Shape, data: memoryview, resumes: bool) -> Iterator[_Work]:
        block = shape.block_bytes
        step = tiles.window_bytes(self._runner) // block * block
        for start in range(0, len(data), step):
            part = data[start : start + step]
            yield _Work(Tile(block, len(part) // block, 0, 1, resumes or start > 0, True), part)

    def _message(
        self, shape: Shape, message: memoryview, size: int, sink: _Sink, resumes: bool = False
    ) -> Iterator[_Work]:
        """The last blocks share a tile with the first output. Each has up to half a window."""
        if not size:
            return
        block = shape.block_bytes
        half = tiles.window_bytes(self._runner) // 2 // block * block
        body = len(message) // half * half
        yield from self._blocks(shape, message[:body], resumes)
        tail = bytes(message[body:]) + shape.padding(len(message))
        for start in range(0, size, half):
            data, later = b"" if start else tail, resumes or body > 0 or start > 0
            tile = Tile(
                block, len(data) // block, min(size - start, half), 1, later, start + half < size
            )
            yield _Work(tile, data, sink)

    def _run(self, shape: Shape, works: Iterable[_Work], state: bytes | None = None) -> bytes:
        """Gives the state that the last tile saved."""
        is_full = (shape.width, shape.rounds) == (1600, FULL_ROUNDS[1600])
        if not is_full or shape.block_bytes not in _BLOCK_BYTES:
            raise ValueError(
                "this overlay has only Keccak-f[1600] with all its rounds, at rates of 576 to 1344 "
                "bits in steps of 64; other sponges are on `crypto` and `full`"
            )
        most = min(PIECE_BYTES, self._runner.max_buffer_bytes)
        state, buffer, room = state or b"", None, 0
        with self._runner.call() as call:
            call.wipe_on_failure()
            for listed, size in _in_lists(works, most):
                if buffer is None or room < size:  # only the bytes asked for are zeroed later
                    room = size if buffer is None else max(size, most)
                    buffer = call.borrow(room, secret=True, read_back=True)
                state = self._run_list(call, buffer, listed, state)
        return state

    def _run_list(
        self, call: Call, buffer: DeviceBuffer, works: list[_Work], state: bytes
    ) -> bytes:
        shapes = tuple(work.tile for work in works)
        starts = list(accumulate((tile.size for tile in shapes[:-1]), initial=STATE_ROOM))
        buffer.write(state)
        for work, start in zip(works, starts, strict=True):
            buffer.write(work.data, start)
        buffer.flush()
        plan = self._runner.cached((Tile, shapes), tiles.plan, self._runner, shapes)
        call.run(plan, {"buffer": buffer.address})
        buffer.invalidate()
        for (tile, _, sink), start in zip(works, starts, strict=True):
            if sink:
                sink(buffer.read(tile.messages * tile.output_bytes, start + tile.read))
        return buffer.read(STATE_BYTES) if shapes[-1].saves else b""


def _by_blocks(messages: Sequence[bytes], block_bytes: int) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for place, message in enumerate(messages):
        groups.setdefault(len(message) // block_bytes + 1, []).append(place)
    return groups


def _in_lists(works: Iterable[_Work], most: int) -> Iterator[tuple[list[_Work], int]]:
    """Each with the bytes of its buffer."""
    listed: list[_Work] = []
    size = STATE_ROOM
    for work in works:
        if listed and size + work.tile.size > most:
            yield listed, size
            listed, size = [], STATE_ROOM
        listed.append(work)
        size += work.tile.size
    if listed:
        yield listed, size
