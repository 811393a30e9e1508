"""Runs inside the simulator: cocotbext-axi's models stand on both ports of the generated RTL."""

import logging
import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiRam
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fulgurite.commands import CommandList
from fulgurite.layouts import platform
from fulgurite.layouts.aes import Xts
from fulgurite.layouts.dma import Copy
from fulgurite.layouts.platform import Fault, KeyKind

LIST, SOURCE, DESTINATION, MEMORY_BYTES = 0x0FC0, 0x2000, 0x4000, 0x6000
RECORD = 0x0100
LIMIT = {"timeout_time": 100, "timeout_unit": "us"}


class Bench:
    def __init__(self, dut):
        self.dut, self.rng = dut, random.Random(0)
        name = dut._name  # noqa: SLF001 - cocotb's documented way, to keep clear of signals
        logging.getLogger(f"cocotb.{name}").setLevel(logging.WARNING)
        clocking = (dut.ap_clk, dut.ap_rst_n, False)
        self.host = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi_control"), *clocking)
        self.ram = AxiRam(AxiBus.from_prefix(dut, "m_axi"), *clocking, size=MEMORY_BYTES)
        self.ram.write(0, self.rng.randbytes(MEMORY_BYTES))
        for side in (self.host, self.ram):
            writes, reads = side.write_if, side.read_if
            for channel in (
                *(writes.aw_channel, writes.w_channel, writes.b_channel),
                *(reads.ar_channel, reads.r_channel),
            ):
                channel.set_pause_generator(iter(lambda: self.rng.random() < 0.3, None))

    async def reset(self):
        self.dut.ap_rst_n.value = 0
        cocotb.start_soon(Clock(self.dut.ap_clk, 10, "ns").start(start_high=False))
        await ClockCycles(self.dut.ap_clk, 2)
        self.dut.ap_rst_n.value = 1
        await ClockCycles(self.dut.ap_clk, 1)
        await self.write(platform.IER, 1)
        await self.write(platform.GIE, 1)
        await self.write(platform.RECORD_ADDRESS, RECORD)
        return self

    async def write(self, register, value):
        await self.host.write_dword(register.offset, value)

    async def run(self, *commands):
        """Waits for the interrupt, acknowledges it, and returns the fault."""
        encoded = CommandList()
        for command in commands:
            encoded.add(command)
        self.ram.write(LIST, bytes(encoded))
        assert self.dut.interrupt.value == 0
        await self.write(platform.DOORBELL, LIST | len(encoded))
        await RisingEdge(self.dut.interrupt)
        assert platform.CTRL.unpack(await self.host.read_dword(platform.CTRL.offset), "done")
        await self.write(platform.ISR, 1)
        status = await self.host.read_dword(platform.STATUS.offset)
        assert self.dut.interrupt.value == 0
        shown = platform.STATUS, platform.DISPATCHED, platform.CYCLES_LOW, platform.CYCLES_HIGH
        assert self.ram.read_dwords(RECORD, 4) == [
            await self.host.read_dword(register.offset) for register in shown
        ]
        return Fault(platform.STATUS.unpack(status, "code"))

    async def load_key(self, slot, key):
        await self.host.write(platform.KEY_DATA.offset, key)
        await self.commit_key(slot)

    async def commit_key(self, slot):
        commit = platform.KEY_COMMIT.pack(slot=slot, kind=KeyKind.AES128)
        await self.write(platform.KEY_COMMIT, commit)


@cocotb.test(**LIMIT)
async def unaligned_tiles_change_their_own_bytes_alone(dut):
    bench = await Bench(dut).reset()
    expected = bytearray(bench.ram.read(SOURCE, MEMORY_BYTES - SOURCE))
    commands = []
    # The first tile crosses 4 KiB on both sides; the last goes by way of the scratchpad.
    for source, destination, row_bytes, rows, local in (
        (0x0F83, 0x0F9D, 301, 2, False),
        (7, 1, 1, 3, False),
        (0x105, 0x20A, 45, 3, True),
    ):
        shape = {"row_bytes": row_bytes, "rows": rows}
        reading = {"source": SOURCE + source, "source_stride": 333}
        writing = {"destination": DESTINATION + destination, "destination_stride": row_bytes + 3}
        if local:
            commands += [
                Copy(**shape, **reading, destination=3, destination_stride=50, destination_local=1),
                Copy(**shape, **writing, source=3, source_stride=50, source_local=1),
            ]
        else:
            commands.append(Copy(**shape, **reading, **writing))
        for row in range(rows):
            start = DESTINATION - SOURCE + destination + row * (row_bytes + 3)
            expected[start : start + row_bytes] = expected[source + 333 * row :][:row_bytes]

    assert await bench.run(*commands) == Fault.NONE
    assert bench.ram.read(SOURCE, MEMORY_BYTES - SOURCE) == expected


@cocotb.test(**LIMIT)
async def xts_agrees_with_cryptography_after_a_fault(dut):
    bench = await Bench(dut).reset()
    key, sector, unit = bench.rng.randbytes(32), 2**64 - 1, 53
    job = Xts(
        **{"source": SOURCE + 5, "destination": DESTINATION + 9, "row_bytes": unit, "rows": 2},
        **{"source_stride": unit, "destination_stride": unit},
        **{"key_slot": 0, "tweak_slot": 1, "tweak": sector},
    )
    assert await bench.run(job) == Fault.BAD_KEY

    await bench.load_key(0, key[:16])
    await bench.load_key(1, key[16:])
    assert await bench.run(job) == Fault.NONE
    for row in range(2):
        cipher = Cipher(algorithms.AES(key), modes.XTS((sector + row).to_bytes(16, "little")))
        expected = cipher.encryptor().update(bench.ram.read(job.source + row * unit, unit))
        assert bench.ram.read(job.destination + row * unit, unit) == expected


@cocotb.test(**LIMIT)
async def no_register_shows_a_key(dut):
    bench = await Bench(dut).reset()
    before = (await bench.host.read(0, 256)).data
    assert any(before)
    await bench.host.write(platform.KEY_DATA.offset, bench.rng.randbytes(32))
    assert (await bench.host.read(0, 256)).data == before
    await bench.commit_key(2)
    assert (await bench.host.read(0, 256)).data == before
