"""zlib must unpack what the engine packs, and `cryptography` decrypt what it encrypts."""

import zlib
from collections.abc import Iterator
from functools import partial

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fulgurite.overlay import Overlay
from fulgurite.verify import Answer, Checks, Dice
from fulgurite.verify.expect import expect_equal, expect_fault

from . import samples
from .layout import Compress
from .lists import LONGEST_BLOCK

_KEY, _COUNTER = bytes(range(32)), b"\xff" * 15 + b"\xfe"  # which wraps


def unpacked(stream: bytes, *, raw: bool = False) -> bytes:
    """Anything but one whole stream gives zlib's complaint, which no check expects."""
    inflater = zlib.decompressobj(-15 if raw else 15)
    try:
        data = inflater.decompress(stream)
    except zlib.error as error:
        return str(error).encode()
    return data if inflater.eof and not inflater.unused_data else b"the stream ends elsewhere"


def decrypted(ciphertext: bytes, key: bytes, counter: bytes) -> bytes:
    return Cipher(algorithms.AES(key), modes.CTR(counter)).decryptor().update(ciphertext)


def _round_trip(ol: Overlay, name: str, data: bytes, raw: bool, key: bytes | None) -> Answer:
    def call() -> bytes:
        if key is None or "aes" not in ol.design.engines:
            return unpacked(ol.deflate.compress(data, raw=raw), raw=raw)
        ciphertext = ol.deflate.compress_and_encrypt(data, key, _COUNTER, raw=raw)
        return unpacked(decrypted(ciphertext, key, _COUNTER), raw=raw)

    return Answer(name, call, data)


def _answers(ol: Overlay) -> Iterator[Answer]:
    trip = partial(_round_trip, ol)
    yield trip("no bytes", b"", False, None)
    yield trip("a log", samples.csv_log(2001), False, None)
    yield trip("noise, which is stored", samples.noise(333), True, None)
    yield trip("the longest matches", b"\xf0" + bytes(1200), True, None)
    yield trip("a log, encrypted", samples.json_log(1500), False, _KEY)


def patchwork(rng: np.random.Generator, size: int) -> bytes:
    """Literals and repeats, with lengths and distances of every order, to beyond the window."""
    data = bytearray()
    while len(data) < size:
        data += rng.bytes(int(9 ** rng.random()) - bool(data))
        distance = int(min(len(data), 20_000) ** rng.random())
        length = int(600 ** rng.random())
        data += (data[-distance:][:length] * -(-length // distance))[:length]
    return bytes(data[:size])


def _exercise(ol: Overlay, rng: np.random.Generator, full: bool) -> None:
    answers = [*_answers(ol)]
    if full:
        two_blocks = patchwork(rng, LONGEST_BLOCK + 999)
        answers.append(_round_trip(ol, "two blocks", two_blocks, False, _KEY))
        answers.append(_round_trip(ol, "two stored", rng.bytes(LONGEST_BLOCK + 1), True, None))
    for answer in answers:
        expect_equal(answer.name, answer.call(), answer.expected)
    size = ol.parameters["scratchpad_kib"] << 10
    expect_fault(ol, Compress(source=1, destination=64, receipt=32, length=8), "bad_command")
    expect_fault(
        ol, Compress(source=0, destination=size - 8, receipt=32, length=8), "local_address"
    )


def _trial(ol: Overlay, dice: Dice) -> Answer:
    size = dice.size(0, 2 * LONGEST_BLOCK)
    data = patchwork(dice.public, size) if dice.number(0, 3) else dice.public.bytes(size)
    key = dice.secret_bytes(dice.pick((16, 24, 32))) if dice.flip() else None
    return _round_trip(ol, f"DEFLATE of {size} bytes", data, dice.flip(), key)


CHECKS = Checks(answers=_answers, exercise=_exercise, trials=(_trial,), splits_data=False)
