"""Runs a call of `ol.conv`: stages what is not in DDR yet, and rings once for each pass."""

import numpy as np
from numpy.typing import NDArray

from ..call import Call
from ..memory import DeviceBuffer
from ..runner import Runner
from .cipher import HostKey, fresh_sector, fresh_tweak
from .device import DeviceTensor, Shelf
from .encrypted import EncryptedTensor, tagged
from .operands import ArrayOperand, Operand, StoredOperand, Weights
from .passes import Job, Pass, Passes, plan_passes
from .staging import Spot

Result = NDArray[np.int16] | DeviceTensor | EncryptedTensor

_REGIONS = "input 0", "input 1", "output 0"
_RESULT = 2


def run(
    runner: Runner,
    job: Job,
    source: Operand,
    other: Operand | None,
    weights: Weights | None,
    key: HostKey | None,
) -> Result:
    planned = runner.cached(job, _planned, runner, job, weights)
    filters = _filters(runner, weights, planned.passes[0])  # bad ones raise before the call begins
    work = _Work(planned, weights, filters, key)
    if job.stored[_RESULT] and not job.shows_spare:
        return runner.perform(work.onto_device, source, other)
    shape = planned.shape
    if not job.shows_spare:
        array = np.empty(shape, np.int16)
        runner.perform(work.run, source, other, ArrayOperand(shape, array, key))
        return array
    assert key is not None
    data, first = np.empty(planned.stored_size, np.uint8), fresh_sector()
    runner.perform(work.run, source, other, StoredOperand(shape, data, first))
    return tagged(EncryptedTensor(shape=shape, first_sector=first, data=data.tobytes()), key)


def _planned(runner: Runner, job: Job, weights: Weights | None) -> Passes:
    if weights:
        weights.check()
    return plan_passes(runner, job)


def _filters(runner: Runner, weights: Weights | None, each: Pass) -> Spot | None:
    return weights.spot(runner, each.channels, each.filters) if weights and each.filters else None


class _Work:
    def __init__(
        self, planned: Passes, weights: Weights | None, filters: Spot | None, key: HostKey | None
    ) -> None:
        self._planned, self._weights, self._first_filters, self._key = (
            planned,
            weights,
            filters,
            key,
        )

    def onto_device(self, call: Call, source: Operand, other: Operand | None) -> DeviceTensor:
        runner, shape, key = call.runner, self._planned.shape, self._key
        assert isinstance(runner, Runner)
        shelf = Shelf.of(runner)
        home = Spot(shelf.take(runner, self._planned.stored_size), fresh_tweak() if key else 0)
        self.run(call, source, other, StoredOperand.at(shape, home))
        return shelf.lend(DeviceTensor(runner, shape, home, key))

    def run(self, call: Call, source: Operand, other: Operand | None, result: Operand) -> None:
        runner, operands, filters = call.runner, (source, other, result), self._first_filters
        assert isinstance(runner, Runner)
        call.keep(operands)
        values = self._key.load(call) if self._key else {}
        buffers: dict[int, DeviceBuffer] = {}
        for number, each in enumerate(self._planned.passes):
            if number:
                filters = _filters(runner, self._weights, each)
            if filters:
                filters.name("filters", values)
            staged = None
            for at, share in enumerate((each.source, each.other, each.result)):
                if share is None or (operand := operands[at]) is None:
                    continue
                if type(operand) is StoredOperand and operand.home and share.is_whole:
                    operand.home.name(_REGIONS[at], values)
                    continue
                if at not in buffers:
                    buffers[at] = call.borrow(self._planned.sizes[at], read_back=True)
                spot = operand.spot(share, buffers[at])
                spot.name(_REGIONS[at], values)
                if at == _RESULT:
                    staged = spot
                else:
                    operand.put(share, spot)
                    spot.buffer.flush()
            call.run(each.plan, values)
            if staged:
                staged.buffer.invalidate()
                result.get(each.result, staged)
