"""Every block's own script, on its C++: the same packets, stalls and resets as in RTL."""

import pytest

from fulgurite.design.blocks import block_names, configure_block
from fulgurite.flows import programs, rtl
from fulgurite.verify.blocks import STALLS, run_natively, runs, script_of


@pytest.mark.parametrize("name", block_names())
def test_a_block_passes_its_script_under_stalls(name):
    block = configure_block(name)
    for seed, stalls in enumerate([*STALLS, (80, 5)]):
        assert run_natively(block, script_of(block, seed), stalls, seed) > 0


@pytest.mark.parametrize("name", block_names())
def test_a_block_meets_its_targets(name):
    rates = runs.native_rates(configure_block(name))
    assert rates[0]["met"] and all(rate["met"] is not False for rate in rates)


@pytest.mark.parametrize("bits", [224, 384, 512])
def test_sha3_at_its_other_sizes(bits):
    block = configure_block("sha3", digest_bits=bits)
    assert run_natively(block, script_of(block), (20, 60)) > 0


@pytest.mark.slow
@pytest.mark.parametrize("name", block_names())
def test_a_block_flattens(needs, name):
    needs(*programs.FOR_FLATTENING)
    assert rtl.check(configure_block(name).design)
