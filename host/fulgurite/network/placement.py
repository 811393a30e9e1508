"""Gives each map its place in a tensor. Maps that a layer reads as one lie side by side."""

from typing import NamedTuple

import numpy as np

from ..drivers.conv.layers import Tensor, View, alignment
from .graph import Array
from .steps import Gather, Map
from .trace import Trace


class Place(NamedTuple):
    tensor: Tensor
    channels: Array  # of the tensor, for each of the map's

    @property
    def view(self) -> View:
        """The least that holds them all."""
        first = int(self.channels.min())
        first -= first % alignment(self.tensor.bits)
        return View(self.tensor, first, int(self.channels.max()) + 1 - first)

    @property
    def is_compact(self) -> bool:
        """Whether they are just those of the view, in order."""
        return np.array_equal(self.channels - self.view.first, range(len(self.channels)))


def place(trace: Trace, bits: int) -> dict[Map, Place]:
    """A Gather that only the host reads has no place."""
    read = {each for step in trace.steps for each in step.inputs}
    gathers = [step for step in trace.steps if isinstance(step, Gather) and step.output in read]
    made = (step.output for step in trace.steps if not isinstance(step, Gather))
    groups: dict[Map, tuple[Map, ...]] = {
        each: (each,) for each in (*(feed.map for feed in trace.feeds), *made)
    }
    for step in gathers:
        together = tuple(dict.fromkeys(kin for each in step.inputs for kin in groups[each]))
        groups |= dict.fromkeys(together, together)

    places, gap = {}, alignment(bits)
    for group in dict.fromkeys(groups.values()):
        starts = np.cumsum([0, *(each.channels + -each.channels % gap for each in group[:-1])])
        tensor = Tensor(int(starts[-1]) + group[-1].channels, *group[0].shape[1:], bits)
        for each, start in zip(group, starts, strict=True):
            places[each] = Place(tensor, start + np.arange(each.channels))
    for step in gathers:
        channels = step.pick(lambda each: places[each].channels)
        places[step.output] = Place(places[step.inputs[0]].tensor, channels)
    return places
