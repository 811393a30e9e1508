import dataclasses
import re

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import fulgurite
from fulgurite import SimulationError
from fulgurite.cli import main
from fulgurite.design.engines import built_in
from fulgurite.design.overlays import configure, overlay_names
from fulgurite.flows import gauge, programs
from fulgurite.flows.rtl import generate
from fulgurite.verify import random_calls
from fulgurite.verify.cosim import cosimulate

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

OVERLAYS = [name for name in overlay_names() if name != "full"]
HOMES = {engine: name for name in OVERLAYS for engine in configure(name).engines}


def smallest(engine):
    return gauge.smallest(HOMES[engine], built_in()[engine].clock_checks[0])


@pytest.fixture(autouse=True)
def _tools(needs):
    needs(*programs.FOR_RTL_SIMULATION)


@pytest.mark.parametrize("engine", HOMES)
def test_an_engines_rtl_equals_its_source(engine, tmp_path):
    waveform = tmp_path / "mismatch.vcd"
    verdict = cosimulate(smallest(engine), full=False, waveform=waveform)
    assert verdict.cycles > 10_000 and verdict.pins > 200
    assert not waveform.exists()


def test_gcms_rtl_equals_its_source(tmp_path):
    design = gauge.smallest("crypto", built_in()["aes"].clock_checks[0])
    assert "aes_ghash" in design.netlist.instances
    assert cosimulate(design, full=False, waveform=tmp_path / "mismatch.vcd").cycles > 10_000


def test_a_planted_fault_is_named_and_leaves_a_waveform(tmp_path):
    """The fault is an XOR turned into an OR in Bambu's Verilog for the AES collector."""
    design = smallest("aes")
    rtl = generate(design)
    (victim,) = generate(design, "aes_collector").logic
    verilog = victim.verilog.read_text()
    assert "in1 ^ in2" in verilog
    faulty = dataclasses.replace(victim, verilog=tmp_path / "faulty.v")
    faulty.verilog.write_text(verilog.replace("in1 ^ in2", "in1 | in2"))
    logic = tuple(faulty if part == victim else part for part in rtl.logic)

    waveform = tmp_path / "mismatch.vcd"
    with pytest.raises(SimulationError, match=r"cycle \d+: aes_collector\.") as caught:
        cosimulate(design, full=False, waveform=waveform, rtl=dataclasses.replace(rtl, logic=logic))
    cycle = re.search(r"cycle (\d+)", str(caught.value))[1]
    assert str(waveform) in str(caught.value)
    assert re.findall(r"^#(\d+)", waveform.read_text(), re.MULTILINE)[-2] == cycle


def test_the_rtl_back_end_gives_the_answer_and_the_cycles_of_the_native_one(monkeypatch):
    design = smallest("aes")
    monkeypatch.setattr("fulgurite.overlay.configure", lambda *_, **__: design)
    rng = np.random.default_rng(0)
    key, data = rng.bytes(64), rng.bytes(1000)
    expected = Cipher(algorithms.AES(key), modes.XTS(bytes(16))).encryptor().update(data)
    cycles = {}
    for backend in ("native", "rtl"):
        ol = fulgurite.load("crypto", backend=backend)
        assert ol.aes.xts(key).encrypt(data, 0) == expected
        cycles[ol.backend] = ol.last_run.cycles
    assert cycles["rtl"] == cycles["native"]


def test_random_calls_take_the_same_cycles_on_the_rtl(monkeypatch):
    design = smallest("aes")
    for module in ("overlay", "verify.random_calls"):
        monkeypatch.setattr(f"fulgurite.{module}.configure", lambda *_, **__: design)
    native, both = (
        random_calls.run(20, on_rtl, places=[("crypto", "pynq-z2")]) for on_rtl in (0, 20)
    )
    assert both["rtl_calls"] == 20 and both["rtl_cycles"] == native["cycles"]


def test_the_command_prints_the_verdict(capsys):
    assert main(["cosim", "crypto", "--quick", "--engines", "aes", "--set", "aes_stages=1"]) == 0
    assert re.search(r"agree on [\d,]+ pins .* each of [\d,]+ cycles", capsys.readouterr().out)
