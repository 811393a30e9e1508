"""A batch of encryptions that is ready to start, and a stream of them."""

import itertools
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..call import Call
from ..cost import Run
from ..overlap import overlapped
from ..runner import Runner
from .batches import Batch, Landing
from .encoding import Plain
from .objects import Ciphertext, PublicKey, SecretKey
from .programs import SecretJob
from .randomness import Randomness


class Message(NamedTuple):
    plain: Plain
    scale: float
    length: int | None = None


@dataclass(frozen=True, repr=False)
class Encryption:
    key: PublicKey | SecretKey
    messages: list[Message]
    randomness: Randomness
    precise: bool

    def start(self, call: Call, landing: Landing | None = None) -> Batch:
        parameters, seeded = self.key.parameters, isinstance(self.key, SecretKey)
        job = SecretJob(call, parameters.degree, self.randomness, seeded=seeded)
        batch, plains = Batch(job, parameters, landing), [each.plain for each in self.messages]
        call.cost.coded.update("overlay" if plain.form else "host" for plain in plains)
        with_public = batch.encrypt_precisely if self.precise else batch.encrypt_with_public
        encrypt = batch.encrypt_with_secret if seeded else with_public
        encrypt(self.key.residues, plains)
        return batch

    def ciphertexts(self, batch: Batch) -> list[Ciphertext]:
        contents = batch.results()
        return [
            Ciphertext(self.key.parameters, contents[place], scale, fresh=True, length=length)
            for place, (_, scale, length) in enumerate(self.messages)
        ]


class Encrypted(list[Ciphertext]):
    """The ciphertexts of one batch of a stream, with what they cost as `run`."""

    run: Run


def streamed(runner: Runner, jobs: Iterable[Encryption]) -> Generator[Encrypted, None, None]:
    landings = itertools.cycle([Landing(runner), Landing(runner)])
    started: list[tuple[Call, Batch]] = []

    def start(call: Call, job: Encryption) -> None:
        landing = next(landings)
        landing.reclaim()
        started.append((call, job.start(call, landing)))

    waited_elsewhere = 0.0  # by another call, in the loop's body
    with closing(overlapped(runner, jobs, start)) as ended:
        for job in ended:
            call, batch = started.pop(0)
            encrypted = Encrypted(job.ciphertexts(batch))
            encrypted.run = replace(call.cost, waited=call.cost.waited - waited_elsewhere)
            yield encrypted
            waited_elsewhere = sum(running.cost.waited for running, _ in started)
