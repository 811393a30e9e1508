"""`fulgurite selftest`: what it finds, what it survives, and what its report gives away."""

import getpass
import json
import socket
from dataclasses import replace

import pytest

from fulgurite import HardwareError, MissingToolError
from fulgurite.cli import main
from fulgurite.design.overlays import overlay_names
from fulgurite.drivers.keccak import KeccakDriver
from fulgurite.verify.engines import platform
from fulgurite.verify.selftest import checks


@pytest.fixture
def selftest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FULGURITE_BITSTREAMS", str(tmp_path))

    def run(*arguments):
        code = main(["selftest", *arguments])
        return code, json.loads((tmp_path / "fulgurite-selftest.json").read_text())

    return run


def having(report, **values):
    rows = [row for overlay in report["overlays"] for row in overlay["checks"]]
    return [row for row in rows if values.items() <= row.items()]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["crypto", "vision", "ckks", "ckks30", "riscv", "cluster"])
def test_every_engine_has_known_answers_and_gives_them(selftest, name):
    if name in ("riscv", "cluster"):
        for package in ("ziglang", "pythondata_cpu_vexriscv", "pythondata_software_picolibc"):
            pytest.importorskip(package)
    code, report = selftest(name, "--quick")
    assert (code, report["failed"], report["skipped"], report["complete"]) == (0, 0, 0, True)
    answers = having(report, kind="answer")
    assert {row["engine"] for row in answers} == {"platform", *report["overlays"][0]["engines"]}
    assert all(row["cycles"] > 0 and row["seconds"] > 0 for row in answers)


def test_a_core_without_coprocessors_is_asked_only_for_software(selftest):
    code, report = selftest("full", "--board", "kv260", "--quick")
    assert (code, report["failed"], report["skipped"]) == (0, 0, 0)
    assert len(having(report, engine="riscv", kind="answer")) == 1


def test_the_report_has_the_benchmarks_and_what_they_ran_on(selftest, overlay):
    code, report = selftest("CKKS30")
    assert (code, report["format"], report["backend"]) == (0, 1, "native")
    assert (report["board"], report["clock_source"]) == ("pynq-z2", "assumed")
    assert report["versions"].keys() == {"python", "fulgurite", "pynq", "numpy", "cryptography"}
    assert report["overlays"][0]["parameters"] == overlay("ckks30").parameters
    assert report["overlays"][0]["clock_mhz"] == 100
    assert len(having(report, kind="workload", status="passed")) == 3
    (core,) = having(report, name="one transform")[0]["figures"]
    assert core["limit"] == 4096 * 12 // 32 < core["value"] <= core["limit"] + 40
    assert len(having(report, engine="ckks", kind="benchmark")[0]["figures"]) == 6


def test_failures_lose_no_other_check_and_give_nothing_away(
    selftest, monkeypatch, tmp_path, capsys
):
    private = f"{tmp_path} of {getpass.getuser()}@{socket.gethostname()}"

    def stop(*_):
        raise HardwareError(private, "bus_read")

    def lack(*_):
        raise MissingToolError(private)

    monkeypatch.setattr(KeccakDriver, "shake", lambda *_: bytes(999))
    monkeypatch.setattr(KeccakDriver, "sha3", stop)
    monkeypatch.setattr(KeccakDriver, "sponge", lack)
    code, report = selftest("crypto", "--quick")
    assert (code, report["failed"], report["skipped"]) == (1, 6, 1)
    assert having(report, name="SHAKE128")[0]["reason"].startswith("WrongResultError in ")
    assert having(report, name="SHA3-256")[0]["reason"].startswith("HardwareError (bus_read) in ")
    assert having(report, name="ISAP-K-128A decrypt", status="passed")
    assert private in capsys.readouterr().out
    assert not {"/", "@"} & set(json.dumps(report))


def test_an_interrupted_run_leaves_what_it_had_found(selftest, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(KeccakDriver, "sha3", interrupt)
    code, report = selftest("crypto", "--quick")
    assert (code, report["complete"]) == (130, False)
    assert len(having(report, engine="aes", status="passed")) == 17


def test_a_missing_bitstream_is_a_skip_unless_it_was_asked_for(selftest, capsys):
    code, report = selftest("--backend", "board")
    assert (code, report["passed"], report["skipped"]) == (1, 0, len(overlay_names()))
    code, report = selftest("crypto", "--backend", "board")
    assert (code, report["failed"]) == (1, 1)
    assert "there is no bitstream" in capsys.readouterr().out


def test_a_board_is_spared_the_stray_addresses_of_the_workloads(overlay, monkeypatch):
    ol = overlay("ckks30")
    monkeypatch.setattr(ol, "backend", "board")
    monkeypatch.setattr(ol, "engines", ("fft",))
    unchecked = replace(ol.design.declarations["ntt"], checks=None, benchmarks=None)
    monkeypatch.setitem(ol.design.declarations, "fft", unchecked)
    forbidden = replace(platform.CHECKS, exercise=lambda *_: pytest.fail("the workload ran"))
    monkeypatch.setattr(platform, "CHECKS", forbidden)
    found = {(row.engine, row.kind, row.status) for row in checks.outcomes(ol, quick=False)}
    assert found == {
        ("platform", "answer", "passed"),
        ("platform", "workload", "skipped"),
        *(("fft", kind, "skipped") for kind in ("answer", "workload", "benchmark")),
    }


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["fft"], "unknown overlay"),
        (["full"], "no size for pynq-z2"),
        (["--out", "notes.txt"], "--force"),
        (["--out", "."], "not a regular file"),
        (["--out", "nowhere/report.json"], "nowhere/report.json"),
    ],
)
def test_bad_arguments_are_refused_at_once(tmp_path, monkeypatch, capsys, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert main(["selftest", *arguments]) == 1
    printed = capsys.readouterr()
    assert complaint in printed.err
    assert not printed.out
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
