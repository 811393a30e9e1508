"""One core's trap stops all, and what any of them knew is gone afterwards."""

import numpy as np
import pytest

from fulgurite.drivers.riscv import TrapError
from fulgurite.verify.engines.cluster import FAILURES, fail

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("way", "core"), [(0, 0), (0, 3), (1, 1), (2, 2), (3, 0), (3, 2)])
def test_a_trap_names_its_core(ol, way, core):
    error = fail(ol, way, core)
    assert (error.cause, error.core) == (FAILURES[way], core)
    assert f"trapped on core {core}: {FAILURES[way]}" in str(error)


@pytest.mark.parametrize("way", [4, 5])
def test_a_failed_command_and_a_deadlock_stop_the_program_at_once(ol, way):
    error = fail(ol, way, 1)
    assert (error.cause, error.core) == (FAILURES[way], None)
    assert error.run.cycles < 10_000


def test_cores_that_trap_at_once_give_one_cores_report(run_team):
    work = """
        for (int i = 0; i < 2; ++i) {
          volatile int* place = (int*)(FG_SCRATCHPAD + 16 * core + i);
          fg_barrier();
          __asm__ volatile("lw zero, 0(%0)" : : "r"(place));
        }"""
    with pytest.raises(TrapError, match=r"load address misaligned .* in work") as caught:
        run_team(work)
    assert caught.value.address % 256 == 16 * caught.value.core + 1


def test_a_stack_cannot_grow_into_the_next_cores(run_team):
    before = (
        "int deep(int n) { volatile int room[64] = {n}; return n ? deep(n - 1) + room[0] : 0; }"
    )
    assert run_team("WORDS[core] = deep(8);", before=before).exit_code == 0
    with pytest.raises(TrapError, match=r"on core 1: stack overflow.* more stack_bytes"):
        run_team("WORDS[core] = deep(core == 1 ? 20 : 8);", before=before)


def test_the_scratchpad_ends_where_it_should(ol, run_team):
    size = ol.parameters["scratchpad_kib"] << 10
    with pytest.raises(TrapError, match="on core 3: store access fault") as caught:
        run_team(f"FG_SCRATCHPAD[{size} - 3 + core] = 1;")
    assert caught.value.address == 0x8010_0000 + size


def test_nothing_is_left_for_the_next_program(ol, run_team):
    """It traps with keys on every core, commands in the queue, a lock taken and a signal sent."""
    leave = """
        const uint32_t secret = *(uint32_t*)fg_argument(0).data;
        fg_load_key(core, fg_argument(0).data, 16, FG_PLATFORM_KEY_KIND_AES128);
        WORDS[core] = secret;
        *(volatile uint32_t*)(0x80000 + 60000) = secret;
        fg_lock(core), fg_signal(0), fg_barrier();
        for (int i = 0; i < 3; ++i) {
          fg_queue(FG_AES_ECB(.source_local = 1, .destination_local = 1, .destination = 0x10000,
                              .row_bytes = 0x8000));
        }
        __asm__ volatile("mv gp, %0; csrw mscratch, %0" : : "r"(secret));
        fg_barrier();
        if (core == 2) __builtin_trap();"""
    key = bytes(range(101, 117))
    with pytest.raises(TrapError, match="on core 2"):
        run_team(leave, key)
    assert not any(ol.dma.read_scratchpad(0, 0x18000))
    assert not ol.device.ddr_contains(key)

    look = """
        uint32_t* found = (uint32_t*)fg_argument(0).data + 3 * core;
        __asm__ volatile("sw gp, 0(%0); csrr t0, mscratch; sw t0, 4(%0)" : : "r"(found) : "t0");
        found[2] = *(volatile uint32_t*)(0x80000 + 60000);
        fg_lock(core);
        fg_wait_all();"""
    found = np.ones(12, np.uint32)
    run_team(look, found)
    assert not found.any()
    with pytest.raises(TrapError, match="nothing can wake"):
        run_team("", main="fg_await(1);")
    ecb = "FG_AES_ECB(.source_local = 1, .destination_local = 1, .row_bytes = 16, .key_slot = 3)"
    with pytest.raises(TrapError, match="a queued command failed: the key slot is empty"):
        run_team("", main=f"fg_wait(fg_queue({ecb}));")
