"""The NTT engine's modules and wiring; hls/ntt/config.hpp draws them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ...layouts.ntt import Sweep, Tabulate, Transform
from ..engine import ClockCheck, Cost, Engine
from ..netlist import Netlist
from ..platform import ROW_BYTES
from ..socket import CLEAR, Parameters, Socket

POLYNOMIALS = 2
_BANKS = 2
_QUEUE_LINES = 64
_CHOICES = {
    "word_bits": (30, 60),
    "bfus": (1, 2, 4, 8, 16, 32),
    "max_degree": (1024, 2048, 4096, 8192, 16384),
}
_IDLE = "ntt_sequencer.idle"
_REAL_PRODUCTS = 4  # in a complex one
_FIXED_BITS = 60
_MULTIPLIER_DSPS = {30: 8, 60: 24}  # by word_bits
_FOURIER_SINKS = (
    *(f"ntt_polynomial{i}.pair_{side}" for i in range(POLYNOMIALS) for side in ("read", "write")),
    *("ntt_sweeper.pair", "ntt_sweeper.outcome", "ntt_sequencer.borrowed"),
    *("ntt_gather.lent", "ntt_gather.lent_top", "ntt_gather.lent_bottom"),
    *("ntt_twiddles.lent", "ntt_twiddles.lent_twiddles"),
)


@dataclass(frozen=True)
class Size:
    """The twin of ntt::Config."""

    word_bits: int
    bfus: int
    max_degree: int
    encoder: bool = False  # whether it is asked for

    @classmethod
    def of(cls, parameters: Parameters) -> "Size":
        for name, choices in _CHOICES.items():
            if parameters[name] not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {parameters[name]}")
        if (encoder := parameters.get("encoder", 0)) not in (0, 1):
            raise ValueError(f"encoder must be 0 or 1, not {encoder}")
        return cls(**{name: parameters[name] for name in _CHOICES}, encoder=bool(encoder))

    @property
    def lent_units(self) -> int:
        """The butterflies whose multipliers the FFT borrows."""
        return _REAL_PRODUCTS * (1 if self.word_bits == _FIXED_BITS else 3)

    @property
    def encodes(self) -> bool:
        return self.encoder and self.bfus >= self.lent_units

    @property
    def slot_bits(self) -> int:
        return 32 if self.word_bits <= 32 and self.bfus > 1 else 64

    @property
    def row_words(self) -> int:
        return self.bfus * self.slot_bits // 64

    def bank_rows(self, degree: int) -> int:
        return degree // self.bfus // _BANKS

    def message_rows(self, degree: int) -> int:
        """Up to the end of the message, which follows polynomial 0 or takes its place."""
        return self.bank_rows(min(2 * degree, self.max_degree)) * _FIXED_BITS // self.word_bits


def _wire(socket: Socket) -> None:
    net, size = socket.net, Size.of(socket.parameters)
    encodes = str(size.encodes).lower()
    config = f"ntt::Config<{size.word_bits}, {size.bfus}, {size.max_degree}, {encodes}>"

    def module(name: str, header: str, kind: str, clear: str, argument: object = config) -> None:
        part = _part(size, name)
        socket.module(f"ntt_{name}", f"{header}.hpp", f"ntt::{kind}<{argument}>", clear, part)

    module("sequencer", "sequencer", "Sequencer", CLEAR)
    module("gather", "switches", "Gather", _IDLE)
    module("scatter", "switches", "Scatter", _IDLE)
    module("twiddles", "twiddles", "Twiddles", _IDLE)
    module("sweeper", "sweeper", "Sweeper", CLEAR)
    for unit in range(size.bfus):
        if unit < _whole_units(size):
            socket.module(f"ntt_butterfly{unit}", "butterfly.hpp", "ntt::WholeButterfly", _IDLE)
        else:
            module(f"butterfly{unit}", "butterfly", "Butterfly", _IDLE, size.word_bits)
        wire_butterfly(net, unit)
    for lane in range(128 // size.slot_bits):
        module(f"lane{lane}", "lane", "Lane", "ntt_sweeper.idle", size.word_bits)
        _wire_lane(net, lane)
    for index in range(POLYNOMIALS):
        holds_message = encodes if index == 0 else "false"
        module(
            f"polynomial{index}", "polynomial", "Polynomial", CLEAR, f"{config}, {holds_message}"
        )
        _add_banks(socket, size, index)
    _wire_sequencer(socket)
    add_table(net, size, socket.ram)
    _wire_sweeper(socket)
    if size.encodes:
        module("fourier", "fourier", "Fourier", "ntt_sweeper.message_idle")
        _wire_fourier(net, size)
    net.tie_off(*_FOURIER_SINKS)


def _part(size: Size, module: str) -> str:
    """With the units that it borrows, the encoder outgrows the clock check's device."""
    return "encoder" if size.encodes and module in ("sweeper", "fourier", "polynomial0") else ""


def _whole_units(size: Size) -> int:
    """Those that show both halves of a product."""
    return _REAL_PRODUCTS if size.encodes and size.word_bits < _FIXED_BITS else 0


def _wire_fourier(net: Netlist, size: Size) -> None:
    for pin in ("task", "turn", "twiddle", "put"):
        net.wire(f"ntt_sweeper.coder.{pin}", f"ntt_fourier.{pin}")
    net.wire("ntt_sweeper.coder.read", "ntt_polynomial0.pair_read")
    net.wire("ntt_sweeper.coder.read.pair", "ntt_fourier.place")
    net.wire("ntt_polynomial0.pair", "ntt_fourier.pair", "ntt_sweeper.pair")
    net.wire("ntt_fourier.write", "ntt_polynomial0.pair_write")
    net.wire("ntt_fourier.outcome", "ntt_sweeper.outcome")

    net.wire("ntt_sweeper.borrows", "ntt_sequencer.borrowed")
    net.wire("ntt_sequencer.lent", "ntt_gather.lent", "ntt_twiddles.lent")
    net.wire("ntt_fourier.top", "ntt_gather.lent_top")
    net.wire("ntt_fourier.bottom", "ntt_gather.lent_bottom")
    net.wire("ntt_fourier.twiddles", "ntt_twiddles.lent_twiddles")
    for unit in range(size.lent_units):
        result = "difference" if unit < 2 * _REAL_PRODUCTS else "sum"
        net.wire(f"ntt_butterfly{unit}.{result}", f"ntt_fourier.products[{unit}]")
    for unit in range(_whole_units(size)):
        net.wire(f"ntt_butterfly{unit}.low", f"ntt_fourier.lows[{unit}]")
    net.tie_off("ntt_fourier.lows")


def _wire_sequencer(socket: Socket) -> None:
    socket.commands("ntt_sequencer.command")
    socket.done("ntt_sequencer.done")
    socket.fault("ntt_sequencer.fault")
    wire_steps(socket.net)


def wire_steps(net: Netlist) -> None:
    for pin in ("polynomial", "inverse"):
        net.wire(f"ntt_sequencer.job.{pin}", f"ntt_gather.{pin}", f"ntt_scatter.{pin}")
    net.wire("ntt_sequencer.factor", "ntt_gather.factor", "ntt_twiddles.factor")
    net.wire("ntt_sequencer.fetched", "ntt_gather.step", "ntt_twiddles.fetched")
    net.wire("ntt_sequencer.finished", "ntt_scatter.step", "ntt_twiddles.finished")
    net.wire("ntt_butterfly0.sum", "ntt_sequencer.first_sum")


def wire_butterfly(net: Netlist, unit: int) -> None:
    name = f"ntt_butterfly{unit}"
    for pin in ("modulus", "inverse"):
        net.wire(f"ntt_sequencer.job.{pin}", f"{name}.{pin}")
    for pin in ("top", "bottom"):
        net.wire(f"ntt_gather.{pin}[{unit}]", f"{name}.{pin}")
    net.wire(f"ntt_twiddles.twiddles[{unit}]", f"{name}.twiddle")
    net.wire(f"{name}.sum", f"ntt_scatter.sums[{unit}]", f"ntt_twiddles.sums[{unit}]")
    net.wire(f"{name}.difference", f"ntt_scatter.differences[{unit}]")


def add_table(net: Netlist, size: Size, add_ram: Callable[..., None]) -> None:
    for word in range(size.row_words):
        ram = f"ntt_table{word}"
        add_ram(ram, width=64, depth=size.max_degree // size.bfus)
        net.wire("ntt_twiddles.read", f"{ram}.read")
        net.wire(f"ntt_twiddles.write[{word}]", f"{ram}.write")
        net.wire(f"{ram}.data", f"ntt_twiddles.data[{word}]")


def _add_banks(socket: Socket, size: Size, index: int) -> None:
    net, name, rows = socket.net, f"ntt_polynomial{index}", size.bank_rows(size.max_degree)
    if size.encodes and index == 0:
        rows = size.message_rows(size.max_degree)
    wire_rows(net, index)
    net.wire(f"ntt_sweeper.reads[{index}]", f"{name}.line_read")
    net.wire(f"ntt_sweeper.writes[{index}]", f"{name}.line_write")
    socket.private_ram(rows * ROW_BYTES, f"{name}.wipe")  # so that a wipe visits each row
    add_ram = partial(socket.ram, depth=rows, part=_part(size, f"polynomial{index}"))
    add_bank_rams(net, size, index, add_ram)


def wire_rows(net: Netlist, index: int) -> None:
    name = f"ntt_polynomial{index}"
    net.wire(f"ntt_sequencer.reads[{index}]", f"{name}.row_read")
    net.wire(f"ntt_scatter.writes[{index}]", f"{name}.row_write")
    net.wire("ntt_scatter.banks", f"{name}.rows")


def add_bank_rams(net: Netlist, size: Size, index: int, add_ram: Callable[..., None]) -> None:
    name = f"ntt_polynomial{index}"
    for bank in range(_BANKS):
        for word in range(size.row_words):
            ram, place = f"{name}_bank{bank}_{word}", f"[{bank}][{word}]"
            add_ram(ram, width=64)
            net.wire(f"{name}.read[{bank}]", f"{ram}.read")
            net.wire(f"{name}.write{place}", f"{ram}.write")
            net.wire(f"{ram}.data", f"{name}.data{place}", f"ntt_gather.data[{index}]{place}")


def _wire_lane(net: Netlist, lane: int) -> None:
    name = f"ntt_lane{lane}"
    net.wire("ntt_sweeper.recipe", f"{name}.recipe")
    net.wire(f"ntt_sweeper.line[{lane}]", f"{name}.line")
    net.wire(f"ntt_sweeper.draws[{lane}]", f"{name}.draw")
    net.wire(f"{name}.result", f"ntt_sweeper.lanes[{lane}]")
    for index in range(POLYNOMIALS):
        net.wire(f"ntt_polynomial{index}.line[{lane}]", f"{name}.polynomials[{index}]")
        net.wire(f"{name}.kept", f"ntt_polynomial{index}.line[{lane}]")


def _wire_sweeper(socket: Socket) -> None:
    net = socket.net
    socket.commands("ntt_sweeper.command")
    socket.fault("ntt_sweeper.fault")
    socket.cipher("ntt_sweeper.lines", "ntt_sweeper.results", Sweep)
    socket.scratchpad_read("ntt_sweeper.noise_read", "ntt_sweeper.draws")
    socket.ram("ntt_queue", width=128, depth=_QUEUE_LINES)
    net.wire("ntt_sweeper.queue_read", "ntt_queue.read")
    net.wire("ntt_sweeper.queue_write", "ntt_queue.write")
    net.wire("ntt_queue.data", "ntt_sweeper.queue_data")


def _cost(parameters: Parameters) -> Cost:
    size = Size.of(parameters)
    multipliers = size.bfus + 128 // size.slot_bits  # one in each butterfly, and in each lane
    return Cost(
        lut=1000 + 35 * size.word_bits * multipliers + 4000 * size.encodes,
        dsp=_MULTIPLIER_DSPS[size.word_bits] * multipliers,
        ram_share=size.word_bits / size.slot_bits * 8 / 9,  # a block has a ninth bit to each byte
    )


ENGINE = Engine(
    wire=_wire,
    commands=(Tabulate, Transform, Sweep),
    driver="fulgurite.drivers.ntt:NttDriver",
    checks="fulgurite.verify.engines.ntt:CHECKS",
    benchmarks="fulgurite.benchmarks.ntt:BENCHMARKS",
    parameters={"word_bits": 60, "bfus": 4, "max_degree": 8192, "encoder": 0},
    cost=_cost,
    # The longest paths are in the multipliers and adders, which every unit has.
    clock_checks=(
        ClockCheck("ntt", "ntt", {"bfus": 1, "max_degree": 1024}),
        ClockCheck(
            "ntt, the encoder",
            "ntt.encoder",
            {"bfus": 4, "max_degree": 1024, "word_bits": 60, "encoder": 1},
        ),
    ),
)
