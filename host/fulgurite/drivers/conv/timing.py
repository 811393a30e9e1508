"""Estimates of clocks, which choose plans and order lists. No figure comes from them."""

from .chip import Chip
from .graph import MEANS, Work
from .patches import Patches
from .sectors import ceil_div

COMMAND_CLOCKS = 45
_MEAN_CLOCKS = 17


def engine_clocks(
    work: Work, chip: Chip, taps: int, words: int, pixels: int, patches: Patches, has_other: bool
) -> float:
    """Of the commands that make so many words of so many pixels, without their latency."""
    if (filters := work.filters) is None:
        steps = ceil_div(words, 2) if work.by_pairs else words
        return steps * pixels * max(taps, _MEAN_CLOCKS * (work.part.kernel in MEANS))
    paired, each = filters.paired, pixels / patches.number
    total = 0.0
    whole, rest = divmod(words, filters.unit_words)
    for units, size in ((whole, filters.unit_words), (rest > 0, rest)):
        lines = ceil_div(size, 2) if paired else size
        drain = (lines if chip.blocks > 1 else size) * (2 if filters.weight_bits == 16 else 1)
        loading = 1 + filters.scale_rows * (1 + filters.gains) * filters.unit_blocks
        patch = max(taps + has_other * lines * each, drain * each)
        total += units * (patches.number * patch + loading)
    return total + min(filters.unit_words, words) * each
