"""Wires hls/ip/outlet.hpp to the end of a core."""

from ..block import Core


def add_outlet(core: Core, *, depth: int, slack: int) -> None:
    """The core wires `outlet.claims`, `.result`, `.verdicts` and `.room`."""
    core.module("outlet", "ip/outlet.hpp", f"ip::Outlet<{core.out_bits}, {depth}, {slack}>")
    core.ram("queue", width=core.out_bits + 64, depth=depth)
    core.net.wire("outlet.read", "queue.read")
    core.net.wire("outlet.write", "queue.write")
    core.net.wire("queue.data", "outlet.stored")
    core.net.stream("outlet.beats", "shell.results")
