import dataclasses

import numpy as np
import pytest

from fulgurite.drivers.conv import EncryptedFilters, EncryptedTensor

KEY = bytes(range(32))
X = np.zeros((2, 5, 5), np.int16)
W = np.zeros((3, 2, 3, 3), np.int16)
STORED_X = EncryptedTensor.encrypt(X, KEY)
STORED_W = EncryptedFilters.encrypt(W, KEY, weight_bits=8)


@pytest.fixture
def conv(ol):
    """The driver, whose overlay must not see a single clock."""
    before = ol.device.cycle
    yield ol.conv
    assert ol.device.cycle == before


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"x": X.astype(np.float32)}, TypeError, "x must be int16, not float32"),
        ({"x": X.astype(np.uint16)}, TypeError, "x must be int16"),
        ({"x": X.tolist()}, TypeError, "x must be int16"),
        ({"x": STORED_W, "key": KEY}, TypeError, "x must be int16"),
        ({"x": X[0]}, ValueError, r"x must have shape \(C, H, W\)"),
        ({"x": X[:, :0]}, ValueError, "none 0"),
        ({"x": X[:1]}, ValueError, "x has 1 channels, but w is for 2"),
        ({"x": X[:, :2]}, ValueError, "3×3 window does not fit a 2×5 image"),
        ({"w": W * 0.5}, TypeError, "must hold integers, not float64"),
        ({"w": W[0]}, ValueError, r"w must have shape \(K, C, kh, kw\)"),
        ({"w": W + 8, "weight_bits": 4}, ValueError, "weight_bits=4.* -8 to 7"),
        ({"w": W - 129, "weight_bits": 8}, ValueError, "-128 to 127"),
        ({"w": W.astype(np.uint16) + 32768}, ValueError, "-32,768 to 32,767"),
        ({"w": np.zeros((1, 2, 17, 1), int)}, ValueError, "sides are at most 16"),
        ({"w": np.zeros((1, 65537, 1, 1), int)}, ValueError, "at most 65,536, not 65,537"),
        ({"weight_bits": 2}, ValueError, "4, 8 or 16"),
        ({"weight_bits": np.arange(3)}, TypeError, "weight_bits must be an integer, not ndarray"),
        ({"x": np.ma.masked_equal(X, 0)}, ValueError, "x has masked values"),
        ({"x": [*np.ma.masked_equal(X, 0)]}, ValueError, "x has masked values"),
        ({"w": np.ma.masked_equal(W, 0)}, ValueError, "w has masked values"),
        ({"bias": [0, 0]}, ValueError, r"bias must have shape \(3,\)"),
        ({"bias": [0, 0, 2**46 + 1]}, ValueError, "bias has a value outside"),
        ({"bias": [0, 0, -(2**80)]}, ValueError, "bias has a value outside"),
        ({"bias": [0.0] * 3}, TypeError, "bias must hold integers"),
        ({"shift": -1}, ValueError, "shift has a value outside the range 0 to 63"),
        ({"shift": [0, 0, 64]}, ValueError, "shift has a value outside"),
        ({"shift": [1, 2]}, ValueError, r"shift must have shape \(3,\)"),
        ({"stride": 0}, ValueError, "stride must be at least 1"),
        ({"dilation": (1, 0)}, ValueError, "dilation must be at least 1"),
        ({"dilation": (3, 1)}, ValueError, "7×3 window does not fit a 5×5 image"),
        ({"groups": 0}, ValueError, "groups must be at least 1"),
        ({"groups": 1.0}, TypeError, "groups must be an integer"),
        ({"groups": 2}, ValueError, "3 filters do not make 2 equal groups"),
        ({"groups": 3}, ValueError, "x has 2 channels, but w is for 6"),
        ({"w": np.zeros((2, 40_000, 1, 1), int), "groups": 2}, ValueError, "8 neighbouring"),
        ({"stride": 1.0}, TypeError, "stride must be an integer"),
        ({"padding": -1}, ValueError, "padding must be from 0"),
        ({"padding": "same"}, TypeError, "padding must be an integer"),
        ({"padding": (1, 1, 1)}, ValueError, "two for rows and columns"),
        ({"add": X}, ValueError, r"add has shape \(2, 5, 5\), but the result \(3, 3, 3\)"),
        ({"add": np.zeros((3, 3, 3))}, TypeError, "add must be int16"),
        ({"key": KEY[:16]}, ValueError, "32 or 64 bytes"),
        ({"key": b""}, ValueError, "32 or 64 bytes"),
        ({"key": "k" * 32}, TypeError, "key"),
        ({"key": bytes(32)}, ValueError, "halves of an XTS key must differ"),
        ({"keep_encrypted": True}, ValueError, "needs a key"),
        ({"x": STORED_X}, ValueError, "x is encrypted"),
        ({"w": STORED_W}, ValueError, "w is encrypted"),
        ({"w": STORED_W, "key": KEY, "groups": 3}, ValueError, "bring their own"),
        ({"w": STORED_W, "key": KEY, "shift": 1}, ValueError, "bring their own"),
        ({"w": STORED_W, "key": KEY, "bias": [0] * 3}, ValueError, "bring their own"),
        ({"w": STORED_W, "key": KEY, "weight_bits": 4}, ValueError, "bring their own"),
    ],
)
def test_conv2d_refuses(conv, change, error, message):
    with pytest.raises(error, match=message):
        conv.conv2d(**{"x": X, "w": W, **change})


@pytest.mark.parametrize("method", ["max_pool2d", "avg_pool2d"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0,), "size must be from 1 to 16"),
        ((2, 0), "stride must be at least 1"),
        ((6, 1), "does not fit"),
        ((2, 1, 2), "padding must be less than the window"),
    ],
)
def test_pooling_refuses(conv, method, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(conv, method)(X, *arguments)


def test_a_global_average_has_a_largest_image(conv):
    with pytest.raises(ValueError, match="H·W must be from 1 to 1,048,576"):
        conv.global_avg_pool2d(np.zeros((1, 1025, 1024), np.int16))


def test_no_error_quotes_a_weight(conv):
    with pytest.raises(ValueError, match="outside") as refusal:
        conv.conv2d(X, W + 731, weight_bits=8)
    assert "731" not in str(refusal.value)


@pytest.mark.parametrize(
    ("stored", "change", "error", "message"),
    [
        (STORED_X, {"data": STORED_X.data[:-1]}, ValueError, "has 239 bytes, but .* takes 240"),
        (STORED_X, {"data": "text"}, TypeError, "data"),
        (STORED_X, {"shape": (2, 5)}, ValueError, "must have shape"),
        (STORED_X, {"shape": (2, 10**12, 10**12)}, ValueError, "has 240 bytes"),
        (STORED_X, {"first_sector": 2**128}, ValueError, "first_sector must be from 0"),
        (STORED_X, {"version": 2}, ValueError, "version 2 is unknown"),
        (STORED_W, {"version": 3}, ValueError, "version 3 is unknown"),
        (STORED_W, {"groups": 3}, ValueError, "version 2 if they have several groups"),
        (STORED_W, {"groups": 2, "version": 2}, ValueError, "do not make 2 equal groups"),
        (STORED_W, {"groups": 2, "version": 2, "shape": (2**40, 2, 3, 3)}, ValueError, "too few"),
        (STORED_W, {"weight_bits": 5}, ValueError, "4, 8 or 16"),
        (STORED_W, {"shape": (33, 2, 3, 3)}, ValueError, "takes 3,072"),
    ],
)
def test_damaged_fields_are_refused(stored, change, error, message):
    with pytest.raises(error, match=message):
        dataclasses.replace(stored, **change)


def test_filters_that_are_in_ddr_do_not_stand_in_for_masked_ones(ol):
    bias = np.arange(3)
    expected = ol.conv.conv2d(X, W, bias)
    assert np.array_equal(ol.conv.conv2d(X, W, np.ma.masked_equal(bias, -1)), expected)
    with pytest.raises(ValueError, match="bias has masked values"):
        ol.conv.conv2d(X, W, np.ma.masked_equal(bias, 1))
