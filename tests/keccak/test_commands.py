"""The engine under lists that no driver writes: beside AES, through the scratchpad, and wrong."""

import hashlib

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fulgurite import HardwareError
from fulgurite.commands import CommandList
from fulgurite.layouts.aes import Ecb
from fulgurite.layouts.dma import Copy
from fulgurite.layouts.keccak import Batch, Crypt, Mode, Open, OpenMasked, Seal, Sponge, Unmask
from fulgurite.layouts.platform import KeyKind

KEY = bytes(range(50, 66))
SHAKE128 = {"wide": 1, "rate": 168, "rounds": 24, "suffix": 0x1F}
both_buses = pytest.mark.parametrize("board", ["pynq-z2", "kv260"])


def ecb(data):
    return Cipher(algorithms.AES(KEY), modes.ECB()).encryptor().update(data)


def placed(call, data):
    buffer = call.buffer(len(data))
    buffer[:] = np.frombuffer(data, np.uint8)
    buffer.flush()
    return buffer, int(buffer.device_address)


def read(buffer):
    buffer.invalidate()
    return bytes(buffer)


def keccak_slot(call, mode, rate=128, rounds=20):
    return call.load_key(KEY + bytes([mode, rate, rounds, 0]), KeyKind.KECCAK)


@both_buses
def test_aes_and_keccak_overlap(overlay, noise, listed, board):
    ol, blocks, message = overlay("crypto", board), noise(32 << 10), noise(8 << 10)
    with ol.runner.call() as call:
        (encrypted, first), (sealed, second) = (
            placed(call, blocks),
            placed(call, message + bytes(16)),
        )
        slot = call.load_key(KEY, KeyKind.AES128)
        aes = Ecb(key_slot=slot, source=first, destination=first, row_bytes=len(blocks))
        slot = keccak_slot(call, Mode.AEAD)
        seal = Seal(key_slot=slot, nonce=0, source=second, destination=second, length=len(message))
        call.run(listed(aes, seal))
        results = read(encrypted), read(sealed)
    together = ol.last_run.cycles

    assert results[0] == ol.aes.ecb(KEY).encrypt(blocks) == ecb(blocks)
    apart = ol.last_run.cycles
    assert results[1] == ol.keccak.aead(KEY).encrypt(bytes(16), message)
    assert together < 0.75 * (apart + ol.last_run.cycles)  # a 64-bit bus alone needs 0.64


@both_buses
@pytest.mark.parametrize(
    "memory", [{"stall_percent": 60}, {"bytes_per_cycle": 2}, {"latency": 400}]
)
def test_both_channels_on_a_slow_memory(overlay, noise, listed, board, memory):
    """The writer's buffer fills, so pieces are held back in the middle of blocks."""
    ol, data = overlay("crypto", board), noise(20_000)
    expected = ol.keccak.aead(KEY, rounds=5, allow_insecure=True).encrypt(bytes(16), data[:-16])
    ol.device.set_memory(**memory)
    with ol.runner.call() as call:
        (source, at), (sealed, second), (copied, third) = (
            placed(call, b"\0" + data) for _ in range(3)
        )
        slot = keccak_slot(call, Mode.AEAD, rounds=5)
        rows = {"rows": 400, "row_bytes": 50, "source_stride": 50, "destination_stride": 50}
        call.run(
            listed(
                Copy(source=at + 1, destination=third, **rows),
                Seal(key_slot=slot, nonce=0, source=at + 1, destination=second, length=19_984),
            )
        )
        assert (read(sealed)[:-1], read(copied)[:-1], read(source)[1:]) == (expected, data, data)


@both_buses
def test_shake_feeds_aes_on_chip(overlay, noise, board):
    ol, seed, part = overlay("crypto", board), noise(32), 168 * 10
    with ol.runner.call() as call:
        (_, seed_at), (output, at) = placed(call, seed), placed(call, bytes(3 * part))
        slot, commands = call.load_key(KEY, KeyKind.AES128), CommandList()
        start = {**SHAKE128, "source": seed_at, "length": len(seed)}
        for offset in range(0, 3 * part, part):
            step = start if offset == 0 else {**SHAKE128, "resume": 1, "suffix": 0}
            squeeze = Sponge(**step, destination=offset, destination_local=1, output_length=part)
            places = {"source": offset, "source_local": 1, "destination": at + offset}
            commands.add(Ecb(**places, key_slot=slot, row_bytes=part), [commands.add(squeeze)])
        call.run(commands)
        stream = hashlib.shake_128(seed).digest(3 * part)
        assert read(output) == ecb(stream)
        assert not ol.device.ddr_contains(stream[:16])


def test_a_message_sealed_and_opened_within_the_scratchpad(ol, noise, listed):
    data = noise(333)
    with ol.runner.call() as call:
        buffer, at = placed(call, data + bytes(400))
        keyed = {"key_slot": keccak_slot(call, Mode.ISAP_K128A), "nonce": 5, "length": 300}
        keyed |= {"source_local": 1, "destination_local": 1, "associated_local": 1}
        keyed |= {"associated": 301, "associated_length": 33}
        call.run(listed(Copy(source=at, destination=1, destination_local=1, row_bytes=333)))
        sealing = Seal(**keyed, source=1, destination=1003)
        call.run(listed(sealing, Open(**keyed, source=1003, destination=1319)))
        call.run(listed(Copy(source=1003, source_local=1, destination=at, row_bytes=616)))
        got = read(buffer)[:616]
    nonce = (5).to_bytes(16, "little")
    assert got == ol.keccak.isap(KEY).encrypt(nonce, data[:300], data[300:]) + data[:300]


@pytest.mark.parametrize(
    ("kind", "mode"), [(Seal, Mode.AEAD), (Seal, Mode.ISAP_K128A), (Crypt, Mode.STREAM)]
)
def test_no_keyed_state_is_left_to_save(ol, listed, kind, mode):
    with ol.runner.call() as call:
        (_, text), (state, at) = placed(call, bytes(64)), placed(call, b"\xff" * 50)
        keyed = kind(
            key_slot=keccak_slot(call, mode), nonce=1, source=text, destination=text, length=40
        )
        save = Sponge(wide=0, resume=1, rate=50, rounds=0, destination=at, output_length=50)
        call.run(listed(keyed, save))
        assert read(state) == bytes(50)


@pytest.mark.parametrize("forged", [False, True])
def test_one_pass_writes_only_masked_plaintext_and_leaves_no_state(
    ol, model, noise, listed, forged
):
    data, nonce = noise(500), noise(16)
    sealed = model.aead(KEY, nonce, data, b"", 128, 20)
    with ol.runner.call() as call:
        _, source = placed(call, sealed[:-1] + bytes([sealed[-1] ^ forged]))
        (masked, destination), (state, at) = placed(call, bytes(500)), placed(call, b"\xff" * 200)
        keyed = {"key_slot": keccak_slot(call, Mode.AEAD), "nonce": model.number(nonce)}
        opening = OpenMasked(**keyed, source=source, destination=destination, length=500)
        save = Sponge(wide=1, resume=1, rate=200, rounds=0, destination=at, output_length=200)
        if forged:
            with pytest.raises(HardwareError, match="failed authentication"):
                call.run(listed(opening))
        call.run(listed(save) if forged else listed(opening, save))
        written = 256 if forged else 500  # the fault drops the last bursts
        assert read(masked)[:written] == model.add(data, model.mask(KEY, nonce, 500, 20))[:written]
        assert read(state) == bytes(200)


def test_a_bad_tag_stops_the_list_and_leaves_no_state(ol, listed):
    with ol.runner.call() as call:
        (_, text), (state, at) = placed(call, bytes(64)), placed(call, b"\xff" * 50)
        slot = keccak_slot(call, Mode.AEAD)
        forged = Open(key_slot=slot, nonce=1, source=text, destination=at, length=40)
        save = Sponge(wide=0, resume=1, rate=50, rounds=0, destination=at, output_length=50)
        with pytest.raises(HardwareError, match="failed authentication"):
            call.run(listed(forged, save))
        assert read(state) == b"\xff" * 50
        call.run(listed(save))
        assert read(state) == bytes(50)


@pytest.mark.parametrize(
    ("kind", "binding"),
    [
        (Seal, (Mode.STREAM, 128, 20)),
        (Open, (Mode.STREAM, 128, 20)),
        (Crypt, (Mode.AEAD, 128, 20)),
        (OpenMasked, (Mode.STREAM, 128, 20)),
        (OpenMasked, (Mode.ISAP_K128A, 128, 20)),
        (Unmask, (Mode.ISAP_K128, 128, 20)),
        (Crypt, (Mode.ISAP_K128, 128, 20)),
        (Seal, (Mode.AEAD, 0, 20)),
        (Seal, (Mode.AEAD, 96, 20)),
        (Seal, (Mode.AEAD, 128, 0)),
        (Seal, (Mode.AEAD, 128, 21)),
        (Seal, (Mode.AEAD, 128, 33)),
        (Seal, (9, 128, 20)),
    ],
)
def test_a_slot_serves_only_its_own_mode(ol, listed, kind, binding):
    with pytest.raises(HardwareError) as raised, ol.runner.call() as call:
        _, at = placed(call, bytes(64))
        slot = keccak_slot(call, *binding)
        call.run(listed(kind(key_slot=slot, nonce=0, source=at, destination=at, length=16)))
    assert raised.value.fault == "bad_key"


def test_aes_and_keccak_refuse_each_others_keys(ol, listed):
    with ol.runner.call() as call:
        _, at = placed(call, bytes(64))
        aes = call.load_key(KEY + bytes([Mode.AEAD, 128, 1]) + bytes(13), KeyKind.AES256)
        for command in (
            Seal(key_slot=aes, nonce=0, source=at, destination=at, length=16),
            Ecb(key_slot=keccak_slot(call, Mode.AEAD), source=at, destination=at, row_bytes=16),
        ):
            with pytest.raises(HardwareError, match="bound to another cipher"):
                call.run(listed(command))


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        (Sponge(wide=0, rate=0, rounds=20), "bad_command"),
        (Sponge(wide=0, rate=51, rounds=20), "bad_command"),
        (Sponge(wide=0, rate=18, rounds=21), "bad_command"),
        (Sponge(wide=1, rate=201, rounds=24), "bad_command"),
        (Sponge(wide=1, rate=136, rounds=25), "bad_command"),
        (Seal(key_slot=0, nonce=0, source=0, destination=0, length=2**26 - 16), "bad_command"),
        (Batch(**SHAKE128, messages=0, source_stride=0), "bad_command"),
        (Batch(**SHAKE128, messages=1, source_stride=0, output_length=1 << 16), "bad_command"),
        (Batch(**SHAKE128, messages=1 << 15, source_stride=0, output_length=2048), "bad_command"),
        (Sponge(**SHAKE128, source=0, length=5000), "bus_read"),
        (Sponge(**SHAKE128, destination=0, output_length=5000), "bus_write"),
        (Sponge(**SHAKE128, source=1 << 19, source_local=1, length=9), "local_address"),
        (
            Sponge(**SHAKE128, destination=65000, destination_local=1, output_length=999),
            "local_address",
        ),
    ],
)
def test_a_wrong_command_beside_a_transfer_faults_and_is_forgotten(ol, listed, command, fault):
    with pytest.raises(HardwareError) as raised, ol.runner.call() as call:
        keccak_slot(call, Mode.AEAD)
        _, at = placed(call, bytes(20_000))
        call.run(listed(Copy(source=at, destination=at, row_bytes=20_000), command))
    assert raised.value.fault == fault
    assert ol.keccak.sha3(b"abc") == hashlib.sha3_256(b"abc").digest()
