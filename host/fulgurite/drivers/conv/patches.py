"""How many windows the array can take at once, given that a bank shows one line a clock."""

import functools
import math
from typing import NamedTuple

from ...design.platform import banks_for
from .chip import Chip
from .sectors import ceil_div


class Patches(NamedTuple):
    number: int
    pixels: int
    wraps: bool


class Spacing(NamedTuple):
    """The words from one window to the next."""

    across: int
    down: int
    aligned: bool  # every read is of an even word, or every one of an odd word


def best_patches(chip: Chip, spacing: Spacing, height: int, width: int) -> Patches:
    in_row = _most_in_row(chip.pixels, spacing.across, spacing.aligned)
    pixels = min(in_row, width)
    best = Patches(height * ceil_div(width, pixels), pixels, False)
    for pixels in range(min(chip.pixels if in_row >= width else in_row, height * width), 1, -1):
        number = ceil_div(height * width, pixels)
        if number >= best.number:
            break
        if _can_wrap(pixels, chip.pixels, spacing, width):
            return Patches(number, pixels, True)
    return best


@functools.lru_cache(1024)
def _most_in_row(ports: int, across: int, aligned: bool) -> int:
    pixels = ports
    while not _are_apart([across * index for index in range(pixels)], ports, aligned):
        pixels -= 1
    return pixels


@functools.lru_cache(4096)
def _can_wrap(pixels: int, ports: int, spacing: Spacing, width: int) -> bool:
    """Tries each column from which a patch can run into the next row."""
    for start in range(max(width - pixels + 1, 0), width):
        if start % math.gcd(pixels, width) == 0:
            places = (divmod(start + index, width) for index in range(pixels))
            words = [row * spacing.down + column * spacing.across for row, column in places]
            if not _are_apart(words, ports, spacing.aligned):
                return False
    return True


def _are_apart(words: list[int], ports: int, aligned: bool) -> bool:
    """By the rules of hls/scratchpad/ports.hpp."""
    pairs = banks_for(ports) // 2
    for odd in (0,) if aligned else (0, 1):
        lines = [(word + odd) // 2 for word in words]
        if len({line % pairs for line in lines}) < len({*lines}):
            return False
        sharing = zip(lines, lines[ceil_div(ports, 2) :] if pairs > 8 else (), strict=False)
        if any(first != second and (first - second) % 4 == 0 for first, second in sharing):
            return False
    return True
