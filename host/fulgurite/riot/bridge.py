"""A UDP socket on the loopback address that stands for one port of the node."""

import socket
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from ..drivers.checks import integer_within
from .link import Link
from .packets import LONGEST_PAYLOAD, Datagram

_LOOPBACK = "127.0.0.1"
_MOST_AT_ONCE = 4  # RIOT's queues hold eight packets


class Bridge:
    """Within `with`, a thread passes datagrams between `address` and the node's `node_port`.

    It then owns the link. Only this machine can reach it, and the node reaches only those who have
    written to it. `port` is the socket's; 0 takes a free one. What stops the thread, such as a
    trap, is raised at the block's end.
    """

    def __init__(self, link: Link, node_port: int = 7, port: int = 0) -> None:
        self._link = link
        self._node_port = integer_within(node_port, "node_port", 1, 65_535)
        self.address = _LOOPBACK, integer_within(port, "port", 0, 65_535)
        """Where clients send to."""
        self._clients: dict[int, tuple[str, int]] = {}  # by their port, which the node sees
        self._stopping = threading.Event()

    def __enter__(self) -> "Bridge":
        listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            listener.bind(self.address)
        except OSError as error:
            listener.close()
            raise OSError(error.errno, f"port {self.address[1]}: {error.strerror}") from None
        listener.setblocking(False)
        self.address = listener.getsockname()
        self._stopping.clear()
        self._thread = ThreadPoolExecutor(1, "fulgurite-bridge")
        self._work: Future[None] = self._thread.submit(self._serve, listener)
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.shutdown()
        self._work.result()

    def _serve(self, listener: socket.socket) -> None:
        with listener:
            while not self._stopping.is_set():
                self._pass_in(listener)
                for payload, node_port, host_port in self._link.receive():
                    if node_port == self._node_port and host_port in self._clients:
                        with suppress(BlockingIOError):  # UDP may lose it
                            listener.sendto(payload, self._clients[host_port])

    def _pass_in(self, listener: socket.socket) -> None:
        """While the node is behind, datagrams wait in the socket, whose buffer is bounded."""
        with suppress(BlockingIOError):
            for _ in range(0 if self._link.process.unsent else _MOST_AT_ONCE):
                payload, client = listener.recvfrom(LONGEST_PAYLOAD + 1)
                if len(payload) <= LONGEST_PAYLOAD and client[1]:
                    self._clients[client[1]] = client
                    self._link.send(Datagram(payload, self._node_port, client[1]))
