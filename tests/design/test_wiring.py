"""No size of the library's own engines leaves an input floating."""

import pytest

from fulgurite.design.overlays import configure
from fulgurite.errors import BuildError
from fulgurite.sim.probe import probe
from fulgurite.sim.wiring import check_wiring

CORES = [
    {"core_couplings": couplings, "core_aes_stages": stages, "core_keccak": keccak}
    for couplings in range(1, 8)
    for stages, keccak in ((0, 1), (1, 0), (2, 1), (14, 0))
]
SIZES = [
    *(("riscv", size) for size in CORES),
    *(("cluster", {"cores": cores}) for cores in range(1, 5)),
    *(("crypto", {"aes_stages": stages}) for stages in range(1, 15)),
    *(("vision", {"conv_pixels": pixels}) for pixels in (1, 2, 3, 4, 6, 9)),
    *(("ckks30", {"bfus": units, "core": 1}) for units in (1, 2, 32)),
]


@pytest.mark.slow
def test_every_input_is_driven_or_tied_off():
    nets = [configure(name, **size).netlist for name, size in SIZES]
    shapes = probe(item for net in nets for item in net.instances.values())
    for net in nets:
        check_wiring(net, shapes)
        net.tied_off.clear()
        with pytest.raises(BuildError, match="nothing drives"):
            check_wiring(net, shapes)
