"""At every stage count: right under stalls, at its stated rate, and blind to keys and data."""

import math

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fulgurite.commands import CommandList
from fulgurite.design.overlays import configure
from fulgurite.drivers.aes import XtsKey
from fulgurite.layouts.aes import Xts


@pytest.mark.slow
@pytest.mark.parametrize("stages", range(1, 15))
def test_every_stage_count(overlay, openssl, noise, stages):
    ol = overlay("crypto", "kv260", aes_stages=stages)
    for key_bytes, rounds in ((16, 10), (24, 12), (32, 14)):
        cipher, cycles = ol.aes.ecb(noise(key_bytes)), []
        for blocks in (stages * 32, stages * 64):
            cipher.encrypt(bytes(16 * blocks))
            cycles.append(ol.last_run.cycles)
        clocks_a_block = (cycles[1] - cycles[0]) / (stages * 32)
        assert clocks_a_block == pytest.approx(math.ceil(rounds / stages), rel=0.05)

    for memory in ({}, {"stall_percent": 60, "seed": stages}):
        ol.device.set_memory(**memory)
        check_every_mode(ol, openssl, noise)


def check_every_mode(ol, openssl, noise, with_gcm=True):
    data, counter = noise(16 * 700), noise(16)
    for key in map(noise, (16, 24, 32)):
        assert ol.aes.ecb(key).encrypt(data) == openssl.ecb(key, data)
        assert ol.aes.ecb(key).decrypt(data) == openssl.ecb(key, data, decrypt=True)
        assert ol.aes.ctr(key).encrypt(data[:-3], counter) == openssl.ctr(key, data[:-3], counter)
        if with_gcm:
            packets = [(counter[:12], data[:-3], counter), (counter, data[:40], None)]
            sealed = [AESGCM(key).encrypt(*packet) for packet in packets]
            assert ol.aes.gcm(key).encrypt_many(packets) == sealed
    for key in map(noise, (32, 64)):
        for size in (16, 21, 512, 520):
            assert ol.aes.xts(key).encrypt(data, 1, size) == openssl.xts(key, data, 1, size)
            assert ol.aes.xts(key).decrypt(data, 1, size) == openssl.xts(key, data, 1, size, True)
    key = noise(32)
    assert ol.aes.xex(key).decrypt(openssl.xex(key, data, 1, 100), 1, 100) == data
    turned = ol.aes.encrypt_round(data, bytes(16), last=True)
    assert turned != data
    assert ol.aes.decrypt_round(turned, bytes(16), last=True) == data


def test_the_stages_wait_for_a_full_writer(overlay, openssl, noise):
    """Filling DDR from the scratchpad, the source outruns a slow memory."""
    ol, key, data = overlay("crypto", "kv260"), noise(64), noise(1000 * 30)
    ol.dma.write_scratchpad(0, data)
    ol.device.set_memory(stall_percent=80, seed=1)
    rows = {"row_bytes": 1000, "rows": 30, "source_stride": 1000, "destination_stride": 1000}
    with ol.runner.call() as call:
        result, commands = call.buffer(len(data)), CommandList()
        places = {"source": 0, "source_local": 1, "destination": result.device_address}
        slots = dict(zip(("key_slot", "tweak_slot"), call.load(XtsKey(key)), strict=True))
        commands.add(Xts(tweak=0, tweak_step=1, **slots, **places, **rows))
        call.run(commands)
        result.invalidate()
        assert bytes(result) == openssl.xts(key, data, 0, 1000)


def test_the_vision_overlay_has_every_mode_but_gcm(overlay, openssl, noise):
    check_every_mode(overlay("vision"), openssl, noise, with_gcm=False)


@pytest.mark.parametrize("stages", [0, 15])
def test_a_stage_count_that_cannot_be_built_is_refused(stages):
    with pytest.raises(ValueError, match="aes_stages"):
        configure("crypto", aes_stages=stages)


@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
@pytest.mark.parametrize(
    ("mode", "key_bytes", "arguments"),
    [
        ("ecb", 24, ()),
        ("ctr", 16, (b"\xff" * 16,)),
        ("xts", 32, (0, 100)),
        ("xts", 64, (2**64 - 1, 512)),
        ("xex", 32, (0, 50)),
    ],
)
def test_cycles_do_not_depend_on_keys_or_data(ol, noise, direction, mode, key_bytes, arguments):
    keys = [b"\x01".ljust(key_bytes, b"\0"), b"\0".ljust(key_bytes, b"\xff"), noise(key_bytes)]
    cycles = set()
    for key in keys:
        for data in (bytes(1024), b"\xff" * 1024, noise(1024)):
            getattr(getattr(ol.aes, mode)(key), direction)(data, *arguments)
            cycles.add(ol.last_run.cycles)
    assert len(cycles) == 1


@pytest.mark.parametrize(("board", "cycles_a_byte"), [("kv260", 0.085), ("pynq-z2", 0.15)])
def test_8_kib_meets_the_target_of_one_unit_in_sectors_too(overlay, noise, board, cycles_a_byte):
    ol = overlay("crypto", board)
    cipher = ol.aes.xts(noise(32))
    for direction in (cipher.encrypt, cipher.decrypt):
        direction(noise(8192), 0, 512)
        assert ol.last_run.cycles <= cycles_a_byte * 8192


def test_many_sectors_are_one_command(ol, noise):
    ol.aes.xts(noise(64)).encrypt(bytes(64 << 10), 0, 512)
    assert (ol.last_run.commands, ol.last_run.doorbells) == (1, 1)
    assert ol.last_run.register_writes <= 4
