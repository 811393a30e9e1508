"""`ol.conv`: checks arguments, and describes the job that they ask for."""

from typing import Any

from numpy.typing import ArrayLike

from ...design.engines.conv import LANES, TILES
from ..checks import integer_within, one_of
from ..runner import Runner
from . import checks
from .chip import Chip
from .cipher import HostKey, fresh_tweak
from .device import DeviceTensor, Shelf
from .encrypted import EncryptedFilters, EncryptedTensor
from .layers import Pooling
from .operands import Operand, StoredOperand, Weights, tensor_operand, weights_operand
from .passes import Job, Pair
from .running import Result, run
from .staging import Spot
from .tensors import TensorLayout

Tensor = ArrayLike | DeviceTensor | EncryptedTensor
Size = int | tuple[int, int]

_Window = tuple[tuple[int, ...], Pair, Pair, Pair]  # its sides, stride, padding and dilation
_ONES = 1, 1


class ConvDriver:
    """Convolution and pooling of int16 (C, H, W) tensors.

    The result is an array, or a DeviceTensor if `x` is one. A size, a stride, a padding or a
    dilation is one number, or (rows, columns).

    With `key`, DMA buffers only ever hold ciphertext, and the chip is wiped afterwards. It is an
    XTS key of 32 or 64 bytes, or the cipher of `with ol.aes.xts(key)`, which holds it on chip.
    Operands may then be encrypted already; arrays are encrypted by the host on their way in. With
    `keep_encrypted` the result is an EncryptedTensor.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def peak_macs(self, weight_bits: int = 16, activation_bits: int = 16) -> int:
        """Multiply-accumulates in a clock in which the whole array is at work.

        A network's 8-bit activations have the peak of 4-bit weights.
        """
        bits = checks.weight_bits(weight_bits)
        activation_bits = one_of(activation_bits, "activation_bits", checks.ACTIVATION_BITS)
        filters = LANES * TILES * 16 // (bits if activation_bits == 16 else 4)
        chip = Chip.of(self._runner.parameters, None)
        return chip.pixels * chip.blocks * LANES * filters

    def to_device(self, x: ArrayLike, *, key: Any = None) -> DeviceTensor:
        """Copies an array into the overlay's memory, where calls on it leave their results too."""
        runner, secret, array = self._runner, self._key(key), checks.tensor(x, "x")
        layout = TensorLayout.stored(*array.shape)
        with runner.turn():
            shelf = Shelf.of(runner)
            spot = Spot(shelf.take(runner, layout.size), fresh_tweak())
            spot.put(layout, array[None], secret)
            spot.buffer.flush()
            return shelf.lend(DeviceTensor(runner, array.shape, spot, secret))

    def conv2d(
        self,
        x: Tensor,
        w: ArrayLike | EncryptedFilters,
        bias: ArrayLike | None = None,
        weight_bits: int = 16,
        shift: ArrayLike = 0,
        stride: Size = 1,
        padding: Size = 0,
        add: Tensor | None = None,
        relu: bool = False,
        *,
        groups: int = 1,
        dilation: Size = 1,
        saturate: bool = True,
        key: Any = None,
        keep_encrypted: bool = False,
    ) -> Result:
        """With s the exact cross-correlation of x and w (K, C / groups, kh, kw) plus bias:

            y = clip(((s + (1 << shift >> 1)) >> shift) + add, 0 if relu else -32768, 32767)

        `shift` is a number, or one for each filter. `groups` and `dilation` are as in ONNX and
        PyTorch. EncryptedFilters bring their own `bias`, `weight_bits`, `shift` and `groups`. With
        `saturate=False`, a result that would be clipped at 32767 or -32768 raises HardwareError
        with the fault `clipped`.
        """
        runner, secret = self._runner, self._key(key, keep_encrypted)
        source = tensor_operand(runner, x, secret, "x")
        weights = weights_operand(w, bias, weight_bits, shift, groups, secret)
        window = (
            weights.kernel.shape[2:],
            checks.pair(stride, "stride", 1),
            checks.pair(padding, "padding", 0, checks.MAX_PADDING),
            checks.pair(dilation, "dilation", 1),
        )
        other = None if add is None else tensor_operand(runner, add, secret, "add")
        finish = other, bool(relu), bool(saturate)
        return self._run(source, weights, window, secret, keep_encrypted, *finish)

    def max_pool2d(
        self,
        x: Tensor,
        size: Size,
        stride: Size | None = None,
        padding: Size = 0,
        *,
        key: Any = None,
        keep_encrypted: bool = False,
    ) -> Result:
        """The largest pixel of each window; padding never wins. `stride` defaults to `size`."""
        window, secret = _pooling_window(size, stride, padding), self._key(key, keep_encrypted)
        source = tensor_operand(self._runner, x, secret, "x")
        return self._run(source, Pooling.MAXIMUM, window, secret, keep_encrypted)

    def avg_pool2d(
        self,
        x: Tensor,
        size: Size,
        stride: Size | None = None,
        padding: Size = 0,
        count_padding: bool = False,
        *,
        key: Any = None,
        keep_encrypted: bool = False,
    ) -> Result:
        """floor(mean + 1/2) of each window. Padding is left out, or counts as zeros if told to."""
        window, secret = _pooling_window(size, stride, padding), self._key(key, keep_encrypted)
        source = tensor_operand(self._runner, x, secret, "x")
        kind = Pooling.PADDED_MEAN if count_padding else Pooling.MEAN
        return self._run(source, kind, window, secret, keep_encrypted)

    def global_avg_pool2d(
        self, x: Tensor, *, key: Any = None, keep_encrypted: bool = False
    ) -> Result:
        """floor(mean + 1/2) of each channel, with shape (C, 1, 1)."""
        secret = self._key(key, keep_encrypted)
        source = tensor_operand(self._runner, x, secret, "x")
        _, height, width = source.shape
        integer_within(height * width, "H·W", 1, checks.MAX_GLOBAL_PIXELS)
        window = (height, width), _ONES, (0, 0), _ONES
        return self._run(source, Pooling.MEAN, window, secret, keep_encrypted)

    def _key(self, key: Any, keep_encrypted: bool = False) -> HostKey | None:
        if keep_encrypted and key is None:
            raise ValueError("keep_encrypted needs a key")
        return None if key is None else HostKey(key, self._runner)

    def _run(
        self,
        source: Operand,
        work: Weights | Pooling,
        window: _Window,
        key: HostKey | None,
        keep_encrypted: bool,
        other: Operand | None = None,
        relu: bool = False,
        saturate: bool = True,
    ) -> Result:
        runner, kept = self._runner, bool(keep_encrypted)
        on_device = type(source) is StoredOperand and source.home is not None
        job = Job(
            source.shape,
            work if isinstance(work, Pooling) else work.kernel,
            *window,
            other.shape if other else None,
            relu,
            saturate,
            (type(source) is StoredOperand, type(other) is StoredOperand, kept or on_device),
            kept,
            len(key.secret) if key else 0,
            None if on_device and not kept else runner.max_buffer_bytes,
        )
        return run(runner, job, source, other, None if isinstance(work, Pooling) else work, key)


def _pooling_window(size: Size, stride: Size | None, padding: Size) -> _Window:
    sides = checks.pair(size, "size", 1, checks.MAX_WINDOW_SIDE)
    steps = sides if stride is None else checks.pair(stride, "stride", 1)
    edges = checks.pair(padding, "padding", 0, checks.MAX_PADDING)
    if edges[0] >= sides[0] or edges[1] >= sides[1]:
        raise ValueError("padding must be less than the window, which would otherwise be empty")
    return sides, steps, edges, _ONES
