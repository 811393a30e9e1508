"""The block `conv2d` at other sizes, its rate, and what packs its packets."""

import numpy as np
import pytest
from scipy.signal import correlate

from fulgurite.blocks import Conv2d
from fulgurite.design.blocks import configure_block
from fulgurite.layouts import ip
from fulgurite.sim.block import NativeBench
from fulgurite.sim.player import contents, in_beats
from fulgurite.verify.blocks import rates_of, run_natively, script_of

SIZES = {
    "4 bits, LUTs, a pass that is not full, a stride past the window": {
        **{"channels": 3, "filters": 70, "side": 2, "stride": 3, "padding": 0, "max_width": 13},
        **{"weight_bits": 4, "tiles": 3, "lut_slices": 5},
    },
    "16 bits, one tap, so that the drain sets the pace": {
        **{"channels": 1, "filters": 9, "side": 1, "padding": 0, "max_width": 4},
        **{"weight_bits": 16, "tiles": 2},
    },
}


def send(bench, array):
    bench.send(in_beats(array.tobytes().hex(), bench.in_bytes))


@pytest.mark.slow
@pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)
def test_other_sizes_pass_their_script(size):
    block = configure_block("conv2d", **size)
    for seed, stalls in enumerate([(0, 0), (30, 30), (0, 95), (90, 0)]):
        run_natively(block, script_of(block, seed), stalls, seed)
    run_natively(block, rates_of(block)[0].script, (0, 95))  # which fills the queue


def test_its_multipliers_are_busy():
    block = configure_block("conv2d")
    rate = rates_of(block)[0]
    assert 85 <= rate.work / run_natively(block, rate.script) <= 100


def test_packed_arrays_give_scipys_correlation():
    rng, conv, bench = np.random.default_rng(0), Conv2d(), NativeBench(configure_block("conv2d"))
    x, w = rng.integers(-999, 999, (16, 5, 64), np.int16), rng.integers(-128, 128, (16, 16, 3, 3))
    bias = rng.integers(-(10**5), 10**5, 16)
    conv.expect_filters(bench)
    send(bench, filters := conv.pack_filters(w, bias, shift=6))
    bench.wait_until_taken(filters.nbytes // 8)
    conv.expect_images(bench, 5, 64, relu=True)
    send(bench, conv.pack_image(x))
    result = np.frombuffer(contents(bench.receive(), 8), "<i2").reshape(conv.result_shape(5, 64))

    padded = np.pad(x.astype(int), [(0, 0), (1, 1), (1, 1)])
    sums = np.concatenate([correlate(padded, f, "valid", "direct") for f in w])
    expected = np.clip((sums + bias[:, None, None] + 32) >> 6, 0, 32767)
    assert np.array_equal(conv.unpack_result(result), expected)
    assert bench.read(ip.ERRORS.offset) == 0


@pytest.mark.parametrize("weight", [128, -129])
def test_the_block_refuses_a_weight_that_does_not_fit(weight):
    conv, bench = Conv2d(), NativeBench(configure_block("conv2d"))
    filters = conv.pack_filters(np.zeros((16, 16, 3, 3), int))
    filters[-1, -1, -1] = weight
    conv.expect_filters(bench)
    send(bench, filters)
    bench.wait_until_taken(filters.nbytes // 8)
    conv.expect_images(bench, 1, 1)
    send(bench, conv.pack_image(np.ones((16, 1, 1), np.int16)))
    assert bench.receive().bad
    assert bench.read(ip.ERRORS.offset) == ip.ERRORS.pack(range=1, settings=1)


@pytest.mark.parametrize(
    ("size", "complaint"),
    [
        ({"side": 1}, "padding must be less than side"),
        ({"side": 5, "max_width": 2}, "max_width must be at least 3"),
        ({"channels": 1024, "side": 9}, "at most 65,536"),
        ({"tiles": 3}, "at most 2 tiles"),
        ({"lut_slices": 5}, "lut_slices is at most 4"),
        ({"channels": 1024, "max_width": 4096}, "lower max_width"),
        ({"channels": 1024, "filters": 1024}, "lower filters"),
        ({"weight_bits": 6}, "4, 8 or 16"),
    ],
)
def test_an_impossible_size_is_refused(size, complaint):
    with pytest.raises(ValueError, match=complaint):
        Conv2d(**size)


W = np.zeros((16, 16, 3, 3), int)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda conv: conv.pack_filters(W[:8]), r"shape \(16, 16, 3, 3\)"),
        (lambda conv: conv.pack_filters(W + 128), "-128 to 127"),
        (lambda conv: conv.pack_filters(W / 2), "must hold integers"),
        (lambda conv: conv.pack_filters(W, bias=[1, 2]), "one a filter"),
        (lambda conv: conv.pack_filters(W, shift=64), "0 to 63"),
        (lambda conv: conv.pack_image(np.zeros((3, 4, 4), np.int16)), "16 channels"),
        (lambda conv: conv.pack_image(np.zeros((16, 4, 65), np.int16)), "the width"),
        (lambda conv: conv.pack_image(np.zeros((16, 4, 4))), "int16"),
        (lambda conv: conv.expect_images(None, 0, 4), "the height"),
        (lambda conv: conv.unpack_result(np.zeros((16, 4, 4), np.int16)), "result_shape"),
    ],
)
def test_a_bad_argument_is_named(call, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        call(Conv2d())
