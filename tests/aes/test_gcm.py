"""GCM against OpenSSL, and what it does with a forgery."""

import struct

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import fulgurite
from fulgurite import InvalidTag, tax
from fulgurite.commands import CommandList
from fulgurite.design.overlays import configure
from fulgurite.drivers.aes.packets import MAX_PACKET_BYTES
from fulgurite.layouts.aes import Ecb, Gcm
from fulgurite.layouts.platform import KeyKind
from fulgurite.verify.expect import expect_fault

KEY, NONCE = bytes(range(16)), bytes(range(12))
SIZES = (0, 1, 15, 16, 17, 32, 47)


def flipped(data, byte):
    changed = bytearray(data)
    changed[byte] ^= 0x10
    return bytes(changed)


def dma_buffer(ol, data, cacheable=True):
    buffer = ol.runner.allocate(len(data), cacheable=cacheable)
    buffer[:] = np.frombuffer(data, np.uint8)
    return buffer


@pytest.mark.parametrize("board", ["pynq-z2", "kv260"])
@pytest.mark.parametrize("stall_percent", [0, 60])
def test_a_batch_of_every_shape_agrees_with_openssl(overlay, noise, board, stall_percent):
    """One packet outlasts the DMA's buffers, so that the pipeline stands still."""
    ol, key = overlay("crypto", board), noise(24)
    ol.device.set_memory(stall_percent=stall_percent)
    shapes = [(n, text, extra) for n in (8, 12, 16, 33) for text in SIZES for extra in SIZES]
    messages = [tuple(map(noise, shape)) for shape in [*shapes, (13, 20_000, 9000)]]
    sealed = ol.aes.gcm(key).encrypt_many(messages)
    assert sealed == [AESGCM(key).encrypt(*message) for message in messages]
    assert ol.last_run.commands == 1
    received = [
        (nonce, text, extra) for (nonce, _, extra), text in zip(messages, sealed, strict=True)
    ]
    for check_first in (False, True):
        opened = ol.aes.gcm(key, check_first=check_first).decrypt_many(received)
        assert opened == [text for _, text, _ in messages]


@pytest.mark.parametrize("check_first", [False, True])
def test_any_change_is_refused_and_releases_nothing(ol, noise, check_first):
    gcm, plain, extra = ol.aes.gcm(KEY, check_first=check_first), noise(100), noise(20)
    sealed, out = AESGCM(KEY).encrypt(NONCE, plain, extra), bytearray(100)
    forgeries = [(NONCE, flipped(sealed, byte), extra) for byte in (0, 99, *range(100, 116))]
    forgeries += [(flipped(NONCE, 11), sealed, extra), (NONCE + b"\0", sealed, extra)]
    forgeries += [(NONCE, sealed, other) for other in (flipped(extra, 19), extra + b"\0", None)]
    for forgery in forgeries:
        for target in (None, out):
            with pytest.raises(InvalidTag, match="the tag is wrong"):
                gcm.decrypt(*forgery, out=target)
        assert not any(out) and not ol.device.ddr_contains(plain[16:48])
    assert gcm.decrypt(NONCE, sealed, extra, out=out) is out and out == plain
    assert not ol.device.ddr_contains(plain[16:48])


@pytest.fixture
def ddr_after_each_list(ol, monkeypatch):
    """Before the driver has zeroed anything."""
    seen, wait = [], fulgurite.drivers.call.Call.wait

    def watched(call):
        wait(call)
        seen.append(bytes(ol.device.ddr()[: 1 << 20]))

    ol.runner.pool.clear()
    monkeypatch.setattr(fulgurite.drivers.call.Call, "wait", watched)
    return seen


@pytest.mark.parametrize("options", [{}, {"check_first": False}])
def test_what_a_forgery_shows_on_the_bus(ol, openssl, noise, ddr_after_each_list, options):
    """Never H, the tag's mask, the right tag or spare key stream; by default, no text."""
    plain, good = noise(40), (noise(12), noise(40), None)
    sealed = AESGCM(KEY).encrypt(NONCE, plain, None)
    batch = [(NONCE, flipped(sealed, -1), None), (good[0], AESGCM(KEY).encrypt(*good), None)]
    opened = ol.aes.gcm(KEY, **options).decrypt_many(batch, none_if_bad=True)
    assert opened == [None, good[1]]
    seen = b"".join(ddr_after_each_list)
    assert good[1] in seen and (plain[:16] in seen) == bool(options)
    hash_key, mask, last = (
        openssl.ecb(KEY, block) for block in (bytes(16), NONCE + b"\0\0\0\1", NONCE + b"\0\0\0\4")
    )
    assert not any(secret in seen for secret in (hash_key, mask, sealed[-16:], last[8:]))


def test_in_one_pass_a_bad_tag_takes_the_cycles_of_a_good_one(ol):
    gcm = ol.aes.gcm(KEY, check_first=False)
    sealed = AESGCM(KEY).encrypt(NONCE, bytes(500), None)
    cycles = set()
    for data in (sealed, flipped(sealed, 0), flipped(sealed, -16), flipped(sealed, -1)):
        opened = gcm.decrypt_many([(NONCE, data, None)], none_if_bad=True)
        assert opened == [bytes(500) if data is sealed else None]
        cycles.add(ol.last_run.cycles)
    assert len(cycles) == 1


def test_pynq_buffers_are_used_in_place_and_checked_first(ol, noise):
    gcm, plain, extra = ol.aes.gcm(KEY), noise(1001), noise(5)
    sealed, buffer = AESGCM(KEY).encrypt(NONCE, plain, extra), dma_buffer(ol, plain + bytes(16))
    assert bytes(gcm.encrypt(NONCE, buffer[:-16], extra, out=buffer)) == sealed
    with pytest.raises(InvalidTag):
        gcm.decrypt(NONCE, buffer, b"other", out=buffer[:-16])
    buffer.invalidate()
    assert bytes(buffer) == sealed
    assert bytes(gcm.decrypt(NONCE, buffer, extra, out=buffer[:-16])) == plain
    copied = tax.measure(ol, lambda: gcm.encrypt(NONCE, buffer[:-16], out=buffer), repeats=1)
    assert copied.amounts["copied in"] == 16 + 12


@pytest.mark.parametrize(("source", "target"), [(0, 5), (5, 0), (0, 110)])
def test_pynq_buffers_may_overlap(ol, noise, source, target):
    plain, buffer = noise(100), dma_buffer(ol, bytes(300))
    buffer[source:][:100] = np.frombuffer(plain, np.uint8)
    ol.aes.gcm(KEY).encrypt(NONCE, buffer[source:][:100], out=buffer[target:][:116])
    buffer.invalidate()
    assert bytes(buffer[target:][:116]) == AESGCM(KEY).encrypt(NONCE, plain, None)


def test_a_change_between_the_two_passes_is_noticed(ol, noise, monkeypatch):
    source = dma_buffer(ol, AESGCM(KEY).encrypt(NONCE, noise(64), None), cacheable=False)
    out, run = dma_buffer(ol, b"\xa5" * 64), fulgurite.drivers.call.Call.run

    def meddling(call, *arguments):
        run(call, *arguments)
        source[0] ^= 1
        source.flush()

    monkeypatch.setattr(fulgurite.drivers.call.Call, "run", meddling)
    with pytest.raises(InvalidTag):
        ol.aes.gcm(KEY).decrypt(NONCE, source, out=out)
    out.invalidate()
    assert not out.any()


def test_batches(ol, noise):
    gcm, reused = ol.aes.gcm(KEY), bytearray(700)
    messages = [(noise(12), noise(700), None) for _ in range(7)]

    def generated():
        for nonce, text, _ in messages:
            reused[:] = text
            yield nonce, reused, None

    ol.runner.max_buffer_bytes = 2000
    sealed = gcm.encrypt_many(generated())
    assert sealed == [AESGCM(KEY).encrypt(*message) for message in messages]
    assert ol.last_run.doorbells == 4
    sealed[3], sealed[5] = flipped(sealed[3], 0), b"short"
    received = [(nonce, text, None) for (nonce, *_), text in zip(messages, sealed, strict=True)]
    with pytest.raises(InvalidTag, match="message 3"):
        gcm.decrypt_many(received)
    expected = [None if index in (3, 5) else each[1] for index, each in enumerate(messages)]
    assert gcm.decrypt_many(received, none_if_bad=True) == expected
    assert gcm.encrypt_many([]) == gcm.decrypt_many([]) == []
    with pytest.raises(ValueError, match="messages 0 and 7 have one nonce"):
        gcm.encrypt_many([*messages, messages[0]])


def test_gmac(ol, noise):
    gcm, data = ol.aes.gcm(KEY), noise(1000)
    tag = gcm.mac(NONCE, data)
    assert tag == AESGCM(KEY).encrypt(NONCE, b"", data)
    gcm.verify(NONCE, data, tag)
    for wrong in (
        (data[1:], tag),
        (data, tag[:12]),
        (data, AESGCM(KEY).encrypt(NONCE, b"x", data)),
    ):
        with pytest.raises(InvalidTag):
            gcm.verify(NONCE, *wrong)


def test_a_held_key_takes_three_accesses_and_builds_no_command(ol):
    with ol.aes.gcm(KEY) as gcm:
        split = tax.measure(ol, lambda: gcm.encrypt(NONCE, bytes(100)))
        assert (split.register_accesses, split.amounts["commands built"]) == (3, 0)
    assert not ol.runner.slots.resident


def test_a_packet_may_be_cut_anywhere_with_other_commands_between(ol, openssl, noise):
    """Its padding, and the place of its tag, hold noise."""
    nonce, extra, plain, blocks = noise(20), noise(17), noise(40), noise(32)
    fields = struct.pack("<III", 20, 17, 40), nonce, extra, plain, noise(16), blocks
    packet = b"".join(field + noise(-len(field) % 16) for field in fields)
    buffer, commands = dma_buffer(ol, packet, cacheable=False), CommandList()
    buffer.flush()
    with ol.runner.call() as call:
        slot, other = (call.load_key(key, KeyKind.AES128) for key in (KEY, bytes(16)))
        last = buffer.device_address + len(packet) - 32
        for at in range(buffer.device_address, last, 16):
            resume = at != buffer.device_address
            commands.add(Gcm(source=at, destination=at, row_bytes=16, key_slot=slot, resume=resume))
            commands.add(Ecb(source=last, destination=last, row_bytes=32, key_slot=other))
            blocks = openssl.ecb(bytes(16), blocks)
        call.run(commands)
    buffer.invalidate()
    assert bytes(buffer[80:120]) + bytes(buffer[128:144]) == AESGCM(KEY).encrypt(
        nonce, plain, extra
    )
    assert bytes(buffer[120:128]) == packet[120:128] and bytes(buffer[144:]) == blocks


def test_bad_arguments(ol):
    gcm = ol.aes.gcm(KEY)
    for call, error, cause in (
        (lambda: ol.aes.gcm(bytes(20)), ValueError, "16, 24 or 32 bytes"),
        (lambda: gcm.encrypt(b"", b""), ValueError, "at least one byte"),
        (lambda: gcm.encrypt(NONCE, "text"), TypeError, "data must be bytes"),
        (lambda: gcm.encrypt(NONCE, b"", 5), TypeError, "associated_data must be bytes"),
        (lambda: gcm.mac(NONCE, None), TypeError, "data must be bytes"),
        (lambda: gcm.encrypt(NONCE, b"a", out=bytearray(1)), ValueError, "the result has 17"),
        (lambda: gcm.encrypt(NONCE, bytes(MAX_PACKET_BYTES - 11)), ValueError, "split it"),
        (lambda: gcm.encrypt_many([(NONCE, b"")]), TypeError, "must be a tuple"),
        (lambda: gcm.decrypt(NONCE, bytes(15)), InvalidTag, "too few"),
        (lambda: configure("vision", aes_gcm=2), ValueError, "aes_gcm must be 0 or 1"),
    ):
        with pytest.raises(error, match=cause):
            call()


def test_an_overlay_without_gcm_says_so(overlay):
    ol = overlay("vision")
    assert "aes_gcm" not in ol.parameters
    with pytest.raises(fulgurite.FulguriteError, match=r"without GCM.*aes_gcm=1"):
        ol.aes.gcm(KEY)
    expect_fault(ol, Gcm(source=0, destination=0, row_bytes=16, key_slot=0), "bad_opcode")
