import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest

from fulgurite import BuildError
from fulgurite.cli import main
from fulgurite.design.overlays import configure
from fulgurite.report.page import page
from fulgurite.report.sweep import points, run, summary
from fulgurite.report.sweep.points import works_of

BASE = points.Size("crypto", "pynq-z2", None, ())


@pytest.fixture
def sweep(capsys):
    def command(arguments):
        capsys.readouterr()  # a cluster that is slow to close says so
        assert main(["sweep", "crypto", "--json", *arguments.split()]) == 0
        return json.loads(capsys.readouterr().out)

    return command


def has_a_simulator(parent):
    """Whether one of a process's children has loaded one."""
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    return any("native.so" in Path(f"/proc/{child}/maps").read_text() for child in children)


def cycles_at(ol, latency):
    ol.device.set_memory(latency=latency)
    ol.aes.xts(bytes(range(64))).encrypt(bytes(64 << 10), 0, 512)
    return ol.last_run.cycles


WORKS = {
    name: (home, work)
    for home in ("ckks30", "vision", "crypto")
    for name, work in works_of(configure(home)).items()
}


@pytest.mark.parametrize(("home", "work"), WORKS.values(), ids=WORKS)
def test_each_work_is_right(overlay, home, work):
    assert work.is_right(overlay(home))


def test_without_bambu_it_counts_cycles_and_says_what_resources_need(
    sweep, overlay, monkeypatch, tmp_path
):
    monkeypatch.setenv("BAMBU", "no-such-bambu")
    found = sweep(f"--over Latency=8;200 --jobs 1 --html {tmp_path / 'page.html'}")
    assert [row["cycles"] for row in found["points"]] == [
        cycles_at(overlay("crypto"), n) for n in (8, 200)
    ]
    assert {(row["lut"], row["fits"], row["on_front"]) for row in found["points"]} == {(None,) * 3}
    text = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "need the synthesis tools" in text
    assert "<svg" in text


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_cycles(sweep, overlay):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with distributed.LocalCluster(n_workers=1, **options) as cluster:
        arguments = f"--over latency=5,50,500 --cycles-only --scheduler {cluster.scheduler_address}"
        found = sweep(arguments)
        assert cluster.scheduler.n_tasks == 3
    expected = [cycles_at(overlay("crypto"), latency) for latency in (5, 50, 500)]
    assert [row["cycles"] for row in found["points"]] == expected


@pytest.mark.slow
def test_an_interrupted_sweep_stops_its_workers(overlay):
    overlay("crypto")
    slow = ",".join(map(str, range(99_001, 100_001)))
    command = [sys.executable, "-m", "fulgurite", "sweep", "crypto", "--cycles-only", "--jobs", "1"]
    command += ["--over", f"latency={slow}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            deadline = time.monotonic() + 300
            while not has_a_simulator(process.pid):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            process.terminate()
            _, said = process.communicate(timeout=60)  # a worker that lived would hold the pipe
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert (process.returncode, said.splitlines()[-1]) == (130, b"fulgurite sweep: interrupted")


def test_a_point_that_fails_spoils_no_other():
    good, bad = points.Cycles(BASE, "copy", 32), points.Cycles(BASE, "conv", 32)
    with ThreadPoolExecutor(1) as pool:
        results = run.run([bad, good], nullcontext(pool))
    assert "'conv'" in results.errors[bad]
    assert list(results.values) == [good]


def test_a_worker_with_other_sources_is_refused():
    clients = points.Size("crypto", "pynq-z2", None, (("aes_stages", 1),)).hardware()
    with pytest.raises(BuildError, match="other sources"):
        points.perform(points.Cycles(BASE, "copy", 32), clients)


def test_latency_needs_no_second_synthesis_and_every_axis_has_its_work():
    grid = points.grid(BASE, {"aes_stages": [1, 2], "bus_bits": [64, 128], "latency": [8, 9]}, None)
    assert len({point.cycles for point in grid}) == 8
    assert len({point.cycles.size for point in grid}) == 4
    for name, axis, work in (
        ("crypto", "keccak_rounds_400", "aead"),
        ("vision", "conv_pixels", "conv"),
        ("ckks30", "bfus", "ntt"),
    ):
        (point,) = points.grid(points.Size(name, "pynq-z2", None, ()), {axis: [2]}, None)
        assert (point.cycles.work, point.cycles.size.design().parameters[axis]) == (work, 2)


def test_the_front_and_what_fits():
    cases = {  # cycles, LUTs, DSPs and delay; then whether it fits, and is on the front
        1: ((900, 10_000, 0, 4), True, True),
        2: ((500, 20_000, 8, 4), True, True),
        3: ((500, 21_000, 8, 4), True, False),
        4: ((500, 22_000, 0, 4), True, True),
        5: ((100, 42_561, 0, 4), False, True),
        6: ((50, 5_000, 0, 5.6), True, False),
    }
    grid, results = (
        points.grid(BASE, {"aes_stages": list(cases), "latency": [1, 2]}, None),
        run.Results(),
    )
    for point in grid:
        (cycles, lut, dsp, delay), *_ = cases[point.values["aes_stages"]]
        used = {"lut": lut, "ff": 1, "bram36": 0.5, "uram": 0, "dsp": dsp, "cell_delay_ns": delay}
        results.values[point.cycles] = {"cycles": cycles + point.values["latency"]}
        results.values[point.cycles.size] = used
    found = summary.summarise(grid, results, resources=True)
    for row in found["points"]:
        assert (row["fits"], row["on_front"]) == cases[row["values"]["aes_stages"]][1:]
    text = page(summary.title(found), summary.blocks(found))
    assert all(words in text for words in ("Pareto front, latency 2", "does not fit", "42,561"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--over bfus=1,2", "no axis 'bfus', only bus_bits"),
        ("--over bus_bits=64,96", "must be 64 or 128"),
        ("--over latency=0", "latency must be"),
        ("--over latency", "whole numbers"),
        ("--over latency=1 --over LATENCY=2", "twice"),
        ("--over aes_stages=1 --set aes_stages=2", "both set and swept"),
        ("--over aes_stages=1 --over keccak_rounds_400=1", "choose one with --work"),
        ("--over latency=1 --work conv", "not 'conv'"),
        ("--over latency=1 --jobs 0", "--jobs"),
        (f"--over latency={','.join(map(str, range(1, 1002)))}", "at most 1,000 points"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_arguments_are_refused_before_any_work(monkeypatch, capsys, arguments, cause):
    monkeypatch.setattr(run, "run", lambda *_: pytest.fail("the sweep began"))
    assert main(["sweep", "crypto", *arguments.split()]) == 1
    assert cause in capsys.readouterr().err
