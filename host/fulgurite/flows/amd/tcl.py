"""Values as the Tcl of a settings.tcl."""

import re
from collections.abc import Iterable, Mapping

from ...layouts.base import Register
from ..verilog import Port


def word(value: object) -> str:
    """A Tcl word that is only ever text."""
    if isinstance(value, list | tuple):
        return f"[list {' '.join(map(word, value))}]"
    escaped = re.sub(r'[][ "$;\\{}]', r"\\\g<0>", str(value))
    return re.sub(r"[^ -~]", lambda odd: f"\\u{ord(odd[0]):04x}", escaped) or "{}"


def variables(values: Mapping[str, object]) -> str:
    return "".join(f"variable {name} {word(value)}\n" for name, value in values.items())


def table(name: str, rows: Iterable[Iterable[object]]) -> str:
    lines = "".join(f"lappend {name} {' '.join(map(word, row))}\n" for row in rows)
    return f"variable {name} {{}}\n{lines}"


def ip_tables(
    verilog: Iterable[str], ports: Iterable[Port], registers: Mapping[str, Register]
) -> list[str]:
    """What ip.tcl packages."""
    rows = [
        (name, r.offset, r.access, [part for f, place in r.fields.items() for part in (f, *place)])
        for name, r in registers.items()
    ]
    return [
        table("verilog", ([name] for name in verilog)),
        table("port_bits", ((port.name, port.width) for port in ports)),
        table("registers", rows),
    ]
