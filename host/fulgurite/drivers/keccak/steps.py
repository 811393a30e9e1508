"""A step is the shape of some commands. Its list is built once, and a call gives its values."""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from ...commands import CommandList, variable
from ...layouts.base import Command
from ..call import Call
from ..plan import Plan
from ..runner import Runner

MAX_TRANSFER_BYTES = (1 << 26) - 1

Value = Callable[[str], int]  # by name: a number, or a variable that stands for it


class Step(Protocol):
    """Hashable. It may ask for `source`, `destination`, `associated`, and values of its own."""

    def commands(self, value: Value, local: bool) -> Iterable[Command]:
        """With `local`, the addresses are the scratchpad's."""


def start(call: Call, runner: Runner, step: Step, values: Mapping[str, int]) -> None:
    call.start(runner.cached((__name__, step), _plan, runner, step), values)


def _plan(runner: Runner, step: Step) -> Plan:
    commands = CommandList()
    for command in step.commands(variable, False):
        commands.add(command)
    return runner.prepare(commands)
