"""Whether a design can fit its board, known before any tool has run."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from .engine import Cost
from .netlist import Ram
from .overlays import Design, resized
from .platform import GROUP

TITLES = {"lut": "LUTs", "ff": "flip-flops", "bram36": "BRAM36", "uram": "URAM", "dsp": "DSPs"}
# Of an estimate of LUTs. It leaves room for the estimate's error, and for Vivado's tighter packing.
SURE_SHARE_OF_LUTS = 0.7

_ROWS_IN_LUTS = 64  # a RAM this shallow takes no block; one twice as deep need not
_BLOCK_ROWS, _ULTRA_ROWS, _BLOCK_BITS = 512, 4096, 64
_STEPS = 16

Luts = Callable[[Design], Mapping[str, float]]  # by engine


@dataclass(frozen=True)
class Use:
    """Of one resource."""

    by_engine: Mapping[str, float]
    least: float  # whatever the tool
    room: int

    @property
    def expected(self) -> float:
        return sum(self.by_engine.values())

    @property
    def is_over(self) -> bool:
        return self.expected > self.room

    @property
    def cannot_fit(self) -> bool:
        return self.least > self.room


def costs(design: Design) -> dict[str, Cost]:
    """Of the engines that declare one."""
    declared = design.declarations.items()
    return {name: engine.cost(design.parameters) for name, engine in declared if engine.cost}


def _blocks(ram: Ram) -> float:
    if ram.ultra:
        return math.ceil(ram.width / _BLOCK_BITS) * math.ceil(ram.depth / _ULTRA_ROWS)
    if ram.depth <= _ROWS_IN_LUTS:
        return 0
    return math.ceil(2 * ram.width * max(ram.depth, _BLOCK_ROWS) / _BLOCK_BITS / _BLOCK_ROWS) / 2


def usage(design: Design, luts: Luts | None = None) -> dict[str, Use]:
    """RAM blocks from the netlist, DSPs as the engines declare them, and LUTs if there is a way."""
    room, declared = design.board.capacity, costs(design)
    block: Counter[str] = Counter()
    ultra: Counter[str] = Counter()
    least = 0.0
    for ram in design.netlist.instances.values():
        if isinstance(ram, Ram):
            engine = ram.group.partition(".")[0]
            (ultra if ram.ultra else block).update({engine: _blocks(ram)})
            if not ram.ultra and ram.depth > 2 * _ROWS_IN_LUTS:
                least += _blocks(ram) * declared.get(engine, Cost()).ram_share
    block.update({name: cost.bram36 for name, cost in declared.items()})
    dsps = {name: cost.dsp for name, cost in declared.items()}
    uses = {
        "bram36": Use(+block, math.floor(2 * least) / 2, room.bram36),
        "uram": Use(+ultra, ultra.total(), room.uram),
        "dsp": Use(+Counter(dsps), sum(dsps.values()), room.dsp),
    }
    if luts is None:
        return uses
    estimate = luts(design)
    sure = round(SURE_SHARE_OF_LUTS * sum(estimate.values()), -2)
    return {"lut": Use(estimate, sure, room.lut), **uses}


def shortage(design: Design, resource: str, use: Use) -> str:
    """By how much it runs out, and who takes it."""
    about = "an estimated " if resource == "lut" else ""
    shares = sorted(use.by_engine.items(), key=lambda share: -share[1])
    return (
        f"it needs {about}{use.expected:,.10g} {TITLES[resource]} "
        f"({', '.join(f'{name} {count:,.10g}' for name, count in shares)}), which is "
        f"{use.expected - use.room:,.10g} more than the {use.room:,} of {design.board.name}"
    )


def _other_values(name: str, value: int) -> list[int]:
    """The one that saves the most comes first."""
    if name == "scratchpad_uram":
        return [1 - value]
    halves = {value >> shift for shift in range(1, value.bit_length() + 1)}
    return sorted(halves | {value * step // _STEPS for step in range(_STEPS)} - {value})


def _variants(design: Design, name: str, luts: Luts | None) -> Iterator[tuple[int, dict[str, Use]]]:
    for value in _other_values(name, design.parameters[name]):
        try:
            yield value, usage(resized(design, name, value), luts)
        except ValueError:  # no such size
            continue


def advice(design: Design, resource: str, luts: Luts | None = None) -> str:
    """The smallest change of each parameter that is enough, and lets nothing else run out."""
    now = usage(design, luts)
    enough: dict[str, int] = {}
    helping = []
    for name in (name for name in design.parameters if name != "bus_bits"):
        for value, then in _variants(design, name, luts):
            if then[resource].expected >= now[resource].expected:
                break
            helping.append(name)
            if then[resource].is_over:
                break
            if all(now[key].is_over or not use.is_over for key, use in then.items()):
                enough[name] = value
    if enough:
        changes = (f"{name} from {design.parameters[name]} to {n}" for name, n in enough.items())
        return f"Change {', or '.join(changes)}."
    engines = [name for name in now[resource].by_engine if name != GROUP]
    cures = [f"change several of {', '.join(dict.fromkeys(helping))}"] * bool(helping)
    cures += [f"leave out {' or '.join(engines)}"] * bool(engines)
    return f"No one parameter is enough: {', or '.join(cures) or 'it needs a larger board'}."
