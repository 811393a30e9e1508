"""What the drivers do on a board, with pynq's own interrupt code over a terminal for UIO."""

import asyncio
import hashlib
import os
import random
from concurrent import futures

import pynq
import pytest
from pynq.pl_server import global_state

import fulgurite
from fulgurite import overlay as loading

LONG = random.Random(0).randbytes(1 << 18)


def wake_only_by_interrupt(device, monkeypatch):
    """A driver that also woke to poll could find its list ended before the interrupt came."""
    monkeypatch.setattr(
        "fulgurite.drivers.interrupt.wait", lambda raised, _: futures.wait(raised, 100)
    )
    device.waits_for_a_sleeper = True


@pytest.mark.parametrize(
    ("files", "variable", "expected"),
    [
        ({}, "KV260", None),
        ({"tree": "Pynq-Z2\0", "xocl": "Pynq-Z2\n"}, "", "pynq-z2"),
        ({"tree": "Ultra96\0"}, "", "ultra96-v2"),
        ({"tree": "Unknown\0"}, "Ultra96", "ultra96-v2"),
        ({"xocl": "KV260\n"}, "", "kv260"),
        ({"xocl": "KR260\n"}, "KR260", "kr260"),
    ],
)
def test_a_board_is_known_as_its_image_names_it(monkeypatch, tmp_path, files, variable, expected):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    places = tmp_path / "tree", tmp_path / "xocl"
    monkeypatch.setattr("fulgurite._util.paths.BOARD_NAME_FILES", places)
    monkeypatch.setenv("BOARD", variable)
    assert loading.running_board() == expected


def test_the_bitstream_of_another_board_is_not_programmed(board):
    board()
    with pytest.raises(ValueError, match="this board is a pynq-z2, not a kv260"):
        fulgurite.load("crypto", board="kv260")


def test_an_overlay_that_was_replaced_touches_no_register_until_it_is_downloaded_again(
    board, monkeypatch
):
    device = board()
    wake_only_by_interrupt(device, monkeypatch)
    first, second = fulgurite.load("crypto"), fulgurite.load("crypto")
    reads = device.reads
    with pytest.raises(fulgurite.FulguriteError, match="another has been loaded since"):
        first.dma.copy(b"stale")
    assert device.reads == reads
    first.free()
    assert second.dma.copy(b"current") == b"current"

    first.download()
    device.interrupts = 0
    assert first.dma.copy(LONG) == LONG
    assert device.interrupts
    first.free()
    with pytest.raises(fulgurite.FulguriteError, match="has been freed"):
        first.dma.copy(b"freed")


def test_a_bitstream_from_another_process_is_noticed(board, tmp_path):
    board()
    name = str(tmp_path / "pynq-z2/crypto.bit")
    state = global_state.GlobalState(bitfile_name=name, active_name="", timestamp="")
    global_state.save_global_state(state)
    os.utime(*tmp_path.glob("*.json"), (0, 0))
    ol = fulgurite.load("crypto")
    assert ol.dma.copy(b"ours") == b"ours"
    global_state.save_global_state(state)
    with pytest.raises(fulgurite.FulguriteError, match="another notebook or program"):
        ol.dma.copy(b"stale")
    ol.download()
    global_state.clear_global_state()  # as PL.reset() does
    assert ol.dma.copy(b"current") == b"current"


def test_a_lack_of_contiguous_memory_is_named(board):
    def allocate(*_, **__):
        raise RuntimeError("Allocate failed: 4294967295")

    device = board()
    ol = fulgurite.load("crypto")
    device.allocate = allocate
    with pytest.raises(fulgurite.FulguriteError, match="allocate 8,192 bytes of contiguous"):
        ol.dma.copy(b"data")


def test_the_clock_is_the_one_that_the_board_reports(board):
    board()
    ol = fulgurite.load("crypto")
    assert (ol.backend, ol.clock_mhz) == ("board", 90.909091)
    assert "90.9091 MHz" in ol._repr_html_()


def test_a_clock_faster_than_the_bitstream_was_timed_for_is_slowed(board, monkeypatch):
    class Clocks:
        divisor = 7
        fclk0_mhz = property(lambda self: 1500 / self.divisor)

        @fclk0_mhz.setter
        def fclk0_mhz(self, mhz):
            self.divisor = round(1500 / mhz)

    board()
    monkeypatch.setattr("pynq.Clocks", Clocks())
    monkeypatch.setattr("fulgurite.overlay.built_clock_mhz", lambda _: 145.0)
    with pytest.warns(UserWarning, match="timed for 145 MHz, but the board's clock was 214"):
        ol = fulgurite.load("crypto")
    assert ol.clock_mhz == 1500 / 11
    pynq.Clocks.divisor = 7  # as each download leaves it
    with pytest.warns(UserWarning, match="timed for 145 MHz"):
        ol.download()
    assert ol.clock_mhz == 1500 / 11


def test_a_bitstream_of_another_overlay_is_refused(board):
    board("crypto", engines=(), scratchpad_kib=8)
    with pytest.raises(fulgurite.FulguriteError, match="not the crypto overlay: it has no aes or"):
        fulgurite.load("crypto")


def test_a_bitstream_of_another_size_is_driven_as_it_is(board, tmp_path):
    board("crypto", board="kv260")
    path = tmp_path / "pynq-z2/crypto.bit"
    ol = fulgurite.load("crypto", bitstream=path)
    assert (ol.parameters["aes_stages"], ol.parameters["bus_bits"]) == (14, 128)
    assert ol.keccak.sha3(b"abc") == hashlib.sha3_256(b"abc").digest()
    with pytest.raises(fulgurite.FulguriteError, match="has aes_stages=14, not 7"):
        fulgurite.load("crypto", bitstream=path, aes_stages=7)


def test_long_calls_sleep_until_the_interrupt(board, monkeypatch):
    device = board()
    wake_only_by_interrupt(device, monkeypatch)
    ol = fulgurite.load("crypto")
    for calls in (1, 2):
        reads = device.reads
        assert ol.dma.copy(LONG) == LONG
        assert ol.last_run.waited < 100
        # The controller latches once more before the overlay's pin falls.
        assert device.interrupts == 2 * calls - 1
        assert device.reads - reads < 120
        assert ol.last_run.register_writes <= 4


def test_the_interrupt_works_inside_a_running_event_loop_as_in_jupyter(board, monkeypatch):
    async def cell():
        return fulgurite.load("crypto").dma.copy(LONG)

    device = board()
    wake_only_by_interrupt(device, monkeypatch)
    assert asyncio.run(cell()) == LONG
    assert device.interrupts


def test_without_an_interrupt_it_polls(board):
    device = board(wired=False)
    assert fulgurite.load("crypto").dma.copy(LONG) == LONG
    assert device.interrupts == 0


def test_without_a_uio_device_it_warns_and_polls(board, monkeypatch):
    board()
    monkeypatch.setattr("pynq.interrupt.get_uio_irq", {}.get)
    with pytest.warns(UserWarning, match="polling, as the interrupt is unusable"):
        ol = fulgurite.load("crypto")
    assert ol.dma.copy(LONG) == LONG


def end_lists_during_a_sleep(device, monkeypatch):
    """A list that ends between two sleeps is seen by a poll, and its interrupt is never missed."""

    def sleep(raised, _):
        device.fabric.wait(10 * len(LONG), until_interrupt=True)
        return futures.wait(raised, 0.01)

    monkeypatch.setattr("fulgurite.drivers.interrupt.wait", sleep)
    device.runs_by_itself = False


def test_an_interrupt_that_does_not_arrive_is_given_up(board, monkeypatch):
    device = board()
    device.delivers_interrupts = False
    ol = fulgurite.load("crypto")
    end_lists_during_a_sleep(device, monkeypatch)
    with pytest.warns(UserWarning, match="raised, but did not arrive"):
        assert ol.dma.copy(LONG) == LONG
    monkeypatch.setattr("fulgurite.drivers.interrupt.wait", lambda *_: pytest.fail("it slept"))
    device.runs_by_itself = True
    assert ol.dma.copy(LONG) == LONG


def test_a_reset_wakes_a_sleeping_driver_and_costs_it_the_interrupt(board, monkeypatch):
    device = board()
    device.waits_for_a_sleeper = True
    ol = fulgurite.load("crypto")
    device.fabric.schedule("reset", 5000)
    with pytest.raises(fulgurite.HardwareError, match="was reset"):
        ol.dma.copy(LONG)
    device.controller.enabled = 0  # it shares the overlay's reset
    end_lists_during_a_sleep(device, monkeypatch)
    with pytest.warns(UserWarning, match="raised, but did not arrive"):
        assert ol.dma.copy(LONG) == LONG


def test_a_hung_bus_times_out_although_no_interrupt_comes(board):
    device = board()
    ol = fulgurite.load("crypto")
    ol.runner.timeout = 0.2
    device.fabric.inject_fault("hang")
    with pytest.raises(fulgurite.HardwareTimeoutError):
        ol.dma.copy(LONG)
    device.fabric.inject_fault(None)
    ol.runner.timeout = 30
    assert ol.dma.copy(b"again") == b"again"


def test_a_timeline_is_sampled(board):
    board()
    ol = fulgurite.load("crypto")
    with ol.trace() as timeline:
        ol.dma.copy(LONG)
    [span] = timeline.spans
    assert (timeline.source, span.name) == ("board, sampled", "Copy")
    assert 0 < span.start <= span.end <= timeline.cycles == ol.last_run.cycles
