"""Plays a script of packets and register accesses on a streaming block, and checks the results.

A script has a step on each line, and its numbers are hexadecimal:

    note TEXT           names what follows, for messages
    write OFFSET VALUE  writes a register
    read OFFSET VALUE   expects a register to hold this
    error LEVEL         expects this on the pin `error`
    send BYTES          queues a packet, in which `..` is a byte that TKEEP leaves out
    taken BEATS         waits until the block has taken so many since it was last idle
    receive BYTES       expects the next packet
    bad BYTES           expects it with TUSER; without BYTES, whatever it holds
    idle                waits for the block to be idle, and expects no further packet
    reset               resets the block, and drops whatever is on its way in or out
    time                counts the clocks from the next beat in to the last beat out
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

PATIENCE = 200_000  # clocks in which no beat moves
_STATUS, _IDLE = 0, 1
_NOISE = 0xA5  # in the bytes that TKEEP leaves out


class MismatchError(Exception):
    """The block did not do what the script expects."""


@dataclass(frozen=True)
class Packet:
    """Whole beats."""

    data: bytes
    keep: tuple[int, ...]  # for each byte
    bad: bool = False


class Bench(Protocol):
    """A method that waits raises MismatchError when its patience ends."""

    in_bytes: int
    out_bytes: int

    def write(self, offset: int, value: int) -> None: ...
    def read(self, offset: int) -> int: ...
    def error(self) -> int: ...
    def send(self, packet: Packet) -> None: ...
    def wait_until_taken(self, beats: int) -> None: ...  # since the start, or the last reset
    def receive(self) -> Packet: ...
    def has_output(self) -> bool: ...
    def reset(self) -> None: ...
    def start_timing(self) -> None: ...
    def cycles(self) -> int: ...


def in_beats(text: str, beat_bytes: int, noise: int = _NOISE) -> Packet:
    pairs = [text[at : at + 2] for at in range(0, len(text), 2)] or [".."]
    pairs += [".."] * (-len(pairs) % beat_bytes)
    data = bytes(noise if pair == ".." else int(pair, 16) for pair in pairs)
    return Packet(data, tuple(int(pair != "..") for pair in pairs))


def contents(packet: Packet, beat_bytes: int) -> bytes:
    """Of a packet from a block, which has no holes, no empty beat and nothing past its end."""
    length = sum(packet.keep)
    if not all(packet.keep[:length]) or len(packet.keep) - length >= beat_bytes:
        raise MismatchError("TKEEP leaves out a byte before the packet's end, or a whole beat")
    if any(packet.data[length:]):
        raise MismatchError("the bytes that TKEEP leaves out are not zero")
    return packet.data[:length]


def _expect(what: str, found: int, wanted: int) -> None:
    if found != wanted:
        raise MismatchError(f"{what} is {found:#x}, not {wanted:#x}")


class _Player:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.sent = self.sent_when_idle = 0  # beats

    def step(self, verb: str, rest: str) -> None:
        bench = self.bench
        if verb == "send":
            bench.send(packet := in_beats(rest, bench.in_bytes))
            self.sent += len(packet.data) // bench.in_bytes
        elif verb in ("receive", "bad"):
            self.receive(bytes.fromhex(rest), bad=verb == "bad")
        elif verb == "write":
            bench.write(*(int(word, 16) for word in rest.split()))
        elif verb == "read":
            offset, value = (int(word, 16) for word in rest.split())
            _expect(f"the register at {offset:#x}", bench.read(offset), value)
        elif verb == "error":
            _expect("the pin `error`", bench.error(), int(rest, 16))
        elif verb == "taken":
            bench.wait_until_taken(self.sent_when_idle + int(rest, 16))
        elif verb == "idle":
            self.idle()
        elif verb == "reset":
            bench.reset()
            self.sent = self.sent_when_idle = 0
        elif verb == "time":
            bench.start_timing()
        else:
            raise MismatchError(f"there is no step called {verb!r}")

    def receive(self, wanted: bytes, bad: bool) -> None:
        packet = self.bench.receive()
        found = contents(packet, self.bench.out_bytes)
        _expect("TUSER", int(packet.bad), int(bad))
        if wanted or not bad:
            _expect("the packet's length", len(found), len(wanted))
            for index, pair in enumerate(zip(found, wanted, strict=True)):
                _expect(f"byte {index}", *pair)

    def idle(self) -> None:
        self.bench.wait_until_taken(self.sent)
        self.sent_when_idle = self.sent
        if not any(self.bench.read(_STATUS) & _IDLE for _ in range(PATIENCE // 4)):
            raise MismatchError("the block never became idle")
        if self.bench.has_output():
            raise MismatchError("the block sent a packet too many")


def play(lines: Iterable[str], bench: Bench) -> int:
    """Returns the clocks that `time` counted."""
    player, note = _Player(bench), "the start"
    for number, line in enumerate(lines, 1):
        verb, _, rest = line.strip().partition(" ")
        try:
            if verb == "note":
                note = rest
            elif verb:
                player.step(verb, rest)
        except MismatchError as error:
            raise MismatchError(f"line {number} ({note}): {error}") from None
    return bench.cycles()
