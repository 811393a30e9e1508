"""Arguments, buffers and splitting."""

import array

import numpy as np
import pynq
import pytest
from hypothesis import given
from hypothesis import strategies as st

KEY = bytes(range(32))

MISTAKES = [
    (lambda aes: aes.ecb(bytes(15)), ValueError, "16, 24 or 32 bytes, not 15"),
    (lambda aes: aes.ctr(bytes(64)), ValueError, "16, 24 or 32"),
    (lambda aes: aes.xex(b""), ValueError, "16, 24 or 32"),
    (lambda aes: aes.xts(bytes(48)), ValueError, "32 or 64"),
    (lambda aes: aes.ecb("0123456789abcdef"), TypeError, "key must be bytes"),
    (lambda aes: aes.xts(32), TypeError, "key must be bytes"),
    (lambda aes: aes.ecb(KEY).encrypt(bytes(17)), ValueError, "multiple of 16"),
    (lambda aes: aes.ecb(KEY).encrypt("sixteen letters."), TypeError, "data must be bytes"),
    (lambda aes: aes.ecb(KEY).encrypt(np.zeros(32, "u1")[::2]), ValueError, "contiguous"),
    (lambda aes: aes.ecb(KEY).encrypt(bytes(16), out=bytes(16)), ValueError, "read-only"),
    (lambda aes: aes.ecb(KEY).encrypt(bytes(16), out=bytearray(32)), ValueError, "out has 32"),
    (lambda aes: aes.ctr(KEY).encrypt(b"x"), TypeError, "counter"),
    (lambda aes: aes.ctr(KEY).encrypt(b"x", counter=0), TypeError, "counter must be bytes"),
    (lambda aes: aes.ctr(KEY).encrypt(b"x", bytes(12)), ValueError, "counter must have 16"),
    (lambda aes: aes.xts(KEY).encrypt(b"", 0), ValueError, "at least 16"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(16)), TypeError, "'sector'"),
    (lambda aes: aes.xex(KEY).encrypt(bytes(16), sector_size=16), TypeError, "'sector'"),
    (lambda aes: aes.xts(KEY).decrypt(bytes(15), 0, 512), ValueError, "at least 16"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(2**24 + 1), 0), ValueError, "give a sector_size"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(16), -1), ValueError, "sector number"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(16), 2**128), ValueError, "sector number"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(32), 2**128 - 1, 16), ValueError, "last sector"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(16), 1.0), TypeError, "sector must be an integer"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(64), 0, 15), ValueError, "a sector has 16"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(64), 0, 0), ValueError, "a sector has 16"),
    (lambda aes: aes.xts(KEY).encrypt(bytes(64), 0, 2**24 + 1), ValueError, "a sector has 16"),
    (lambda aes: aes.xts(KEY * 2).encrypt(bytes(16), 0), ValueError, "halves"),
    (lambda aes: aes.encrypt_round(bytes(16), KEY), ValueError, "round_key must have 16"),
    (lambda aes: aes.decrypt_round(bytes(8), KEY[:16]), ValueError, "multiple of 16"),
]


@pytest.mark.parametrize(("mistake", "error", "message"), MISTAKES)
def test_a_mistake_is_named_before_the_hardware_is_touched(ol, mistake, error, message):
    before = ol.device.cycle
    with pytest.raises(error, match=message):
        mistake(ol.aes)
    assert ol.device.cycle == before


def test_equal_halves_still_decrypt(ol):
    """Vector 1 of IEEE 1619."""
    ciphertext = bytes.fromhex("917cf69ebd68b2ec9b9fe9a3eadda692cd43d2f59598ed858c02c2652fbf922e")
    assert ol.aes.xts(bytes(32)).decrypt(ciphertext) == bytes(32)


def test_a_key_shows_in_no_repr_and_never_reaches_ddr(ol, noise):
    key = noise(64)[::-1]
    cipher = ol.aes.xts(key)
    cipher.encrypt(bytes(100), 0)
    shown = repr(cipher) + repr(vars(cipher))
    for half in (key[:32], key[32:]):
        assert repr(half[:8])[2:-1] not in shown
        assert half[:8].hex() not in shown
        assert not ol.device.ddr_contains(half[:16])


def test_a_cipher_keeps_its_own_copy_of_the_key(ol, openssl):
    key = bytearray(KEY)
    cipher = ol.aes.ecb(key)
    key[:] = bytes(32)
    assert cipher.encrypt(bytes(16)) == openssl.ecb(KEY, bytes(16))


def test_any_contiguous_buffer_is_data(ol, openssl, noise):
    data = noise(64)
    matrix = np.frombuffer(data, np.int16).reshape(4, 8)
    for form in (bytearray(data), memoryview(data), array.array("I", data), matrix):
        result = ol.aes.xts(np.frombuffer(KEY, np.uint32)).encrypt(form, np.int64(3))
        assert type(result) is bytes
        assert result == openssl.xts(KEY, data, 3)


@pytest.mark.parametrize("in_place", [False, True])
def test_pynq_buffers_are_not_copied(ol, openssl, noise, monkeypatch, in_place):
    data = noise(5003)
    whole = pynq.allocate(len(data) + 5, np.uint8, cacheable=True)
    source = whole[5:]
    source[:] = list(data)
    out = source if in_place else pynq.allocate(len(data), np.uint8, cacheable=True)
    sizes, take = [], ol.runner.pool.take
    monkeypatch.setattr(ol.runner.pool, "take", lambda n, *a: sizes.append(n) or take(n, *a))

    assert ol.aes.xts(KEY).encrypt(source, 0, 512, out=out) is out
    assert bytes(out) == openssl.xts(KEY, data, 0, 512)
    assert not sizes


def test_an_ordinary_buffer_can_take_the_result_in_place(ol, openssl, noise):
    data = noise(1000)
    buffer = bytearray(data)
    ol.aes.ctr(KEY).encrypt(buffer, bytes(16), out=buffer)
    assert buffer == openssl.ctr(KEY, data, bytes(16))


@given(size=st.integers(16, 2500), sector_size=st.integers(16, 400), limit=st.integers(415, 900))
def test_sectors_are_split_between_buffers(ol, openssl, size, sector_size, limit):
    ol.runner.max_buffer_bytes = limit
    data, first = np.random.default_rng(size).bytes(size), 2**64 - 3
    expected = openssl.xts(KEY, data, first, sector_size)
    assert ol.aes.xts(KEY).encrypt(data, first, sector_size) == expected
    assert ol.last_run.doorbells >= size / limit


@pytest.mark.parametrize("rest", [0, 1, 15, 16])
def test_a_rest_just_past_a_full_buffer(ol, openssl, noise, rest):
    ol.runner.max_buffer_bytes = 1024
    data = noise(2048 + rest)
    assert ol.aes.xts(KEY).encrypt(data, 0, 512) == openssl.xts(KEY, data, 0, 512)
    assert ol.last_run.doorbells == (3 if rest else 2)


def test_blocks_are_split_between_buffers(ol, openssl, noise):
    ol.runner.max_buffer_bytes = 1000
    data, counter = noise(4096), (2**128 - 100).to_bytes(16, "big")
    assert ol.aes.ecb(KEY).encrypt(data) == openssl.ecb(KEY, data)
    assert ol.aes.ctr(KEY).encrypt(data[:-7], counter) == openssl.ctr(KEY, data[:-7], counter)
    assert ol.last_run.doorbells == 5
