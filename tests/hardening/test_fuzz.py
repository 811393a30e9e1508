"""Command lists from libFuzzer, under ASan and UBSan; list_fuzzer.hpp says what is checked."""

import hashlib
import os
import random
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import modes

from fulgurite._util import paths, tools  # noqa: PLC2701
from fulgurite._util.cache import cached, fingerprint  # noqa: PLC2701
from fulgurite.commands import COMMAND_BYTES, CommandList
from fulgurite.design.overlays import configure
from fulgurite.drivers.control import Control
from fulgurite.drivers.keys import KEY_SLOTS
from fulgurite.flows.programs import CLANG
from fulgurite.layouts.aes import Ecb, Round
from fulgurite.layouts.dma import Copy
from fulgurite.layouts.keccak import Mode, Sponge
from fulgurite.layouts.platform import KEY_COMMIT, KeyKind
from fulgurite.sim.build import hardware_sources
from fulgurite.sim.headers import INCLUDES, included_files
from fulgurite.sim.library import DDR_BASE
from fulgurite.sim.top import top_header
from fulgurite.verify import oracles
from fulgurite.verify.checks import checks_of
from fulgurite.verify.dice import Dice

RUNS = 350
MOST_COMMANDS = 8
FUZZER = Path(__file__).with_name("list_fuzzer.hpp")
FLAGS = [
    *("--driver-mode=g++", "-std=c++14", "-O1", "-Wall", "-Wextra", "-Werror"),
    *("-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"),
    # Traced comparisons would tell the fuzzer the keys, which it would then write itself.
    "-fno-sanitize-coverage=trace-cmp",
]
# Every engine's decoder in one overlay, at the size that compiles soonest.
SIZES = {"core": 0, "aes_stages": 1, "aes_gcm": 1, "conv_pixels": 1, "conv_dsps": 48, "bfus": 1}
SIZES |= {"scratchpad_kib": 32, "conv_weight_kib": 32, "max_degree": 1024, "word_bits": 30}

SLOTS = [np.random.default_rng(slot).bytes(32) for slot in range(KEY_SLOTS)]
# What a slot can hold: a kind, and for Keccak its mode, rate and rounds.
BINDINGS = [(kind, b"") for kind in KeyKind if kind != KeyKind.KECCAK]
BINDINGS += [(KeyKind.KECCAK, bytes([mode, 128, 20, 0])) for mode in Mode]
BINDINGS += [(KeyKind.KECCAK, bytes([mode, 1, 1, 0])) for mode in (Mode.AEAD, Mode.STREAM)]


def times(a, b):
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ (a >> 7) * 0x11B
    return product


def substitute(byte):
    inverse = next((other for other in range(256) if times(byte, other) == 1), 0)
    spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4
    return (spread ^ spread >> 8 ^ 0x63) & 0xFF


def round_keys(key):
    """FIPS 197's key schedule, then that of its equivalent inverse cipher."""
    words, constant = [key[at : at + 4] for at in range(0, len(key), 4)], 1
    count = len(words)
    for index in range(count, 4 * (count + 7)):
        last = list(words[-1])
        if index % count == 0:
            last = [substitute(byte) for byte in last[1:] + last[:1]]
            last[0], constant = last[0] ^ constant, times(constant, 2)
        elif count == 8 and index % count == 4:
            last = map(substitute, last)
        words.append(bytes(a ^ b for a, b in zip(last, words[-count], strict=True)))
    unmixed = (
        times(w[r], 14) ^ times(w[r - 3], 11) ^ times(w[r - 2], 13) ^ times(w[r - 1], 9)
        for w in words
        for r in range(4)
    )
    return b"".join(words), bytes(unmixed)


def test_the_round_keys_are_those_of_fips_197():
    """Round 14 of its appendix C.3, and round 1 of the equivalent inverse cipher there."""
    forward, inverse = round_keys(bytes(range(32)))
    assert forward[-16:].hex() == "24fc79ccbf0979e9371ac23c6d68de36"
    assert inverse[-32:-16].hex() == "34f1d1ffbfceaa2ffce9e25f2558016e"


def known_list():
    """From zeros, through the scratchpad, AES and Keccak."""
    commands = CommandList()
    commands.add(Copy(source=DDR_BASE, destination=3, destination_local=1, row_bytes=32))
    local = {"source": 3, "source_local": 1}
    encrypted = commands.add(Ecb(**local, destination=DDR_BASE, row_bytes=32, key_slot=0))
    shake = {"wide": 1, "rate": 168, "rounds": 24, "suffix": 0x1F, "output_length": 16}
    commands.add(Sponge(**shake, source=DDR_BASE, length=32, destination=DDR_BASE), [encrypted])
    ciphertext = oracles.aes_encrypt(SLOTS[0][:16], modes.ECB(), bytes(32))
    return bytes(commands), hashlib.shake_128(ciphertext).digest(16) + ciphertext[16:]


def fixture_header():
    def braced(items):
        return "{" + ", ".join(f"{i}U" if isinstance(i, int) else braced(i) for i in items) + "}"

    def register_values(slot, kind, binding):
        key = SLOTS[slot][:16] + binding + bytes(12) if binding else SLOTS[slot]
        return *struct.unpack("<8I", key), KEY_COMMIT.pack(slot=slot, kind=kind)

    secrets = [text for key in SLOTS for size in (16, 24, 32) for text in round_keys(key[:size])]

    def windows(size, step):
        parts = (s[at : at + size] for s in secrets for at in range(0, len(s) - size + 1, step))
        return sorted({int.from_bytes(part, "little") for part in parts})

    keys = [[register_values(slot, *one) for one in BINDINGS] for slot in range(KEY_SLOTS)]
    commands, result = known_list()
    return f"""
        const std::uint32_t kKeys[{KEY_SLOTS}][{len(BINDINGS)}][9] = {braced(keys)};
        const std::uint64_t kSecretWords[] = {braced(windows(8, 1))};
        const std::uint32_t kSecretHalves[] = {braced(windows(4, 4))};
        const std::uint8_t kKnownList[] = {braced(commands)}, kKnownResult[] = {braced(result)};
        const unsigned kKnownKey = {BINDINGS.index((KeyKind.AES128, b""))};
    """


@pytest.fixture(scope="module")
def fuzzer():
    clang = CLANG.find()
    if not clang:
        pytest.skip(f"{CLANG.title} was not found. {CLANG.how_to_get}")
    asked = [clang, "-print-runtime-dir"]
    runtimes = Path(subprocess.check_output(asked, text=True, timeout=60).strip())
    if not any(runtimes.glob("libclang_rt.fuzzer*")):
        pytest.skip("Clang lacks libFuzzer: `apt install libclang-rt-16-dev`")

    design = configure("full", "kv260", **SIZES)
    source = f'{top_header(design.netlist)}{fixture_header()}\n#include "{FUZZER.name}"\n'

    def build(folder):
        (folder / "fuzzer.cpp").write_text(source.replace("#pragma once", ""))
        command = [clang, *FLAGS, *INCLUDES, "-I", FUZZER.parent, "fuzzer.cpp", "-o", "fuzzer"]
        tools.run(command, log=folder / "compile.log", what="Compiling the fuzzer", timeout_s=800)

    harness = included_files([paths.SIM / "harness.hpp"])
    key = fingerprint([source, FUZZER, *FLAGS, *harness, *hardware_sources(design)])
    return cached("fuzzer", key, build) / "fuzzer"


@pytest.fixture
def corpus(overlay, monkeypatch, tmp_path):
    """From random calls' lists: the start, and each opcode alone, with the same kinds of key."""
    folder, slots, inputs = tmp_path / "corpus", [0] * KEY_SLOTS, {}
    load_key, ring = Control.load_key, Control.ring

    def note_key(control, slot, key, kind):
        load_key(control, slot, key, kind)
        mode = key[16:17] if kind == KeyKind.KECCAK else b""
        slots[slot] = [(kind, binding[:1]) for kind, binding in BINDINGS].index((kind, mode))

    def note_doorbell(control, address, count):
        note_list(control.device.ddr()[address - DDR_BASE :][: count * COMMAND_BYTES])
        return ring(control, address, count)

    def note_list(commands):
        encoded = bytes(commands)
        each = [encoded[at : at + COMMAND_BYTES] for at in range(0, len(encoded), COMMAND_BYTES)]
        by_opcode = {command[0]: command for command in each}
        for part in (b"".join(each[:MOST_COMMANDS]), *by_opcode.values()):
            inputs[bytes([0, 0, 150, 0, *slots]) + part] = None

    monkeypatch.setattr("secrets.randbits", random.Random(0).getrandbits)  # the tensors' tweaks
    monkeypatch.setattr(Control, "load_key", note_key)
    monkeypatch.setattr(Control, "ring", note_doorbell)
    for name in ("crypto", "vision", "ckks30"):
        ol = overlay(name)
        for seed, trial in enumerate(
            t for each in checks_of(ol.design).values() for t in each.trials
        ):
            ol.runner.pool.clear()  # so that its buffers lie where the fuzzer has memory
            trial(ol, Dice(seed)).call()
    commands = CommandList()
    commands.add(Round(source=DDR_BASE, destination=DDR_BASE, row_bytes=32, round_key=0))
    note_list(commands)

    folder.mkdir()
    for index, text in enumerate(inputs):
        (folder / str(index)).write_bytes(text)
    return folder


def fuzz(fuzzer, corpus, runs, **environment):
    options = ["-seed=1", f"-runs={runs}", f"-max_len={8 + MOST_COMMANDS * COMMAND_BYTES}"]
    seeds = ",".join(sorted(path.name for path in corpus.iterdir()))  # a folder's order varies
    return subprocess.run(
        [fuzzer, *options, "-timeout=120", "-reduce_inputs=0", f"-seed_inputs={seeds}"],
        cwd=corpus,  # where it leaves an input that fails
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120 + runs,
    )


@pytest.mark.slow
@pytest.mark.timeout(0)  # the fuzzer has its own, which grows with the effort
def test_no_list_hangs_or_reads_a_key_back(fuzzer, corpus, effort):
    result = fuzz(fuzzer, corpus, RUNS * effort)
    assert result.returncode == 0, result.stderr[-5000:]
    first, last = (
        int(re.search(rf"{at} +cov: (\d+)", result.stderr)[1]) for at in ("INITED", "DONE")
    )
    print(f"{RUNS * effort:,} lists reached {last:,} edges; the valid ones, {first:,}")
    assert last > first > 1000


@pytest.mark.parametrize(
    ("fault", "finding"),
    [("leak", "a key reached"), ("hang", "an abort did not"), ("result", "the next list gave")],
)
def test_a_planted_fault_is_found(fuzzer, tmp_path, fault, finding):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/known").write_bytes(bytes([0, 0, 150, 0, 0, 0, 0, 0]) + known_list()[0])
    result = fuzz(fuzzer, tmp_path / "corpus", 0, PLANTED_FAULT=fault)
    assert result.returncode != 0 and f"FINDING: {finding}" in result.stderr
