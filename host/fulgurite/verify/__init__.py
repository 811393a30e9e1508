"""Checks an overlay against oracles: the self-test, random calls and co-simulation.

An engine's declaration names its `Checks` and `Benchmarks`, and each of those finds them there.
"""

from ..tax.rivalry import Rivalry
from .answer import Answer
from .benchmarks import Benchmarks, Footprint, Work
from .checks import Checks
from .dice import Dice
from .measurement import Measurement

__all__ = ["Answer", "Benchmarks", "Checks", "Dice", "Footprint", "Measurement", "Rivalry", "Work"]
