"""An engine's one declaration, from which the overlay, its checks and its reports all follow."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from ..layouts.base import Command
from .socket import Parameters, Socket

CORE = "riscv"  # the engine that the parameter `core` adds to any overlay


class Stage(Enum):
    """How much of the platform an engine finds when it is wired. It can wrap only what is there."""

    DMA = auto()  # the engine may still ask for ports, keys and a channel
    MEMORIES = auto()  # with the AXI master's and the scratchpad's wires
    CONTROL = auto()  # with the queue and the key slots: all of it


@dataclass(frozen=True)
class ClockCheck:
    """A part to place and route on its own, at the smallest size that keeps its longest path."""

    title: str
    group: str
    parameters: Mapping[str, int] = field(default_factory=dict)
    instance: str | None = None  # one that stands for its whole group


@dataclass(frozen=True, kw_only=True)
class Cost:
    """What an engine takes of a board at one size, beside the RAMs that its netlist shows.

    Attributes:
        lut: Roughly. That of one of ours is scaled to agree with the stored figures.
        dsp: Exactly, or fewer.
        bram36: The blocks within Verilog that is not generated.
        ram_share: The least that is left of its RAMs' blocks once a tool drops unused bits.
    """

    lut: float = 0
    dsp: int = 0
    bram36: float = 0
    ram_share: float = 1


@dataclass(frozen=True, kw_only=True)
class Engine:
    """Declares an engine. `driver`, `checks` and `benchmarks` are objects, or "module:name".

    Attributes:
        wire: Adds its modules to a `Socket`. It raises ValueError for a size that cannot be built.
        driver: Takes the overlay's runner, and returns what becomes `ol.<name>`; or None.
        commands: The classes of its generated layout.
        parameters: Its sizes, each with the value that it has if the overlay's file gives none.
        options: Parameters that switch a part on, each with the commands that it adds. One that
            is not set stays out of `parameters`, and so leaves no trace in the logic.
        needs: The engines that an overlay's file must list with it.
        stage: When it is wired. Only an engine that wraps a part of the platform has to wait.
        cost: Takes the parameters and gives a `Cost`, for `fulgurite fit`.
        checks: A `fulgurite.verify.Checks`, for the self-test, random calls and co-simulation.
        benchmarks: A `fulgurite.verify.Benchmarks`, for the self-test, sweeps and reports.
        clock_checks: By default the whole engine is one.
        attribute: The driver's name on the overlay, if not the engine's.
        stand_ins: More drivers, by name, for an overlay that has no engine of that name.
    """

    wire: Callable[[Socket], None]
    driver: Any
    commands: tuple[type[Command], ...] = ()
    parameters: Mapping[str, int] = field(default_factory=dict)
    options: Mapping[str, tuple[type[Command], ...]] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    stage: Stage = Stage.DMA
    cost: Callable[[Parameters], Cost] | None = None
    checks: Any = None
    benchmarks: Any = None
    clock_checks: tuple[ClockCheck, ...] = ()
    attribute: str = ""
    stand_ins: Mapping[str, Any] = field(default_factory=dict)
    # Both follow from where the declaration was found.
    name: str = ""
    folder: Path | None = None  # of an added engine

    @property
    def settings(self) -> tuple[str, ...]:
        """The names that an overlay's file may set."""
        return (*self.parameters, *self.options)


def resolve(declared: Any) -> Any:
    """A name is imported only now: a board never loads the checks, nor a synthesis pynq."""
    return pkgutil.resolve_name(declared) if isinstance(declared, str) else declared
