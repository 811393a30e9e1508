import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from fulgurite.commands import CommandList
from fulgurite.design.engines.conv import blocks_of
from fulgurite.layouts.conv import Convolve, Pool


class Reference:
    """The definitions, in int64 and with nothing of the driver's."""

    @staticmethod
    def windows(x, size, stride, padding, fill, dilation=1):
        (rows, columns), step, gap = (np.broadcast_to(v, 2) for v in (padding, stride, dilation))
        edges = [(0, 0), (rows, rows), (columns, columns)]
        padded = np.pad(x.astype(np.int64), edges, constant_values=fill)
        spans = sliding_window_view(padded, (np.broadcast_to(size, 2) - 1) * gap + 1, (1, 2))
        return spans[:, :: step[0], :: step[1], :: gap[0], :: gap[1]]

    def conv2d(
        self, x, w, bias=0, weight_bits=16, shift=0, stride=1, padding=0, add=0, relu=False, **more
    ):
        windows = self.windows(x, w.shape[2:], stride, padding, 0, more.pop("dilation", 1))
        groups = more.pop("groups", 1)
        assert not more
        pairs = zip(np.split(w.astype(np.int64), groups), np.split(windows, groups), strict=True)
        sums = np.concatenate([np.einsum("kcij,cyxij->kyx", *pair) for pair in pairs])
        sums += np.reshape(bias, (-1, 1, 1))
        shift = np.reshape(shift, (-1, 1, 1))
        half = (np.uint64(1) << shift.astype(np.uint64) >> np.uint64(1)).astype(np.int64)
        return np.clip(((sums + half) >> shift) + add, 0 if relu else -32768, 32767)

    def max_pool2d(self, x, size, stride, padding=0):
        return self.windows(x, size, stride, padding, -(2**40)).max(axis=(3, 4))

    def avg_pool2d(self, x, size, stride, padding=0, count_padding=False):
        sums = self.windows(x, size, stride, padding, 0).sum(axis=(3, 4))
        ones = self.windows(np.ones_like(x), size, stride, padding, int(count_padding))
        counts = ones.sum(axis=(3, 4))
        return (2 * sums + counts) // (2 * counts)


class Samples:
    """Random operands, with the ends of each range far more often than chance has them."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def signed(self, bits, *shape):
        half = 1 << (bits - 1)
        ends = self.rng.choice([-half, half - 1], shape)
        return np.where(self.rng.random(shape) < 0.1, ends, self.rng.integers(-half, half, shape))

    def tensor(self, *shape):
        return self.signed(16, *shape).astype(np.int16)

    def layer(self, image, filters, kernel, bits, **options):
        """Arguments of conv2d, with shifts that leave most results unclipped."""
        depth = image[0] // options.get("groups", 1)
        w = self.signed(bits, filters, depth, *np.broadcast_to(kernel, 2))
        shift = bits + int(np.log2(w[0].size)) // 2
        return {
            "x": self.tensor(*image),
            "w": w,
            "bias": self.signed(shift + 13, filters),
            "weight_bits": bits,
            "shift": shift + self.rng.integers(-2, 3, filters),
            **options,
        }


class Bench:
    """Runs bare commands. Unless told, each covers one pixel of one group."""

    ONES = "stride window_height window_width source_height source_width height width groups"

    def __init__(self, ol):
        self.ol = ol

    @classmethod
    def _command(cls, kind, fields):
        return kind(**dict.fromkeys(kind.FIELDS, 0) | dict.fromkeys(cls.ONES.split(), 1) | fields)

    @classmethod
    def convolve(cls, **fields):
        return cls._command(Convolve, {"output_groups": 1, **fields})

    @classmethod
    def pool(cls, **fields):
        return cls._command(Pool, fields)

    def run(self, *commands):
        """Gives the clocks in which the engine was busy."""
        listed = CommandList()
        for command in commands:
            listed.add(command)
        with self.ol.runner.call() as call:
            call.run(listed)
        return self.ol.last_run.busy["conv"]

    def weight_ram_is_blank(self):
        """No command reads it out, so its rows are used as scales, whose offsets then show."""
        blocks = blocks_of(self.ol.parameters["conv_pixels"])
        firsts = range(0, self.ol.parameters["conv_weight_kib"] * 16 // blocks, 4)
        fields = {"output_groups": 8 * blocks, "destination_group_pitch": 1}
        self.ol.dma.write_scratchpad(0, b"\x00\x80" * 4)  # this pixel adds nothing to a sum
        self.run(
            *(
                self.convolve(**fields, scales=row, destination=1 + 2 * blocks * row)
                for row in firsts
            )
        )
        return not any(self.ol.dma.read_scratchpad(8, 64 * blocks * len(firsts)))


@pytest.fixture
def reference():
    return Reference()


@pytest.fixture
def samples():
    """Samples from a seed."""
    return Samples


@pytest.fixture
def ol(overlay):
    return overlay("vision")


@pytest.fixture
def bench():
    """A Bench for an overlay."""
    return Bench
