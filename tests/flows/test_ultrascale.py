"""What only UltraScale+ has: UltraRAM, and the DSP48E2."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from fulgurite.design.boards import read_board
from fulgurite.design.netlist import Netlist, Ram
from fulgurite.design.overlays import Design, configure
from fulgurite.flows import programs, yosys
from fulgurite.flows.rtl import generate
from fulgurite.report import resources

# A cascade of two products, and one that only a DSP48E2 holds whole.
PRODUCTS = """
module fulgurite(input clock, input signed [26:0] a, input signed [17:0] b, c,
                 output reg signed [47:0] sum, output reg signed [44:0] wide);
  reg signed [35:0] first, second;
  reg signed [47:0] partial;
  always @(posedge clock) begin
    first <= b * c;
    second <= $signed(a[17:0]) * c;
    partial <= first + sum;
    sum <= second + partial;
    wide <= a * b;
  end
endmodule
"""


@pytest.fixture
def rams(needs):
    needs(*programs.FOR_VERILOG)
    net = Netlist()
    for name, ultra in (("plain", False), ("ultra", True)):
        net.ram(name, width=64, depth=4096, group="test", ultra=ultra)
        net.inputs |= {f"{name}_{port}": f"{name}.{port}" for port in ("read", "write")}
        net.outputs[f"{name}_data"] = f"{name}.data"
    return generate(Design("test", read_board("kv260"), (), {}, 0, net))


@pytest.mark.slow
def test_only_a_ram_that_asks_is_ultraram_and_it_is_still_timed(rams):
    used = yosys.resources(rams, "xcup")
    assert (used.uram, used.bram36, used.ff) == (1, 8, 0)
    assert yosys.resources(rams, yosys.TIMED_FAMILY).bram36 == 16
    assert yosys.cell_delay(rams).ns < yosys.LONGEST_CELL_DELAY_NS


@pytest.mark.slow
def test_registers_and_adders_are_packed_into_dsp48e2(rams):
    rtl = dataclasses.replace(rams, structure=PRODUCTS)
    maps = {file.name: file.read_text() for file in yosys.DSP_FILES}
    folder = yosys.run_script(rtl, yosys.commands_for("xcup"), "xcup", maps)
    cells = json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"]
    assert cells == {"DSP48E2": 3}


@pytest.mark.parametrize("uram", [0, 1])
def test_the_parameter_moves_the_scratchpad_alone(uram):
    instances = configure("crypto", "kv260", scratchpad_uram=uram).netlist.instances.values()
    rams = [item for item in instances if isinstance(item, Ram)]
    banks = [ram for ram in rams if ram.name.startswith("bank")]
    assert banks
    assert [ram for ram in rams if ram.ultra] == banks * uram


def test_ultraram_counts_towards_the_board():
    used = dataclasses.asdict(yosys.count({"URAM288": 51}))
    assert resources.fits(used, "kv260")
    assert not resources.fits(used | {"uram": 52}, "kv260")
    assert not resources.fits(used | {"uram": 1}, "pynq-z2")
    assert resources.fits(used | {"uram": 0}, "pynq-z2")


def test_a_count_of_ultraram_that_is_no_number_is_named(tmp_path):
    kv260 = Path(__file__).parents[2] / "boards" / "kv260"
    file = shutil.copytree(kv260, tmp_path / "mine") / "board.toml"
    file.write_text(file.read_text().replace("uram = 64", 'uram = "64"'))
    with pytest.raises(ValueError, match=r"`capacity\.uram` is not a whole number"):
        read_board(tmp_path / "mine")
