"""The core runs the overlay's engines by itself."""

import hashlib
import importlib
import re

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import modes

from fulgurite.commands import CommandList
from fulgurite.layouts.base import Command
from fulgurite.layouts.generate import described_folders
from fulgurite.layouts.platform import Fault
from fulgurite.verify import oracles
from fulgurite.verify.engines import riscv as workload

FOLDERS = [folder.name for folder in described_folders()]


@pytest.fixture
def full(overlay):
    return overlay("full", "kv260")


def kinds_of_command():
    for folder in FOLDERS:
        for kind in vars(importlib.import_module(f"fulgurite.layouts.{folder}")).values():
            if isinstance(kind, type) and issubclass(kind, Command) and hasattr(kind, "OPCODE"):
                yield folder, kind


def test_c_builds_the_same_list_as_python(run_c):
    rng, commands, events, lines = np.random.default_rng(0), CommandList(), [], []
    for folder, kind in 2 * list(kinds_of_command()):
        fields = {
            name: int.from_bytes(rng.bytes(16), "little") % (1 << width)
            for name, (_, width) in kind.FIELDS.items()
            if not hasattr(kind, name) or rng.random() < 0.5  # or else its default
        }
        after = [int(index) for index in rng.integers(len(events), size=2)] if events else []
        named = (
            f".{name} = {{{value % 2**64}u, {value >> 64}u}}"
            if kind.FIELDS[name][1] > 64
            else f".{name} = {value}u"
            for name, value in fields.items()
        )
        macro = f"FG_{folder}{re.sub('(?=[A-Z])', '_', kind.__name__)}".upper()
        waits = "".join(f", e{index}" for index in after)
        lines.append(
            f"fg_event e{len(events)} = fg_list_add(&list, {macro}({', '.join(named)}){waits});"
        )
        events.append(commands.add(kind(**fields), after=[events[index] for index in after]))

    built = bytearray(len(bytes(commands)))
    headers = "".join(f"#include <fulgurite/layouts/{name}.h>\n" for name in FOLDERS)
    body = f"fg_list list; fg_list_init(&list, {len(commands)}); {' '.join(lines)}"
    body += "memcpy(fg_argument(0).data, list.commands, fg_argument(0).bytes);"
    run_c(body, built, before=headers)
    assert len(commands) > 20 and built == bytes(commands)


@pytest.mark.parametrize("stall_percent", [0, 40])
def test_the_core_sees_what_a_list_wrote_and_its_faults(ol, run_c, stall_percent):
    ol.device.set_memory(stall_percent=stall_percent)
    body = """
        volatile char* text = fg_shared(64);
        fg_list list;
        fg_list_init(&list, 1);
        const char before = text[0];
        fg_list_add(&list, FG_DMA_COPY(.source = (uintptr_t)fg_argument(0).data,
                                       .destination = (uintptr_t)text, .row_bytes = 5));
        fg_list_start(&list);
        const char during = text[40];  // waits for the list
        printf("%d %d %d ", before, during, fg_list_finish());
        printf("%s ", (const char*)text);
        fg_list_clear(&list);
        fg_list_add(&list, FG_DMA_COPY(.row_bytes = 0));
        printf("%d ", fg_list_run(&list));
        fg_list_add(&list, FG_DMA_COPY(.row_bytes = 1));
        printf("%d ", fg_list_run(&list));
        printf("%p %d %d", fg_shared(1 << 20), fg_parameter("bus_bits"), fg_parameter("bus"));
    """
    assert run_c(body, b"hello").stdout == f"0 0 0 hello {Fault.BAD_COMMAND:d} -2 0 64 -1"


@pytest.mark.usefixtures("still_works")
def test_a_list_that_the_program_leaves_running_is_stopped(ol, run_c):
    body = """
        fg_list list;
        fg_list_init(&list, 1);
        fg_list_add(&list, FG_DMA_COPY(.source = (uintptr_t)fg_shared(4096), .row_bytes = 4096,
                                       .rows = 1 << 20, .destination_local = 1));
        return fg_list_start(&list);
    """
    assert run_c(body).exit_code == 0
    assert ol.dma.copy(b"idle again") == b"idle again"


def test_a_list_takes_the_same_cycles_with_a_core_as_without(overlay):
    cycles = []
    for ol in (overlay("riscv"), overlay("platform")):
        ol.dma.copy(bytes(5000))
        cycles.append(ol.last_run.cycles)
    assert cycles[0] == cycles[1]


def test_one_program_decrypts_convolves_hashes_and_transforms(full):
    rng = np.random.default_rng(0)
    image, weights = rng.integers(256, size=(4, 32, 32)), rng.integers(-9, 10, (4, 4, 3, 3))
    key = rng.bytes(64)
    printed, digest, transform = workload.pipeline(full, key, image, weights)

    filtered = oracles.conv2d(image, weights, shift=4, padding=1, relu=True)
    pixels = np.ascontiguousarray(filtered.transpose(1, 2, 0), "<i2")
    assert digest == hashlib.sha3_256(pixels.tobytes()).digest()
    prime = workload.PIPELINE_PRIME
    assert transform.tolist() == oracles.ntt(pixels.view("<u8").ravel() % (1 << 60), prime)
    for secret in (key[:16], key[32:48], pixels.tobytes()[4000:4032]):
        assert not full.device.ddr_contains(secret)

    cycles, instructions = map(int, re.search(r"(\d+) cycles.* (\d+) instr", printed).groups())
    assert instructions < 150 < 5000 < cycles, "the core did not sleep"


def test_firmware_keys_the_engines_and_falls_back_without_a_coprocessor(full, run_c):
    body = """
        uint8_t *key = fg_argument(0).data, *text = fg_argument(1).data;
        fg_list list;
        fg_list_init(&list, 1);
        if (fg_load_key(2, key, 16, FG_PLATFORM_KEY_KIND_AES192) != FG_BAD_ARGUMENT) return 1;
        fg_load_key(2, key, 24, FG_PLATFORM_KEY_KIND_AES192);
        fg_list_add(&list, FG_AES_ECB(.source = (uintptr_t)text, .destination = (uintptr_t)text,
                                      .row_bytes = 16, .key_slot = 2));
        fg_aes aes;
        fg_aes_init(&aes, key, 24, FG_DMA);
        fg_aes_encrypt(&aes, text + 16, text + 16, 16);
        fg_sha3(key, 24, text + 32, 256, FG_CFU);
        return fg_list_run(&list) + aes.coupling;
    """
    key, text = bytes(range(24)), bytearray(64)
    before = "#include <fulgurite/layouts/aes.h>"
    assert run_c(body, key, text, before=before, on=full).exit_code == 0
    assert text == oracles.aes_encrypt(key, modes.ECB(), bytes(32)) + hashlib.sha3_256(key).digest()


def test_the_workload_passes_on_both_widths_of_bus(ol, full):
    for each in (ol, full):
        each.device.set_memory(stall_percent=30, seed=1)
        workload.exercise(each, np.random.default_rng(0), full=True)
        assert each.last_run.cycles > 0


def test_c_orders_the_units_of_added_engines_as_python_does(run_c):
    """Unit 9 has no wait bit of its own, and is not the DMA's unit 1."""
    body = """
        fg_list list;
        fg_list_init(&list, 4);
        const uint32_t copy[16] = {1 << 3}, wipe[16] = {2 << 3}, added[16] = {9 << 3};
        const fg_event copied = fg_list_add(&list, copy), done = fg_list_add(&list, added);
        fg_list_add(&list, wipe, copied);
        fg_list_add(&list, wipe, done);
        printf("%d %d", (int)list.commands[2][0] >> 8, (int)list.commands[3][0] >> 8);"""
    assert run_c(body).stdout == "2 1"
