"""The command lists of CKKS. Secrets, keys and ciphertexts are all kept transformed."""

import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, cast

import numpy as np

from ...commands import variable
from ...design.engines.ckks import NOISE_AREAS
from ...design.engines.ntt import Size
from ...design.platform import ROW_BYTES
from ...layouts.ckks import Expand, Sample
from ...layouts.ntt import Addend, Noise
from ...layouts.platform import KeyKind
from ..call import Call
from ..ntt import message as on_chip
from ..ntt.job import Job, Schedule
from ..ntt.operands import Operand, Residues
from ..ntt.program import Fill, Program, Result, noise_area
from .randomness import Randomness
from .seal import generator

# The engine's two polynomials. The first holds a factor, which is the mask or the secret.
_FACTOR, _SUM = 0, 1
_LIMIT_BITS = 61  # of Expand.limit


class SecretProgram(Program):
    """A program that can draw noise. Its labels count on from the variable `label`."""

    def __init__(self, size: Size, degree: int) -> None:
        super().__init__(size, degree)
        self.draws = 0

    def sample(self) -> int:
        """Draws fresh noise over the oldest, and returns its area."""
        area, label = self.draws % NOISE_AREAS, variable("label") + self.draws
        self.draws += 1
        draw = Sample(log_degree=self.log_degree, area=area, key_slot=variable("slot"), label=label)
        self.add(draw, uses=[noise_area(area)])
        self.occupy((area * self.size.max_degree + self.degree) // ROW_BYTES)
        return area

    def expand(self, primes: Sequence[int], index: int) -> None:
        """The next sweep reads one prime's row of the uniform half that goes with the last noise.

        The primes must come in order, and another sweep must follow before the sampler's next job.
        """
        expand = Expand(
            log_degree=self.log_degree,
            key_slot=variable("public slot"),
            label=variable("label") + self.draws - 1,
            modulus=primes[index],
            limit=generator.limit(primes[index]) % 2**_LIMIT_BITS,
            first=index * self.degree,
            spare=0 if index else len(primes) * self.degree,
        )
        self.add(expand, uses=())


class SecretJob(Job):
    """Runs such programs under one seed, and never gives two the same label."""

    PROGRAM = SecretProgram

    def __init__(
        self, call: Call, degree: int, randomness: Randomness | None = None, *, seeded: bool = False
    ) -> None:
        """A `seeded` job can also expand the public seed."""
        super().__init__(call, degree)
        self._public = randomness.public if randomness and seeded else b""
        self.variables["label"] = 0
        if randomness:
            self.variables["slot"] = call.load_key(randomness.seed, KeyKind.SEED)
        if self._public:
            self.variables["public slot"] = call.load_key(self._public, KeyKind.SEED)

    def start(self, schedule: Schedule, *arguments: Hashable) -> Program:
        program = super().start(schedule, *arguments)
        self.variables["label"] += cast(SecretProgram, program).draws
        return program

    def last_seeds(self, count: int) -> tuple[bytes, ...]:
        """SEAL's seeds of the uniform halves that went with the last `count` draws of noise."""
        labels = range(self.variables["label"] - count, self.variables["label"])
        return tuple(self._public + label.to_bytes(32, "little") for label in labels)


class Slots(NamedTuple):
    """A message that the overlay is to encode."""

    address: int
    form: on_chip.Format
    twiddles: int


_Message = Operand | Slots | None  # an Operand has the residues that the host has encoded


def _encode(program: Program, message: _Message) -> None:
    if isinstance(message, Slots):
        on_chip.encode(program, *message)


def _load(program: Program, message: _Message, index: int, prime: int, area: int) -> None:
    """The sum takes the message plus an error."""
    if isinstance(message, Slots):
        on_chip.reduce(program, prime, message.form, area=area)
    else:
        source = message.at(index) if message else None
        program.sweep(source, fill=_error(prime, area, plus_source=source is not None))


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
    sources: Operand,
    to: Operand,
    *shared: Hashable,
) -> None:
    """`schedule` takes what the items share, and then one item's source and destination."""
    for item in range(count):
        schedule(program, *shared, sources.part(item), to.part(item))


def encode_each(
    program: Program,
    schedule: Callable[..., None],
    count: int,
    sources: Operand,
    to: Operand,
    form: on_chip.Format,
    twiddles: Operand,
    primes: Sequence[int],
    *shared: Hashable,
) -> None:
    """As `for_each`, from slots.

    At the largest degree an encryption needs all the RAMs. It is then one of zero, to which the
    message is added afterwards, for a transform more at each prime.
    """
    for item in range(count):
        slots, halves = Slots(sources.at(item), form, twiddles.address), to.part(item)
        if on_chip.fits_beside(program):
            schedule(program, primes, *shared, slots, halves)
            continue
        schedule(program, primes, *shared, None, halves)
        _encode(program, slots)
        first = halves.part(0) if len(halves.shape) > 1 else halves
        for index, prime in enumerate(primes[: first.shape[0]]):
            program.tabulate(prime)
            on_chip.reduce(program, prime, form)
            program.transform(prime, _SUM)
            program.sweep(first.at(index), _scaled_plus_line(prime, 1, first.at(index)))


def make_keys(
    program: SecretProgram, primes: Sequence[int], secret: Operand, public: Operand
) -> None:
    area = program.sample()
    for index, prime in enumerate(primes):
        program.sweep(None, fill=Fill(prime, _FACTOR, False, Noise.TERNARY, area))
        program.transform(prime, _FACTOR)
        program.sweep(None, Result(prime, _FACTOR, factor=1, to=secret.at(index)))
    encrypt_with_secret(program, primes, secret, None, public)


def square(program: Program, primes: Sequence[int], source: Operand, to: Operand) -> None:
    for index, prime in enumerate(primes):
        scaled = Result(prime, _FACTOR, of_source=True, factor=program.radix)
        program.sweep(source.at(index), scaled)
        program.sweep(source.at(index), Result(prime, _SUM, of_source=True, to=to.at(index)))


def encrypt_with_secret(
    program: SecretProgram,
    primes: Sequence[int],
    secret: Operand,
    message: _Message,
    to: Operand,
    other: Operand | None = None,
    switched: int | None = None,
) -> None:
    """-uniform * secret + error + message, which with the uniform's seed is a ciphertext or a key.

    The `other` secret, times the last prime, is added at the prime `switched` alone.
    """
    area = program.sample()
    _encode(program, message)
    for index, prime in enumerate(primes):
        program.tabulate(prime)
        _load(program, message, index, prime, area)
        program.expand(primes, index)
        program.transform(prime, _SUM)
        # The expander and the product below have between them divided by 2^64.
        program.sweep(None, Result(prime, _FACTOR, of_source=True, factor=-(2**64)))
        if other and switched == index:
            added = Result(prime, _SUM, of_source=True, factor=primes[-1], addend=Addend.OWN)
            program.sweep(other.at(index), added)
        program.sweep(secret.at(index), _product_plus_sum(prime, to.at(index)))


def encrypt_with_public(
    program: SecretProgram,
    primes: Sequence[int],
    public: Operand,
    message: _Message,
    to: Operand,
) -> None:
    """public * mask + (error + message, error). A sweep that emits also loads what is next."""
    first = program.sample()
    _encode(program, message)
    program.tabulate(primes[0])
    program.sweep(None, fill=_ternary(program, primes[0], first))
    second = program.sample()
    for index, prime in enumerate(primes):
        program.transform(prime, _FACTOR)
        _load(program, message, index, prime, first)
        following = primes[index + 1 : index + 2]
        next_mask = _ternary(program, following[0], first) if following else None
        for half, fill in enumerate([_error(prime, second, plus_source=False), next_mask]):
            program.transform(prime, _SUM)
            program.sweep(
                public.at(half, index), _product_plus_sum(prime, to.at(half, index)), fill
            )


def _rounding_offset(prime: int, special: int) -> int:
    return special // 2 * pow(special, -1, prime) % prime


def rounding_offsets(primes: Sequence[int]) -> Residues:
    """A column: half the last prime, over that prime modulo each of the others."""
    return np.array([[_rounding_offset(prime, primes[-1])] for prime in primes[:-1]], np.uint64)


def _divide_and_add(
    program: Program, message: _Message, index: int, prime: int, special: int
) -> None:
    over = pow(special, -1, prime)
    if isinstance(message, Operand):
        program.sweep(message.at(index), _scaled_plus_line(prime, over, None))
        return
    offset = _rounding_offset(prime, special) - (on_chip.offset(message.form) if message else 0)
    program.sweep(None, Result(prime, _SUM, factor=over, addend=Addend.FILL, constant=offset))
    if message:
        on_chip.reduce(program, prime, message.form, adds=True)


def encrypt_precisely(
    program: SecretProgram,
    primes: Sequence[int],
    public: Operand,
    half_special: Operand,
    remainders: Operand,
    message: _Message,
    to: Operand,
) -> None:
    """Encrypts zero over every prime, divides by the last with rounding, and adds the message.

    Residues from the host have had the rounding offsets added. The remainders pass through DDR.
    They are part of an encryption of zero, so they tell nothing.
    """
    *data_primes, special = primes
    last = len(data_primes)
    first = program.sample()
    masks = [_ternary(program, prime, first, pow(special, -1, prime)) for prime in data_primes]

    _encode(program, message)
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
        program.sweep(half_special.at(), remainder, fill)

    for index, (prime, next_mask) in enumerate(itertools.zip_longest(data_primes, masks[1:])):
        less_remainder = Result(prime, _SUM, of_source=True, factor=-1, addend=Addend.OWN)
        halves = [(message, _error(prime, second, plus_source=False)), (None, next_mask)]
        program.transform(prime, _FACTOR)
        program.sweep(None, fill=_error(prime, first, plus_source=False))
        for half, (addend, fill) in enumerate(halves):
            program.sweep(remainders.at(half), less_remainder)
            _divide_and_add(program, addend, index, prime, special)
            program.transform(prime, _SUM)
            program.sweep(
                public.at(half, index), _product_plus_sum(prime, to.at(half, index)), fill
            )


def _load_secret(program: Program, prime: int, secret: int) -> None:
    """For Horner's rule in it. The last prime's inverse transform runs meanwhile."""
    program.sweep(secret, Result(prime, _FACTOR, of_source=True, factor=program.radix))


def decrypt(
    program: Program,
    primes: Sequence[int],
    secret: Operand,
    terms: int,
    ciphertext: Operand,
    to: Operand,
) -> None:
    """To residues, which the host decodes."""
    decrypted = None
    for index, prime in enumerate(primes):
        _load_secret(program, prime, secret.at(index))
        program.sweep(ciphertext.at(terms - 1, index), decrypted, Fill(prime, _SUM))
        program.tabulate(prime)
        for term in reversed(range(terms - 1)):
            program.sweep(ciphertext.at(term, index), Result(prime, _SUM, addend=Addend.LINE))
        program.transform(prime, _SUM, inverse=True)
        decrypted = Result(prime, _SUM, factor=pow(program.degree, -1, prime), to=to.at(index))
    program.sweep(None, decrypted)


def decrypt_and_decode(
    program: Program,
    primes: Sequence[int],
    secret: Operand,
    terms: int,
    twiddles: Operand,
    ciphertext: Operand,
    to: Operand,
) -> None:
    """To slots. At the largest degree the secret has no room, and is read anew for each term."""
    digits, holds_secret = on_chip.Digits(program.size, primes), on_chip.fits_beside(program)
    for turn, prime in enumerate(digits.primes):
        index = primes.index(prime)
        if holds_secret:
            _load_secret(program, prime, secret.at(index))
        if turn:
            digits.take(program, turn - 1)
        program.sweep(ciphertext.at(terms - 1, index), fill=Fill(prime, _SUM))
        program.tabulate(prime)
        for term in reversed(range(terms - 1)):
            if not holds_secret:
                program.sweep(secret.at(index), Result(prime, _FACTOR, True, in_other=True))
            factor = None if holds_secret else program.radix
            step = Result(prime, _SUM, factor=factor, addend=Addend.LINE)
            program.sweep(ciphertext.at(term, index), step)
        program.transform(prime, _SUM, inverse=True)
    digits.take(program, len(primes) - 1)
    digits.decode(program, twiddles.address, to.address)
