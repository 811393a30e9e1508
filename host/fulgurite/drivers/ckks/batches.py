"""Many encryptions or decryptions in one call: their buffers, and how many go into a list."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..memory import DeviceBuffer
from ..ntt.program import Polynomials, Residues
from ..runner import Runner
from . import programs, rns
from .parameters import Parameters
from .programs import SecretProgram
from .seal.generator import Seeded

# Another list starts after so many, so that the pool can keep a list's buffers.
RESIDUES_A_LIST = 1 << 16

_Primes = tuple[int, ...]


class Landing:
    """Memory for results that are read after their call has ended. It serves call after call."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._spare: list[DeviceBuffer] = []
        self._lent: list[DeviceBuffer] = []

    def reclaim(self) -> None:
        self._spare, self._lent = self._lent, []

    def buffer(self, size: int, *, secret: bool = False) -> Any:
        spare = self._spare.pop(0) if self._spare else None
        if spare is None or spare.size < size:
            spare = self._runner.device_buffer(size, read_back=True)
        self._lent.append(spare)
        return spare.as_pynq(size)


@dataclass
class _Listed:
    """The results of one list, and where they stand among all."""

    places: Sequence[int]
    room: Polynomials
    seeds: tuple[bytes, ...]
    residues: Residues | None = None


class Batch:
    """Items end in the axes (primes, N), over the first primes. Those of a shape share lists.

    With a `landing` each shape takes one list, and the last is left running.
    """

    def __init__(
        self,
        program: SecretProgram,
        kept: programs.Lists,
        given: Parameters,
        landing: Landing | None = None,
    ) -> None:
        self._program, self._kept, self._primes = program, kept, given.primes
        self._landing = landing
        self._lists: list[_Listed] = []

    def encrypt_with_secret(self, key: Residues, messages: Sequence[Residues]) -> None:
        for primes, alike in self._by_shape(messages):
            shared = primes, self._program.place(key[: len(primes)], secret=True)
            self._run(programs.encrypt_with_secret, shared, alike, (), seeded=True)

    def encrypt_with_public(self, key: Residues, messages: Sequence[Residues]) -> None:
        for primes, alike in self._by_shape(messages):
            shared = primes, self._program.place(key[:, : len(primes)])
            self._run(programs.encrypt_with_public, shared, alike, (2,))

    def encrypt_precisely(self, key: Residues, messages: Sequence[Residues]) -> None:
        program = self._program
        for primes, alike in self._by_shape(messages):
            with_last = *primes, self._primes[-1]
            offsets = programs.rounding_offsets(with_last)
            public = program.place(key[:, [*range(len(primes)), -1]])
            shared = with_last, public, program.place(offsets), program.room(2)
            shifted = {at: rns.add(message, offsets[:-1], primes) for at, message in alike.items()}
            self._run(programs.encrypt_precisely, shared, shifted, (2,))

    def decrypt(self, key: Residues, ciphertexts: Sequence[Residues]) -> None:
        for primes, alike in self._by_shape(ciphertexts):
            terms = len(ciphertexts[min(alike)])
            shared = primes, self._program.place(key[: len(primes)], secret=True), terms
            self._run(programs.decrypt, shared, alike, (), decrypts=True)

    def results(self) -> list[Any]:
        """Once the lists have ended: residues, or under a secret key `Seeded`, in order."""
        results: dict[int, Residues | Seeded] = {}
        for listed in self._lists:
            rows = listed.room.read() if listed.residues is None else listed.residues
            for index, place in enumerate(listed.places):
                seed = listed.seeds[index : index + 1]
                results[place] = Seeded(rows[index], seed) if seed else rows[index]
        return [results[place] for place in range(len(results))]

    def _by_shape(self, items: Sequence[Residues]) -> Iterator[tuple[_Primes, dict[int, Residues]]]:
        groups: dict[tuple[int, ...], dict[int, Residues]] = {}
        for place, item in enumerate(items):
            groups.setdefault(item.shape, {})[place] = item
        return ((self._primes[: shape[-2]], alike) for shape, alike in groups.items())

    def _run(
        self,
        schedule: Callable[..., None],
        shared: tuple[Hashable, ...],
        items: dict[int, Residues],
        terms: tuple[int, ...],
        *,
        seeded: bool = False,
        decrypts: bool = False,
    ) -> None:
        """One item's result has the shape (*terms, primes, N)."""
        program, places = self._program, list(items)
        *_, count, degree = shape = items[places[0]].shape
        fitting = len(places) if self._landing else max(RESIDUES_A_LIST // (count * degree), 1)
        step = min(fitting, len(places))
        sources = program.room(step, *shape[:-1], secret=not decrypts)
        lender = self._landing or program.call
        room = Polynomials(lender, program.size, (step, *terms, count, degree), secret=decrypts)
        room.flush()  # a dirty cache line could later overwrite a result
        program.call.keep(room)
        for first in range(0, len(places), step):
            listed = places[first : first + step]
            sources.write(np.array([items[place] for place in listed]))
            operands = schedule, len(listed), sources, room, *shared
            program.start_kept(self._kept, programs.for_each, *operands)
            self._lists.append(_Listed(listed, room, program.last_seeds(len(listed) * seeded)))
            if not self._landing:
                program.call.wait()
                self._lists[-1].residues = room.read()
