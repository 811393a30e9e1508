"""Writes SEAL's objects. As in SEAL, only the outermost frame is compressed."""

from collections.abc import Mapping

from ...ntt.operands import Residues
from ..parameters import Parameters
from .framing import (
    CIPHERTEXT,
    CKKS,
    COUNT,
    KEY_SCALE,
    PARAMETERS,
    PLAINTEXT,
    SEED,
    frame,
    parms_id,
)
from .generator import Seeded


def _array(residues: Residues) -> bytes:
    return frame(COUNT.pack(residues.size), residues.astype("<u8", copy=False).tobytes())


def parameters(given: Parameters, compress: bool) -> bytes:
    moduli = (frame(COUNT.pack(modulus)) for modulus in (*given.primes, 0))  # no plain modulus
    return frame(PARAMETERS.pack(CKKS, given.degree, len(given.primes)), *moduli, compress=compress)


def secret_key(given: Parameters, residues: Residues, compress: bool) -> bytes:
    record = PLAINTEXT.pack(parms_id(given.degree, given.primes), residues.size, KEY_SCALE)
    return frame(record, _array(residues), compress=compress)


def public_key(given: Parameters, content: Residues | Seeded, compress: bool) -> bytes:
    return ciphertext(given, content, KEY_SCALE, compress)


def ciphertext(
    given: Parameters, content: Residues | Seeded, scale: float, compress: bool
) -> bytes:
    terms, primes, degree = content.shape
    name = parms_id(degree, given.primes[:primes])
    if isinstance(content, Seeded):
        parts = [_array(content.first), frame(SEED.pack(content.kind, *content.seeds))]
    else:
        parts = [_array(content)]
    record = CIPHERTEXT.pack(name, True, terms, degree, primes, scale)
    return frame(record, *parts, compress=compress)


def switching_keys(
    given: Parameters, keys: Mapping[int, Residues | Seeded], places: int, compress: bool
) -> bytes:
    """A table in which most places may be empty. A key is a public key for each data prime."""
    parts = [parms_id(given.degree, given.primes), COUNT.pack(places)]
    for place in range(places):
        pairs = keys[place].shape[0] if place in keys else 0
        parts.append(COUNT.pack(pairs))
        parts += (public_key(given, keys[place][pair], compress=False) for pair in range(pairs))
    return frame(*parts, compress=compress)
