"""The parts of the estimate for the PYNQ-Z2's processor that need no Python on Arm."""

import subprocess

import pytest

from fulgurite.arm import counting, rivals, system
from fulgurite.design.engines import built_in
from fulgurite.report import board_estimate
from fulgurite.verify.benchmarks import rivalries_of

LOOP = """
.global _start
_start: mov r0, #1000
again:  subs r0, r0, #1
        bne again
        mov r7, #1  @ exit
        svc #0
"""


def test_the_counter_counts_every_instruction(tmp_path):
    for tool in (system.QEMU, system.CROSS_COMPILER):
        if not tool.find():
            pytest.skip(f"{tool.title} is missing")
    (tmp_path / "loop.s").write_text(LOOP)
    (tmp_path / "instructions").write_bytes(bytes(8))
    for command in (
        [system.CROSS_COMPILER.require(), "-nostdlib", "-static", "loop.s", "-o", "loop"],
        [system.QEMU.require(), "-cpu", "cortex-a9", "-plugin", counting.plugin(), "loop"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True, timeout=60)
    assert int.from_bytes((tmp_path / "instructions").read_bytes(), "little") == 1 + 2 * 1000 + 2


def smallest_call(overlay, job):
    rivalry = rivalries_of(built_in().values())[job]
    return rivalry.sizes[0], rivalry.prepare(overlay(rivalry.overlay), rivalry.sizes[0])[0]


def test_xnnpack_gets_the_operands_of_our_call(overlay):
    side, ours = smallest_call(overlay, "conv")
    x, w, shift = rivals.conv_operands(ours)
    assert (x.shape, w.shape, type(shift)) == ((16, side, side), (16, 16, 3, 3), int)


def test_seal_gets_the_operands_of_our_call(overlay):
    size, ours = smallest_call(overlay, "ckks")
    degree, primes, values, scale = rivals.ckks_operands(ours)
    assert (degree, values.shape, values.dtype) == (size, (size // 2,), float)
    assert set(primes % (2 * degree)) == {1} and scale > 1


@pytest.mark.parametrize(("moved_bytes", "milliseconds"), [(0, 2 + 0.2), (650_000, 2 + 2)])
def test_a_copy_costs_its_instructions_or_its_bytes(moved_bytes, milliseconds):
    row = {"python_instructions": 650_000, "copy_instructions": 65_000, "moved_bytes": moved_bytes}
    row |= {"cycles": 100, "capped_cycles": 150, "overlay_seconds": 0.01, "assumed_seconds": 0.1}
    assert 1e3 * board_estimate.our_seconds(row) == pytest.approx(milliseconds + 110)
    assert 1e3 * board_estimate.our_seconds(row, capped=True) == pytest.approx(milliseconds + 115)
