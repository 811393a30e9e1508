"""The engine without its driver: what each command costs, and that none can hang it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fulgurite import HardwareError, HardwareTimeoutError
from fulgurite.commands import CommandList
from fulgurite.layouts.conv import Convolve, Pool
from fulgurite.verify.engines.conv import exercise

MOST_LATENCY = 64  # from the queue, through the pipeline and back


@pytest.fixture
def still_works(ol, reference, samples):
    yield
    layer = samples(0).layer((5, 4, 7), 9, 3, 8)
    assert_array_equal(ol.conv.conv2d(**layer), reference.conv2d(**layer))
    assert_array_equal(ol.conv.avg_pool2d(layer["x"], 2), reference.avg_pool2d(layer["x"], 2, 2))


@pytest.mark.parametrize("precision", [0, 1, 2])
@pytest.mark.parametrize(("side", "groups"), [(1, 1), (3, 1), (3, 3), (5, 16), (7, 1)])
@pytest.mark.parametrize("stride", [1, 2])
def test_a_convolution_takes_a_clock_a_tap(ol, bench, precision, side, groups, stride):
    """A patch of three windows lasts at least as long as the one before it takes to drain."""
    fields = {"window_height": side, "window_width": side, "groups": groups, "stride": stride}
    fields |= {"width": 15, "precision": precision, "output_groups": 8 >> precision}
    short, long = (bench(ol).run(bench.convolve(**fields, height=rows)) for rows in (1, 4))
    taps, drain = side * side * groups, 3 * max(8 >> precision, 4)
    assert long - short == 3 * 5 * max(taps, drain)
    assert 0 < short - (taps + 4 * max(taps, drain) + drain) <= MOST_LATENCY


@pytest.mark.parametrize(("paired", "drain"), [(False, 16), (True, 8)])
@pytest.mark.parametrize("groups", [1, 100, 200])
def test_a_wide_array_takes_two_blocks_and_drains_pairs(overlay, bench, groups, paired, drain):
    wide = bench(overlay("vision", "kv260"))
    fields = {"width": 9, "groups": groups, "output_groups": 16, "destination_paired": paired}
    short, long = (wide.run(wide.convolve(**fields, height=rows)) for rows in (1, 4))
    assert long - short == 3 * max(groups, 9 * drain)


@pytest.mark.parametrize(("average", "least"), [(False, 1), (True, 17)])
@pytest.mark.parametrize("side", [1, 2, 5])
def test_pooling_takes_a_clock_a_pixel(ol, bench, side, average, least):
    fields = {"window_height": side, "window_width": side, "width": 5, "average": average}
    short, long = (bench(ol).run(bench.pool(**fields, height=rows)) for rows in (1, 4))
    assert long - short == 3 * 5 * max(side * side, least)
    assert short <= 6 * max(side * side, least) + MOST_LATENCY


@pytest.mark.usefixtures("still_works")
@pytest.mark.parametrize("kind", ["convolve", "pool"])
@pytest.mark.parametrize(
    "field", ["stride", "window_height", "window_width", "height", "width", "groups"]
)
def test_an_empty_loop_is_a_bad_command(ol, bench, kind, field):
    with pytest.raises(HardwareError) as failure:
        bench(ol).run(getattr(bench, kind)(**{field: 0}))
    assert failure.value.fault == "bad_command"


@pytest.mark.usefixtures("still_works")
@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("convolve", {"precision": 3}),
        ("convolve", {"output_groups": 0}),
        ("convolve", {"pixels": 4}),
        ("convolve", {"narrow": 1, "precision": 2}),
        ("convolve", {"depthwise": 1, "destination_paired": 1}),
        ("pool", {"source_paired": 1}),
        ("pool", {"average": 1, "narrow": 1}),
        ("pool", {"average": 1, "source_paired": 1, "destination_paired": 1}),
    ],
)
def test_a_mode_that_the_engine_lacks_is_a_bad_command(ol, bench, kind, fields):
    with pytest.raises(HardwareError) as failure:
        bench(ol).run(getattr(bench, kind)(**fields))
    assert failure.value.fault == "bad_command"


@pytest.mark.parametrize("board", ["pynq-z2", "kv260"])
def test_random_lists_always_end(overlay, bench, reference, samples, board):
    ol, rng = overlay("vision", board), np.random.default_rng(1)
    ol.runner.timeout = 2

    def command():
        kind = rng.choice([Convolve, Pool])
        fields = {name: int(rng.integers(1 << width)) for name, (_, width) in kind.FIELDS.items()}
        for name in ("stride", "window_height", "window_width", "height", "width", "groups"):
            fields[name] = int(rng.integers(1, 4))
        if kind is Convolve:
            fields["precision"] = 1 if fields["narrow"] else int(rng.integers(3))
            fields["output_groups"] = int(rng.integers(1, 20))
            fields["pixels"] = int(rng.integers(ol.parameters["conv_pixels"] + 1))
            fields["source_paired"] |= fields["depthwise"] & fields["destination_paired"]
            fields["stop_above"] = fields["stop_below"] = 0
        else:
            fields["destination_paired"] = fields["source_paired"]
            fields["average"] &= not (fields["narrow"] or fields["source_paired"])
        return kind(**fields)

    for _ in range(60):
        assert bench(ol).run(*(command() for _ in range(10))) < 10 * 5000
    layer = samples(0).layer((5, 4, 7), 9, 3, 8)
    assert_array_equal(ol.conv.conv2d(**layer), reference.conv2d(**layer))


@pytest.mark.usefixtures("still_works")
@pytest.mark.parametrize("kind", ["convolve", "pool"])
def test_an_endless_command_times_out(ol, bench, kind):
    ol.runner.timeout = 0.05
    with pytest.raises(HardwareTimeoutError):
        bench(ol).run(getattr(bench, kind)(height=32767, width=32767, groups=32767))
    ol.runner.timeout = 30


@pytest.mark.usefixtures("still_works")
def test_sums_that_a_list_leaves_unfinished_are_dropped(ol, bench):
    ol.dma.write_scratchpad(0, bytes(range(64)))
    bench(ol).run(bench.convolve(partial=True), bench.pool(average=True, partial=True))
    bench(ol).run(bench.convolve(partial=True))


def test_pooling_between_convolutions_leaves_nothing_in_the_array(ol, bench, samples):
    layer = samples(2).layer((4, 3, 8), 32, 3, 4)
    ol.conv.conv2d(**layer)  # leaves nine taps and their scales in the weight RAM
    ol.dma.write_scratchpad(0, layer["x"])
    tile = {"source_height": 3, "source_width": 8, "source_row_pitch": 8}
    tile |= {"window_height": 3, "window_width": 3, "width": 6}
    outputs = {"output_groups": 8, "destination_group_pitch": 6, "scales": 9}
    first, second = (bench.convolve(**tile, **outputs, destination=at) for at in (100, 200))
    bench(ol).run(first, bench.pool(**tile, destination=300), second)
    results = [ol.dma.read_scratchpad(8 * at, 8 * 48) for at in (100, 200)]
    assert results[0] == results[1]
    assert len(set(results[0])) > 100


@pytest.mark.parametrize("board", ["pynq-z2", "kv260"])
def test_the_short_workload_sets_every_field(overlay, monkeypatch, board):
    """So that co-simulation compares every mode."""
    ol, add = overlay("vision", board), CommandList.add
    unset = {kind: set(kind.FIELDS) for kind in (Convolve, Pool)}

    def noted(commands, command, after=()):
        if type(command) in unset:
            unset[type(command)] -= {name for name in command.FIELDS if getattr(command, name)}
        return add(commands, command, after)

    monkeypatch.setattr(CommandList, "add", noted)
    ol.free()
    exercise(ol, np.random.default_rng(0), False)
    assert unset == {Convolve: set(), Pool: {"row_gap"}}  # one walker serves both
