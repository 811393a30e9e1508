"""`fulgurite xts`."""

import hashlib
import hmac
import io
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from fulgurite.applications import files, storage, xts_files
from fulgurite.cli import main

KEY = bytes(range(64))
PROGRAM = [sys.executable, "-m", "fulgurite", "xts", "encrypt", "--force"]


@pytest.fixture(autouse=True)
def folder(ol, tmp_path, monkeypatch, noise):
    """Works among `key`, `in`, and an `out` that only success may change."""
    monkeypatch.chdir(tmp_path)
    Path("key").write_bytes(KEY)
    Path("in").write_bytes(noise(3000))
    Path("out").write_bytes(b"earlier")


def xts(*arguments, direction="encrypt", source="in", output="out", force=True):
    flags = [*arguments, *["--force"] * force]
    return main(["xts", direction, source, output, "--key-file", "key", *flags])


def contents():
    return {path.name: path.is_file() and path.read_bytes() for path in Path().iterdir()}


def assert_refused(capsys, message, *arguments, **choices):
    before = contents()
    assert xts(*arguments, **choices) == 1
    assert contents() == before
    error = capsys.readouterr().err
    assert message in error
    return error


def test_a_dash_is_standard_input_but_no_output(capsys):
    assert_refused(capsys, "must be a file", output="-")
    assert xts() == 0
    command = [*PROGRAM[:4], "decrypt", "-", "piped", "--key-file", "key"]
    subprocess.run(command, input=Path("out").read_bytes(), check=True, timeout=120)
    assert Path("piped").read_bytes() == Path("in").read_bytes()


def test_the_file_behind_standard_output_is_not_replaced():
    with Path("out").open("ab") as log:
        command = [*PROGRAM, "in", "/dev/stdout", "--key-file", "key"]
        done = subprocess.run(command, stdout=log, stderr=subprocess.PIPE, timeout=120)
    assert done.returncode == 1 and b"open as standard output" in done.stderr
    assert Path("out").read_bytes() == b"earlier"


@pytest.mark.parametrize("size", [0, 1, 16, 4096, 8176, 8191, 8192, 8193, 20_000])
def test_a_store_is_as_the_manual_says_and_opens(openssl, noise, monkeypatch, capsys, size):
    monkeypatch.setattr(files, "CHUNK_SECTORS", 2)
    Path("in").write_bytes(data := noise(size))
    assert xts() == 0
    line, _, rest = Path("out").read_bytes().partition(b"\n")
    header = json.loads(line)
    assert (header["format"], header["version"], header["kind"]) == ("fulgurite-store", 1, "file")
    derived = HKDF(SHA256(), 80, bytes.fromhex(header["salt"]), b"fulgurite-store file").derive(KEY)
    own_key, padding = derived[:64], 16 - size % 16
    assert header["key_check"] == derived[64:].hex()
    assert rest[:-32] == openssl.xts(own_key, data + bytes([padding] * padding), 0, 4096)
    tag_key = hmac.digest(own_key, b"fulgurite-store tag", "sha256")
    assert rest[-32:] == hmac.digest(tag_key, line + b"\n" + rest[:-32], "sha256")

    assert xts(direction="decrypt", source="out", output="back") == 0
    assert Path("back").read_bytes() == data
    assert Path("back").stat().st_mode & 0o077 == 0


def test_a_store_of_version_1_opens():
    """Never write it again: it stands for the files that users have."""
    assert xts(direction="decrypt", source=str(Path(__file__).with_name("file-v1.store"))) == 0
    assert Path("out").read_bytes() == bytes(range(256)) * 17 + b"tail"


def test_two_files_under_one_key_share_no_block():
    Path("in").write_bytes(bytes(8192))
    assert xts(output="a") == xts(output="b") == 0
    both = b"".join(Path(name).read_bytes().partition(b"\n")[2] for name in "ab")
    assert len({both[at : at + 16] for at in range(0, len(both), 16)}) == len(both) // 16


def test_no_damage_goes_unnoticed(capsys, noise, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_SECTORS", 1)
    Path("in").write_bytes(noise(9000))
    assert xts() == 0
    good = Path("out").read_bytes()
    start = good.index(b"\n") + 1
    flips = [*range(0, start, 23), start - 1, start, start + 5000, len(good) - 33, len(good) - 1]
    cuts = [0, 40, start, start + 4096, start + 4128, len(good) - 32, len(good) - 16, len(good) - 1]
    for damaged in (
        *(good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in flips),
        *(good[:at] for at in cuts),
        good + b"\n",
    ):
        Path("bad").write_bytes(damaged)
        assert_refused(capsys, "bad", direction="decrypt", source="bad", output="in")


def test_a_wrong_key_or_a_wrong_kind_of_file_is_named(capsys):
    assert xts() == 0
    back = {"direction": "decrypt", "output": "back"}
    assert_refused(capsys, "give --raw", source="in", **back)
    assert_refused(capsys, "leave out --raw", "--raw", source="out", **back)
    assert_refused(capsys, "need --raw", "--first-sector", "0")
    frame = Path(__file__).parents[1] / "applications" / "frame-v1.store"
    assert_refused(capsys, "`fulgurite decrypt`", source=str(frame), **back)
    Path("key").write_bytes(KEY[::-1])
    assert_refused(capsys, "the key is wrong", source="out", **back)


def test_only_force_replaces_a_file(capsys):
    assert_refused(capsys, "--force", force=False)
    assert xts(output="store", force=False) == 0
    assert_refused(capsys, "--force", output="store", force=False)
    assert_refused(capsys, "--force", direction="decrypt", source="store", force=False)


def test_the_raw_format_is_pinned(openssl, capsys):
    data = bytes(range(256)) * 6 + b"tail"
    Path("in").write_bytes(data)
    assert xts("--raw") == 0
    assert Path("out").read_bytes() == openssl.xts(KEY, data, 0, 512)
    digest = hashlib.sha256(Path("out").read_bytes()).hexdigest()
    assert digest == "60ea9cf262b91a4473068e9e8dff22d29b227a1a119810a5b897b528056d87d9"
    assert Path("out").stat().st_mode & 0o077 == 0
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "100%" in printed.err


@pytest.mark.parametrize("size", [16, 99, 1000, 1001, 1015, 1016, 2000, 2015, 2345])
def test_chunks_do_not_show_in_the_result(openssl, noise, monkeypatch, size):
    monkeypatch.setattr(xts_files, "CHUNK_BYTES", 1024)
    data, options = noise(size), ("--raw", "--sector-size", "100", "--first-sector", str(2**64 - 4))
    Path("in").write_bytes(data)
    assert xts(*options) == 0
    assert Path("out").read_bytes() == openssl.xts(KEY, data, 2**64 - 4, 100)
    assert xts(*options, direction="decrypt", source="out", output="back") == 0
    assert Path("back").read_bytes() == data
    assert sorted(contents()) == ["back", "in", "key", "out"]


def test_a_store_is_read_and_written_a_chunk_at_a_time(ol, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_SECTORS", 1)

    def paced(parts, source):
        result = b""
        for part in parts:
            result += part
            assert source.tell() - len(result) < 3 * files.SECTOR_BYTES
        return io.BytesIO(result)

    plain = io.BytesIO(bytes(10 * files.SECTOR_BYTES))
    stored = paced(files.encrypted(ol.aes, KEY, plain), plain)
    opened = paced(files.decrypted(ol.aes, KEY, storage.Reader(stored, "a")), stored)
    assert opened.getvalue() == plain.getvalue()


def test_reading_stays_one_block_ahead_of_writing():
    source, written = io.BytesIO(bytes(5 * xts_files.CHUNK_BYTES + 7)), 0
    for chunk in xts_files.whole_sectors(source, 512):
        written += len(chunk)
        assert len(chunk) < xts_files.CHUNK_BYTES + 16
        assert source.tell() - written <= 16
    assert written == source.tell() == len(source.getvalue())


@pytest.mark.parametrize("protected", ["in", "key"])
@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_input_and_the_key_are_never_replaced(capsys, protected, link):
    if link:
        link(protected, "alias")
    assert_refused(capsys, "never replaced", output="alias" if link else protected)


def test_only_a_regular_file_is_replaced(capsys):
    os.mkfifo("pipe")
    assert_refused(capsys, "not a regular file", output="pipe")
    assert_refused(capsys, "not a regular file", output=".")


def test_a_link_leads_to_the_output():
    Path("link").symlink_to("out")
    assert xts("--raw", output="link") == 0
    assert Path("link").is_symlink()
    assert Path("out").stat().st_size == 3000


def test_wrong_files_and_numbers_are_named(capsys):
    assert_refused(capsys, "absent", source="absent")
    assert_refused(capsys, "no folder nowhere", output="nowhere/out")
    assert_refused(capsys, "a sector has 16", "--raw", "--sector-size", "8")
    assert_refused(capsys, "sector number", "--raw", "--first-sector", "-1")
    assert_refused(capsys, "last sector", "--raw", "--first-sector", str(2**128 - 2))
    for size in (0, 15):
        Path("in").write_bytes(bytes(size))
        assert_refused(capsys, "at least 16 bytes", "--raw")


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (KEY + b"\n", "ends with a newline"),
        (KEY[:32] + b"\r\n", "ends with a newline"),
        (KEY.hex().encode(), "hex text"),
        (KEY[:32].hex().encode() + b"\n", "hex text"),
        (b"\xef\xbb\xbf" + KEY, "byte order mark"),
        (KEY[:16], "two AES-128"),
        (b"", "has 0 bytes"),
        (KEY * 1000, "more than 1024"),
        (KEY[:32] * 2, "halves"),
        (KEY[:32].hex().encode(), "hex digits"),
        (KEY[:16].hex().upper().encode(), "hex digits"),
        (b"correct horse battery staple 42\n", "holds text"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_wrong_key_file_is_explained_but_not_shown(capsys, key, cause):
    Path("key").write_bytes(key)
    error = assert_refused(capsys, cause)
    assert KEY[:4].hex() not in error
    assert repr(KEY[:4])[2:-1] not in error


def test_a_key_of_hex_digits_still_opens_what_it_encrypted(openssl, capsys):
    Path("key").write_bytes(key := KEY[:32].hex().encode())
    assert_refused(capsys, "hex digits", "--raw")
    Path("earlier").write_bytes(openssl.xts(key, Path("in").read_bytes(), 0, 512))
    assert xts("--raw", direction="decrypt", source="earlier") == 0
    assert Path("out").read_bytes() == Path("in").read_bytes()


def test_a_pipe_is_an_input(openssl, noise):
    data = noise(1030)
    command = [*PROGRAM, "/dev/stdin", "out", "--key-file", "key", "--raw"]
    subprocess.run(command, input=data, capture_output=True, check=True, timeout=120)
    assert Path("out").read_bytes() == openssl.xts(KEY, data, 0, 512)


def test_a_write_that_fails_leaves_the_output_alone():
    Path("in").write_bytes(bytes(1 << 20))
    before = contents()
    result = subprocess.run(
        [*PROGRAM, "in", "out", "--key-file", "key"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19)),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 1
    assert "File too large: 'out'" in result.stderr
    assert contents() == before


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_mid_file_leaves_the_output_alone(number):
    """It strikes during a read: Python drops an interrupt that lands in a buffer's finaliser."""
    with subprocess.Popen(
        [*PROGRAM, "-", "out", "--key-file", "key"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            # This returns only once the third chunk is being read: a pipe cannot hold the rest.
            process.stdin.write(bytes(xts_files.CHUNK_BYTES * 11 // 4))
            (partial,) = Path().glob(".fulgurite-*/partial")
            assert partial.stat().st_size > xts_files.CHUNK_BYTES
            process.send_signal(number)
            _, error = process.communicate(timeout=120)
        finally:
            process.kill()
    assert process.returncode == 130
    assert error.endswith(b"interrupted\n")
    assert sorted(path.name for path in Path().iterdir()) == ["in", "key", "out"]
    assert Path("out").read_bytes() == b"earlier"
