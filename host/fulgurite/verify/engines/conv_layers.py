"""A few small layers that reach the modes which only networks use, against the host's model."""

from functools import partial

import numpy as np

from ...drivers.conv.chip import Chip
from ...drivers.conv.layers import (
    LEAST_FACTOR,
    TABLE_ENTRIES,
    UNIT_GAIN,
    UNIT_OTHER_GAIN,
    Axis,
    Combine,
    Filters,
    Finish,
    Gains,
    Integers,
    Layer,
    Part,
    Pooling,
    Table,
    Tensor,
    group_channels,
)
from ...drivers.conv.program import Program
from ...network.integers import run_layer
from ...overlay import Overlay
from ..answer import Answer
from ..dice import Dice


def layers_answer(overlay: Overlay, dice: Dice, bits: int, key: bytes | None) -> Answer:
    """Of all the outputs, and each layer's count of clipped results."""
    lanes = group_channels(bits)
    source = Tensor(lanes + dice.number(1, lanes), dice.number(3, 4), dice.pick((4, 5)), bits)
    layers = _layers(dice, source, 2 * lanes + dice.number(1, lanes))
    outputs = [layer.result.tensor for layer in layers[3:]]
    kind = np.iinfo(source.dtype)
    image = dice.secret_numbers(int(kind.min), int(kind.max), *source.shape).astype(source.dtype)

    values = {source: image}
    clipped = np.array([run_layer(layer, values) for layer in layers])
    expected = _joined([*(values[each] for each in outputs), clipped])
    program = Program(layers, [source], outputs, Chip.of(overlay.parameters, key))

    def call() -> Integers:
        outcome = program.run(overlay.runner, [image[None]], key)
        return _joined([*outcome.outputs, outcome.clipped])

    return Answer(f"a network's layers, {bits}-bit activations", call, expected)


def _joined(arrays: list[Integers]) -> Integers:
    return np.concatenate([each.ravel() for each in arrays], dtype=np.int64)


def _layers(dice: Dice, source: Tensor, channels: int) -> list[Layer]:
    """As in MobileNetV3: expand, depthwise with a residual, squeeze, excite, and then pooling."""
    bits, (_, height, width) = source.bits, source.shape
    expanded, mixed, excited = (Tensor(channels, height, width, bits) for _ in range(3))
    squeezed = Tensor(channels, 1, 1, bits)
    padding = dice.number(1, 255) * (bits == 8)

    def layer(
        result: Tensor, of: Tensor, kernel: Filters | Pooling, finish: Finish, *window: int
    ) -> Layer:
        """`window` is its first pixel, stride, size and dilation."""
        axes = (Axis(range(side), *window) for side in result.shape[1:])
        return Layer(
            "check",
            result.whole,
            (Part(of.whole, next(axes), next(axes), kernel, padding),),
            finish,
        )

    filters, finish = partial(_filters, dice, bits, channels), partial(_finish, dice, bits)
    layers = [
        layer(expanded, source, filters(source.channels, 2), finish(table=True), -1, 1, 2),
        layer(mixed, expanded, filters(1, 3), finish(expanded, table=True), -2, 1, 3, 2),
        layer(squeezed, mixed, filters(1, 1), finish(), 0, 1, 3),
        layer(excited, mixed, filters(1, 1), finish(squeezed, Combine.MULTIPLY)),
    ]
    for kind in (Pooling.MAXIMUM, Pooling.PADDED_MAXIMUM if bits == 8 else Pooling.MEAN):
        layers.append(layer(Tensor(channels, 2, 2, bits), mixed, kind, Finish(), -1, 2, 2))
    return layers


def _filters(dice: Dice, bits: int, count: int, depth: int, side: int) -> Filters:
    weight_bits = 8 if bits == 8 else dice.pick((4, 8, 16))
    half, numbers = 1 << weight_bits - 1, dice.secret_numbers
    gains = Gains(
        numbers(0, UNIT_GAIN, count),
        numbers(LEAST_FACTOR, UNIT_GAIN, count),
        numbers(-UNIT_OTHER_GAIN, UNIT_OTHER_GAIN, count) >> 7 * (bits == 8),
    )
    return Filters(
        numbers(-half, half - 1, count, depth, side, side),
        numbers(-half << bits, half << bits, count),
        weight_bits + numbers(-2, 1, count),
        weight_bits,
        np.arange(count) if depth == 1 else None,
        gains,
    )


def _finish(
    dice: Dice,
    bits: int,
    other: Tensor | None = None,
    combine: Combine = Combine.ADD,
    table: bool = False,
) -> Finish:
    entries = (0, 255) if bits == 8 else (-2000, 2000)
    curve = Table(dice.secret_numbers(*entries, TABLE_ENTRIES[bits]), dice.number(1, 3))
    return Finish(
        low=3 if bits == 8 else -30_000,
        high=30_000 if bits == 16 else 2000 if table else 250,
        zero=dice.number(3, 200),
        counts_above=True,
        counts_below=True,
        other=None if other is None else other.whole,
        combine=combine,
        other_zero=dice.number(1, 255),
        table=curve if table else None,
    )
