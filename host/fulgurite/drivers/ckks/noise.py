"""How much noise a ciphertext holds, and the fresh noise with which decryption covers it.

A level of noise is the root mean square of a slot's error, times the scale.
"""

import math
import secrets

import numpy as np
from numpy.typing import NDArray

from .objects import Ciphertext
from .parameters import Parameters

Slots = NDArray[np.complex128]

_ERROR_VARIANCE, _TERNARY_VARIANCE, _ROUNDING_VARIANCE = 21 / 2, 2 / 3, 1 / 12
_LEAST_MARGIN = 2**5  # of the scale over the noise: five bits after the point
_LEAST_RELATIVE_MARGIN = 2**20  # of large values over the noise, which excuses a smaller scale
_REAL_SHARE = 2**-8  # imaginary parts below this share of the largest real part can be noise
_MOST_GROWTH = 2**8  # of the noise, by a server's sums alone
_SHARE_OF_BITS = 1 / 5  # of a result's precision, that the fresh noise takes
_LEAST_COVER, _MOST_COVER = 4, 64


def of_secret_key(degree: int) -> float:
    """One error. No ciphertext has less."""
    return math.sqrt(_ERROR_VARIANCE * degree)


def of_public_key(degree: int) -> float:
    """The mask times the key's error, and an error times the secret."""
    return math.sqrt(2 * _TERNARY_VARIANCE * _ERROR_VARIANCE) * degree


def of_rounding(degree: int) -> float:
    """What dividing a prime out leaves, in precise encryption and in rescaling."""
    return math.sqrt(_TERNARY_VARIANCE * _ROUNDING_VARIANCE) * degree


def of_rotation(parameters: Parameters) -> float:
    """Each residue times an error of the key, over the last prime."""
    residues = math.hypot(*parameters.data_primes) / math.sqrt(3) / parameters.primes[-1]
    switching = math.sqrt(_ERROR_VARIANCE) * parameters.degree * residues
    return math.hypot(switching, of_rounding(parameters.degree))


def least_in(ciphertext: Ciphertext) -> float:
    degree = ciphertext.parameters.degree
    return of_rounding(degree) if _has_lost_primes(ciphertext) else of_secret_key(degree)


def check_scale(scale: float, noise: float, cause: str, largest: float = 0) -> None:
    """Refuses a scale at which noise from this cause drowns values of up to `largest`."""
    if not scale > 0:
        raise ValueError(f"the scale must be above zero, not {scale}")
    least = _LEAST_MARGIN * noise
    if scale < least and largest * scale < _LEAST_RELATIVE_MARGIN * noise:
        raise ValueError(
            f"a scale of {scale:g} is too small: {cause} leaves an error of about "
            f"{noise / scale:.2g} in each value. The scale is a factor such as 2**40, and must be "
            f"at least 2**{math.ceil(math.log2(least))} here"
        )


def covered(slots: Slots, ciphertext: Ciphertext) -> Slots:
    """The slots plus Gaussian noise, which is 4 to 64 times the estimate of their own."""
    size = max(float(np.abs(slots).max()), 1.0) if _may_be_product(ciphertext) else 1.0
    error = _own_error(slots, ciphertext, size)
    cover = min(max((size / error) ** _SHARE_OF_BITS, _LEAST_COVER), _MOST_COVER)
    return slots + cover * error * _gaussian(len(slots))


def _own_error(slots: Slots, ciphertext: Ciphertext, size: float) -> float:
    """Noise is as large in the imaginary parts as in the real ones, so real values show theirs.

    Complex values hide it, and it is then what one product of values of this size would leave.
    """
    parameters, scale = ciphertext.parameters, ciphertext.scale
    fresh, peak = of_public_key(parameters.degree), float(np.abs(slots.imag).max())
    shape = np.abs(slots.imag) / (peak or 1)  # whose squares cannot overflow
    # A product's noise follows its values, so a few large ones can hold nearly all of it.
    shown = peak * max(math.sqrt(2 * np.mean(shape**2)), 1 / 8)
    real = not ciphertext.fresh and peak < _REAL_SHARE * np.abs(slots.real).max()
    if _may_be_product(ciphertext):
        most = math.inf if real else 2 * size * fresh / _factors_scale(ciphertext)
    else:
        summed = _MOST_GROWTH * max(fresh, of_rotation(parameters)) / scale
        most = summed if real and shown < summed else fresh / scale
    return max(min(shown, most), of_rounding(parameters.degree) / scale)


def _has_lost_primes(ciphertext: Ciphertext) -> bool:
    return not ciphertext.fresh and ciphertext.primes != ciphertext.parameters.data_primes


def _may_be_product(ciphertext: Ciphertext) -> bool:
    """It is rescaled, or not relinearised, or its scale is the square of a useful one."""
    useful = _MOST_GROWTH * of_public_key(ciphertext.parameters.degree)
    return not ciphertext.fresh and (
        _has_lost_primes(ciphertext)
        or ciphertext.content.shape[0] > 2
        or ciphertext.scale > useful**2
    )


def _factors_scale(ciphertext: Ciphertext) -> float:
    """The scale at which a product's factors were probably encrypted."""
    factors = ciphertext.content.shape[0] - 1
    if factors == 1 and ciphertext.scale > ciphertext.primes[-1] ** 2 / 2:  # yet to be rescaled
        factors = 2
    return math.pow(ciphertext.scale, 1 / factors)


def _gaussian(count: int) -> Slots:
    """Box and Muller's method, since NumPy's generators can be predicted from their output."""
    words = np.frombuffer(secrets.token_bytes(16 * count), np.uint64).reshape(2, count)
    radius, angle = (words + 0.5) / 2.0**64
    samples: Slots = np.sqrt(-np.log(radius)) * np.exp(2j * np.pi * angle)
    return samples
