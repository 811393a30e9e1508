"""What an engine plugs into: commands, faults, keys, the scratchpad and the DMA."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..layouts.base import Command
from ..layouts.platform import Unit
from .netlist import Netlist

Parameters = Mapping[str, int]

COMMAND = "queue.command"
CLEAR = "control.clear"  # high while no list runs: it ends a failed command and wipes round keys
IDLE = "control.idle"  # high once the list's record is written too


class Cipher(NamedTuple):
    lines: str
    results: str
    command: type[Command] | None
    engine: str


@dataclass
class Requests:
    """The pins that engines have plugged in so far. The platform is sized to them."""

    faults: list[str] = field(default_factory=list)
    reads: list[tuple[str, str]] = field(default_factory=list)  # an engine, and its request
    word_reads: int = 0
    line_reads: int = 0
    line_writer: str | None = None  # an engine
    writes: list[str] = field(default_factory=list)
    ciphers: list[Cipher] = field(default_factory=list)
    channels: list[tuple[str, str]] = field(default_factory=list)  # an engine, and a clear pin
    key_ports: int = 0
    private_bytes: int = 0


@dataclass(frozen=True)
class Socket:
    """One engine's place in an overlay. Each method allots it a port, and wires pins to that.

    A pin is `instance.member`. Wires between the engine's own modules go through `net`.
    """

    name: str
    parameters: Parameters
    net: Netlist
    unit: int | None
    folder: Path | None
    requests: Requests

    def module(
        self, name: str, header: str, cpp_type: str, clear: str | None = CLEAR, part: str = ""
    ) -> None:
        """Adds an instance of `fulgurite::<cpp_type>`, from a header in the engine's folder.

        It is held in reset while `clear` is high: by default, whenever no list runs. The modules
        of a `part` can be synthesised on their own, as `<engine>.<part>`.
        """
        header = posixpath.normpath(f"{self.folder or self.name}/{header}")
        self.net.module(name, header, cpp_type, group=self._group(part), clear=clear)

    def ram(
        self, name: str, *, width: int, depth: int, part: str = "", ultra: bool = False
    ) -> None:
        """Adds a block RAM with the pins `read`, `write` and `data`; see hls/common/ram.hpp.

        With `ultra` it is UltraRAM, which behaves the same, and which the board must have.
        """
        self.net.ram(name, width=width, depth=depth, group=self._group(part), ultra=ultra)

    def commands(self, *sinks: str) -> None:
        """Shows the queue's commands to `Dispatch` pins."""
        for sink in sinks:
            if self.unit is None or self.unit < Unit.FIRST_ADDED:
                self.net.wire(COMMAND, sink)
            else:
                self.net.wire(f"queue.added[{self.unit - Unit.FIRST_ADDED}]", f"{sink}.valid")
                self.net.wire(f"{COMMAND}.words", f"{sink}.words")

    def done(self, source: str) -> None:
        """Takes the `Bit` that is high for one clock at the end of each command."""
        self.net.wire(source, f"queue.done[{self.unit}]")

    def fault(self, source: str) -> None:
        """Lets a `FaultCode` stop the list."""
        self.net.wire(source, f"control.faults[{len(self.requests.faults)}]")
        self.requests.faults.append(source)

    def key(self, index: str) -> str:
        """Takes a `KeySlotIndex`, and returns the `Key` pin that shows that slot a clock later."""
        port = self.requests.key_ports
        self.requests.key_ports += 1
        self.net.wire(index, f"keys.index[{port}]")
        return f"keys.key[{port}]"

    def scratchpad_read(self, request: str, word: str) -> None:
        """Takes a `WordRead`, and gives its 64 bits to `word` three clocks later."""
        port = self.requests.word_reads
        self.requests.word_reads += 1
        self.requests.reads.append((self.name, request))
        self.net.wire(request, f"scratchpad.read[{port}]")
        self.net.wire(f"scratchpad.word[{port}]", word)

    def scratchpad_write(self, source: str) -> None:
        """Takes a `WordWrite`."""
        self.requests.writes.append(source)

    def scratchpad_lines(self, reads: Mapping[str, str], write: str) -> None:
        """Takes a `LineWrite`, and each `LineRead` with the pin for its 128 bits.

        Only one engine of an overlay can. The scratchpad gets banks enough for those reads.
        """
        if self.requests.line_writer:
            raise ValueError(
                "only one engine of an overlay can use the scratchpad by lines, but "
                f"{self.requests.line_writer} and {self.name} both do"
            )
        self.requests.line_reads, self.requests.line_writer = len(reads), self.name
        self.net.wire(write, "scratchpad.line_write")
        for port, (request, line) in enumerate(reads.items()):
            self.requests.reads.append((self.name, request))
            self.net.wire(request, f"scratchpad.line_read[{port}]")
            self.net.wire(f"scratchpad.line[{port}]", line)

    def private_ram(self, size: int, sink: str) -> None:
        """Shows a `PrivateWrite` pin the DMA's writes from 1 MiB on, and wipes of `size` bytes."""
        self.requests.private_bytes = max(self.requests.private_bytes, size)
        self.net.wire("scratchpad.private_write", sink)

    def cipher(self, lines: str, results: str, command: type[Command] | None = None) -> None:
        """Puts two streams between the DMA's reader and writer, for that transfer or all others."""
        self.requests.ciphers.append(Cipher(lines, results, command, self.name))

    def intercept(self, command: type[Command], sink: str, source: str) -> None:
        """Puts two streams in front of an earlier engine's `cipher` for that transfer."""
        for index, cipher in enumerate(self.requests.ciphers):
            if cipher.command is command:
                self.net.stream(source, cipher.lines)
                self.requests.ciphers[index] = cipher._replace(lines=sink)
                return
        self.net.tie_off(sink, f"{source}_ready")

    def dma_channel(self, clear: str) -> None:
        """Adds `<name>_reader` and `<name>_writer`, which take Copy commands from the engine."""
        self.requests.channels.append((self.name, clear))

    def _group(self, part: str) -> str:
        return f"{self.name}.{part}" if part else self.name
