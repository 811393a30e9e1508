"""The C library's GCM, whose GHASH runs on the core."""

import functools
import json
import random
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fulgurite.verify import oracles
from fulgurite.verify.engines.riscv import COUPLINGS

BAD_ARGUMENT, BAD_TAG = -1, -3


@functools.cache
def program(cpu):
    return cpu.compile(Path(__file__).with_name("gcm.c"))


def run(ol, coupling, calls):
    """Each call is (decrypt, key, nonce, associated, text, tag). Gives (status, text and tag)."""
    rows = [(COUPLINGS.index(coupling), way, *map(len, parts[:-1]), 0) for way, *parts in calls]
    table, data = np.array(rows, "<i4"), bytearray(b"".join(b"".join(call[1:]) for call in calls))
    assert ol.cpu.run(program(ol.cpu), table, data).exit_code == 0
    ends = np.cumsum([sum(map(len, call[1:])) for call in calls])
    return [(row[-1], data[end - row[-2] - 16 : end]) for row, end in zip(table, ends, strict=True)]


def check_both_ways(ol, coupling, packets):
    """Each is (key, nonce, associated, plaintext, ciphertext and tag)."""
    calls, expected = [], []
    for *head, plain, sealed in packets:
        text, tag = sealed[:-16], sealed[-16:]
        calls += [(0, *head, plain, bytes(16)), (1, *head, text, tag)]
        expected += [(0, sealed), (0, plain + tag)]
    assert run(ol, coupling, calls) == expected


@pytest.mark.parametrize("coupling", COUPLINGS)
def test_packets_agree_with_openssl(ol, coupling):
    noise, packets = random.Random(coupling).randbytes, []
    for sizes in (16, 12, 0, 0), (24, 8, 17, 33), (32, 33, 16, 0), (16, 12, 3, 277):
        key, nonce, extra, plain = map(noise, sizes)
        packets.append((key, nonce, extra, plain, AESGCM(key).encrypt(nonce, plain, extra)))
    check_both_ways(ol, coupling, packets)


def over(dividend, divisor):
    """In GHASH's field, whose highest bit is the constant term."""

    def times(a, b):
        product = 0
        for bit in reversed(range(128)):
            product ^= b * (a >> bit & 1)
            b = b >> 1 ^ (0xE1 << 120) * (b & 1)
        return product

    for _ in range(127):  # the inverse is the power 2^128 - 2
        divisor = times(divisor, divisor)
        dividend = times(dividend, divisor)
    return dividend


@pytest.mark.parametrize("coupling", ["FG_CFU", "FG_DMA"])
def test_the_counter_wraps_in_its_last_four_bytes(ol, coupling):
    key, packets = bytes(range(16)), []
    encrypt = functools.partial(oracles.aes_encrypt, key, modes.ECB())
    hash_key = int.from_bytes(encrypt(bytes(16)), "big")
    for blocks in (0, 3, 16):  # before the one whose count is zero
        nonce = over(over(2**128 - 1 - blocks, hash_key) ^ 128, hash_key).to_bytes(16, "big")
        sealed = AESGCM(key).encrypt(nonce, bytes(309), b"")
        assert sealed[16 * blocks :][:16] == encrypt(b"\xff" * 12 + bytes(4))
        packets.append((key, nonce, b"", bytes(309), sealed))
    check_both_ways(ol, coupling, packets)


def test_the_full_overlay_has_it_too(overlay):
    key, nonce, plain = bytes(16), bytes(12), bytes(range(20))
    packet = key, nonce, b"to", plain, AESGCM(key).encrypt(nonce, plain, b"to")
    check_both_ways(overlay("full", "kv260"), "FG_CFU", [packet])


def test_a_forgery_or_a_bad_argument_writes_nothing(ol):
    key, nonce = bytes(16), bytes(12)
    sealed = AESGCM(key).encrypt(nonce, bytes(20), b"")
    forgeries = [bytes(b ^ (i == at) for i, b in enumerate(sealed)) for at in (0, 20, 24, 28, 35)]
    calls = [(1, key, nonce, b"", forgery[:20], forgery[20:]) for forgery in forgeries]
    bad = [(way, *head) for way in (0, 1) for head in ((key, b""), (bytes(20), nonce))]
    calls += [(*start, b"", sealed[:20], sealed[20:]) for start in bad]
    expected = [(BAD_TAG, forgery) for forgery in forgeries] + 4 * [(BAD_ARGUMENT, sealed)]
    assert run(ol, "FG_DMA", calls) == expected


@pytest.mark.parametrize("coupling", ["FG_CFU", "FG_DMA"])
def test_wycheproofs_wrapping_counters_and_special_cases(ol, public_data, coupling):
    groups = json.loads(public_data("wycheproof/aes_gcm_test.json").read_text())["testGroups"]
    packets = [
        tuple(map(bytes.fromhex, (t["key"], t["iv"], t["aad"], t["msg"], t["ct"] + t["tag"])))
        for group in groups
        for t in group["tests"]
        if {"CounterWrap", "SpecialCase", "Ktv"} & set(t["flags"])
    ]
    assert len(packets) >= 55
    check_both_ways(ol, coupling, packets)
