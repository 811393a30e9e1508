"""Arithmetic on sizes and ranges, for cutting operands into sectors, tiles and pieces."""

from collections.abc import Iterable


def ceil_div(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def pieces(whole: range, size: int) -> list[range]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def common(first: range, second: range) -> range:
    start = max(first.start, second.start)
    return range(start, max(min(first.stop, second.stop), start))


def overlap(first: range, second: range) -> bool:
    return max(first.start, second.start) < min(first.stop, second.stop)


def hull(spans: Iterable[range]) -> range:
    filled = [span for span in spans if span] or [range(0)]
    return range(min(span.start for span in filled), max(span.stop for span in filled))
