"""Every block's own script, on its C++: the same packets, stalls and resets as in RTL."""

import pytest

from fulgurite.design.blocks import block_names, configure_block
from fulgurite.flows import programs, rtl
from fulgurite.verify.blocks import STALLS, run_natively, script_of


@pytest.mark.parametrize("name", block_names())
def test_a_block_passes_its_script_under_stalls(name):
    block = configure_block(name)
    for seed, stalls in enumerate([*STALLS, (80, 5)]):
        assert run_natively(block, script_of(block, seed), stalls, seed) > 0


@pytest.mark.slow
@pytest.mark.parametrize("name", block_names())
def test_a_block_flattens(needs, name):
    needs(*programs.FOR_FLATTENING)
    assert rtl.check(configure_block(name).design)
