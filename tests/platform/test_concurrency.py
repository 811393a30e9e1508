"""Threads, asyncio, and many calls in a row."""

import asyncio
import hashlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pynq
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fulgurite.drivers import pool
from fulgurite.drivers.control import Control


def ecb(key, data):
    return Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(data)


def test_threads_on_one_overlay_get_right_answers(overlay):
    ol = overlay("crypto")

    def work(seed):
        draw = random.Random(seed)
        for _ in range(40):
            key, data = draw.randbytes(16), draw.randbytes(16 * draw.randint(1, 4))
            assert ol.aes.ecb(key).encrypt(data) == ecb(key, data)
            assert ol.keccak.sha3(data) == hashlib.sha3_256(data).digest()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4), timeout=120))


def test_a_thousand_calls_reuse_their_buffers(overlay, monkeypatch):
    ol = overlay("crypto")
    cipher = ol.aes.ecb(bytes(16))
    cipher.encrypt(bytes(64))
    in_use = ol.device.ddr_in_use
    monkeypatch.setattr(ol.device, "allocate", lambda *_, **__: pytest.fail("a new buffer"))
    for _ in range(1000):
        cipher.encrypt(bytes(64))
    assert ol.device.ddr_in_use <= in_use


def test_calls_of_every_size_keep_little_memory_and_free_gives_it_back(overlay):
    ol = overlay("platform")
    ol.free()
    in_use = ol.device.ddr_in_use
    for size in [*range(1, 40), *range(1 << 20, (1 << 20) + 5)]:
        assert ol.dma.copy(b"x" * size) == b"x" * size
    assert 0 < ol.device.ddr_in_use - in_use <= pool.MOST_BYTES + pool.MOST_BUFFERS * 8192
    ol.free()
    assert ol.device.ddr_in_use <= in_use


def test_spare_buffers_give_way_when_memory_is_short(overlay):
    ol = overlay("platform", scratchpad_kib=1)
    ol.dma.copy(bytes(1 << 20))
    rest = pynq.allocate((128 << 20) - ol.device.ddr_in_use - 8192, np.uint8)
    assert ol.dma.copy(bytes(1 << 19)) == bytes(1 << 19)
    del rest


@pytest.fixture
def meet_a_running_list(monkeypatch):
    """The first list that is found running waits there, until the event loop has awaited this."""
    running, met, progress = threading.Event(), threading.Event(), Control.progress

    def held(control):
        running.set()
        assert met.wait(120), "the event loop stood still"
        return progress(control)

    async def meet():
        assert await asyncio.to_thread(running.wait, 120)
        met.set()

    monkeypatch.setattr(Control, "progress", held)
    return meet


def test_awaited_calls_leave_the_event_loop_running(overlay, meet_a_running_list):
    ol, data = overlay("crypto"), bytes(range(256)) * 2048

    async def main():
        calls = asyncio.gather(
            ol.call_async(ol.aes.ecb(bytes(16)).encrypt, data),
            ol.call_async(ol.keccak.sha3, data, bits=512),
        )
        await meet_a_running_list()
        return await calls

    assert asyncio.run(main()) == [ecb(bytes(16), data), hashlib.sha3_512(data).digest()]


def test_cancelling_stops_the_list_and_wipes_the_key(overlay, monkeypatch, meet_a_running_list):
    ol, wiped, wipe = overlay("crypto"), [], Control.wipe_keys
    monkeypatch.setattr(Control, "wipe_keys", lambda *slot: wiped.append(wipe(*slot)))
    ol.device.set_memory(bytes_per_cycle=0.01)  # for hours

    async def main():
        call = asyncio.create_task(ol.call_async(ol.aes.ecb(bytes(16)).encrypt, bytes(8 << 20)))
        await meet_a_running_list()
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(call, 0.01)
        assert wiped
        assert ol.runner.control.is_idle()

    asyncio.run(main())
    ol.device.set_memory()
    assert ol.dma.copy(b"next") == b"next"


def test_an_awaited_call_raises_what_the_plain_one_does(overlay):
    ol = overlay("crypto")
    with pytest.raises(ValueError, match="16"):
        asyncio.run(ol.call_async(ol.aes.ecb(bytes(16)).encrypt, b"short"))
