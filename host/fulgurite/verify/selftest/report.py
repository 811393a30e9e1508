"""The self-test's report. It is sent to strangers, so it holds no key, name or path."""

import json
import platform
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...design import bitstreams
from ...design.boards import read_board
from ...design.overlays import configure, has_size
from ...design.recipes import Recipe, split
from ...errors import FulguriteError
from ...overlay import Overlay, load
from ...tax import power
from .checks import Outcome, attempt, outcomes

FORMAT = 1
KIND = "fulgurite selftest"
OPENING = rf'{{\s*"kind": "{KIND}"'.encode()  # a pattern for the start of every report
_OWN = "own"  # for a user's overlay or board, whose folder may be named after anything
_PACKAGES = ("fulgurite", "pynq", "numpy", "cryptography")


def _without_paths(name: str) -> str:
    base, folders = split(name)
    file = Recipe.read(base).file
    return "+".join([_OWN if file.own else file.name, *(Path(f).resolve().name for f in folders)])


class Report:
    def __init__(self, board: str, backend: str, *, quick: bool, rail: str | None = None) -> None:
        if rail is not None:
            if backend != "board":
                raise ValueError("a simulator has no power rail")
            power.sensor_of(rail)
        self.board, self.backend, self.quick, self.rail = board, backend, quick, rail
        self._facts = read_board(board)
        self.complete = False
        self.totals = Counter(passed=0, failed=0, skipped=0)
        self._overlays: list[dict[str, Any]] = []

    def run(self, name: str, *, required: bool) -> Iterator[Outcome]:
        """Tests an overlay. Unless it is `required`, one that this board lacks is skipped."""
        entry: dict[str, Any] = {"overlay": _without_paths(name), "checks": []}
        self._overlays.append(entry)
        for outcome in self._outcomes(name, entry, required):
            self.totals[outcome.status] += 1
            entry["checks"].append({k: v for k, v in asdict(outcome).items() if k != "message"})
            yield outcome

    def _outcomes(self, name: str, entry: dict[str, Any], required: bool) -> Iterator[Outcome]:
        loaded: list[Overlay] = []

        def open_it(_: Outcome) -> None:
            overlay = load(name, self.board, self.backend)
            loaded.append(overlay)
            entry.update(engines=overlay.engines, parameters=overlay.parameters)
            entry["clock_mhz"] = overlay.clock_mhz

        loading = Outcome("platform", "load", "load the overlay")
        if not required and (reason := self._lack(name)):
            yield loading.skipped(reason)
            return
        if attempt(loading, open_it).status == "skipped" and required:
            loading.status = "failed"
        yield loading
        for overlay in loaded:
            yield from outcomes(overlay, quick=self.quick, rail=self.rail)
            overlay.runner.pool.clear()  # contiguous memory is scarce

    def _lack(self, name: str) -> str | None:
        if not has_size(name, self.board):
            return f"it has no size for {'this board' if self._facts.file.own else self.board}"
        if self.backend == "board":
            try:
                bitstreams.find(configure(name, self.board), {})
            except FulguriteError:
                return f"it has no bitstream: see `fulgurite bitstream {name}`"
        return None

    def __bytes__(self) -> bytes:
        content = {
            "kind": KIND,
            "format": FORMAT,
            "board": _OWN if self._facts.file.own else self.board,
            "part": self._facts.part,
            "backend": self.backend,
            "clock_source": "board" if self.backend == "board" else "assumed",
            "machine": platform.machine(),
            "versions": {"python": platform.python_version(), **{p: version(p) for p in _PACKAGES}},
            "quick": self.quick,
            "rail": self.rail,
            "complete": self.complete,
            **self.totals,
            "overlays": self._overlays,
        }
        return json.dumps(content, indent=1).encode() + b"\n"
