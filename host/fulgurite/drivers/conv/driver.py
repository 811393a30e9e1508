"""`ol.conv`: checks arguments, packs them, and has the overlay run the job."""

from ...design.engines.conv import LANES, TILES
from ..runner import Runner
from . import checks
from .chip import Chip


class ConvDriver:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def peak_macs(self, weight_bits: int = 16, activation_bits: int = 16) -> int:
        """Multiply-accumulates in a clock in which the whole array is at work."""
        bits = checks.weight_bits(weight_bits) if activation_bits == 16 else 4
        chip = Chip.of(self._runner.parameters, None)
        return chip.pixels * chip.blocks * LANES * LANES * TILES * 16 // bits
