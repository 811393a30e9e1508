"""RIOT's threads, timers, console and cipher API on the core. They need RIOTBASE."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fulgurite import TrapError

pytestmark = pytest.mark.slow
ROW = np.dtype([("head", "u1", 4), ("key", "u1", 32), ("block", "u1", 16)])


@pytest.fixture
def program(built):
    return built(Path(__file__).with_name("kernel"))


@pytest.fixture
def run(program, load):
    return lambda part, *arrays: load().cpu.run(program, part, *arrays, max_cycles=1_000_000)


def numbers(ended):
    assert ended.exit_code == 42
    return [int(word) for word in ended.stdout.splitlines()[-1].split()]


def aes(row, times=1):
    _, key_bytes, decrypts, _ = row["head"]
    cipher = Cipher(algorithms.AES(row["key"][:key_bytes].tobytes()), modes.ECB())
    step, block = cipher.decryptor() if decrypts else cipher.encryptor(), row["block"].tobytes()
    for _ in range(times):
        block = step.update(block)
    return block


def rows_of(heads):
    rows = np.frombuffer(np.random.default_rng(0).bytes(len(heads) * ROW.itemsize), ROW).copy()
    rows["head"] = heads
    return rows


def test_a_timer_preempts_a_busy_thread_and_sleeps_keep_time(run):
    ended = run(b"t")
    assert "This is RIOT!" in ended.stdout
    three_sleeps, two_ms, errno_was_kept = numbers(ended)
    assert 60_000 <= three_sleeps < 80_000
    assert 200_000 <= two_ms < 310_000  # its clock ticks once a millisecond
    assert errno_was_kept


def test_the_second_timer_clears_stops_and_goes_on_beside_ztimer(run):
    other_frequency, stood_still, rang_after = numbers(run(b"2"))
    assert (other_frequency, stood_still) == (-1, 1)
    assert 9000 < rang_after < 12_000


def test_a_slow_reader_loses_nothing_of_a_long_paste(program, load):
    text = "".join(f"{number} " for number in range(100))
    with load().cpu.start(program, b"r", max_cycles=1_000_000) as process:
        process.write(text.encode() + b".")
        assert process.wait().stdout.endswith(text)


def test_the_cipher_api_equals_openssl_through_every_coupling(run):
    rows = rows_of(list(itertools.product(range(4), (16, 24, 32), (0, 1), (0, 1))))
    rows["key"][-1] = rows["key"][-2]
    rows["key"][-1, -1] ^= 1  # the driver must notice even the last byte
    before = rows.copy()
    assert run(b"b", rows.view(np.uint8)).exit_code == 42
    assert [row["block"].tobytes() for row in rows] == [aes(row) for row in before]
    assert np.array_equal(rows["head"], before["head"])  # each used the coupling that it asked for


def test_threads_with_different_keys_share_the_coprocessor(run):
    rows = rows_of([(2, 32, 0, 0), (2, 16, 1, 0)])
    before = rows.copy()
    (count,) = numbers(run(b"c", rows.view(np.uint8)))
    assert count > 10
    assert [row["block"].tobytes() for row in rows] == [aes(before[0], count), aes(before[1], 20)]


def test_riots_default_of_aes_128_alone_and_a_heap_given_as_a_number(built, load):
    program = built(Path(__file__).with_name("defaults"), HEAP_BYTES=8192)
    rows = rows_of(3 * [(2, 16, 0, 0)])
    rows["key"] = rows["key"][0]
    rows["key"][-1, 15] ^= 1
    pairs = np.hstack([rows["key"][:, :16], rows["block"]])
    assert load().cpu.run(program, pairs, max_cycles=1_000_000).exit_code == 42
    assert [pair[16:].tobytes() for pair in pairs] == [aes(row) for row in rows]


def test_a_trap_and_a_panic_end_the_program(run):
    with pytest.raises(TrapError, match=r"illegal instruction.* in main"):
        run(b"i")
    ended = run(b"p")
    assert ended.exit_code == 134 and "on purpose" in ended.stdout
