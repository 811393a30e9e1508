"""Each operator on the overlay, against ONNX Runtime."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fulgurite import Network

END = 2**63 - 1
POINT = "y = Conv(t, point)"  # after `t`, so that what makes `t` must run on chip
NORM = {"g": (6,), "b": (6,), "v": np.linspace(0.5, 2, 6)}
SLICE = "t = Slice(x, starts, ends, axes, steps)"


def sliced(starts, ends, axes, steps):
    return {"starts": starts, "ends": ends, "axes": axes, "steps": steps}


# The nodes that make `t` from an input of (6, 11, 13), their constants, and the channels of `t`.
BODIES = {
    "relu": ("t = Relu(x)", {}, 6),
    "prelu": ("t = PRelu(x, a)", {"a": np.reshape([-1.5, 0, 0.25, 1, 3, 0.01], (6, 1, 1))}, 6),
    "shared prelu": ("t = PRelu(x, a)", {"a": np.array([0.2])}, 6),
    "leaky": ("t = LeakyRelu <alpha = 0.1> (x)", {}, 6),
    "relu6": ("t = Clip(x, low, high)", {"low": 0.0, "high": 1.5}, 6),
    "hardtanh": ("t = Clip(x, low, high)", {"low": -1.0, "high": 0.5}, 6),
    "lone norm": ("r = Relu(x) t = BatchNormalization(r, g, b, b, v)", NORM, 6),
    "lone add": ("r = Relu(x) s = Add(x, r) t = Sub(s, x)", {}, 6),
    "doubled": ("t = Add(x, x)", {}, 6),
    "broadcast add": ("m = GlobalAveragePool(x) t = Add(m, x)", {}, 6),
    "scaling": ("a = Sub(x, m) b = Div(a, s) t = Mul(m, b)", {"m": (6, 1, 1), "s": 0.3}, 6),
    "used twice": ("c = Conv(x, w) r = Relu(c) t = Add(c, r)", {"w": (6, 6, 1, 1)}, 6),
    "norm after sum": (
        "c = Conv(x, w) s = Add(c, x) t = BatchNormalization(s, g, b, b, v)",
        {"w": (6, 6, 1, 1), **NORM},
        6,
    ),
    "grouped": ("t = Conv <group = 2> (x, w)", {"w": (22, 3, 3, 3)}, 22),
    "depthwise": ("t = Conv <group = 6, strides = [2, 2]> (x, w)", {"w": (18, 1, 3, 3)}, 18),
    "stride 4": (
        "t = Conv <strides = [4, 4], pads = [2, 2, 2, 2]> (x, w)",
        {"w": (5, 6, 11, 11)},
        5,
    ),
    "stride 8": ("t = Conv <strides = [8, 8]> (x, w)", {"w": (5, 6, 1, 5)}, 5),
    "stride 5 by 1": ("t = Conv <strides = [1, 5]> (x, w)", {"w": (5, 6, 2, 3)}, 5),
    "dilated": (
        "t = Conv <dilations = [2, 3], pads = [2, 3, 2, 3]> (x, w)",
        {"w": (5, 6, 3, 3)},
        5,
    ),
    "depthwise, dilated far": (
        "t = Conv <group = 6, dilations = [18, 6], pads = [18, 6, 18, 6]> (x, w, b)",
        {"w": (6, 1, 3, 3), "b": (6,)},
        6,
    ),
    "same upper": (
        't = Conv <auto_pad = "SAME_UPPER", strides = [2, 2]> (x, w)',
        {"w": (5, 6, 4, 2)},
        5,
    ),
    "same lower": ('t = Conv <auto_pad = "SAME_LOWER"> (x, w)', {"w": (5, 6, 4, 2)}, 5),
    "max ceil": ("t = MaxPool <kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1> (x)", {}, 6),
    "mean 4": ("t = AveragePool <kernel_shape = [4, 4], strides = [4, 4]> (x)", {}, 6),
    "whole mean": ("t = AveragePool <kernel_shape = [11, 13]> (x)", {}, 6),
    "reduce mean": ("t = ReduceMean <axes = [-1, -2]> (x)", {}, 6),
    "mean of rows": ("t = ReduceMean <axes = [3]> (x)", {}, 6),
    "dilated max": ("t = MaxPool <kernel_shape = [2, 3], dilations = [3, 2]> (x)", {}, 6),
    "zeros before max": (
        "p = Pad(x, at) t = MaxPool <kernel_shape = [2, 2]> (p)",
        {"at": [0, 0, 1, 1] * 2},
        6,
    ),
    "relu after max": (
        "c = Conv(x, w) p = MaxPool <kernel_shape = [2, 2]> (c) t = PRelu(p, a)",
        {"w": (6, 6, 1, 1), "a": np.full((6, 1, 1), 0.3)},
        6,
    ),
    "max of a concat": (
        "c = Conv(x, w) j = Concat <axis = 1> (c, x) t = MaxPool <kernel_shape = [3, 3]> (j)",
        {"w": (3, 6, 1, 1)},
        9,
    ),
    "largest of columns": ("t = ReduceMax <axes = [2]> (x)", {}, 6),
    "gate for each pixel": (
        "c = Conv(x, w) g = Sigmoid(c) t = Mul(x, g)",
        {"w": (1, 6, 1, 1)},
        6,
    ),
    "sum of rows": ("m = ReduceMean <axes = [3]> (x) t = Sub(x, m)", {}, 6),
    "sum of three": ("r = Relu(x) c = Conv(x, w) t = Sum(x, r, c)", {"w": (6, 6, 1, 1)}, 6),
    "grouped transposed": (
        "t = ConvTranspose <group = 2, strides = [3, 2], dilations = [2, 2], pads = [1, 0, 0, 2],"
        " output_padding = [1, 0]> (x, w, b)",
        {"w": (6, 2, 3, 2), "b": (4,)},
        4,
    ),
    "resized by sizes": (
        't = Resize <mode = "linear", coordinate_transformation_mode = "align_corners">'
        ' (x, "", "", sizes)',
        {"sizes": [2, 6, 24, 30]},
        6,
    ),
    "halved": ('t = Resize (x, "", by)', {"by": [1.0, 1.0, 0.5, 0.7]}, 6),
    "space to depth": (
        "a = Slice(x, zero, ends, axes, steps) b = Slice(x, one, ends, axes, steps)"
        " t = Concat <axis = 1> (a, b)",
        {"zero": [0, 0], "one": [1, 1], "ends": [10, 12], "axes": [2, 3], "steps": [2, 2]},
        12,
    ),
    "channels last within": (
        "a = Transpose <perm = [0, 2, 3, 1]> (x) s = Mul(a, g) r = Relu(s)"
        " m = ReduceMean <axes = [1, 2]> (r) e = Mul(r, m) j = Concat <axis = 3> (e, r)"
        " t = Transpose <perm = [0, 3, 1, 2]> (j)",
        {"g": (6,)},
        12,
    ),
    "turned": (
        "r = Relu(x) a = Transpose <perm = [0, 1, 3, 2]> (r) t = Conv <strides = [2, 1]> (a, w)",
        {"w": (5, 6, 2, 3)},
        5,
    ),
    "channels": (SLICE, sliced([1], [-2], [1], [1]), 3),
    "subsampled": (SLICE, sliced([1, 0], [END, END], [2, 3], [2, 5]), 6),
    "flipped": (SLICE, sliced([-1, -1], [-END, -END], [1, 3], [-1, -1]), 6),
    "pad": ("t = Pad(x, p)", {"p": [0, 3, 1, 0, 0, 2, 2, 4]}, 11),
    "pad folds": ("t = Pad(x, p)", {"p": [0, 0, 1, 0, 0, 0, 2, 4]}, 6),
    "crop and pad": (
        "c = Pad(x, p) t = Pad(c, q)",
        {"p": [0, 0, -2, -1] * 2, "q": [0, 0, 1, 3] * 2},
        6,
    ),
    "pad with 2": ("t = Pad(x, p, v)", {"p": [0, 1, 1, 1] * 2, "v": 2.0}, 8),
    "reflect": ('t = Pad <mode = "reflect"> (x, p)', {"p": [0, 0, 3, 2] * 2}, 6),
    "edge": ('t = Pad <mode = "edge"> (x, p)', {"p": [0, 0, 3, 2] * 2}, 6),
    "concat": ("c = Conv(x, w) t = Concat <axis = 1> (c, x)", {"w": (8, 6, 1, 1)}, 14),
    "odd concat": ("c = Conv(x, w) t = Concat <axis = 1> (x, c, x)", {"w": (3, 6, 1, 1)}, 15),
    "concat rows": ("r = Relu(x) t = Concat <axis = 2> (x, r, x)", {}, 6),
    "concat columns": ("r = Relu(x) t = Concat <axis = -1> (r, x)", {}, 6),
    "split": ("a, b = Split <axis = 1> (x) t = Concat <axis = 1> (b, a, b)", {}, 9),
    "shuffle": (
        "a = Reshape(x, s) b = Transpose <perm = [0, 2, 1, 3, 4]> (a) t = Reshape(b, back)",
        {"s": [0, 2, 3, 11, 13], "back": [0, -1, 11, 13]},
        6,
    ),
}


@pytest.mark.parametrize("bits", [16, 8])
@pytest.mark.parametrize("name", BODIES)
def test_in_the_body(ol, models, name, bits):
    body, constants, channels = BODIES[name]
    constants = constants | {"point": (7, channels, 1, 1)}
    model = models.make(f"{body} {POINT}", ["n", 6, 11, 13], constants)
    models.check(ol, model, models.images(2, 6, 11, 13), activation_bits=bits)


@pytest.mark.parametrize("key", [None, bytes(range(64))], ids=["plain", "secure"])
@pytest.mark.parametrize(
    ("body", "shape", "weights"),
    [
        ("y = Conv <group = 2, pads = [1, 1, 1, 1]> (x, w)", (520, 2, 7), (20, 260, 3, 3)),
        ("y = Conv <group = 2, strides = [1, 4]> (x, w)", (520, 4, 12), (10, 260, 3, 3)),
        ("c = Conv <group = 70> (x, w) y = Concat <axis = 1> (x, c)", (70, 3, 70), (70, 1, 1, 1)),
        (
            "c = Conv <strides = [2, 1]> (x, w) d = Relu(c) y = Add(c, d)",
            (4, 21, 150),
            (9, 4, 3, 3),
        ),
    ],
)
def test_in_many_tiles_and_chunks(small_vision, models, body, shape, weights, key):
    model = models.make(body, ["n", *shape], {"w": weights})
    models.check(small_vision, model, models.images(1, *shape), key=key)


@pytest.mark.parametrize(
    ("body", "shape", "constants"),
    [
        ("y = Conv <group = 2, pads = [1, 1, 1, 1]> (x, w)", (8, 7, 5), {"w": (38, 4, 3, 3)}),
        ("y = Conv <group = 20, strides = [2, 2]> (x, w)", (20, 11, 6), {"w": (20, 1, 3, 3)}),
        ("y = Conv <strides = [1, 5]> (x, w)", (6, 9, 13), {"w": (20, 6, 2, 3)}),
        ("y = Conv <strides = [4, 1]> (x, w)", (6, 19, 5), {"w": (20, 6, 3, 3)}),
        ("y = Conv <dilations = [2, 3]> (x, w)", (3, 11, 13), {"w": (20, 3, 3, 3)}),
        ("c = Conv <pads = [4, 1, 0, 1]> (x, w) y = Relu(c)", (4, 5, 7), {"w": (9, 4, 3, 3)}),
        ("c = Conv(x, w) y = Add(c, x)", (20, 7, 5), {"w": (20, 20, 1, 1)}),
        (
            't = Pad <mode = "reflect"> (x, p) y = Conv(t, w)',
            (4, 7, 5),
            {"p": [0, 0, 3, 2] * 2, "w": (20, 4, 1, 1)},
        ),
        ("y = Conv <group = 2> (x, w)", (1840, 6, 4), {"w": (10, 920, 3, 3)}),  # in chunks
    ],
)
def test_on_a_wide_array(overlay, models, body, shape, constants):
    model = models.make(body, ["n", *shape], constants)
    models.check(overlay("vision", "kv260"), model, models.images(1, *shape))


def pairs(low, high):
    return st.lists(st.integers(low, high), min_size=2, max_size=2)


@settings(max_examples=30)
@given(
    size=pairs(1, 14),
    kernel=pairs(1, 5),
    strides=pairs(1, 6) | st.integers(1, 9).map(lambda stride: [stride] * 2),
    dilations=pairs(1, 3) | st.just([1, 1]),
    pads=st.lists(st.integers(0, 4), min_size=4, max_size=4),
    groups=st.sampled_from([1, 1, 2, 5]),
    each=pairs(1, 5),
    bits=st.sampled_from([16, 8, 4]),
)
def test_any_convolution(ol, models, size, kernel, strides, dilations, pads, groups, each, bits):
    assume(all((kernel[i] - 1) * dilations[i] < size[i] + pads[i] + pads[i + 2] for i in (0, 1)))
    body = f"y = Conv <{strides=}, {dilations=}, {pads=}, group = {groups}> (x, w, b)"
    constants = {"w": (groups * each[0], each[1], *kernel), "b": (groups * each[0],)}
    shape = groups * each[1], *size
    model = models.make(body, ["n", *shape], constants)
    tolerance = {16: 0.002, 8: 0.03, 4: 0.5}[bits]
    models.check(ol, model, models.images(2, *shape), bits, tolerance=tolerance)


@settings(max_examples=40)
@given(
    size=pairs(5, 14),
    kernel_shape=pairs(1, 5),
    strides=pairs(1, 5),
    padding=pairs(0, 2),
    ceil_mode=st.integers(0, 1),
    op=st.sampled_from(["MaxPool <", "AveragePool <", "AveragePool <count_include_pad = 1,"]),
)
def test_any_pooling(ol, models, size, kernel_shape, strides, padding, ceil_mode, op):
    pads = [min(pad, side // 2) for pad, side in zip(padding, kernel_shape, strict=True)] * 2
    body = f"y = {op} {kernel_shape=}, {strides=}, {pads=}, {ceil_mode=}> (x)"
    model = models.make(body, ["n", 5, *size], opset=22)
    models.check(ol, model, models.images(2, 5, *size))


@pytest.mark.parametrize("bits", [16, 8])
@pytest.mark.parametrize(
    "mean", ["GlobalAveragePool", "AveragePool <kernel_shape = [3, 2], pads = [1, 1, 1, 0]>"]
)
def test_a_mean_may_read_scattered_channels(ol, models, mean, bits):
    body = (
        f"c = Conv(x, w) r = Relu(c) g = Gather <axis = 1> (r, picks) m = {mean} (g) y = Conv(m, v)"
    )
    constants = {"w": (40, 3, 1, 1), "picks": [37, 2, 19, 20, 5], "v": (4, 5, 1, 1)}
    model = models.make(body, ["n", 3, 5, 6], constants)
    models.check(ol, model, models.images(2, 3, 5, 6), activation_bits=bits)


def test_signals_have_one_row(ol, models):
    body = """c = Conv <pads = [10, 10], strides = [2]> (x, w)
              p = MaxPool <kernel_shape = [4], strides = [4]> (c)
              y = ReduceMean <axes = [2], keepdims = 0> (p)"""
    model = models.make(body, ["n", 2, 90], {"w": (6, 2, 21)})
    models.check(ol, model, models.images(2, 2, 90))


@pytest.mark.parametrize("bits", [16, 8])
def test_a_column_runs_as_a_row(ol, models, bits):
    body = """u = Unsqueeze(x, three) c = Conv <pads = [2, 0, 1, 0]> (u, w) r = Relu(c)
              p = AveragePool <kernel_shape = [2, 1], strides = [2, 1]> (r) y = Squeeze(p, three)"""
    model = models.make(body, ["n", 3, 40], {"w": (5, 3, 4, 1), "three": [3]})
    images = models.images(2, 3, 40)
    network = models.check(ol, model, images, activation_bits=bits)
    assert [row.output.shape[2:] for row in network.profile(ol, images)] == [(1, 40), (1, 20)]


def test_dense_layers_run_on_chip_however_they_are_flattened(ol, models):
    body = """
        t = Transpose <perm = [0, 3, 2, 1]> (x)
        f = Flatten(t)
        r = Relu(f)
        hidden = Gemm <transB = 1, alpha = 0.5, beta = 2.0> (r, w, b)
        p = PRelu(hidden, b)
        m = MatMul(p, v)
        boxes = Add(c, m)
        y = Softmax <axis = 1> (boxes)"""
    constants = {"w": (9, 60), "b": (9,), "v": (9, 4), "c": (4,)}
    model = models.make(body, ["n", 5, 3, 4], constants, outputs=("boxes", "y"))
    images = models.images(5, 5, 3, 4)
    network = models.check(ol, model, images)
    assert network.output_names == ("boxes", "y")
    assert [layer.name for layer in network.profile(ol, images) if not layer.on_chip] == ["y"]


def test_a_dense_layer_may_read_a_corner_of_any_image(ol, models):
    body = "t = Slice(x, starts, ends, axes, steps) f = Flatten(t) y = MatMul(f, w)"
    constants = sliced([-2, -3], [END, END], [2, 3], [1, 1]) | {"w": (12, 5)}
    model = models.make(body, ["n", 2, "h", "v"], constants)
    network, images = models.check(ol, model, models.images(1, 2, 4, 5)), models.images(1, 2, 90, 7)
    assert np.allclose(network.run(ol, images), models.oracle(model, images)[0], atol=0.005)


def test_padding_longer_than_a_coordinate_does_not_wrap(ol, models):
    model = models.make(
        "p = Pad(x, pads) y = Relu(p)", ["n", 1, 9], {"pads": [0, 0, 66_000, 0, 0, 0]}
    )
    models.check(ol, model, models.images(1, 1, 9), key=None)


def test_a_huge_dense_layer_and_all_after_it_run_on_the_host(ol, models, monkeypatch):
    monkeypatch.setattr("fulgurite.network.lowering.MAX_DENSE_WEIGHTS", 100)
    body = """a = Relu(x) f = Flatten(a) fc = MatMul(f, w)
              n = BatchNormalization(fc, g, b, b, v) y = Relu(n)"""
    model = models.make(body, ["n", 2, 3, 4], {"w": (24, 6), **NORM})
    images = models.images(3, 2, 3, 4)
    profile = models.check(ol, model, images).profile(ol, images)
    assert [layer.name for layer in profile if not layer.on_chip] == ["fc", "n", "y"]


@pytest.mark.parametrize("opset", [11, 13])
def test_softmax_means_what_its_opset_says(ol, models, opset):
    model = models.make("r = Relu(x) y = Softmax <axis = 1> (r)", ["n", 2, 3, 4], opset=opset)
    models.check(ol, model, models.images(3, 2, 3, 4), tolerance=0.005)


@pytest.mark.parametrize("sides", [(7, 1), (1, 7), (1, 1)])
@pytest.mark.parametrize("last", [False, True], ids=["channels first", "channels last"])
def test_a_model_of_any_size_takes_one_row_or_column(ol, models, sides, last):
    """A column that is fixed lies on chip as a row, but these filters were rounded upright."""
    head = "t = Transpose <perm = [0, 3, 1, 2]> (x)" if last else "t = Identity(x)"

    def shape(*sides):
        return (*sides, 3) if last else (3, *sides)

    body = f"{head} y = Conv <pads = [1, 1, 1, 1]> (t, w)"
    model = models.make(body, ["n", *shape("h", "v")], {"w": (4, 3, 3, 3)})
    network = Network.from_onnx(model, 16, models.images(4, *shape(5, 5)))
    images = models.images(1, *shape(*sides))
    assert np.allclose(network.run(ol, images), models.oracle(model, images)[0], atol=0.002)


def test_filters_that_would_lie_the_other_way_are_refused(ol, models):
    body = "u = Unsqueeze(x, at) y = Conv <pads = [1, 1, 1, 1]> (u, w)"
    model = models.make(body, ["n", 3, "h"], {"at": [3], "w": (4, 3, 3, 3)})
    network = Network.from_onnx(model, 16, models.images(4, 3, 1))
    with pytest.raises(ValueError, match="another at this size"):
        network.run(ol, models.images(1, 3, 5))


@pytest.mark.parametrize("mode", ["DCR", "CRD"])
def test_depth_to_space_takes_a_column(ol, models, mode):
    body = f'c = Conv(x, w) d = DepthToSpace <blocksize = 2, mode = "{mode}"> (c) y = Conv(d, v)'
    model = models.make(body, ["n", 3, 5, 1], {"w": (8, 3, 1, 1), "v": (3, 2, 2, 2)})
    models.check(ol, model, models.images(1, 3, 5, 1))
