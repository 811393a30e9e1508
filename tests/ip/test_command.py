"""`fulgurite ip`, and the folder that it writes. The tests of its Verilog need Bambu."""

import re
import subprocess

import pytest

from fulgurite.cli import main
from fulgurite.design.blocks import block_names
from fulgurite.flows import programs
from fulgurite.report import resources

SMALL = {"aes-gcm": ["--set", "aes_stages=1", "--set", "longest_bytes=512"], "sha3": []}


@pytest.fixture
def ip(capsys):
    def run(*arguments, status=0):
        returned = main(["ip", *map(str, arguments)])
        printed = "".join(capsys.readouterr())
        assert returned == status, printed
        return printed

    return run


def simulate(folder, *more):
    def run(*command):
        return subprocess.run(
            command, cwd=folder / "test", capture_output=True, text=True, timeout=1800
        )

    built = run("iverilog", "-g2012", "-o", "bench", "testbench.v", *folder.glob("rtl/*.v"), *more)
    assert built.returncode == 0, built.stderr
    return run("vvp", "bench")


def test_it_lists_the_blocks_and_their_parameters(ip):
    listed = ip()
    assert re.findall(r"^(\S+):", listed, re.M) == block_names()
    assert "  digest_bits=256 (224, 256, 384 or 512)" in listed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["des", "--test"], "the blocks are aes-gcm, aes-xts"),
        (["sha3"], "give --out, --test or --measure"),
        (["--out", "x"], "name a block"),
        (["sha3", "--test", "--set", "bits=256"], "no parameter 'bits', only digest_bits"),
        (["AES_XTS", "--test", "--set", "aes_stages=15"], "aes_stages must be 1 to 14, not 15"),
        (["aes-gcm", "--test", "--set", "longest_bytes=1500"], "in steps of 16, not 1500"),
        (["sha3", "--out", "x", "--name", "a;exit"], "a name has up to 40"),
        (["sha3", "--out", __file__], "is a file"),
    ],
)
def test_it_refuses_bad_arguments_and_writes_nothing(ip, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in ip(*arguments, status=1)
    assert list(tmp_path.iterdir()) == []


def test_it_tests_natively_without_bambu_and_says_when_it_needs_it(ip, tmp_path, monkeypatch):
    monkeypatch.setenv("BAMBU", "no-bambu")
    assert "sha3 passes natively" in ip("SHA3", "--test", "native")
    assert "was not found" in ip("sha3", "--out", tmp_path / "out", status=1)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_it_keeps_a_file_that_was_edited(ip, needs, tmp_path):
    needs(*programs.FOR_VERILOG)
    ip("sha3", "--out", tmp_path)
    ip("sha3", "--out", tmp_path)
    sheet, verilog = tmp_path / "datasheet.md", tmp_path / "rtl" / "fulgurite_sha3.v"
    assert "5.4" in sheet.read_text() and "`errors.keep`" in sheet.read_text()
    assert all("PANDA_LGPLv3" in file.read_text() for file in (sheet, verilog))
    sheet.write_text("my notes")
    verilog.unlink()
    assert "--force" in ip("sha3", "--out", tmp_path, status=1)
    assert sheet.read_text() == "my notes" and not verilog.exists()
    ip("sha3", "--out", tmp_path, "--force")
    assert verilog.exists() and sheet.read_text() != "my notes"


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_measuring_completes_the_datasheet_and_names_a_long_path(ip, needs, tmp_path, monkeypatch):
    needs(*programs.FOR_VERILOG)
    used = {"lut": 1234, "ff": 5, "bram36": 0, "uram": 0, "dsp": 0, "cell_delay_ns": 5.6}
    monkeypatch.setattr(resources, "measure", lambda design: used)
    ip("sha3", "--out", tmp_path)
    assert "MISSES the limit" in ip("sha3", "--out", tmp_path, "--measure", status=1)
    assert "1,234 LUTs" in (tmp_path / "datasheet.md").read_text()


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("name", SMALL)
def test_the_testbench_passes_beside_another_block_and_can_fail(ip, needs, tmp_path, name):
    """Icarus has unknown values, which the testbench drives between beats."""
    needs(*programs.FOR_VERILOG, programs.ICARUS)
    ip(name, "--out", tmp_path / "one", *SMALL[name])
    ip("sha3", "--out", tmp_path / "other", "--name", "other")
    done = simulate(tmp_path / "one", "-s", "testbench", *tmp_path.glob("other/rtl/*.v"))
    assert done.returncode == 0 and "PASS" in done.stdout, done.stdout

    table = tmp_path / "one" / "test" / "expected.hex"
    first, rest = table.read_text().split("\n", 1)
    table.write_text(f"{first[:-1]}{int(first[-1], 16) ^ 1:x}\n{rest}")
    done = simulate(tmp_path / "one")
    assert done.returncode != 0 and "FAIL: a wrong beat" in done.stdout


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("name", block_names())
def test_a_block_passes_under_cocotbext_axi(ip, needs, name):
    needs(*programs.FOR_RTL_SIMULATION)
    assert f"{name} passes in RTL" in ip(name, "--test")
