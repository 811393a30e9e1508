"""The compiler and the engine against the arithmetic that `Finish` defines, on random graphs."""

import numpy as np
import pytest
from random_layers import RandomLayers

from fulgurite.drivers.conv.chip import Chip
from fulgurite.drivers.conv.graph import Graph
from fulgurite.drivers.conv.layers import (
    LEAST_FACTOR,
    UNIT_GAIN,
    Axis,
    Combine,
    Filters,
    Finish,
    Gains,
    Layer,
    Part,
    Pooling,
    Tensor,
)
from fulgurite.drivers.conv.program import Program
from fulgurite.drivers.conv.script import layout_of
from fulgurite.network.integers import run_layer

BOARDS = ["pynq-z2", pytest.param("kv260", marks=pytest.mark.slow)]
KEY = bytes(range(32))


def check(ol, layers, inputs, outputs, images, key=None, words=None):
    """`words` is a smaller scratchpad, for the compiler. Gives the clips, and the model's."""
    chip = Chip.of(ol.parameters, key)
    chip = chip._replace(scratchpad_words=words or chip.scratchpad_words)
    outcome = Program(layers, inputs, outputs, chip).run(ol.runner, [images], key)
    clips = []
    for index, image in enumerate(images):
        values = {inputs[0]: image}
        clips.append([run_layer(layer, values) for layer in layers])
        for tensor, found in zip(outputs, outcome.outputs, strict=True):
            np.testing.assert_array_equal(found[index], values[tensor])
    return outcome.clipped, np.array(clips)


def check_random(ol, seed, words=None, **sizes):
    graph = RandomLayers(seed, (8, 16)[seed % 2], **sizes)
    images, key = graph.images(1 if seed % 5 else 3), KEY if seed % 3 == 2 else None
    check(ol, graph.layers, graph.inputs, graph.outputs, images, key, words)


def convolution(source, filters, size, rng, stride=1, dilation=1, depthwise=False, **finish):
    def axis(length, size):
        return Axis(range(-(-length // stride)), -(size // 2) * dilation, stride, size, dilation)

    rows, columns = axis(source.height, size[0]), axis(source.width, size[1])
    weights = rng.integers(-128, 128, (filters, 1 if depthwise else source.channels, *size))
    shift = np.full(filters, 7 + int(np.log2(weights[0].size)) // 2)
    bias = -128 * weights.sum(axis=(1, 2, 3)) * (source.bits == 8)
    kernel = Filters(weights, bias, shift, 8, np.arange(filters) if depthwise else None)
    result = Tensor(filters, len(rows.outputs), len(columns.outputs), source.bits)
    bounds = {"low": 0, "high": 255, "zero": 128} if source.bits == 8 else {}
    part = Part(source.whole, rows, columns, kernel)
    return Layer("conv", result.whole, (part,), Finish(**bounds, **finish))


def noise(tensor, rng, images=1):
    kind = np.iinfo(tensor.dtype)
    return rng.integers(kind.min, kind.max + 1, (images, *tensor.shape), kind.dtype)


def bottleneck(source, rng):
    expand = convolution(source, 6 * source.channels, (1, 1), rng)
    wide = expand.result.tensor
    spread = convolution(wide, wide.channels, (3, 3), rng, depthwise=True)
    project = convolution(spread.result.tensor, source.channels, (1, 1), rng, other=source.whole)
    return [expand, spread, project]


@pytest.mark.slow
@pytest.mark.parametrize("board", BOARDS)
def test_random_graphs(overlay, board):
    for seed in range(60 if board == "pynq-z2" else 30):
        check_random(overlay("vision", board=board), seed)


@pytest.mark.slow
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("words", [4096, 1024])
def test_random_graphs_in_tiles(overlay, board, words):
    for seed in range(100, 115):
        check_random(overlay("vision", board=board), seed, words, channels=70, side=24, count=3)


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("key", [None, KEY])
@pytest.mark.parametrize(
    ("source", "filters", "options", "words"),
    [
        (Tensor(1000, 2, 4), 5, {"size": (3, 3)}, None),  # a block outgrows the weight RAM
        (Tensor(1001, 2, 4, 8), 17, {"size": (3, 3)}, None),
        (Tensor(70, 7, 9), 9, {"size": (7, 7), "stride": 2}, 1024),  # a window, the scratchpad
        (Tensor(20, 40, 9, 8), 20, {"size": (35, 3), "stride": 9, "depthwise": True}, 640),
        (Tensor(9, 1, 3000), 3, {"size": (1, 3), "dilation": 1100, "stride": 50}, None),
    ],
)
def test_a_window_that_takes_several_commands(overlay, board, key, source, filters, options, words):
    ol, rng = overlay("vision", board=board), np.random.default_rng(0)
    layer = convolution(source, filters, rng=rng, **options)
    ends = [source], [layer.result.tensor]
    chip = Chip.of(ol.parameters, key)._replace(scratchpad_words=words or 32768)
    assert layout_of(Graph([layer], *ends, chip), 1, True).stages[0].tiling is None
    check(ol, [layer], *ends, noise(source, rng), key, words)


@pytest.mark.parametrize("kernel", [Pooling.MEAN, Pooling.MAXIMUM])
def test_pooling_over_more_than_fits(ol, kernel):
    source, result = Tensor(11, 50, 70), Tensor(11, 1, 1)
    part = Part(source.whole, Axis(range(1), size=50), Axis(range(1), size=70), kernel)
    images = noise(source, np.random.default_rng(0))
    check(ol, [Layer("pool", result.whole, (part,))], [source], [result], images, words=2048)


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("ends", [(True, False), (False, True), (True, True)])
def test_clips_are_counted_for_each_image(overlay, board, bits, ends):
    source, rng = Tensor(21, 9, 7, bits), np.random.default_rng(1)
    layer = convolution(source, 27, (3, 3), rng, counts_above=ends[0], counts_below=ends[1])
    ol, images = (
        overlay("vision", board=board),
        noise(source, rng, 100 if (board, bits, ends) == ("pynq-z2", 8, (True, True)) else 2),
    )
    found, expected = check(ol, [layer], [source], [layer.result.tensor], images)
    assert expected.all()
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("words", [None, 8192])
def test_a_wide_tensor_between_layers_stays_on_chip(ol, words):
    """Whole, or else tile by tile."""
    source, rng = Tensor(16, 32, 32, 8), np.random.default_rng(2)
    layers = bottleneck(source, rng)
    check(ol, layers, [source], [layers[-1].result.tensor], noise(source, rng), words=words)
    wide_beats = 96 * 32 * 32 // 8
    assert ol.last_run.bus_cycles < wide_beats


def test_a_batch_shares_weights_that_outgrow_the_chip(ol):
    source, rng = Tensor(1024, 1, 1, 8), np.random.default_rng(3)
    layer = convolution(source, 256, (1, 1), rng)
    check(ol, [layer], [source], [layer.result.tensor], noise(source, rng, 12))
    weight_beats = 1024 * 256 // 8
    assert weight_beats < ol.last_run.bus_cycles < 1.2 * weight_beats


@pytest.mark.parametrize("seed", range(4))
def test_a_slow_memory_changes_no_result(ol, seed):
    """The list is ordered by estimates of time, on which nothing but speed may depend."""
    ol.device.set_memory(latency=(1, 300)[seed % 2], stall_percent=60 * (seed // 2), seed=seed)
    try:
        source, rng = Tensor(16, 20, 20, 8), np.random.default_rng(seed)
        layers = bottleneck(source, rng)
        outputs = [layers[1].result.tensor, layers[2].result.tensor]
        check(ol, layers, [source], outputs, noise(source, rng, 2), KEY, words=3072)
    finally:
        ol.device.set_memory()


def test_a_product_of_saturated_sums_keeps_its_sign(ol):
    source, result = Tensor(2, 2, 2), Tensor(2, 2, 2)
    none, large = np.zeros(2, np.int64), np.full((2, 1, 1, 1), 32767, np.int16)
    gains = Gains(none + UNIT_GAIN, np.array([LEAST_FACTOR, UNIT_GAIN]), none)
    filters = Filters(large, none, none, 16, np.arange(2), gains)
    part = Part(source.whole, Axis(range(2)), Axis(range(2)), filters)
    finish = Finish(other=source.whole, combine=Combine.MULTIPLY)
    images = np.tile(np.array([[-32768, -100], [100, 32767]], np.int16), (1, 2, 1, 1))
    check(ol, [Layer("product", result.whole, (part,), finish)], [source], [result], images)
