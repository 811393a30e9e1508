"""The ONNX activations that become a table, in NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .graph import Array

Setting = Callable[[str, Any], Any]  # a node's attribute, or else a default

_ERF_TERMS = 1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592, 0


def _erf(x: Array) -> Any:
    """Formula 7.1.26 of Abramowitz and Stegun, which errs by 1.5e-7."""
    terms = np.array(_ERF_TERMS, x.dtype)
    return np.sign(x) * (1 - np.polyval(terms, 1 / (1 + 0.3275911 * np.abs(x))) * np.exp(-x * x))


def _gelu(x: Array, get: Setting) -> Any:
    if get("approximate", "none") == "tanh":
        return x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x))) / 2
    return x * (1 + _erf(x / 2**0.5)) / 2


def _elu(x: Array, alpha: float, width: float = 1) -> Any:
    return np.maximum(x, 0) + alpha * np.expm1(np.minimum(x, 0) / width)


ACTIVATIONS: dict[str, Callable[[Array, Setting], Any]] = {
    "Celu": lambda x, get: _elu(x, get("alpha", 1), get("alpha", 1)),
    "Elu": lambda x, get: _elu(x, get("alpha", 1)),
    "Erf": lambda x, _: _erf(x),
    "Gelu": _gelu,
    "HardSigmoid": lambda x, get: np.clip(get("alpha", 0.2) * x + get("beta", 0.5), 0, 1),
    "HardSwish": lambda x, _: x * np.clip(x / 6 + 0.5, 0, 1),
    "Mish": lambda x, _: x * np.tanh(np.logaddexp(x, 0)),
    "Selu": lambda x, get: get("gamma", 1.0507010) * _elu(x, get("alpha", 1.6732632)),
    "Sigmoid": lambda x, _: 1 / (1 + np.exp(-x)),
    "Softplus": lambda x, _: np.logaddexp(x, 0),
    "Swish": lambda x, get: x / (1 + np.exp(-get("alpha", 1) * x)),
    "Tanh": lambda x, _: np.tanh(x),
}
