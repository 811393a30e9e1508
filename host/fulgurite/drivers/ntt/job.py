"""A call's work on the NTT engine: its buffers, and lists that are planned once for each shape."""

import math
from collections.abc import Callable, Hashable
from typing import ClassVar

import numpy as np
from numpy.typing import DTypeLike

from ...commands import variable
from ...design.engines.ntt import Size
from ..call import Call
from ..plan import Plan
from .operands import Residues, Rows
from .program import Program

# Takes a Program and the arguments of `Job.start`, with an Operand in the place of each Rows.
Schedule = Callable[..., None]


class Job:
    """Whether it ends or fails, it leaves nothing on chip."""

    PROGRAM: ClassVar[type[Program]] = Program

    def __init__(self, call: Call, degree: int) -> None:
        self.call, self.degree = call, degree
        self.size = Size.of(call.runner.parameters)
        self.word = np.dtype(f"<u{self.size.slot_bits // 8}")
        self.variables: dict[str, int] = {}
        call.wipe_on_failure()

    def rows(
        self, dtype: DTypeLike, *shape: int, secret: bool = False, read_back: bool = False
    ) -> Rows:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        return Rows(self.call.borrow(size, secret=secret, read_back=read_back), dtype, shape)

    def room(self, *shape: int, secret: bool = False, read_back: bool = True) -> Rows:
        """For polynomials."""
        return self.rows(self.word, *shape, self.degree, secret=secret, read_back=read_back)

    def place(self, residues: Residues, *, secret: bool = False) -> Rows:
        rows = self.room(*residues.shape[:-1], secret=secret, read_back=False)
        rows.write(residues)
        return rows

    def start(self, schedule: Schedule, *arguments: Hashable) -> Program:
        """Starts the list that `schedule` makes, and gives the program that it was made with."""
        stand_ins = list(arguments)
        for index, argument in enumerate(arguments):
            if isinstance(argument, Rows):
                self.variables[name := f"operand {index}"] = argument.operand.address
                stand_ins[index] = argument.operand._replace(address=variable(name))
        shape = schedule, self.degree, *stand_ins
        program, plan = self.call.runner.cached(shape, self._plan, schedule, *stand_ins)
        self.call.start(plan, self.variables)
        return program

    def run(self, schedule: Schedule, *arguments: Hashable) -> None:
        self.start(schedule, *arguments)
        self.call.wait()

    def _plan(self, schedule: Schedule, *arguments: Hashable) -> tuple[Program, Plan]:
        program = self.PROGRAM(self.size, self.degree)
        schedule(program, *arguments)
        return program, self.call.runner.prepare(program.finish())
