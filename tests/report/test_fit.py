"""What a design is said to take before any tool runs, against what Yosys counted."""

import re

import pytest

from fulgurite.cli import main
from fulgurite.design import fit
from fulgurite.design.boards import read_board
from fulgurite.design.overlays import boards_of, configure, overlay_names
from fulgurite.report import luts, plan, store

FIGURES = [figure for figure in plan.figures() if figure.section == "overlays"]


@pytest.mark.parametrize("figure", FIGURES, ids=lambda figure: figure.name)
def test_an_overlay_takes_what_it_is_said_to(figure):
    counted = {"uram": 0} | store.stored()[figure.key]
    uses = fit.usage(figure.design, luts.estimate)
    slack = {"lut": 0.15, "bram36": 0.05, "uram": 0, "dsp": 0}
    wrong = {
        name: (use.least, use.expected, counted[name])
        for name, use in uses.items()
        if use.least > counted[name] or use.expected != pytest.approx(counted[name], slack[name])
    }
    assert not wrong or not store.is_current(figure, counted), wrong  # it is of other logic


def test_no_engine_is_overrated_at_a_size_that_the_estimate_has_not_seen():
    samples, tried = luts.samples("engines"), 0
    for figure in (each for each in plan.figures() if each.section == "engines" and each.design):
        name, counted = figure.labels["engine"], store.stored()[figure.key]
        cost = fit.costs(figure.design)
        others = [sample for sample in samples if fit.costs(sample.design) != cost]
        least = fit.SURE_SHARE_OF_LUTS * luts.of_engines(figure.design, others)[name]
        assert least <= counted["lut"] or not store.is_current(figure, counted), figure.key
        tried += 1
    assert tried


def test_none_of_ours_is_refused():
    designs = [configure(name, board) for name in overlay_names() for board in boards_of(name)]
    assert not any(
        use.is_over for each in designs for use in fit.usage(each, luts.estimate).values()
    )


@pytest.mark.parametrize(
    ("overlay", "board", "sizes", "resource", "lever"),
    [
        ("ckks", "pynq-z2", {"bfus": 16}, "dsp", "bfus"),
        ("vision", "pynq-z2", {"conv_weight_kib": 512, "scratchpad_kib": 64}, "bram36", "conv_w"),
        ("vision", "pynq-z2", {"conv_pixels": 9}, "lut", "conv_pixels"),
        ("crypto", "kv260", {"scratchpad_kib": 1024}, "bram36", "scratchpad_uram"),
    ],
)
def test_each_change_that_is_advised_is_enough(overlay, board, sizes, resource, lever):
    design = configure(overlay, board, **sizes)
    assert fit.usage(design, luts.estimate)[resource].cannot_fit
    advice = fit.advice(design, resource, luts.estimate)
    assert lever in advice
    for name, value in re.findall(r"(\w+) from \d+ to (\d+)", advice) or pytest.fail(advice):
        smaller = configure(overlay, board, **sizes | {name: int(value)})
        assert not fit.usage(smaller, luts.estimate)[resource].is_over


def test_where_no_one_change_is_enough_all_that_help_are_named():
    design = configure("vision", conv_weight_kib=512, scratchpad_kib=1024)
    advice = fit.advice(design, "bram36")
    assert re.match("No one parameter is enough: .*scratchpad_kib.*conv_weight_kib", advice)


@pytest.mark.parametrize("command", ["synth", "synth --tool vitis", "bitstream --dry-run"])
def test_a_build_that_cannot_fit_is_refused_before_any_tool(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for variable in ("CXX", "BAMBU"):
        monkeypatch.setenv(variable, "missing")
    monkeypatch.setenv("FULGURITE_CACHE", str(tmp_path / "cache"))
    arguments = [*command.split(), "ckks", "--set", "bfus=16"]
    assert main(arguments) == 1
    assert "432 DSPs (ntt 432), which is 212 more than the 220 of" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
    assert main([*arguments, "--oversize"]) == 1
    assert "was not found" in capsys.readouterr().err


def test_an_oversized_design_is_simulated_with_a_remark(overlay, tmp_path, capsys):
    text = read_board("pynq-z2").file.path.read_text()
    (tmp_path / "tiny.toml").write_text(text.replace("bram36 = 140", "bram36 = 20"))
    ol = overlay("crypto", tmp_path / "tiny.toml")
    assert re.search("only be simulated: .* more than the 20 of tiny", capsys.readouterr().err)
    assert ol.dma.copy(b"too large") == b"too large"
