"""cSHAKE and KMAC against NIST's samples, PyCryptodome and OpenSSL, and what keeps a key secret."""

import shutil
import subprocess

import numpy as np
import pynq
import pytest

from fulgurite import HardwareError, InvalidTag, tax
from fulgurite.layouts.aes import Ecb
from fulgurite.layouts.keccak import Kmac, Seal, Sponge
from fulgurite.layouts.platform import KeyKind

KEY, SHORT, LONG = bytes(range(0x40, 0x60)), bytes(range(4)), bytes(range(200))
TAGGED = b"My Tagged Application"
LOCAL = {"source": 0, "source_local": 1, "destination": 0, "destination_local": 1}
both_strengths = pytest.mark.parametrize("bits", [128, 256])

# NIST's cSHAKE_samples, KMAC_samples and KMACXOF_samples, in their order.
CSHAKE_SAMPLES = [
    (128, SHORT, "c1c36925b6409a04f1b504fcbca9d82b4017277cb5ed2b2065fc1d3814d5aaf5"),
    (128, LONG, "c5221d50e4f822d96a2e8881a961420f294b7b24fe3d2094baed2c6524cc166b"),
    (256, SHORT, "d008828e2b80ac9d2218ffee1d070c48b8e4c87bff32c9699d5b6896eee0edd1"
                 "64020e2be0560858d9c00c037e34a96937c561a74c412bb4c746469527281c8c"),
    (256, LONG, "07dc27b11e51fbac75bc7b3c1d983e8b4b85fb1defaf218912ac864302730917"
                "27f42b17ed1df63e8ec118f04b23633c1dfb1574c8fb55cb45da8e25afb092bb"),
]  # fmt: skip
KMAC_INPUTS = [
    (128, SHORT, b""), (128, SHORT, TAGGED), (128, LONG, TAGGED),
    (256, SHORT, TAGGED), (256, LONG, b""), (256, LONG, TAGGED),
]  # fmt: skip
KMAC_SAMPLES = [
    "e5780b0d3ea6f7d3a429c5706aa43a00fadbd7d49628839e3187243f456ee14e",
    "3b1fba963cd8b0b59e8c1a6d71888b7143651af8ba0a7070c0979e2811324aa5",
    "1f5b4e6cca02209e0dcb5ca635b89a15e271ecc760071dfd805faa38f9729230",
    "20c570c31346f703c9ac36c61c03cb64c3970d0cfc787e9b79599d273a68d2f7"
    "f69d4cc3de9d104a351689f27cf6f5951f0103f33f4f24871024d9c27773a8dd",
    "75358cf39e41494e949707927cee0af20a3ff553904c86b08f21cc414bcfd691"
    "589d27cf5e15369cbbff8b9a4c2eb17800855d0235ff635da82533ec6b759b69",
    "b58618f71f92e1d56c1b8c55ddd7cd188b97b4ca4d99831eb2699a837da2e4d9"
    "70fbacfde50033aea585f1a2708510c32d07880801bd182898fe476876fc8965",
]
KMACXOF_SAMPLES = [
    "cd83740bbd92ccc8cf032b1481a0f4460e7ca9dd12b08a0c4031178bacd6ec35",
    "31a44527b4ed9f5c6101d11de6d26f0620aa5c341def41299657fe9df1a3b16c",
    "47026c7cd793084aa0283c253ef658490c0db61438b8326fe9bddf281b83ae0f",
    "1755133f1534752aad0748f2c706fb5c784512cab835cd15676b16c0c6647fa9"
    "6faa7af634a0bf8ff6df39374fa00fad9a39e322a7c92065a64eb1fb0801eb2b",
    "ff7b171f1e8a2b24683eed37830ee797538ba8dc563f6da1e667391a75edc02c"
    "a633079f81ce12a25f45615ec89972031d18337331d24ceb8f8ca8e6a19fd98b",
    "d5be731c954ed7732846bb59dbe3a8e30f83e77a4bff4459f2f1c2b4ecebb8ce"
    "67ba01c62e8ab8578d2d499bd1bb276768781190020a306a97de281dcc30305d",
]


def theirs(name):
    return pytest.importorskip(f"Crypto.Hash.{name}", reason="PyCryptodome is not installed")


def their_kmac(key, data, length, bits=128, custom=b""):
    return theirs(f"KMAC{bits}").new(key=key, data=data, mac_len=length, custom=custom).digest()


def filled(data):
    buffer = pynq.allocate(len(data), np.uint8, cacheable=True)
    buffer[:] = np.frombuffer(data, np.uint8)
    return buffer


def test_nists_samples(ol, model):
    for keccak in (ol.keccak, model):
        for bits, data, output in CSHAKE_SAMPLES:
            assert keccak.cshake(data, bits // 4, bits, b"", b"Email Signature").hex() == output
        for xof, outputs in ((False, KMAC_SAMPLES), (True, KMACXOF_SAMPLES)):
            for (bits, data, custom), output in zip(KMAC_INPUTS, outputs, strict=True):
                assert keccak.kmac(KEY, data, bits // 4, bits, custom, xof=xof).hex() == output


@both_strengths
@pytest.mark.parametrize("name", ["crypto", "ckks30"])
def test_cshake_whole_in_parts_and_in_batches(overlay, noise, name, bits):
    ol = overlay(name)
    ol.runner.max_buffer_bytes = 7000
    for custom in map(noise, (0, 1, 31, 32, 129, 130, 161, 162, 300)):
        messages = [noise(length) for length in (0, 135, 168, 7100)]
        expected = [theirs(f"cSHAKE{bits}").new(each, custom).read(200) for each in messages]
        assert [ol.keccak.cshake(each, 200, bits, custom=custom) for each in messages] == expected
        assert ol.keccak.cshake_many(messages, 200, bits, custom=custom) == expected
        running = ol.keccak.new_cshake(messages[3][:99], bits, custom=custom)
        running.update(messages[3][99:])
        assert running.digest(200) == expected[3]


def test_cshake_with_a_name_between_dma_buffers(ol, model, noise):
    buffer = filled(data := noise(500))
    assert ol.keccak.cshake(buffer, 500, 256, b"name", out=buffer) is buffer
    assert bytes(buffer) == model.cshake(data, 500, 256, b"name", b"")


@both_strengths
@pytest.mark.parametrize("board", ["pynq-z2", "kv260"])
def test_kmac_of_every_length_of_a_block(overlay, noise, board, bits):
    ol = overlay("crypto", board)
    ol.device.set_memory(stall_percent=20)
    key, messages = noise(bits // 4), [noise(length) for length in range(340)]
    expected = [their_kmac(key, message, 40, bits) for message in messages]
    with ol.keccak.mac(key, 40, bits) as mac:
        assert mac.digest_many(messages) == expected  # the short ones on chip
        assert [mac.digest(message) for message in messages[120:180]] == expected[120:180]
        assert mac.digest_many([]) == []


@both_strengths
def test_every_key_length(ol, model, noise, bits):
    for size in range(65):
        key, data, custom, length = noise(size), noise(size), noise(5 * size), 8 + 7 * size
        oracle = their_kmac if size >= bits // 8 else model.kmac  # it refuses a shorter key
        tag = ol.keccak.kmac(key, data, length, bits, custom, allow_insecure=size < 16)
        assert tag == oracle(key, data, length, bits, custom)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
@both_strengths
def test_the_xof_is_openssls(ol, noise, bits):
    key, data, custom = noise(50), noise(1000), noise(20)
    options = f"hexkey:{key.hex()}", f"hexcustom:{custom.hex()}", "xof:1", "size:500"
    command = ["openssl", "mac", "-binary", *(f"-macopt={each}" for each in options), f"KMAC{bits}"]
    expected = subprocess.run(command, input=data, capture_output=True, check=True, timeout=60)
    for length in (0, 1, 500):
        assert ol.keccak.kmac(key, data, length, bits, custom, xof=True) == expected.stdout[:length]


def test_a_dma_buffer_is_read_in_place_and_may_take_the_output(ol, noise):
    buffer, mac = filled(data := noise(5001)), ol.keccak.mac(KEY, 4000)
    assert mac.digest(buffer[3:]) == their_kmac(KEY, data[3:], 4000)
    assert tax.measure(ol, lambda: mac.digest(buffer), repeats=1).amounts["copied in"] < 400
    assert bytes(mac.digest(buffer, out=buffer[7:4007])) == their_kmac(KEY, data, 4000)


def test_verify_takes_only_the_whole_right_tag(ol):
    mac, tag = ol.keccak.mac(KEY), bytes.fromhex(KMAC_SAMPLES[0])
    mac.verify(SHORT, tag)
    flipped = [tag[:at] + bytes([tag[at] ^ 1]) + tag[at + 1 :] for at in range(32)]
    for wrong in (*flipped, b"", tag[:-1], tag + b"\0", ol.keccak.kmac(KEY, SHORT, 4)):
        with pytest.raises(InvalidTag):
            mac.verify(SHORT, wrong)
    with pytest.raises(InvalidTag):
        mac.verify(SHORT + b"\0", tag)
    assert not ol.device.ddr_contains(mac.digest(SHORT + b"\0"))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda keccak: keccak.kmac(bytes(65), b"", 32), ValueError, "at most 64"),
        (lambda keccak: keccak.kmac(bytes(15), b"", 32), ValueError, "allow_insecure"),
        (lambda keccak: keccak.kmac("k" * 16, b"", 32), TypeError, "key"),
        (lambda keccak: keccak.kmac(KEY, b"", 32, 512), ValueError, "128 or 256"),
        (lambda keccak: keccak.kmac(KEY, b"", -1), ValueError, "length"),
        (lambda keccak: keccak.kmac(KEY, b"", 1 << 26), ValueError, "67,108,863"),
        (lambda keccak: keccak.kmac(KEY, bytes(1 << 26), 32), ValueError, "67,108,863"),
        (lambda keccak: keccak.kmac(KEY, b"", 32, out=bytearray(31)), ValueError, "out"),
        (lambda keccak: keccak.mac(KEY, custom=bytes(65_537)), ValueError, "65,536"),
        (lambda keccak: keccak.mac(KEY, 3).verify(b"", b"tag"), ValueError, "at least 4"),
        (lambda keccak: keccak.cshake(b"", 32, custom="text"), TypeError, "custom"),
    ],
)
def test_a_bad_argument_is_named_before_any_register_is_written(
    ol, monkeypatch, call, error, message
):
    with monkeypatch.context() as patch, pytest.raises(error, match=message):
        patch.setattr(ol.device, "write", lambda *_: pytest.fail("a register was written"))
        call(ol.keccak)


def fault_of(ol, listed, make):
    with ol.runner.call() as call:
        try:
            call.run(listed(make(call)))
        except HardwareError as error:
            return error.fault
    return None


def bare_kmac(slot, **fields):
    return Kmac(
        **LOCAL, key_slot=slot, length=0, output_length=8, trailer=0, trailer_length=0, **fields
    )


def test_a_held_key_costs_three_register_accesses_and_is_wiped_on_leaving(ol, listed):
    lengths = iter(range(99))
    with ol.keccak.mac(KEY * 2) as mac:
        split = tax.measure(ol, lambda: mac.digest(bytes(next(lengths))), repeats=1)
        assert (split.register_accesses, split.amounts["commands built"]) == (3, 0)
        assert [fault_of(ol, listed, lambda _, s=s: bare_kmac(s)) for s in (0, 1)] == [None] * 2
    assert [fault_of(ol, listed, lambda _, s=s: bare_kmac(s)) for s in (0, 1)] == ["bad_key"] * 2


def test_the_key_is_never_in_ddr_or_a_readable_memory(ol, monkeypatch):
    key, seen = np.random.default_rng(185).bytes(64), []
    pieces, ring = [key[at : at + 8] for at in range(0, 64, 4)][:-1], ol.runner.control.ring

    def watched(*doorbell):
        seen.append((ol.device.ddr_contains(LONG[:99]), any(map(ol.device.ddr_contains, pieces))))
        return ring(*doorbell)

    with monkeypatch.context() as patch:
        patch.setattr(ol.runner.control, "ring", watched)
        mac = ol.keccak.mac(key)
        mac.digest(LONG[:99])
        mac.digest_many([LONG[:99]] * 40)
    assert seen == [(True, False)] * 2
    assert not any(
        ol.device.ddr_contains(each) or each in ol.dma.read_scratchpad() for each in pieces
    )
    assert key[:4].hex() not in repr(mac) + repr(vars(mac))


def test_no_keyed_state_is_left_for_the_next_command(ol, listed):
    ol.dma.write_scratchpad(0, b"\xff" * 200)
    save = Sponge(**LOCAL, wide=1, rate=200, rounds=0, resume=1, output_length=200)
    with ol.runner.call() as call:
        call.run(listed(bare_kmac(call.load_key(KEY, KeyKind.KMAC)), save))
    assert ol.dma.read_scratchpad(0, 200) == bytes(200)


def test_no_command_leaves_a_byte_of_a_slot_out(ol, listed):
    """It could then guess the rest."""

    def output(first, second, head_bytes, line):
        ol.dma.write_scratchpad(0, bytes(256))
        with ol.runner.call() as call:
            one, two = (call.load_key(each, KeyKind.KMAC) for each in (first, second))
            head = {"associated_local": 1, "associated_length": head_bytes}
            call.run(listed(bare_kmac(one, second_slot=two, second_line=line, strong=1, **head)))
        return ol.dma.read_scratchpad(0, 8)

    keys = [bytes(32), *(bytes(at) + b"\1" + bytes(31 - at) for at in (0, 15, 16, 31))]
    for head_bytes, line in ((0, 1), (7, 2), (135, 3), (143, 3)):
        assert len({output(key, KEY, head_bytes, line) for key in keys}) == len(keys)
        assert len({output(KEY, key, head_bytes, line) for key in keys}) == len(keys)


def test_a_slot_serves_kmac_or_another_cipher_and_never_both(ol, listed):
    def slot(call, kind):
        return call.load_key(bytes(16) + bytes([1, 128, 20, 0]), kind)

    def with_second(call, kind):
        return bare_kmac(slot(call, KeyKind.KMAC), second_slot=slot(call, kind), second_line=1)

    for kind in KeyKind:
        expected = None if kind == KeyKind.KMAC else "bad_key"
        assert fault_of(ol, listed, lambda call, k=kind: bare_kmac(slot(call, k))) == expected
        assert fault_of(ol, listed, lambda call, k=kind: with_second(call, k)) == expected
    for other in (
        lambda call: Seal(**LOCAL, key_slot=slot(call, KeyKind.KMAC), nonce=0, length=0),
        lambda call: Ecb(**LOCAL, key_slot=slot(call, KeyKind.KMAC), row_bytes=16),
    ):
        assert fault_of(ol, listed, other) == "bad_key"
