"""How a program ends: with a result, or with an error that holds as much of one as there is."""

from dataclasses import dataclass

from ...errors import FulguriteError, HardwareTimeoutError


@dataclass(frozen=True)
class ProgramRun:
    """What a program printed and returned, and how long it took."""

    stdout: str
    exit_code: int | None  # None only within an error
    cycles: int  # from the core's reset to its end


class TrapError(FulguriteError):
    """The program did what the core cannot. The overlay is ready for the next one."""

    cause: str
    core: int | None  # None if no one core of a cluster is to blame
    pc: int | None  # None for an access fault, which the bus finds and not the core
    address: int  # that was accessed, or else the pc
    run: ProgramRun


class CycleLimitError(HardwareTimeoutError):
    """The program had not ended after `max_cycles`. The overlay is ready for the next one."""

    run: ProgramRun
