"""How an activation's table lies in DDR; hls/conv/activation.hpp reads it."""

import numpy as np

from ...design.engines.conv import TABLE_BYTES
from ..buffers import Bytes
from .chip import SECTOR_BYTES, WORD_BYTES
from .layers import Table


def pack(table: Table, value_bits: int) -> Bytes:
    """(sectors, bytes). The engine takes the first word of each line."""
    if value_bits == 8:
        entries = table.entries.astype(np.uint8)
    else:
        points = table.entries.astype(np.int64)
        entries = np.stack([points[:-1], np.diff(points)], -1).astype("<i2").view(np.uint8)
    lines = np.zeros((TABLE_BYTES // (2 * WORD_BYTES), 2, WORD_BYTES), np.uint8)
    lines[:, 0] = entries.reshape(-1, WORD_BYTES)
    return lines.reshape(-1, SECTOR_BYTES)
