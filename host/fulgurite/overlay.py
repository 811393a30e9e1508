"""Loads an overlay through pynq, on a board or a simulator, and gives it its drivers."""

import os
import sys
from collections.abc import Callable, Generator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pynq

from ._util import paths
from ._util.cache import cached, fingerprint
from ._util.display import html_table
from ._util.scopes import scope
from .design import bitstreams, fit
from .design.boards import DEFAULT_BOARD, board_names, read_board
from .design.engine import resolve
from .design.hwh import built_clock_mhz, find_ip, hwh_text
from .design.overlays import Design, as_built, configure
from .drivers.clock import fabric_clock_mhz, limit_clock
from .drivers.control import Control
from .drivers.cost import Run
from .drivers.dma import DmaDriver
from .drivers.fabric import Fabric
from .drivers.runner import Runner
from .drivers.timeline import Timeline
from .drivers.timeline.spans import Names
from .drivers.waiting import in_thread
from .errors import FulguriteError
from .layouts.platform import FORMAT_VERSION
from .sim.build import build_native
from .sim.device import SimulatedDevice

if TYPE_CHECKING:
    from .drivers.aes import AesDriver
    from .drivers.ckks import CkksDriver
    from .drivers.conv import ConvDriver
    from .drivers.keccak import KeccakDriver
    from .drivers.ntt import NttDriver
    from .drivers.riscv import RiscvDriver

_Result = TypeVar("_Result")
_Path = str | os.PathLike[str]

BACKENDS = {"native": "the native simulator", "rtl": "its RTL, in Verilator", "board": "the board"}
_RTL_BUILDER = "fulgurite.flows.verilator:build_rtl"
_PYNQ_BOARDS = {"pynq-z2": "pynq-z2", "ultra96": "ultra96-v2", "kv260": "kv260"}


class Overlay(pynq.Overlay):
    """A pynq.Overlay with a driver for each of its engines."""

    aes: "AesDriver"
    ckks: "CkksDriver"
    conv: "ConvDriver"
    cpu: "RiscvDriver"
    keccak: "KeccakDriver"
    ntt: "NttDriver"

    def __init__(self, design: Design, backend: str, bitstream: Path, device: Any) -> None:
        self.name, self.board, self.backend = design.name, design.board.name, backend
        self.engines = design.engines
        self._assumed_mhz = design.board.clock_mhz
        self.timestamp = ""
        self._fabric = Fabric(device) if backend == "board" else None
        super().__init__(str(bitstream), device=device, download=False)
        with self._programming():
            control = self._find_control(bitstream)
            design = as_built(design, *control.contents(), bitstream)
            control.arm_interrupt()
        self.design, self.engines, self.parameters = design, design.engines, dict(design.parameters)
        self.runner = Runner(control, design, self._fabric)
        self.dma = DmaDriver(self.runner)
        for engine in (engine for engine in design.declarations.values() if engine.driver):
            if engine.attribute in dir(self):
                raise ValueError(
                    f"`ol.{engine.attribute}` is taken: give the engine an `attribute`"
                )
            setattr(self, engine.attribute, resolve(engine.driver)(self.runner))
        for engine in design.declarations.values():
            for name in engine.stand_ins.keys() - vars(self):
                setattr(self, name, resolve(engine.stand_ins[name])(self.runner))

    @property
    def last_run(self) -> Run:
        """What the last driver call cost, as the overlay counted it."""
        return self.runner.last_run

    @property
    def clock_mhz(self) -> float:
        """What the board's clock is set to now; in a simulator, the design target."""
        return fabric_clock_mhz() if self.backend == "board" else float(self._assumed_mhz)

    @scope
    def trace(self) -> Generator[Timeline, None, None]:
        """Records every command list that runs within the block."""
        source = "board, sampled" if self.backend == "board" else self.backend
        names = Names(self.design.unit_names, self.design.command_names)
        timeline = Timeline(source, self.clock_mhz, names)
        try:
            self.runner.timelines.append(timeline)
            yield timeline
        finally:
            self.runner.timelines.remove(timeline)

    async def call_async(
        self, function: Callable[..., _Result], /, *arguments: Any, **options: Any
    ) -> _Result:
        """Awaits any driver call. Cancelling it stops the overlay and wipes the call's keys."""
        return await in_thread(function, *arguments, **options)

    def download(self, dtbo: str | None = None) -> None:
        """Programs the FPGA with this overlay, which on a board takes the place of any other."""
        self.runner.settle()
        with self.runner.turn(), self._programming(dtbo):
            self.runner.control.attach()

    def free(self) -> None:
        """Frees the buffers and lists kept for the next call. A board must then load it anew."""
        # pynq's own would close the device, which 3.1 never opens again.
        self.runner.settle()
        self.runner.wipe_held_keys()
        with self.runner.turn():
            self.runner.pool.clear()
            if self._fabric and not self._fabric.freed:
                self._fabric.freed = True
                if self.dtbo and self.is_loaded():
                    self.remove_dtbo()

    def wipe(self) -> None:
        """Zeroes the key slots, and all on-chip memory that a command can read."""
        self.runner.wipe()

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            engines = ", ".join(self.engines) or "none"
            raise AttributeError(
                f"the {self.name} overlay has no {name!r}; its engines: {engines}"
            ) from None

    def __repr__(self) -> str:
        return f"<fulgurite overlay {self.name} for {self.board}, {self.backend}>"

    def _repr_html_(self) -> str:
        measured = "read from the board" if self.backend == "board" else "assumed"
        rows = [
            ("engines", ", ".join(self.engines) or "none", ""),
            ("clock", f"{self.clock_mhz:g} MHz", measured),
            *((name, f"{value:,}", "") for name, value in self.parameters.items()),
        ]
        return html_table(f"{self.name} for {self.board}, on {BACKENDS[self.backend]}", rows)

    @scope
    def _programming(self, dtbo: str | None = None) -> Generator[None, None, None]:
        """Programs the FPGA, and keeps other processes off it until the block ends."""
        with self._fabric.programming() if self._fabric else nullcontext():
            pynq.Device.active_device = self.device  # for pynq.allocate and pynq.Interrupt
            super().download(dtbo)
            if self._fabric:
                limit_clock(built_clock_mhz(self.ip_dict))
            yield

    def _find_control(self, bitstream: Path) -> Control:
        control = Control(find_ip(self.ip_dict, bitstream) | {"device": self.device})
        if (found := control.format_version()) != FORMAT_VERSION:
            raise FulguriteError(
                f"{bitstream} has command format {found}, but this release speaks format "
                f"{FORMAT_VERSION}: build it again"
            )
        return control


def simulate(design: Design, library: Path, backend: str) -> Overlay:
    """Opens a design on any library with the simulator's C functions."""
    hwh = hwh_text(design)

    def write_files(folder: Path) -> None:
        (folder / "overlay.bit").touch()
        (folder / "overlay.hwh").write_text(hwh)

    device = SimulatedDevice(library)
    return Overlay(
        design, backend, cached("hwh", fingerprint([hwh]), write_files) / "overlay.bit", device
    )


def running_board() -> str | None:
    """The board that Python runs on, as PYNQ names it if we do not know it."""
    file = next(filter(Path.exists, paths.BOARD_NAME_FILES), None)
    if file is None:
        return None
    # BOARD is set by a login shell, so neither under sudo nor in a service.
    name = (os.environ.get("BOARD") or file.read_text()).strip("\0\n ").lower()
    return _PYNQ_BOARDS.get(name, name)


def how_to_set_up(board: str) -> str:
    """What a shell needs before pynq finds that board's FPGA."""
    scripts = ["pynq_venv"] if board == "kv260" else ["pynq_venv", "xrt_setup"]
    commands = "; ".join(f"source /etc/profile.d/{script}.sh" for script in scripts)
    return f"On the board, run as root after `{commands}`."


def _open_board(design: Design, overrides: dict[str, int], bitstream: Path) -> Overlay:
    if not pynq.Device.devices:
        raise FulguriteError(f"pynq found no FPGA. {how_to_set_up(design.board.name)}")
    overlay = Overlay(design, "board", bitstream, pynq.Device.devices[0])
    for name, value in overrides.items():
        if (built := overlay.parameters.get(name)) != value:
            raise FulguriteError(f"{bitstream} has {name}={built}, not {value}")
    return overlay


def _bitstream(design: Design, overrides: dict[str, int], given: _Path | None) -> Path:
    if given is None:
        return bitstreams.find(design, overrides)
    bitstream = Path(given).resolve()
    if not (bitstream.is_file() and bitstream.with_suffix(".hwh").is_file()):
        raise FulguriteError(f"there is no bitstream at {bitstream} with a .hwh beside it")
    return bitstream


def load(
    name: _Path,
    board: _Path | None = None,
    backend: str | None = None,
    *,
    bitstream: _Path | None = None,
    **parameters: int,
) -> Overlay:
    """Loads an overlay: on the board if Python runs on one, else on the native simulator.

    `name` is that of one of our overlays, or your own `overlay.toml` or its folder. `+FOLDER`
    after it adds an engine of your own. `board` is one of ours, or a folder with a `board.toml`.
    Keyword arguments change its parameters; each new size is built once, then cached.
    `bitstream` names a .bit file of your own, with its .hwh beside it.
    """
    here = running_board()
    if backend is None:
        backend = "board" if here or bitstream else "native"
    if backend not in BACKENDS:
        raise ValueError(f"unknown back end {backend!r}; the back ends are {', '.join(BACKENDS)}")
    if "engines" in parameters:
        raise ValueError(f"{name} has no parameter 'engines'; its file lists them")
    design = configure(name, board or here or DEFAULT_BOARD, engines=None, **parameters)
    if backend == "board":
        if here in board_names() and read_board(here).part.lower() != design.board.part.lower():
            raise ValueError(
                f"this board is a {here}, not a {design.board.name}; backend='native' simulates "
                "another"
            )
        return _open_board(design, parameters, _bitstream(design, parameters, bitstream))
    if bitstream:
        raise ValueError(f"a bitstream runs on a board, not on the back end {backend!r}")
    for resource, use in fit.usage(design).items():
        if use.cannot_fit:
            lack = fit.shortage(design, resource, use)
            print(f"{design.name} can only be simulated: {lack}", file=sys.stderr)
    # The synthesis flow lies above this module, and a board never loads it.
    build = resolve(_RTL_BUILDER) if backend == "rtl" else build_native
    return simulate(design, build(design), backend)
