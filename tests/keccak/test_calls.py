"""What a repeated call costs the host, exactly, and keys that stay between calls."""

import hashlib

import numpy as np
import pynq
import pytest

from fulgurite import HardwareError, InvalidTag, tax
from fulgurite.layouts.keccak import Crypt, Seal

KEY, NONCE = bytes(range(16)), bytes(range(16, 32))
AMOUNTS = "commands built", "copied in", "copied out", "zeroed", "flushed", "invalidated"


def amounts(ol, call):
    measured = tax.measure(ol, call, repeats=1).amounts
    return tuple(measured[name] for name in AMOUNTS)


def test_a_short_hash_takes_three_register_accesses(ol):
    assert tax.measure(ol, lambda: ol.keccak.sha3(bytes(64)), repeats=1).register_accesses == 3
    assert amounts(ol, lambda: ol.keccak.sha3(bytes(64))) == (0, 64, 32, 64, 0, 0)


def test_other_lengths_and_nonces_build_no_commands(ol, noise):
    lengths, cipher = iter(range(40, 99)), ol.keccak.isap(KEY)
    assert amounts(ol, lambda: ol.keccak.shake(bytes(next(lengths)), next(lengths)))[0] == 0
    assert amounts(ol, lambda: cipher.encrypt(noise(16), bytes(next(lengths)), b"ad"))[0] == 0
    assert amounts(ol, lambda: ol.keccak.sha3_many([b"m"] * next(lengths)))[0] == 0


def test_a_long_hash_is_copied_once_through_two_buffers(ol, noise):
    ol.runner.max_buffer_bytes = 256 + 10 * 136
    data = noise(10_000)
    assert amounts(ol, lambda: ol.keccak.sha3(data)) == (0, 10_000, 32, 2 * 1360 + 200, 0, 0)
    assert ol.keccak.sha3(data) == hashlib.sha3_256(data).digest()


def test_pynq_buffers_are_flushed_once_and_never_copied(ol):
    plain, sealed = (pynq.allocate(size, np.uint8, cacheable=True) for size in (1000, 1016))
    cipher = ol.keccak.aead(KEY)
    assert amounts(ol, lambda: ol.keccak.sha3(plain)) == (0, 0, 32, 32, 1000, 0)
    assert amounts(ol, lambda: cipher.encrypt(NONCE, plain, out=sealed)) == (0, 0, 0, 0, 2016, 1016)


def test_only_plaintext_is_zeroed(ol):
    cipher = ol.keccak.aead(KEY)
    sealed = cipher.encrypt(NONCE, bytes(1024))
    assert amounts(ol, lambda: cipher.encrypt(NONCE, bytes(1024))) == (0, 1024, 1040, 0, 0, 0)
    assert amounts(ol, lambda: cipher.decrypt(NONCE, sealed)) == (0, 1040, 1024, 1040, 0, 0)


@pytest.mark.parametrize("count", [3, 40])
def test_a_batch_of_the_same_lengths_reuses_its_list(ol, noise, count):
    cipher = ol.keccak.aead(KEY)

    def check(length):
        messages = [(noise(16), noise(length), noise(3)) for _ in range(count)]
        assert cipher.encrypt_many(messages) == [cipher.encrypt(*each) for each in messages]

    assert amounts(ol, lambda: check(20))[0] == 0
    check(21)


def first_slot_is_filled(ol, listed, kind):
    local = {"source": 0, "source_local": 1, "destination": 0, "destination_local": 1}
    with ol.runner.call() as call:
        try:
            call.run(listed(kind(**local, key_slot=0, nonce=0, length=1)))
        except HardwareError as error:
            assert error.fault == "bad_key"
            return False
    return True


@pytest.mark.parametrize(("mode", "kind"), [("isap", Seal), ("aead", Seal), ("stream", Crypt)])
def test_a_held_key_is_loaded_once_and_wiped_on_leaving(ol, listed, mode, kind):
    cipher = getattr(ol.keccak, mode)(KEY)
    expected = cipher.encrypt(NONCE, b"text")
    assert not first_slot_is_filled(ol, listed, kind)
    with cipher as held:
        split = tax.measure(ol, lambda: held.encrypt(NONCE, b"text"), repeats=1)
        assert split.register_accesses == 3
        assert first_slot_is_filled(ol, listed, kind)
        assert held.encrypt(NONCE, b"text") == expected
    assert not first_slot_is_filled(ol, listed, kind)


def test_a_held_key_outlasts_a_forgery_and_other_keys(ol, model):
    sealed = model.isap(KEY, NONCE, b"text", b"", "k-128a")
    with ol.keccak.aead(bytes(16)) as other, ol.keccak.isap(KEY) as cipher:
        other.encrypt(NONCE, b"it takes the first slot")
        assert cipher.decrypt_many([(NONCE, sealed, None)]) == [b"text"]
        with pytest.raises(InvalidTag):
            cipher.decrypt(NONCE, sealed, b"changed")
        assert cipher.decrypt_many([(NONCE, sealed, None)]) == [b"text"]
