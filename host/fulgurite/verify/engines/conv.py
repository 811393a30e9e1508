"""Convolution and pooling, plain and under XTS, against NumPy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...commands import CommandList
from ...errors import HardwareError
from ...layouts.conv import Convolve, Pool
from ...overlay import Overlay
from .. import oracles
from ..answer import Answer
from ..checks import Checks
from ..dice import Dice, with_extremes
from ..expect import expect_equal, expect_fault, expect_stop, run_list
from .conv_layers import layers_answer


def answers(overlay: Overlay) -> Iterator[Answer]:
    rng = np.random.default_rng(0)
    x = rng.integers(-32768, 32768, (6, 12, 14), np.int16)
    residual = rng.integers(-9999, 9999, (34, 12, 14), np.int16)
    layers: list[tuple[int, int, dict[str, Any]]] = [
        (16, 3, {"padding": 1, "add": residual}),
        (8, 5, {"stride": 2, "relu": True}),
        (4, 3, {"padding": 1}),
    ]
    for bits, side, options in layers:
        w = rng.integers(-(1 << bits - 1), 1 << bits - 1, (34, 6, side, side))
        options |= {"bias": rng.integers(-(1 << bits + 15), 1 << bits + 15, 34), "shift": bits + 2}
        call = partial(overlay.conv.conv2d, x, w, weight_bits=bits, **options)
        name, expected = f"{side}×{side} layer, {bits}-bit weights", oracles.conv2d(x, w, **options)
        yield Answer(name, call, expected)
        if "aes" in overlay.engines:
            yield Answer(f"{name}, under XTS", partial(call, key=rng.bytes(64)), expected)

    w = rng.integers(-128, 128, (6, 1, 3, 3))
    options = {"shift": 10, "padding": 2, "groups": 6, "dilation": 2}
    call = partial(overlay.conv.conv2d, x, w, weight_bits=8, **options)
    yield Answer("3×3 depthwise layer, dilated", call, oracles.conv2d(x, w, **options))
    for bits in (16, 8):
        yield layers_answer(overlay, Dice(bits), bits, None)

    largest = oracles.pool2d(x, 2, stride=2, padding=0, average=False)
    yield Answer("2×2 maximum", lambda: overlay.conv.max_pool2d(x, 2, stride=2), largest)


def _tensor(rng: np.random.Generator, *shape: int) -> NDArray[np.int16]:
    return with_extremes(rng, 16, *shape).astype(np.int16)


def _convolve(
    overlay: Overlay,
    rng: np.random.Generator,
    image: tuple[int, int, int],
    filters: int,
    side: int,
    bits: int,
    key: bytes | None = None,
    **options: Any,
) -> None:
    depth = image[0] // options.get("groups", 1)
    w = rng.integers(-(1 << bits - 1), 1 << bits - 1, (filters, depth, side, side))
    bias = rng.integers(-(1 << 46), 1 << 46, filters) >> rng.integers(47, size=filters)
    shift = np.where(rng.random(filters) < 0.5, bits + 2, rng.integers(64, size=filters))
    x = _tensor(rng, *image)
    y = overlay.conv.conv2d(x, w, bias, bits, shift, key=key, **options)
    expect_equal("a convolution", y, oracles.conv2d(x, w, bias, shift, **options))


def _keep_and_drop_sums(overlay: Overlay) -> None:
    """Bare commands on whatever the chip holds: only large jobs make the driver keep its sums."""
    loops = ("window_height", "window_width", "source_height", "source_width", "width", "groups")
    window = dict.fromkeys(loops, 2) | {"stride": 1, "height": 1, "destination": 64}
    convolve = dict.fromkeys(Convolve.FIELDS, 0) | window | {"output_groups": 3, "relu": 1}
    pool = dict.fromkeys(Pool.FIELDS, 0) | window | {"average": 1}
    commands = CommandList()
    for keeps in (1, 0, 1):
        commands.add(Convolve(**convolve | {"partial": keeps}))
    for keeps in (1, 0):
        commands.add(Pool(**pool | {"partial": keeps}))
    commands.add(Convolve(**convolve))
    run_list(overlay, commands)


def _stop_at_clipping(overlay: Overlay) -> None:
    """Each lane in turn goes one step past an end. Reaching it, or Relu's zero, is no fault."""
    ones = np.ones((4, 1, 1, 1), np.int8)
    checked = partial(overlay.conv.conv2d, w=ones, weight_bits=4, saturate=False)
    ends = np.array([[[32767, -32768]]], np.int16)
    expect_equal("the ends", checked(ends), ends.repeat(4, axis=0))
    expect_equal("Relu", checked(ends[..., 1:], bias=[-1] * 4, relu=True), np.zeros((4, 1, 1)))
    for bias in np.diag([1, -1, -1, 1]):
        expect_stop("a clipped result", partial(checked, ends, bias=bias), "clipped")


def exercise(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    def key(size: int) -> bytes | None:
        return rng.bytes(size) if "aes" in overlay.engines else None

    height, width = (14, 23) if full else (3, 7)
    for bits in (16, 8, 4):
        add = _tensor(rng, 34, height, width)
        _convolve(overlay, rng, (6, height, width), 34, 3, bits, padding=1, add=add)
    _convolve(overlay, rng, (3, height + 4, width), 9, 7, 8, stride=2, padding=3, relu=True)
    _convolve(overlay, rng, (5, height, width), 3, 1, 4, stride=3)
    for bits in (16, 8):
        answer = layers_answer(overlay, Dice(int(rng.integers(1 << 32))), bits, None)
        expect_equal(answer.name, answer.call(), answer.expected)
    for groups in (1, 4):  # no command reaches so far, so several share each sum
        far: dict[str, Any] = {"dilation": (1, 2049), "padding": (0, 1024)}
        _convolve(overlay, rng, (4, 2, 3), 4, 2, 8, groups=groups, **far)
    _keep_and_drop_sums(overlay)
    _stop_at_clipping(overlay)
    _convolve(overlay, rng, (4, 5, 70 if full else 6), 8, 5, 16, key=key(32))

    expect_fault(overlay, Convolve(**dict.fromkeys(Convolve.FIELDS, 0)), "bad_command")
    image = _tensor(rng, 5, height + 2, width)
    overlay.conv.max_pool2d(image, 3, stride=2, padding=1)
    overlay.conv.avg_pool2d(image, 3, stride=2, padding=1)
    overlay.conv.avg_pool2d(image, 2, padding=1, count_padding=True)
    overlay.conv.global_avg_pool2d(image)
    if full:
        overlay.conv.global_avg_pool2d(_tensor(rng, 3, 40, 70), key=key(64))
        _convolve(overlay, rng, (4 * 43, 7, 8), 5, 7, 16)


def _signed(dice: Dice, bits: int, *shape: int) -> NDArray[np.int64]:
    return dice.secret_numbers(-(1 << bits - 1), (1 << bits - 1) - 1, *shape)


def _image(dice: Dice, side: int, padding: int) -> NDArray[np.int16]:
    smallest = max(side - 2 * padding, 1)
    height, width = (smallest + dice.number(0, most) for most in (4, 9))
    return _signed(dice, 16, dice.size(1, 9), height, width).astype(np.int16)


def _key(overlay: Overlay, dice: Dice) -> bytes | None:
    return dice.xts_key() if "aes" in overlay.engines and dice.flip() else None


def conv2d(overlay: Overlay, dice: Dice) -> Answer:
    side, bits, filters = dice.pick((1, 2, 3, 3, 5)), dice.pick((4, 8, 16)), dice.size(1, 70)
    padding, dilation = dice.number(0, side // 2), dice.pick((1, 1, 1, 2, 3))
    x = _image(dice, (side - 1) * dilation + 1, padding)
    groups = dice.pick([1, 1, *(each for each in range(2, len(x) + 1) if len(x) % each == 0)])
    filters = groups * max(filters // groups**2, 1)
    w = _signed(dice, bits, filters, len(x) // groups, side, side)
    options: dict[str, Any] = {
        "bias": _signed(dice, bits + 15, filters),
        "shift": bits + dice.secret_numbers(-2, 3, filters),
        "stride": (dice.size(1, 5), dice.size(1, 5)),
        "groups": groups,
        "dilation": dilation,
        "padding": padding,
        "relu": dice.flip(),
    }
    if dice.flip():
        options["add"] = _signed(dice, 16, *oracles.conv2d(x, w, **options).shape).astype(np.int16)
    call = partial(overlay.conv.conv2d, x, w, weight_bits=bits, key=_key(overlay, dice), **options)
    return Answer(f"{x.shape} by {w.shape} of {bits} bits", call, oracles.conv2d(x, w, **options))


def conv2d_at_an_end(overlay: Overlay, dice: Dice) -> Answer:
    """One filter's extreme is at an end of the range or just past it, which must stop the call.

    The data is public, as the cycles show whether and where a result was clipped.
    """
    rng, side, bits = dice.public, dice.pick((1, 3)), dice.pick((4, 8, 16))
    x = rng.integers(-20, 20, (dice.size(1, 9), dice.number(3, 7), dice.number(3, 12)), np.int16)
    w = rng.integers(-8, 8, (dice.size(1, 70), len(x), side, side))
    chosen, above, past, relu = dice.number(0, len(w) - 1), dice.flip(), dice.flip(), dice.flip()
    sums, bias = oracles.conv2d(x, w)[chosen].astype(np.int64), np.zeros(len(w), np.int64)
    bias[chosen] = 32767 + past - sums.max() if above else -32768 - past - sums.min()
    key = _key(overlay, dice)

    def call() -> Any:
        try:
            return overlay.conv.conv2d(x, w, bias, bits, relu=relu, saturate=False, key=key)
        except HardwareError as error:
            if error.fault != "clipped":
                raise
            return error.fault

    stops = past and (above or not relu)
    expected = "clipped" if stops else oracles.conv2d(x, w, bias, relu=relu)
    return Answer(f"{x.shape} by {w.shape}, at an end of the range", call, expected)


def pool2d(overlay: Overlay, dice: Dice) -> Answer:
    size, stride, average = dice.number(1, 4), dice.number(1, 5), dice.flip()
    padding = dice.number(0, size // 2)
    x, pool = _image(dice, size, padding), "avg_pool2d" if average else "max_pool2d"
    call = partial(getattr(overlay.conv, pool), x, size, stride, padding, key=_key(overlay, dice))
    expected = oracles.pool2d(x, size, stride, padding, average=average)
    return Answer(f"{pool} of {x.shape} by {size}", call, expected)


def global_average(overlay: Overlay, dice: Dice) -> Answer:
    x = _image(dice, 1, 0)
    call = partial(overlay.conv.global_avg_pool2d, x, key=_key(overlay, dice))
    return Answer(str(x.shape), call, np.floor(x.mean(axis=(1, 2), keepdims=True) + 0.5))


def layers(overlay: Overlay, dice: Dice) -> Answer:
    return layers_answer(overlay, dice, dice.pick((8, 16)), _key(overlay, dice))


CHECKS = Checks(
    answers=answers,
    exercise=exercise,
    trials=(conv2d, conv2d, conv2d, conv2d_at_an_end, layers, pool2d, pool2d, global_average),
    splits_data=False,
)
