"""Order, overlap, counters, the interrupt and the key registers."""

import numpy as np
import pytest

from fulgurite.commands import CommandList
from fulgurite.layouts import platform
from fulgurite.layouts.dma import Copy
from fulgurite.layouts.scratchpad import Wipe


def run(ol, commands):
    with ol.runner.call() as call:
        call.run(commands)
    return ol.last_run


@pytest.mark.parametrize("waits", [False, True])
def test_units_overlap_unless_one_waits_for_the_other(overlay, waits):
    ol = overlay("platform")
    buffer = ol.runner.allocate(8192)
    commands = CommandList()
    address = buffer.device_address
    copied = commands.add(Copy(source=address, destination=address, row_bytes=8192))
    commands.add(Wipe(rows=1000), after=[copied] if waits else [])
    cost = run(ol, commands)
    assert cost.busy["wiper"] == 1002
    assert (cost.cycles > cost.busy["dma"] + cost.busy["wiper"]) == waits


def test_an_empty_list_ends_at_once(overlay):
    assert run(overlay("platform"), CommandList()).cycles == 2


def test_a_long_list_takes_one_doorbell(overlay):
    commands = CommandList()
    for _ in range(500):
        commands.add(Wipe(rows=1))
    cost = run(overlay("platform"), commands)
    assert (cost.commands, cost.doorbells) == (500, 1)
    assert cost.register_writes <= 3


def test_the_cycle_counter_agrees_with_the_simulators_clock(overlay):
    ol = overlay("platform")
    before = ol.device.cycle
    ol.dma.copy(bytes(100_000))
    assert 0 < ol.device.cycle - before - ol.last_run.cycles < 100  # the register accesses


def test_latency_is_paid_to_fetch_to_read_and_to_write(overlay):
    ol = overlay("platform")
    ol.dma.copy(bytes(16))
    usual = ol.last_run.cycles
    ol.device.set_memory(latency=132)
    ol.dma.copy(bytes(16))
    assert ol.last_run.cycles == usual + 300


def test_a_bandwidth_cap_holds(overlay):
    ol = overlay("platform")
    ol.device.set_memory(bytes_per_cycle=4)
    ol.dma.copy(bytes(40_000))
    assert ol.last_run.cycles == pytest.approx(2 * 40_000 / 4, rel=0.02)


def test_the_interrupt_follows_the_vitis_registers(overlay):
    ol = overlay("platform")
    registers = ol.fulgurite_0.register_map
    registers.ier = registers.gie = 0
    registers.isr = registers.isr.status
    ol.dma.copy(b"x")
    assert not ol.device.interrupt_pin

    registers.ier = 1
    ol.dma.copy(b"x")
    assert registers.isr.status == 1
    assert not ol.device.interrupt_pin
    registers.gie = 1
    assert registers.gie.enable == 1
    assert ol.device.interrupt_pin
    registers.isr = 1
    assert registers.isr.status == 0
    assert not ol.device.interrupt_pin


def test_done_is_cleared_by_reading(overlay):
    control = overlay("platform").fulgurite_0
    control.write(platform.LIST_COUNT.offset, 0)
    control.write(platform.CTRL.offset, 1)
    assert [control.read(platform.CTRL.offset) for _ in range(2)] == [0b1110, 0b0100]


def test_no_register_shows_a_key(overlay):
    control = overlay("platform").fulgurite_0
    control.is_idle()

    def everything():
        return [control.read(offset) for offset in range(0, 1024, 4)]

    before = everything()
    key = np.random.default_rng(5).bytes(32)
    control.load_key(1, key, platform.KeyKind.AES256)
    control.write(platform.KEY_DATA.offset, key)  # staged, and not yet committed
    assert everything() == before
    control.wipe_keys([1])


def test_wipe_zeroes_the_rows_asked_for(overlay):
    ol = overlay("platform")
    size = ol.parameters["scratchpad_kib"] * 1024
    ol.dma.write_scratchpad(0, b"\xa5" * size)
    commands = CommandList()
    commands.add(Wipe(rows=3))
    run(ol, commands)
    assert ol.dma.read_scratchpad() == bytes(192) + b"\xa5" * (size - 192)
    ol.wipe()
    assert ol.dma.read_scratchpad() == bytes(size)
