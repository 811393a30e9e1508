import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import ndimage

KEY = bytes(range(64))


def test_agrees_with_scipy(ol, samples):
    x = samples(0).tensor(6, 13, 17)
    largest = ndimage.maximum_filter(x, (1, 3, 3), mode="constant", cval=-32768)
    assert_array_equal(ol.conv.max_pool2d(x, 3, stride=2, padding=1), largest[:, ::2, ::2])
    mean = ndimage.uniform_filter(x.astype(float), (1, 3, 3), mode="constant")
    y = ol.conv.avg_pool2d(x, 3, stride=1, padding=1, count_padding=True)
    assert_array_equal(y, np.round(mean))  # ninths are never halves


@pytest.mark.parametrize("size", [4, (2, 3), 16])
def test_the_stride_is_the_size_unless_told(ol, reference, samples, size):
    x = samples(3).tensor(9, 17, 33)
    assert_array_equal(ol.conv.max_pool2d(x, size), reference.max_pool2d(x, size, size))


def test_a_mean_rounds_halves_up(ol):
    x = np.array([[[0, 1, -1, 0, -3, -2, 32767, 32766, -32768, -32767]] * 2], np.int16)
    assert ol.conv.avg_pool2d(x, 2).ravel().tolist() == [1, 0, -2, 32767, -32767]


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32), on_small=st.booleans())
def test_random_windows(ol, small_vision, reference, samples, seed, on_small):
    data = samples(seed)
    pick, conv = data.rng.choice, (small_vision if on_small else ol).conv
    size = tuple(pick([1, 2, 2, 3, 3, 5], 2))
    window = size, tuple(pick([1, 2, 3, 4, 70], 2)), tuple(data.rng.integers(size))
    x = data.tensor(data.rng.integers(1, 20), *data.rng.integers(size, [12, pick([9, 150])]))
    key, counted = KEY if pick([False, True]) else None, pick([False, True])
    assert_array_equal(conv.max_pool2d(x, *window, key=key), reference.max_pool2d(x, *window))
    mean = conv.avg_pool2d(x, *window, counted, key=key)
    assert_array_equal(mean, reference.avg_pool2d(x, *window, counted))


@pytest.mark.parametrize("shape", [(1, 1, 1), (513, 7, 7), (5, 90, 70), (2, 2, 5000), (1, 3000, 1)])
@pytest.mark.parametrize("key", [None, KEY], ids=["plain", "secure"])
def test_global_average(ol, samples, shape, key):
    data = samples(1)
    x = data.tensor(*shape) // 2 + data.tensor(shape[0], 1, 1) // 2
    expected = np.floor(x.mean(axis=(1, 2), keepdims=True) + 0.5)
    assert_array_equal(ol.conv.global_avg_pool2d(x, key=key), expected)


def test_global_average_of_the_largest_image(ol):
    x = np.empty((3, 1024, 1024), np.int16)
    x[0], x[1], x[2, :512], x[2, 512:] = 32767, -32768, 7, 8
    assert ol.conv.global_avg_pool2d(x).ravel().tolist() == [32767, -32768, 8]


def test_splits_what_outgrows_a_buffer(ol, reference, samples):
    x = samples(2).tensor(30, 20, 20)
    ol.runner.max_buffer_bytes = 4096
    assert_array_equal(ol.conv.max_pool2d(x, 3, 2, key=KEY), reference.max_pool2d(x, 3, 2))
    assert ol.last_run.doorbells > 2
    assert_array_equal(ol.conv.global_avg_pool2d(x, key=KEY), reference.avg_pool2d(x, 20, 1))
    assert ol.last_run.doorbells > 2
