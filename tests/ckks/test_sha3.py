"""SHA-3 and SHAKE from the sampler's Keccak, against hashlib."""

import hashlib

import numpy as np
import pynq
import pytest

import fulgurite

DATA = np.random.default_rng(0).bytes(40_000)


@pytest.fixture
def ol(overlay):
    return overlay("ckks30")


@pytest.mark.parametrize("bits", [224, 256, 384, 512])
def test_sha3_around_blocks_and_windows(ol, bits):
    block = 200 - bits // 4
    half = 2048 // block * block
    lengths = [edge + step for edge in (1, block, half, 2 * half, 5 * half) for step in (-1, 0, 1)]
    expected = [hashlib.new(f"sha3_{bits}", DATA[:length]).digest() for length in lengths]
    assert [ol.keccak.sha3(DATA[:length], bits) for length in lengths] == expected
    assert ol.keccak.sha3_many((DATA[:length] for length in lengths), bits) == expected


@pytest.mark.parametrize("bits", [128, 256])
@pytest.mark.parametrize("length", [0, 1, 136, 168, 841, 2016, 2040, 2041, 9001])
def test_shake_of_any_length_across_lists_on_a_slow_bus(ol, monkeypatch, bits, length):
    monkeypatch.setattr(ol.runner, "max_buffer_bytes", 7000)
    ol.device.set_memory(latency=70, stall_percent=40)
    messages = [DATA[:34], DATA[:9000], b"", *(DATA[at : at + 34] for at in range(9))]
    expected = [hashlib.new(f"shake_{bits}", message).digest(length) for message in messages]
    assert ol.keccak.shake_many(messages, length, bits) == expected
    assert ol.keccak.shake(messages[1], length, bits) == expected[1]


def test_a_hash_in_parts_outlasts_an_encryption(small):
    ours = small.ol.keccak.new("shake_256", DATA[:17_001])
    small.ctx.encrypt(small.secret, [1], small.scale)
    twin = ours.copy()
    ours.update(DATA[17_001:])
    assert ours.digest(300) == hashlib.shake_256(DATA).digest(300)
    assert twin.digest(3) == hashlib.shake_256(DATA[:17_001]).digest(3)


def test_out_may_be_the_input_or_a_dma_buffer(ol):
    for buffer in (np.empty(5000, np.uint8), pynq.allocate(5000, "u1", target=ol.device)):
        buffer[:] = list(DATA[:5000])
        assert ol.keccak.shake(buffer, 5000, out=buffer) is buffer
        assert buffer.tobytes() == hashlib.shake_128(DATA[:5000]).digest(5000)


def test_no_message_or_state_stays_behind(ol):
    ol.wipe()
    digests = ol.keccak.sha3_many([DATA[:64], DATA[64:9000]])
    assert not any(ol.dma.read_scratchpad())
    assert not any(map(ol.device.ddr_contains, (DATA[:32], DATA[8000:8032], *digests)))


def test_what_needs_the_keccak_engine_says_so(ol):
    assert ol.keccak.sponge(b"", 32, 1600, 1088, suffix=6) == hashlib.sha3_256().digest()
    for call in (lambda: ol.keccak.sponge(b"", 16), lambda: ol.keccak.permute(bytes(200))):
        with pytest.raises(ValueError, match="only Keccak-f"):
            call()
    with pytest.raises(fulgurite.FulguriteError, match="ciphers are on"):
        ol.keccak.isap(bytes(16))
