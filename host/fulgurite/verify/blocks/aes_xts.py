"""Sectors for the block `aes-xts`, with results from OpenSSL."""

from collections.abc import Mapping
from random import Random

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from ...layouts import ip
from . import BlockChecks, Rate
from .script import REFUSED, Script


class Disk:
    """A script, and the settings that the block has at its end."""

    def __init__(self, dice: Random) -> None:
        self.script, self._dice = Script(), dice
        self._key, self._decrypt = b"", False
        self._size, self._sectors, self._step, self._first, self._number = 4096, 1, 1, 0, 0

    def set_key(self, key: bytes, during: tuple[bytes, bytes] | None = None) -> None:
        self.script.key(key, during)
        self._key, self._number = key, self._first

    def set_up(
        self, size: int, *, decrypt: bool = False, sectors: int = 1, step: int = 1, first: int = 0
    ) -> None:
        self.script.write(ip.DIRECTION, decrypt)
        self.script.write(ip.SECTOR_BYTES, size)
        self.script.write(ip.PACKET_SECTORS, sectors)
        self.script.write(ip.SECTOR_STEP, step)
        self.script.write(ip.FIRST_SECTOR, first)
        self._size, self._sectors, self._step, self._decrypt = size, sectors, step, decrypt
        self._number = self._first = first

    def result(self, packet: bytes) -> bytes:
        """Uses up the packet's numbers."""
        whole, result = packet.ljust(self._size * self._sectors, b"\0"), bytearray()
        for at in range(0, self._size * self._sectors, self._size):
            tweak = (self._number % 2**128).to_bytes(16, "little")
            cipher = Cipher(algorithms.AES(self._key), modes.XTS(tweak))
            context = cipher.decryptor() if self._decrypt else cipher.encryptor()
            result += context.update(whole[at : at + self._size])
            self._number += self._step
        return bytes(result)

    def exchange(self, packets: int) -> None:
        for _ in range(packets):
            packet = self._dice.randbytes(self._size * self._sectors)
            self.script.exchange(packet, self.result(packet))

    def wrong_length(self, length: int) -> None:
        packet = self._dice.randbytes(length)
        self.script.spoil(packet, self.result(packet))


def _refusals(disk: Disk, dice: Random) -> None:
    script = disk.script
    script.note("a setting out of range")
    disk.set_up(15)
    script.spoil(dice.randbytes(15), REFUSED)
    script.errors("settings")
    script.note("a key whose halves are equal, and a wiped key")
    disk.set_up(32)
    for key in (2 * dice.randbytes(16), b""):
        disk.set_key(key)
        script.spoil(dice.randbytes(32), REFUSED)
        script.errors("key")


def _script(_parameters: Mapping[str, int], dice: Random) -> Script:
    disk = Disk(dice)
    script = disk.script
    script.note("no register shows a key")
    script.write(ip.KEY_DATA, 2**512 - 1)
    script.read(ip.KEY_DATA, 0)

    script.note("sectors back to back, whose numbers pass 2^64")
    disk.set_key(dice.randbytes(64))
    disk.set_up(512, step=8, first=2**64 - 8)
    disk.exchange(3)
    script.note("a new key in mid-packet waits for the next")
    disk.set_key(dice.randbytes(32), during=(packet := dice.randbytes(512), disk.result(packet)))
    disk.exchange(1)
    script.note("several sectors in a packet, decrypted")
    disk.set_up(48, decrypt=True, sectors=3, first=dice.getrandbits(128))
    disk.exchange(2)
    for decrypt in (False, True):
        script.note("ciphertext stealing")
        disk.set_up(dice.randrange(1, 4) * 16 + dice.randrange(1, 16), decrypt=decrypt)
        disk.exchange(3)
    script.errors()

    script.note("short and long packets, each before a right one")
    disk.set_up(64)
    for length in (0, 17, 63, 65, 128):
        disk.wrong_length(length)
        disk.exchange(1)
    script.errors("length")
    script.read(ip.BAD_PACKETS, 5)
    _refusals(disk, dice)

    script.note("a reset in mid-packet, which wipes the key")
    disk.set_key(dice.randbytes(64))
    disk.set_up(1024)
    script.reset_during(dice.randbytes(1024), beats=40)
    script.spoil(dice.randbytes(64), REFUSED)
    script.errors("key")
    script.read(ip.SECTOR_BYTES, 4096)
    disk.set_key(dice.randbytes(64))
    disk.set_up(256)
    disk.exchange(2)
    script.errors()
    return script


def _rates(_parameters: Mapping[str, int], dice: Random) -> list[Rate]:
    rates = []
    for title, size, count, decrypt in (
        ("4 KiB sectors, encrypted", 4096, 8, False),
        ("4 KiB sectors, decrypted", 4096, 8, True),
        ("512-byte sectors, encrypted", 512, 32, False),
    ):
        disk = Disk(dice)
        disk.set_key(dice.randbytes(64))
        disk.set_up(size, decrypt=decrypt)
        disk.exchange(1)  # by its end the key is expanded
        disk.script.start_timing()
        disk.exchange(count)
        work, target = f"XTS-256, {count} × {title}", 15 if size == 4096 else None
        rates.append(Rate(work, disk.script, count * size, "bytes a cycle", target))
    return rates


CHECKS = BlockChecks(script=_script, rates=_rates)
