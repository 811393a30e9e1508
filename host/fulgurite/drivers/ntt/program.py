"""Command lists for the NTT engine, with the waits between their commands worked out."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from ...commands import CommandList, Event
from ...design.engines.ntt import Size
from ...layouts.base import Command
from ...layouts.ntt import Addend, Check, Keeper, Noise, Sweep, Tabulate, Transform, Update
from ...layouts.scratchpad import Wipe
from .primes import smallest_root

# A transfer always reads and writes. With nothing to read, a sweep goes over the scratchpad's
# first bytes again and again. With nothing to write, it sends zeros where the engine ignores them.
_NOWHERE = 1 << 20
_ROW_BYTES = 1024

BUTTERFLIES = "butterflies"  # what transforms and the FFT take turns at
MESSAGE_HOLDER = 0  # the polynomial whose RAMs, and their ports, the message shares


@dataclass(frozen=True)
class MessageWord:
    """A word of each coefficient of the message on chip. At 30 bits there are two."""

    upper: bool = False


@dataclass(frozen=True)
class Result:
    """a * b + addend, where a is the sweep's source or polynomial `own`.

    b is `factor`, or with None the other polynomial divided by Program.radix. The addend `FILL`
    is `constant` plus the noise. A result that fails `below` or `equals` marks the next decoding.
    """

    prime: int
    own: int
    of_source: bool = False
    factor: int | None = None
    addend: Addend = Addend.ZERO
    to: int | MessageWord | None = None  # an address; with None, a polynomial keeps it
    in_other: bool = False  # that polynomial is not `own`
    constant: int = 0
    noise: Noise = Noise.NONE
    area: int = 0
    below: int | None = None  # a number of bits
    equals: int | None = None

    def uses(self) -> set[Hashable]:
        kept = self.to is None
        wanted: dict[Hashable, bool] = {
            self.own: not self.of_source
            or self.addend == Addend.OWN
            or (kept and not self.in_other),
            1 - self.own: self.factor is None or (kept and self.in_other),
            noise_area(self.area): bool(self.noise),
        }
        return {thing for thing, used in wanted.items() if used}


@dataclass(frozen=True)
class Fill:
    """What replaces polynomial `into`: the sweep's source, noise, or their sum."""

    prime: int
    into: int
    of_source: bool = True
    noise: Noise = Noise.NONE
    area: int = 0
    unit: int = 1  # what a ternary 1 stands for


class Program:
    """One list. It ends by wiping what it has used of the chip, which may hold secrets."""

    def __init__(self, size: Size, degree: int) -> None:
        self.size, self.degree = size, degree
        self.radix = 1 << self.size.word_bits  # Montgomery's R
        self.log_degree = degree.bit_length() - 1
        self.polynomial_bytes = degree * self.size.slot_bits // 8
        self._commands = CommandList()
        self._last_use: dict[Hashable, Event] = {}
        self._tabulated: int | None = None
        self._used_rows = 0

    def add(self, command: Command, uses: Iterable[Hashable]) -> None:
        """The command waits for the last to use each of these: a polynomial, or a noise area."""
        uses = list(uses)
        event = self._commands.add(command, after=map(self._last_use.get, uses))
        self._last_use |= dict.fromkeys(uses, event)

    def occupy(self, rows: int) -> None:
        """Has the wipe cover so many rows."""
        self._used_rows = max(self._used_rows, rows)

    def finish(self) -> CommandList:
        self._commands.add(Wipe(rows=self._used_rows), after=self._commands.everything())
        return self._commands

    def tabulate(self, prime: int) -> None:
        """A transform does this when it must. Asking earlier hides it behind other work."""
        if prime == self._tabulated:
            return
        self._tabulated, root = prime, smallest_root(prime, self.degree)
        table = Tabulate(
            log_degree=self.log_degree,
            modulus=prime,
            one=self.radix % prime,
            root=root * self.radix % prime,
            lane_root=pow(root, self.degree // self.size.bfus, prime) * self.radix % prime,
        )
        self.add(table, uses=[BUTTERFLIES])

    def transform(
        self, prime: int, polynomial: int, *, inverse: bool = False, count: int = 1
    ) -> None:
        """Of `count` that lie one after another. The inverse leaves them times the degree."""
        self.tabulate(prime)
        command = Transform(
            log_degree=self.log_degree,
            polynomial=polynomial,
            inverse=inverse,
            more=count - 1,
            modulus=prime,
        )
        self.add(command, uses=[polynomial, BUTTERFLIES])

    def sweep(
        self,
        source: int | MessageWord | None,
        result: Result | None = None,
        fill: Fill | None = None,
        *,
        count: int = 1,
        repeating: int | None = None,
    ) -> None:
        """The result sees the polynomials as they were. One that is kept leaves no room to fill.

        It goes over `count` that lie one after another. With `repeating`, all of them meet the same
        one of those in the other polynomial's RAMs.
        """
        fields: dict[str, int] = {"log_degree": self.log_degree}
        uses: set[Hashable] = set()
        destination = result.to if result else None
        if repeating is not None:
            fields |= {"repeats_other": True, "other_index": repeating}
        if isinstance(source, MessageWord):
            fields |= {"reads_message": True, "reads_upper": source.upper}
            source, uses = None, {MESSAGE_HOLDER}
        if isinstance(destination, MessageWord):
            fields |= {"keeper": Keeper.MESSAGE, "keeps_upper": destination.upper}
            destination, uses = None, {MESSAGE_HOLDER}
        if fill:
            fields |= self._fill_fields(fill, result.own if result else fill.into)
            uses |= {fill.into, noise_area(fill.area)} if fill.noise else {fill.into}
        if result:
            fields = self._result_fields(result) | fields | {"modulus": result.prime}
            uses |= result.uses()
        size = count * self.polynomial_bytes
        self.occupy(self.size.bank_rows(min(count * self.degree, self.size.max_degree)))
        self.add(Sweep(**fields, **transfer(source, destination, size)), uses)

    def _fill_fields(self, fill: Fill, own: int) -> dict[str, int]:
        return {
            "polynomial": own,
            "update": Update.FILL if fill.into == own else Update.FILL_OTHER,
            "fills_line": fill.of_source,
            "noise": fill.noise,
            "area": fill.area,
            "modulus": fill.prime,
            "fill_modulus": fill.prime,
            "unit_value": fill.unit % fill.prime,
        }

    def _result_fields(self, result: Result) -> dict[str, int]:
        emits = not (result.to is None or isinstance(result.to, MessageWord))
        check = Check.NONE if result.below is None else Check.BELOW
        return {
            "polynomial": result.own,
            "update": Update.NONE if emits else Update.RESULT,
            "keeper": Keeper.OTHER if result.in_other else Keeper.OWN,
            "emits": emits,
            "multiplies_line": result.of_source,
            "by_other": result.factor is None,
            "scalar": (result.factor or 0) * self.radix % result.prime,
            "addend": result.addend,
            "fill_modulus": result.prime,
            "fills_unit": result.addend == Addend.FILL,
            "unit_value": (result.constant if result.equals is None else result.equals)
            % result.prime,
            "noise": result.noise,
            "area": result.area,
            "check": check if result.equals is None else Check.EQUAL,
            "bits": result.below or 0,
        }


def transfer(source: int | None, destination: int | None, size: int) -> dict[str, int]:
    """A sweep's fields that move so many bytes."""
    row_bytes = math.gcd(size, _ROW_BYTES)
    fields = {"row_bytes": row_bytes, "rows": size // row_bytes}
    for side, address, unused in (("source", source, 0), ("destination", destination, _NOWHERE)):
        fields[side] = unused if address is None else address
        fields[f"{side}_local"] = address is None
        fields[f"{side}_stride"] = 0 if address is None else row_bytes
    return fields


def noise_area(area: int) -> Hashable:
    return "noise", area
