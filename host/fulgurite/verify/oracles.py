"""What the hardware must compute, from OpenSSL and from the definitions in exact integers.

These are for checking results, and need no package that a board lacks.
"""

import hashlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray


def aes_encrypt(key: bytes, mode: Any, data: bytes) -> bytes:
    encryptor = Cipher(algorithms.AES(key), mode).encryptor()
    return bytes(encryptor.update(data) + encryptor.finalize())


def gcm_encrypt(key: bytes, nonce: bytes, data: bytes, associated: bytes) -> bytes:
    """OpenSSL takes nonces of 8 to 128 bytes."""
    return bytes(AESGCM(key).encrypt(nonce, data, associated))


def xts_encrypt(key: bytes, data: bytes, sector: int, sector_size: int) -> bytes:
    pieces = (data[at : at + sector_size] for at in range(0, len(data), sector_size))
    return b"".join(
        aes_encrypt(key, modes.XTS(number.to_bytes(16, "little")), piece)
        for number, piece in enumerate(pieces, sector)
    )


def xex_encrypt(key: bytes, blocks: bytes, sector: int) -> bytes:
    """One unit of whole blocks."""
    mask = int.from_bytes(aes_encrypt(key, modes.ECB(), sector.to_bytes(16, "little")), "little")
    masks = 0
    for at in range(0, 8 * len(blocks), 128):
        mask = mask << 1 ^ (mask >> 127) * (1 << 128 | 0x87)
        masks |= mask << at

    def masked(text: bytes) -> bytes:
        return (int.from_bytes(text, "little") ^ masks).to_bytes(len(text), "little")

    return masked(aes_encrypt(key, modes.ECB(), masked(blocks)))


def conv2d(
    x: NDArray[Any],
    w: NDArray[Any],
    bias: ArrayLike = 0,
    shift: ArrayLike = 0,
    stride: int | tuple[int, int] = 1,
    padding: int | tuple[int, int] = 0,
    add: ArrayLike = 0,
    relu: bool = False,
    groups: int = 1,
    dilation: int | tuple[int, int] = 1,
) -> NDArray[np.int64]:
    edges, step, gap = (np.broadcast_to(each, 2) for each in (padding, stride, dilation))
    padded = np.pad(x.astype(np.float64), [(0, 0), *((edge, edge) for edge in edges)])
    spans = sliding_window_view(padded, (1, *(np.array(w.shape[2:]) - 1) * gap + 1))
    windows = spans[:, :: step[0], :: step[1], 0, :: gap[0], :: gap[1]]
    pairs = zip(np.split(w, groups), np.split(windows, groups), strict=True)
    # Exact: far below 2^53.
    sums = np.concatenate([np.tensordot(*pair, axes=([1, 2, 3], [0, 3, 4])) for pair in pairs])
    biases, shifts = (np.asarray(a, np.int64).reshape(-1, 1, 1) for a in (bias, shift))
    halves = np.where(shifts > 0, np.int64(1) << np.maximum(shifts - 1, 0), 0)
    rounded = (sums.astype(np.int64) + biases + halves) >> shifts
    return np.asarray(np.clip(rounded + np.asarray(add), 0 if relu else -32768, 32767))


def pool2d(
    x: NDArray[Any], size: int, stride: int, padding: int, *, average: bool
) -> NDArray[np.int64]:
    """The maximum, or the mean with halves rounded up, of the pixels that are not padding."""
    edges = [(0, 0)] + 2 * [(padding, padding)]
    padded = np.pad(x.astype(np.float64), edges, constant_values=np.nan)
    windows = sliding_window_view(padded, (1, size, size))[:, ::stride, ::stride]
    pooled = (np.nanmean if average else np.nanmax)(windows, axis=(3, 4, 5))
    return np.asarray(np.floor(pooled + 0.5), np.int64)


def ckks_noise(seed: bytes, label: int, count: int) -> tuple[list[int], list[int]]:
    """The ternary samples and the errors that docs/datasheets/ckks.md draws from SHAKE128."""
    stream = hashlib.shake_128(seed + label.to_bytes(4, "little")).digest(7 * count)
    chunks = [int.from_bytes(stream[at : at + 6], "little") for at in range(0, 7 * count - 6, 6)]
    chunks = [chunk for chunk in chunks if chunk >> 42 != 63][:count]
    errors = [(c % 2**21).bit_count() - ((c >> 21) % 2**21).bit_count() for c in chunks]
    return [(0, 1, -1)[(chunk >> 42) % 3] for chunk in chunks], errors


def ntt(coefficients: Sequence[int], q: int) -> list[int]:
    """The polynomial at each primitive root of order 2N, in SEAL's order. Time grows as N^2."""
    degree = len(coefficients)
    candidates = (pow(base, (q - 1) // (2 * degree), q) for base in itertools.count(2))
    any_root = next(root for root in candidates if pow(root, degree, q) == q - 1)
    root = min(pow(any_root, odd, q) for odd in range(1, 2 * degree, 2))
    places = (int(f"{i:0{degree.bit_length() - 1}b}"[::-1], 2) for i in range(degree))
    points = np.array([pow(root, 2 * place + 1, q) for place in places], object)
    values = np.zeros(degree, object)
    for coefficient in reversed(coefficients):
        values = (values * points + int(coefficient)) % q
    return list(values)


def remainders(coefficients: Sequence[int], q: int, root: int) -> list[int]:
    """The same for any root, in N log N steps: X^2n - r^2 has the factors X^n - r and X^n + r."""
    degree = len(coefficients)
    parts, exponents = np.array([coefficients], object), [degree]
    while parts.shape[1] > 1:
        exponents = [half for whole in exponents for half in (whole // 2, whole // 2 + degree)]
        low, high = np.split(np.repeat(parts, 2, axis=0), 2, axis=1)
        parts = (low + high * np.array([[pow(root, e, q)] for e in exponents], object)) % q
    return list(parts.ravel())


def kem_transform(coefficients: Sequence[int]) -> list[int]:
    """FIPS 203's equation 4.12: the remainders by each X^2 - 17^(2 bitreverse(i) + 1)."""
    return [
        sum(int(c) * pow(root, power, 3329) for power, c in enumerate(coefficients[half::2])) % 3329
        for root in (pow(17, 2 * int(f"{i:07b}"[::-1], 2) + 1, 3329) for i in range(128))
        for half in range(2)
    ]


def negacyclic_product(a: Sequence[int], b: Sequence[int], q: int) -> list[int]:
    full = np.append(np.convolve(np.array(a, object), np.array(b, object)), 0)
    return list((full[: len(a)] - full[len(a) :]) % q)
