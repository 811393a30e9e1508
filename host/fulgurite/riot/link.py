"""The host's end of the serial link: SLIP frames (RFC 1055) of packets or, as slipmux, of text."""

import codecs

from ..drivers.riscv import Process
from ..errors import FulguriteError, HardwareTimeoutError
from . import packets
from .packets import Datagram

_END, _ESCAPE, _ESCAPED_END, _ESCAPED_ESCAPE = b"\xc0", b"\xdb", b"\xdb\xdc", b"\xdb\xdd"
_TEXT = b"\n"  # starts a frame for the console
_KEPT = 1 << 20  # of text that nobody has taken, and of a frame that never ends
_QUOTED = 500


class Link:
    """The console and the network of a running RIOT program that has the module `slipdev_net`."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.text = ""
        """What the node has printed, and `expect` has not yet taken."""
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unended = b""
        self._received: list[Datagram] = []

    def type(self, text: str) -> None:
        """Sends text to the node's standard input."""
        self._write(_TEXT + text.encode())

    def send(self, datagram: Datagram) -> None:
        """Sends a datagram to the node."""
        self._write(packets.to_node(datagram))

    def receive(self, cycles: int = 10_000) -> list[Datagram]:
        """Lets about that many clocks pass, and returns the datagrams that have come."""
        self._read(cycles)
        received, self._received = self._received, []
        return received

    def expect(self, text: str, max_cycles: int = 10_000_000) -> str:
        """Waits until the node has printed `text`, and takes everything up to its end."""
        deadline = self.process.cycles + max_cycles
        while text not in self.text:
            if self.process.cycles > deadline:
                late = f"the node has not printed {text!r} in {max_cycles:,} cycles"
                raise HardwareTimeoutError(late + self._last_words())
            self._read(10_000)
        before, _, self.text = self.text.partition(text)
        return before + text

    def _write(self, frame: bytes) -> None:
        escaped = frame.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END)
        self.process.write(escaped + _END)

    def _read(self, cycles: int) -> None:
        was_running = self.process.running
        printed = self.process.read(cycles)
        if not (was_running or printed):
            code = self.process.wait().exit_code  # or raises its trap
            raise FulguriteError(f"the node has ended with code {code}{self._last_words()}")
        *frames, self._unended = (self._unended[-_KEPT:] + printed).split(_END)
        for escaped in frames:
            frame = escaped.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
            if frame.startswith(_TEXT):
                self.text = self.text[-_KEPT:] + self._decoder.decode(frame[1:])
            elif datagram := packets.from_node(frame):
                self._received.append(datagram)

    def _last_words(self) -> str:
        return f". It last printed:\n{self.text[-_QUOTED:]}" if self.text else ""
