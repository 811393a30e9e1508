"""Hashes against hashlib, and plain sponges against the model."""

import copy
import hashlib

import numpy as np
import pynq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fulgurite import HardwareError

NAMES = ["sha3_224", "sha3_256", "sha3_384", "sha3_512", "shake_128", "shake_256"]


def digest(hasher):
    return hasher.digest(*([] if hasher.digest_size else [300]))


def test_the_model_is_keccak(model, noise):
    data = noise(300)
    assert model.sponge(data, 400, 1600, 1344, 24, 0x1F) == hashlib.shake_128(data).digest(400)


@pytest.mark.parametrize("board", ["pynq-z2", "kv260"])
@pytest.mark.parametrize("name", NAMES)
def test_every_length_to_three_blocks(overlay, noise, name, board):
    keccak, bits = overlay("crypto", board).keccak, int(name[-3:])
    messages = [noise(length) for length in range(3 * hashlib.new(name).block_size + 2)]
    if name.startswith("sha3"):
        got = keccak.sha3_many(messages, bits)
    else:
        got = keccak.shake_many(messages, 300, bits)
    assert got == [digest(hashlib.new(name, message)) for message in messages]


@pytest.mark.parametrize("bits", [128, 256])
def test_every_output_length_to_two_blocks(ol, bits):
    expected = hashlib.new(f"shake_{bits}", b"seed").digest(340)
    for length in range(340):
        assert ol.keccak.shake(b"seed", length, bits) == expected[:length]


@pytest.mark.parametrize("width", [400, 1600])
def test_every_whole_byte_rate(ol, model, noise, width):
    for block in range(1, width // 8):
        rounds, length = 1 + block % 7, 2 * block + 1
        messages = [noise(size) for size in (block - 1, block, 2 * block + 1)]
        got = ol.keccak.sponge_many(messages, length, width, 8 * block, rounds=rounds)
        assert got == [model.sponge(data, length, width, 8 * block, rounds) for data in messages]


def test_the_sponge_defaults_to_keccak_r144_c256(ol, model, noise):
    data = noise(50)
    assert ol.keccak.sponge(data, 40) == model.sponge(data, 40, 400, 144, 20)


@pytest.mark.parametrize(
    "size", [{}, {"keccak_rounds_400": 1, "keccak_rounds_1600": 4, "aes_stages": 1}], ids=str
)
@pytest.mark.parametrize(("width", "full"), [(400, 20), (1600, 24)])
def test_every_round_count(overlay, model, noise, size, width, full):
    keccak, state = overlay("crypto", **size).keccak, noise(width // 8)
    for rounds in range(1, full + 1):
        expected = model.permute(model.number(state), rounds, width)
        assert model.number(keccak.permute(state, rounds)) == expected
    assert model.number(keccak.permute(state)) == expected


@pytest.mark.parametrize("limit", [1, 700, 5000])
def test_input_and_output_larger_than_a_buffer(ol, model, noise, limit):
    ol.runner.max_buffer_bytes = limit
    data = noise(168 * 60)
    assert ol.keccak.shake(data, 168 * 70) == hashlib.shake_128(data).digest(168 * 70)
    assert ol.last_run.doorbells > 4
    assert ol.keccak.sponge(data[:999], 999, rounds=2) == model.sponge(data[:999], 999, 400, 144, 2)
    messages = [data[:9], data, b"", data[:500], data[:499]]
    assert ol.keccak.sha3_many(messages) == [hashlib.sha3_256(m).digest() for m in messages]


@pytest.mark.parametrize("memory", [{}, {"bytes_per_cycle": 1}, {"latency": 400}], ids=str)
def test_output_that_outruns_the_bus_loses_no_line(ol, model, memory):
    ol.device.set_memory(**memory)
    output = pynq.allocate(9003, np.uint8, cacheable=True)[3:]
    ol.keccak.sponge(b"seed", 9000, 1600, 1536, rounds=2, out=output)
    assert bytes(output) == model.sponge(b"seed", 9000, 1600, 1536, 2)


def test_many_messages_may_come_in_one_reused_buffer(ol):
    def messages():
        buffer = bytearray(3)
        for text in (b"one", b"two"):
            buffer[:] = text
            yield buffer

    assert ol.keccak.sha3_many(messages()) == [hashlib.sha3_256(m).digest() for m in messages()]
    cipher = ol.keccak.aead(bytes(16))
    sealed = cipher.encrypt_many((text + bytes(13), text, text) for text in messages())
    assert sealed == [cipher.encrypt(text + bytes(13), text, text) for text in messages()]


def test_many_short_messages_ring_once(ol, noise):
    messages = [noise(length % 90) for length in range(500)]
    assert ol.keccak.sha3_many(iter(messages)) == [hashlib.sha3_256(m).digest() for m in messages]
    assert ol.last_run.doorbells == 1
    assert ol.last_run.commands == 1
    assert ol.last_run.register_writes <= 3
    assert ol.keccak.sha3_many([]) == []


@settings(max_examples=25)
@given(
    st.sampled_from(NAMES), st.lists(st.integers(0, 200) | st.integers(16200, 16600), max_size=6)
)
def test_objects_follow_hashlib_through_any_parts(ol, noise, name, lengths):
    ours, theirs = ol.keccak.new(name), hashlib.new(name)
    for length in lengths:
        part = noise(length)
        ours.update(part)
        theirs.update(part)
        assert digest(ours) == digest(theirs)
    for attribute in ("name", "digest_size", "block_size"):
        assert getattr(ours, attribute) == getattr(theirs, attribute)


def test_objects_and_their_copies_are_open_at_once(ol, noise):
    start = noise(20_000)
    pairs = [(ol.keccak.new(name, start), hashlib.new(name, start)) for name in NAMES]
    for clone in (lambda hasher: hasher.copy(), copy.copy, copy.deepcopy):
        pairs += [(clone(ours), theirs.copy()) for ours, theirs in pairs[:3]]
    for length in (5, 17_000):
        for ours, theirs in pairs:
            part = noise(length)
            ours.update(part)
            theirs.update(part)
        ol.keccak.isap(bytes(16)).encrypt(bytes(16), b"in between")
    assert [digest(ours) for ours, _ in pairs] == [digest(theirs) for _, theirs in pairs]
    assert pairs[0][0].hexdigest() == pairs[0][1].hexdigest()
    assert pairs[4][0].hexdigest(9) == pairs[4][1].hexdigest(9)


def test_a_plain_sponge_in_parts(ol, noise):
    data = noise(40_000)
    sponge = ol.keccak.new_sponge(data[:17_001], rate=200)
    sponge.update(data[17_001:])
    assert sponge.digest(60) == ol.keccak.sponge(data, 60, rate=200)


def test_an_object_keeps_no_reference_to_its_input(ol, noise):
    for length in (10, 20_001):
        data = bytearray(noise(length))
        ours, expected = ol.keccak.new("SHA3-256", data), hashlib.sha3_256(data).digest()
        data.clear()
        assert ours.digest() == expected


def test_a_failed_update_absorbs_nothing(ol, noise):
    first, second = noise(20_000), noise(30_000)
    ours = ol.keccak.new("sha3_256", first)
    ol.device.inject_fault("read", skip=100)
    with pytest.raises(HardwareError):
        ours.update(second)
    ol.device.inject_fault(None)
    ours.update(second)
    assert ours.digest() == hashlib.sha3_256(first + second).digest()


@pytest.mark.parametrize("offset", [0, 1, 15])
def test_pynq_buffers_are_used_where_they_lie(ol, noise, offset):
    data, output = (pynq.allocate(1000 + offset, np.uint8, cacheable=True) for _ in range(2))
    data[:], output[:] = np.frombuffer(noise(data.size), np.uint8), 7
    output.flush()
    expected = hashlib.shake_128(bytes(data[offset:])).digest(990)
    part = output[offset : offset + 990]
    assert ol.keccak.shake(data[offset:], 990, out=part) is part
    output.invalidate()
    assert bytes(output) == b"\7" * offset + expected + b"\7" * 10


def test_any_contiguous_buffer_is_hashed_as_bytes(ol):
    words = np.arange(60, dtype=np.uint32).reshape(6, 10)
    assert ol.keccak.sha3(words) == hashlib.sha3_256(words).digest()


def test_a_generator_may_fill_one_dma_buffer_again_and_again(overlay):
    ol, buffer = overlay("crypto"), pynq.allocate(8, np.uint8)

    def messages():
        for byte in range(3):
            buffer[:] = byte
            yield buffer

    expected = [hashlib.sha3_256(bytes([byte] * 8)).digest() for byte in range(3)]
    assert ol.keccak.sha3_many(messages()) == expected
