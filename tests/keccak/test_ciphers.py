"""The keyed modes against the models, and what a forgery gets."""

import re
from pathlib import Path

import numpy as np
import pynq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fulgurite import InvalidTag

RATES = [1, 2, 4, 8, 16, 32, 64, 128]
KEY, NONCE = bytes(range(100, 116)), bytes(range(200, 216))
CIPHERS = {
    "aead": lambda ol, key=KEY: ol.keccak.aead(key),
    "aead-4": lambda ol, key=KEY: ol.keccak.aead(key, rate=4, rounds=6, allow_insecure=True),
    "k-128a": lambda ol, key=KEY: ol.keccak.isap(key),
    "k-128": lambda ol, key=KEY: ol.keccak.isap(key, "k-128"),
}
every_cipher = pytest.mark.parametrize("make", CIPHERS.values(), ids=CIPHERS)


def filled(data):
    buffer = pynq.allocate(len(data), np.uint8, cacheable=True)
    buffer[:] = np.frombuffer(data, np.uint8)
    buffer.flush()
    return buffer


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


@pytest.mark.parametrize("rate", RATES)
def test_every_rate_and_round_count(ol, model, noise, rate):
    for rounds in range(1, 21):
        key, nonce = noise(16), noise(16)
        data, associated = noise(1 + rate * rounds // 50), noise(rate // rounds // 4)
        cipher = ol.keccak.aead(key, rate, rounds, allow_insecure=True)
        stream = ol.keccak.stream(key, rate, rounds, allow_insecure=True)
        sealed = cipher.encrypt(nonce, data, associated)
        assert sealed == model.aead(key, nonce, data, associated, rate, rounds)
        assert cipher.decrypt(nonce, sealed, associated) == data
        encrypted = stream.encrypt(nonce, data)
        assert encrypted == model.stream(key, nonce, data, rate, rounds)
        assert stream.decrypt(nonce, encrypted) == data


@pytest.mark.parametrize("rate", RATES)
def test_long_messages_are_opened_in_one_pass(ol, noise, rate):
    cipher = ol.keccak.aead(KEY, rate)
    for length in (257, 320, 335, 481):
        data, associated = noise(length), noise(length % 19)
        sealed = cipher.encrypt(NONCE, data, associated)
        sealing = ol.last_run.cycles
        assert cipher.decrypt(NONCE, sealed, associated) == data
        assert ol.last_run.cycles < 1.25 * sealing + 190


def test_a_long_forgery_is_never_written_to_out_or_unmasked(ol, noise):
    cipher, untouched = ol.keccak.aead(KEY), b"\xee" * 1000
    sealed, out, cycles = cipher.encrypt(NONCE, noise(1000)), filled(untouched), set()
    for bit in (0, 4000, 7999, 8000, 8127):
        with ol.device.watch_bus() as bursts, pytest.raises(InvalidTag):
            cipher.decrypt(NONCE, filled(flipped(sealed, bit)), out=out)
        written = {burst.address - out.device_address for burst in bursts if burst.write}
        assert written and not written & set(range(1000))
        cycles.add(ol.last_run.cycles)
    assert len(cycles) == 1


def test_every_length_around_the_blocks(ol, model, noise):
    messages = [(noise(16), noise(length), noise(length * 7 % 35)) for length in range(50)]
    sealed = ol.keccak.aead(KEY).encrypt_many(messages)
    assert ol.last_run.doorbells == 1
    assert sealed == [model.aead(KEY, *message, 128, 20) for message in messages]
    returned = [(nonce, text, ad) for (nonce, _, ad), text in zip(messages, sealed, strict=True)]
    assert ol.keccak.aead(KEY).decrypt_many(returned) == [data for _, data, _ in messages]


@pytest.mark.parametrize("variant", ["k-128a", "k-128"])
@pytest.mark.parametrize("lengths", [(0, 0), (1, 17), (17, 18), (18, 19), (36, 0), (301, 100)])
def test_isap(ol, model, noise, variant, lengths):
    key, nonce, data, associated = map(noise, (16, 16, *lengths))
    cipher = ol.keccak.isap(key, variant)
    sealed = cipher.encrypt(nonce, data, associated)
    assert sealed == model.isap(key, nonce, data, associated, variant)
    assert cipher.decrypt(nonce, sealed, associated) == data


@settings(max_examples=30)
@given(
    st.sampled_from(["pynq-z2", "kv260"]),
    st.sampled_from(RATES[2:]),
    st.integers(1, 4),
    st.binary(max_size=120),
    st.binary(max_size=40),
    st.integers(0, 70),
)
def test_stalls_change_no_result(overlay, model, board, rate, rounds, data, associated, stalls):
    ol = overlay("crypto", board)
    ol.device.set_memory(stall_percent=stalls, seed=rate)
    cipher = ol.keccak.aead(KEY, rate, rounds, allow_insecure=True)
    sealed = cipher.encrypt(NONCE, data, associated)
    assert sealed == model.aead(KEY, NONCE, data, associated, rate, rounds)
    assert cipher.decrypt(NONCE, sealed, associated) == data


@pytest.mark.slow
def test_other_rounds_a_clock(overlay, model, noise):
    ol = overlay("crypto", keccak_rounds_400=1, keccak_rounds_1600=4, aes_stages=1)
    message = NONCE, noise(70), noise(20)
    assert ol.keccak.aead(KEY).encrypt(*message) == model.aead(KEY, *message, 128, 20)
    assert ol.keccak.isap(KEY).encrypt(*message) == model.isap(KEY, *message, "k-128a")


def test_no_two_settings_share_a_key_stream(ol):
    ciphers = [
        make(KEY, rate, rounds, allow_insecure=True)
        for make in (ol.keccak.aead, ol.keccak.stream)
        for rate in (64, 128)
        for rounds in (19, 20)
    ]
    assert len({cipher.encrypt(NONCE, bytes(8))[:8] for cipher in ciphers}) == len(ciphers)


@every_cipher
def test_a_flipped_bit_anywhere_is_refused_in_the_same_cycles(ol, noise, make):
    cipher, data, associated = make(ol), noise(19), noise(3)
    parts = [NONCE, cipher.encrypt(NONCE, data, associated), associated]
    untouched = b"\xee" * len(data)
    out, cycles = filled(untouched), set()
    for index, part in enumerate(parts):
        for bit in range(8 * len(part)):
            forged = [*parts[:index], flipped(part, bit), *parts[index + 1 :]]
            with pytest.raises(InvalidTag):
                cipher.decrypt(*forged, out=out)
            cycles.add(ol.last_run.cycles)
    out.invalidate()
    assert bytes(out) == untouched
    assert len(cycles) == 1
    assert bytes(cipher.decrypt(*parts, out=out)) == data


@every_cipher
@pytest.mark.parametrize("buffer_bytes", [1000, 10_000])
def test_no_plaintext_of_a_forgery_reaches_memory(ol, make, buffer_bytes):
    ol.runner.max_buffer_bytes = buffer_bytes
    # Not `noise`: other tests use its first bytes as a nonce, which stays in their command lists.
    cipher, data = make(ol), np.random.default_rng(1).bytes(6000)
    sealed = cipher.encrypt(NONCE, data)
    forged = flipped(sealed, 8 * len(sealed) - 1)
    in_place = filled(forged)
    with pytest.raises(InvalidTag):
        cipher.decrypt(NONCE, in_place, out=in_place[:-16])
    in_place.invalidate()
    assert bytes(in_place) == forged
    assert not any(ol.device.ddr_contains(secret) for secret in (data[:16], data[-16:], KEY))
    assert cipher.decrypt(NONCE, sealed) == data


@every_cipher
def test_moved_boundaries_and_other_keys_are_refused(ol, make):
    cipher = make(ol)
    sealed = cipher.encrypt(NONCE, b"text", b"head")
    for data, associated in [
        (sealed[1:], b"head" + sealed[:1]),
        (b"d" + sealed, b"hea"),
        (sealed, b"head\0"),
        (sealed, b"head\1"),
        (sealed[:-1], b"head"),
        (sealed[:15], b"head"),
        (b"", b"head"),
    ]:
        with pytest.raises(InvalidTag):
            cipher.decrypt(NONCE, data, associated)
    with pytest.raises(InvalidTag):
        make(ol, flipped(KEY, 127)).decrypt(NONCE, sealed, b"head")


def test_one_forgery_spoils_a_batch(ol):
    cipher = ol.keccak.isap(KEY)
    sealed = cipher.encrypt(NONCE, b"the first plaintext")
    with pytest.raises(InvalidTag):
        cipher.decrypt_many([(NONCE, sealed, b""), (NONCE, sealed, b"x"), (NONCE, sealed, b"")])
    assert not ol.device.ddr_contains(b"the first plaintext")


@every_cipher
@pytest.mark.parametrize("length", [100, 400])
def test_cycles_depend_on_no_key_and_no_data(ol, noise, make, length):
    seen = set()
    for draw in (bytes, noise, noise, lambda size: b"\xff" * size):
        cipher, nonce, associated = make(ol, draw(16)), draw(16), draw(9)
        sealed = cipher.encrypt(nonce, draw(length), associated)
        sealing = ol.last_run.cycles
        cipher.decrypt(nonce, sealed, associated)
        seen.add((sealing, ol.last_run.cycles))
    assert len(seen) == 1


@every_cipher
@pytest.mark.parametrize(("source", "destination"), [(0, 0), (3, 3), (0, 21), (21, 5)])
def test_input_and_output_may_share_a_buffer(ol, noise, make, source, destination):
    cipher, data = make(ol), noise(5000)
    buffer = filled(bytes(source) + data + bytes(40))
    plain, sealed = buffer[source : source + 5000], buffer[destination : destination + 5016]
    assert bytes(cipher.encrypt(NONCE, plain, b"ad", out=sealed)) == cipher.encrypt(
        NONCE, data, b"ad"
    )
    assert bytes(cipher.decrypt(NONCE, sealed, b"ad", out=plain)) == data


def test_the_manuals_examples(ol, model):
    manual = Path(__file__).parents[2].joinpath("docs", "reference", "formats.md").read_text()
    examples = re.findall(r"^\| `(\w+)` \| (\d+) \| (\d+) \| `(\w+)` \|$", manual, re.MULTILINE)
    assert len(examples) == 3
    key, nonce = bytes(range(16)), bytes(range(16, 32))
    for mode, rate, rounds, result in examples:
        message = (nonce, b"plaintext", b"header")[: 3 if mode == "aead" else 2]
        size = int(rate), int(rounds)
        assert getattr(model, mode)(key, *message, *size).hex() == result
        cipher = getattr(ol.keccak, mode)(key, *size, allow_insecure=True)
        assert cipher.encrypt(*message).hex() == result
