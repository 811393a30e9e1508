"""Many short messages of a cipher, which go through the scratchpad."""

import numpy as np
import pynq
import pytest

from fulgurite import HardwareError, InvalidTag

KEY = bytes(range(16))
MEMORIES = [{}, {"latency": 1}, {"latency": 300, "stall_percent": 50}, {"bytes_per_cycle": 0.5}]


def notes(noise, count, length=48):
    return [(noise(16), noise(length), b"") for _ in range(count)]


@pytest.mark.parametrize("memory", MEMORIES, ids=str)
def test_short_long_and_pynq_messages_keep_their_order(ol, noise, memory):
    cipher, direct = ol.keccak.aead(KEY), pynq.allocate(40, np.uint8)
    direct[:] = 7
    texts = [noise(length * 37 % 530) for length in range(45)]
    texts[5:5] = [direct, noise(5000)]
    messages = [(noise(16), text, b"") for text in texts]
    sealed = [cipher.encrypt(*message) for message in messages]
    ol.device.set_memory(**memory)
    assert cipher.encrypt_many(messages) == sealed
    assert ol.last_run.doorbells == 1 and ol.last_run.busy["wiper"]


@pytest.mark.parametrize("make", ["isap", "aead"])
def test_the_ciphers_give_what_they_give_one_by_one(ol, noise, make):
    cipher = getattr(ol.keccak, make)(KEY)
    messages = [(noise(16), noise(7 * index), noise(index % 20)) for index in range(50)]
    sealed = cipher.encrypt_many(messages)
    assert ol.last_run.busy["wiper"]
    assert sealed == [cipher.encrypt(*message) for message in messages]
    returned = [(nonce, text, ad) for (nonce, _, ad), text in zip(messages, sealed, strict=True)]
    assert cipher.decrypt_many(returned) == [data for _, data, _ in messages]


@pytest.mark.parametrize(("kib", "used"), [(1, 1024), (64, 8192)])
def test_only_the_windows_are_used_and_they_are_wiped(ol, noise, monkeypatch, kib, used):
    before, messages, cipher = noise(9000), notes(noise, 150), ol.keccak.aead(KEY)
    sealed = [cipher.encrypt(*message) for message in messages]
    ol.dma.write_scratchpad(0, before)
    with monkeypatch.context() as smaller:
        smaller.setitem(ol.runner.parameters, "scratchpad_kib", kib)
        assert cipher.encrypt_many(messages) == sealed
    assert ol.dma.read_scratchpad(0, 9000) == bytes(used) + before[used:]


def test_a_few_messages_leave_the_scratchpad_alone(ol, noise):
    ol.dma.write_scratchpad(0, b"mine")
    ol.keccak.aead(KEY).encrypt_many(notes(noise, 31))
    assert ol.dma.read_scratchpad(0, 4) == b"mine"


def test_a_failure_leaves_no_message_on_chip(ol, noise):
    cipher, nonce = ol.keccak.aead(KEY), bytes(16)
    sealed = cipher.encrypt(nonce, b"a private message")
    with pytest.raises(InvalidTag):
        cipher.decrypt_many([(nonce, sealed, b"")] * 200 + [(nonce, sealed, b"changed")])
    assert not any(ol.dma.read_scratchpad()) and not ol.device.ddr_contains(b"a private message")

    ol.device.inject_fault("write")
    with pytest.raises(HardwareError):
        cipher.encrypt_many(notes(noise, 40))
    assert not any(ol.dma.read_scratchpad())
