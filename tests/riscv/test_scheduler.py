import hashlib
import re
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import modes

from fulgurite.drivers.riscv import EXAMPLES
from fulgurite.verify import oracles


def test_two_preempted_tasks_get_right_answers(ol):
    run = ol.cpu.run(EXAMPLES / "scheduler.c")
    assert run.exit_code == 0
    tasks = re.findall(r"preempted (\d+) times within a call, 0 wrong, SHAKE128 (\w+)", run.stdout)
    for (preempted, digest), key in zip(tasks, (b"A" * 16, b"B" * 32), strict=True):
        ciphertext = oracles.aes_encrypt(key, modes.ECB(), 10 * bytes(range(256)))
        assert digest == hashlib.shake_128(ciphertext).hexdigest(8)
        assert int(preempted) >= 6
    assert 60 < int(re.search(r"switch: (\d+) cycles", run.stdout)[1]) < 300


def test_an_interrupt_may_come_in_any_clock_of_a_call(ol):
    run = ol.cpu.run(Path(__file__).with_name("preempted.c"), max_cycles=2_000_000)
    assert run.stdout == "360 interrupts, 0 wrong"


def test_xts_and_ctr_survive_a_handler_that_uses_them_with_other_keys(run_c):
    handler = """
        static uint8_t keys[2][32] = {{1}, {2}}, text[2][4400], inner[2][48], zeros[48];
        static fg_xts mine, other;
        static int interrupts;
        static void both(fg_xts* xts, const void* in, void* first, void* second, size_t bytes) {
          fg_xts_encrypt(xts, zeros, in, first, bytes);
          fg_aes_ctr(&xts->data, (uint8_t[16]){0}, in, second, bytes);
        }
        static fg_frame* intrude(fg_frame* interrupted) {
          both(&other, inner[1], inner[0], inner[1], sizeof *inner);
          fg_set_timer(200 + ++interrupts % 7 * 13);
          return interrupted;
        }
    """
    body = """
        fg_xts_init(&mine, keys[0], 32, FG_DMA);
        fg_xts_init(&other, keys[1], 32, FG_DMA);
        fg_on_timer(intrude);
        fg_set_timer(1);
        both(&mine, text[1], text[0], text[1], 4391);
        fg_mask();
        memcpy(fg_argument(0).data, text, sizeof text);
        memcpy(fg_argument(1).data, inner, sizeof inner);
        return interrupts;
    """

    def both(first_byte, text):
        key = bytes([first_byte]) + bytes(31)
        ways = (key, modes.XTS(bytes(16))), (key[:16], modes.CTR(bytes(16)))
        return [oracles.aes_encrypt(*way, text) for way in ways]

    outer, inner = bytearray(8800), bytearray(96)
    interrupts = run_c(body, outer, inner, before=handler, max_cycles=500_000).exit_code
    assert interrupts >= 12
    assert [outer[:4391], outer[4400:-9]] == both(1, bytes(4391))
    expected = [None, bytes(48)]
    for _ in range(interrupts):
        expected = both(2, expected[1])
    assert [inner[:48], inner[48:]] == expected


@pytest.mark.parametrize("coupling", ["FG_MMIO", "FG_CFU", "FG_DMA"])
def test_a_hash_survives_a_handler_that_hashes(run_c, coupling):
    handler = """
        static uint8_t message[4000], inner[32];
        static int interrupts;
        static fg_frame* hash(fg_frame* interrupted) {
          fg_sha3("abc", 3, inner, 256, FG_DMA);
          ++interrupts;
          fg_set_timer(300);
          return interrupted;
        }
    """
    body = f"""
        fg_on_timer(hash);
        fg_set_timer(300);
        fg_sha3(message, sizeof message, fg_argument(0).data, 256, {coupling});
        fg_mask();
        memcpy(fg_argument(1).data, inner, 32);
        return interrupts;
    """
    outer, inner = bytearray(32), bytearray(32)
    assert run_c(body, outer, inner, before=handler).exit_code >= 4
    assert outer == hashlib.sha3_256(bytes(4000)).digest()
    assert inner == hashlib.sha3_256(b"abc").digest()


def test_a_loop_that_is_masked_but_for_a_moment_is_still_preempted(run_c):
    handler = "static fg_frame* leave(fg_frame* frame) { (void)frame; exit(5); }"
    body = "fg_on_timer(leave); fg_set_timer(500); for (;;) fg_unmask(fg_mask());"
    assert run_c(body, before=handler, max_cycles=5000).exit_code == 5
