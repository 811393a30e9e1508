"""Sizes of the stream kernels, each with jobs whose results come from an oracle."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..flows.streams import Job, Kernel
from . import oracles
from .dice import with_extremes


def beats(data: bytes, beat_bytes: int = 8) -> list[int]:
    starts = range(0, len(data), beat_bytes)
    return [int.from_bytes(data[at : at + beat_bytes], "little") for at in starts]


def _using(config: str) -> str:
    return f"using Size = {config};"


def _direction(inverse: bool) -> str:
    return f"Direction::{'kInverse' if inverse else 'kForward'}"


def xts(key_bits: int, decrypt: bool) -> Kernel:
    rng = np.random.default_rng(key_bits)

    def job(size: int, count: int, first: int) -> Job:
        def blocks(data: bytes) -> list[int]:
            sectors = (data[at : at + size] for at in range(0, len(data), size))
            return beats(b"".join(sector + bytes(-size % 16) for sector in sectors))

        key, plain = rng.bytes(key_bits // 4), rng.bytes(size * count)
        texts = [blocks(plain), blocks(oracles.xts_encrypt(key, plain, first, size))]
        numbers = [size, count, first % (1 << 64), first >> 64]
        return Job(numbers, [beats(key), *(texts[::-1] if decrypt else texts)], len(plain))

    stealing = [job(size, 2, (1 << 64) - 1) for size in (17, 24, 25, 47, 100)]
    return Kernel(
        "aes_xts",
        _using(f"XtsConfig<{key_bits}, {_direction(decrypt)}>"),
        [job(16, 1, 0), job(32, 0, 0), *stealing, job(512, 8, 2048)],
        f"AES-{key_bits}-XTS {'decrypt' if decrypt else 'encrypt'}, 8 sectors of 512 bytes",
        "bytes",
    )


def sha3(bits: int, shake: bool = False, rounds_per_clock: int = 1) -> Kernel:
    rng, rate = np.random.default_rng(bits), 200 - bits // 4

    def job(size: int, length: int) -> Job:
        message = rng.bytes(size)
        if shake:
            digest = (hashlib.shake_128 if bits == 128 else hashlib.shake_256)(message).digest(
                length
            )
        else:
            digest = hashlib.new(f"sha3_{bits}", message).digest()
        noise = rng.bytes(-size % 8)  # which the kernel must ignore
        return Job([size, len(digest)], [beats(message + noise), beats(digest)], size)

    edges = [(0, 1), (3, 0), (rate - 1, rate), (rate, rate + 1), (rate + 9, 2 * rate + 13)]
    return Kernel(
        "sponge",
        _using(f"{'Shake' if shake else 'Sha3'}Config<{bits}, {rounds_per_clock}>"),
        [*(job(*edge) for edge in edges), job(4096, 32)],
        f"{'SHAKE' if shake else 'SHA3-'}{bits}, 4 KiB",
        "bytes",
    )


def _pixel_words(tensor: NDArray[Any]) -> list[int]:
    """From (..., C, H, W) to rows of pixels, with the channels filled up to a multiple of four."""
    last = np.moveaxis(tensor, -3, -1)
    filled = np.pad(last, [(0, 0)] * (last.ndim - 1) + [(0, -last.shape[-1] % 4)])
    return beats(filled.astype("<i2").tobytes())


def conv2d(
    channels: int,
    filters: int,
    side: int,
    bits: int,
    units: int,
    stride: int = 1,
    padding: int = 0,
    relu: bool = False,
) -> Kernel:
    rng, widest = np.random.default_rng([channels, bits]), 8
    signed = partial(with_extremes, rng)

    def job(height: int, width: int, count: int) -> Job:
        x, w = (
            signed(16, count, channels, height, width),
            signed(bits, filters, channels, side, side),
        )
        is_usual = np.arange(filters) % 4 != 3  # the others reach the ends of both ranges
        bias = np.where(is_usual, signed(bits + 16, filters), signed(47, filters))
        shift = np.where(is_usual, bits + 3, rng.integers(64, size=filters))
        shape = ((n + 2 * padding - side) // stride + 1 for n in (height, width))
        add = signed(14, count, filters, *shape)
        y = [
            oracles.conv2d(x[i], w, bias, shift, stride, padding, add[i], relu)
            for i in range(count)
        ]
        scales = (int(s) << 56 | int(b) % (1 << 56) for s, b in zip(shift, bias, strict=True))
        words = [n for scale, f in zip(scales, w, strict=True) for n in (scale, *_pixel_words(f))]
        images = [_pixel_words(tensor) for tensor in (x, add, np.array(y))]
        return Job([height, width, count], [words, *images], add.size * w[0].size)

    return Kernel(
        "conv2d",
        "struct Size : ConvDefaults {\n"
        f"  static constexpr unsigned kChannels = {channels}, kFilters = {filters};\n"
        f"  static constexpr unsigned kSide = {side}, kStride = {stride}, kPadding = {padding};\n"
        f"  static constexpr unsigned kMaxWidth = {widest}, kUnits = {units};\n"
        f"  static constexpr int kWeightBits = {bits};\n"
        f"  static constexpr bool kRelu = {str(relu).lower()};\n"
        "};",
        [job(side + 1, max(side - 2 * padding, 1), 2), job(widest, widest, 1)],
        f"{side}×{side}, {channels} to {filters} channels, {widest}×{widest}, {bits}-bit weights, "
        f"{units} units",
        "MACs",
    )


def ntt(word_bits: int, degree: int, inverse: bool, units: int) -> Kernel:
    rng = np.random.default_rng(degree)
    large = {30: 1073479681, 60: 1152921504606584833}[word_bits]  # both are 1 modulo 2^18

    def job(q: int, count: int) -> Job:
        polynomials = rng.integers(q, size=(count, degree))
        polynomials[:, ::7] = q - 1
        values = [n for row in polynomials.tolist() for n in oracles.ntt(row, q)]
        texts = [polynomials.ravel().tolist(), values]
        butterflies = count * degree // 2 * (degree.bit_length() - 1)
        return Job([q, count], texts[::-1] if inverse else texts, butterflies)

    return Kernel(
        "ntt",
        _using(f"NttConfig<{word_bits}, {degree}, {_direction(inverse)}, {units}>"),
        [job(12289, 1), job(large, 0), job(large, 8)],
        f"8 {'inverse ' * inverse}NTTs, N = {degree}, {word_bits} bits, {units} units",
        "butterflies",
    )


# The sizes that are co-simulated and reported.
KERNELS: dict[str, Callable[[], Kernel]] = {
    "xts-encrypt": lambda: xts(128, decrypt=False),
    "xts-decrypt": lambda: xts(256, decrypt=True),
    "sha3": lambda: sha3(256),
    "conv2d": lambda: conv2d(16, 8, 3, bits=4, units=8, padding=1),
    "ntt": lambda: ntt(30, 256, inverse=False, units=4),
    "ntt-inverse": lambda: ntt(30, 256, inverse=True, units=4),
}
