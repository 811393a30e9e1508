"""Lists that stay in DDR, and lists that run while the host goes on."""

import gc
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fulgurite
from fulgurite.commands import CommandList, variable
from fulgurite.drivers.aes import XtsKey
from fulgurite.drivers.buffers import stream_through
from fulgurite.drivers.overlap import overlapped
from fulgurite.layouts.aes import Ecb, Xts
from fulgurite.layouts.dma import Copy
from fulgurite.verify import oracles
from fulgurite.verify.expect import expect_fault

KEY = bytes(range(32))
SIZE = 2048


@pytest.fixture
def ol(overlay):
    return overlay("crypto")


def listed(*commands):
    result = CommandList()
    for command in commands:
        result.add(command)
    return result


@pytest.mark.parametrize("count", [1, 11, 12, 300])
def test_a_patched_list_equals_one_built_with_those_values(ol, count):
    def build(source, tweaks, slot, local):
        fixed = {"row_bytes": 16, "tweak_slot": 3, "destination_local": 1}
        own = {"key_slot": slot, "source_local": local}
        return listed(
            *(
                Xts(
                    source=np.int64(64 * i) + source,
                    destination=source - i,
                    tweak=t,
                    **own,
                    **fixed,
                )
                for i, t in enumerate(tweaks)
            )
        )

    source, tweak, slot, local = map(variable, ("source", "tweak", "slot", "local"))
    plan = ol.runner.prepare(build(source, [tweak + i for i in range(count)], slot, local))
    rng = random.Random(count)
    for first in (0, (1 << 64) - 5, (1 << 128) - 5, rng.getrandbits(128)):
        source, slot, local = rng.randrange(300, 1 << 31), rng.randrange(4), rng.randrange(2)
        plan.patch({"source": source, "tweak": first, "slot": slot, "local": local, "spare": 1})
        tweaks = [(first + i) % (1 << 128) for i in range(count)]
        assert bytes(plan.buffer.memory) == bytes(build(source, tweaks, slot, local))

    good = {"source": 300, "tweak": 0, "slot": 0, "local": 0}
    for bad in ({"source": 1 << 32}, {"source": -1}, {"slot": 4}, {"tweak": None}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            plan.patch(good | bad)
    plan.patch(good)
    assert bytes(plan.buffer.memory) == bytes(build(300, range(count), 0, 0))


def test_a_variable_is_never_mistaken_for_a_number(ol):
    with pytest.raises(TypeError):
        variable("source") * 2
    commands = listed(Copy(source=variable("source"), destination=0, row_bytes=1))
    with pytest.raises(TypeError, match="prepare"), ol.runner.call() as call:
        call.run(commands)
    with pytest.raises(ValueError, match="needs a value for source"), ol.runner.call() as call:
        call.run(ol.runner.prepare(commands))


@pytest.mark.parametrize("part", [range(0), range(3, 66), range(6, 70)])
def test_a_part_of_a_plan_runs_alone(ol, part):
    buffer = ol.runner.device_buffer(140)
    buffer.write(b"\1" * 70)
    at = buffer.address
    copies = (Copy(source=at + i, destination=at + 70 + i, row_bytes=1) for i in range(70))
    plan = ol.runner.prepare(listed(*copies))
    with ol.runner.call() as call:
        call.run(plan, part=part)
        with pytest.raises(ValueError, match="no part"):
            call.run(plan, part=range(71))
    assert list(buffer.read(70, 70)) == [i in part for i in range(70)]


def test_the_cache_of_plans_is_bounded_in_number_and_in_bytes(ol):
    ol.free()
    built, before = [], ol.device.ddr_in_use

    def ask(shape, size):
        ol.runner.cached(shape, lambda: built.append(shape) or ol.runner.device_buffer(size))

    for shape in (*range(64), 0, 64, 0, 1):
        ask(shape, 64)
    assert built == [*range(65), 1]
    for shape in "abc":
        ask(shape, 7 << 20)
    assert 14 << 20 < ol.device.ddr_in_use - before < 16 << 20
    ol.free()
    assert ol.device.ddr_in_use == before


def encrypted(ol, frames):
    """A stream as a driver would write it."""
    key, buffers = XtsKey(KEY), [ol.runner.device_buffer(SIZE) for _ in range(2)]
    fields = {name: variable(name) for name in ("tweak", "key_slot", "tweak_slot", "row_bytes")}
    plan = ol.runner.prepare(
        listed(Xts(source=variable("at"), destination=variable("at"), **fields))
    )

    def filled():
        for index, frame in enumerate(frames):
            buffers[index % 2].write(frame)
            yield index, len(frame)

    def start(call, piece):
        index, size = piece
        slots = dict(zip(("key_slot", "tweak_slot"), call.load(key), strict=True))
        call.start(
            plan, {"at": buffers[index % 2].address, "tweak": index, "row_bytes": size, **slots}
        )

    for index, size in overlapped(ol.runner, filled(), start):
        yield buffers[index % 2].read(size)


FRAMES = [random.Random(index).randbytes(SIZE) for index in range(4)]
EXPECTED = [oracles.xts_encrypt(KEY, frame, index, SIZE) for index, frame in enumerate(FRAMES)]


def is_running(ol):
    return not ol.device.read_at_once(0) & 4


def assert_no_key(ol):
    local = {"source": 0, "source_local": 1, "destination": 0, "destination_local": 1}
    assert not is_running(ol) and not ol.runner.slots.resident
    for slot in range(4):
        expect_fault(ol, Ecb(**local, row_bytes=16, key_slot=slot), "bad_key")


def test_the_overlay_works_while_a_stream_is_fed_and_read(ol):
    fed = []
    frames = (fed.append(is_running(ol)) or frame for frame in FRAMES)
    results = [(result, is_running(ol)) for result in encrypted(ol, frames)]
    assert results == list(zip(EXPECTED, [True, True, True, False], strict=True))
    assert fed == [False, True, True, True]
    assert_no_key(ol)


def test_any_thread_may_call_a_driver_between_two_pieces(ol):
    with ThreadPoolExecutor(1) as other:
        for result, expected in zip(encrypted(ol, FRAMES), EXPECTED, strict=True):
            assert result == expected
            decrypt = ol.aes.xts(KEY[::-1]).decrypt
            assert other.submit(decrypt, result).result(60) == decrypt(result)


@pytest.mark.parametrize("how", ["closed", "dropped", "dropped within a call"])
def test_an_abandoned_stream_stops_and_wipes(ol, how):
    stream = encrypted(ol, FRAMES)
    assert next(stream) == EXPECTED[0] and is_running(ol)
    if how == "closed":
        stream.close()
    elif how == "dropped":
        del stream
    else:
        with ol.runner.call():
            del stream
            gc.collect()
    assert_no_key(ol)


def test_a_fault_goes_to_the_stream_and_not_to_the_call_that_met_it(ol):
    stream = encrypted(ol, [FRAMES[0], b"short", FRAMES[2]])
    assert next(stream) == EXPECTED[0]
    assert ol.dma.copy(b"bystander") == b"bystander"
    with pytest.raises(fulgurite.HardwareError, match="out of range"):
        next(stream)
    assert_no_key(ol)


def test_a_bad_piece_costs_none_before_it(ol):
    results = []
    with pytest.raises(TypeError):
        results.extend(encrypted(ol, [*FRAMES[:2], "text"]))
    assert results == EXPECTED[:2]
    assert_no_key(ol)


@pytest.mark.parametrize("kind", ["bytes", "bytearray", "pynq"])
def test_a_driver_may_build_a_list_for_each_piece(ol, kind):
    def commands(offset, length, source, destination):
        return listed(Copy(source=source, destination=destination, row_bytes=length))

    out = {"bytes": None, "bytearray": bytearray(SIZE), "pynq": ol.runner.allocate(SIZE)}[kind]
    with ol.runner.call() as call:
        result = stream_through(call, FRAMES[0], out, [(0, 5), (5, 43), (48, 2000)], commands)
    assert (bytes(result), ol.last_run.doorbells) == (FRAMES[0], 3)
    assert out is None or result is out
