"""Many encryptions or decryptions in one call: their buffers, and how many go into a list."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..call import Owner
from ..memory import DeviceBuffer
from ..ntt import message
from ..ntt.job import Schedule
from ..ntt.operands import Residues, Rows
from ..runner import Runner
from . import programs, rns
from .encoding import Plain
from .parameters import Parameters
from .programs import SecretJob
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

    def rows(self, dtype: DTypeLike, *shape: int) -> Rows:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        spare = self._spare.pop(0) if self._spare else None
        if spare is None or spare.size < size:
            spare = self._runner.device_buffer(size, read_back=True)
        self._lent.append(spare)
        return Rows(spare, dtype, shape)


@dataclass
class _Listed:
    """The results of one list, and where they stand among all."""

    places: Sequence[int]
    room: Rows
    seeds: tuple[bytes, ...]
    items: NDArray[Any] | None = None


class Batch:
    """Items over the same first primes, and of one form, share lists.

    With a `landing` they take one list, and the last is left running.
    """

    def __init__(self, job: SecretJob, given: Parameters, landing: Landing | None = None) -> None:
        self._job, self._primes, self._landing = job, given.primes, landing
        self._lists: list[_Listed] = []

    def encrypt_with_secret(self, key: Residues, messages: Sequence[Plain]) -> None:
        for primes, alike in self._by_form(messages):
            shared = primes, self._job.place(key[: len(primes)], secret=True)
            self._encrypt(programs.encrypt_with_secret, shared, alike, ())

    def encrypt_with_public(self, key: Residues, messages: Sequence[Plain]) -> None:
        for primes, alike in self._by_form(messages):
            shared = primes, self._job.place(key[:, : len(primes)])
            self._encrypt(programs.encrypt_with_public, shared, alike, (2,))

    def encrypt_precisely(self, key: Residues, messages: Sequence[Plain]) -> None:
        job, special = self._job, self._primes[-1]
        for primes, alike in self._by_form(messages):
            public = job.place(key[:, [*range(len(primes)), -1]])
            half_special = job.place(np.full(job.degree, special // 2, np.uint64))
            shared = (*primes, special), public, half_special, job.room(2, read_back=False)
            offsets = programs.rounding_offsets(shared[0])
            shifted = {
                at: plain
                if plain.form
                else Plain(rns.add(plain.array, offsets, primes), len(primes))
                for at, plain in alike.items()
            }
            self._encrypt(programs.encrypt_precisely, shared, shifted, (2,))

    def decrypt(self, key: Residues, ciphertexts: dict[int, Residues], *, decodes: bool) -> None:
        """To the overlay's words for the slots, or else to residues."""
        job, groups = self._job, defaultdict[tuple[int, ...], dict[int, Residues]](dict)
        for place, ciphertext in ciphertexts.items():
            groups[ciphertext.shape][place] = ciphertext
        for (terms, count, degree), alike in groups.items():
            step = self._step(len(alike), count)
            shared = self._primes[:count], job.place(key[:count], secret=True), terms
            sources = job.room(step, terms, count, read_back=False)
            if decodes:
                room = job.rows(np.uint64, step, degree, secret=True, read_back=True)
                twiddles = self._twiddles(inverse=False)
                self._run(
                    programs.for_each,
                    programs.decrypt_and_decode,
                    alike,
                    sources,
                    room,
                    *shared,
                    twiddles,
                )
            else:
                room = job.room(step, count, secret=True)
                self._run(programs.for_each, programs.decrypt, alike, sources, room, *shared)

    def results(self) -> dict[int, Any]:
        """Once the lists have ended: by place, words, or under a secret key `Seeded`."""
        results: dict[int, Residues | Seeded] = {}
        for listed in self._lists:
            rows = listed.room.read() if listed.items is None else listed.items
            for index, place in enumerate(listed.places):
                seed = listed.seeds[index : index + 1]
                results[place] = Seeded(rows[index], seed) if seed else rows[index]
        return results

    def _by_form(self, messages: Sequence[Plain]) -> Iterable[tuple[_Primes, dict[int, Plain]]]:
        groups = defaultdict[tuple[int, message.Format | None], dict[int, Plain]](dict)
        for place, plain in enumerate(messages):
            groups[plain.primes, plain.form][place] = plain
        return ((self._primes[:count], alike) for (count, _), alike in groups.items())

    def _step(self, items: int, primes: int) -> int:
        fitting = max(RESIDUES_A_LIST // (primes * self._job.degree), 1)
        return items if self._landing else min(fitting, items)

    def _encrypt(
        self,
        schedule: Schedule,
        shared: tuple[Hashable, ...],
        alike: dict[int, Plain],
        terms: tuple[int, ...],
    ) -> None:
        """One result has the shape (*terms, primes, N)."""
        job, (array, count, form) = self._job, next(iter(alike.values()))
        step = self._step(len(alike), count)
        shape = step, *terms, count
        room = (
            self._landing.rows(job.word, *shape, job.degree) if self._landing else job.room(*shape)
        )
        job.call.keep(room)
        sources = job.rows(array.dtype if form else job.word, step, *array.shape, secret=True)
        arrays = {place: plain.array for place, plain in alike.items()}
        if form:
            shared = form, self._twiddles(inverse=True), *shared
        each = programs.encode_each if form else programs.for_each
        self._run(each, schedule, arrays, sources, room, *shared)

    def _run(
        self,
        each: Schedule,
        schedule: Schedule,
        items: dict[int, NDArray[Any]],
        sources: Rows,
        room: Rows,
        *shared: Hashable,
    ) -> None:
        job, places, step = self._job, list(items), room.operand.shape[0]
        seeded = schedule is programs.encrypt_with_secret
        for first in range(0, len(places), step):
            listed = places[first : first + step]
            sources.write([items[place] for place in listed])
            job.start(each, schedule, len(listed), sources, room, *shared)
            self._lists.append(_Listed(listed, room, job.last_seeds(len(listed) * seeded)))
            if not self._landing:
                job.call.wait()
                self._lists[-1].items = room.read(len(listed))

    def _twiddles(self, *, inverse: bool) -> Rows:
        runner, shape = self._job.call.runner, (self._job.degree, inverse)
        twiddles = runner.cached((_place_twiddles, *shape), _place_twiddles, runner, *shape)
        self._job.call.keep(twiddles)
        return twiddles


def _place_twiddles(runner: Owner, degree: int, inverse: bool) -> Rows:
    twiddles = message.twiddles(degree, inverse=inverse)
    rows = Rows(runner.pool.new(twiddles.nbytes), twiddles.dtype, twiddles.shape)
    rows.write(twiddles)
    return rows
