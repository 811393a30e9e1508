"""`Network.stream`, and what a repeated call costs the host."""

import numpy as np
import pytest

from fulgurite import HardwareError, tax
from fulgurite.drivers.call import Call
from fulgurite.network import Network

KEY = bytes(range(32))
KEYS = pytest.mark.parametrize("key", [None, KEY], ids=["plain", "secure"])


@pytest.fixture
def images(models):
    return models.images(4, 3, 9, 10)


@pytest.fixture
def network(models):
    return Network.from_onnx(models.residual(), 8, models.images(8, 3, 9, 10, seed=3))


@KEYS
def test_frames_batches_and_sizes_give_what_run_does(ol, network, images, key):
    expected = network.emulate(images)
    assert np.array_equal([*network.stream(ol, images, key)], expected)
    assert [*network.stream(ol, [], key)] == []
    ol.runner.max_buffer_bytes = 1600  # the whole batch takes two lists
    batches = [images[:1], images, images[1:3, :, :5], images[:1].astype(float)]
    doorbells = []
    for found, batch in zip(network.stream(ol, batches, key), batches, strict=True):
        assert np.array_equal(found, network.emulate(batch))
        doorbells.append(ol.last_run.doorbells)
    assert doorbells == [1, 2, 1, 1]


def test_the_overlay_works_while_frames_are_drawn_and_outputs_used(
    ol, network, images, monkeypatch
):
    network.run(ol, images[:1])
    alone, busy, calls, start = ol.last_run.cycles, [], [], Call.start
    monkeypatch.setattr(Call, "start", lambda call, *more: calls.append(call) or start(call, *more))

    def frames():
        for image in images:
            busy.append(("drawn", any(call.running for call in calls)))
            yield image

    for _ in network.stream(ol, frames()):
        busy.append(("used", any(call.running for call in calls)))
        assert ol.last_run.cycles == pytest.approx(alone, rel=0.02)
    assert busy == [("drawn", False), *[("drawn", True), ("used", True)] * 3, ("used", False)]


@KEYS
def test_a_frame_that_clips_runs_again_although_the_camera_reuses_its_buffer(ol, models, key):
    model = models.make("y = Conv(x, w)", ["n", 2, 2, 2], {"w": np.array([[[[1.0]], [[-1.0]]]])})
    alike = models.images(4, 1, 2, 2) + models.images(4, 2, 2, 2, seed=5) / 50
    network, frames = Network.from_onnx(model, 16, alike), alike.copy()
    frames[1, 0] *= -1

    def camera():
        buffer = np.empty_like(frames[0])
        for buffer[...] in frames:
            yield buffer

    found = [(each, ol.last_run.doorbells) for each in network.stream(ol, camera(), key)]
    assert np.allclose([each for each, _ in found], models.oracle(model, frames)[0], atol=0.005)
    assert [doorbells > 1 for _, doorbells in found] == [False, True, False, False]


def test_a_frame_may_have_several_inputs_and_outputs(ol, models, images):
    model = models.make("y = Add(x, v) z = Relu(v)", ["n", 3, 9, 10], outputs=("y", "z"))
    model.graph.input.append(model.graph.input[0])
    model.graph.input[1].name = "v"
    network = Network.from_onnx(model, 16, (images, images[::-1]))
    expected = [each[0] for each in network.emulate((images[:1], images[3:]))]
    frames = [(images[0], images[3]), {"v": images[3], "x": images[0]}]
    assert np.array_equal([*network.stream(ol, frames)], [expected] * 2)


def test_a_bad_frame_costs_no_earlier_output(ol, network, images):
    with pytest.raises(ValueError, match="XTS key"):
        network.stream(ol, images, KEY[:16])
    stream = network.stream(ol, [images[0], images[1, :2]], KEY)
    assert np.array_equal(next(stream), network.emulate(images[:1])[0])
    with pytest.raises(ValueError, match="frames must have shape"):
        next(stream)
    assert not ol.runner.slots.filled


@pytest.mark.parametrize("fails", [False, True], ids=["closed", "failed"])
def test_a_stream_that_ends_early_wipes_the_chip_and_its_key(ol, network, images, fails):
    ol.wipe()
    stream = network.stream(ol, images, KEY)
    next(stream)
    ol.device.wait(2000)
    assert ol.runner.slots.filled
    if fails:
        ol.device.inject_fault("write")
        with pytest.raises(HardwareError):
            next(stream)
    stream.close()
    assert not ol.runner.slots.filled
    assert not any(ol.dma.read_scratchpad())
    assert np.array_equal(network.run(ol, images, KEY), network.emulate(images))


def test_a_repeated_run_builds_nothing_and_moves_only_its_image(ol, network, images):
    """Three channels take a word for each pixel. Back come 5 scores in a line, and 4 tallies."""
    moved = {"copied in": 9 * 10 * 8, "copied out": 16 + 4 * 8}
    with ol.aes.xts(KEY) as held:
        for key in (None, held):
            split = tax.measure(ol, lambda key=key: network.run(ol, images[:1], key), repeats=1)
            assert {name: count for name, count in split.amounts.items() if count} == moved
            assert (split.register_accesses, split["allocation"].count) == (3, 0)
        assert np.array_equal(network.run(ol, images, held), network.emulate(images))
    assert not ol.runner.slots.filled
