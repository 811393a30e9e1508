"""A board without a board: the simulator clocks on in a thread, behind a device that hides it."""

import os
import select
import threading
import tty
from types import SimpleNamespace

import numpy as np
import pynq
import pytest
from pynq.buffer import PynqBuffer

from fulgurite.design.hwh import hwh_text
from fulgurite.design.overlays import configure
from fulgurite.layouts import platform
from fulgurite.sim.build import build_native
from fulgurite.sim.device import SimulatedDevice

HIGH_DDR = 0x8_0000_0000  # of a Zynq UltraScale+
PIN, IRQ = "fulgurite_0/interrupt", 61
CONTROLLER, CONTROLLER_ADDRESS = "axi_intc_0", 0x43C1_0000


class Controller:
    """A level-sensitive input of an AXI Interrupt Controller: it latches until acknowledged."""

    PENDING, ENABLE, ACKNOWLEDGE, SET_ENABLE, CLEAR_ENABLE, MASTER = 4, 8, 12, 16, 20, 28

    def __init__(self, fabric):
        self.fabric = fabric
        self.latched = self.enabled = self.master = 0

    def pending(self):
        if self.fabric.interrupt_pin:
            self.latched = 1
        return self.latched & self.enabled

    def write(self, offset, value):
        if offset == self.MASTER:
            self.master = value == 3
        elif offset == self.ENABLE:
            self.enabled = value
        elif value and offset == self.ACKNOWLEDGE:
            self.latched = int(self.fabric.interrupt_pin)
        elif value:
            self.enabled = {self.SET_ENABLE: 1, self.CLEAR_ENABLE: 0}[offset]


class Board(pynq.Device):
    """A 64-bit board under one release of pynq, as its pl_server/xrt_device.py has it."""

    capabilities = {"REGISTER_RW": True}  # noqa: RUF012

    def __init__(self, design, wired, release):
        super().__init__("board")
        self.fabric, self.wired = SimulatedDevice(build_native(design)), wired
        self.controller = Controller(self.fabric)
        self.reads = self.interrupts = 0
        self.release, self.is_open = release, True
        self.clocks_skipped = 0  # the cycle counter seems to start there
        self.on_read = lambda offset: None
        self.delivers_interrupts = self.runs_by_itself = True
        self.waits_for_a_sleeper = False  # so that no call can end while its driver still polls
        self.kernel, self.uio = os.openpty()
        tty.setraw(self.uio)
        self.off = threading.Event()
        self.clock = threading.Thread(target=self.tick)
        self.clock.start()

    def allocate(self, shape, dtype, cacheable=False):
        if not self.is_open:
            raise RuntimeError("Allocate failed: 4294967295")
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        block = self.fabric.allocate(
            size if self.release == "3.0.1" else max(size, 8192), np.uint8, cacheable
        ).bo
        address = block.address + HIGH_DDR * (block.host.size <= 4096)
        return PynqBuffer(
            shape, dtype, buffer=block.host, device=self, device_address=address, bo=block
        )

    def flush(self, block, offset, address, size):
        if self.release == "3.0.1":
            block.ddr[offset : offset + size] = block.host[offset : offset + size]
        else:
            self.fabric.flush(block, offset, address, size)

    def invalidate(self, block, offset, address, size):
        if self.release == "3.0.1":
            block.host[offset : offset + size] = block.ddr[offset : offset + size]
        else:
            self.fabric.invalidate(block, offset, address, size)

    def tick(self):
        """Linux masks a UIO interrupt each time that it reports it, until it is written to."""
        masked = True
        while not self.off.wait(1e-4):
            if self.runs_by_itself and not (masked and self.waits_for_a_sleeper):
                self.fabric.wait(300)
            if select.select([self.kernel], [], [], 0)[0]:
                masked = not os.read(self.kernel, 4)
            raised = self.controller.pending() and self.controller.master
            if raised and self.delivers_interrupts and not masked:
                masked, self.interrupts = True, self.interrupts + 1
                os.write(self.kernel, bytes(4))

    def read_registers(self, address, length):
        self.reads += 1
        if address == CONTROLLER_ADDRESS + Controller.PENDING:
            return self.controller.pending().to_bytes(length, "little")
        value = self._register(address & 0xFFFF)
        self.on_read(address & 0xFFFF)
        return value.to_bytes(length, "little")

    def _register(self, offset):
        read = self.fabric.read_at_once
        if not self.clocks_skipped:
            return read(offset)
        if offset in (platform.CYCLES_LOW.offset, platform.CYCLES_HIGH.offset):
            cycles = read(platform.CYCLES_LOW.offset) + self.clocks_skipped
            return divmod(cycles, 1 << 32)[offset == platform.CYCLES_LOW.offset]
        return read(offset)

    def write_registers(self, address, data):
        if address >> 16 == CONTROLLER_ADDRESS >> 16:
            self.controller.write(address & 0xFFFF, int.from_bytes(data, "little"))
        else:
            self.fabric.write(address & 0xFFFF, int.from_bytes(data, "little"))

    def get_bitfile_metadata(self, name):
        parser = self.fabric.get_bitfile_metadata(name)
        if self.wired:
            pin = {"controller": CONTROLLER, "index": 0, "fullpath": PIN}
            parser.ip_dict["fulgurite_0"]["interrupts"] = {"interrupt": pin}
            parser.ip_dict[CONTROLLER] = {"type": "", "phys_addr": CONTROLLER_ADDRESS}
            parser.interrupt_pins = {PIN: pin}
            parser.interrupt_controllers = {CONTROLLER: {"parent": "", "index": 0, "raw_irq": IRQ}}
        return parser

    def download(self, bitstream, parser=None):
        self.is_open |= self.release == "3.0.1"
        if not self.is_open:
            raise AttributeError("'NoneType' object has no attribute 'load_xclbin'")
        self.fabric.schedule("reset")
        self.fabric.wait(2)
        self.controller = Controller(self.fabric)
        self.post_download(bitstream, parser)

    def close(self):
        self.is_open = False


@pytest.fixture
def board(monkeypatch, tmp_path):
    """Puts a bitstream where `load` looks for crypto's, and returns the board that runs it."""
    boards = []

    def plug_in(name="crypto", *, wired=True, release="3.0.1", **parameters):
        design = configure(name, **parameters)
        (tmp_path / "pynq-z2").mkdir()
        (tmp_path / "pynq-z2/crypto.bit").touch()
        (tmp_path / "pynq-z2/crypto.hwh").write_text(hwh_text(design))
        device = Board(design, wired, release)
        boards.append(device)
        monkeypatch.setenv("FULGURITE_BITSTREAMS", str(tmp_path))
        monkeypatch.setattr("fulgurite.overlay.running_board", lambda: "pynq-z2")
        # pynq has no public way to plug in a device, nor to forget a UIO one.
        monkeypatch.setattr(pynq.Device, "_devices", [device], raising=False)
        monkeypatch.setattr("fulgurite.drivers.fabric.LOCK", tmp_path / "fulgurite.lock")
        monkeypatch.setattr(pynq, "Clocks", SimpleNamespace(fclk0_mhz=90.909091))
        monkeypatch.setattr("pynq.pl_server.global_state.STATE_DIR", str(tmp_path))
        monkeypatch.setattr("pynq.interrupt.get_uio_irq", {IRQ: os.ttyname(device.uio)}.get)
        monkeypatch.setattr("pynq.interrupt._InterruptController._uio_devices", _open_for_good())
        return device

    yield plug_in
    for device in boards:
        device.off.set()
        device.clock.join(60)


_DEVICES = []


def _open_for_good():
    """pynq never closes a UIO device, and cannot do so from another thread."""
    _DEVICES.append({})
    return _DEVICES[-1]
