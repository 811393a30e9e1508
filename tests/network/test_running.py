"""Precision, the table, encryption, batches and bad arguments."""

import numpy as np
import pytest

from fulgurite import HardwareError, load
from fulgurite.drivers.call import Call
from fulgurite.drivers.plan import Plan
from fulgurite.layouts.aes import Xts
from fulgurite.layouts.dma import Copy
from fulgurite.network import Network
from fulgurite.sim.library import DDR_BASE

KEY = bytes(range(32))
SMALL = {"scratchpad_kib": 32, "conv_weight_kib": 32, "conv_pixels": 4}
WEIGHT_RAM = 1 << 20
SPILLING = 36, 32  # at which one tensor outgrows that scratchpad


@pytest.fixture
def images(models):
    return models.images(3, 3, 9, 10)


@pytest.fixture
def network(models):
    return Network.from_onnx(models.residual(), 8, models.images(8, 3, 9, 10, seed=3))


@pytest.fixture
def rung(monkeypatch):
    """Every command that is run, as a number."""
    commands, start = [], Call.start

    def record(call, listed, *more):
        start(call, listed, *more)
        data = bytes(listed.buffer.memory if isinstance(listed, Plan) else listed)
        commands.extend(
            int.from_bytes(data[at : at + 64], "little") for at in range(0, len(data), 64)
        )

    monkeypatch.setattr(Call, "start", record)
    return commands


def test_fewer_bits_give_more_error_in_fewer_cycles(ol, models, images):
    rows = []
    for bits, tolerance in ((16, 0.002), (8, 0.01), (4, 0.1)):
        network = models.check(ol, models.residual(32), images, bits, tolerance=tolerance)
        rows.append(network.profile(ol, images)["inner"])
    assert [row.weight_bits for row in rows] == [16, 8, 4]
    assert 0 < rows[0].error < rows[1].error < rows[2].error < 0.1
    assert rows[0].cycles > rows[1].cycles > rows[2].cycles


def test_layers_take_their_precision_by_name_then_by_pattern(ol, models, images):
    network = Network.from_onnx(models.residual(), {"*e*": 4, "stem": 8}, images)
    bits = {layer.name: layer.weight_bits for layer in network.profile(ol, images)}
    assert bits == {"stem": 8, "inner": 4, "pool": None, "fc": 16, "y": None}
    with pytest.raises(
        ValueError, match=r"'stme', but the layers with weights are stem, inner, fc"
    ):
        Network.from_onnx(models.residual(), {"stme": 4}, images)


def test_the_table_is_counted_by_the_overlay(ol, models, network, images):
    outputs, whole = network.run(ol, images), ol.last_run.cycles
    profile = network.profile(ol, images)
    assert np.array_equal(profile.outputs, outputs)
    assert profile.cycles == ol.last_run.cycles == pytest.approx(whole, rel=0.03)
    inner = profile["inner"]
    assert inner.operators == ("Conv", "BatchNormalization", "Add", "Relu")
    assert inner.macs == 3 * 16 * 16 * 9 * 9 * 10
    assert inner.utilisation == inner.macs / 192 / inner.cycles
    assert f"{inner.cycles:,}" in str(profile)
    assert str(profile).splitlines()[-2].split() == ["y", "Softmax", "host"]

    model = models.residual()
    model.graph.output[0].name = "b"
    [expected] = models.oracle(model, images)
    error = np.linalg.norm(inner.output - expected) / np.linalg.norm(expected)
    assert inner.error == pytest.approx(error, rel=0.01)

    ol.device.set_memory(latency=300)
    assert network.profile(ol, images).cycles > profile.cycles + 1000


def test_the_layers_that_a_node_became_share_a_row(ol, models, images):
    body = "c = Conv(x, w) r = Relu(c) t = Conv(r, v) s = Relu(t) y = Sum(c, r, s)"
    model = models.make(body, ["n", 3, 9, 10], {"w": (4, 3, 3, 3), "v": (4, 4, 1, 1)})
    profile = Network.from_onnx(model, 16, images).profile(ol, images)
    assert [layer.name for layer in profile] == ["c", "r", "t", "y"]
    assert profile["c"].macs == 3 * 108 * 7 * 8
    assert np.allclose(profile["y"].output, models.oracle(model, images)[0], atol=0.01)
    assert profile.cycles == ol.last_run.cycles


def test_names_stay_text_in_a_notebook(ol, models, images):
    model = models.residual()
    model.graph.node[0].name = "<b>stem"
    assert "&lt;b&gt;stem" in Network.from_onnx(model, 16, images).profile(ol, images)._repr_html_()


def test_with_a_key_ddr_holds_no_plaintext_and_the_chip_is_wiped(models, rung):
    """All that a run without a key leaves in DDR is looked for after a run with one."""
    images = models.images(1, 3, *SPILLING, seed=77)
    network = Network.from_onnx(models.residual(), 16, images)
    ol = load("vision", "kv260", "native", **SMALL)  # whose DDR no other test has used
    secure, after_secure = network.run(ol, images, KEY), ol.device.ddr()
    assert not any(ol.dma.read_scratchpad())
    assert Copy.OPCODE not in [command & 63 for command in rung[:-1]]
    assert KEY[:16] not in after_secure

    del rung[:]
    assert np.array_equal(network.run(ol, images), secure)
    after_plain = ol.device.ddr()
    moves = [command for command in rung if command & 63 == Copy.OPCODE]
    addresses = [
        field(move, "source" if field(move, "destination_local") else "destination")
        for move in moves
    ]
    pieces = [after_plain[at - DDR_BASE :][:32] for at in addresses]
    telling = [piece for piece in pieces if len(set(piece)) > 8]
    assert len(telling) > 5
    assert not any(piece in after_secure for piece in telling)


def field(command, name):
    low, width = Xts.FIELDS[name]
    return command >> low & (1 << width) - 1


def test_no_tweak_serves_two_plaintexts(small_vision, models, network, rung):
    """Only a network's constants keep theirs from one run to the next."""
    images = models.images(2, 3, *SPILLING)
    other = Network.from_onnx(models.residual(), 16, images)
    runs = []
    for each in (network, network, other):
        del rung[:]
        each.run(small_vision, images, KEY)
        written, places, constants = [], {}, set()
        for command in (command for command in rung if command & 63 == Xts.OPCODE):
            side = "source" if field(command, "decrypt") else "destination"
            for row in range(field(command, "rows")):
                tweak = field(command, "tweak") + row * field(command, "tweak_step")
                address = field(command, side) + row * field(command, f"{side}_stride")
                assert places.setdefault(tweak, address) == address
                written += [tweak] * (side == "destination")
                if side == "source" and field(command, "destination") >= WEIGHT_RAM:
                    constants.add(tweak)
        assert len(set(written)) == len(written) >= 2 * 2 * SPILLING[0]
        runs.append((set(places), constants))
    (first, kept), (second, _), (third, _) = runs
    assert first & second == kept
    assert not third & (first | second)


def test_a_failure_wipes_the_chip_and_the_next_run_works(ol, network, images):
    expected = network.run(ol, images)
    ol.device.inject_fault("write")
    with pytest.raises(HardwareError):
        network.run(ol, images, KEY)
    assert not any(ol.dma.read_scratchpad())
    assert np.array_equal(network.run(ol, images, KEY), expected)


@pytest.mark.parametrize("key", [None, KEY], ids=["plain", "secure"])
def test_a_batch_too_long_for_a_buffer_takes_several_lists(ol, network, images, key):
    expected = network.run(ol, images, key)
    assert (ol.last_run.doorbells, ol.last_run.register_writes <= 4) == (1, True)
    ol.runner.max_buffer_bytes = 1600
    ol.device.set_memory(stall_percent=50, seed=1)
    assert np.array_equal(network.run(ol, images, key), expected)
    assert ol.last_run.doorbells == 2


def test_bad_arguments_touch_no_hardware(ol, overlay, models, network, images, rung):
    for bad, error, cause in [
        (images.transpose(0, 2, 3, 1), ValueError, r"shape \(N, 3, H, W\)"),
        (images[0], ValueError, "shape"),
        (images[:0], ValueError, "none 0"),
        (images.astype(np.uint8), TypeError, "floats"),
        (images * np.inf, ValueError, "finite"),
        (np.ma.masked_less(images, 0), ValueError, "images has masked values"),
        (images * 255, ValueError, "scaled alike"),
    ]:
        with pytest.raises(error, match=cause):
            network.run(ol, bad)
    for key in (KEY[:16], bytes(32)):
        with pytest.raises(ValueError, match="XTS key"):
            network.run(ol, images, key)
    with pytest.raises(ValueError, match="vision"):
        network.run(overlay("crypto"), images)
    assert rung == []
    for bits, calibration, cause in [
        (5, images, "4, 8 or 16"),
        (8, None, "calibration is needed"),
        (8, [], "no images"),
        (8, images * 0, "all zeros"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Network.from_onnx(models.residual(), bits, calibration)
    for weights, activations, cause in [
        (8, 4, "8 or 16"),
        (16, 8, "must be 8"),
        (4, 8, "must be 8"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Network.from_onnx(models.residual(), weights, images, activation_bits=activations)


@pytest.mark.parametrize("bits", [16, 8, 4])
def test_dead_filters_and_dead_layers_quantise(ol, models, bits):
    weights = np.reshape([0, 1e-30, 1, -1], (4, 1, 1, 1))
    body = "c = Conv(x, w, b) dead = Conv(c, zeros) r = Relu(dead) d = Conv(r, v) y = Add(c, d)"
    constants = {"w": weights, "b": (4,), "zeros": np.zeros((4, 4, 1, 1)), "v": (4, 4, 1, 1)}
    model = models.make(body, ["n", 1, 4, 4], constants)
    models.check(ol, model, models.images(1, 1, 4, 4), bits, tolerance=0.2 if bits == 4 else 0.01)
