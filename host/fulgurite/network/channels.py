"""Follows each channel through the steps that only move values, and so keep its scale."""

import numpy as np

from .graph import Array
from .steps import Gather, Map, Weighted
from .trace import Trace


def scaled_maps(trace: Trace) -> dict[str, Map]:
    """Those with scales of their own, by key."""
    own = {step.key: step.output for step in trace.weighted if not step.copies}
    return {feed.key: feed.map for feed in trace.feeds} | own


def origins(trace: Trace) -> dict[Map, Array]:
    """Numbers the channels of `scaled_maps`. Any other has the number of its source."""
    found, first = {}, 0
    for each in scaled_maps(trace).values():
        found[each] = np.arange(first, first + each.channels)
        first += each.channels
    for step in trace.steps:
        if isinstance(step, Gather):
            found[step.output] = step.pick(found.__getitem__)
        elif step.output not in found:
            read = step.firsts if isinstance(step, Weighted) else slice(None)
            found[step.output] = found[step.inputs[0]][read]
    return found


def families(trace: Trace) -> dict[Map, str]:
    """Maps whose steps must stay in proportion, as filters read them together. A key names each."""
    family = {each: key for key, each in scaled_maps(trace).items()}
    read = {each for step in trace.steps for each in step.inputs}
    for step in (step for step in trace.steps if step.output not in family):
        kin = {family[each] for each in step.inputs}
        family[step.output] = name = min(kin)
        if len(kin) > 1 and (step.output in read or not isinstance(step, Gather)):
            family = {each: name if old in kin else old for each, old in family.items()}
    return family
