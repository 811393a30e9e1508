import functools
import importlib
import os
import pkgutil
import time
from contextlib import suppress
from pathlib import Path

import pynq
import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

import fulgurite
from fulgurite.design.overlays import configure
from fulgurite.overlay import simulate
from fulgurite.sim.build import build_native

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@functools.cache
def _import_the_package():
    for module in pkgutil.walk_packages(fulgurite.__path__, "fulgurite.", onerror=lambda _: None):
        if not module.name.endswith("__main__"):
            with suppress(ImportError, fulgurite.MissingToolError):  # a board lacks some extras
                importlib.import_module(module.name)


@pytest.fixture(autouse=True)
def _same_examples_in_any_order(request):
    """Even when seeded, Hypothesis draws on the constants of whichever modules are imported."""
    if is_hypothesis_test(request.function):
        _import_the_package()


@functools.cache
def _loaded(name, board, **parameters):
    if name != "platform":
        return fulgurite.load(name, board=board, backend="native", **parameters)
    design = configure("crypto", board, engines=(), **parameters)
    return simulate(design, build_native(design), "native")


@pytest.fixture(scope="module", autouse=True)
def _fresh_overlays():
    """Files run in any order, and none may find another's data in DDR."""
    yield
    _loaded.cache_clear()


@pytest.fixture
def overlay():
    """Loads a native overlay, once for each file. "platform" is one with no engines."""
    used = {}

    def load(name, board="pynq-z2", **parameters):
        ol = _loaded(name, board, **parameters)
        used.setdefault(ol, (ol.runner.max_buffer_bytes, ol.runner.timeout))
        pynq.Device.active_device = ol.device
        return ol

    yield load
    for ol, limits in used.items():
        ol.runner.max_buffer_bytes, ol.runner.timeout = limits
        ol.device.inject_fault(None)
        ol.device.set_memory()


@pytest.fixture
def needs():
    """Skips the test unless the tools are installed."""

    def skip_without(*tools):
        for tool in tools:
            if tool.find() is None:
                pytest.skip(f"{tool.title} was not found. {tool.how_to_get}")

    return skip_without


@pytest.fixture
def small_vision(overlay):
    """Memories so small that modest layers are cut into many tiles and chunks, and a wide bus."""
    return overlay("vision", "kv260", scratchpad_kib=32, conv_weight_kib=32, conv_pixels=4)


@pytest.fixture
def spend(monkeypatch):
    """Moves the tax's stopwatch on by so many seconds: more than a busy machine could add."""
    spent = []
    for module in ("tax.stopwatch", "drivers.memory", "_util.timing"):
        clock = f"fulgurite.{module}.perf_counter"
        monkeypatch.setattr(clock, lambda: time.perf_counter() + sum(spent))
    return spent.append


@pytest.fixture(scope="session")
def public_data():
    """Finds a file in the folder that FULGURITE_TEST_DATA names, or skips the test."""

    def find(name):
        folder = os.environ.get("FULGURITE_TEST_DATA")
        if not folder or not Path(folder, name).is_file():
            pytest.skip(f"set FULGURITE_TEST_DATA to a folder that holds {name}")
        return Path(folder, name)

    return find


@pytest.fixture(scope="session")
def effort():
    """How many times the usual number of samples to take."""
    return int(os.environ.get("FULGURITE_TEST_EFFORT", "1"))
