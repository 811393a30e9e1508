"""The manual's examples run, its links lead somewhere, and it stays short and complete."""

import inspect
import os
import pkgutil
import re

import pytest

from fulgurite._util.paths import ROOT  # noqa: PLC2701
from fulgurite.cli import main
from fulgurite.design.engine import resolve
from fulgurite.design.engines import built_in
from fulgurite.riot.make import GCC
from fulgurite.verify.benchmarks import benchmarks_of

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
FOLLOWED_ELSEWHERE = ("add-an-engine", "make-your-own-overlay")  # by tests/design
EXAMPLES = [p for p in PAGES if p.stem not in FOLLOWED_ELSEWHERE and "```python" in p.read_text()]
API = [
    name
    for page in sorted(DOCS.glob("api/*.md"))
    for name in re.findall(r"^::: (\S+)", page.read_text(), re.M)
]
DRIVER_API = [
    name
    for name in API
    if re.match(r"fulgurite\.(drivers|network|overlay)\.", name) and not name.endswith(".Call")
]


@pytest.mark.slow
@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.stem)
def test_the_python_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # some examples save files
    code = "\n".join(re.findall(r"^```python\n(.*?)^```$", page.read_text(), re.S | re.M))
    if "import seal" in code:
        pytest.importorskip("seal", reason="seal-python is not installed")
    if "import tenseal" in code:
        pytest.importorskip("tenseal", reason="TenSEAL is not installed")
    if "import riot" in code and not (os.environ.get("RIOTBASE") and GCC.find()):
        pytest.skip("it needs a checkout of RIOT in RIOTBASE, and GCC for RISC-V")
    names = {}
    exec(code, names)
    assert names["ol"].last_run.cycles > 0


def test_links_lead_to_files():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_pages_that_the_source_names_exist():
    files = [file for top in ("hls", "host", "tests") for file in (ROOT / top).rglob("*")]
    texts = [file.read_text() for file in files if file.suffix in (".py", ".hpp", ".h", ".ipynb")]
    named = {page for text in texts for page in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_guides_and_datasheets_stay_under_16000_words():
    pages = [*DOCS.glob("guides/*.md"), *DOCS.glob("datasheets/*.md")]
    assert 0 < sum(len(page.read_text().split()) for page in pages) < 16_000


def test_every_engine_has_a_datasheet_and_its_driver_an_api_page():
    shown = [pkgutil.resolve_name(name) for name in API]
    for name, engine in built_in().items():
        assert (DOCS / "datasheets" / f"{name}.md").exists()
        assert engine.driver is None or resolve(engine.driver) in shown


@pytest.mark.parametrize(("command", "kind"), [("sweep", "works"), ("tax", "rivalries")])
def test_the_help_names_every_job_that_an_engine_declares(command, kind, capsys):
    """It spells them out, because importing the declarations would make --help slow."""
    with pytest.raises(SystemExit):
        main([command, "--help"])
    listed = re.search(r"^ +(?:--work )?JOB\s+([^;]+);", capsys.readouterr().out, re.M)[1]
    jobs = {job for engine in built_in().values() for job in getattr(benchmarks_of(engine), kind)}
    assert set(re.findall(r"\w+", listed)) - {"or", "copy"} == jobs


@pytest.mark.parametrize("name", DRIVER_API)
def test_every_public_method_has_a_docstring(name):
    shown = pkgutil.resolve_name(name)
    ours = [kind for kind in getattr(shown, "__mro__", ()) if "fulgurite" in kind.__module__]
    public = {name: shown} | {
        key: member
        for kind in reversed(ours)
        for key, member in vars(kind).items()
        if key[0] != "_" and (inspect.isroutine(member) or isinstance(member, property))
    }
    assert [key for key, member in public.items() if not member.__doc__] == []
