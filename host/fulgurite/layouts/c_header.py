"""A layout in C, so that firmware builds the same commands as Python, under the same names."""

from collections.abc import Iterator

from .description import COMMAND_BITS, HEADER_BITS, Description, Record


def _padding(bits: int) -> Iterator[str]:
    yield from (f"  uint64_t : {min(64, bits - done)};" for done in range(0, bits, 64))


def _command(prefix: str, record: Record) -> Iterator[str]:
    name = f"{prefix}_{record.name}"
    yield f"\n// {record.description}\nstruct __attribute__((packed, aligned(4))) {name} {{"
    yield "  uint8_t opcode, wait;"
    position = HEADER_BITS
    for field in record.fields:
        yield from _padding(field.low - position)
        if field.width > 64:
            yield f"  uint64_t {field.name}[{field.width // 64}];"
        else:
            yield f"  uint64_t {field.name} : {field.width};"
        position = field.low + field.width
    yield from _padding(COMMAND_BITS - position)
    yield "};"
    defaults = "".join(f".{f.name} = {f.default}, " for f in record.fields if f.default)
    yield f"#define {name.upper()}(...) \\"
    yield f"  FG_COMMAND(struct {name}, .opcode = {record.opcode:#04x}, {defaults}__VA_ARGS__)"


def c_header(layout: Description, notice: str) -> Iterator[str]:
    prefix = f"fg_{layout.folder}"
    yield f'// {notice}\n// clang-format off\n#pragma once\n\n#include "../command.h"'
    for enumeration in layout.enumerations:
        yield ""
        for member, value, _ in enumeration.members:
            yield f"#define {f'{prefix}_{enumeration.name}_{member}'.upper()} {value:#x}"
    for record in layout.registers:
        name = f"{prefix}_{record.name}".upper()
        yield f"\n#define {name} {record.offset:#04x}"
        for field in record.fields:
            yield f"#define {name}_{field.name.upper()}_LOW {field.low}"
            yield f"#define {name}_{field.name.upper()}_WIDTH {field.width}"
    for record in layout.commands:
        if record.opcode is not None:
            yield from _command(prefix, record)
