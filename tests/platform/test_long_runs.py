"""Counts past 2^32 clocks, which is 43 s at 100 MHz. tests/hls has the counters themselves."""

import fulgurite
from fulgurite.layouts import platform

WRAP = 1 << 32


def test_every_count_of_a_record_has_its_upper_word(board):
    device = board(wired=False)
    ol = fulgurite.load("crypto")

    def counts():
        ol.keccak.sha3(bytes(1000))
        run = ol.last_run
        return [run.cycles, run.bus_cycles, run.fetch_cycles, run.engine_cycles, run.busy["keccak"]]

    def carry(offset):
        if offset == platform.CTRL.offset:
            words = ol.runner.record.array.view("<u4")
            words[3::2] = 3 * (words[2::2] != 0)

    short = counts()
    device.on_read = carry
    assert counts() == [count + 3 * WRAP for count in short]


def test_a_carry_between_two_reads_is_not_lost(board):
    device = board(wired=False)
    control = fulgurite.load("crypto").runner.control

    def carry(offset):
        if offset == platform.CYCLES_HIGH.offset:
            device.clocks_skipped = WRAP + 5

    device.clocks_skipped, device.on_read = WRAP - 1, carry
    assert control.cycles_so_far() == WRAP + 5
