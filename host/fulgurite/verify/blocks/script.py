"""Writes the scripts that `fulgurite.sim.player` plays, natively and in RTL alike."""

from collections.abc import Sequence

from ...layouts import ip
from ...layouts.base import Register

Bytes = bytes | Sequence[int | None]  # None is a byte that TKEEP leaves out
REFUSED = bytes(1)  # what a block answers while it lacks a key, or has a bad setting


def _spelt(packet: Bytes) -> str:
    return "".join(".." if byte is None else f"{byte:02x}" for byte in packet)


class Script:
    """Packets follow each other with no gap. A register access first waits for their results."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._results: list[str] = []
        self._busy = False

    def lines(self) -> list[str]:
        self.settle()
        return self._lines

    def note(self, text: str) -> None:
        self.settle()
        self._lines.append(f"note {text}")

    def send(self, packet: Bytes) -> None:
        """A packet that has no result."""
        self._lines.append(f"send {_spelt(packet)}")
        self._busy = True

    def exchange(self, packet: Bytes, result: bytes) -> None:
        self.send(packet)
        self._results.append(f"receive {result.hex()}")

    def spoil(self, packet: Bytes, result: bytes = b"") -> None:
        """A packet whose result TUSER marks as bad. With no `result`, any will do."""
        self.send(packet)
        self._results.append(f"bad {result.hex()}")

    def settle(self) -> None:
        if self._busy:
            self._lines += [*self._results, "idle"]
        self._results, self._busy = [], False

    def write(self, register: Register, value: int, *, after_beats: int | None = None) -> None:
        """`value` spans all of an array. With `after_beats`, it is written in mid-traffic."""
        if after_beats is None:
            self.settle()
        else:
            self._lines.append(f"taken {after_beats:x}")
        for index in range(register.count):
            word = value >> 32 * index & 0xFFFF_FFFF
            self._lines.append(f"write {register.offset + 4 * index:x} {word:x}")

    def key(self, key: bytes, during: tuple[bytes, bytes] | None = None) -> None:
        """An empty key wipes the old one. `during` is a packet, with its result, to interrupt."""
        if key:
            self.write(ip.KEY_DATA, int.from_bytes(key, "little"))
        if during:
            self._busy = True  # so that earlier writes have taken effect
            self.settle()
            self.exchange(*during)
        self.write(ip.KEY_COMMIT, len(key), after_beats=1 if during else None)

    def read(self, register: Register, value: int) -> None:
        self.settle()
        for index in range(register.count):
            word = value >> 32 * index & 0xFFFF_FFFF
            self._lines.append(f"read {register.offset + 4 * index:x} {word:x}")

    def errors(self, *names: str) -> None:
        """Expects just these bits of `errors`, and clears them."""
        bits = ip.ERRORS.pack(**dict.fromkeys(names, 1))
        self.read(ip.ERRORS, bits)
        self._lines.append(f"error {int(bits != 0)}")
        if bits:
            self.write(ip.ERRORS, bits)
            self.errors()

    def reset_during(self, packet: Bytes, beats: int) -> None:
        """Resets the block once it has taken so many beats of the packet."""
        self.settle()
        self._lines += [f"send {_spelt(packet)}", f"taken {beats:x}", "reset"]

    def start_timing(self) -> None:
        self._busy = True  # so that the settings have taken effect
        self.settle()
        self._lines.append("time")
