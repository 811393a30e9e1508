"""Keys, encryption and decryption under one set of parameters."""

import math
from collections.abc import Generator, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._util.scopes import scope
from ...design.engines.ntt import Size
from ..ntt.operands import Residues
from ..runner import Runner
from . import noise, programs, rotations, tenseal
from .batches import Batch
from .encoding import Encoder, Plain, from_overlay, suits_overlay
from .encryption import Encrypted, Encryption, Message, streamed
from .noise import Slots
from .objects import Ciphertext, GaloisKeys, Plaintext, PublicKey, RelinKeys, SecretKey
from .parameters import Parameters
from .programs import SecretJob
from .randomness import Randomness, Seeds
from .seal import read, write
from .seal.generator import Seeded

DEFAULT_SCALE = 2.0**40
_MOST_KEY_BYTES = 16 << 30  # the default set of rotations takes under 4 GB at any parameters


class _Options(NamedTuple):
    scale: float | None
    primes: int | None
    precise: bool
    repeat: bool


class Context:
    """Made by `ol.ckks.context`.

    `test_seed` replaces the operating system's randomness with 32 fixed bytes. It is for tests:
    whoever knows it can decrypt. Two messages under one seed give away their difference, so a seed
    that has served another call is refused, unless the context was made with `allow_insecure`.
    """

    def __init__(self, runner: Runner, parameters: Parameters, allow_insecure: bool) -> None:
        self.parameters = parameters
        self.degree, self.primes = parameters.degree, parameters.primes
        self.slots = self.degree // 2
        self._runner, self._size = runner, Size.of(runner.parameters)
        self._encoder = Encoder(self.degree)
        self._seeds = Seeds(allow_reuse=allow_insecure)

    def __repr__(self) -> str:
        return f"<CKKS context of {self.parameters}>"

    def keygen(self, *, test_seed: bytes | None = None) -> tuple[SecretKey, PublicKey]:
        """A new secret key, and its public key."""
        with self._job(self._seeds.take(test_seed, "keygen")) as job:
            secret, key = job.room(len(self.primes), secret=True), job.room(len(self.primes))
            job.run(programs.make_keys, self.primes, secret, key)
            public = Seeded(key.read(), job.last_seeds(1))
            return SecretKey(self.parameters, secret.read()), PublicKey(self.parameters, public)

    def encode(self, values: ArrayLike, scale: float, *, primes: int | None = None) -> Plaintext:
        """The coefficients modulo each data prime, which `encrypt` takes in place of values.

        The host makes them. Given the values themselves, `encrypt` leaves that to the overlay.
        """
        residues = self._encoder.encode(values, scale, self.parameters.first_primes(primes))
        largest = np.abs(np.asarray(values, np.complex128)).max(initial=0)
        return Plaintext.of(self.parameters, residues, float(scale), float(largest))

    def encrypt(
        self,
        key: PublicKey | SecretKey,
        values: ArrayLike,
        scale: float | None = None,
        *,
        primes: int | None = None,
        precise: bool = False,
        repeat: bool = False,
        test_seed: bytes | None = None,
    ) -> Ciphertext:
        """Encrypts up to N / 2 numbers, or what `encode` returned. Slots past them are zero.

        Raises `ValueError` if the values are too large for the primes, or if the scale is so small
        that the noise would drown them. `ol.last_run.coded` says where they were encoded.

        Args:
            key: Under a secret key the noise is least, and the file half as long.
            values: Real or complex numbers, or a `Plaintext`.
            scale: By default 2^40, or the plaintext's.
            primes: Encrypts over only the first so many data primes, for fewer bytes and cycles.
                The server can then rescale `primes - 1` times.
            precise: Gives SEAL's lower noise under a public key, for more cycles.
            repeat: Fills the slots with copies of the values, as TenSEAL does.
            test_seed: See the class.
        """
        (ciphertext,) = self.encrypt_many(
            key, [values], scale, primes=primes, precise=precise, repeat=repeat, test_seed=test_seed
        )
        return ciphertext

    def encrypt_many(
        self,
        key: PublicKey | SecretKey,
        rows: Iterable[ArrayLike],
        scale: float | None = None,
        *,
        primes: int | None = None,
        precise: bool = False,
        repeat: bool = False,
        test_seed: bytes | None = None,
    ) -> list[Ciphertext]:
        """`encrypt` for each row of values. They share a call, and each has noise of its own."""
        job = self._encryption(key, rows, _Options(scale, primes, precise, repeat), test_seed)
        with self._runner.call() as call:
            batch = job.start(call)
        return job.ciphertexts(batch)

    def encrypt_stream(
        self,
        key: PublicKey | SecretKey,
        batches: Iterable[Iterable[ArrayLike]],
        scale: float | None = None,
        *,
        primes: int | None = None,
        precise: bool = False,
        repeat: bool = False,
    ) -> Generator[Encrypted, None, None]:
        """`encrypt_many` for each batch of rows, such as a frame of video.

        While the overlay encrypts one batch, the host prepares the next, and the loop's body
        handles the one before. So a batch is yielded only once the next has been drawn.
        """
        self._check(key, "key", PublicKey, SecretKey)
        options = _Options(scale, primes, precise, repeat)
        jobs = (self._encryption(key, rows, options, None) for rows in batches)
        return streamed(self._runner, jobs)

    def decrypt(self, secret: SecretKey, ciphertext: Ciphertext, exact: bool = False) -> Slots:
        """All N / 2 slots, plus fresh noise that is 4 to 64 times the ciphertext's own.

        `exact=True` adds none. Whoever sees such values and the ciphertext can work out the key.
        A vector from TenSEAL, or one encrypted with `repeat=True`, gives just its `length` values.

        Raises `ValueError` for a wrong key, a damaged ciphertext, a scale that noise has overtaken,
        and an overflow that shows in the coefficients.
        """
        (slots,) = self.decrypt_many(secret, [ciphertext], exact)
        return slots

    def decrypt_many(
        self, secret: SecretKey, ciphertexts: Iterable[Ciphertext], exact: bool = False
    ) -> list[Slots]:
        """`decrypt` for each, in one call. They may differ in their primes, sizes and scales."""
        self._check(secret, "secret", SecretKey)
        if not np.iterable(ciphertexts):
            raise TypeError(f"ciphertexts must be an iterable, not {type(ciphertexts).__name__}")
        ciphertexts = list(ciphertexts)
        for ciphertext in ciphertexts:
            self._check(ciphertext, "ciphertext", Ciphertext)
        pairs = zip(self._slots_of(secret, ciphertexts), ciphertexts, strict=True)
        return [_released(slots, ciphertext, exact) for slots, ciphertext in pairs]

    def relin_keys(self, secret: SecretKey, *, test_seed: bytes | None = None) -> RelinKeys:
        """What a server needs to bring a product back to two polynomials."""
        with self._switching(secret, test_seed, "relin_keys") as maker:
            maker.job.run(programs.square, self.primes, maker.secret, maker.other)
            key = maker.make()
            return RelinKeys(self.parameters, Seeded(key, maker.job.last_seeds(len(key))))

    def galois_keys(
        self,
        secret: SecretKey,
        steps: Iterable[int] | None = None,
        *,
        scale: float = DEFAULT_SCALE,
        test_seed: bytes | None = None,
    ) -> GaloisKeys:
        """What a server needs to rotate left by these steps; step 0 conjugates.

        With no steps: conjugation and every power of two both ways, from which SEAL makes any.

        `scale` is the smallest at which the server will rotate, and does not change the keys. A
        last prime far below the others makes rotation so noisy that it raises `ValueError`.
        """
        elements, count = rotations.galois_elements(steps, self.degree), len(self.primes)
        shape = len(elements), count - 1, count, self.degree
        if (size := 8 * math.prod(shape)) > _MOST_KEY_BYTES:
            raise ValueError(
                f"{len(elements):,} rotation keys would take {size:,} bytes, and the limit is "
                f"{_MOST_KEY_BYTES:,}: SEAL makes any step from the default set"
            )
        cause = f"rotation, with a last prime of {self.primes[-1].bit_length()} bits,"
        noise.check_scale(scale, noise.of_rotation(self.parameters), cause)
        with self._switching(secret, test_seed, f"galois_keys {elements}") as maker:
            keys = np.empty(shape, np.uint64)
            for key, element in zip(keys, elements, strict=True):
                maker.other.write(secret.residues[:, rotations.permutation(element, self.degree)])
                key[:] = maker.make()
            seeds = maker.job.last_seeds(len(elements) * (count - 1))
        return GaloisKeys(self.parameters, Seeded(keys, seeds), tuple(elements))

    def to_seal(self, *, compress: bool = True) -> bytes:
        """SEAL's EncryptionParameters."""
        return write.parameters(self.parameters, compress)

    def ciphertext_from_seal(self, data: Any) -> Ciphertext:
        """Reads the bytes of a Ciphertext that SEAL saved under these parameters."""
        return self._received(*read.ciphertext(self.parameters, data))

    def public_key_from_seal(self, data: Any) -> PublicKey:
        """Reads the bytes of a PublicKey that SEAL saved under these parameters."""
        return PublicKey(self.parameters, read.public_key(self.parameters, data))

    def secret_key_from_seal(self, data: Any) -> SecretKey:
        """Reads the bytes of a SecretKey that SEAL saved under these parameters."""
        return SecretKey(self.parameters, read.secret_key(self.parameters, data))

    def to_tenseal(
        self,
        public: PublicKey,
        relin: RelinKeys | None = None,
        galois: GaloisKeys | None = None,
        *,
        scale: float = DEFAULT_SCALE,
        secret: SecretKey | None = None,
    ) -> bytes:
        """The bytes for `tenseal.context_from`, with `scale` as its `global_scale`.

        With `secret` the context can decrypt, and these bytes hold that key with no protection.
        """
        self._check(public, "public", PublicKey)
        others = {
            "relin": (relin, RelinKeys),
            "galois": (galois, GaloisKeys),
            "secret": (secret, SecretKey),
        }
        for name, (key, kind) in others.items():
            if key is not None:
                self._check(key, name, kind)
        noise.check_scale(scale, noise.of_rounding(self.degree), "TenSEAL's encryption")
        files = (key.to_seal() if key else None for key in (relin, galois, secret))
        return tenseal.write_context(self.to_seal(), scale, public.to_seal(), *files)

    def ciphertexts_from_tenseal(self, data: Any) -> list[Ciphertext]:
        """Reads a serialised CKKSVector of any length: a ciphertext for each N / 2 values."""
        return [self._received(*each) for each in tenseal.ciphertexts_in(self.parameters, data)]

    def ciphertext_from_tenseal(self, data: Any) -> Ciphertext:
        """Reads a serialised CKKSVector of up to N / 2 values."""
        first, *more = self.ciphertexts_from_tenseal(data)
        if more:
            raise ValueError(
                f"the vector spans {1 + len(more)} ciphertexts: read it with "
                "ciphertexts_from_tenseal, and decrypt those with decrypt_many"
            )
        return first

    def public_key_from_tenseal(self, data: Any) -> PublicKey:
        """Reads the public key in a serialised TenSEAL context."""
        return self.public_key_from_seal(tenseal.public_key_in(data))

    def secret_key_from_tenseal(self, data: Any) -> SecretKey:
        """Reads the secret key in a TenSEAL context, serialised with `save_secret_key=True`."""
        return self.secret_key_from_seal(tenseal.secret_key_in(data))

    def _received(
        self, content: Residues | Seeded, scale: float, length: int | None = None
    ) -> Ciphertext:
        """Any computation expands a seed, so one that still has it is fresh."""
        return Ciphertext(self.parameters, content, scale, isinstance(content, Seeded), length)

    def _encryption(
        self,
        key: PublicKey | SecretKey,
        rows: Iterable[ArrayLike],
        options: _Options,
        test_seed: bytes | None,
    ) -> Encryption:
        self._check(key, "key", PublicKey, SecretKey)
        if not np.iterable(rows):
            raise TypeError(f"rows must be an iterable of rows, not {type(rows).__name__}")
        precise = options.precise and len(self.primes) > 1
        of_public = noise.of_rounding if precise else noise.of_public_key
        level = (noise.of_secret_key if isinstance(key, SecretKey) else of_public)(self.degree)
        messages = [self._message(row, options, level) for row in rows]
        plains = [message.plain for message in messages]
        purpose = f"encrypt {precise} {[(plain.primes, plain.form) for plain in plains]}"
        randomness = self._seeds.take(test_seed, purpose, key.residues, *(p.array for p in plains))
        return Encryption(key, messages, randomness, precise)

    def _message(self, values: ArrayLike, options: _Options, level: float) -> Message:
        primes, length = self.parameters.first_primes(options.primes), None
        if isinstance(values, Plaintext):
            self._check_plaintext(values, options)
            noise.check_scale(values.scale, level, "encryption", values.largest)
            return Message(Plain(np.asarray(values), len(values)), values.scale)
        if (
            options.repeat
            and (row := np.asanyarray(values)).ndim == 1
            and 0 < row.size <= self.slots
        ):
            values, length = row[np.arange(self.slots) % row.size], row.size
        scale = DEFAULT_SCALE if options.scale is None else options.scale
        plain = self._encoder.prepare(values, scale, primes, level, self._size)
        return Message(plain, float(scale), length)

    def _check_plaintext(self, plaintext: Plaintext, options: _Options) -> None:
        if plaintext.parameters is None:
            raise ValueError("a copy or a part of a plaintext has no scale: pass what encode gave")
        self._check(plaintext, "the plaintext", Plaintext)
        for name, own in (("scale", plaintext.scale), ("primes", len(plaintext))):
            if (asked := getattr(options, name)) not in (None, own):
                raise ValueError(f"the plaintext was encoded with {name}={own}, not {asked}")
        if options.repeat:
            raise ValueError("a plaintext cannot be repeated: pass the values themselves")

    def _slots_of(self, secret: SecretKey, ciphertexts: Sequence[Ciphertext]) -> list[Slots]:
        """The host decodes those that the overlay cannot, or has found to be beyond its range."""
        decoded: dict[int, Slots] = {}
        with self._job() as job:
            on_chip, on_host = Batch(job, self.parameters), Batch(job, self.parameters)
            suited = {
                place: each.residues
                for place, each in enumerate(ciphertexts)
                if suits_overlay(self._size, each.scale, each.primes)
            }
            on_chip.decrypt(secret.residues, suited, decodes=True)
            for place, words in on_chip.results().items():
                if (slots := from_overlay(words, ciphertexts[place].scale)) is not None:
                    decoded[place] = slots
            rest = {at: each.residues for at, each in enumerate(ciphertexts) if at not in decoded}
            on_host.decrypt(secret.residues, rest, decodes=False)
            job.call.cost.coded.update(["overlay"] * len(decoded) + ["host"] * len(rest))
        for place, residues in on_host.results().items():
            each = ciphertexts[place]
            decoded[place] = self._encoder.decode(residues, each.scale, each.primes)
        return [decoded[place] for place in range(len(ciphertexts))]

    def _check(self, given: Any, name: str, *kinds: type) -> None:
        theirs = getattr(given, "parameters", None)
        if not isinstance(given, kinds):
            wanted = " or ".join(kind.__name__ for kind in kinds)
            raise TypeError(f"{name} must be a {wanted}, not {type(given).__name__}")
        if theirs != self.parameters:
            raise ValueError(f"{name} belongs to other parameters: {theirs}, not {self.parameters}")

    @scope
    def _job(self, randomness: Randomness | None = None) -> Generator[SecretJob, None, None]:
        with self._runner.call() as call:
            yield SecretJob(call, self.degree, randomness, seeded=True)

    @scope
    def _switching(
        self, secret: SecretKey, test_seed: bytes | None, purpose: str
    ) -> Generator["_KeyMaker", None, None]:
        self._check(secret, "secret", SecretKey)
        if len(self.primes) == 1:
            raise ValueError("relinearisation and rotation need at least two primes")
        randomness = self._seeds.take(test_seed, purpose, secret.residues)
        with self._job(randomness) as job:
            yield _KeyMaker(job, self.primes, secret)


def _released(slots: Slots, ciphertext: Ciphertext, exact: bool) -> Slots:
    least, largest = noise.least_in(ciphertext), float(np.abs(slots).max())
    noise.check_scale(ciphertext.scale, least, "the ciphertext's noise", largest)
    return (slots if exact else noise.covered(slots, ciphertext))[: ciphertext.length]


class _KeyMaker:
    """Makes keys that switch from the secret in `other` to the real one."""

    def __init__(self, job: SecretJob, primes: tuple[int, ...], secret: SecretKey) -> None:
        self.job = job
        self.secret = job.place(secret.residues, secret=True)
        self.other = job.room(len(primes), secret=True, read_back=False)
        self._half = job.room(len(primes))
        self._primes = primes

    def make(self) -> Residues:
        """The first half of a pair for each data prime. Each is a list, for small buffers."""
        halves = []
        for index in range(len(self._primes) - 1):
            operands = self._primes, self.secret, None, self._half, self.other, index
            self.job.run(programs.encrypt_with_secret, *operands)
            halves.append(self._half.read())
        return np.array(halves)
