"""The client of the encrypted echo. docs/reference/riot.md has its format."""

import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from cryptography.exceptions import InvalidTag as Forged
from cryptography.hazmat.primitives.ciphers.aead import AESCCM

from ..errors import InvalidTag

ECHO_PORT = 7
LONGEST_MESSAGE = 1024

_NUMBER_BYTES = 12
_REQUEST, _REPLY = b"\0", b"\1"


class Sealer:
    """Each request has 96 random bits, so no restart, fork or second client repeats a nonce."""

    def __init__(self, key: bytes, random: Callable[[int], bytes] = secrets.token_bytes) -> None:
        if not isinstance(key, bytes | bytearray):
            raise TypeError(f"the key must be bytes, not {type(key).__name__}")
        if len(key) not in (16, 24, 32):
            raise ValueError(f"the key must have 16, 24 or 32 bytes, not {len(key)}")
        self._ccm, self._random = AESCCM(bytes(key)), random

    def request(self, message: bytes) -> bytes:
        message = memoryview(message).tobytes()
        if not 1 <= len(message) <= LONGEST_MESSAGE:
            raise ValueError(f"a message has 1 to {LONGEST_MESSAGE:,} bytes, not {len(message):,}")
        number = self._random(_NUMBER_BYTES)
        return number + self._ccm.encrypt(_REQUEST + number, message, None)

    def answers(self, request: bytes, reply: bytes) -> bool:
        return reply[:_NUMBER_BYTES] == request[:_NUMBER_BYTES]

    def open(self, request: bytes, reply: bytes) -> bytes:
        try:
            return self._ccm.decrypt(_REPLY + request[:_NUMBER_BYTES], reply[_NUMBER_BYTES:], None)
        except Forged:
            raise InvalidTag("the reply was changed, or is not the node's") from None


class EchoClient:
    """Talks to the encrypted echo at `address`, such as a `Bridge`'s, under an AES key."""

    def __init__(self, address: tuple[str, int], key: bytes, timeout: float = 30) -> None:
        if not 0 < timeout <= 86_400:
            raise ValueError(
                f"timeout must be above 0 and at most a day, in seconds, not {timeout}"
            )
        self._address, self._sealer, self._timeout = address, Sealer(key), timeout

    def echo(self, message: bytes) -> bytes:
        """Returns the node's answer.

        It raises `InvalidTag` for a forged one, `TimeoutError` for none, and
        `ConnectionRefusedError` if nothing listens at the address.
        """
        request = self._sealer.request(message)
        deadline = time.monotonic() + self._timeout
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as server, suppress(TimeoutError):
            server.connect(self._address)
            server.send(request)
            while (left := deadline - time.monotonic()) > 0:
                server.settimeout(left)
                reply = server.recv(len(request) + 1)
                if self._sealer.answers(request, reply):
                    return self._sealer.open(request, reply)
        raise TimeoutError(
            f"no answer from port {self._address[1]} in {self._timeout:g} s; the node ignores a "
            "message under another key"
        )
