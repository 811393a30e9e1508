"""Packets for the block `aes-gcm`, with results from OpenSSL."""

from collections.abc import Mapping
from random import Random

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from ...layouts import ip
from . import BlockChecks, Rate
from .script import REFUSED, Script


def framed(nonce: bytes, associated: bytes, text: bytes) -> bytes:
    header = nonce + len(associated).to_bytes(4, "little")
    return header + associated + bytes(-len(associated) % 16) + text


def failed(packet: bytes, error: str) -> bytes:
    """The result of a packet that fails."""
    return packet[:14].ljust(14, b"\0") + bytes([ip.ERRORS.pack(**{error: 1}), 0])


class Link:
    """A script, and the key and the direction that the block has at its end."""

    def __init__(self, dice: Random, key_bytes: int, decrypt: bool) -> None:
        self.script, self._dice = Script(), dice
        self.new_key(key_bytes)
        self.turn(decrypt)

    def new_key(self, key_bytes: int, during: tuple[bytes, bytes] | None = None) -> None:
        self._key = self._dice.randbytes(key_bytes)
        self.script.key(self._key, during)

    def turn(self, decrypt: bool) -> None:
        self.script.write(ip.DIRECTION, decrypt)
        self._decrypt = decrypt

    def pair(self, associated_bytes: int, text_bytes: int) -> tuple[bytes, bytes]:
        """A packet and its result."""
        nonce, associated, text = map(self._dice.randbytes, (12, associated_bytes, text_bytes))
        sealed = AESGCM(self._key).encrypt(nonce, text, associated)
        plain, sealed = framed(nonce, associated, text), framed(nonce, associated, sealed)
        return (sealed, plain) if self._decrypt else (plain, sealed)

    def exchange(self, associated_bytes: int, text_bytes: int) -> None:
        self.script.exchange(*self.pair(associated_bytes, text_bytes))

    def fail(self, packet: bytes, error: str) -> None:
        self.script.spoil(packet, failed(packet, error))


def _wrong_packets(link: Link, dice: Random, longest: int) -> None:
    script = link.script
    script.note("a changed nonce, associated data, text or tag, each before a right packet")
    shape = (5, min(21, longest - 16)) if longest > 16 else (16, 0)  # no filling before the tag
    for at in (0, 16, -17, -1):
        forged = bytearray(link.pair(*shape)[0])
        forged[at] ^= 1 << dice.randrange(8)
        link.fail(bytes(forged), "tag")
        link.exchange(0, 16)
    script.errors("tag")

    script.note("packets that end in the header, the associated data or the tag, and a long one")
    whole = link.pair(16, 0)[0]
    for packet in (whole[:9], whole[:16], whole[:30], whole[:47], link.pair(0, longest + 1)[0]):
        link.fail(packet, "length")
        link.exchange(0, 9)
    script.errors("length")


def _script(parameters: Mapping[str, int], dice: Random) -> Script:
    longest = parameters["longest_bytes"]
    link = Link(dice, 32, decrypt=False)
    script = link.script
    shapes = [(0, 0), (0, 1), (16, 0), (13, 16), (0, 31), (20, 48), (0, dice.randrange(300))]
    shapes = [(extra, text) for extra, text in shapes if extra + -extra % 16 + text <= longest]
    for key_bytes, decrypt in ((32, False), (24, False), (16, True)):
        script.note(f"packets back to back, {'de' if decrypt else 'en'}crypted")
        link.new_key(key_bytes)
        link.turn(decrypt)
        for shape in shapes:
            link.exchange(*shape)
    script.note("a new key in mid-packet waits for the next")
    link.new_key(32, during=link.pair(0, min(longest, 500)))
    link.exchange(0, 16)
    script.errors()
    script.read(ip.KEY_DATA, 0)
    _wrong_packets(link, dice, longest)

    script.note("a reset in mid-packet, which wipes the key")
    script.reset_during(link.pair(0, 800)[0], beats=30)
    script.spoil(link.pair(0, 40)[0], REFUSED)
    script.errors("key")
    link.new_key(16)
    link.turn(decrypt=False)
    link.exchange(0, min(longest, 100))
    script.errors()
    return script


def _rates(parameters: Mapping[str, int], dice: Random) -> list[Rate]:
    rates, count = [], 16
    for wanted, decrypt, target in ((1500, False, 12), (1500, True, 12), (64, True, None)):
        size = min(wanted, parameters["longest_bytes"])
        link = Link(dice, 32, decrypt)
        link.exchange(0, 0)  # by its end the key is expanded
        link.script.start_timing()
        for _ in range(count):
            link.exchange(0, size)
        title = f"AES-256, {count} × {size:,}-byte packets, {'de' if decrypt else 'en'}crypted"
        rates.append(Rate(title, link.script, count * size, "bytes a cycle", target))
    return rates


CHECKS = BlockChecks(script=_script, rates=_rates)
