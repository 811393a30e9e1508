"""Keccak against hashlib, published known answers, and our models."""

import hashlib
from collections.abc import Iterator
from functools import partial

import numpy as np

from ...commands import CommandList
from ...drivers.keccak import AeadCipher
from ...drivers.keccak.ciphers import ISAP_VARIANTS, RATES
from ...drivers.keccak.macs import MAX_KEY_BYTES, SAFE_KEY_BYTES
from ...drivers.keccak.sponges import FULL_ROUNDS, SHA3_BITS, SHAKE_BITS
from ...errors import InvalidTag, SimulationError
from ...layouts.dma import Copy
from ...layouts.keccak import Kmac, Seal, Sponge
from ...overlay import Overlay
from .. import keccak_model as model
from ..answer import Answer
from ..checks import Checks
from ..dice import Dice, at_any_address, either_way
from ..expect import expect_equal, expect_fault

# Keccak[r=144, c=256], ShortMsgKAT, Len = 24.
_MESSAGE = bytes.fromhex("1f877c")
_SQUEEZED = bytes.fromhex("89ef86f420e041b0a63e0478b54f3d91e827ddffbec87bb92216dadfdfec1e41")
# ISAP-K-128A, Count = 562. The bytes of key, nonce and plaintext count up from zero.
_SEALED = bytes.fromhex("01bc9ccb186e4a3732e86b9fac4abf3e6c1485159ad7c781595b283c2b080a72b4")
# NIST's samples for SP 800-185: the first of cSHAKE, the third of KMAC and the sixth of KMACXOF.
_CSHAKE = bytes.fromhex("c1c36925b6409a04f1b504fcbca9d82b4017277cb5ed2b2065fc1d3814d5aaf5")
_KMAC = bytes.fromhex("1f5b4e6cca02209e0dcb5ca635b89a15e271ecc760071dfd805faa38f9729230")
_KMACXOF = bytes.fromhex("d5be731c954ed7732846bb59dbe3a8e30f83e77a4bff4459f2f1c2b4ecebb8ce")


def _derived_answers(overlay: Overlay) -> Iterator[Answer]:
    keccak, key, data = overlay.keccak, bytes(range(64, 96)), bytes(range(200))
    email = partial(keccak.cshake, data[:4], 32, custom=b"Email Signature")
    tagged = partial(keccak.kmac, key, data, 32, custom=b"My Tagged Application")
    yield Answer("cSHAKE128", email, _CSHAKE)
    yield Answer("KMAC128", tagged, _KMAC)
    yield Answer("KMACXOF256", partial(tagged, bits=256, xof=True), _KMACXOF)
    long_key = data[:64], data, 64, 256, b""
    yield Answer("KMAC256, two slots", partial(keccak.kmac, *long_key), model.kmac(*long_key))


def answers(overlay: Overlay) -> Iterator[Answer]:
    keccak, data = overlay.keccak, np.random.default_rng(0).bytes(10_001)
    for bits in (224, 256, 384, 512):
        digest = hashlib.new(f"sha3_{bits}", data).digest()
        yield Answer(f"SHA3-{bits}", partial(keccak.sha3, data, bits), digest)
    for bits, shake in ((128, hashlib.shake_128), (256, hashlib.shake_256)):
        yield Answer(
            f"SHAKE{bits}", partial(keccak.shake, data, 999, bits), shake(data).digest(999)
        )
    yield Answer("f[400] sponge", lambda: keccak.sponge(_MESSAGE, 32, 400, 144), _SQUEEZED)
    yield from _derived_answers(overlay)

    isap, nonce, plaintext = keccak.isap(bytes(range(16))), bytes(range(16)), bytes(range(17))
    yield Answer("ISAP-K-128A encrypt", lambda: isap.encrypt(nonce, plaintext), _SEALED)
    yield Answer("ISAP-K-128A decrypt", lambda: isap.decrypt(nonce, _SEALED), plaintext)

    def refuses_a_forgery() -> bool:
        try:
            isap.decrypt(nonce, _SEALED[:-1] + b"\0")
        except InvalidTag:
            return True
        return False

    yield Answer("ISAP-K-128A refuses a changed tag", refuses_a_forgery, True)


_SHAKE128 = {"wide": 1, "rate": 168, "rounds": 24, "suffix": 0x1F}


def _exercise_hashes(overlay: Overlay, rng: np.random.Generator) -> None:
    keccak, data = overlay.keccak, rng.bytes(int(rng.integers(300, 600)))
    for bits in (224, 256, 384, 512):
        expect_equal("SHA-3", keccak.sha3(data, bits), hashlib.new(f"sha3_{bits}", data).digest())
    expect_equal("SHAKE", keccak.shake(data, 400, 256), hashlib.shake_256(data).digest(400))
    messages = [data[:length] for length in (0, 135, 136)]
    digests = [hashlib.sha3_256(message).digest() for message in messages]
    expect_equal("a batch", keccak.sha3_many(messages), digests)
    for length in (20, 140):
        messages = [data[start : start + length] for start in range(3)]
        digests = [hashlib.sha3_224(message).digest() for message in messages]
        expect_equal("a batch of one length", keccak.sha3_many(messages, 224), digests)
    for width, rounds in ((400, 20), (1600, 24)):
        keccak.sponge(data[:90], 70, width, 8 * int(rng.integers(10, width // 8)))
        keccak.permute(data[: width // 8], int(rng.integers(1, rounds + 1)))


def _exercise_kmac(overlay: Overlay, rng: np.random.Generator) -> None:
    for key_bytes, bits in ((16, 128), (32, 256), (41, 128), (64, 256)):
        data, custom = (rng.bytes(int(rng.integers(200))) for _ in range(2))
        arguments = rng.bytes(key_bytes), data, int(rng.integers(1, 200)), bits, custom
        expect_equal("KMAC", overlay.keccak.kmac(*arguments), model.kmac(*arguments))


def _exercise_aead(cipher: AeadCipher, rng: np.random.Generator, size: int) -> None:
    nonce, data, associated = rng.bytes(16), rng.bytes(size), rng.bytes(size // 2)
    sealed = cipher.encrypt(nonce, data, associated)
    expect_equal("decryption", cipher.decrypt(nonce, sealed, associated), data)


def _exercise_ciphers(overlay: Overlay, rng: np.random.Generator) -> None:
    keccak, key = overlay.keccak, rng.bytes(16)
    for rate in (1, 2, 4, 8, 16, 32, 64, 128):
        cipher = keccak.aead(key, rate, int(rng.integers(1, 21)), allow_insecure=True)
        _exercise_aead(cipher, rng, int(rng.integers(rate, 2 * rate)) + 1)
    for variant in ("k-128a", "k-128"):
        _exercise_aead(keccak.isap(key, variant), rng, int(rng.integers(40, 200)))
    _exercise_aead(keccak.aead(key), rng, int(rng.integers(330, 400)))  # under the mask
    keccak.stream(key).encrypt(rng.bytes(16), rng.bytes(100))
    try:
        keccak.aead(key).decrypt(rng.bytes(16), rng.bytes(40))
    except InvalidTag:
        return
    raise SimulationError("a forged message was accepted")


def _exercise_sharing(overlay: Overlay, rng: np.random.Generator, size: int) -> None:
    """Both channels at once on each port, with a state that lasts from command to command."""
    seed = rng.bytes(size)
    with overlay.runner.call() as call:
        buffer = call.buffer(4 * size)
        buffer[:size] = np.frombuffer(seed, np.uint8)
        buffer.flush()
        at = [int(buffer.device_address) + part * size for part in range(4)]
        here, there = {"source_local": 1, "source": 0}, {"destination_local": 1, "destination": 0}
        commands = CommandList()
        commands.add(Copy(source=at[0], destination=at[1], row_bytes=size))
        commands.add(Sponge(**_SHAKE128, **there, source=at[0], length=size, output_length=size))
        commands.add(Copy(source=at[0], destination=size, destination_local=1, row_bytes=size))
        commands.add(Sponge(**_SHAKE128, **here, length=size, resume=1))
        commands.add(Copy(**here, destination=at[2], row_bytes=size))
        commands.add(Sponge(**_SHAKE128, resume=1, destination=at[3], output_length=size))
        call.run(commands)
        buffer.invalidate()
        expected = seed + hashlib.shake_128(seed).digest(size)
        expect_equal("sharing the bus", bytes(buffer[size : 3 * size]), expected)


def exercise(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    expect_fault(overlay, Sponge(wide=0, rate=51, rounds=20), "bad_command")
    expect_fault(overlay, Sponge(**_SHAKE128, source=0, length=999), "bus_read")
    expect_fault(overlay, Seal(key_slot=0, source=0, destination=0, length=0, nonce=0), "bad_key")
    nothing = dict.fromkeys(("source", "destination", "trailer", "trailer_length", "length"), 0)
    expect_fault(overlay, Kmac(**nothing, key_slot=0, output_length=0), "bad_key")
    for _ in range(2 if full else 1):
        _exercise_hashes(overlay, rng)
        _exercise_kmac(overlay, rng)
        _exercise_ciphers(overlay, rng)
    _exercise_sharing(overlay, rng, 16001 if full else 1001)
    overlay.keccak.sponge(b"", 5000, 1600, 1536, rounds=1)  # faster than the bus takes it
    if full:  # a byte a block, so that the reader's buffer fills
        overlay.keccak.sponge(rng.bytes(5000), 1, rate=8, rounds=2)


def sha3(overlay: Overlay, dice: Dice) -> Answer:
    data, bits = dice.secret_bytes(dice.size(0, 3000)), dice.pick(SHA3_BITS)
    call, digest = partial(overlay.keccak.sha3, bits=bits), hashlib.new(f"sha3_{bits}", data)
    return at_any_address(overlay, dice, f"{len(data)} bytes", call, data, digest.digest())


def shake(overlay: Overlay, dice: Dice) -> Answer:
    data, bits = dice.secret_bytes(dice.size(0, 1500)), dice.pick(SHAKE_BITS)
    digest = getattr(hashlib, f"shake_{bits}")(data).digest(dice.size(1, 1500))
    call = partial(overlay.keccak.shake, length=len(digest), bits=bits)
    return at_any_address(overlay, dice, f"{len(data)} bytes to {len(digest)}", call, data, digest)


def cshake(overlay: Overlay, dice: Dice) -> Answer:
    data, name, custom = (dice.secret_bytes(dice.size(0, most)) for most in (500, 9, 200))
    length, bits = dice.size(1, 400), dice.pick(SHAKE_BITS)
    call = partial(overlay.keccak.cshake, length=length, bits=bits, name=name, custom=custom)
    digest = model.cshake(data, length, bits, name, custom)
    return at_any_address(overlay, dice, f"{len(data)} bytes to {length}", call, data, digest)


def kmac(overlay: Overlay, dice: Dice) -> Answer:
    key = dice.secret_bytes(dice.number(SAFE_KEY_BYTES, MAX_KEY_BYTES))
    data, custom = (dice.secret_bytes(dice.size(0, most)) for most in (500, 200))
    length, bits, xof = dice.size(1, 400), dice.pick(SHAKE_BITS), dice.flip()
    mac = overlay.keccak.mac(key, length, bits, custom, xof=xof)
    tag = model.kmac(key, data, length, bits, custom, xof)
    return at_any_address(overlay, dice, f"{len(data)} bytes to {length}", mac.digest, data, tag)


def sha3_many(overlay: Overlay, dice: Dice) -> Answer:
    lengths = [dice.size(0, 300) for _ in range(dice.pick((1, 20)))]
    messages = [dice.secret_bytes(dice.pick(lengths)) for _ in range(dice.size(1, 80))]
    digests = b"".join(hashlib.sha3_256(message).digest() for message in messages)
    name = f"{len(messages)} messages"
    return Answer(name, lambda: b"".join(overlay.keccak.sha3_many(messages)), digests)


def sponge(overlay: Overlay, dice: Dice) -> Answer:
    width = dice.pick(list(FULL_ROUNDS))
    block, rounds = dice.number(1, width // 8 - 1), dice.number(1, FULL_ROUNDS[width])
    data, length = dice.secret_bytes(dice.number(0, 4 * block)), dice.number(1, 3 * block)
    shape = {"length": length, "width": width, "rate": 8 * block, "rounds": rounds}
    call = partial(overlay.keccak.sponge, **shape)
    return at_any_address(overlay, dice, str(shape), call, data, model.sponge(data, **shape))


def _message(dice: Dice, longest: int) -> list[bytes]:
    """A key, a nonce, a plaintext and associated data."""
    sizes = 16, 16, dice.number(0, longest), dice.size(0, longest)
    return [dice.secret_bytes(size) for size in sizes]


def aead(overlay: Overlay, dice: Dice) -> Answer:
    rate, rounds = dice.pick(RATES), dice.number(1, FULL_ROUNDS[400])
    longest = dice.pick((rate, rate, 4 * rate))  # long messages are opened under the mask
    key, nonce, plain, associated = _message(dice, longest)
    sealed = model.aead(key, nonce, plain, associated, rate, rounds)
    cipher = overlay.keccak.aead(key, rate, rounds, allow_insecure=True)
    return either_way(overlay, dice, cipher, plain, sealed, nonce, associated_data=associated)


def isap(overlay: Overlay, dice: Dice) -> Answer:
    fast, slow = ISAP_VARIANTS
    variant = dice.pick([slow, *7 * [fast]])
    key, nonce, plain, associated = _message(dice, 100)
    sealed = model.isap(key, nonce, plain, associated, variant)
    cipher = overlay.keccak.isap(key, variant)
    return either_way(overlay, dice, cipher, plain, sealed, nonce, associated_data=associated)


def stream(overlay: Overlay, dice: Dice) -> Answer:
    rate, rounds = dice.pick(RATES), dice.number(1, FULL_ROUNDS[400])
    key, nonce, data, _ = _message(dice, 2 * rate)
    call = partial(overlay.keccak.stream(key, rate, rounds, allow_insecure=True).encrypt, nonce)
    expected = model.stream(key, nonce, data, rate, rounds)
    return at_any_address(overlay, dice, f"{len(data)} bytes", call, data, expected)


CHECKS = Checks(
    answers=answers,
    exercise=exercise,
    trials=(sha3, shake, cshake, kmac, sha3_many, sponge, aead, isap, stream),
)
