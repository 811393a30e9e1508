"""Filters and images for the block `conv2d`, with results from NumPy's exact integers."""

from collections.abc import Mapping
from functools import partial
from random import Random

import numpy as np

from ...blocks import Conv2d
from ...design.blocks.conv2d import MAX_HEIGHT, Layer
from ...layouts import ip
from .. import oracles
from ..dice import with_extremes
from . import BlockChecks, Rate
from .script import REFUSED, Script


class _Traffic:
    def __init__(self, parameters: Mapping[str, int], dice: Random) -> None:
        self.layer, self.block = Layer(**parameters), Conv2d(**parameters)
        self.script, self._rng = Script(), np.random.default_rng(dice.getrandbits(32))
        self._size, self._relu = (0, 0), False
        self._signed = partial(with_extremes, self._rng)

    def new_filters(self) -> bytes:
        layer = self.layer
        bits, count = layer.weight_bits, layer.filters
        self._w = self._signed(bits, count, layer.channels, layer.side, layer.side)
        is_usual = np.arange(count) % 5 != 4  # the others reach the ends of both ranges
        self._bias = np.where(is_usual, self._signed(bits + 16, count), self._signed(47, count))
        usual_shift = bits + layer.taps.bit_length() // 2
        self._shift = np.where(is_usual, usual_shift, self._rng.integers(64, size=count))
        return self.block.pack_filters(self._w, self._bias, self._shift).tobytes()

    def load(self, *packets: bytes) -> None:
        self.script.write(ip.LOAD_FILTERS, 1)
        for packet in packets:
            self.script.send(packet)
        self.script.write(ip.LOAD_FILTERS, 0)

    def resize(self, rows: int, columns: int, relu: bool = False) -> None:
        """To the largest image with about so many results each way."""
        layer = self.layer
        height, width = (
            max(layer.least_size, count * layer.stride + layer.side - 2 * layer.padding - 1)
            for count in (rows, columns)
        )
        self._size, self._relu = (height, min(width, layer.max_width)), relu
        for register, value in zip(
            (ip.HEIGHT, ip.WIDTH, ip.RELU), (*self._size, relu), strict=True
        ):
            self.script.write(register, int(value))

    def image(self) -> tuple[bytes, bytes]:
        """A packet and its result."""
        layer = self.layer
        x = self._signed(16, layer.channels, *self._size).astype(np.int16)
        y = oracles.conv2d(
            x, self._w, self._bias, self._shift, layer.stride, layer.padding, relu=self._relu
        )
        result = np.zeros(self.block.result_shape(*self._size), "<i2")
        result[:, :, : layer.filters] = np.moveaxis(y, 0, 2)
        return self.block.pack_image(x).tobytes(), result.tobytes()

    def exchange(self, count: int = 1) -> int:
        """Returns the MACs."""
        for _ in range(count):
            self.script.exchange(*self.image())
        rows, columns, _ = self.block.result_shape(*self._size)
        return count * rows * columns * self._w.size


def _script(parameters: Mapping[str, int], dice: Random) -> Script:
    traffic = _Traffic(parameters, dice)
    script, layer = traffic.script, traffic.layer

    def expect_refusal(*errors: str) -> None:
        script.spoil(bytes(16), REFUSED)
        script.errors("settings", *errors)

    script.note("an image before any filters")
    traffic.resize(4, 5)
    expect_refusal()
    script.note("images with no gap between them")
    traffic.load(traffic.new_filters())
    traffic.exchange(2)
    script.note("the smallest images, with ReLU")
    traffic.resize(0, 0, relu=True)
    traffic.exchange(3)
    script.errors()

    script.note("images that are short and long, by a byte and by much")
    traffic.resize(2, 2)
    packet, result = traffic.image()
    script.spoil(packet[:-1])
    script.spoil(packet[:3])
    traffic.exchange()
    script.spoil(packet + b"\1", result)
    script.spoil(packet * 2, result)
    traffic.exchange()
    script.errors("length")

    script.note("sizes that are out of range")
    for register, size in ((ip.WIDTH, layer.max_width + 1), (ip.HEIGHT, MAX_HEIGHT + 1)):
        for value in (size, layer.least_size - 1):
            script.write(register, value)
            expect_refusal()
        traffic.resize(2, 2)

    script.note("filters that are short, or have a shift of 64")
    filters = traffic.new_filters()
    traffic.load(filters[:-8])
    expect_refusal("length")
    traffic.load(filters[:7] + b"\x40" + filters[8:])
    expect_refusal("range")
    script.note("good filters straight after bad ones")
    traffic.load(filters[:24], traffic.new_filters())
    traffic.exchange()
    script.errors("length")

    script.note("a reset in mid-image")
    traffic.resize(6, 3)
    packet, _ = traffic.image()
    script.reset_during(packet, beats=len(packet) // 8 - 1)
    traffic.resize(2, 3)
    expect_refusal()
    traffic.load(traffic.new_filters())
    traffic.exchange()
    script.errors()
    return script


def _rates(parameters: Mapping[str, int], dice: Random) -> list[Rate]:
    traffic = _Traffic(parameters, dice)
    layer = traffic.layer
    traffic.load(traffic.new_filters())
    traffic.resize(8, 8)
    traffic.script.start_timing()
    macs = traffic.exchange(2)
    title = (
        f"2 images, {layer.side}×{layer.side}, {layer.channels} to {layer.filters} channels, "
        f"8 rows of results, {layer.weight_bits}-bit weights"
    )
    unit = f"% of its peak of {layer.peak_macs} MACs a cycle"
    return [Rate(title, traffic.script, 100 * macs / layer.peak_macs, unit, at_least=85)]


CHECKS = BlockChecks(script=_script, rates=_rates)
