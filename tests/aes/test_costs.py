"""What a repeated call costs the host, as far as that is exact."""

import numpy as np
import pynq
import pytest

from fulgurite import tax
from fulgurite.verify import oracles

KEY = bytes(range(32))


def amounts(ol, call):
    split = tax.measure(ol, call, repeats=1)
    assert split["allocation"].count == 0
    return {name: amount for name, amount in split.amounts.items() if amount}


def test_a_call_under_a_held_key_reads_twice_and_writes_once(ol, monkeypatch):
    seen, read, write = [], ol.device.read, ol.device.write
    with ol.aes.xts(KEY) as cipher:
        cipher.encrypt(bytes(16), 0)
        monkeypatch.setattr(ol.device, "read", lambda at: seen.append("read") or read(at))
        monkeypatch.setattr(ol.device, "write", lambda *to: seen.append("write") or write(*to))
        assert cipher.encrypt(bytes(16), 1) == oracles.xts_encrypt(KEY, bytes(16), 1, 16)
        assert ol.last_run.busy["dma"] > 0
        assert seen == ["read", "write", "read"]


def test_other_sizes_sectors_and_keys_build_no_command(ol):
    sizes = iter([(100, 32), (5000, 48), (700, 64)])

    def call():
        size, sector_size = next(sizes)
        key, data = bytes(range(sector_size, sector_size + 64)), bytes(size)
        ol.aes.xts(key).encrypt(data, size, sector_size)
        ol.aes.ctr(key[:24]).encrypt(data, key[:16])
        ol.aes.encrypt_round(data[:sector_size], key[:16], last=size > 1000)
        ol.dma.copy(data)

    assert tax.measure(ol, call, repeats=2).amounts["commands built"] == 0
    fresh = tax.measure(ol, lambda: (ol.free(), ol.aes.xts(KEY).encrypt(bytes(50), 0, 32)))
    assert fresh.amounts["commands built"] == 2


@pytest.mark.parametrize("size", [16, 1 << 16])
def test_bytes_are_copied_once_each_way_and_only_plaintext_is_zeroed(ol, size):
    cipher, data = ol.aes.xts(KEY), bytes(size)
    expected = {"copied in": size, "copied out": size}
    if size > 16:  # a short one is uncached, and needs no upkeep
        expected |= {"flushed": size, "invalidated": size}
    assert amounts(ol, lambda: cipher.encrypt(data, 0)) == expected
    expected["zeroed"] = size
    if size > 16:
        expected["flushed"] += size  # the zeros
    assert amounts(ol, lambda: cipher.decrypt(data, 0)) == expected


def test_pynq_buffers_are_only_flushed_and_invalidated(ol):
    cipher = ol.aes.xts(KEY)
    source, target = (pynq.allocate(4096, np.uint8, target=ol.device) for _ in range(2))
    in_place = amounts(ol, lambda: cipher.encrypt(source, 0, out=source))
    assert in_place == {"flushed": 4096, "invalidated": 4096}
    apart = amounts(ol, lambda: cipher.encrypt(source, 0, out=target))
    assert apart == {"flushed": 8192, "invalidated": 4096}


@pytest.fixture
def overlaps(ol, monkeypatch):
    """For each flush and invalidate, whether a list was running. Pieces are of 16 KiB."""
    running = []
    monkeypatch.setattr(ol.runner, "max_buffer_bytes", 1 << 14)
    for name in ("flush", "invalidate"):

        def noted(*arguments, upkeep=getattr(ol.device, name)):  # noqa: B008
            running.append(not ol.device.read_at_once(0) & 4)
            upkeep(*arguments)

        monkeypatch.setattr(ol.device, name, noted)
    return running


def test_a_long_call_fills_and_empties_pieces_while_the_overlay_works(ol, noise, overlaps):
    cipher, data = ol.aes.xts(KEY), noise(4 << 14)
    assert cipher.encrypt(data, 3, 512) == oracles.xts_encrypt(KEY, data, 3, 512)
    assert overlaps == [False, *[True] * 6, False]
    assert not any(ol.device.ddr_contains(data[at:][:32]) for at in range(0, len(data), 4096))
    once = dict.fromkeys(("copied in", "copied out", "flushed", "invalidated"), len(data))
    assert amounts(ol, lambda: cipher.encrypt(data, 3, 512)) == once


def test_a_stream_overlaps_too_and_leaves_no_plaintext(ol, noise, overlaps):
    cipher, data = ol.aes.xts(KEY), noise((4 << 14) + 512 + 100)
    chunks = [data[:512], data[512 : 512 + (3 << 14)], data[512 + (3 << 14) :]]
    ciphertext = b"".join(cipher.encrypt_stream(chunks, 3, 512))
    assert ciphertext == oracles.xts_encrypt(KEY, data, 3, 512)
    assert sum(overlaps) >= 7

    stream = cipher.decrypt_stream([ciphertext], 3, 512)
    assert next(stream) == data[: 1 << 14] and ol.device.ddr_contains(data[:32])
    stream.close()
    assert not any(ol.device.ddr_contains(data[at:][:32]) for at in range(0, len(data), 4096))
    assert not ol.runner.slots.resident


def test_a_stream_passes_over_empty_chunks(ol, noise):
    cipher, data = ol.aes.xts(KEY), noise(600)
    parts = cipher.encrypt_stream([b"", data[:512], b"", data[512:], b""], 3, 512)
    assert b"".join(parts) == cipher.encrypt(data, 3, 512)


def test_a_stream_refuses_what_it_would_number_wrongly(ol):
    cipher = ol.aes.xts(KEY)
    with pytest.raises(ValueError, match="only the last chunk"):
        list(cipher.encrypt_stream([bytes(100), bytes(412)], 0, 512))
    with pytest.raises(ValueError, match="a sector has"):
        cipher.encrypt_stream([], 0, 3)
    with pytest.raises(ValueError, match="halves"):
        ol.aes.xts(bytes(32)).encrypt_stream([], 0, 512)
