"""The example's Python, with pynq's own DMA driver, a model of the DMA and the block's C++."""

import re
import runpy
from types import SimpleNamespace

import numpy as np
import pynq
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from pynq.buffer import PynqBuffer
from pynq.lib.dma import DMA

from fulgurite._util.paths import ROOT  # noqa: PLC2701
from fulgurite.design.blocks import configure_block
from fulgurite.sim.block import NativeBench
from fulgurite.sim.player import in_beats
from fulgurite.verify import oracles

EXAMPLE = ROOT / "examples" / "xts-behind-dma"
BLOCK_AT, DMA_AT = 0x4000_0000, 0x4040_0000
# Of a channel in direct register mode (AMD's PG021).
SENDING, RECEIVING, CONTROL, STATUS, ADDRESS, LENGTH = 0x00, 0x30, 0x00, 0x04, 0x18, 0x28
HALTED, IDLE = 1, 2


class Board:
    """A transfer ends only with TLAST, and TUSER goes nowhere."""

    def __init__(self, name):
        self.block, self.beats_sent = NativeBench(configure_block(name), (20, 20)), 0
        self.dma = {SENDING + STATUS: HALTED, RECEIVING + STATUS: HALTED}
        self.buffers = {}

    def has_capability(self, name):
        return name == "REGISTER_RW"

    def allocate(self, shape, dtype):
        address = 0x1000_0000 + (len(self.buffers) << 20)
        memory = np.zeros(shape, dtype)
        self.buffers[address] = memory.reshape(-1).view(np.uint8)
        return PynqBuffer(shape, dtype, memory, device_address=address, coherent=True, bo=None)

    def read_registers(self, address, _length):
        value = self.dma[address - DMA_AT] if address >= DMA_AT else self.block.read(address % 256)
        return value.to_bytes(4, "little")

    def write_registers(self, address, data):
        for index, value in enumerate(np.frombuffer(data, "<u4").tolist()):
            if address >= DMA_AT:
                self._write_dma(address - DMA_AT + 4 * index, value)
            else:
                self.block.write(address - BLOCK_AT + 4 * index, value)

    def _write_dma(self, offset, value):
        self.dma[offset] = value
        if offset in (SENDING + CONTROL, RECEIVING + CONTROL):
            self.dma[offset + STATUS] = 0 if value & 1 else HALTED
        if offset == SENDING + LENGTH:
            sent = self.buffers[self.dma[SENDING + ADDRESS]][:value]
            self.block.send(in_beats(sent.tobytes().hex(), self.block.in_bytes))
            self.beats_sent += -(-value // self.block.in_bytes)
            self.block.wait_until_taken(self.beats_sent)
            self.dma[SENDING + STATUS] = IDLE
        if offset == SENDING + LENGTH and RECEIVING + LENGTH in self.dma:
            result = self.block.receive()
            length = sum(result.keep)
            assert length <= self.dma[RECEIVING + LENGTH]
            self.buffers[self.dma[RECEIVING + ADDRESS]][:length] = list(result.data[:length])
            self.dma[RECEIVING + STATUS] = IDLE
            self.dma[RECEIVING + LENGTH] = length


def drivers(board):
    settings = dict(re.findall(r"\b(c_\w+) (\d+)", (EXAMPLE / "build.tcl").read_text()))
    settings |= {"c_include_mm2s": "1", "c_include_s2mm": "1"}
    facts = {"device": board, "addr_range": 0x1_0000, "interrupts": {}, "parameters": settings}
    return pynq.DefaultIP(facts | {"phys_addr": BLOCK_AT}), DMA(facts | {"phys_addr": DMA_AT})


@pytest.fixture
def run_example(monkeypatch, tmp_path):
    xts, dma = drivers(board := Board("aes-xts"))
    overlay = SimpleNamespace(xts=xts, dma=dma)
    monkeypatch.setattr(pynq, "Overlay", {"xts.bit": overlay}.get)
    monkeypatch.setattr(pynq, "allocate", board.allocate)
    monkeypatch.setattr(pynq, "Clocks", SimpleNamespace())

    def run(old="", new=""):
        (tmp_path / "edited.py").write_text((EXAMPLE / "encrypt.py").read_text().replace(old, new))
        return runpy.run_path(str(tmp_path / "edited.py"))

    return run


def test_the_example_encrypts_as_openssl_does(run_example, capsys):
    made = run_example()
    assert capsys.readouterr().out == "Encrypted 65,536 bytes\n"
    sectors = zip(made["plain"].reshape(16, -1), made["sealed"].reshape(16, -1), strict=True)
    for number, (plain, sealed) in enumerate(sectors, 1000):
        cipher = Cipher(algorithms.AES(made["key"]), modes.XTS(number.to_bytes(16, "little")))
        assert cipher.encryptor().update(plain.tobytes()) == sealed.tobytes()


def test_the_guide_quotes_the_example():
    guide = (ROOT / "docs" / "guides" / "use-a-kernel.md").read_text()
    parts = re.search(r"```py\n(xts.*?)```", guide, re.S)[1].split("\n\n")
    assert all(part in (EXAMPLE / "encrypt.py").read_text() for part in parts)


@pytest.mark.parametrize(
    ("old", "new", "errors"),
    [("transfer(plain)", "transfer(plain, nbytes=5000)", "0x1"), ("len(key)", "48", "0x4")],
)
def test_a_mistake_ends_the_transfer_and_raises(run_example, old, new, errors):
    with pytest.raises(RuntimeError, match=f"errors are {errors};"):
        run_example(old, new)


def run_datasheet(name, **names):
    section = (ROOT / "docs/datasheets/blocks.md").read_text().split(f"## `{name}`")[1]
    block, dma = drivers(board := Board(name))
    names |= {"np": np, "allocate": board.allocate, "block": block, "dma": dma}
    exec(re.search(r"```py\n(.*?)```", section, re.S)[1], names)
    assert not board.block.error()
    return SimpleNamespace(**names)


def test_the_datasheets_convolution_runs_behind_the_dma():
    rng = np.random.default_rng(0)
    x, w = rng.integers(-999, 999, (16, 12, 20), np.int16), rng.integers(-128, 128, (16, 16, 3, 3))
    made = run_datasheet("conv2d", x=x, w=w, bias=rng.integers(-9999, 9999, 16))
    assert np.array_equal(made.y, oracles.conv2d(x, w, made.bias, 8, padding=1, relu=True))
    assert type(made.y) is np.ndarray


def test_the_datasheets_transform_runs_behind_the_dma():
    a = np.random.default_rng(0).integers(q := 1073692673, size=4096)
    assert run_datasheet("ntt", a=a).values.tolist() == oracles.remainders(a.tolist(), q, 236231)
