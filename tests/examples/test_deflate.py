"""The DEFLATE example against zlib and `cryptography`."""

import json
import pydoc_data.topics
import random
import zlib

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given
from hypothesis import strategies as st

from fulgurite._util.paths import ROOT  # noqa: PLC2701
from fulgurite.errors import HardwareError
from fulgurite.verify import Dice
from fulgurite.verify.checks import checks_of

FOLDER = ROOT / "examples" / "deflate"
BLOCK = 65535
KEY, COUNTER = bytes(range(32)), b"\xff" * 14 + b"\xfe\x00"  # it wraps within a block


@pytest.fixture
def ol(overlay):
    return overlay(str(FOLDER))


@pytest.fixture(scope="module")
def bare_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("bare") / "overlay.toml"
    file.write_text(f"engines = [{json.dumps(str(FOLDER))}]\n[parameters]\nscratchpad_kib = 1\n")
    return str(file)


@pytest.fixture
def bare(overlay, bare_file):
    """It has no AES, and blocks of 320 bytes."""
    return overlay(bare_file)


def unpacked(stream, wbits=15):
    inflater = zlib.decompressobj(wbits)
    data = inflater.decompress(stream)
    assert inflater.eof and not inflater.unused_data
    return data


def noise(size):
    return random.Random(size).randbytes(size)


def prose():
    return "".join(pydoc_data.topics.topics.values()).encode()[:150_000]


def log(line, rows=2500):
    rng = np.random.default_rng(0)
    values = rng.normal(0, [0.03, 0.1, 0.02], (rows, 3)).cumsum(axis=0) + np.array([21, 45, 1013])
    times = np.datetime64("2026-01-01T00:00:00") + np.arange(rows)
    return "".join(line.format(times[i], i % 4, *values[i]) for i in range(rows)).encode()


TEXTS = {
    "prose": prose,
    "source": lambda: b"".join(file.read_bytes() for file in sorted(ROOT.glob("hls/aes/*.hpp"))),
    "csv": lambda: log("{}Z,node{},{:.2f},{:.1f},{:.2f}\n"),
    "json": lambda: log('{{"time": "{}", "node": {}, "celsius": {:.1f}, "humidity": {:.0f}}}\r\n'),
    "idle": lambda: log("{} INFO door-{} state=closed battery=100% rssi=-60 status=OK\n"),
}


def assert_near_zlib(ol, data):
    stream, rival = ol.deflate.compress(data), zlib.compressobj(1, strategy=zlib.Z_FIXED)
    assert unpacked(stream) == data
    assert len(stream) <= 1.15 * len(rival.compress(data) + rival.flush())
    assert ol.last_run.cycles <= len(data)


@pytest.mark.parametrize("name", TEXTS)
def test_text_and_logs_come_near_zlib_at_a_byte_a_cycle(ol, name):
    assert_near_zlib(ol, TEXTS[name]())


def test_a_real_recording_does_too(ol, public_data):
    samples = np.load(public_data("eeg/seizure.npz"))["signals"].T[:5000].round().astype("<i2")
    assert_near_zlib(ol, samples.tobytes())
    assert_near_zlib(ol, "".join(",".join(map(str, row)) + "\n" for row in samples).encode())


@pytest.mark.parametrize("size", [4096, BLOCK, BLOCK + 1, 2 * BLOCK + 999])
def test_noise_grows_no_more_than_stored_blocks_at_a_byte_a_cycle(ol, size):
    stream = ol.deflate.compress(noise(size), raw=True)
    assert unpacked(stream, -15) == noise(size)
    assert len(stream) <= size + 5 * -(-size // BLOCK)
    assert ol.last_run.cycles <= size


@pytest.mark.parametrize("tail", [b"", b"and a last block"])
def test_a_block_is_stored_exactly_when_its_codes_are_longer(bare, tail):
    for wide in range(48):  # bytes that take nine bits
        block = bytes(range(255 - wide, 255)) + bytes(range(144)) + bytes(range(143, -1, -1))
        block = (block + bytes(range(1, 144, 3)))[:320]  # no four bytes repeat
        bits = 3 + 8 * len(block) + wide + 7 + (3 + 32 if tail else 0)
        stream = bare.deflate.compress(block + tail, raw=True)
        assert unpacked(stream, -15) == block + tail
        assert (stream[0] & 6 == 0) == (bits > 8 * (len(block) + 5))


def test_every_length_of_a_match_and_of_a_block(bare):
    for size in range(340):
        for data in b"\x90" * size, b"a" + b"xyz" * (size // 3) + noise(size % 3):
            assert unpacked(bare.deflate.compress(data)) == data


def test_matches_reach_the_end_of_the_window_and_no_further(ol):
    phrase, found = noise(200), {}
    for distance in (*range(16366, 16371), 16383, 16384, 16385):
        data = b"-" + phrase + bytes(distance - len(phrase)) + phrase
        stream = ol.deflate.compress(data)
        assert unpacked(stream) == data
        found[distance] = len(stream) < len(ol.deflate.compress(data[:-200])) + 50
    assert [distance for distance in found if found[distance]] == [16366, 16367, 16368]


def test_the_checksum_holds_at_its_largest_sums(ol):
    data = b"\xff" * (2 * BLOCK + 1)
    assert ol.deflate.compress(data)[-4:] == zlib.adler32(data).to_bytes(4, "big")


@given(st.lists(st.tuples(st.binary(max_size=12), st.integers(1, 40)), max_size=30), st.booleans())
def test_any_repeats_come_back(bare, runs, raw):
    data = b"".join(part * times for part, times in runs)
    assert unpacked(bare.deflate.compress(data, raw=raw), -15 if raw else 15) == data


def test_its_random_calls_are_right(ol):
    (trial,) = checks_of(ol.design)["deflate"].trials
    for seed in range(60):
        answer = trial(ol, Dice(seed))
        assert answer.accepts(answer.call()), answer.name


def test_no_result_depends_on_an_earlier_call(ol):
    data, outcomes = prose()[:9001], set()
    for earlier in bytes(20_000), noise(20_000), data * 2, data[1:], data[::-1]:
        ol.deflate.compress(earlier)
        outcomes.add((ol.deflate.compress(data), ol.last_run.cycles))
    assert len(outcomes) == 1


def test_time_and_length_depend_on_the_data(ol):
    short, quick = len(ol.deflate.compress(bytes(4096))), ol.last_run.cycles
    assert len(ol.deflate.compress(noise(4096))) > short and ol.last_run.cycles > quick


def test_it_chains_into_aes_in_one_list_and_leaves_no_plaintext(ol):
    data = prose()[:5000]
    ol.wipe()  # calls without a key leave their data
    ciphertext = ol.deflate.compress_and_encrypt(data, KEY, COUNTER)
    assert ol.last_run.doorbells == 1
    stream = Cipher(algorithms.AES(KEY), modes.CTR(COUNTER)).decryptor().update(ciphertext)
    assert unpacked(stream) == data
    assert not any(map(ol.device.ddr_contains, (data[:64], stream[:64], KEY)))
    assert not any(ol.dma.read_scratchpad())


@pytest.mark.parametrize("key_bytes", [16, 32])
def test_several_blocks_make_one_key_stream(ol, key_bytes):
    data, key = prose()[:BLOCK] + noise(BLOCK) + bytes(BLOCK + 77), KEY[:key_bytes]
    expected = Cipher(algorithms.AES(key), modes.CTR(COUNTER)).encryptor()
    ciphertext = ol.deflate.compress_and_encrypt(data, key, COUNTER, raw=True)
    assert ciphertext == expected.update(ol.deflate.compress(data, raw=True))
    assert unpacked(ol.aes.ctr(key).decrypt(ciphertext, COUNTER), -15) == data


def test_a_failed_call_wipes_the_chip_and_the_next_one_works(ol):
    data = prose()[:3000]
    ol.device.inject_fault("write")
    with pytest.raises(HardwareError):
        ol.deflate.compress_and_encrypt(data, KEY, COUNTER)
    ol.device.inject_fault(None)
    assert not any(ol.dma.read_scratchpad(0, 8 << 10))
    assert unpacked(ol.deflate.compress(data)) == data


def test_a_dma_buffer_is_read_in_place_from_any_address(bare):
    buffer = bare.runner.allocate(2003, cacheable=True)
    buffer[3:] = np.frombuffer(prose()[:2000], np.uint8)
    assert bare.deflate.compress(buffer[3:]) == bare.deflate.compress(prose()[:2000])
    assert unpacked(bare.deflate.compress(np.arange(500, dtype="<i2"))) == bytes(
        np.arange(500, dtype="<i2").data
    )


def test_bad_arguments_are_refused(ol, bare):
    with pytest.raises(TypeError, match="data must be bytes"):
        ol.deflate.compress("text")
    with pytest.raises(ValueError, match="contiguous"):
        ol.deflate.compress(np.arange(8)[::2])
    with pytest.raises(ValueError, match="16, 24 or 32"):
        ol.deflate.compress_and_encrypt(b"", bytes(5), COUNTER)
    with pytest.raises(ValueError, match="counter must have 16"):
        ol.deflate.compress_and_encrypt(b"", KEY, bytes(12))
    with pytest.raises(ValueError, match="needs the engine aes"):
        bare.deflate.compress_and_encrypt(b"", KEY, COUNTER)


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"source": 4}, "bad_command"),
        ({"receipt": 4}, "bad_command"),
        ({"source": 1000}, "local_address"),
        ({"destination": 1024 - 32 - 23}, "local_address"),
        ({"receipt": 1024}, "local_address"),
    ],
)
def test_a_bad_command_stops_the_list(bare, fields, fault):
    (compress,) = bare.design.declarations["deflate"].commands
    commands = bare.runner.command_list()
    commands.add(compress(**{"source": 0, "destination": 64, "receipt": 32, "length": 32} | fields))
    with pytest.raises(HardwareError) as stopped, bare.runner.call() as call:
        call.run(commands)
    assert stopped.value.fault == fault


def test_a_block_that_grows_stays_within_its_room(bare):
    (compress,) = bare.design.declarations["deflate"].commands
    data = bytes(random.Random(0).choices(range(144, 256), k=400))
    bare.dma.write_scratchpad(0, data + b"\xa5" * 624)
    commands = bare.runner.command_list()
    commands.add(compress(header=1, trailer=1, source=0, destination=416, receipt=400, length=400))
    with bare.runner.call() as call:
        call.run(commands)
    memory = bare.dma.read_scratchpad()
    assert unpacked(memory[416 : int.from_bytes(memory[400:404], "little")]) == data
    assert set(memory[408:416] + memory[416 + 400 + 24 :]) == {0xA5}
