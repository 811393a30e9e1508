"""What every engine under examples/ must have. Each has a file of its own tests beside this."""

import re
import runpy

import pytest

from fulgurite._util.paths import ROOT  # noqa: PLC2701
from fulgurite.cli import main
from fulgurite.design.overlays import configure
from fulgurite.flows import programs
from fulgurite.layouts.generate import generated_files
from fulgurite.verify.cosim import cosimulate

FIGURES = runpy.run_path(str(ROOT / "scripts" / "example_figures.py"))


pytestmark = pytest.mark.parametrize("folder", FIGURES["FOLDERS"].values(), ids=FIGURES["FOLDERS"])


def test_its_generated_files_match_their_description(folder):
    for path, text in generated_files(folder).items():
        assert path.read_text() == text, f"run python -m fulgurite.layouts.generate {folder}"


def test_its_page_shows_its_stored_figures(folder):
    assert (folder / "figures.md").read_text(encoding="utf-8") == FIGURES["page"](folder)


def test_its_links_lead_to_files(folder):
    text = "".join(page.read_text(encoding="utf-8") for page in folder.glob("*.md"))
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert links and [link for link in links if not (folder / link).exists()] == []


@pytest.mark.slow
def test_its_committed_cycles_are_what_the_simulator_counts(folder):
    counted, kept = FIGURES["speed"](configure(folder)), FIGURES["stored"](folder)["speed"]
    advice = f"if that is meant, run `python scripts/example_figures.py {folder.name} speed`"
    assert counted["rows"] == kept["rows"], advice


@pytest.mark.slow
def test_the_python_in_its_readme_runs(folder, monkeypatch):
    monkeypatch.chdir(ROOT)
    text, names = (folder / "README.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"^```python\n(.*?)^```$", text, re.S | re.M)), names)
    assert names["ol"].last_run.cycles > 0


@pytest.mark.slow
def test_its_logic_can_be_synthesised(folder, needs):
    needs(*programs.FOR_FLATTENING)
    assert main(["synth", str(folder), "--only", folder.name, "--check"]) == 0


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_its_rtl_equals_its_source(folder, needs):
    needs(*programs.FOR_RTL_SIMULATION)
    assert cosimulate(configure(folder), full=False).cycles > 1000
