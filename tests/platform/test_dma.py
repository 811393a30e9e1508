"""The DMA against NumPy's own slicing."""

import numpy as np
import pynq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fulgurite.commands import CommandList
from fulgurite.layouts.dma import Copy

BOARDS = ["pynq-z2", "kv260"]
SIZE = 16384
RNG = np.random.default_rng(1)


def run(ol, *commands):
    listed = CommandList()
    for command in commands:
        listed.add(command)
    with ol.runner.call() as call:
        call.run(listed)


def random_buffer(ol):
    buffer = ol.runner.allocate(SIZE)
    buffer[:] = RNG.integers(256, size=SIZE)
    buffer.flush()
    return buffer


@pytest.mark.parametrize("board", BOARDS)
def test_every_pair_of_alignments_touches_only_its_bytes(overlay, board):
    ol = overlay("platform", board)
    source = random_buffer(ol)
    for length in (1, 2, 15, 16, 17, 31, 32, 33):
        target = random_buffer(ol)
        expected, copies = np.array(target), []
        for case in range(256):
            start, end = case % 16, 64 * case + case // 16
            expected[end : end + length] = source[start : start + length]
            copies.append(
                Copy(
                    source=source.device_address + start,
                    destination=target.device_address + end,
                    row_bytes=length,
                )
            )
        run(ol, *copies)
        target.invalidate()
        assert np.array_equal(target, expected)


@pytest.mark.parametrize("board", BOARDS)
@settings(max_examples=150)
@given(
    offsets=st.tuples(*[st.integers(0, 4200)] * 4),
    gaps=st.tuples(*[st.integers(0, 70)] * 4),
    row_bytes=st.integers(1, 40) | st.integers(1, 700),
    rows=st.integers(1, 12),
    stall=st.sampled_from([0, 30, 80]),
    latency=st.sampled_from([1, 32, 300]),
)
def test_tiles_survive_a_trip_through_the_scratchpad(
    overlay, board, offsets, gaps, row_bytes, rows, stall, latency
):
    ol = overlay("platform", board)
    ol.device.set_memory(stall_percent=stall, latency=latency, seed=offsets[0])
    source, target = random_buffer(ol), random_buffer(ol)
    expected = np.array(target)
    strides = [row_bytes + gap for gap in gaps]
    for row in range(rows):
        start, end = offsets[0] + row * strides[0], offsets[3] + row * strides[3]
        expected[end : end + row_bytes] = source[start : start + row_bytes]

    bases = [source.device_address, 0, SIZE, target.device_address]
    hops = [
        Copy(
            source=bases[hop] + offsets[hop],
            destination=bases[hop + 1] + offsets[hop + 1],
            source_stride=strides[hop],
            destination_stride=strides[hop + 1],
            source_local=hop != 0,
            destination_local=hop != 2,
            row_bytes=row_bytes,
            rows=rows,
        )
        for hop in range(3)
    ]
    run(ol, *hops)
    target.invalidate()
    assert np.array_equal(target, expected)


@pytest.mark.parametrize(("board", "bus_bytes"), [("pynq-z2", 8), ("kv260", 16)])
def test_rows_follow_each_other_at_a_beat_a_clock(overlay, board, bus_bytes):
    ol = overlay("platform", board)
    buffer = random_buffer(ol)
    cycles = []
    for rows in (8, 24):
        address = buffer.device_address
        shape = {"row_bytes": 512, "rows": rows, "source_stride": 512, "destination_stride": 512}
        run(ol, Copy(source=address, destination=address, **shape))
        cycles.append(ol.last_run.cycles)
    assert cycles[1] - cycles[0] == 16 * 512 // bus_bytes


@pytest.mark.parametrize("size", [0, 1, 4095, 10_000])
def test_input_larger_than_a_buffer_is_split(overlay, size):
    ol = overlay("platform")
    ol.runner.max_buffer_bytes = 4096
    data = RNG.bytes(size)
    assert ol.dma.copy(data) == data
    assert ol.last_run.doorbells == -(-size // 4096)


def test_pynq_buffers_are_used_where_they_lie(overlay, monkeypatch):
    ol = overlay("platform")
    source, target = (
        pynq.allocate((50, 20), np.int16, cacheable=True),
        pynq.allocate(1000, np.int16, cacheable=True),
    )
    source[:] = RNG.integers(-999, 999, source.shape)
    sizes, take = [], ol.runner.pool.take
    monkeypatch.setattr(ol.runner.pool, "take", lambda n, *a: sizes.append(n) or take(n, *a))
    assert ol.dma.copy(source, out=target) is target
    assert np.array_equal(target, source.ravel())
    assert not sizes


def test_a_copy_of_a_pynq_buffer_is_not_mistaken_for_one(overlay):
    ol = overlay("platform")
    changed = random_buffer(ol).copy()[100:]
    changed += 1
    assert ol.dma.copy(changed) == changed.tobytes()


def test_overlapping_input_and_output(overlay):
    ol = overlay("platform")
    buffer = random_buffer(ol)
    expected = buffer[:-5000].tobytes()
    ol.dma.copy(buffer[:-5000], out=buffer[5000:])
    assert buffer[5000:].tobytes() == expected


def test_a_buffer_of_another_overlay_still_works(overlay):
    foreign = random_buffer(overlay("platform", "kv260"))
    data = RNG.bytes(SIZE)
    overlay("platform").dma.copy(data, out=foreign)
    foreign.invalidate()
    assert foreign.tobytes() == data


@pytest.mark.parametrize(
    ("data", "out", "error", "cause"),
    [
        ("text", None, TypeError, "must be bytes or a buffer, not str"),
        (np.zeros(8, np.uint8)[::2], None, ValueError, "contiguous"),
        (np.array([None]), None, TypeError, "Python objects"),
        (b"1234", b"1234", ValueError, "read-only"),
        (b"1234", bytearray(5), ValueError, "out has 5 bytes"),
    ],
)
def test_bad_buffers_are_refused_before_the_hardware_is_touched(overlay, data, out, error, cause):
    ol = overlay("platform")
    before = ol.device.cycle
    with pytest.raises(error, match=cause):
        ol.dma.copy(data, out=out)
    assert ol.device.cycle == before


def test_staged_data_does_not_stay_in_ddr(overlay):
    ol = overlay("platform")
    data = RNG.bytes(300)
    assert ol.dma.copy(data) == data
    assert not ol.device.ddr_contains(data[:16])
