import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.signal import correlate

from fulgurite.drivers.conv import EncryptedFilters, EncryptedTensor, traffic

PRECISIONS = pytest.mark.parametrize("bits", [16, 8, 4])
KEY = bytes(range(32))


def check(ol, reference, layer, **secure):
    y = ol.conv.conv2d(**layer, **secure)
    assert y.dtype == np.int16
    assert_array_equal(y, reference.conv2d(**layer))


@PRECISIONS
@pytest.mark.parametrize("kernel", [1, 3, 5, 7])
@pytest.mark.parametrize("stride", [1, 2])
def test_agrees_with_scipy(ol, samples, bits, kernel, stride):
    data = samples(kernel)
    x, w = data.tensor(5, 11, 13), data.signed(bits, 9, 5, kernel, kernel)
    edge, shift = kernel // 2, bits + 3
    padded = np.pad(x.astype(np.int64), [(0, 0), (edge, edge), (edge, edge)])
    sums = np.concatenate([correlate(padded, each, "valid", "direct") for each in w])
    expected = np.clip((sums + (1 << shift - 1)) >> shift, -32768, 32767)[:, ::stride, ::stride]
    y = ol.conv.conv2d(x, w, weight_bits=bits, shift=shift, stride=stride, padding=edge)
    assert_array_equal(y, expected)


@settings(max_examples=120)
@given(seed=st.integers(0, 2**32), on_small=st.booleans())
def test_random_layers(ol, small_vision, reference, samples, seed, on_small):
    data = samples(seed)
    pick = data.rng.choice
    kernel = pick([1, 1, 2, 3, 3, 5, 7], 2)
    padding = tuple(pick([0, 0, 1, 2, 3, 8], 2))
    sizes = data.rng.integers(1, [pick([6, 20, 140]), pick([4, 12]), pick([8, 30, 150])])
    image = (sizes[0], *np.maximum(sizes[1:], kernel - 2 * np.array(padding)))
    filters = data.rng.integers(1, 40 if np.prod(image) < 8000 else 6)
    options = {"stride": pick([1, 1, 2, 3]), "padding": padding, "relu": pick([False, True])}
    layer = data.layer(image, filters, kernel, pick([4, 8, 16]), **options)
    if pick([False, True]):
        layer["add"] = data.tensor(*reference.conv2d(**layer).shape)
    check(
        small_vision if on_small else ol, reference, layer, key=KEY if pick([False, True]) else None
    )


@settings(max_examples=150)
@given(seed=st.integers(0, 2**32), on_wide=st.booleans())
def test_any_window_on_any_kind_of_operand(ol, overlay, reference, samples, seed, on_wide):
    ol, data = overlay("vision", "kv260") if on_wide else ol, samples(seed)
    pick, upto = data.rng.choice, lambda most: int(data.rng.integers(1, most + 1))
    groups = pick([1, upto(4), upto(40)])
    depth, each = (upto(pick([1, 3, 80 // groups])) for _ in range(2))
    kernel, dilation = pick([1, 2, 3], 2), pick([1, 1, 1, 2, 5], 2)
    padding = pick([0, 1, 4], 2)
    sides = np.maximum([upto(7), upto(pick([9, 70]))], (kernel - 1) * dilation + 1 - 2 * padding)
    options = {"groups": groups, "stride": tuple(pick([1, 1, 1, 2, 4, 33, 200], 2))}
    options |= {"dilation": tuple(dilation), "padding": tuple(padding)}
    bits = pick([4, 8, 16])
    layer = data.layer((groups * depth, *sides), groups * each, kernel, bits, **options)
    if pick([False, True]):
        layer["add"] = data.tensor(*reference.conv2d(**layer).shape)
    expected = reference.conv2d(**layer)

    key = KEY if pick([False, True, True]) else None
    forms = [np.asarray, np.asarray, lambda x: ol.conv.to_device(x, key=key)]
    forms += [lambda x: EncryptedTensor.encrypt(x, key)] * bool(key)
    layer |= {name: pick(forms)(layer[name]) for name in ("x", "add") if name in layer}
    if key and pick([False, True]):
        own = {name: layer.pop(name) for name in ("w", "bias", "weight_bits", "shift", "groups")}
        layer["w"] = EncryptedFilters.encrypt(key=key, **own)
    kept = bool(key and pick([False, True]))
    ol.runner.max_buffer_bytes = pick([1 << 24, 16 << 10, 64 << 10])
    try:
        y = ol.conv.conv2d(**layer, key=key, keep_encrypted=kept)
    except ValueError as error:
        assume("even the smallest part of this job outgrows a buffer" not in str(error))
        raise
    assert_array_equal(
        y.decrypt(key) if kept else y.numpy(key) if hasattr(y, "numpy") else y, expected
    )


@pytest.mark.parametrize(("groups", "filters"), [(1, 5), (3, 21), (12, 12), (12, 24)])
def test_groups_dilation_and_strides_are_those_of_onnx(ol, samples, groups, filters):
    onnx = pytest.importorskip("onnx", reason="ONNX is not installed")  # as on 32-bit Arm
    from onnx.reference import ReferenceEvaluator

    data = samples(groups)
    x, w = data.signed(7, 12, 13, 17).astype(np.int16), data.signed(4, filters, 12 // groups, 3, 2)
    window = {"strides": [4, 1], "dilations": [2, 3], "pads": [1, 2, 1, 2]}
    node = onnx.helper.make_node("Conv", ["x", "w"], ["y"], group=groups, **window)
    [[expected]] = ReferenceEvaluator(node).run(None, {"x": x[None] * 1.0, "w": w * 1.0})
    y = ol.conv.conv2d(x, w, stride=(4, 1), dilation=(2, 3), padding=(1, 2), groups=groups)
    assert_array_equal(y, expected)


@pytest.mark.parametrize("window", [{"stride": 10**30}, {"dilation": (1, 2100)}, {"dilation": 40}])
def test_steps_beyond_a_commands_fields(ol, reference, samples, window):
    image = (8, 2, 4203) if window == {"dilation": (1, 2100)} else (8, 42, 83)
    layer = samples(8).layer(image, 8, (2, 3), 8, **window)
    expected = reference.conv2d(**layer | {"stride": min(layer.get("stride", 1), 100)})
    assert_array_equal(ol.conv.conv2d(**layer), expected)


@pytest.mark.slow
@PRECISIONS
@pytest.mark.parametrize("pixel", [-32768, 32767])
@pytest.mark.parametrize("shape", [(65536, 1, 1), (1337, 7, 7)])
def test_nothing_wraps_at_the_largest_sums(ol, bits, pixel, shape):
    half, terms = 1 << (bits - 1), int(np.prod(shape))
    weights = [-half, half - 1] * 3
    sums = [pixel * weight * terms for weight in weights]
    # Four results at the far ends of the range, and two that show the sum's lowest bits.
    bias = [2**46, 2**46, -(2**46), -(2**46), 1234 - sums[4], -4321 - sums[5]]
    bias = np.clip(bias, -(2**46), 2**46).tolist()
    shift = [33, 33, 33, 33, 0, 0]
    w = np.broadcast_to(np.reshape(weights, (6, 1, 1, 1)), (6, *shape))
    y = ol.conv.conv2d(np.full(shape, pixel, np.int16), w, bias, bits, shift)
    exact = [(s + b + (1 << n >> 1)) >> n for s, b, n in zip(sums, bias, shift, strict=True)]
    assert y.ravel().tolist() == exact


def test_every_shift_rounds_halves_up_and_adds_before_it_clips(ol, reference, samples):
    data = samples(0)
    shift = np.repeat(np.arange(64), 12)
    scale = np.minimum(shift, 46)
    halves = (data.signed(18, shift.size) << np.minimum(shift, 28)) + (1 << scale >> 1)
    bias = np.where(np.arange(shift.size) % 3, halves, data.signed(47, shift.size))
    layer = {
        "x": np.array([[[-1, 0, 1]]], np.int16),
        "w": np.ones((shift.size, 1, 1, 1), int),
        "bias": np.clip(bias, -(2**46), 2**46),
        "shift": shift,
        "add": data.tensor(shift.size, 1, 3),
    }
    check(ol, reference, layer)
    check(ol, reference, {**layer, "relu": True})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("image", "filters", "kernel", "padding"),
    [
        ((1, 1, 1), 1, 1, 0),
        ((1, 1, 1), 3, 7, 3),
        ((2, 1, 1), 2, 3, 70),
        ((1, 2, 40_000), 2, 3, 1),
        ((1, 40_000, 1), 2, 3, 1),
        ((3, 2, 2), 5000, 1, 0),
        ((5, 17, 18), 3, 16, 0),
        ((512, 3, 3), 40, 3, 1),  # one block of filters fills the weight RAM
        ((1024, 2, 20), 9, 3, 1),  # and here it does not fit
    ],
)
@pytest.mark.parametrize("key", [None, KEY], ids=["plain", "secure"])
def test_awkward_shapes(ol, reference, samples, image, filters, kernel, padding, key):
    check(ol, reference, samples(1).layer(image, filters, kernel, 8, padding=padding), key=key)


def test_accumulates_onto_an_earlier_partial_result(ol, reference, samples):
    data = samples(2)
    x, w = data.signed(7, 12, 9, 10).astype(np.int16), data.signed(4, 6, 12, 5, 5)
    y = None
    for channel in range(0, 12, 3):
        part = slice(channel, channel + 3)
        y = ol.conv.conv2d(x[part], w[:, part], weight_bits=4, add=y)
    assert_array_equal(y, reference.conv2d(x, w))


@pytest.mark.parametrize("key", [None, KEY], ids=["plain", "secure"])
@pytest.mark.parametrize(
    ("image", "filters"), [((8, 40, 30), 10), ((4, 2, 2000), 4), ((40, 3, 3), 200)]
)
def test_splits_what_outgrows_a_buffer(ol, reference, samples, image, filters, key):
    data = samples(3)
    layer = data.layer(image, filters, 3, 16, padding=1, add=data.tensor(filters, *image[1:]))
    ol.runner.max_buffer_bytes = 8192
    check(ol, reference, layer, key=key)
    assert ol.last_run.doorbells > 2


@pytest.mark.parametrize(
    ("image", "filters", "groups"),
    [
        ((8, 40, 30), 10, 1),
        ((4, 2, 2000), 4, 2),
        ((40, 3, 3), 200, 1),
        ((90, 3, 9), 90, 90),
        ((90, 3, 9), 150, 30),
    ],
)
def test_splits_encrypted_operands_too(ol, reference, samples, image, filters, groups):
    data = samples(3)
    layer = data.layer(image, filters, 3, 16, padding=1, groups=groups)
    add = data.tensor(filters, *image[1:])
    own = {name: layer[name] for name in ("w", "bias", "shift", "groups")}
    x, stored = (EncryptedTensor.encrypt(each, KEY, 2**128 - 9) for each in (layer["x"], add))
    ol.runner.max_buffer_bytes = 8192
    w = EncryptedFilters.encrypt(key=KEY, **own)
    y = ol.conv.conv2d(x, w, padding=1, add=stored, key=KEY, keep_encrypted=True)
    assert_array_equal(y.decrypt(KEY), reference.conv2d(**layer, add=add))
    assert ol.last_run.doorbells > 1


def test_splits_what_outgrows_a_list(small_vision, reference, samples, monkeypatch):
    monkeypatch.setattr(traffic, "MAX_COMMANDS", 400)
    data = samples(4)
    layer = data.layer((300, 4, 5), 10, 3, 16, padding=1, add=data.tensor(10, 4, 5))
    check(small_vision, reference, layer, key=KEY)
    assert small_vision.last_run.doorbells > 1
    x = small_vision.conv.to_device(layer["x"], key=KEY)
    y = small_vision.conv.conv2d(**layer | {"x": x}, key=KEY)
    assert_array_equal(y.numpy(KEY), reference.conv2d(**layer))


@pytest.mark.parametrize("key", [None, KEY], ids=["plain", "secure"])
@pytest.mark.parametrize("memory", [{"stall_percent": 70, "seed": 5}, {"latency": 900}])
def test_a_slow_memory_only_costs_time(small_vision, reference, samples, memory, key):
    data = samples(5)
    layer = data.layer((9, 12, 70), 20, 3, 8, padding=1, add=data.tensor(20, 12, 70))
    check(small_vision, reference, layer, key=key)
    unhindered = small_vision.last_run.cycles
    small_vision.device.set_memory(**memory)
    check(small_vision, reference, layer, key=key)
    assert small_vision.last_run.cycles > unhindered


def test_takes_any_memory_order_and_leaves_its_arguments_alone(ol, reference, samples):
    data = samples(6)
    x = data.tensor(7, 6, 5).astype(">i2").T[:, ::-1]
    w = data.signed(8, 3, 3, 5, 4).astype(np.int8).T
    x.flags.writeable = w.flags.writeable = False
    check(ol, reference, {"x": x, "w": w, "weight_bits": 8, "shift": 10})


def test_a_layer_of_many_tiles_is_one_list(small_vision, samples):
    small_vision.conv.conv2d(**samples(7).layer((9, 12, 70), 20, 3, 8, padding=1), key=KEY)
    assert small_vision.last_run.commands > 10
    assert small_vision.last_run.doorbells == 1 and small_vision.last_run.register_writes <= 4
