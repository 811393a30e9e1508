"""Draws the last frames, what the server saw of them, and its answer."""

import numpy as np
from matplotlib.figure import Figure

from ...plots import gallery
from .session import Exchange


def draw(exchange: Exchange, name: str = "frame") -> Figure:
    clip, answer = exchange.clip, exchange.answers[-1]
    shown = range(len(clip) - 1 - exchange.motion, len(clip))
    panels = {f"{name} {number + 1}": clip[number] for number in shown}
    words = np.frombuffer(b"".join(exchange.last_sent), np.uint8)
    panels["what the server saw"] = np.resize(words, answer.shape)
    if exchange.motion:
        panels["its answer, decrypted: motion"] = np.sqrt(answer.clip(0))
    else:
        panels["its answer, decrypted"] = answer
    return gallery(panels)
