import hashlib
import json
import threading
import time
from dataclasses import replace

import numpy as np
import pynq
import pytest

from fulgurite import FulguriteError, tax
from fulgurite.cli import main
from fulgurite.design.engines import built_in
from fulgurite.report import store
from fulgurite.sim.device import SimulatedDevice
from fulgurite.sim.library import Simulation
from fulgurite.verify.benchmarks import rivalries_of

KEY = bytes(range(64))
HOUR = 3600
RIVALRIES = rivalries_of(built_in().values())
OVERLAY_PARTS = ("command fetch", "DMA", "compute")


def test_the_overlays_parts_are_its_own_counts_over_every_call(overlay):
    ol, runs = overlay("crypto"), []

    def call():
        runs.clear()
        for job in (ol.dma.copy, ol.keccak.sha3):
            job(bytes(4096))
            runs.append(ol.last_run)

    split = tax.measure(ol, call, repeats=1, assume=tax.Assumptions(clock_mhz=50))
    assert split.cycles == sum(run.cycles for run in runs)
    assert split["compute"].count == runs[1].busy["keccak"] > 0
    assert split["DMA"].count == runs[0].busy["dma"] > 0
    assert sum(split[name].seconds for name in OVERLAY_PARTS) == pytest.approx(split.cycles / 50e6)
    assert split["waking"].count == 2
    assert split["cache upkeep"].count == split["allocation"].count == 0
    fresh = tax.measure(ol, lambda: (ol.runner.pool.clear(), ol.dma.copy(b"x")), repeats=1)
    assert fresh["allocation"].count == 2  # the data's buffer and the list's


def test_assumed_costs_are_counted_labelled_and_settable(overlay):
    ol = overlay("crypto")
    cipher, costs = ol.aes.xts(KEY), tax.Assumptions(register_write_us=7, register_read_us=0)
    split = tax.measure(ol, lambda: cipher.encrypt(bytes(16), 0), repeats=1, assume=costs)
    writes = 2 * (8 + 1) + 1 + 3  # two keys, the doorbell, and the wipe
    assert split["register writes"] == tax.Part(
        "register writes", 7 * writes / 1e6, "assumed", writes
    )
    assert split["register reads"].seconds == 0 < split["register reads"].count
    assert "register_write_us=7" in str(split)
    assert "clock_mhz=100" in str(split)


def test_a_slow_simulator_costs_the_host_nothing(overlay, monkeypatch, spend):
    ol = overlay("crypto")
    for owner, name in (
        (Simulation, "call"),
        (SimulatedDevice, "flush"),
        (SimulatedDevice, "invalidate"),
    ):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, method=method: spend(HOUR) or method(*a))

    def call():
        ol.device.wait(10)
        ol.dma.copy(bytes(64))

    split = tax.measure(ol, call, repeats=2)
    assert split["Python"].seconds + split["copying"].seconds < HOUR / 2


def test_the_users_own_time_is_pythons_and_the_slowdown_scales_both_sides(overlay, spend):
    ol, costs = overlay("crypto"), tax.Assumptions(host_slowdown=10)
    split = tax.measure(
        ol, lambda: (spend(HOUR), ol.dma.copy(b"x")), lambda: time.sleep(0.02), assume=costs
    )
    assert split["Python"].seconds == pytest.approx(10 * HOUR, rel=0.05)
    assert split["copying"].seconds < HOUR / 2
    assert split.software_seconds >= 0.2


def test_upkeep_is_of_a_whole_cacheable_buffer_and_reading_an_uncached_one_costs(overlay):
    ol = overlay("crypto")
    costs = tax.Assumptions(cache_call_us=0, cache_us_a_kib=1, uncached_us_a_kib=1000)

    def upkeep_us(data, out):
        split = tax.measure(ol, lambda: ol.dma.copy(data, out=out), repeats=1, assume=costs)
        return split["cache upkeep"].seconds * 1e6

    cached, uncached = (pynq.allocate(64 << 10, np.uint8, cacheable=c)[:16] for c in (True, False))
    assert upkeep_us(cached, cached) == pytest.approx(2 * 64)  # a flush and an invalidate
    assert upkeep_us(uncached, uncached) == 0
    assert upkeep_us(bytes(2048), None) == pytest.approx(2000)


def test_a_program_on_the_core_is_compute(overlay, tmp_path):
    pytest.importorskip("ziglang", reason="the riscv extra is not installed")
    ol = overlay("riscv")
    (tmp_path / "nothing.c").write_text("int main(void) { return 0; }\n")
    program = ol.cpu.compile(tmp_path / "nothing.c")
    split = tax.measure(ol, lambda: ol.cpu.run(program), repeats=1)
    assert split["compute"].count >= ol.last_run.cycles > 0
    assert split["register writes"].count >= ol.last_run.register_writes


def test_a_measurement_that_fails_leaves_room_for_the_next(overlay):
    ol = overlay("crypto")
    with pytest.raises(ValueError, match="multiple of 16"):
        tax.measure(ol, lambda: ol.aes.ecb(KEY[:16]).encrypt(b"odd"))
    with pytest.raises(FulguriteError, match="being measured"):
        tax.measure(ol, lambda: tax.measure(ol, ol.wipe))
    assert tax.measure(ol, ol.wipe, repeats=1).cycles == ol.last_run.cycles


def test_what_cannot_be_split_is_refused(overlay):
    ol, other = overlay("crypto"), overlay("vision")

    def in_a_thread():
        thread = threading.Thread(target=ol.wipe)
        thread.start()
        thread.join(60)

    for call, options, cause in (
        (lambda: None, {}, "did not use the overlay"),
        (other.wipe, {}, "another overlay"),
        (in_a_thread, {}, "another thread"),
        (ol.wipe, {"rail": "12V"}, "no power rail"),
        (ol.wipe, {"repeats": 0}, "repeats"),
    ):
        with pytest.raises(ValueError, match=cause):
            tax.measure(ol, call, **options)
    with pytest.raises(TypeError, match="lambda"):
        tax.measure(ol, hashlib.sha3_256().digest())


@pytest.mark.parametrize(
    ("speedups", "crossover", "words"),
    [
        ((0.1, 0.5, 2), 200, "overtakes theirs at about 200 bytes"),
        ((0.1, 0.2, 0.25), None, "No crossover up to 400 bytes, where theirs is still 4 times"),
        ((2, 3, 4), 10, "beats theirs from 10 bytes on"),
        ((0.1, 2, 0.5), None, "faster only at 100"),
        ((None, None, None), None, "theirs was not timed"),
    ],
)
def test_the_crossover(speedups, crossover, words):
    second = tax.Tax((tax.Part("Python", 1.0, "board"),), 0, None)
    sized = zip((10, 100, 400), speedups, strict=True)
    curve = tax.Curve(
        "", "bytes", "theirs", {n: replace(second, software_seconds=s) for n, s in sized}
    )
    assert curve.crossover == pytest.approx(crossover)
    assert words in curve.verdict
    assert tax.Curve.from_dict(json.loads(json.dumps(curve.as_dict()))) == curve


@pytest.mark.parametrize(
    ("at_one", "words"), [(2, "beats theirs at every size;"), (0.99, "at about 2 records;")]
)
def test_no_verdict_speaks_of_1_records(at_one, words):
    second = tax.Tax((tax.Part("Python", 1.0, "board"),), 0, None)
    taxes = {n: replace(second, software_seconds=s) for n, s in ((1, at_one), (16, 4))}
    assert words in tax.Curve("", "records", "theirs", taxes).verdict


@pytest.mark.parametrize(
    ("job", "size", "module"),
    [
        ("AES", 32, "cryptography"),
        ("sha3", 1, "hashlib"),
        ("conv", 8, "onnxruntime"),
        ("ckks", 2048, "seal"),
    ],
)
def test_the_command_times_each_job_beside_its_software(capsys, job, size, module):
    pytest.importorskip(module, reason=f"{module} is not installed")
    options = ["--repeats", "1", "--assume", "Waking-us = 4", "--backend", "native", "--json"]
    assert main(["tax", job, "--sizes", f"{size}, {size}", *options]) == 0
    (curve,) = json.loads(capsys.readouterr().out)
    (point,) = curve["points"]
    assert point["size"] == size
    assert min(point["software_seconds"], point["cycles"]) > 0
    assert point["assumptions"]["waking_us"] == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("md5", "unknown job 'md5'"),
        ("--sizes 16", "one job"),
        ("aes --sizes 15", "from 16 to 16,777,216"),
        ("aes --sizes 1,024", "whole numbers"),
        ("--assume speed=1", "only clock_mhz"),
        ("--assume waking_us=2,5", "takes a number"),
        ("--assume clock_mhz=0", "above 0"),
        ("--assume waking_us=nan", "finite"),
        ("--html nowhere/tax.html", "no folder"),
    ],
)
def test_bad_arguments_name_their_cause(capsys, arguments, cause):
    assert main(["tax", *arguments.split()]) == 1
    assert cause in capsys.readouterr().err


def test_the_report_draws_a_committed_tax(overlay, monkeypatch, tmp_path):
    monkeypatch.setattr(store, "FIGURES", tmp_path / "figures.json")
    curve = RIVALRIES["sha3"].curve(overlay("crypto"), [16, 1024]).as_dict()
    figures = {"tax/sha3": {"commit": "1234abc", "date": "2026-01-02", **curve}}
    store.FIGURES.write_text(json.dumps({"format": store.FORMAT, "figures": figures}))
    assert main(["report", "--html", str(tmp_path / "page.html")]) == 0
    text = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "SHA3-256, on crypto for pynq-z2 (1234abc, 2026-01-02)</h3>" in text
    assert "No crossover up to 1,024 bytes" in text
    assert ">hashlib</text>" in text


def test_at_the_break_even_slowdown_the_call_takes_as_long_as_the_software(overlay):
    ol = overlay("crypto")
    split = tax.measure(ol, ol.wipe, repeats=1)
    host = split["Python"].seconds + split["copying"].seconds
    slowdown = replace(split, software_seconds=3 * host).break_even
    assert split.seconds + (slowdown - 1) * host == pytest.approx(slowdown * 3 * host)
    assert replace(split, software_seconds=host / 2).break_even is None
