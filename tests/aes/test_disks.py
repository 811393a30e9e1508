"""The two numberings of sectors, and images that cryptsetup wrote."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fulgurite.applications import xts_files
from fulgurite.cli import main

KEY = bytes(range(64))
CRYPTSETUP = shutil.which("cryptsetup", path=os.environ["PATH"] + ":/usr/sbin:/sbin")
needs_cryptsetup = pytest.mark.skipif(not CRYPTSETUP, reason="cryptsetup is not installed")


@pytest.fixture(autouse=True)
def folder(ol, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(xts_files, "CHUNK_BYTES", 8192)
    Path("key").write_bytes(KEY)


def xts(direction, source, output, *options):
    return main(["xts", direction, source, output, "--key-file", "key", *map(str, options)])


def cryptsetup(*arguments):
    command = [CRYPTSETUP, "--batch-mode", "--disable-locks", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=120).stdout


def luks2_image(data, sector_size, key_bits):
    """Encrypts a file in place, which takes no device mapper. Gives the offset of its data."""
    Path("disk.img").write_bytes(data + bytes(2 << 20))
    Path("passphrase").write_bytes(b"open sesame")
    cryptsetup(
        *("reencrypt", "disk.img", "--encrypt", "--type=luks2", "--force-offline-reencrypt"),
        *("--cipher=aes-xts-plain64", f"--key-size={key_bits}", f"--sector-size={sector_size}"),
        *("--key-file=passphrase", "--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000"),
        "--reduce-device-size=2M",
    )
    Path("key").unlink()
    cryptsetup(
        *("luksDump", "disk.img", "--key-file=passphrase"),
        *("--dump-volume-key", "--volume-key-file=key"),
    )
    header = json.loads(cryptsetup("luksDump", "disk.img", "--dump-json-metadata"))
    (segment,) = header["segments"].values()
    assert segment["sector_size"] == sector_size
    offset = int(segment["offset"])
    os.truncate("disk.img", offset + len(data))  # the rest is room that the header did not need
    return offset


@needs_cryptsetup
@pytest.mark.parametrize(("size", "key_bits"), [(512, 256), (1024, 512), (2048, 256), (4096, 512)])
def test_a_luks2_image_opens_and_is_written_back_the_same(ol, noise, capsys, size, key_bits):
    offset = luks2_image(data := noise(5 * 4096), size, key_bits)
    image, cipher = Path("disk.img").read_bytes(), ol.aes.xts(Path("key").read_bytes())
    sectors = memoryview(image)[offset:]
    assert cipher.decrypt(sectors, 0, size, numbering="dm-crypt") == data
    assert cipher.decrypt(sectors[3 * size :], 3, size, numbering="dm-crypt") == data[3 * size :]
    assert (cipher.decrypt(sectors, 0, size, numbering="consecutive") == data) == (size == 512)

    assert xts("decrypt", "disk.img", "plain.img", "--raw") == 1
    assert "LUKS header" in capsys.readouterr().err
    options = "--raw", "--offset", offset, "--sector-size", size, "--numbering", "dm-crypt"
    assert xts("decrypt", "disk.img", "plain.img", *options) == 0
    assert Path("plain.img").read_bytes() == data
    Path("disk.img").write_bytes(image[:offset])
    assert xts("encrypt", "plain.img", "disk.img", *options, "--force") == 0
    assert Path("disk.img").read_bytes() == image

    later = "--offset", offset + 3 * size, "--first-sector", 3, "--force"
    assert xts("decrypt", "disk.img", "plain.img", *options, *later) == 0
    assert Path("plain.img").read_bytes() == data[3 * size :]


@needs_cryptsetup
@pytest.mark.parametrize("version", [1, 2])
def test_options_that_a_luks_header_contradicts_are_refused(noise, capsys, version):
    if version == 2:
        offset, size = luks2_image(noise(8192), 4096, 512), 4096
    else:
        offset, size = 2 << 20, 512
        Path("disk.img").write_bytes(bytes(offset + 8192))
        cryptsetup(
            *("luksFormat", "disk.img", "--type=luks1", "--offset=4096", "--key-file=key"),
            "--pbkdf-force-iterations=1000",
        )
    image, right = Path("disk.img").read_bytes(), f"--offset {offset} --sector-size {size} "
    Path("plain.img").write_bytes(bytes(4096))
    for wrong in (
        "",
        f"--offset {offset // 512} --sector-size {size} --numbering dm-crypt",  # as LUKS1 counts
        f"--offset {offset + size} --sector-size {size} --numbering dm-crypt",
        f"--offset {offset} --sector-size 1024 --numbering dm-crypt",
        f"--offset {offset} --sector-size 4096 --numbering consecutive",
    ):
        for files in (("encrypt", "plain.img", "disk.img"), ("decrypt", "disk.img", "out.img")):
            assert xts(*files, "--raw", "--force", *wrong.split()) == 1
            assert right in capsys.readouterr().err
    assert Path("disk.img").read_bytes() == image and not Path("out.img").exists()


@pytest.mark.parametrize("text", [b"", b"{", b"[]", b'{"segments": 1}', b'{"segments": {"0": 1}}'])
def test_sectors_behind_a_damaged_header_still_open(ol, noise, capsys, text):
    header = (b"LUKS\xba\xbe\0\2" + (8192).to_bytes(8, "big")).ljust(4096, b"\0") + text
    sectors = ol.aes.xts(KEY).encrypt(data := noise(1024), 0, 512)
    Path("disk.img").write_bytes(header.ljust(8192, b"\0") + sectors)
    assert xts("decrypt", "disk.img", "plain.img", "--raw") == 1
    assert "LUKS header" in capsys.readouterr().err
    assert xts("decrypt", "disk.img", "plain.img", "--raw", "--offset", 8192) == 0
    assert Path("plain.img").read_bytes() == data


@pytest.mark.parametrize("size", [512, 1024, 2048, 4096])
@pytest.mark.parametrize("numbering", ["consecutive", "DM-Crypt"])
def test_each_sector_has_its_tweak(ol, openssl, noise, monkeypatch, size, numbering):
    monkeypatch.setattr(ol.runner, "max_buffer_bytes", 2 * size)
    step, first = 1 if numbering == "consecutive" else size // 512, 2**32 - 2
    sectors, cipher = [noise(size) for _ in range(5)], ol.aes.xts(KEY)
    stored = [openssl.xts(KEY, each, (first + n) * step) for n, each in enumerate(sectors)]
    assert cipher.encrypt(b"".join(sectors), first, size, numbering=numbering) == b"".join(stored)
    assert cipher.decrypt(stored[1], first + 1, numbering=numbering) == sectors[1]
    parts = cipher.decrypt_stream(stored, first, size, numbering=numbering)
    assert b"".join(parts) == b"".join(sectors)


def test_both_numberings_take_the_same_cycles(ol):
    cycles = set()
    for numbering in ("consecutive", "dm-crypt"):
        ol.aes.xts(KEY).encrypt(bytes(32 << 10), 1, 4096, numbering=numbering)
        cycles.add((ol.last_run.cycles, ol.last_run.commands))
    assert len(cycles) == 1


def test_it_asks_only_where_the_numberings_differ(ol, openssl, noise):
    cipher, data = ol.aes.xts(KEY), noise(16384)
    for call in (
        lambda: cipher.encrypt(data, 0, 1024),
        lambda: cipher.decrypt(data, 0, 2048),
        lambda: cipher.decrypt(data[:4096], 1, 4096),
        lambda: cipher.encrypt_stream([], 0, 4096),
        lambda: cipher.decrypt_stream([], 0, 4096),
    ):
        with pytest.raises(ValueError, match=r"'dm-crypt'.*'consecutive'"):
            call()
    for size in (512, 1536, 8192):
        assert cipher.encrypt(data, 5, size) == openssl.xts(KEY, data, 5, size)
    assert cipher.encrypt(data[:4096], 0, 4096) == openssl.xts(KEY, data[:4096], 0)
    assert cipher.encrypt(data[:4096], 5) == openssl.xts(KEY, data[:4096], 5)
    assert ol.aes.xex(KEY[:16]).encrypt(data, 5, 4096) == openssl.xex(KEY[:16], data, 5, 4096)


@pytest.mark.parametrize(
    ("size", "sector", "sector_size", "numbering", "error", "message"),
    [
        (8192, 0, 4096, "luks", ValueError, "not 'luks'"),
        (8192, 0, 4096, 8, TypeError, "string"),
        (8192, 0, 8192, "dm-crypt", ValueError, "not 8,192"),
        (4608, 0, 4096, "dm-crypt", ValueError, "512 bytes into"),
        (8192, 2**61 - 1, 4096, "dm-crypt", ValueError, "64 bits"),
    ],
)
def test_what_is_no_disk_is_refused(ol, size, sector, sector_size, numbering, error, message):
    with pytest.raises(error, match=message):
        ol.aes.xts(KEY).decrypt(bytes(size), sector, sector_size, numbering=numbering)


def test_a_raw_file_of_an_earlier_release_opens_once_its_numbering_is_named(openssl, noise, capsys):
    Path("earlier").write_bytes(openssl.xts(KEY, data := noise(20_001), 7, 4096))
    options = "--raw", "--sector-size", 4096, "--first-sector", 7
    assert xts("decrypt", "earlier", "out", *options) == 1
    assert "--numbering" in capsys.readouterr().err and not Path("out").exists()
    assert xts("decrypt", "earlier", "out", *options, "--numbering", "consecutive") == 0
    assert Path("out").read_bytes() == data


def test_sectors_go_into_an_image_and_come_out_through_a_pipe(openssl, noise):
    Path("image").write_bytes(image := noise(30_000))
    Path("in").write_bytes(data := noise(10_240))
    assert xts("encrypt", "in", "image", "--raw", "--offset", 9000, "--force") == 0
    written = Path("image").read_bytes()
    assert written == image[:9000] + openssl.xts(KEY, data, 0, 512) + image[19_240:]
    command = [sys.executable, "-m", "fulgurite", "xts", "decrypt", "-", "out", "--key-file", "key"]
    subprocess.run([*command, "--raw", "--offset=9000"], input=written, check=True, timeout=120)
    assert Path("out").read_bytes()[: len(data)] == data


@pytest.mark.parametrize(
    ("direction", "output", "options", "message"),
    [
        ("decrypt", "out", "--raw --offset=-1", "negative"),
        ("decrypt", "out", f"--raw --offset={2**70}", "only 1,024 bytes"),
        ("decrypt", "out", "--raw --offset=1024", "at least 16 bytes"),
        ("decrypt", "out", "--raw --offset=8 --numbering=dm-crypt", "whole sectors"),
        ("decrypt", "out", "--offset=0", "need --raw"),
        ("encrypt", "out", "--numbering=dm-crypt", "need --raw"),
        ("encrypt", "out", "--raw --offset=512", "must exist"),
        ("encrypt", "image", "--raw --offset=513 --force", "at least 513 bytes"),
        ("encrypt", "image", "--raw --offset=512", "--force"),
    ],
)
def test_a_wrong_offset_is_named(noise, capsys, direction, output, options, message):
    Path("in").write_bytes(noise(1024))
    Path("image").write_bytes(image := noise(512))
    assert xts(direction, "in", output, *options.split()) == 1
    assert message in capsys.readouterr().err
    assert Path("image").read_bytes() == image and not Path("out").exists()
