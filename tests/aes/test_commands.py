"""Command lists written by hand: tiles, changing keys, and commands that must fault."""

import pytest

from fulgurite.commands import CommandList
from fulgurite.drivers.aes import XtsKey
from fulgurite.errors import HardwareError
from fulgurite.layouts.aes import Ctr, Ecb, Round, Xex, Xts
from fulgurite.layouts.platform import KeyKind


def run(call, data, make_commands):
    """Runs make_commands(source, destination), and returns a destination that began as zeros."""
    source, destination = call.buffer(len(data)), call.buffer(len(data))
    source[:], destination[:] = list(data), 0
    source.flush()
    destination.flush()
    commands = CommandList()
    for command in make_commands(source.device_address, destination.device_address):
        commands.add(command)
    call.run(commands)
    destination.invalidate()
    return bytes(destination)


@pytest.mark.parametrize(("tweak", "step"), [(7, 0), (2**64 - 5, 3), (2**128 - 2**33, 2**32 - 1)])
def test_a_tile_at_odd_addresses_steps_its_tweak(ol, openssl, noise, tweak, step):
    key, data = noise(32), noise(1000)
    shape = {"row_bytes": 45, "rows": 6, "source_stride": 131, "destination_stride": 50}
    with ol.runner.call() as call:
        data_slot, tweak_slot = call.load(XtsKey(key))
        keys = {"key_slot": data_slot, "tweak_slot": tweak_slot}

        def tile(source, destination):
            places = {"source": source + 3, "destination": destination + 9}
            yield Xts(tweak=tweak, tweak_step=step, **keys, **places, **shape)

        result = run(call, data, tile)
    expected = bytearray(1000)
    for row in range(6):
        unit, sector = data[3 + 131 * row :][:45], (tweak + step * row) % 2**128
        expected[9 + 50 * row : 54 + 50 * row] = openssl.xts(key, unit, sector)
    assert result == expected


def test_each_ctr_row_starts_a_block_of_the_key_stream(ol, openssl, noise):
    key, data = noise(16), noise(96)
    shape = {"row_bytes": 20, "rows": 3, "source_stride": 32, "destination_stride": 32}
    with ol.runner.call() as call:
        fields = {"key_slot": call.load_key(key, KeyKind.AES128), "counter": 0, **shape}
        result = run(call, data, lambda a, b: [Ctr(source=a, destination=b, **fields)])
    stream = openssl.ctr(key, data, bytes(16))
    assert result == b"".join(stream[row : row + 20] + bytes(12) for row in (0, 32, 64))


def test_no_command_sees_the_keys_of_the_one_before(ol, openssl, noise):
    a, b, c, d = noise(16), noise(16), noise(32), noise(32)
    unit, round_key = noise(64), noise(16)
    one_round = {"round_key": int.from_bytes(round_key, "little")}
    xts_128 = (Xts, {"key_slot": 0, "tweak_slot": 1, "tweak": 5}, openssl.xts(a + b, unit, 5))
    steps = [
        xts_128,
        (Ecb, {"key_slot": 2, "decrypt": 1}, openssl.ecb(c, unit, decrypt=True)),
        (Round, one_round, ol.aes.encrypt_round(unit, round_key)),
        (Xts, {"key_slot": 1, "tweak_slot": 0, "tweak": 5}, openssl.xts(b + a, unit, 5)),
        (Xts, {"key_slot": 2, "tweak_slot": 3, "tweak": 5}, openssl.xts(c + d, unit, 5)),
        (Xex, {"key_slot": 3, "tweak": 5}, openssl.xex(d, unit, 5)),
        (Ctr, {"key_slot": 1, "counter": 0}, openssl.ctr(b, unit, bytes(16))),
        (Xex, {"key_slot": 1, "tweak": 5}, openssl.xex(b, unit, 5)),
    ]
    order = [step for first in steps for second in steps for step in (first, second, first)]

    def commands(source, destination):
        for index, (kind, fields, _) in enumerate(order):
            yield kind(source=source, destination=destination + 64 * index, row_bytes=64, **fields)

    with ol.runner.call() as call:
        call.load(XtsKey(a + b))
        call.load(XtsKey(c + d))
        result = run(call, unit * len(order), commands)
    assert result == b"".join(expected for _, _, expected in order)


# Slots 0 and 1 hold AES-128 keys, slot 2 an AES-256 key, and slot 3 none.
XTS = {"key_slot": 0, "tweak_slot": 1, "tweak": 0}
FAULTS = [
    (Ecb, {"key_slot": 3}, "bad_key"),
    (Ctr, {"key_slot": 3, "counter": 0}, "bad_key"),
    (Xex, {"key_slot": 3, "tweak": 0}, "bad_key"),
    (Xts, XTS | {"key_slot": 3}, "bad_key"),
    (Xts, XTS | {"tweak_slot": 3}, "bad_key"),
    (Xts, XTS | {"key_slot": 2}, "bad_key"),
    (Xts, XTS | {"tweak_slot": 2}, "bad_key"),
    (Xts, XTS | {"tweak_slot": 0}, "bad_command"),
    (Xts, XTS | {"row_bytes": 15}, "bad_command"),
    (Xts, XTS | {"row_bytes": (16 << 20) + 16}, "bad_command"),
    (Xts, XTS | {"rows": 0}, "bad_command"),
    (Xex, {"key_slot": 0, "tweak": 0, "row_bytes": 1}, "bad_command"),
    (Ecb, {"key_slot": 0, "row_bytes": 24}, "bad_command"),
    (Ecb, {"key_slot": 0, "row_bytes": 0}, "bad_command"),
    (Round, {"round_key": 0, "row_bytes": 17}, "bad_command"),
]


@pytest.mark.parametrize(("kind", "fields", "fault"), FAULTS)
def test_a_wrong_command_faults_and_writes_nothing(ol, openssl, noise, kind, fields, fault):
    buffer = ol.runner.allocate(8192)
    buffer[:] = 0
    buffer.flush()
    places = {"source": buffer.device_address, "destination": buffer.device_address}
    commands = CommandList()
    commands.add(kind(**{"row_bytes": 8192} | places | fields))
    with pytest.raises(HardwareError) as caught, ol.runner.call() as call:
        call.load(XtsKey(noise(32)))
        call.load_key(noise(32), KeyKind.AES256)
        call.run(commands)
    assert caught.value.fault == fault
    buffer.invalidate()
    assert not buffer.any()

    key, data = noise(32), noise(100)
    assert ol.aes.xts(key).encrypt(data, 0) == openssl.xts(key, data)


@pytest.mark.parametrize("kind", [4, 5, 7])
def test_a_slot_of_another_cipher_is_refused(ol, noise, kind):
    with pytest.raises(HardwareError, match="another cipher"), ol.runner.call() as call:
        fields = {"key_slot": call.load_key(noise(32), kind), "row_bytes": 16}
        run(call, bytes(16), lambda a, b: [Ecb(source=a, destination=b, **fields)])


def test_a_key_does_not_outlast_its_call(ol, noise):
    ol.aes.ecb(noise(16)).encrypt(bytes(16))
    with pytest.raises(HardwareError, match="empty"), ol.runner.call() as call:
        run(call, bytes(16), lambda a, b: [Ecb(source=a, destination=b, row_bytes=16, key_slot=0)])


@pytest.mark.parametrize("side", ["read", "write"])
def test_a_bus_error_in_mid_stream_leaves_the_engine_ready(ol, openssl, noise, side):
    key, data = noise(32), noise(20_000)
    ol.device.inject_fault(side, skip=40)
    with pytest.raises(HardwareError, match="AXI error"):
        ol.aes.xts(key).encrypt(data, 0, 100)
    assert ol.aes.xts(key).encrypt(data, 0, 100) == openssl.xts(key, data, 0, 100)
