"""The same testbenches, with Bambu's Verilog in the place of the C++."""

from dataclasses import replace

import pytest

from fulgurite import SimulationError
from fulgurite.flows import streams
from fulgurite.flows.programs import BAMBU, VERILATOR
from fulgurite.report import plan
from fulgurite.verify.stream_jobs import KERNELS

pytestmark = pytest.mark.skipif(
    not (BAMBU.find() and VERILATOR.find()), reason="Bambu or Verilator is not installed"
)

CYCLES = {
    "xts-encrypt": 8114,
    "xts-decrypt": 10364,
    "sha3": 1906,
    "conv2d": 19099,
    "ntt": 42129,
    "ntt-inverse": 40081,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", KERNELS)
def test_the_rtl_passes_at_its_known_rate(name):
    (figure,) = (figure for figure in plan.figures() if figure.key == f"kernels/{name}")
    assert figure.measure()["cycles"] == CYCLES[name]


@pytest.mark.slow
def test_a_wrong_result_fails():
    kernel = KERNELS["sha3"]()
    job = kernel.jobs[0]
    wrong = replace(job, streams=[job.streams[0], [0, 0, 0, 0]])
    with pytest.raises(SimulationError, match="0 of 1 jobs passed"):
        streams.cosimulate(replace(kernel, jobs=[wrong]))
