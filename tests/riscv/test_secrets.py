"""What a program knew must be gone when it ends."""

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import modes

from fulgurite.drivers.riscv import CycleLimitError, TrapError
from fulgurite.layouts.aes import Ecb
from fulgurite.verify import oracles
from fulgurite.verify.engines.platform import expect_fault

LEAVES_KEYS_EVERYWHERE = """
    static fg_aes aes;
    const uint32_t* key = fg_argument(0).data;
    fg_aes_init(&aes, (const uint8_t*)key, 32, FG_DMA);
    fg_load_key(3, key, 32, FG_PLATFORM_KEY_KIND_AES256);
    fg_list list;
    fg_list_init(&list, 1);
    fg_list_add(&list, FG_DMA_COPY(.source = (uintptr_t)key, .destination_local = 1,
                                   .row_bytes = 32));
    fg_list_run(&list);
    *(volatile uint32_t*)(FG_RISCV_REGION_MEMORY + 50000) = key[1];
    __asm__ volatile("mv gp, %0; mv t6, %0; csrw mscratch, %0" : : "r"(key[0]) : "t6");
    putchar('!');
"""
LOOKS_AROUND = """
    uint32_t* found = fg_argument(0).data;
    __asm__ volatile("sw gp, 0(%0); sw t6, 4(%0); csrr t0, mscratch; sw t0, 8(%0)"
                     : : "r"(found) : "t0", "memory");
    uint32_t any = 0;
    for (int i = 6000; i < 16320; ++i) any |= MEMORY[i];
    found[3] = any;
    COPROCESSOR[2 * FG_RISCV_OPERATION_BEGIN + 1] = 0;
    for (int i = 0; i < 4; ++i) COPROCESSOR[2 * FG_RISCV_OPERATION_PUT + i % 2] = 0;
    for (int i = 0; i < 4; ++i) found[4 + i] = COPROCESSOR[2 * FG_RISCV_OPERATION_GET];
"""
PLACES = """
    #define MEMORY ((volatile uint32_t*)FG_RISCV_REGION_MEMORY)
    #define COPROCESSOR ((volatile uint32_t*)FG_RISCV_REGION_COPROCESSOR)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "error"),
    [("", ()), ("__builtin_trap();", TrapError), ("for (;;) {}", CycleLimitError)],
)
def test_nothing_is_left_for_the_host_or_the_next_program(ol, run_c, ending, error):
    encrypted = []
    for key in (bytes(range(101, 133)), bytes(range(201, 233))):
        try:
            run = run_c(LEAVES_KEYS_EVERYWHERE + ending, key, max_cycles=20_000)
        except error as stopped:
            run = stopped.run
        assert (run.exit_code is None) == bool(ending), "it ended in another way"
        assert run.stdout == "!", "it ended before it had left its keys"

        shown = {ol.runner.control.read(offset) for offset in range(0, 4096, 4)}
        assert shown.isdisjoint(np.frombuffer(key, "<u4").tolist())
        assert ol.dma.read_scratchpad(0, 32) == bytes(32)
        assert not ol.device.ddr_contains(key[:16])

        found = np.ones(8, "<u4")
        run_c(LOOKS_AROUND, found, before=PLACES)
        assert not found[:4].any()
        encrypted.append(found[4:].tolist())
    assert encrypted[0] == encrypted[1], "the coprocessor's round keys depend on the last key"


def test_no_mask_stays_in_the_coprocessor_after_a_call(run_c):
    """So a job of XTS that is given no seed is plain ECB."""
    body = """
        static fg_xts xts;
        static uint8_t key[32] = {1}, zeros[16], out[16];
        fg_xts_init(&xts, key, 32, FG_DMA);
        fg_xts_encrypt(&xts, zeros, zeros, out, 16);
        COPROCESSOR[2 * FG_RISCV_OPERATION_FETCH_SEEDED] = (uintptr_t)zeros;
        COPROCESSOR[2 * FG_RISCV_OPERATION_FETCH_SEEDED + 1] = 16;
        uint32_t* found = fg_argument(0).data;
        for (int i = 0; i < 4; ++i) found[i] = COPROCESSOR[2 * FG_RISCV_OPERATION_GET];
    """
    found = bytearray(16)
    run_c(body, found, before=PLACES)
    assert found == oracles.aes_encrypt(b"\1" + bytes(15), modes.ECB(), bytes(16))


def test_the_key_slots_are_wiped(overlay, run_c):
    full = overlay("full", "kv260")
    body = "return fg_load_key(3, fg_argument(0).data, 16, FG_PLATFORM_KEY_KIND_AES128);"
    assert run_c(body, bytes(16), on=full, keys=[bytes(16)]).exit_code == 0
    local = {"source": 0, "source_local": 1, "destination": 0, "destination_local": 1}
    for slot in (0, 3):
        expect_fault(full, Ecb(**local, row_bytes=16, key_slot=slot), "bad_key")


def test_a_program_cannot_use_a_held_key(overlay, run_c):
    full = overlay("full", "kv260")
    with full.aes.ecb(bytes(range(16))) as cipher:
        expected = cipher.encrypt(bytes(16))
        body = """
            fg_list list;
            fg_list_init(&list, 1);
            fg_list_add(&list, FG_AES_ECB(.source_local = 1, .destination_local = 1,
                                          .row_bytes = 16));
            return fg_list_run(&list) == FG_PLATFORM_FAULT_BAD_KEY ? 0 : 1;"""
        assert run_c(body, before="#include <fulgurite/layouts/aes.h>", on=full).exit_code == 0
        assert cipher.encrypt(bytes(16)) == expected
