"""Every notebook runs from a copy, shows a picture, and is stored without outputs."""

import os
import re
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from fulgurite.cli import main
from fulgurite.cli.notebooks import NOTEBOOKS

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
# What a notebook's story rests on, where no cell asserts it.
SHOWN = {
    "encrypted-video": "squared each pixel's change, and 100.000% of the pixels came back exact",
    "face-detection": "the frame was encrypted",
    "keccak": "Refused:",
    "mobilenet": "espresso",
    "secure-convolution": "ciphertext True\nkey False\npixels False\n",
    "seizure-detection": "seizures found:  1 of 1",
}


@pytest.mark.slow
@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_a_picture(path, tmp_path):
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    # Outputs that come more than `iopub_timeout` after their cell's end are dropped.
    patience = dict.fromkeys(("timeout", "startup_timeout", "iopub_timeout"), 600)
    NotebookClient(notebook, **patience, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    text = "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)
    assert SHOWN.get(path.stem, "") in text


def test_each_story_that_is_checked_has_its_notebook():
    assert set(SHOWN) <= {path.stem for path in PATHS}


def test_the_tour_links_to_every_other_notebook():
    linked = re.findall(r"\]\(([\w-]+\.ipynb)\)", (NOTEBOOKS / "tour.ipynb").read_text("utf-8"))
    assert sorted([*linked, "tour.ipynb"]) == sorted(path.name for path in PATHS)


def test_copies_keep_a_users_edits(tmp_path, capsys):
    folder = tmp_path / "my notebooks"
    assert main(["notebooks", str(folder), "--copy-only"]) == 0
    (folder / "aes.ipynb").write_text("mine")
    (folder / "tour.ipynb").unlink()
    assert main(["notebooks", str(folder), "--copy-only"]) == 0
    assert re.findall(r"Kept your .*/(\S+);", capsys.readouterr().out) == ["aes.ipynb"]
    assert (folder / "aes.ipynb").read_text() == "mine"
    assert sorted(folder.iterdir()) == [folder / path.name for path in PATHS]
    assert (folder / "tour.ipynb").read_bytes() == (NOTEBOOKS / "tour.ipynb").read_bytes()


def test_jupyterlab_starts_in_the_folder_of_copies(tmp_path, monkeypatch):
    (tmp_path / "jupyterlab.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "execv", lambda _, command: sys.exit((Path.cwd(), command)))
    with pytest.raises(SystemExit) as started:
        main(["notebooks", "--no-browser"])
    folder, command = started.value.code
    assert folder == tmp_path / "fulgurite-notebooks" and (folder / "tour.ipynb").is_file()
    assert command[:3] == [sys.executable, "-m", "jupyterlab"] and "--no-browser" in command
