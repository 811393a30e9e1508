"""The cores beside the engines: one scratchpad, and one queue."""

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import modes

from fulgurite.verify import oracles

pytestmark = pytest.mark.slow

KEY = bytes(range(16))


def test_cores_use_the_scratchpad_while_an_engine_does_and_never_delay_it(run_team):
    main = """
        uint32_t* found = fg_argument(0).data;
        uint32_t taken[3];
        for (int pass = 0; pass < 3; ++pass) {
          fg_parallel(work, pass == 2 ? &pass : NULL);
          taken[pass] = *(volatile uint32_t*)(0x80000000 + FG_PLATFORM_CYCLES_LOW);
        }
        memcpy(found, taken, sizeof taken);
        memcpy(found + 3, FG_SCRATCHPAD + 0x10000, 4 * 4 * 64);"""
    work = """
        if (core == 0) fg_queue(FG_DMA_COPY(.source_local = 1, .destination_local = 1,
                                            .destination = 0x8000, .row_bytes = 0x8000));
        volatile uint8_t* own = (uint8_t*)FG_SCRATCHPAD + 0x10000 + core;
        for (int i = 0; argument && i < 256; ++i) own[4 * i] += i + core;
        fg_barrier();
        fg_wait_all();"""
    found = np.zeros(3 + 256, np.uint32)
    run_team(work, found, main=main)
    assert found[1] == found[2] > 2048
    assert found[3:].tobytes() == bytes((i + core) % 256 for i in range(256) for core in range(4))


def test_more_commands_than_the_queue_holds_run_in_order(run_team):
    """The first is long, so that the queue fills behind it."""
    work = """
        if (core == 0) fg_queue(FG_DMA_COPY(.source_local = 1, .destination_local = 1,
                                            .source = 0x8000, .destination = 0x10000,
                                            .row_bytes = 0x8000, .rows = 24));
        fg_barrier();
        fg_event last = 0;
        for (int i = 0; i < 40; ++i) {
          last = fg_queue(FG_AES_ECB(.source = 16 * core, .source_local = 1, .row_bytes = 16,
                                     .destination = 16 * core, .destination_local = 1));
          if (i == 0 && fg_is_done(last)) exit(1);
        }
        fg_wait(last);
        memcpy((char*)fg_argument(0).data + 16 * core, FG_SCRATCHPAD + 16 * core, 16);"""
    blocks, expected = bytearray(64), bytes(64)
    assert run_team(work, blocks, keys=[KEY]).exit_code == 0
    for _ in range(40):
        expected = oracles.aes_encrypt(KEY, modes.ECB(), expected)
    assert blocks == expected


def test_a_command_is_never_lost_as_the_queue_runs_dry(run_team):
    """Each second command comes a clock later than the last, around the end of the first."""
    main = """
        for (uint32_t i = 1; i <= 48; ++i) {
          WORDS[0] = i;
          fg_queue(FG_DMA_COPY(.source_local = 1, .destination_local = 1, .destination = 4096,
                               .row_bytes = 16 * (70 + 2 * i)));
          fg_wait(fg_queue(FG_DMA_COPY(.source_local = 1, .destination_local = 1, .source = 4096,
                                       .destination = 8192, .row_bytes = 4)));
          if (WORDS[2048] != i) return i;
        }"""
    assert run_team("", main=main).exit_code == 0


def test_a_command_waits_for_an_event_of_another_unit(run_team):
    main = """
        WORDS[0] = 5;
        const fg_event wiped = fg_queue(FG_SCRATCHPAD_WIPE(.rows = 2048));
        fg_wait(fg_queue(FG_DMA_COPY(.source_local = 1, .row_bytes = 4,
                                     .destination = (uintptr_t)fg_argument(0).data), wiped));
        return fg_is_done(wiped) + *(int*)fg_argument(0).data;"""
    before = "#include <fulgurite/layouts/scratchpad.h>"
    assert run_team("", np.array([9], "<i4"), main=main, before=before).exit_code == 1


def test_lists_keys_and_the_queue_take_turns_and_cached_ddr_is_renewed(run_team):
    work = """
        uint8_t* own = (uint8_t*)fg_argument(0).data + 32 * core;
        fg_list list;
        fg_list_init(&list, 1);
        for (int i = 0; i < 3; ++i) {
          const uint8_t before = own[0];
          const void* command = FG_AES_ECB(.source = (uintptr_t)own, .row_bytes = 32,
                                           .destination = (uintptr_t)own, .key_slot = core);
          if (fg_load_key(core, fg_argument(1).data, 16, FG_PLATFORM_KEY_KIND_AES128)) exit(1);
          if (core % 2) {
            fg_wait(fg_queue(command));
          } else {
            fg_list_clear(&list);
            fg_list_add(&list, command);
            if (fg_list_run(&list)) exit(2);
          }
          if (own[0] == before) exit(3);
        }"""
    blocks = bytearray(expected := bytes(range(128)))
    assert run_team(work, blocks, KEY).exit_code == 0
    for _ in range(3):
        expected = oracles.aes_encrypt(KEY, modes.ECB(), expected)
    assert blocks == expected
