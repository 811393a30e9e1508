"""The command lists of CKKS. Secrets, keys and ciphertexts are all kept transformed."""

import itertools
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from ...commands import CommandList
from ...design.engines.ckks import NOISE_AREAS
from ...design.platform import ROW_BYTES
from ...layouts.ckks import Expand, Sample
from ...layouts.ntt import Addend, Noise
from ...layouts.platform import KeyKind
from ...layouts.scratchpad import Wipe
from ..call import Call
from ..ntt.program import Fill, Polynomials, Program, Residues, Result, noise_area
from .randomness import Randomness
from .seal import generator

# The engine's two polynomials. The first holds a factor, which is the mask or the secret.
_FACTOR, _SUM = 0, 1
_MOST_KEPT = 16
_LIMIT_BITS = 61  # of Expand.limit

Lists = dict[Hashable, tuple[CommandList, int]]  # each with the first label that it leaves unused


class SecretProgram(Program):
    """A program that can draw noise, and leaves neither that nor a polynomial on chip."""

    def __init__(
        self, call: Call, degree: int, randomness: Randomness | None = None, *, seeded: bool = False
    ) -> None:
        """A `seeded` program can also expand the public seed."""
        super().__init__(call, degree)
        call.wipe_on_failure()
        self._slot = call.load_key(randomness.seed, KeyKind.SEED) if randomness else 0
        self._public = randomness.public if randomness and seeded else b""
        self._public_slot = call.load_key(self._public, KeyKind.SEED) if self._public else 0
        self._label = 0
        self._used_rows = self.size.bank_rows(degree)

    def sample(self) -> int:
        """Draws fresh noise over the oldest, and returns its area."""
        label, self._label = self._label, self._label + 1
        area = label % NOISE_AREAS
        draw = Sample(log_degree=self.log_degree, area=area, key_slot=self._slot, label=label)
        self.add(draw, uses=[noise_area(area)])
        end = area * self.size.max_degree + self.degree
        self._used_rows = max(self._used_rows, end // ROW_BYTES)
        return area

    def expand(self, primes: Sequence[int], index: int) -> None:
        """The next sweep reads one prime's row of the uniform half that goes with the last noise.

        The primes must come in order, and another sweep must follow before the sampler's next job.
        """
        expand = Expand(
            log_degree=self.log_degree,
            key_slot=self._public_slot,
            label=self._label - 1,
            modulus=primes[index],
            limit=generator.limit(primes[index]) % 2**_LIMIT_BITS,
            first=index * self.degree,
            spare=0 if index else len(primes) * self.degree,
        )
        self.add(expand, uses=())

    def last_seeds(self, count: int) -> tuple[bytes, ...]:
        """SEAL's seeds of the uniform halves that went with the last `count` draws of noise."""
        labels = range(self._label - count, self._label)
        return tuple(self._public + label.to_bytes(32, "little") for label in labels)

    def finish(self) -> CommandList:
        self.add_last(Wipe(rows=self._used_rows))
        return super().finish()

    def start_kept(self, kept: Lists, schedule: Callable[..., None], *arguments: Hashable) -> None:
        """Starts `schedule` as a list of its own, which is built only if `kept` lacks it.

        A list holds addresses and no secret, and the pool gives call after call the same buffers.
        """
        places = (item.place if isinstance(item, Polynomials) else item for item in arguments)
        key = (schedule, self._slot, self._public_slot, self._label, *places)  # noise never repeats
        if key not in kept:
            if len(kept) == _MOST_KEPT:
                kept.clear()
            schedule(self, *arguments)
            kept[key] = self.finish(), self._label
        commands, self._label = kept[key]
        self._tabulated = None  # a kept list cannot count on the table of the one before it
        self.call.start(commands)


def _ternary(program: Program, prime: int, area: int, unit: int = 1) -> Fill:
    """Times the radix, which the product with it will divide out."""
    return Fill(prime, _FACTOR, False, Noise.TERNARY, area, unit * program.radix)


def _error(prime: int, area: int, *, plus_source: bool) -> Fill:
    return Fill(prime, _SUM, plus_source, Noise.ERROR, area)


def _product_plus_sum(prime: int, to: int | None) -> Result:
    return Result(prime, _SUM, of_source=True, addend=Addend.OWN, to=to)


def _scaled_plus_line(prime: int, factor: int, to: int | None) -> Result:
    return Result(prime, _SUM, factor=factor, addend=Addend.LINE, to=to)


def for_each(
    program: Program,
    schedule: Callable[..., None],
    count: int,
    sources: Polynomials,
    to: Polynomials,
    *shared: Hashable,
) -> None:
    """`schedule` takes what the items share, and then one item's source and destination."""
    for item in range(count):
        schedule(program, *shared, sources.part(item), to.part(item))


def make_secret(program: SecretProgram, primes: Sequence[int], secret: Polynomials) -> None:
    area = program.sample()
    for index, prime in enumerate(primes):
        program.sweep(None, fill=Fill(prime, _FACTOR, False, Noise.TERNARY, area))
        program.transform(prime, _FACTOR)
        program.sweep(None, Result(prime, _FACTOR, factor=1, to=secret.at(index)))


def square(program: Program, primes: Sequence[int], source: Polynomials, to: Polynomials) -> None:
    for index, prime in enumerate(primes):
        scaled = Result(prime, _FACTOR, of_source=True, factor=program.radix)
        program.sweep(source.at(index), scaled)
        program.sweep(source.at(index), Result(prime, _SUM, of_source=True, to=to.at(index)))


def encrypt_with_secret(
    program: SecretProgram,
    primes: Sequence[int],
    secret: Polynomials,
    message: Polynomials | None,
    to: Polynomials,
    *,
    switched: tuple[int, Polynomials] | None = None,
) -> None:
    """-uniform * secret + error + message, which with the uniform's seed is a ciphertext or a key.

    `switched` names a prime and another secret, which times the last prime is added there alone.
    """
    area = program.sample()
    for index, prime in enumerate(primes):
        source = message.at(index) if message else None
        program.tabulate(prime)
        program.sweep(source, fill=_error(prime, area, plus_source=source is not None))
        program.expand(primes, index)
        program.transform(prime, _SUM)
        # The expander and the product below have between them divided by 2^64.
        program.sweep(None, Result(prime, _FACTOR, of_source=True, factor=-(2**64)))
        if switched and switched[0] == index:
            added = Result(prime, _SUM, of_source=True, factor=primes[-1], addend=Addend.OWN)
            program.sweep(switched[1].at(index), added)
        program.sweep(secret.at(index), _product_plus_sum(prime, to.at(index)))


def encrypt_with_public(
    program: SecretProgram,
    primes: Sequence[int],
    public: Polynomials,
    message: Polynomials,
    to: Polynomials,
) -> None:
    """public * mask + (error + message, error). A sweep that emits also loads what is next."""
    first = program.sample()
    program.tabulate(primes[0])
    program.sweep(None, fill=_ternary(program, primes[0], first))
    second = program.sample()
    for index, prime in enumerate(primes):
        program.transform(prime, _FACTOR)
        program.sweep(message.at(index), fill=_error(prime, first, plus_source=True))
        following = primes[index + 1 : index + 2]
        next_mask = _ternary(program, following[0], first) if following else None
        for half, fill in enumerate([_error(prime, second, plus_source=False), next_mask]):
            program.transform(prime, _SUM)
            program.sweep(
                public.at(half, index), _product_plus_sum(prime, to.at(half, index)), fill
            )


def rounding_offsets(primes: Sequence[int]) -> Residues:
    """A column: half the last prime, over that prime modulo each of the others, and then itself."""
    *data_primes, special = primes
    divided = [special // 2 * pow(special, -1, prime) % prime for prime in data_primes]
    return np.array([*divided, special // 2], np.uint64)[:, None]


def encrypt_precisely(
    program: SecretProgram,
    primes: Sequence[int],
    public: Polynomials,
    offsets: Polynomials,
    remainders: Polynomials,
    message: Polynomials,
    to: Polynomials,
) -> None:
    """Encrypts zero over every prime, divides by the last with rounding, and adds the message.

    `message` has had the rounding offsets added. The remainders pass through DDR. They are part of
    an encryption of zero, so they tell nothing.
    """
    *data_primes, special = primes
    last = len(data_primes)
    first = program.sample()
    masks = [_ternary(program, prime, first, pow(special, -1, prime)) for prime in data_primes]

    program.tabulate(special)
    program.sweep(None, fill=_ternary(program, special, first))
    second = program.sample()
    program.transform(special, _FACTOR)
    program.sweep(None, fill=_error(special, first, plus_source=False))
    for half, fill in enumerate([_error(special, second, plus_source=False), masks[0]]):
        program.transform(special, _SUM)
        program.sweep(public.at(half, last), _product_plus_sum(special, None))
        program.transform(special, _SUM, inverse=True)
        unscale = pow(program.degree, -1, special)
        remainder = _scaled_plus_line(special, unscale, remainders.at(half))
        program.sweep(offsets.at(last), remainder, fill)

    for index, (prime, next_mask) in enumerate(itertools.zip_longest(data_primes, masks[1:])):
        less_remainder = Result(prime, _SUM, of_source=True, factor=-1, addend=Addend.OWN)
        divided = _scaled_plus_line(prime, pow(special, -1, prime), None)
        halves = [(message, _error(prime, second, plus_source=False)), (offsets, next_mask)]
        program.transform(prime, _FACTOR)
        program.sweep(None, fill=_error(prime, first, plus_source=False))
        for half, (addend, fill) in enumerate(halves):
            program.sweep(remainders.at(half), less_remainder)
            program.sweep(addend.at(index), divided)
            program.transform(prime, _SUM)
            program.sweep(
                public.at(half, index), _product_plus_sum(prime, to.at(half, index)), fill
            )


def decrypt(
    program: Program,
    primes: Sequence[int],
    secret: Polynomials,
    terms: int,
    ciphertext: Polynomials,
    to: Polynomials,
) -> None:
    """Horner's rule in the secret. The next prime's secret loads during the inverse transform."""
    decrypted = None
    for index, prime in enumerate(primes):
        scaled = Result(prime, _FACTOR, of_source=True, factor=program.radix)
        program.sweep(secret.at(index), scaled)
        program.sweep(ciphertext.at(terms - 1, index), decrypted, Fill(prime, _SUM))
        program.tabulate(prime)
        for term in reversed(range(terms - 1)):
            program.sweep(ciphertext.at(term, index), Result(prime, _SUM, addend=Addend.LINE))
        program.transform(prime, _SUM, inverse=True)
        decrypted = Result(prime, _SUM, factor=pow(program.degree, -1, prime), to=to.at(index))
    program.sweep(None, decrypted)
