"""Whatever stops a list raises, and the next call works."""

import pickle

import numpy as np
import pytest

from fulgurite import FulguriteError, HardwareError, HardwareTimeoutError
from fulgurite.commands import CommandList
from fulgurite.drivers.control import Control
from fulgurite.layouts.aes import Ecb
from fulgurite.layouts.dma import Copy
from fulgurite.layouts.scratchpad import Wipe

DATA = np.random.default_rng(2).bytes(5000)
LOCAL = {"source_local": 1, "destination_local": 1}


class Unknown(Wipe):
    OPCODE = 0


class AbsentEngine(Wipe):
    OPCODE = Ecb.OPCODE


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        (Unknown(rows=1), "bad_opcode"),
        (AbsentEngine(rows=1), "bad_opcode"),
        (Wipe(rows=0), "bad_command"),
        (Wipe(rows=1025), "bad_command"),
        (Copy(source=0, destination=0, row_bytes=0, **LOCAL), "bad_command"),
        (Copy(source=0, destination=0, row_bytes=1, rows=0, **LOCAL), "bad_command"),
        (Copy(source=65535, destination=0, row_bytes=2, **LOCAL), "local_address"),
        (Copy(source=0, destination=65535, row_bytes=2, **LOCAL), "local_address"),
        (Copy(source=0, destination=1 << 20, row_bytes=2, **LOCAL), "local_address"),
        (Copy(source=64, destination=0, row_bytes=9000, destination_local=1), "bus_read"),
        (Copy(source=0, destination=64, row_bytes=9000, source_local=1), "bus_write"),
    ],
)
def test_a_bad_command_stops_the_list(overlay, command, fault):
    ol = overlay("platform")
    ol.dma.write_scratchpad(20_000, b"kept")
    commands = CommandList()
    bad = commands.add(command)
    commands.add(Wipe(rows=1024), after=[bad])
    with pytest.raises(HardwareError, match="commands started") as raised, ol.runner.call() as call:
        call.run(commands)
    assert pickle.loads(pickle.dumps(raised.value)).fault == fault
    assert ol.dma.read_scratchpad(20_000, 4) == b"kept"


@pytest.mark.parametrize("board", ["pynq-z2", "kv260"])
@pytest.mark.parametrize("kind", ["read", "write"])
def test_an_axi_error_on_any_burst_raises(overlay, board, kind):
    ol = overlay("platform", board)
    for burst in range(20):
        ol.device.set_memory(stall_percent=burst * 4, seed=burst)
        ol.device.inject_fault(kind, skip=burst)
        with pytest.raises(HardwareError, match=f"answered a {kind} with an AXI error"):
            ol.dma.copy(DATA)
        assert ol.dma.copy(DATA) == DATA


def test_data_from_a_failed_read_is_never_written(overlay):
    ol = overlay("platform")
    source, target = ol.runner.allocate(5000), ol.runner.allocate(5000)
    source[:], target[:] = 1, 2
    ol.device.inject_fault("read", skip=20)
    with pytest.raises(HardwareError):
        ol.dma.copy(source, out=target)
    target.invalidate()
    assert set(target.tolist()) == {1, 2}


def test_a_write_one_byte_past_a_buffer_is_caught(overlay):
    ol = overlay("platform")
    buffer = ol.runner.allocate(100)
    commands = CommandList()
    commands.add(Copy(source=0, source_local=1, destination=buffer.device_address, row_bytes=101))
    with pytest.raises(HardwareError, match="write"), ol.runner.call() as call:
        call.run(commands)


def test_a_hung_bus_times_out_and_recovers(overlay):
    ol = overlay("platform")
    ol.runner.timeout = 0.05
    ol.device.inject_fault("hang")
    with pytest.raises(HardwareTimeoutError, match=r"no progress.*0 commands started"):
        ol.dma.copy(DATA)
    assert not ol.device.ddr_contains(DATA[:32])
    with pytest.raises(HardwareTimeoutError, match="has not answered"):
        ol.dma.copy(DATA)
    ol.device.inject_fault(None)
    assert ol.dma.copy(DATA) == DATA


def test_ctrl_c_stops_the_list_and_wipes_what_it_left(overlay, monkeypatch):
    ol = overlay("platform")
    ol.dma.write_scratchpad(0, DATA)
    commands = CommandList()
    commands.add(Copy(source=0, destination=8192, row_bytes=5000, rows=1 << 20, **LOCAL))

    def interrupt(_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(Control, "progress", interrupt)
    with pytest.raises(KeyboardInterrupt), ol.runner.call() as call:
        call.wipe_on_failure()
        call.run(commands)
    assert not ol.last_run.busy["wiper"], "the clean-up is no part of the call's cost"
    assert not any(ol.dma.read_scratchpad())


def test_a_nested_call_is_refused_and_leaves_the_outer_one_whole(overlay):
    ol = overlay("platform")
    with ol.runner.call() as call:
        secret = call.buffer(32, secret=True)
        secret[:] = list(DATA[-32:])
        secret.flush()
        for _ in range(2):
            with pytest.raises(FulguriteError, match="within"):
                ol.dma.copy(b"x")
        assert ol.device.ddr_contains(DATA[-32:])
    assert not ol.device.ddr_contains(DATA[-32:])
    assert ol.dma.copy(b"x") == b"x"


def test_a_record_that_cannot_be_written_is_a_fault(overlay):
    ol = overlay("platform")
    ol.dma.copy(DATA)  # its record must not pass for the next list's
    for line in range(4):
        ol.device.inject_fault("write", skip=1 + line)
        with pytest.raises(HardwareError, match="answered a write"):
            ol.dma.copy(b"x")
    assert ol.dma.copy(DATA) == DATA
