"""DEFLATE that zlib unpacks, as an engine from outside the package. ports.hpp draws it."""

from itertools import product

from fulgurite.design import Cost, Engine, Socket

from .layout import Compress

_WINDOW_BANK_WORDS = 1024
# The byte of a pair at which a key starts, its bytes, and the bits of its hash. The short key finds
# most matches. The long one finds a log's long ones, which the short key's latest place would hide.
_KEYS = (1, 4, 13), (0, 8, 12)
_STORED = "deflate_reader.pair.bytes", "deflate_reader.shifted"  # for even and for odd distances


def _add_ram(socket: Socket, owner: str, kind: str, depth: int, bank: int | None = None) -> None:
    name, index = (kind, "") if bank is None else (f"{kind}{bank}", f"[{bank}]")
    socket.ram(ram := f"{owner}_{name}", width=64, depth=depth)
    socket.net.wire(f"{owner}.{kind}_read{index}", f"{ram}.read")
    socket.net.wire(f"{owner}.{kind}_write{index}", f"{ram}.write")
    socket.net.wire(f"{ram}.data", f"{owner}.{kind}_data{index}")


def _add_matchers(socket: Socket) -> None:
    for index, ((start, size, hash_bits), stored) in enumerate(product(_KEYS, _STORED)):
        name = f"deflate_matcher{index}"
        socket.module(name, "matcher.hpp", f"deflate::Matcher<{start}, {size}, {hash_bits}>")
        _add_ram(socket, name, "table", (1 << hash_bits) // 4)
        for bank in range(2):
            _add_ram(socket, name, "window", _WINDOW_BANK_WORDS, bank)
        socket.net.wire("deflate_reader.pair", f"{name}.pair")
        socket.net.wire(stored, f"{name}.stored")
        socket.net.wire(f"{name}.match", f"deflate_parser.matches[{index}]")


def _wire(socket: Socket) -> None:
    scratchpad_bytes = socket.parameters["scratchpad_kib"] << 10
    socket.module("deflate_framer", "framer.hpp", f"deflate::Framer<{scratchpad_bytes}>")
    for name in ("reader", "parser", "coder"):
        socket.module(f"deflate_{name}", f"{name}.hpp", f"deflate::{name.capitalize()}")
    _add_matchers(socket)

    socket.commands("deflate_framer.command")
    socket.done("deflate_framer.done")
    socket.fault("deflate_framer.fault")
    socket.scratchpad_read("deflate_reader.read", "deflate_reader.word")
    socket.scratchpad_write("deflate_framer.write")
    for source, pin, sink in (
        ("framer", "scan", "reader"),
        ("matcher0", "pair", "parser"),
        ("parser", "tokens", "coder"),
        ("coder", "coded", "framer"),
        ("reader", "copied", "framer"),
        ("reader", "pair", "framer"),
    ):
        socket.net.wire(f"deflate_{source}.{pin}", f"deflate_{sink}.{pin}")


ENGINE = Engine(
    wire=_wire,
    commands=(Compress,),
    cost=lambda _: Cost(lut=3600),
    driver=f"{__name__}.driver:DeflateDriver",
    checks=f"{__name__}.checks:CHECKS",
    benchmarks=f"{__name__}.benchmarks:BENCHMARKS",
)
