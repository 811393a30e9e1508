"""Transforms and products against their definitions, whose time grows as N^2."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...design.engines.ntt import Size
from ...drivers.ckks.parameters import pick_primes
from ...drivers.ntt import kem
from ...layouts.ntt import Sweep, Transform
from ...overlay import Overlay
from .. import oracles
from ..answer import Answer
from ..checks import Checks
from ..dice import Dice
from ..expect import expect_equal, expect_fault

_DEGREE = 256  # the oracles' time grows with its square


def answers(overlay: Overlay) -> Iterator[Answer]:
    rng, size, ntt = np.random.default_rng(0), Size.of(overlay.parameters), overlay.ntt
    (q,) = pick_primes(size.max_degree, [size.word_bits], size).primes
    a, b = rng.integers(q, size=(2, _DEGREE), dtype=np.uint64)
    values = np.array(oracles.ntt(a.tolist(), q), np.uint64)
    product = np.array(oracles.negacyclic_product(a.tolist(), b.tolist(), q), np.uint64)
    yield Answer(f"forward, N = {_DEGREE}", lambda: ntt.forward(a, q), values)
    yield Answer(f"inverse, N = {_DEGREE}", lambda: ntt.inverse(values, q), a)
    yield Answer(f"product, N = {_DEGREE}", lambda: ntt.multiply(a, b, q), product)
    small = a % np.uint64(kem.PRIME)
    pairs = np.array(oracles.kem_transform(small.tolist()), np.uint64)
    yield Answer("ML-KEM's transform", lambda: ntt.forward(small, kem.PRIME), pairs)

    # Multiplying by X moves each coefficient up, and negates the one that wraps.
    long = rng.integers(1, q, size=size.max_degree, dtype=np.uint64)
    x, moved = np.zeros_like(long), np.roll(long, 1)
    x[1], moved[0] = 1, q - int(long[-1])
    yield Answer(f"product with X, N = {len(long)}", lambda: ntt.multiply(long, x, q), moved)


def exercise(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    size = Size.of(overlay.parameters)
    for degree, bits in ((256, size.word_bits), (512, 14)):
        (q,) = pick_primes(degree, [bits], size).primes
        a, b = rng.integers(q, size=(2, 3 if degree == 256 else 1, degree))
        a[:, ::5], b[:, ::3] = q - 1, q - 1
        ntt, x, y = overlay.ntt, a[0].astype(object), b[0].astype(object)
        expect_equal("a transform and its inverse", ntt.inverse(ntt.forward(a, q), q), a)
        product = oracles.negacyclic_product(x, y, q)
        expect_equal("a product", ntt.multiply(a[0], b[0], q).tolist(), product)
        expect_equal("a pointwise product", ntt.pointwise_multiply(a[0], b[0], q), x * y % q)
        expect_equal("a sum", ntt.add(a[0], b[0], q), (x + y) % q)

    matrix, vector = rng.integers(q, size=(2, 2, 256)), rng.integers(q, size=(2, 256))
    sums = (matrix.astype(object) * vector).sum(axis=1) % q
    expect_equal("a matrix times a vector", overlay.ntt.matvec(matrix, vector, q), sums)
    a, b = rng.integers(kem.PRIME, size=(2, kem.DEGREE))
    product = oracles.negacyclic_product(a.tolist(), b.tolist(), kem.PRIME)
    expect_equal("ML-KEM's product", overlay.ntt.multiply(a, b, kem.PRIME).tolist(), product)

    expect_fault(overlay, Transform(log_degree=6, polynomial=0, modulus=q), "bad_command")
    transfer = {"source": 0, "destination": 0, "source_local": 1, "destination_local": 1}
    sweep = Sweep(**transfer, row_bytes=64, polynomial=0, modulus=q + 2, fill_modulus=q)
    expect_fault(overlay, sweep, "bad_command")
    if full:
        (q,) = pick_primes(size.max_degree, [size.word_bits], size).primes
        overlay.ntt.forward(rng.integers(q, size=size.max_degree), q)


def _operands(overlay: Overlay, dice: Dice) -> tuple[int, NDArray[np.object_], NDArray[np.object_]]:
    """A prime, and two batches of Python integers below it."""
    size = Size.of(overlay.parameters)
    degree, batch = dice.pick(((256, 1), (256, 1), (256, 1), (256, 2), (256, 3), (512, 1)))
    bits = dice.pick((size.word_bits, dice.number(16, size.word_bits)))
    (q,) = pick_primes(degree, [bits], size).primes
    a, b = (dice.secret_numbers(0, q - 1, batch, degree).astype(object) for _ in range(2))
    return q, a, b


def _answer(overlay: Overlay, name: str, q: int, expected: object, *operands: object) -> Answer:
    arrays = [np.array(operand, np.uint64) for operand in operands]
    call = partial(getattr(overlay.ntt, name), *arrays, q)
    return Answer(f"{name} of {arrays[0].shape} modulo {q}", call, np.array(expected, np.uint64))


def transform(overlay: Overlay, dice: Dice) -> Answer:
    q, a, _ = _operands(overlay, dice)
    transformed = [oracles.ntt(row, q) for row in a]
    if dice.flip():
        return _answer(overlay, "inverse", q, a, transformed)
    return _answer(overlay, "forward", q, transformed, a)


def multiply(overlay: Overlay, dice: Dice) -> Answer:
    q, a, b = _operands(overlay, dice)
    if a.shape[-1] == kem.DEGREE and dice.pick((False, False, True)):
        q, a, b = kem.PRIME, a % kem.PRIME, b % kem.PRIME
    products = [oracles.negacyclic_product(*pair, q) for pair in zip(a, b, strict=True)]
    return _answer(overlay, "multiply", q, products, a, b)


def pointwise(overlay: Overlay, dice: Dice) -> Answer:
    q, a, b = _operands(overlay, dice)
    name, result = dice.pick((("pointwise_multiply", a * b), ("add", a + b)))
    return _answer(overlay, name, q, result % q, a, b)


def matvec(overlay: Overlay, dice: Dice) -> Answer:
    q, v, _ = _operands(overlay, dice)
    a = dice.secret_numbers(0, q - 1, dice.number(1, 3), *v.shape).astype(object)
    return _answer(overlay, "matvec", q, (a * v).sum(axis=1) % q, a, v)


CHECKS = Checks(
    answers=answers, exercise=exercise, trials=(transform, transform, multiply, pointwise, matvec)
)
