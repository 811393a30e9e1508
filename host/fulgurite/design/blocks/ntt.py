"""The block `ntt`; hls/ip/ntt/config.hpp draws it."""

from collections.abc import Mapping
from functools import partial

from ...layouts import ip
from ..block import Block, Core, Parameter
from ..engines import ntt as engine
from ._outlet import add_outlet

_LEAST_RAM_DEGREE = 1024


def size_of(parameters: Mapping[str, int]) -> engine.Size:
    if parameters["word_bits"] == 30 and parameters["units"] == 1:
        raise ValueError("with word_bits=30, units must be at least 2: a RAM's word holds two")
    degree = max(parameters["degree"], _LEAST_RAM_DEGREE)
    return engine.Size(parameters["word_bits"], parameters["units"], degree)


def _add_engine(core: Core, size: engine.Size) -> None:
    net, config = core.net, f"ntt::Config<{size.word_bits}, {size.bfus}, {size.max_degree}, false>"
    core.module("ntt_sequencer", "ntt/sequencer.hpp", f"ntt::Sequencer<{config}>")
    core.module("ntt_gather", "ntt/switches.hpp", f"ntt::Gather<{config}>")
    core.module("ntt_scatter", "ntt/switches.hpp", f"ntt::Scatter<{config}>")
    core.module("ntt_twiddles", "ntt/twiddles.hpp", f"ntt::Twiddles<{config}>")
    for unit in range(size.bfus):
        kind = f"ntt::Butterfly<{size.word_bits}>"
        core.module(f"ntt_butterfly{unit}", "ntt/butterfly.hpp", kind, restarts=False)
        engine.wire_butterfly(net, unit)
    engine.wire_steps(net)
    engine.add_table(net, size, core.ram)
    add_bank = partial(core.ram, depth=size.bank_rows(size.max_degree))
    for index in range(engine.POLYNOMIALS):
        name = f"ntt_polynomial{index}"
        core.module(name, "ntt/polynomial.hpp", f"ntt::Polynomial<{config}, false>")
        engine.wire_rows(net, index)
        engine.add_bank_rams(net, size, index, add_bank)
        net.tie_off(f"{name}.wipe", f"{name}.pair_read", f"{name}.pair_write")
    net.tie_off("ntt_sequencer.borrowed", "ntt_twiddles.lent", "ntt_twiddles.lent_twiddles")
    net.tie_off("ntt_gather.lent", "ntt_gather.lent_top", "ntt_gather.lent_bottom")


def _wire(core: Core) -> None:
    net, size = core.net, size_of(core.parameters)
    config = f"ip::ntt_block::Config<{size.word_bits}, {size.bfus}, {core.parameters['degree']}>"
    core.shell(in_bits=128, out_bits=128, settings={ip.MODULUS: 0, ip.ROOT: 0, ip.INVERSE: 0})
    core.module("framer", "ip/framer.hpp", "ip::Framer<128>")
    for name in ("conductor", "loader", "divider"):
        core.module(name, f"ip/ntt/{name}.hpp", f"ip::ntt_block::{name.title()}<{config}>")
    _add_engine(core, size)
    add_outlet(core, depth=32, slack=6)

    for word in range(2):
        net.wire(core.setting(ip.MODULUS, word), f"conductor.modulus[{word}]")
        net.wire(core.setting(ip.ROOT, word), f"conductor.root[{word}]")
    net.wire(core.setting(ip.INVERSE), "conductor.inverse")
    net.wire("conductor.refused", "shell.refusal.settings")
    net.wire("conductor.command", "ntt_sequencer.command")
    net.wire("ntt_sequencer.done", "conductor.done")
    net.wire("ntt_sequencer.finished.squares", "conductor.squared")
    net.wire("ntt_butterfly0.sum", "conductor.square")
    for pin in ("modulus", "tabulated", "wrong_root", "transformed"):
        net.wire(f"conductor.{pin}", f"loader.{pin}")
    for pin in ("modulus", "inverse"):
        net.wire(f"conductor.{pin}", f"divider.{pin}")

    net.stream("shell.beats", "framer.beats")
    net.stream("framer.framed", "loader.beats")
    net.wire("loader.length", "framer.length")
    net.wire("loader.loaded", "conductor.loaded")
    net.wire("framer.wrong_length", "shell.problems.length")
    net.wire("loader.out_of_range", "shell.problems.range")
    net.wire("loader.wrong_root", "shell.problems.settings")
    for index in range(engine.POLYNOMIALS):
        name = f"ntt_polynomial{index}"
        net.wire("loader.line", f"{name}.line")
        net.wire(f"loader.writes[{index}]", f"{name}.line_write")
        net.wire(f"loader.reads[{index}]", f"{name}.line_read", f"divider.reads[{index}]")
        net.wire(f"{name}.line", f"divider.lines[{index}]")
    net.wire("divider.result", "outlet.result")
    net.wire("loader.claims", "outlet.claims")
    net.wire("outlet.room", "loader.room")
    net.stream("loader.verdicts", "outlet.verdicts")


def _packets(parameters: Mapping[str, int]) -> str:
    degree, bits = parameters["degree"], parameters["word_bits"]
    slot = size_of(parameters).slot_bits
    return (
        f"A packet is a polynomial: {degree:,} little-endian uint{slot}, each below q, which is "
        f"{degree * slot // 8:,} bytes. Its result has the same form. Output *i* is the polynomial "
        "at root^(2·bitreverse(*i*) + 1). With `inverse`, it is the coefficients again, divided "
        "by N.\n\n"
        f"First write `modulus`, a prime of up to {bits} bits that is 1 modulo {2 * degree:,}, "
        "and `root`, whose Nth power is q − 1. With the smallest such root, the results are "
        "SEAL's; `fulgurite.blocks.Ntt` finds it. After any write, the block makes its twiddles "
        "again, while the first packet comes in.\n\n"
        "A wrong modulus or root sets the error `settings`, and a coefficient of q or more sets "
        "`range`. TUSER then marks the result as bad. A packet of a wrong length gives a bad "
        "result of the right length."
    )


BLOCK = Block(
    summary="Negacyclic number-theoretic transforms, forward and inverse, as in SEAL.",
    parameters={
        "degree": Parameter(4096, [1 << log for log in range(8, 15)], "N"),
        "word_bits": Parameter(30, (30, 60), "the longest prime"),
        "units": Parameter(4, (1, 2, 4, 8, 16, 32), "butterflies a clock; at 30 bits, 2 or more"),
    },
    wire=_wire,
    packets=_packets,
    checks="fulgurite.verify.blocks.ntt:CHECKS",
)
