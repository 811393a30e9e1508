"""The Tcl with which Vivado turns a block's Verilog into an IP of its catalogue."""

from ..._util import paths
from ...design import hwh
from ...design.blocks import BlockDesign
from ..amd import tcl
from .module import Module

_SCRIPTS = {"package.tcl": "package.tcl", "tcl/common.tcl": "common.tcl", "tcl/ip.tcl": "ip.tcl"}


def files(block: BlockDesign, module: Module) -> dict[str, str]:
    vendor, library, _, release = hwh.IP_TYPE.split(":")
    values = {
        "part": block.design.board.part,
        "ip_type": f"{vendor}:{library}:{module.name}:{release}",
        "title": module.name,
        "description": block.block.summary,
        "top": module.name,
    }
    settings = [
        "# Generated. The IP suits every family, so `part` may be any that your Vivado has.",
        tcl.variables(values),
        *tcl.ip_tables([f"{module.name}.v"], module.ports, hwh.words_of(block.registers)),
        tcl.table("vitis_modules", []),
    ]
    scripts = {name: (paths.BOARDS / "tcl" / file).read_text() for name, file in _SCRIPTS.items()}
    return scripts | {"settings.tcl": "\n".join(settings)}
