"""Many messages in one command."""

import hashlib

import numpy as np
import pynq
import pytest

from fulgurite.layouts.keccak import Batch, Sponge

MEMORIES = [{}, {"latency": 1}, {"latency": 300, "stall_percent": 50}, {"bytes_per_cycle": 0.5}]


def digests(messages, name="sha3_256"):
    return [hashlib.new(name, message).digest() for message in messages]


def test_a_short_message_takes_three_clocks_more_than_its_rounds(ol, noise):
    cycles = []
    for messages in ([noise(64) for _ in range(300)], [bytes(64)] * 300, [bytes(64)] * 400):
        assert ol.keccak.sha3_many(messages) == digests(messages)
        assert ol.last_run.commands == 1
        cycles.append(ol.last_run.cycles)
    assert cycles[0] == cycles[1] == cycles[2] - 100 * 27


@pytest.mark.parametrize("bits", [224, 256, 384, 512])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_lengths_around_the_lines_and_blocks(ol, noise, bits, count):
    block = 200 - bits // 4
    for length in (0, 1, 16, 17, block - 1, block, block + 1, 2 * block - 1, 2 * block):
        messages = [noise(length) for _ in range(count)]
        assert ol.keccak.sha3_many(messages, bits) == digests(messages, f"sha3_{bits}")


@pytest.mark.parametrize("length", [0, 1, 167, 168, 169, 700])
def test_outputs_of_several_blocks(ol, noise, length):
    messages = [noise(size) for size in (0, 5, 167, 168, 300, 9)]
    expected = [hashlib.shake_128(message).digest(length) for message in messages]
    assert ol.keccak.shake_many(messages, length) == expected


@pytest.mark.parametrize(("width", "rate", "rounds"), [(400, 8, 1), (400, 392, 3), (1600, 1592, 1)])
@pytest.mark.parametrize("lengths", [[0] * 3, [40] * 3, range(0, 60, 7)], ids=str)
def test_other_sponges(ol, model, noise, width, rate, rounds, lengths):
    messages = list(map(noise, lengths))
    expected = [model.sponge(message, 21, width, rate, rounds, 0x7F) for message in messages]
    assert ol.keccak.sponge_many(messages, 21, width, rate, rounds=rounds, suffix=0x7F) == expected


@pytest.mark.parametrize("memory", MEMORIES, ids=str)
def test_short_long_and_pynq_messages_keep_their_order(ol, noise, memory):
    direct = pynq.allocate(40, np.uint8)
    direct[:] = 7
    messages = [noise(length * 37 % 530) for length in range(173)]
    messages[5:5] = [direct, noise(5000)]
    ol.device.set_memory(**memory)
    assert ol.keccak.sha3_many(messages) == digests(messages)
    assert (ol.last_run.doorbells, ol.last_run.commands) == (1, 2 + 4)  # one to four blocks


def test_a_batch_beyond_the_staging_buffer(ol, noise):
    ol.runner.max_buffer_bytes = 1000
    messages = [noise(64) for _ in range(35)]
    assert ol.keccak.sha3_many(messages) == digests(messages)
    assert ol.last_run.doorbells == 4


def test_more_messages_than_a_command_counts(ol):
    got = ol.keccak.sponge_many([b"m"] * 65_537, 1, rate=128, rounds=1)
    assert ol.last_run.commands == 2
    assert got == [ol.keccak.sponge(b"m", 1, rate=128, rounds=1)] * 65_537


def test_rows_may_overlap_and_a_sponge_may_follow(ol, noise, listed):
    data, sha3 = noise(100), {"wide": 1, "rate": 136, "rounds": 24, "suffix": 6}
    ol.dma.write_scratchpad(0, data)
    sha3 |= {"source_local": 1, "destination_local": 1, "output_length": 32}
    rows = Batch(**sha3, messages=7, source=3, source_stride=5, length=33, destination=201)
    with ol.runner.call() as call:
        call.run(listed(rows, Sponge(**sha3, source=201, length=7 * 32, destination=500)))
    leaves = b"".join(digests(data[3 + 5 * row :][:33] for row in range(7)))
    assert ol.dma.read_scratchpad(500, 32) == hashlib.sha3_256(leaves).digest()
