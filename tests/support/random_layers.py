"""Random graphs of the engine's layers, with every kind of part and every option."""

import numpy as np

from fulgurite.drivers.conv.layers import (
    LEAST_FACTOR,
    TABLE_ENTRIES,
    UNIT_GAIN,
    UNIT_OTHER_GAIN,
    Axis,
    Combine,
    Filters,
    Finish,
    Gains,
    Layer,
    Part,
    Pooling,
    Table,
    Tensor,
    View,
    alignment,
)


class RandomLayers:
    def __init__(self, seed, bits, channels=40, side=12, count=5):
        self.rng, self.bits, self.most = np.random.default_rng(seed), bits, channels
        shape = self.pick(1, 3, self.upto(channels)), self.upto(side), self.upto(side)
        self.inputs = [Tensor(*shape, bits)]
        self.views = [self.inputs[0].whole]
        self.layers = []
        for _ in range(count):
            self.add_layers(side)
        read = {view.tensor for layer in self.layers for view in layer.reads}
        made = dict.fromkeys(layer.result.tensor for layer in self.layers)
        self.outputs = [tensor for tensor in made if tensor not in read or self.chance(0.1)]

    def images(self, count):
        kind = np.iinfo(self.inputs[0].dtype)
        shape = count, *self.inputs[0].shape
        return self.rng.integers(kind.min, kind.max + 1, shape, kind.dtype)

    def upto(self, most):
        return int(self.rng.integers(1, most + 1))

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def chance(self, probability):
        return self.rng.random() < probability

    def add_layers(self, side):
        """One, or two that write the halves of one tensor."""
        source = self.some_of(self.pick(self.views[-1], self.views[-1], *self.views))
        kind = self.pick("dense", "dense", "depthwise", "grouped", "sum", "pooling")
        sides = zip(source.tensor.shape[1:], (side, side), strict=True)
        (height, rows), (width, columns) = (self.axes(*each, kind) for each in sides)
        channels = self.upto(self.most) if kind in ("dense", "grouped") else source.channels
        first = alignment(self.bits) * self.pick(0, 0, 1, 2)
        tensor = Tensor(first + channels, height, width, self.bits)
        if first:
            self.add_layer(View(tensor, 0, first), source, "dense", rows, columns)
        self.add_layer(View(tensor, first, channels), source, kind, rows, columns)
        self.views.append(tensor.whole)

    def some_of(self, view):
        step = alignment(self.bits)
        first = step * int(self.rng.integers(-(-view.channels // step))) * self.chance(0.3)
        return View(view.tensor, first, view.channels - first)

    def axes(self, length, longest, kind):
        """The result's length, and the phases that fill it."""
        size, stride, dilation = self.pick(1, 1, 2, 3, 3, 5), self.pick(1, 1, 1, 2, 3), 1
        if kind != "pooling" and self.chance(0.2):
            stride, dilation = self.pick((1, 2), (5, 1), (70, 1), (1, 40))
        first = -(size // 2) * dilation if self.chance(0.8) else 0
        count = -(-length // stride)
        phases = 2 if 2 * count <= longest and self.chance(0.2) else 1
        outputs = (range(phase, phases * count, phases) for phase in range(phases))
        return phases * count, [Axis(each, first, stride, size, dilation) for each in outputs]

    def add_layer(self, result, source, kind, rows, columns):
        padding = int(self.rng.integers(256)) if self.bits == 8 else 0
        window = rows[0].size, columns[0].size
        parts = tuple(
            Part(source, down, along, self.kernel(kind, source, result, window), padding)
            for down in rows
            for along in columns
        )
        finish = Finish() if kind == "pooling" else self.finish(result)
        if finish.combine is Combine.MULTIPLY:
            for part in parts:
                for gains in part.kernel.gains[:2] if part.kernel.gains else ():
                    np.maximum(gains // 4, LEAST_FACTOR, out=gains)
        self.layers.append(Layer(f"{kind} {len(self.layers)}", result, parts, finish))

    def kernel(self, kind, source, result, window):
        if kind == "pooling":
            return self.pick(*[*Pooling][: 2 if self.bits == 8 else 4])
        count, depth, firsts = result.channels, source.channels, None
        if kind == "grouped":
            depth = self.upto(source.channels)
            firsts = np.sort(self.rng.integers(0, source.channels - depth + 1, count))
        elif kind != "dense":
            depth, firsts = 1, np.arange(count)
        bits = 8 if self.bits == 8 else self.pick(4, 8, 16)
        shape = count, depth, *((1, 1) if kind == "sum" else window)
        weights = self.rng.integers(-(1 << bits - 1), 1 << bits - 1, shape)
        shift = bits + int(np.log2(depth * np.prod(window))) // 2
        gains = None
        if self.chance(0.7):
            gains = Gains(
                self.rng.integers(UNIT_GAIN, 4 * UNIT_GAIN, count),
                self.rng.integers(-4 * UNIT_GAIN, 4 * UNIT_GAIN, count),
                self.rng.integers(-UNIT_OTHER_GAIN, UNIT_OTHER_GAIN, count) >> (self.bits == 8) * 7,
            )
        bias = self.rng.integers(-1 << shift + self.bits - 3, 1 << shift + self.bits - 3, count)
        shifts = shift + self.rng.integers(-1, 3, count) - shift * (self.rng.random(count) < 0.02)
        return Filters(weights, bias, np.maximum(shifts, 0), bits, firsts, gains)

    def finish(self, result):
        table = None
        if self.chance(0.4):
            span = (0, 256) if self.bits == 8 else (-2000, 2000)
            table = Table(self.rng.integers(*span, TABLE_ENTRIES[self.bits]), self.pick(0, 3, 7))
        if self.bits == 8:
            low, high = self.pick(0, 17), 2047 if table else self.pick(255, 200)
        else:
            low, high = self.pick((0, 30000), (-30000, 99), *[(-32768, 32767)] * (table is None))
        fitting = [
            View(view.tensor, 0, result.channels)
            for view in self.views
            if view.channels >= result.channels
            and view.tensor.shape[1:] in (result.tensor.shape[1:], (1, 1))
        ]
        other = self.pick(*fitting) if fitting and self.chance(0.7) else None
        return Finish(
            low=low,
            high=high,
            zero=int(self.rng.integers(max(low, -99), min(high, 1200)))
            * (self.bits == 8 or low < 0),
            counts_above=self.chance(0.7),
            counts_below=self.chance(0.7),
            other=other,
            combine=self.pick(*Combine) if other else Combine.ADD,
            other_zero=int(self.rng.integers(256)),
            table=table,
        )
