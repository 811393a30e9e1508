"""Turns a script into the tables of testbench.v, which needs nothing but a Verilog simulator."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path

from ...design.blocks import BlockDesign
from ...sim.player import PATIENCE, Packet, in_beats

_Step = IntEnum("_Step", "WRITE READ ERROR SEND TAKEN RECEIVED IDLE IGNORE RESET", start=0)
_LAST, _BAD, _ANY = 1, 2, 4


def _row(data: bytes, keep: Iterable[int], flags: int) -> str:
    strobes = sum(bit << index for index, bit in enumerate(keep))
    return f"{flags:x}_{strobes:0{len(data) // 4}x}_{data[::-1].hex()}"


def _rows(packet: Packet, beat_bytes: int, flags: int = 0) -> Iterator[str]:
    for end in range(beat_bytes, len(packet.data) + 1, beat_bytes):
        beat, last = slice(end - beat_bytes, end), end == len(packet.data)
        yield _row(packet.data[beat], packet.keep[beat], flags | _LAST * last)


class _Tables:
    def __init__(self, block: BlockDesign) -> None:
        self.in_bytes, self.out_bytes = block.in_bits // 8, block.out_bits // 8
        self.steps: list[str] = []
        self.sent: list[str] = []
        self.expected: list[str] = []
        self._note, self._steps_when_idle, self._sent_when_idle = "", 0, 0

    def _step(self, step: _Step, value: int = 0, offset: int = 0) -> None:
        self.steps.append(f"{step:02x}_{offset:02x}_{value:08x}  // {step.name}{self._note}")
        self._note = ""

    def add(self, verb: str, rest: str) -> None:
        if verb == "note":
            self._note = f": {rest}"
        elif verb in ("write", "read", "error"):
            *offset, value = (int(word, 16) for word in rest.split())
            self._step(_Step[verb.upper()], value, *offset)
        elif verb == "send":
            self.sent += _rows(in_beats(rest, self.in_bytes), self.in_bytes)
            self._step(_Step.SEND, len(self.sent))
        elif verb == "taken":
            self._step(_Step.TAKEN, self._sent_when_idle + int(rest, 16))
        elif verb in ("receive", "bad"):
            self._expect(rest, _BAD * (verb == "bad"))
        elif verb == "idle":
            self._step(_Step.TAKEN, len(self.sent))
            self._step(_Step.IDLE, len(self.expected))
        elif verb == "reset":
            self._step(_Step.IGNORE)  # whatever the packet that is cut off has caused
            self.steps.insert(self._steps_when_idle, self.steps.pop())
            self._step(_Step.RESET)
        if verb in ("idle", "reset"):
            self._steps_when_idle, self._sent_when_idle = len(self.steps), len(self.sent)

    def _expect(self, text: str, flags: int) -> None:
        packet = in_beats(text, self.out_bytes, noise=0)
        self.expected += _rows(packet, self.out_bytes, flags | _ANY * (not text))
        self._step(_Step.RECEIVED, len(self.expected))


def files(block: BlockDesign, top: str, script: Iterable[str]) -> dict[str, str]:
    tables = _Tables(block)
    for line in script:
        verb, _, rest = line.partition(" ")
        tables.add(verb, rest)
    rows = {"steps": tables.steps, "sent": tables.sent, "expected": tables.expected}
    values = {name: len(table) for name, table in rows.items()} | {"patience": PATIENCE}
    values |= {"in_bytes": tables.in_bytes, "out_bytes": tables.out_bytes}
    bench = Path(__file__).with_suffix(".v").read_text()
    bench = re.sub(r"@(\w+)@", lambda blank: str(({"top": top} | values)[blank[1]]), bench)
    texts = {f"{name}.hex": "\n".join(table) + "\n" for name, table in rows.items()}
    return {"testbench.v": bench, **texts}
