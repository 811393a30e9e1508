"""How fast the native simulator runs."""

import statistics
import time
from collections.abc import Callable

from ..overlay import Overlay
from ..verify.measurement import Measurement

_TIMINGS = 3


def simulator_speed(
    overlay: Overlay, work: str, call: Callable[[], object], at_least: int
) -> Measurement:
    """Processor time of whole calls, so that other programs on the machine do not count."""
    seconds = []
    for _ in range(_TIMINGS):
        started = time.process_time()
        call()
        seconds.append(time.process_time() - started)
    return Measurement(
        f"native simulator, {work}, median of {_TIMINGS}",
        overlay.name,
        overlay.board,
        value=overlay.last_run.cycles / statistics.median(seconds),
        unit="cycles a second",
        cycles=overlay.last_run.cycles,
        at_least=at_least,
    )
