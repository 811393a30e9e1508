"""AES against FIPS 197, and its modes against OpenSSL."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from cryptography.hazmat.primitives.ciphers import modes

from ...commands import CommandList
from ...drivers.aes import GcmCipher, XexCipher, XtsCipher
from ...errors import InvalidTag
from ...layouts.aes import Ecb, Gcm, Xts
from ...layouts.platform import KeyKind
from ...overlay import Overlay
from .. import oracles
from ..answer import Answer
from ..checks import Checks
from ..dice import Dice, at_any_address, either_way
from ..expect import expect_equal, expect_fault, expect_stop

# Appendix C. The key's bytes count up from zero.
_PLAINTEXT = bytes.fromhex("00112233445566778899aabbccddeeff")
_CIPHERTEXTS = {
    128: bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a"),
    192: bytes.fromhex("dda97ca4864cdfe06eaf70a0ec0d7191"),
    256: bytes.fromhex("8ea2b7ca516745bfeafc49904b496089"),
}
# Test case 2 of GCM's specification, by McGrew and Viega: key, nonce and plaintext are zeros.
_GCM_OF_ZEROS = bytes.fromhex("0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf")


def _has_gcm(overlay: Overlay) -> bool:
    return bool(overlay.parameters.get("aes_gcm"))


def _opened(cipher: GcmCipher, nonce: bytes, sealed: bytes, associated: bytes) -> bytes:
    try:
        return bytes(cipher.decrypt(nonce, sealed, associated))
    except InvalidTag:
        return b"refused"


def _forged(sealed: bytes, byte: int = -1) -> bytes:
    changed = bytearray(sealed)
    changed[byte] ^= 1
    return bytes(changed)


def _gcm_answers(overlay: Overlay, rng: np.random.Generator) -> Iterator[Answer]:
    zeros = partial(overlay.aes.gcm(bytes(16)).encrypt, bytes(12), bytes(16))
    yield Answer("AES-128-GCM encrypt, test case 2", zeros, _GCM_OF_ZEROS)

    key, nonce, data, associated = map(rng.bytes, (32, 60, 1500, 21))
    gcm, sealed = overlay.aes.gcm(key), oracles.gcm_encrypt(key, nonce, data, associated)
    name = "AES-256-GCM {}, 1,500 bytes under a long nonce"
    yield Answer(name.format("encrypt"), partial(gcm.encrypt, nonce, data, associated), sealed)
    yield Answer(name.format("decrypt"), partial(_opened, gcm, nonce, sealed, associated), data)
    forgery = partial(_opened, gcm, nonce, _forged(sealed), associated)
    yield Answer(name.format("forgery"), forgery, b"refused")


def answers(overlay: Overlay) -> Iterator[Answer]:
    rng = np.random.default_rng(0)
    for bits, ciphertext in _CIPHERTEXTS.items():
        ecb, name = overlay.aes.ecb(bytes(range(bits // 8))), f"AES-{bits} {{}}, FIPS 197"
        yield Answer(name.format("encrypt"), partial(ecb.encrypt, _PLAINTEXT), ciphertext)
        yield Answer(name.format("decrypt"), partial(ecb.decrypt, ciphertext), _PLAINTEXT)

    key, counter, data = rng.bytes(32), rng.bytes(8) + b"\xff" * 8, rng.bytes(1001)
    expected = oracles.aes_encrypt(key, modes.CTR(counter), data)
    yield Answer("AES-256-CTR", partial(overlay.aes.ctr(key).encrypt, data, counter), expected)

    for bits, size, count in ((128, 512, 128), (256, 512, 128), (256, 100, 9)):
        key, data, first = rng.bytes(bits // 4), rng.bytes(size * count), (1 << 64) - 2
        xts, stored = overlay.aes.xts(key), oracles.xts_encrypt(key, data, first, size)
        name = f"AES-{bits}-XTS {{}}, {count} sectors of {size} bytes"
        yield Answer(name.format("encrypt"), partial(xts.encrypt, data, first, size), stored)
        yield Answer(name.format("decrypt"), partial(xts.decrypt, stored, first, size), data)
    if _has_gcm(overlay):
        yield from _gcm_answers(overlay, rng)


def _exercise_key_size(overlay: Overlay, rng: np.random.Generator, key_bytes: int) -> None:
    aes, key = overlay.aes, rng.bytes(key_bytes)
    blocks = rng.bytes(16 * int(rng.integers(1, 40)))
    expect_equal("ECB", aes.ecb(key).decrypt(aes.ecb(key).encrypt(blocks)), blocks)

    # Both numbers carry out of their low 64 bits on the way.
    data = rng.bytes(int(rng.integers(200, 500)))
    counter = rng.bytes(8) + b"\xff" * 7 + b"\xfb"
    stream = aes.ctr(key)
    expect_equal("CTR", stream.decrypt(stream.encrypt(data, counter), counter), data)

    tweaked: dict[str, XexCipher | XtsCipher] = {"XEX": aes.xex(key)}
    if key_bytes != 24:
        tweaked["XTS"] = aes.xts(key + rng.bytes(key_bytes))
    for mode, cipher in tweaked.items():
        for sector_size in (16 * int(rng.integers(1, 6)), int(rng.integers(17, 100))):
            sector = (1 << 64) - 2
            encrypted = cipher.encrypt(data, sector, sector_size)
            expect_equal(mode, cipher.decrypt(encrypted, sector, sector_size), data)


def _exercise_gcm(overlay: Overlay, rng: np.random.Generator, key: bytes, long_bytes: int) -> None:
    sizes = (12, 0, 0), (12, 33, 16), (8, 16, 0), (33, 0, 5), (12, long_bytes, 13)
    messages = [(rng.bytes(n), rng.bytes(text), rng.bytes(extra)) for n, text, extra in sizes]
    sealed = overlay.aes.gcm(key).encrypt_many(messages)
    expect_equal("GCM", sealed, [oracles.gcm_encrypt(key, *message) for message in messages])
    sealed[0] = _forged(sealed[0])
    received = [
        (nonce, text, extra) for (nonce, _, extra), text in zip(messages, sealed, strict=True)
    ]
    opened = overlay.aes.gcm(key).decrypt_many(received, none_if_bad=True)
    expect_equal("GCM", opened, [None, *(text for _, text, _ in messages[1:])])

    buffer = overlay.runner.allocate(50 + 16)  # in place, a packet is three commands
    overlay.aes.gcm(key).encrypt(bytes(9), buffer[:50], out=buffer)
    expect_equal("GCM", bytes(buffer), oracles.gcm_encrypt(key, bytes(9), bytes(50), b""))


def _packet_without_a_nonce(overlay: Overlay) -> None:
    with overlay.runner.call() as call:
        at, commands = call.buffer(32).device_address, CommandList()
        slot = call.load_key(bytes(16), KeyKind.AES128)
        commands.add(Gcm(source=at, destination=at, row_bytes=32, key_slot=slot))
        call.run(commands)


def exercise(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    buffer = overlay.runner.allocate(64)
    places = {"source": int(buffer.device_address), "destination": int(buffer.device_address)}
    expect_fault(overlay, Ecb(**places, row_bytes=64, key_slot=0), "bad_key")
    short_unit = Xts(**places, row_bytes=15, key_slot=0, tweak_slot=1, tweak=0)
    expect_fault(overlay, short_unit, "bad_command")
    if _has_gcm(overlay):
        expect_stop("GCM without a nonce", partial(_packet_without_a_nonce, overlay), "bad_command")

    for _ in range(5 if full else 1):
        for key_bytes in (16, 24, 32):
            _exercise_key_size(overlay, rng, key_bytes)
            if _has_gcm(overlay):
                _exercise_gcm(overlay, rng, rng.bytes(key_bytes), 6000 if full else 300)
        for one_round in (overlay.aes.encrypt_round, overlay.aes.decrypt_round):
            for last in (False, True):
                one_round(rng.bytes(16 * 20), rng.bytes(16), last=last)
    if full:  # long enough to fill the DMA's buffers, so that the ring stands still
        overlay.aes.xts(rng.bytes(64)).encrypt(rng.bytes(64 << 10), 0, 512)


def _key(dice: Dice) -> bytes:
    return dice.secret_bytes(dice.pick((16, 24, 32)))


def _first_number(dice: Dice) -> int:
    """A counter or tweak, which often carries out of its low 32 or 64 bits on the way."""
    near_a_carry = (1 << dice.pick((32, 64))) - dice.size(1, 20)
    return dice.pick((0, near_a_carry, int.from_bytes(dice.public.bytes(16), "little") >> 1))


def ecb(overlay: Overlay, dice: Dice) -> Answer:
    key, plain = _key(dice), dice.secret_bytes(16 * dice.size(1, 200))
    encrypted = oracles.aes_encrypt(key, modes.ECB(), plain)
    return either_way(overlay, dice, overlay.aes.ecb(key), plain, encrypted)


def ctr(overlay: Overlay, dice: Dice) -> Answer:
    key, plain = _key(dice), dice.secret_bytes(dice.size(1, 3000))
    counter = _first_number(dice).to_bytes(16, "big")
    encrypted = oracles.aes_encrypt(key, modes.CTR(counter), plain)
    return either_way(overlay, dice, overlay.aes.ctr(key), plain, encrypted, counter=counter)


def xts(overlay: Overlay, dice: Dice) -> Answer:
    key, sector, size = dice.xts_key(), _first_number(dice), dice.size(16, 600)
    plain = dice.secret_bytes(size * dice.size(0, 8) + dice.pick((size, dice.number(16, size))))
    encrypted, cipher = oracles.xts_encrypt(key, plain, sector, size), overlay.aes.xts(key)
    return either_way(overlay, dice, cipher, plain, encrypted, sector=sector, sector_size=size)


def xex(overlay: Overlay, dice: Dice) -> Answer:
    key, sector, plain = _key(dice), _first_number(dice), dice.secret_bytes(16 * dice.size(1, 100))
    encrypted = oracles.xex_encrypt(key, plain, sector)
    return either_way(overlay, dice, overlay.aes.xex(key), plain, encrypted, sector=sector)


def gcm(overlay: Overlay, dice: Dice) -> Answer:
    if not _has_gcm(overlay):
        return ctr(overlay, dice)
    key, nonce = _key(dice), dice.secret_bytes(dice.pick((12, 12, dice.number(8, 128))))
    plain, associated = (dice.secret_bytes(dice.size(0, most)) for most in (6000, 300))
    sealed = oracles.gcm_encrypt(key, nonce, plain, associated)
    cipher = overlay.aes.gcm(key, check_first=dice.flip())
    if dice.number(0, 4) == 0:
        forged = _forged(sealed, int(dice.secret_numbers(0, len(sealed) - 1, 1)[0]))
        return Answer("a forgery", partial(_opened, cipher, nonce, forged, associated), b"refused")
    way, data, expected = dice.pick((("encrypt", plain, sealed), ("decrypt", sealed, plain)))
    call = partial(getattr(cipher, way), nonce, associated_data=associated)
    return at_any_address(overlay, dice, f"{way} {len(data)} bytes", call, data, expected)


CHECKS = Checks(answers=answers, exercise=exercise, trials=(ecb, ctr, xts, xex, gcm))
