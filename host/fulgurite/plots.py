"""Pictures that the notebooks and the applications share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._util.extras import needed_for

with needed_for("drawing", "demo"):
    from matplotlib.figure import Figure

__all__ = ["as_picture", "curves", "gallery"]


def as_picture(data: Any, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Bytes as pixels, repeated or cut to fill the shape."""
    return np.resize(np.frombuffer(data, np.uint8), shape)


def curves(
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    x_label: str,
    y_label: str,
    *,
    limits: Mapping[str, float] | None = None,
    log: bool = False,
) -> Figure:
    """Named curves over one axis, and dashed levels."""
    figure = Figure((7, 3.4), 110, layout="constrained")
    axes = figure.subplots()
    for name, values in lines.items():
        axes.plot(x, values, marker="o" if log else None, markersize=4, label=name)
    for name, level in (limits or {}).items():
        axes.axhline(level, color="0.4", linestyle="--", label=name)
    if log:
        axes.set_xscale("log", base=2)
        axes.set_yscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_major_formatter("{x:,g}")
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def gallery(panels: Mapping[str, ArrayLike], inches: float = 2.8) -> Figure:
    """Titled pictures in a row. Those of uint8 span 0 to 255, and others their own range."""
    pictures = [np.asarray(picture) for picture in panels.values()]
    tallest = np.clip(max(picture.shape[0] / picture.shape[1] for picture in pictures), 0.3, 2)
    figure = Figure((inches * len(pictures), inches * tallest + 0.35), 110, layout="constrained")
    for axes, title, picture in zip(
        figure.subplots(1, len(pictures), squeeze=False)[0], panels, pictures, strict=True
    ):
        low, high = (0, 255) if picture.dtype == np.uint8 else (None, None)
        axes.imshow(picture, "gray", vmin=low, vmax=high, interpolation="nearest")
        axes.set_title(title, fontsize=10, parse_math=False)
        axes.set_axis_off()
    return figure
