import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from fulgurite._util import paths  # noqa: PLC2701
from fulgurite._util.document import markdown  # noqa: PLC2701
from fulgurite.cli import main
from fulgurite.design.overlays import boards_of, configure, overlay_names
from fulgurite.flows import programs
from fulgurite.flows.amd.folder import design_fingerprint
from fulgurite.report import headlines, plan, store, tables
from fulgurite.verify import Measurement, random_calls

FIGURES = {figure.key: figure for figure in plan.figures()}
CLOCK = {"digest": "same", "mhz": 70, "seed": 1, "routed": True, "tools": {}}


@pytest.fixture
def scratch(monkeypatch, tmp_path):
    """Puts a copy in the place of figures.json."""
    monkeypatch.setattr(store, "FIGURES", Path(shutil.copy(store.FIGURES, tmp_path)))


@pytest.fixture
def planned(scratch, monkeypatch, tmp_path):
    """The only figures, with locks of their own and no manual to write."""
    figures = []
    for module in (plan, store):
        monkeypatch.setattr(module, "figures", lambda: figures)
    monkeypatch.setattr(paths, "ROOT", tmp_path)
    monkeypatch.setattr(store, "cache_root", lambda: tmp_path)
    return figures


def printed():
    return markdown(tables.blocks(store.report()))


def test_json_lists_every_overlay_on_every_board(capsys):
    assert main(["report", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["overlays"]
    assert sorted((row["overlay"], row["board"]) for row in rows) == [
        (name, board) for name in overlay_names() for board in sorted(boards_of(name))
    ]
    for row in rows:
        assert row.keys() >= {"lut", "ff", "bram36", "dsp", "cell_delay_ns", "stale"}


def test_the_manuals_page_is_the_headlines_with_every_missed_target():
    report = store.report()
    page = (paths.ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    assert page == headlines.page(report), "run `fulgurite report --measure speed/ntt`"
    missed = [line.split("|") for line in page.splitlines() if "MISSED" in line]
    boards = sum(len(cells[2].split(" / ")) for cells in missed)
    assert boards == sum(row["met"] is False for row in store.measured_rows(report))
    assert page.partition("## ")[0].count("\n") <= 35


@pytest.mark.slow
@pytest.mark.parametrize("key", [key for key, figure in FIGURES.items() if figure.exact])
def test_committed_cycles_are_what_the_simulator_counts(key):
    committed = [row for row in store.measured_rows(store.report()) if row["key"] == key]
    advice = f"if that is meant, run `fulgurite report --measure {key}`"
    for kept, counted in zip(committed, FIGURES[key].measure()["measurements"], strict=True):
        names = ["board", "cycles", "at_most", "at_least"]
        names += ["work", "value"] * (kept["kind"] == "exact" and "cycle" in kept["unit"])
        assert [counted[name] for name in names] == [kept[name] for name in names], advice


def test_these_targets_in_cycles_are_missed_and_no_others():
    """Measuring again must not let another miss in unnoticed."""
    rows = [row for row in store.measured_rows(store.report()) if row["kind"] == "exact"]
    aead = "f[400] authenticated encryption, 8 KiB, rate 128, 20 rounds"
    assert {(row["work"], row["board"]) for row in rows if row["met"] is False} == {
        ("3×3, 64 to 64 channels, 56×56, 4-bit weights", "kv260"),
        *(("AES-128-GCM decrypt, 8 KiB", board) for board in ("pynq-z2", "kv260")),
        *((aead, board) for board in boards_of("crypto")),
        *(("SHA3-256, 1,000 messages of 64 B", board) for board in boards_of("crypto")),
    }


def test_a_noisy_figure_has_its_commit_and_date_beside_it():
    rows = [row for row in store.report()["speed"] if row["source"] == "host"]
    assert {row["kind"] for row in rows} == {"dated"}
    (line, *_) = (line for line in printed().splitlines() if f"| {rows[0]['work']} " in line)
    assert f"{rows[0]['commit']}, {rows[0]['date']}" in line
    assert "undated" not in printed()


@pytest.mark.parametrize(
    ("new", "counts"),
    [("// a remark\n#pragma once /* more */\n", False), ("#pragma once\nint x;", True)],
)
def test_code_outdates_kernels_and_vendor_builds_and_comments_do_not(monkeypatch, new, counts):
    def digests():
        (kernel,) = (figure for figure in plan.figures() if figure.key == "kernels/sha3")
        return kernel.digest(), design_fingerprint(configure("crypto"))

    before, read = digests(), Path.read_text
    monkeypatch.setattr(
        Path, "read_text", lambda *given, **more: read(*given, **more).replace("#pragma once", new)
    )
    assert [old != now for old, now in zip(before, digests(), strict=True)] == [counts] * 2


def test_every_engine_is_planned_on_every_board():
    labels = (figure.labels for figure in FIGURES.values() if figure.section == "engines")
    planned = {(row["engine"], row["overlay"], row["board"]) for row in labels}
    homes = [("aes", "crypto"), ("keccak", "crypto"), ("conv", "vision"), ("riscv", "riscv")]
    homes += [("ntt", "ckks30"), ("ntt", "ckks"), ("ckks", "ckks")]
    everywhere = {(*home, board) for home in homes for board in boards_of("crypto")}
    assert planned == everywhere | {("cluster", "cluster", "pynq-z2")}


def test_known_logic_is_not_synthesised_again(planned):
    runs = []

    def synthesise():
        runs.append(None)
        return {"lut": len(runs), "ff": 0, "bram36": 0, "dsp": 0, "tools": {}}

    def measure(*arguments, **changes):
        planned[:] = [replace(figure, **changes) for figure in planned]
        assert main(["report", "--json", "--measure", *arguments]) == 0
        return [row["lut"] for row in store.stored().values()]

    planned += [FIGURES["engines/aes/pynq-z2"], FIGURES["engines/aes/kv260"]]
    assert measure(digest=lambda: "new", measure=synthesise) == [1, 1]
    assert measure() == measure("engines", "--stale") == [1, 1]
    assert measure("engines") == [2, 3]
    assert measure("engines/aes/kv", "--stale", digest=lambda: "changed") == [2, 4]
    with store.lock("engines-aes-pynq-z2"):  # as another process that is measuring it
        assert measure() == [2, 4]
    assert measure() == [4, 4]


def test_a_missed_target_is_shown(scratch):
    store.record(FIGURES["gauges/aes"], CLOCK | {"mhz": 69.9})
    (line,) = (line for line in printed().splitlines() if "69.9 MHz" in line)
    assert "MISSED" in line


@pytest.mark.parametrize(
    ("values", "status", "said"),
    [
        ({"tools": {"Yosys": "0.2"}}, 0, ""),
        ({"mhz": 69.9}, 1, "Missed a target: gauges/aes\n"),
        ({"digest": "other"}, 3, "Outdated: gauges/aes\n"),
        ({"tools": {"Yosys": "0.1"}}, 3, "Outdated: gauges/aes\n"),
        ({"mhz": 1, "digest": "other"}, 3, "Outdated: gauges/aes\nMissed a target: gauges/aes\n"),
    ],
)
def test_the_check_tells_missed_from_outdated(planned, monkeypatch, capsys, values, status, said):
    monkeypatch.setattr(type(programs.YOSYS), "find", lambda _: Path("installed"))
    monkeypatch.setattr(programs, "version", lambda _: "0.2")
    planned.append(replace(FIGURES["gauges/aes"], digest=lambda: "same"))
    store.record(planned[0], CLOCK | values)
    assert main(["report", "--check"]) == status
    assert capsys.readouterr().err == said


def test_without_clang_no_logic_figure_is_called_current(planned, monkeypatch, tmp_path, capsys):
    planned.append(FIGURES["gauges/aes"])
    store.record(planned[0], CLOCK)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["report", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["gauges"][0]["stale"] is None
    assert main(["report", "--check"]) == 4
    assert "Cannot be checked without Clang" in capsys.readouterr().err

    planned.append(FIGURES["gauges/ntt"])
    assert main(["report", "--check"]) == 3
    assert "Not measured: gauges/ntt" in capsys.readouterr().err


def test_format_1_opens_whole(scratch):
    shutil.copy(Path(__file__).with_name("figures-1.json"), store.FIGURES)
    old = json.loads(store.FIGURES.read_text(encoding="utf-8"))["figures"]
    store.record(FIGURES["gauges/aes"], CLOCK)
    report = store.report()
    (overlay,), (_, platform) = report["overlays"], report["gauges"]
    assert (overlay["lut"], overlay["stale"]) == (old["overlays/crypto/pynq-z2"]["lut"], True)
    assert platform["mhz"] == old["gauges/platform/conv_pixels=9"]["mhz"]
    (network,) = old["applications/alexnet_conv2"]["measurements"]
    assert report["applications"][0].items() >= network.items()
    assert "undated" in printed()


def test_the_long_random_runs_counts_are_shown(scratch):
    verdict = random_calls.run(5, places=random_calls.sites(["crypto"], ["pynq-z2"]))
    store.record(FIGURES["campaign/all"], verdict)
    section = printed().partition("## The long random run")[2]
    assert f" {verdict['cycles']:,} " in section.partition("##")[0]


def test_an_unknown_figure_is_refused(capsys):
    assert main(["report", "--measure", "power"]) == 1
    assert "no figure starts with 'power'" in capsys.readouterr().err


@pytest.mark.parametrize(("value", "met"), [(1, False), (2, True), (3, True), (4, False)])
def test_a_measurement_with_two_bounds_must_keep_both(value, met):
    row = Measurement("work", "crypto", "pynq-z2", value, "cycles", 0, at_most=3, at_least=2)
    assert row.met is met
