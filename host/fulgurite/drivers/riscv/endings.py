"""Turns the end of a program into its result, or into an error that says what happened."""

from ...layouts import riscv
from ...layouts.platform import FAULT_MEANINGS, Fault
from ...layouts.riscv import ENDING_MEANINGS, Ending, Region
from .core import Core
from .errors import CycleLimitError, ProgramRun, TrapError
from .program import Program

_CAUSES = {
    0: "instruction address misaligned",
    2: "illegal instruction",
    4: "load address misaligned",
    6: "store address misaligned",
    11: "environment call",
}
_WITH_AN_ADDRESS = (0, 4, 6)
_LAST_CHARACTERS = 500
_SHARED_STACK = ", below its share of the stack: compile with more stack_bytes"


def exited(core: Core) -> bool:
    return core.ending() == Ending.EXIT


def result(core: Core, program: Program, stdout: str, fault: Fault) -> ProgramRun:
    ending, cycles = core.ending(), core.cycles()
    if ending == Ending.EXIT:
        code = core.read(riscv.EXIT_CODE)
        return ProgramRun(stdout, code - (code >> 31 << 32), cycles)

    printed = f". It last printed:\n{stdout[-_LAST_CHARACTERS:]}" if stdout else ""
    error: CycleLimitError | TrapError
    if ending == Ending.LIMIT:
        error = CycleLimitError(
            f"{program.name} was stopped at the limit of {cycles:,} cycles; pass max_cycles to "
            f"raise it{printed}"
        )
    elif ending == Ending.STOPPED:
        error = CycleLimitError(
            f"{program.name} was stopped after {cycles:,} cycles; give `wait` more max_cycles"
            f"{printed}"
        )
    elif ending in (Ending.BAD_COMMAND, Ending.DEADLOCK):
        detail = f": {FAULT_MEANINGS[fault]}" if ending == Ending.BAD_COMMAND else ""
        cause = ENDING_MEANINGS[ending] + detail
        error = TrapError(f"{program.name} was stopped: {cause}{printed}")
        error.cause, error.core, error.pc, error.address = cause, None, None, 0
    else:
        (cause, pc, address), culprit = _trap(core, ending), core.culprit()
        who = "" if culprit is None else f" on core {culprit}"
        where = _where(program, pc, address) + _SHARED_STACK * (ending == Ending.STACK_OVERFLOW)
        error = TrapError(f"{program.name} trapped{who}: {cause}{where}{printed}")
        error.cause, error.core, error.pc, error.address = cause, culprit or 0, pc, address
    error.run = ProgramRun(stdout, None, cycles)
    raise error


def _trap(core: Core, ending: Ending) -> tuple[str, int | None, int]:
    value = core.read(riscv.TRAP_VALUE)
    if ending != Ending.TRAP:
        return ENDING_MEANINGS[ending], None, value
    number, pc = core.read(riscv.TRAP_CAUSE), core.read(riscv.TRAP_PC)
    return _CAUSES.get(number, f"mcause {number}"), pc, value if number in _WITH_AN_ADDRESS else pc


def _where(program: Program, pc: int | None, address: int) -> str:
    text = "" if address == pc else f" at address {address:#010x}"
    if pc is not None:
        function = program.function_at(pc)
        return f"{text}{text and ','} at pc {pc:#010x}" + (f" in {function}" if function else "")
    if Region.MEMORY // 2 <= address < Region.MEMORY:
        return f"{text}, below the stack: it has overflowed, so compile with more stack_bytes"
    return text
