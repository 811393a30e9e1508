"""Parallel loops, barriers, locks and signals, and what each core then sees of memory."""

import numpy as np
import pytest

from fulgurite.design.overlays import configure
from fulgurite.drivers.riscv import EXAMPLES
from fulgurite.overlay import simulate
from fulgurite.sim.build import build_native
from fulgurite.verify.dice import Dice
from fulgurite.verify.engines.cluster import CHECKS, fail, shared_blocks

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(4))
def test_cores_share_blocks_among_themselves_and_the_engines(ol, seed):
    answer = shared_blocks(ol, Dice(seed))
    assert answer.call() == answer.expected


def test_a_parallel_loop_gives_each_index_to_one_core(run_team):
    before = """
        static void mark(size_t first, size_t end, void* row) {
          while (first < end) ((uint8_t*)row)[first++] += 1 + fg_core();
        }"""
    main = """
        uint8_t (*rows)[10] = fg_argument(0).data;
        for (int count = 0; count <= 10; ++count) fg_parallel_for(count, mark, rows[count]);
        if (fg_use_cores(3) || !fg_use_cores(0) || !fg_use_cores(5)) return 1;
        fg_parallel_for(10, mark, rows[11]);
        fg_parallel(work, rows[12]);"""
    rows = np.zeros((13, 10), np.uint8)
    nested = "if (core == 2) fg_parallel_for(10, mark, argument);"
    assert run_team(nested, rows, before=before, main=main).exit_code == 0
    for row, (count, cores) in enumerate([*((count, 4) for count in range(11)), (10, 3)]):
        shares = np.array_split(np.arange(count), cores)
        owners = [1 + core for core, share in enumerate(shares) for _ in share]
        assert rows[row].tolist() == owners + [0] * (10 - count)
    assert rows[12].tolist() == [3] * 10


def test_a_barrier_shows_every_store_whenever_its_line_was_cached(run_team):
    """Each core waits a random time, so stores meet the filling of their line at every offset."""
    before = "static volatile _Alignas(32) uint32_t line[8];"
    work = """
        uint32_t noise = core + 1;
        for (uint32_t round = 1; round <= 200; ++round) {
          fg_flush_data_cache();
          noise = noise * 1664525 + 1013904223;
          for (unsigned wait = noise >> 28; wait; --wait) __asm__ volatile("");
          if (core == round % 4) line[round % 8] = round;
          else (void)line[0];
          fg_barrier();
          if (line[round % 8] != round) exit(round);
          fg_barrier();
        }"""
    assert run_team(work, before=before).exit_code == 0


def test_a_lock_keeps_others_out_and_goes_round(run_team):
    work = """
        fg_barrier();
        for (int i = 0; i < 25; ++i) {
          fg_lock(3);
          uint32_t* log = fg_argument(0).data;
          log[1 + log[0]++] = core;
          fg_unlock(3);
        }"""
    log = np.zeros(101, np.uint32)
    run_team(work, log)
    assert log[0] == 100
    assert all(sorted(log[at : at + 4]) == [0, 1, 2, 3] for at in range(9, 90))


def test_a_waiting_core_runs_no_instructions(run_team):
    work = """
        uint32_t* counts = (uint32_t*)fg_argument(0).data + 2 * core;
        const uint32_t cycles = fg_cycles(), instructions = fg_instructions();
        if (core == 0) fg_wait(fg_queue(FG_DMA_COPY(.source_local = 1, .destination_local = 1,
                                                    .row_bytes = 1 << 17)));
        if (core == 1) fg_await(0);
        if (core == 0) fg_signal(1);
        fg_barrier();
        counts[0] = fg_cycles() - cycles, counts[1] = fg_instructions() - instructions;"""
    counts = np.zeros((4, 2), np.uint32)
    run_team(work, counts)
    assert counts[:, 0].min() > 8000 and counts[:, 1].max() < 400


def test_the_c_library_serves_all_cores_at_once(run_team):
    before = "static _Thread_local int own = 7;"
    work = """
        own += core, errno = core;
        char* blocks[8];
        for (int i = 0; i < 8; ++i) blocks[i] = memset(malloc(24), 8 * core + i, 24);
        fg_barrier();
        int sum = 0;
        for (int i = 0; i < 8; ++i) sum += blocks[i][0] + blocks[i][23], free(blocks[i]);
        printf("core %u has %d, %d and %d\\n", core, own, errno, sum);
        if (core == 2) printf("no newline");"""
    printed = run_team(work, before=before, main="own = 100; fg_parallel(work, NULL);").stdout
    lines = [f"core {n} has {7 + n if n else 100}, {n} and {128 * n + 56}" for n in range(4)]
    assert sorted(printed.replace("no newline", "", 1).splitlines()) == lines
    assert "no newline" in printed


def test_the_same_program_runs_on_one_core(overlay, run_team):
    work = 'fg_lock(0); fg_barrier(); printf("%u of %u", core, fg_cores()); fg_unlock(0);'
    assert run_team(work, on=overlay("riscv")).stdout == "0 of 1"


@pytest.mark.parametrize("cores", [1, 3])
def test_fewer_cores_work_and_fail_without_any_engine(cores):
    design = configure("cluster", engines=["cluster"], cores=cores)
    fewer = simulate(design, build_native(design), "native")
    CHECKS.exercise(fewer, np.random.default_rng(0), True)
    assert fail(fewer, 0, cores - 1).core == cores - 1


def test_a_program_does_not_depend_on_where_the_package_lies(ol):
    elf = ol.cpu.compile(EXAMPLES / "overheads.c").elf
    assert b"\0src/cluster.c\0" in elf


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"cores": 0}, "cores must be 1 to 4, not 0"),
        ({"cores": 5}, "cores must be 1 to 4, not 5"),
        ({"core": 0}, "core must be 1"),
        ({"core_keccak": 1}, "no coprocessor"),
    ],
)
def test_a_size_that_cannot_be_built_is_refused(sizes, message):
    with pytest.raises(ValueError, match=message):
        configure("cluster", **sizes)
