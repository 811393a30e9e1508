"""Runs inside the simulator: a `player.Bench` made of cocotbext-axi's models.

It plays each run of `runs.json`, and writes their clocks, or the first mismatch, to `outcome.json`.
"""

import json
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext import axi

from ...sim.player import PATIENCE, MismatchError, Packet, play

_LONGEST_ACCESS = 200  # clocks
_HELD = ("tvalid", "tdata", "tkeep", "tlast", "tuser")
# Lets the player's thread call a coroutine.
_waits: Callable[[Callable[..., Any]], Callable[..., Any]] = cocotb.function


def _pauses(percent: int, dice: Random) -> Iterator[bool]:
    while True:
        yield dice.randrange(100) < percent


class _Bench:
    def __init__(self, dut: Any) -> None:
        self._dut, self._edge = dut, RisingEdge(dut.ap_clk)
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        clocking = (dut.ap_clk, dut.ap_rst_n, False)
        self._host = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "s_axi_control"), *clocking)
        self._source = axi.AxiStreamSource(axi.AxiStreamBus.from_prefix(dut, "s_axis"), *clocking)
        self._sink = axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(dut, "m_axis"), *clocking)
        self.in_bytes, self.out_bytes = self._source.byte_lanes, self._sink.byte_lanes
        self._cycle = self._moved_at = self._taken = self._first_in = self._last_out = 0
        self._broken_rule = ""

    def stall(self, percentages: list[int], dice: Random) -> None:
        for model, percent in zip((self._source, self._sink), percentages, strict=True):
            model.set_pause_generator(_pauses(percent, dice) if percent else None)
            model.pause = False

    async def watch(self) -> None:
        dut, stalled = self._dut, None
        pins = [getattr(dut, f"m_axis_{pin}") for pin in _HELD]
        while True:
            await self._edge
            self._cycle += 1
            if not dut.ap_rst_n.value:
                stalled = None
                continue
            if dut.s_axis_tvalid.value and dut.s_axis_tready.value:
                self._taken += 1
                self._first_in = self._first_in or self._cycle
                self._moved_at = self._cycle
            valid, *shown = (int(pin.value) for pin in pins)
            if (stalled and (not valid or shown != stalled)) or (not valid and shown[0]):
                self._broken_rule = "m_axis changed before TREADY, or showed data without TVALID"
            stalled = shown if valid and not dut.m_axis_tready.value else None
            if valid and not stalled:
                self._moved_at = self._last_out = self._cycle

    async def _until(self, done: Callable[[], object], patience: int = PATIENCE) -> None:
        self._moved_at = self._cycle
        while not done():
            if self._cycle - self._moved_at > patience:
                raise MismatchError(f"nothing happened for {patience:,} clocks")
            await self._edge
        if self._broken_rule:
            raise MismatchError(self._broken_rule)

    async def _access(self, access: Any) -> Any:
        task = cocotb.start_soon(access)
        await self._until(task.done, _LONGEST_ACCESS)
        return task.result()

    @_waits
    async def write(self, offset: int, value: int) -> None:
        await self._access(self._host.write_dword(offset, value))

    @_waits
    async def read(self, offset: int) -> int:
        return int(await self._access(self._host.read_dword(offset)))

    @_waits
    async def error(self) -> int:
        return int(self._dut.error.value)

    @_waits
    async def send(self, packet: Packet) -> None:
        self._source.send_nowait(axi.AxiStreamFrame(packet.data, tkeep=list(packet.keep)))

    @_waits
    async def wait_until_taken(self, beats: int) -> None:
        await self._until(lambda: self._taken >= beats)

    @_waits
    async def receive(self) -> Packet:
        await self._until(self._sink.count)
        frame = self._sink.recv_nowait(compact=False)
        return Packet(bytes(frame.tdata), tuple(frame.tkeep), bool(frame.tuser[-1]))

    def has_output(self) -> bool:
        return bool(self._sink.count() or self._sink.active)

    async def hold_reset(self) -> None:
        self._dut.ap_rst_n.value = 0
        await ClockCycles(self._dut.ap_clk, 2)
        self._source.clear()
        self._sink.clear()
        self._dut.ap_rst_n.value = 1
        await self._edge
        self._taken = 0

    reset = _waits(hold_reset)

    def start_timing(self) -> None:
        self._first_in = 0

    def cycles(self) -> int:
        return self._last_out - self._first_in + 1


async def _play_all(dut: Any) -> None:
    bench = _Bench(dut)
    cocotb.start_soon(Clock(dut.ap_clk, 10, "ns").start(start_high=False))
    await bench.hold_reset()
    cocotb.start_soon(bench.watch())
    cycles = []
    try:
        for seed, (lines, stalls) in enumerate(json.loads(Path("runs.json").read_text())):
            bench.stall(stalls, Random(seed))
            await bench.hold_reset()
            cycles.append(await cocotb.external(play)(lines, bench))
        outcome: dict[str, object] = {"cycles": cycles}
    except MismatchError as error:
        outcome = {"mismatch": f"with stalls of {tuple(stalls)}%, {error}"}
    Path("outcome.json").write_text(json.dumps(outcome))


runs = cocotb.test()(_play_all)
