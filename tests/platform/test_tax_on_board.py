from types import SimpleNamespace

import pytest

import fulgurite
from fulgurite import tax
from fulgurite._util.document import with_prefix  # noqa: PLC2701
from fulgurite.cli import main
from fulgurite.report import energy


def test_on_a_board_every_part_is_measured(board, monkeypatch, spend):
    device = board(wired=False)
    ol = fulgurite.load("crypto")
    invalidate = device.invalidate
    device.invalidate = lambda *arguments: spend(1000) or invalidate(*arguments)
    rails = {"PSINT": SimpleNamespace(power=SimpleNamespace(value=2.5))}
    monkeypatch.setattr(
        "pynq.pmbus.get_rails", lambda: rails | {"AUX": SimpleNamespace(power=None)}
    )

    split = tax.measure(ol, lambda: ol.dma.copy(bytes(1 << 16)), repeats=2, rail="psint")
    assert {part.source for part in split.parts} == {"board"}
    assert split["cache upkeep"].seconds >= 1000 > 2 * split["Python"].seconds
    assert min(split[name].seconds for name in ("register writes", "waking")) > 0
    assert split["DMA"].seconds == pytest.approx(split["DMA"].count / 90.909091e6)
    assert split.joules == 2.5 * split.seconds
    assert "µJ at 2.5 W" in str(split)

    with pytest.raises(ValueError, match=r"those that do: PSINT$"):
        tax.measure(ol, ol.wipe, rail="AUX")
    with pytest.raises(ValueError, match="none can be assumed"):
        tax.measure(ol, ol.wipe, assume=tax.Assumptions())


@pytest.mark.slow
def test_the_selftests_watts_reach_the_report(board, monkeypatch, tmp_path, capsys):
    board(wired=False)
    rails = {"PSINT": SimpleNamespace(power=SimpleNamespace(value=2.5))}
    monkeypatch.setattr("pynq.pmbus.get_rails", lambda: rails)
    file = tmp_path / "selftest.json"
    selftest = ["selftest", "crypto", "--quick", "--out", str(file)]
    assert main([*selftest, "--rail", "AUX"]) == 1
    assert not file.exists()
    assert main([*selftest, "--rail", "psint"]) == 0

    aes, sha3 = energy.measured(file)
    assert (aes["work"], sha3["watts"]) == ("AES-128-XTS, 65,536 bytes", 2.5)
    assert aes["joules"] > 2.5 * 65536 / 8 / 90.909091e6  # the bus alone takes that long
    capsys.readouterr()
    assert main(["report", "--board-report", str(file)]) == 0
    section = capsys.readouterr().out.partition("## Energy on a board")[2]
    assert f"{with_prefix(sha3['joules'], 'J')} for each call" in section

    text = file.read_text()
    for spoilt, complaint in (
        (text[:-9], "not a self-test's report"),
        (text.replace('"watts": 2.5', '"watts": NaN'), "not a self-test's report"),
        (text.replace('"energy"', '"benchmark"'), "holds no watts"),
    ):
        file.write_text(spoilt)
        assert main(["report", "--board-report", str(file)]) == 1
        assert complaint in capsys.readouterr().err
