"""The C of an export. A model's own names appear only within string literals."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...commands import COMMAND_BYTES
from ...design.overlays import Design
from ...drivers.conv.chip import PLANNED_FOR
from ...layouts.platform import FORMAT_VERSION
from .data import FORMAT, Fields, Model

OPENING = b"// Written by fulgurite.Network.export."

_TYPES = {"float32": "float", "uint8": "uint8_t", "int8": "int8_t"}
_PLAIN = frozenset(range(0x20, 0x7F)) - frozenset(b'"\\?')  # `?` would start a trigraph


def header(name: str, model: Model) -> bytes:
    fields, upper = model.fields, name.upper()
    shared = fields["room_bytes"] + (fields["commands"].entries + 1) * COMMAND_BYTES
    lines = [
        "#pragma once",
        "",
        "#include <fulgurite/network.h>",
        "",
        f"#if FG_NETWORK_FORMAT != {FORMAT}",
        f'#error "{name} was exported by another release of Fulgurite: export it again"',
        "#endif",
        "",
        f"#define {upper}_DATA_BYTES {fields['data_bytes']}  // of {name}.bin",
        f"#define {upper}_SHARED_BYTES {shared}  // that fg_network_open takes from fg_shared",
        "",
        "// For one image, in the order of the model's own axes.",
    ]
    for kind, each, at in _arrays(model):
        sides = "".join(f"[{side}]" for side in each["shape"]) or "[1]"
        lines.append(f"typedef {_TYPES[each['dtype']]} {name}_{kind}_{at}{sides};")
    return _file([*lines, "", f"extern const fg_network_model {name}_model;"])


def definition(name: str, model: Model, design: Design) -> bytes:
    lines = [f'#include "{name}.h"', "", "static const fg_network_parameter parameters[] = {"]
    lines += [f"    {_value((each, design.parameters[each]))}," for each in PLANNED_FOR]
    lines += ["};"]
    for kind, own in (("inputs", model.inputs), ("outputs", model.outputs)):
        lines += ["", f"static const fg_network_array {kind}[] = {{"]
        for each in own:
            rest = {key: value for key, value in each.items() if key not in ("dtype", "shape")}
            lines += ["    {", f"        .type = FG_{each['dtype'].upper()},"]
            lines += [*_members({"values": math.prod(each["shape"])} | rest, 8), "    },"]
        lines += ["};"]
    about = {
        "name": name,
        "overlay": design.name,
        "board": design.board.name,
        "command_format": FORMAT_VERSION,
        "parameter_count": len(PLANNED_FOR),
        "input_count": len(model.inputs),
        "output_count": len(model.outputs),
    }
    lines += ["", f"const fg_network_model {name}_model = {{"]
    lines += [f"    .{each} = {each}," for each in ("parameters", "inputs", "outputs")]
    return _file([*lines, *_members(about | model.fields, 4), "};"])


def _arrays(model: Model) -> Iterator[tuple[str, Fields, int]]:
    for kind, own in (("input", model.inputs), ("output", model.outputs)):
        yield from ((kind, each, at) for at, each in enumerate(own))


def _file(lines: list[str]) -> bytes:
    return OPENING + "\n".join(["", *lines, ""]).encode("ascii")


def _members(fields: Fields, indent: int) -> list[str]:
    return [f"{' ' * indent}.{name} = {_value(value)}," for name, value in fields.items()]


def _value(value: Any) -> str:
    if isinstance(value, str):
        codes = value.encode(errors="replace")
        return '"' + "".join(chr(c) if c in _PLAIN else f"\\{c:03o}" for c in codes) + '"'
    if isinstance(value, tuple):
        return "{" + ", ".join(map(_value, value)) + "}"
    if isinstance(value, float):
        return f"{float(np.float32(value)).hex()}f"
    return f"{int(value)}U" if value >= 1 << 31 else str(int(value))
