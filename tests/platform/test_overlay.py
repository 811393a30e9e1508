"""Loading, through the real pynq package."""

import numpy as np
import pynq
import pytest

import fulgurite
from fulgurite import overlay as loading
from fulgurite.design.boards import board_names
from fulgurite.design.overlays import boards_of, configure, overlay_names
from fulgurite.drivers.control import Control


def test_an_overlay_is_a_pynq_overlay(overlay):
    ol = fulgurite.load("crypto")
    assert isinstance(ol, pynq.Overlay)
    assert (ol.backend, ol.board, ol.parameters["bus_bits"]) == ("native", "pynq-z2", 64)
    assert isinstance(ol.fulgurite_0, pynq.DefaultIP)
    assert ol.fulgurite_0.register_map.ctrl.idle == 1
    assert pynq.allocate(4).device is ol.device


@pytest.mark.parametrize("name", overlay_names())
def test_every_overlay_has_a_size_for_every_board(name):
    assert sorted(boards_of(name)) == {"full": ["kv260"], "cluster": ["pynq-z2"]}.get(
        name, board_names()
    )
    for board in boards_of(name):
        assert configure(name, board).parameters["bus_bits"] == (64 if board == "pynq-z2" else 128)


def test_open_overlays_are_independent():
    first, second = fulgurite.load("crypto"), fulgurite.load("crypto")
    first.dma.write_scratchpad(0, b"first")
    assert second.dma.read_scratchpad(0, 5) == bytes(5)
    assert first.dma.read_scratchpad(0, 5) == b"first"


def test_a_buffer_is_uncached_by_default_and_starts_as_zeros(overlay):
    ol = overlay("platform")
    buffer = pynq.allocate(32, np.uint8)
    buffer[:] = written = np.random.default_rng(2).integers(256, size=32, dtype=np.uint8)
    view, address = np.asarray(buffer), buffer.device_address
    del buffer
    assert pynq.allocate(32, np.uint8).device_address != address
    del view
    assert ol.device.ddr_contains(written.tobytes())
    again = pynq.allocate(32, np.uint8)
    assert again.device_address == address and not again.any()


def test_a_forgotten_flush_shows_and_that_of_a_slice_is_of_the_whole(overlay):
    ol = overlay("platform")
    buffer = pynq.allocate(256, np.uint8, cacheable=True)
    buffer[:] = written = np.random.default_rng(3).integers(256, size=256, dtype=np.uint8)
    assert not ol.device.ddr_contains(written.tobytes())
    buffer[:1].flush()
    assert ol.device.ddr_contains(written.tobytes())
    buffer[128:] = 0
    buffer[:1].invalidate()
    assert np.array_equal(buffer, written)


def test_contiguous_memory_runs_out_as_on_a_board(overlay):
    overlay("platform")
    with pytest.raises(MemoryError, match="128 MiB"):
        pynq.allocate(129 << 20, np.uint8)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (
            {"name": "audio"},
            ValueError,
            "the overlays are ckks, ckks30, cluster, crypto, full, .*vision",
        ),
        ({"board": "zedboard"}, ValueError, "the boards are kv260, pynq-z2, ultra96-v2"),
        ({"backend": "fpga"}, ValueError, "native, rtl, board"),
        ({"backend": "native", "bitstream": "my.bit"}, ValueError, "runs on a board"),
        ({"core": 2}, ValueError, "core must be 0 or 1"),
        ({"lanes": 3}, ValueError, "no parameter 'lanes'"),
        ({"bus_bits": 32}, ValueError, "64 or 128"),
        ({"scratchpad_kib": 100}, ValueError, "power of two"),
        ({"scratchpad_uram": 2}, ValueError, "scratchpad_uram must be 0 or 1"),
        ({"scratchpad_uram": 1}, ValueError, "needs UltraRAM, and pynq-z2 has none"),
        ({"bus_bits": "64>; evil"}, TypeError, "bus_bits must be an integer"),
    ],
)
def test_bad_arguments_name_the_choices(arguments, error, cause):
    with pytest.raises(error, match=cause):
        fulgurite.load(**{"name": "crypto", **arguments})


def test_a_missing_engine_is_named(overlay):
    with pytest.raises(AttributeError, match="crypto overlay has no 'conv'; its engines: aes"):
        _ = overlay("crypto").conv


def test_on_a_board_a_missing_bitstream_never_falls_back(monkeypatch, tmp_path):
    monkeypatch.setattr(loading, "running_board", lambda: "kv260")
    monkeypatch.setenv("FULGURITE_BITSTREAMS", str(tmp_path))
    with pytest.raises(
        fulgurite.FulguriteError, match=r"kv260/crypto\.bit.*fulgurite bitstream crypto"
    ):
        fulgurite.load("crypto")


def test_another_command_format_is_refused(monkeypatch):
    monkeypatch.setattr(Control, "format_version", lambda _: 9)
    with pytest.raises(fulgurite.FulguriteError, match="command format 9"):
        fulgurite.load("crypto")


def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("FULGURITE_CACHE", str(tmp_path))
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(fulgurite.MissingToolError, match=r"C\+\+ compiler.*no-such-compiler"):
        fulgurite.load("crypto")
