"""Keys and ciphertexts against hashlib's noise, residue for residue, and round trips.

The seed counts as public: how many of its draws are rejected shows in the cycles.
"""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...commands import CommandList
from ...design.engines.ckks import NOISE_AREAS
from ...drivers.ckks import Ciphertext, Context, PublicKey, SecretKey
from ...drivers.ckks.encoding import Encoder
from ...drivers.ckks.seal.generator import shake256_blocks
from ...drivers.ckks.sha3 import Sha3Driver
from ...drivers.ntt.job import Job
from ...drivers.ntt.operands import Operand
from ...drivers.ntt.program import Program, Result
from ...errors import SimulationError
from ...layouts.ckks import Digest, Expand, Sample
from ...layouts.platform import KeyKind
from ...overlay import Overlay
from .. import oracles
from ..answer import Answer
from ..checks import Checks
from ..dice import Dice
from ..expect import expect_fault


def answers(overlay: Overlay) -> Iterator[Answer]:
    context = overlay.ckks.context(1024, [30, 30, 30], allow_insecure=True)
    values = np.random.default_rng(0).uniform(-1, 1, context.slots)

    def round_trip(with_secret: bool, precise: bool) -> NDArray[np.complex128]:
        secret, public = context.keygen(test_seed=bytes(range(32)))
        key = secret if with_secret else public
        return context.decrypt(secret, context.encrypt(key, values, 2**35, precise=precise))

    for name, kind in {
        "the public key": (False, False),
        "the public key, precisely": (False, True),
        "the secret key": (True, False),
    }.items():
        yield Answer(f"encrypt with {name}, and decrypt", partial(round_trip, *kind), values, 1e-4)
    message = bytes(range(256)) * 20
    shake = partial(Sha3Driver(overlay.runner).shake, message, 2500)
    yield Answer("SHAKE128 on the sampler", shake, hashlib.shake_128(message).digest(2500))


def exercise(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    expect_fault(overlay, Sample(log_degree=8, area=0, key_slot=0, label=0), "bad_key")
    with overlay.runner.call() as call:
        commands, slot = CommandList(), call.load_key(rng.bytes(32), KeyKind.SEED)
        for area in range(NOISE_AREAS):
            label = int(rng.integers(1 << 32))
            commands.add(Sample(log_degree=10, area=area, key_slot=slot, label=label))
        call.run(commands)
    if not any(overlay.dma.read_scratchpad(0, 1024)):
        raise SimulationError("the sampler drew no noise")
    _digest(overlay, rng)
    if "ntt" in overlay.engines:
        _expand(overlay, rng)
        _encrypt(overlay, rng, full)


def _digest(overlay: Overlay, rng: np.random.Generator) -> None:
    """Two messages in one command, and then the first again, through a saved state."""
    expect_fault(
        overlay, Digest(rate=22, blocks=1, source=0, destination=0, output_words=1), "bad_command"
    )
    messages = [rng.bytes(2 * 136 - 1) for _ in range(2)]
    overlay.dma.write_scratchpad(
        0, b"".join(message + b"\x9f" for message in messages) + bytes(200)
    )
    step, commands = partial(Digest, rate=17, state=68), CommandList()
    commands.add(step(messages=2, blocks=2, source=0, destination=100, output_words=20))
    commands.add(step(saves=True, blocks=1, source=0, destination=0, output_words=0))
    commands.add(
        step(resumes=True, saves=True, blocks=1, source=17, destination=140, output_words=17)
    )
    commands.add(step(resumes=True, blocks=0, source=0, destination=157, output_words=3))
    with overlay.runner.call() as call:
        call.run(commands)
    expected = b"".join(hashlib.shake_256(messages[index]).digest(160) for index in (0, 1, 0))
    if overlay.dma.read_scratchpad(800, 480) != expected:
        raise SimulationError("the sampler's SHAKE256 differs from hashlib's")


def _expand(overlay: Overlay, rng: np.random.Generator) -> None:
    """With a limit that rejects one word in 64, across the end of one of the generator's pages."""
    seed, prime, first, spare, limit = rng.bytes(32), 7681, 400, 1023, 2**64 - 2**58
    words = np.concatenate(list(itertools.islice(shake256_blocks(seed + bytes(32)), 3))).tolist()
    spares = (word for word in words[spare:] if word < limit)
    expected = [(word if word < limit else next(spares)) % prime for word in words[first:][:256]]

    def schedule(program: Program, slot: int, row: Operand) -> None:
        expand = partial(Expand, log_degree=8, key_slot=slot, modulus=prime, limit=limit % 2**61)
        program.add(expand(label=1, first=0, spare=1), uses=())  # the next cancels it
        program.add(expand(label=0, first=first, spare=spare), uses=())
        factor = 2**64 // program.radix
        program.sweep(None, Result(prime, 0, of_source=True, factor=factor, to=row.at()))

    with overlay.runner.call() as call:
        job = Job(call, 256)
        job.run(schedule, call.load_key(seed, KeyKind.SEED), row := job.room())
        if row.read().tolist() != expected:
            raise SimulationError("the expander's words differ from hashlib's")


def _encrypt(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    bits = overlay.parameters["word_bits"]
    context = overlay.ckks.context(256, [bits, 24, bits, bits], allow_insecure=True)
    secret, public = context.keygen(test_seed=rng.bytes(32))
    values = rng.normal(size=context.slots)
    context.encrypt(secret, values, 2**30, test_seed=rng.bytes(32))
    for precise in (False, True) if full else (False,):
        sealed = context.encrypt(public, values, 2**30, precise=precise, test_seed=rng.bytes(32))
        if np.abs(context.decrypt(secret, sealed, exact=True) - values).max() > 1e-3:
            raise SimulationError("a ciphertext did not decrypt to its values")
    _code(context, secret, rng)
    if full:
        context.relin_keys(secret, test_seed=rng.bytes(32))


def _code(context: Context, secret: SecretKey, rng: np.random.Generator) -> None:
    """The other forms of slots, and values that outgrow the overlay's FFT on the way back."""
    pixels = rng.integers(256, size=context.slots, dtype=np.uint8)
    for values, scale in (
        (pixels, 2**25),
        (pixels.view(np.int8), 2**25),
        (np.exp(1j * pixels.astype(float)), 2**30),
        (pixels - 128.0, 2**48),
    ):
        sealed = context.encrypt(secret, values, scale, test_seed=rng.bytes(32))
        if np.abs(context.decrypt(secret, sealed, exact=True) - values).max() > 1e-3:
            raise SimulationError(f"{values.dtype} values did not come back")


_DEGREE, _SCALE = 256, 2.0**20
_TOLERANCE = 2e-3  # thirty standard deviations of a precise ciphertext's noise

_Exact = NDArray[np.object_]  # Python integers, with the axes (primes, N) last


class _Client:
    def __init__(self, overlay: Overlay, dice: Dice) -> None:
        most = overlay.parameters["word_bits"]
        sizes = [dice.pick((most, dice.number(24, most))) for _ in range(dice.pick((2, 2, 3)))]
        self.context = overlay.ckks.context(_DEGREE, sizes, allow_insecure=True)
        self.parameters, self.name = self.context.parameters, str(self.context.parameters)
        self.primes = self.parameters.data_primes
        self.seed = dice.public.bytes(32)
        encoded = self.context.encode(dice.secret_numbers(-999, 999, _DEGREE // 2) / 999, _SCALE)
        # These are the slots of whole coefficients, so the overlay must round to just those.
        self.values = Encoder(_DEGREE).decode(np.asarray(encoded), _SCALE, self.primes)
        self.message = encoded.astype(object)
        self._dice = dice

    def residues(self) -> NDArray[np.uint64]:
        """Any serve as a key, since the sums are compared and not decoded."""
        rows = [self._dice.secret_numbers(0, q - 1, _DEGREE) for q in self.parameters.primes]
        return np.array(rows, np.uint64)

    def noise(self, label: int) -> _Exact:
        """The ternary samples and the errors."""
        return np.array(oracles.ckks_noise(self.seed, label, _DEGREE), object)

    def exact(self, residues: NDArray[np.uint64]) -> _Exact:
        return residues[..., : len(self.primes), :].astype(object)


def _transformed(coefficients: _Exact, primes: Sequence[int]) -> _Exact:
    rows = np.broadcast_to(coefficients, (len(primes), _DEGREE))
    return np.array([oracles.ntt(row, q) for row, q in zip(rows, primes, strict=True)], object)


def _reduced(polynomials: Any, primes: Sequence[int]) -> NDArray[np.uint64]:
    return np.array(np.array(polynomials) % np.array(primes, object)[:, None], np.uint64)


def _phase(pair: NDArray[np.uint64], secret: _Exact, primes: Sequence[int]) -> NDArray[np.uint64]:
    first, second = pair.astype(object)
    return _reduced(first + second * secret, primes)


def keygen(overlay: Overlay, dice: Dice) -> Answer:
    client = _Client(overlay, dice)
    primes = client.parameters.primes
    secret, error = (_transformed(client.noise(label)[label], primes) for label in range(2))

    def secret_and_error() -> NDArray[np.uint64]:
        made, public = client.context.keygen(test_seed=client.seed)
        return np.stack([made.residues, _phase(public.residues, secret, primes)])

    return Answer(client.name, secret_and_error, _reduced([secret, error], primes))


def encrypt_with_public(overlay: Overlay, dice: Dice) -> Answer:
    client = _Client(overlay, dice)
    key = PublicKey(client.parameters, np.stack([client.residues(), client.residues()]))
    (mask, first), (_, second), primes = client.noise(0), client.noise(1), client.primes
    errors = [_transformed(error, primes) for error in (first + client.message, second)]
    expected = client.exact(key.residues) * _transformed(mask, primes) + errors

    def encrypt() -> NDArray[np.uint64]:
        return client.context.encrypt(key, client.values, _SCALE, test_seed=client.seed).residues

    return Answer(client.name, encrypt, _reduced(expected, primes))


def encrypt_with_secret(overlay: Overlay, dice: Dice) -> Answer:
    client = _Client(overlay, dice)
    key, primes = SecretKey(client.parameters, client.residues()), client.primes
    expected = _transformed(client.noise(0)[1] + client.message, primes)

    def message_and_error() -> NDArray[np.uint64]:
        sealed = client.context.encrypt(key, client.values, _SCALE, test_seed=client.seed)
        return _phase(sealed.residues, client.exact(key.residues), primes)

    return Answer(client.name, message_and_error, _reduced(expected, primes))


def decrypt(overlay: Overlay, dice: Dice) -> Answer:
    client = _Client(overlay, dice)
    key, second = SecretKey(client.parameters, client.residues()), client.exact(client.residues())
    first = _transformed(client.message, client.primes) - second * client.exact(key.residues)
    sealed = Ciphertext(client.parameters, _reduced([first, second], client.primes), _SCALE)
    return Answer(
        client.name, partial(client.context.decrypt, key, sealed, exact=True), client.values, 1e-4
    )


def encrypt_precisely(overlay: Overlay, dice: Dice) -> Answer:
    """A round trip, whose keys and decryption the other trials check."""
    client = _Client(overlay, dice)
    context = client.context
    secret, public = context.keygen(test_seed=dice.secret_bytes(32))

    def round_trip() -> NDArray[np.complex128]:
        sealed = context.encrypt(public, client.values, _SCALE, precise=True, test_seed=client.seed)
        return context.decrypt(secret, sealed, exact=True)

    return Answer(client.name, round_trip, client.values, _TOLERANCE)


def shake(overlay: Overlay, dice: Dice) -> Answer:
    bits, length = dice.pick((128, 256)), dice.number(1, 400)
    messages = [dice.secret_bytes(dice.number(0, 400)) for _ in range(dice.number(1, 4))]
    expected = b"".join(getattr(hashlib, f"shake_{bits}")(each).digest(length) for each in messages)
    many = partial(Sha3Driver(overlay.runner).shake_many, messages, length, bits)
    return Answer(
        f"{len(messages)} of SHAKE{bits}, {length} bytes", lambda: b"".join(many()), expected
    )


CHECKS = Checks(
    answers=answers,
    exercise=exercise,
    trials=(keygen, encrypt_with_public, encrypt_with_secret, decrypt, encrypt_precisely, shake),
)
