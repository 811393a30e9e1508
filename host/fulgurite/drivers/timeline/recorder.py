"""Collects the states of one list: every change from a simulator, samples from a board."""

import numpy as np

from ...commands import COMMAND_BYTES
from ...layouts.platform import Header
from ..control import Control
from .states import STATE, Doorbell

_UPPER_UNITS = 0xFF00  # for which a header's bit 0 stands


class Recorder:
    def __init__(self, control: Control, commands: bytes) -> None:
        self._control = control
        encoded = np.frombuffer(commands, "<u8")[:: COMMAND_BYTES // 8]
        self._opcodes, self._waits = (
            (encoded >> np.uint64(low) & np.uint64((1 << width) - 1)).tolist()
            for low, width in (Header.FIELDS["opcode"], Header.FIELDS["wait"])
        )
        self._waits = [wait | (wait & 1) * _UPPER_UNITS for wait in self._waits]
        self._samples = [(0, 0, 0, 0, 0)]
        self.needs_polling = not control.is_simulated
        if control.is_simulated:
            control.device.start_trace()

    def sample(self) -> None:
        if self.needs_polling:
            sample = (self._control.cycles_so_far(), *self._control.queue_state(), 0, 0)
            if sample[1:] != self._samples[-1][1:]:
                self._samples.append(sample)

    def finish(self) -> Doorbell:
        cycles = self._control.cycles_so_far()  # an error may have cut the wait short
        if self.needs_polling:
            ended = (cycles - 1, self._control.queue_state()[0], 0, 0, 0)
            states = np.array([*(s for s in self._samples if s[0] < ended[0]), ended], STATE)
        else:
            states = np.frombuffer(self._control.device.stop_trace(STATE.itemsize), STATE)
        return Doorbell(self._opcodes, self._waits, states, cycles)
