"""clang-tidy gets all of the port's C, or says which it lacks."""

import runpy

import pytest

from fulgurite._util.paths import ROOT  # noqa: PLC2701

FOLDERS = ROOT / "host" / "firmware" / "riot", ROOT / "tests" / "riot"
SOURCES = {source for folder in FOLDERS for source in folder.rglob("*.c")}


@pytest.fixture
def riot_units():
    return runpy.run_path(str(ROOT / ".ci" / "tidy.py"))["riot_units"]


def test_without_a_checkout_it_names_each_file(riot_units, monkeypatch, capsys):
    monkeypatch.delenv("RIOTBASE", raising=False)
    assert riot_units() == {}
    said = capsys.readouterr().err
    assert "NOT checked" in said and "RIOTBASE" in said
    assert all(str(source.relative_to(ROOT)) in said for source in SOURCES)


@pytest.mark.slow
def test_with_both_clones_it_has_flags_for_each_file(riot_units, capsys):
    units = riot_units()
    if lacking := capsys.readouterr().err:
        pytest.skip(lacking.partition(". ")[2])
    assert set(units) == SOURCES
    assert all('-DBOARD_FULGURITE="fulgurite"' in flags for flags in units.values())
