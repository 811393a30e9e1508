"""RIOT OS on the soft core: builds its programs, and connects their network to this machine's."""

from .bridge import Bridge
from .echo import EchoClient
from .link import Link
from .make import ECHO, PORT, build
from .packets import Datagram

__all__ = ["ECHO", "PORT", "Bridge", "Datagram", "EchoClient", "Link", "build"]
