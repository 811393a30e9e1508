"""Packets and settings for the streaming blocks `conv2d` and `ntt`, in a design of your own.

Each class takes the parameters that `fulgurite ip` was given with `--set`. None touches a stream,
so any DMA will do.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .design.blocks import configure_block
from .design.blocks.conv2d import MAX_HEIGHT, Layer
from .design.engines.conv import LANES
from .drivers.checks import integer, integer_within
from .drivers.conv import checks
from .drivers.ntt.primes import is_prime, smallest_root
from .layouts import ip
from .layouts.base import Register

__all__ = ["Conv2d", "Ntt", "Registers"]

_SHIFT_AT = 56  # in a filter's first word


class Registers(Protocol):
    """A block's AXI4-Lite port, such as its `pynq.DefaultIP` or a `pynq.MMIO`."""

    def write(self, offset: int, value: int, /) -> object: ...


def _write(registers: Registers, register: Register, value: int) -> None:
    for index in range(register.count):
        registers.write(register.offset + 4 * index, value >> 32 * index & 0xFFFF_FFFF)


def _channels_last(planes: NDArray[Any]) -> NDArray[np.int16]:
    """From (..., C, H, W), with C filled up to whole words."""
    last = np.moveaxis(planes, -3, -1)
    spare = [(0, 0)] * (last.ndim - 1) + [(0, -last.shape[-1] % LANES)]
    return np.ascontiguousarray(np.pad(last, spare), "<i2")


class Conv2d:
    """The block `conv2d`. Arrays have the shapes and meanings of `ol.conv.conv2d`."""

    def __init__(self, **parameters: int) -> None:
        self._layer = Layer(**configure_block("conv2d", **parameters).parameters)

    def pack_filters(
        self, w: ArrayLike, bias: ArrayLike = 0, shift: ArrayLike = 0
    ) -> NDArray[np.int16]:
        """The packet for weights (K, C, side, side), with one `bias` and `shift` or K of each."""
        layer = self._layer
        limit, count = 1 << layer.weight_bits - 1, layer.filters
        weights = checks.integers(w, "w", -limit, limit - 1)
        if weights.shape != (shape := (count, layer.channels, layer.side, layer.side)):
            raise ValueError(f"w must have shape {shape} for this block, not {weights.shape}")

        def each(value: ArrayLike, name: str, low: int, high: int) -> NDArray[np.int64]:
            array = checks.integers(value, name, low, high)
            return checks.per_channel(array if array.ndim else np.full(count, array), name, count)

        biases = each(bias, "bias", -checks.MAX_BIAS, checks.MAX_BIAS) & (1 << _SHIFT_AT) - 1
        scales = each(shift, "shift", 0, checks.MAX_SHIFT) << _SHIFT_AT | biases
        packet = np.zeros((LANES * layer.words, 1 + layer.taps, LANES), "<i2")
        packet[:count, 0] = scales.astype("<i8").view("<i2").reshape(count, LANES)
        packet[:count, 1:] = _channels_last(weights).reshape(count, -1, LANES)
        return packet

    def pack_image(self, x: ArrayLike) -> NDArray[np.int16]:
        """The packet for an int16 image (C, H, W)."""
        image = checks.tensor(x, "x")
        if len(image) != self._layer.channels:
            raise ValueError(f"x must have {self._layer.channels} channels, not {len(image)}")
        self._check_size(*image.shape[1:])
        return _channels_last(image)

    def result_shape(self, height: int, width: int) -> tuple[int, int, int]:
        """Of the int16 buffer that receives the result of such an image."""
        rows, columns = map(self._layer.result_size, self._check_size(height, width))
        return rows, columns, LANES * self._layer.words

    def unpack_result(self, packet: ArrayLike) -> NDArray[np.int16]:
        """A copy of such a buffer as (K, H, W)."""
        pixels = checks.tensor(packet, "the result")
        if pixels.shape[2] != LANES * self._layer.words:
            raise ValueError(f"the result must have the `result_shape`, not {pixels.shape}")
        return np.moveaxis(pixels[:, :, : self._layer.filters], 2, 0).copy()

    @staticmethod
    def expect_filters(registers: Registers) -> None:
        """Has the block take the next packet as its filters."""
        _write(registers, ip.LOAD_FILTERS, 1)

    def expect_images(
        self, registers: Registers, height: int, width: int, *, relu: bool = False
    ) -> None:
        """Has the block take packets as images of this size, under the filters that it has."""
        height, width = self._check_size(height, width)
        _write(registers, ip.HEIGHT, height)
        _write(registers, ip.WIDTH, width)
        _write(registers, ip.RELU, int(bool(relu)))
        _write(registers, ip.LOAD_FILTERS, 0)

    def _check_size(self, height: int, width: int) -> tuple[int, int]:
        least = self._layer.least_size
        return (
            integer_within(height, "the height", least, MAX_HEIGHT),
            integer_within(width, "the width", least, self._layer.max_width),
        )


class Ntt:
    """The block `ntt`.

    Attributes:
        degree: The coefficients in a packet.
        dtype: Of each, going in and coming out.
    """

    def __init__(self, **parameters: int) -> None:
        chosen = configure_block("ntt", **parameters).parameters
        self._word_bits = chosen["word_bits"]
        self.degree = chosen["degree"]
        self.dtype: np.dtype[Any] = np.dtype("<u4" if self._word_bits <= 32 else "<u8")

    def configure(
        self, registers: Registers, q: int, *, inverse: bool = False, root: int | None = None
    ) -> None:
        """Sets the prime and the direction. The default root is SEAL's, the smallest."""
        q, order = integer(q, "q"), 2 * self.degree
        if q.bit_length() > self._word_bits:
            raise ValueError(f"q has {q.bit_length()} bits, and this block {self._word_bits}")
        if not is_prime(q) or q % order != 1:
            raise ValueError(f"q must be a prime that is 1 modulo {order}, which {q} is not")
        if root is None:
            root = smallest_root(q, self.degree)
        root = integer_within(root, "root", 1, q - 1)
        if pow(root, self.degree, q) != q - 1:
            raise ValueError(f"root must have order {order} modulo q, which {root} has not")
        _write(registers, ip.MODULUS, q)
        _write(registers, ip.ROOT, root)
        _write(registers, ip.INVERSE, int(bool(inverse)))
