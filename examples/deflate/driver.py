"""`ol.deflate`: compresses a block at a time, while the host moves the blocks around it."""

import io
import struct
from typing import Any

from fulgurite.drivers.aes.keys import AesKey
from fulgurite.drivers.buffers import flat, is_dma_buffer, sixteen_bytes
from fulgurite.drivers.call import Call
from fulgurite.drivers.memory import flush
from fulgurite.drivers.runner import Runner

from .lists import LINE_BYTES, MOST_GROWTH, places_for, plan_block

_RECEIPT = struct.Struct("<II")  # the address after the result, and the checksum so far


class DeflateDriver:
    """Data is any contiguous buffer, and a result is bytes. Its length and the call's time depend
    on the data, so neither is secret.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def compress(self, data: Any, *, raw: bool = False) -> bytes:
        """A zlib stream, or with `raw` bare DEFLATE, which zlib reads with `wbits=-15`."""
        flat(data, "data")
        return self._runner.perform(_compress, data, bool(raw), None, 0)

    def compress_and_encrypt(
        self, data: Any, key: Any, counter: Any, *, raw: bool = False
    ) -> bytes:
        """`ol.aes.ctr(key).encrypt(compress(data), counter)`, with the step between on chip.

        Never use a counter value twice under one key. The call takes one for each 16 bytes of
        its result.
        """
        if "aes_stages" not in self._runner.parameters:
            raise ValueError("to encrypt, the overlay needs the engine aes")
        flat(data, "data")
        first = int.from_bytes(sixteen_bytes(counter, "counter"), "big")
        return self._runner.perform(_compress, data, bool(raw), AesKey(key), first)


class _Blocks:
    """The data's blocks where the overlay can read them: in place, or in three buffers in turn."""

    def __init__(self, call: Call, data: Any, block_bytes: int) -> None:
        self._data, self._block_bytes = flat(data, "data"), block_bytes
        self.count = max(-(-len(self._data) // block_bytes), 1)
        self._buffers = []
        if is_dma_buffer(data, call.runner.device):
            self._address = int(data.device_address)
            call.keep(data)
            flush(data)
        else:
            self._buffers = [call.borrow(block_bytes, secret=True) for _ in range(self.count)[:3]]

    def __getitem__(self, index: int) -> memoryview:
        return self._data[index * self._block_bytes : (index + 1) * self._block_bytes]

    def stage(self, index: int) -> None:
        if self._buffers and index < self.count:
            self._buffers[index % 3].write(self[index])
            self._buffers[index % 3].flush()

    def address(self, index: int) -> int:
        if self._buffers:
            return self._buffers[index % 3].address
        return self._address + index * self._block_bytes


def _compress(call: Call, data: Any, raw: bool, key: AesKey | None, counter: int) -> bytes:
    runner, encrypts = call.runner, key is not None
    places = places_for(len(flat(data, "data")), runner.parameters["scratchpad_kib"] << 10)
    blocks = _Blocks(call, data, places.block_bytes)
    result_bytes = 2 * LINE_BYTES + places.block_bytes + MOST_GROWTH
    results = [
        call.borrow(result_bytes, secret=True, read_back=True) for _ in range(blocks.count)[:2]
    ]
    values = {"receipt": places.receipt, "rows": places.rows, "trailer": not raw, "checksum": 1}
    if key is not None:
        values["key_slot"] = key.load(call)
        call.wipe_on_failure()

    def describe(prefix: str, index: int) -> None:
        values[f"{prefix}address"] = blocks.address(index)
        values[f"{prefix}source"] = places.inputs[index % len(places.inputs)]
        values[f"{prefix}length"] = len(blocks[index])

    stream, total, made, skip = io.BytesIO(), 0, 0, 0
    blocks.stage(0)
    blocks.stage(1)
    for index in range(blocks.count):
        result, earlier = results[index % 2], (made, LINE_BYTES + skip)
        # A block starts within a line where the stream does, so that it meets the right key stream.
        lines, skip = divmod(total, LINE_BYTES)
        describe("", index)
        if not (last := index == blocks.count - 1):
            describe("next ", index + 1)
        values |= {
            "header": index == 0 and not raw,
            "destination": places.output + skip,
            "result": result.address,
            "room": skip + values["length"] + MOST_GROWTH,
            "counter": counter + lines,
        }
        shape = index == 0 and values["length"] > 0, last, encrypts
        call.start(runner.cached((plan_block, shape), plan_block, runner, *shape), values)
        if index:
            results[1 - index % 2].hand_to(stream, *earlier)
        blocks.stage(index + 2)
        call.wait()
        result.invalidate()
        end, values["checksum"] = _RECEIPT.unpack(result.read(_RECEIPT.size))
        made = end - values["destination"]
        total += made
    result.hand_to(stream, made, LINE_BYTES + skip)
    return stream.getvalue()
