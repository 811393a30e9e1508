"""Reads SEAL's objects. Every size is checked against the parameters before it is believed."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...ntt.operands import Residues
from ..parameters import MOST_PRIMES, Parameters
from .framing import CIPHERTEXT, CKKS, COUNT, KEY_SCALE, PARAMETERS, PLAINTEXT, SEED, Body, parms_id
from .generator import KINDS, Seeded

_MOST_TERMS = 16  # polynomials in a ciphertext; SEAL's own limit
_SPARE_BYTES = 256  # for headers and a seed


def _bytes_for(given: Parameters, terms: int) -> int:
    return terms * len(given.primes) * given.degree * 8 + _SPARE_BYTES


def parameters(data: Any) -> Parameters:
    body = Body.of_file(data, "parameters", _SPARE_BYTES * MOST_PRIMES)
    scheme, degree, count = body.unpack(PARAMETERS)
    if scheme != CKKS:
        raise body.refuse("they are not for CKKS")
    if count > MOST_PRIMES:
        raise body.refuse(f"they have more than {MOST_PRIMES} primes")
    *primes, _plain = (body.nested(COUNT.size).unpack(COUNT)[0] for _ in range(count + 1))
    body.finish()
    return Parameters(degree, tuple(primes))


def secret_key(given: Parameters, data: Any) -> Residues:
    body = Body.of_file(data, "secret key", _bytes_for(given, _MOST_TERMS))
    name, count, scale = body.unpack(PLAINTEXT)
    _primes_named(body, name, given, [given.primes])
    if count != len(given.primes) * given.degree or scale != KEY_SCALE:
        raise body.refuse("it is another kind of object")
    (residues,) = _array(body, given.degree, given.primes, terms=[1])
    body.finish()
    return np.array(residues)


def public_key(given: Parameters, data: Any) -> Residues | Seeded:
    content, scale = _polynomials(given, data, "public key", [given.primes], most_terms=2)
    if scale != KEY_SCALE:
        raise ValueError("cannot read the public key: it is another kind of object")
    return content


def ciphertext(given: Parameters, data: Any) -> tuple[Residues | Seeded, float]:
    levels = [given.primes[: count + 1] for count in range(len(given.data_primes))]
    return _polynomials(given, data, "ciphertext", levels, _MOST_TERMS)


def _primes_named(
    body: Body, name: bytes, given: Parameters, levels: Sequence[Sequence[int]]
) -> Sequence[int]:
    for count in range(1, len(given.primes) + 1):
        if parms_id(given.degree, primes := given.primes[:count]) == name:
            if primes not in levels:
                raise body.refuse("it is another kind of object")
            return primes
    raise body.refuse(
        f"it was made for a scheme other than CKKS, or for other parameters than {given}"
    )


def _polynomials(
    given: Parameters, data: Any, what: str, levels: Sequence[Sequence[int]], most_terms: int
) -> tuple[Residues | Seeded, float]:
    body = Body.of_file(data, what, _bytes_for(given, _MOST_TERMS))
    name, transformed, terms, degree, count, scale = body.unpack(CIPHERTEXT)
    primes = _primes_named(body, name, given, levels)
    if (degree, count) != (given.degree, len(primes)) or not 2 <= terms <= most_terms:
        raise body.refuse("its sizes are wrong, or it is another kind of object")
    if not transformed:
        raise body.refuse("it is not in NTT form")
    if not (math.isfinite(scale) and scale > 0):
        raise body.refuse(f"its scale is {scale}")
    if body.major >= 4 and body.unpack(COUNT) != (1,):
        raise body.refuse("it has a correction factor, which CKKS does not")

    residues = _array(body, degree, primes, terms=[terms, 1] if terms == 2 else [terms])
    content: Residues | Seeded = residues
    if len(residues) < terms:
        kind, seed = body.nested(SEED.size).unpack(SEED)
        if kind not in KINDS:
            raise body.refuse(f"its seed is for generator {kind}, which is unknown")
        content = Seeded(residues[0], (seed,), kind)
    body.finish()
    return content, scale


def _array(body: Body, degree: int, primes: Sequence[int], terms: Sequence[int]) -> Residues:
    """So many polynomials as one of `terms` says."""
    counts = [term * len(primes) * degree for term in terms]
    array = body.nested(COUNT.size + 8 * max(counts))
    (count,) = array.unpack(COUNT)
    if count not in counts:
        raise body.refuse(f"it declares {count:,} residues, not {counts[0]:,}")
    residues = np.frombuffer(array.take(8 * count), "<u8").reshape(-1, len(primes), degree)
    array.finish()
    if (residues >= np.array(primes, np.uint64)[:, None]).any():
        raise body.refuse("a residue is out of range for its prime")
    return residues.astype(np.uint64)
