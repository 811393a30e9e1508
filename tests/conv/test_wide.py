"""The wide array: more than four pixels, and two blocks of filters at once."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fulgurite.design.overlays import configure

KEY = bytes(range(32))


@pytest.fixture
def wide(overlay):
    return overlay("vision", "kv260")


@pytest.fixture
def cramped(overlay):
    """Six pixels, on both kinds of slice, with memories that cut layers into tiles and chunks."""
    sizes = {"conv_pixels": 6, "conv_dsps": 512, "conv_weight_kib": 32, "scratchpad_kib": 32}
    return overlay("vision", "kv260", **sizes)


@pytest.mark.slow
@settings(max_examples=100)
@given(seed=st.integers(0, 2**32), on_cramped=st.booleans())
def test_random_layers(wide, cramped, reference, samples, seed, on_cramped):
    data = samples(seed)
    pick = data.rng.choice
    kernel = pick([1, 2, 3, 3, 4, 5, 6, 7, 13], 2)
    padding = tuple(pick([0, 1, 2, 8], 2))
    sizes = data.rng.integers(1, [pick([6, 14]), pick([4, 14]), pick([8, 14])])
    image = (sizes[0], *np.maximum(sizes[1:], kernel - 2 * np.array(padding)))
    options = {"stride": pick([1, 1, 2, 3]), "padding": padding, "relu": pick([False, True])}
    bits = pick([4, 8, 16])
    layer = data.layer(image, data.rng.integers(1, 400 // bits), kernel, bits, **options)
    if pick([False, True]):
        layer["add"] = data.tensor(*reference.conv2d(**layer).shape)
    conv = (cramped if on_cramped else wide).conv
    y = conv.conv2d(**layer, key=KEY if pick([False, True]) else None)
    assert_array_equal(y, reference.conv2d(**layer))


@pytest.mark.parametrize("bits", [16, 8, 4])
@pytest.mark.parametrize("groups", range(1, 20))
def test_residuals_never_bring_two_windows_too_close(wide, reference, samples, bits, groups):
    """Around the depth at which taps and drain take equally long."""
    data, filters = samples(groups), 256 // bits
    layer = data.layer((4 * groups, 4, 9), filters, 3, bits, padding=1)
    layer["add"] = data.tensor(filters, 4, 9)
    assert_array_equal(wide.conv.conv2d(**layer), reference.conv2d(**layer))


@pytest.mark.parametrize(
    ("image", "filters", "kernel"),
    [
        ((8, 17, 70), 20, 3),  # many tiles, and an odd block
        ((100, 4, 4), 40, 3),  # a block fills its half of the weight RAM
        ((200, 4, 4), 20, 3),  # it needs both halves
        ((300, 5, 4), 10, 3),  # it goes in chunks
        ((12, 25, 70), 3, 16),  # and the scratchpad has room for only one row of outputs
    ],
)
def test_layers_that_outgrow_the_memories(cramped, reference, samples, image, filters, kernel):
    stride = 3 if kernel == 16 else 1
    layer = samples(1).layer(image, filters, kernel, 16, padding=1, stride=stride)
    assert_array_equal(cramped.conv.conv2d(**layer, key=KEY), reference.conv2d(**layer))
    assert not cramped.dma.read_scratchpad().strip(b"\0")


@pytest.mark.parametrize("pixel", [-32768, 32767])
def test_nothing_wraps_at_the_largest_sums(wide, pixel):
    weights, terms = np.array([-8, 7] * 16), 256 * 16 * 16
    w = np.broadcast_to(weights.reshape(-1, 1, 1, 1), (32, 256, 16, 16))
    bias = np.arange(32) - pixel * terms * weights
    y = wide.conv.conv2d(np.full(w.shape[1:], pixel, np.int16), w, bias, 4)
    assert y.ravel().tolist() == list(range(32))


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32))
def test_pooling(wide, reference, samples, seed):
    data = samples(seed)
    size = tuple(data.rng.integers(1, 5, 2))
    window = size, data.rng.integers(1, 4), tuple(data.rng.integers(size))
    x, counted = data.tensor(6, *data.rng.integers(size, 10)), seed % 2 == 0
    assert_array_equal(wide.conv.max_pool2d(x, *window), reference.max_pool2d(x, *window))
    mean = wide.conv.avg_pool2d(x, *window, counted)
    assert_array_equal(mean, reference.avg_pool2d(x, *window, counted))


def test_a_secure_call_wipes_both_halves_of_the_weights(cramped, bench, samples):
    layer = samples(2).layer((8, 3, 3), 64, 3, 4)
    cramped.conv.conv2d(**layer)
    assert not bench(cramped).weight_ram_is_blank()
    cramped.wipe()
    cramped.conv.conv2d(**layer, key=KEY)
    assert bench(cramped).weight_ram_is_blank()


@pytest.mark.parametrize("key", [None, KEY])
@pytest.mark.parametrize(
    ("image", "filters", "kernel", "stride"),
    [((12, 60, 70), 12, 3, 1), ((8, 60, 70), 20, 5, 2), ((8, 60, 70), 40, 5, 1)],
)
def test_tall_layers_go_round_the_ring(
    cramped, reference, samples, image, filters, kernel, stride, key
):
    """In plaintext, the first two have gaps after their rows, and the last goes in columns."""
    data = samples(3)
    layer = data.layer(image, filters, kernel, 4, padding=2, stride=stride)
    layer["add"] = data.tensor(*reference.conv2d(**layer).shape)
    assert_array_equal(cramped.conv.conv2d(**layer, key=key), reference.conv2d(**layer))


@pytest.mark.parametrize("pixels", [0, 10])
def test_other_sizes_are_refused(pixels):
    with pytest.raises(ValueError, match="conv_pixels must be 1 to 9"):
        configure("vision", "kv260", conv_pixels=pixels)
