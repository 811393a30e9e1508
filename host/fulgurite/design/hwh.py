"""The hardware hand-off file: ours for a simulated overlay, and what to look for in Vivado's."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from ..errors import FulguriteError
from ..layouts import platform
from ..layouts.base import Register
from .overlays import Design

IP_NAME = "fulgurite_0"
IP_TYPE = "fulgurite:hls:fulgurite:1.0"
_CONTROL_PORT = "s_axi_control"
_CONTROL_BYTES = 0x1_0000

# pynq insists on finding each fabric clock's enable and its two divisors.
_CLOCK_SETTINGS = {
    "processing_system7": ("PCW_FPGA_FCLK{}_ENABLE", "PCW_FCLK{}_PERIPHERAL_DIVISOR"),
    "zynq_ultra_ps_e": ("PSU__FPGA_PL{}_ENABLE", "PSU__CRL_APB__PL{}_REF_CTRL__DIVISOR"),
}
_BUILT_CLOCKS = ("PCW_ACT_FPGA0_PERIPHERAL_FREQMHZ", "PSU__CRL_APB__PL0_REF_CTRL__ACT_FREQMHZ")

IpDict = Mapping[str, dict[str, Any]]


def find_ip(ip_dict: IpDict, source: object) -> dict[str, Any]:
    """The description of our IP, whatever its instance is called and whoever packaged it."""
    kind = IP_TYPE.split(":")[2:3]
    found = [name for name, ip in ip_dict.items() if (ip["type"] or "").split(":")[2:3] == kind]
    if len(found) != 1:
        names = ", ".join(found) or "is its control port in the processor's address map?"
        raise FulguriteError(f"{source} holds {len(found)} Fulgurite IPs, not one ({names})")
    return ip_dict[found[0]]


def built_clock_mhz(ip_dict: IpDict) -> float | None:
    """The frequency of the first fabric clock at which Vivado checked the timing."""
    settings = [ip.get("parameters", {}) for ip in ip_dict.values()]
    text = next((str(of[name]) for of in settings for name in _BUILT_CLOCKS if name in of), None)
    if text is not None and not re.fullmatch(r"[1-9]\d{0,3}(\.\d*)?|0\.\d{0,3}[1-9]\d*", text):
        raise FulguriteError(f"the .hwh gives the fabric's clock as {text[:40]!r} MHz")
    return None if text is None else float(text)


def words_of(registers: Iterable[Register]) -> dict[str, Register]:
    """Every word by name, with its own offset."""
    return {
        register.name + (str(index) if register.count > 1 else ""): replace(
            register, offset=register.offset + 4 * index, count=1
        )
        for register in registers
        for index in range(register.count)
    }


def registers() -> dict[str, Register]:
    """Those of the control port."""
    return words_of(item for item in vars(platform).values() if isinstance(item, Register))


def _properties(parent: Element, **values: object) -> None:
    for name, value in values.items():
        SubElement(parent, "PROPERTY", NAME=name, VALUE=str(value))


def _add_register(parent: Element, name: str, register: Register) -> None:
    node = SubElement(parent, "REGISTER", NAME=name)
    _properties(
        node,
        DESCRIPTION=name,
        ADDRESS_OFFSET=register.offset,
        SIZE=32,
        ACCESS=register.access,
        IS_ENABLED="true",
    )
    fields = SubElement(node, "FIELDS")
    for field, (low, width) in register.fields.items():
        child = SubElement(fields, "FIELD", NAME=field)
        _properties(
            child, DESCRIPTION=field, BIT_OFFSET=low, BIT_WIDTH=width, ACCESS=register.access
        )


def _add_module(modules: Element, name: str, vlnv: str, port: str, role: str) -> Element:
    kind = vlnv.split(":")[2]
    module = SubElement(
        modules, "MODULE", INSTANCE=name, FULLNAME=f"/{name}", MODTYPE=kind, VLNV=vlnv
    )
    axi = "xilinx.com:interface:aximm:1.0"
    ports = SubElement(module, "BUSINTERFACES")
    SubElement(ports, "BUSINTERFACE", NAME=port, TYPE=role, VLNV=axi, BUSNAME="control")
    return module


def hwh_text(design: Design) -> str:
    root = Element("EDKSYSTEM")
    SubElement(root, "SYSTEMINFO", NAME=design.name, DEVICE=design.board.part)
    SubElement(root, "EXTERNALPORTS")
    modules = SubElement(root, "MODULES")

    ip = _add_module(modules, IP_NAME, IP_TYPE, _CONTROL_PORT, "SLAVE")
    parameters = SubElement(ip, "PARAMETERS")
    for name, value in design.parameters.items():
        SubElement(parameters, "PARAMETER", NAME=name.upper(), VALUE=str(value))
    blocks = SubElement(ip, "ADDRESSBLOCKS")
    block = SubElement(blocks, "ADDRESSBLOCK", INTERFACE=_CONTROL_PORT, USAGE="register")
    listed = SubElement(block, "REGISTERS")
    for name, register in registers().items():
        _add_register(listed, name, register)

    host = _add_module(modules, "ps", design.board.processing_system, "M_AXI", "MASTER")
    host.set("IS_PL", "FALSE")  # how the parser of PYNQ 3.0.1 knows a processor
    enable, divisor = _CLOCK_SETTINGS[host.attrib["MODTYPE"]]
    clocks = SubElement(host, "PARAMETERS")
    for clock in range(4):
        for setting in (enable, divisor + "0", divisor + "1"):
            SubElement(clocks, "PARAMETER", NAME=setting.format(clock), VALUE="1")
    SubElement(
        SubElement(host, "MEMORYMAP"),
        "MEMRANGE",
        INSTANCE=IP_NAME,
        MEMTYPE="REGISTER",
        ADDRESSBLOCK="Reg",
        MASTERBUSINTERFACE="M_AXI",
        SLAVEBUSINTERFACE=_CONTROL_PORT,
        BASEVALUE=hex(design.board.control_address),
        HIGHVALUE=hex(design.board.control_address + _CONTROL_BYTES - 1),
    )
    return tostring(root, encoding="unicode")
