"""Between the host's arrays and DMA buffers. Under a key, only ciphertext crosses."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..buffers import Bytes
from ..memory import DeviceBuffer
from ..runner import Runner
from .chip import SECTOR_BYTES
from .cipher import HostKey, fresh_tweak
from .layers import Integers
from .tensors import TensorLayout


class Spot(NamedTuple):
    """Where some sectors start in DDR, and the first one's tweak."""

    buffer: DeviceBuffer
    tweak: int = 0
    offset: int = 0

    def name(self, region: str, values: dict[str, int]) -> None:
        """Makes it that region of a list."""
        values[region] = self.buffer.address + self.offset
        values[region + " tweak"] = self.tweak

    def put(self, layout: TensorLayout, images: Integers, key: HostKey | None) -> None:
        """From (N, C, H, W). After the last one comes the buffer's `flush`."""
        size = len(images) * layout.size
        if key is None and self.buffer.cacheable:
            return self.buffer.write_with(partial(layout.pack, images), size, self.offset)
        data = np.zeros(size, np.uint8)  # scattered accesses to uncached memory are slow
        layout.pack(images, data)
        if key is not None:
            data = key.encrypt(data, self.tweak, layout.sector_size)
        return self.buffer.write(data, self.offset)

    def get(self, layout: TensorLayout, out: Integers, key: HostKey | None) -> None:
        """Into (N, C, H, W). Before the first one comes the buffer's `invalidate`."""
        size = len(out) * layout.size
        if key is None and self.buffer.cacheable:
            return self.buffer.read_with(partial(layout.unpack, out), size, self.offset)
        return layout.unpack(out, self.read(size, layout.sector_size, key))

    def read(self, size: int, sector_size: int, key: HostKey | None) -> Bytes:
        data = np.frombuffer(self.buffer.read(size, self.offset), np.uint8)
        return data if key is None else key.decrypt(data, self.tweak, sector_size)


def placed(runner: Runner, constants: Sequence[Bytes], key: HostKey | None) -> Spot:
    """Sectors of filters and tables, one after the other in a buffer of their own."""
    spot = Spot(runner.device_buffer(sum(each.size for each in constants)), fresh_tweak())
    offset = 0
    for each in constants:
        data = each.reshape(-1)
        if key is not None:
            data = key.encrypt(data, spot.tweak + offset // SECTOR_BYTES, SECTOR_BYTES)
        spot.buffer.write(data, offset)
        offset += data.size
    return spot
