"""Negacyclic transforms and products of polynomials modulo a prime."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...design.engines.ntt import Size
from ..checks import integer, unmasked
from ..runner import Runner
from . import kem, schedules
from .job import Job, Schedule
from .operands import Residues
from .primes import check_degree, check_prime

__all__ = ["NttDriver"]

_Integers = NDArray[Any]

_GROUP = 4096  # coefficients: enough to fill the pipeline, and few enough to overlap transfers
_MOST_SWEEPS = 1 << 14  # in a list, roughly
MOST_IN_VECTOR = 1 << 20  # coefficients


class NttDriver:
    """Each call takes integer arrays whose last axis is N, and returns uint64 from 0 to q - 1.

    Values lie between -q and q, and leading axes broadcast. With q = 3329 and N = 256, the
    transform and the products are ML-KEM's, as in FIPS 203.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._size = Size.of(runner.parameters)

    def forward(self, a: ArrayLike, q: int) -> Residues:
        """The transform. Output i is the polynomial at `psi^(2*bitreverse(i) + 1)`, as in SEAL."""
        return self._each(schedules.forward, None, q, a=a)

    def inverse(self, a: ArrayLike, q: int) -> Residues:
        """The coefficients whose `forward` transform is `a`."""
        return self._each(schedules.inverse, None, q, a=a)

    def multiply(self, a: ArrayLike, b: ArrayLike, q: int) -> Residues:
        """The product of polynomials modulo X^N + 1, from coefficients to coefficients."""
        return self._each(schedules.multiply, schedules.kem_multiply, q, a=a, b=b)

    def pointwise_multiply(self, a: ArrayLike, b: ArrayLike, q: int) -> Residues:
        """The product of two transforms: `a * b % q`, or for ML-KEM its `MultiplyNTTs`."""
        return self._each(schedules.pointwise, schedules.kem_pointwise, q, a=a, b=b)

    def add(self, a: ArrayLike, b: ArrayLike, q: int) -> Residues:
        """`(a + b) % q`, element by element."""
        return self._each(schedules.add, None, q, a=a, b=b)

    def matvec(self, a: ArrayLike, v: ArrayLike, q: int) -> Residues:
        """A matrix (..., k, l, N) times a vector (..., l, N), which gives (..., k, N).

        All three are transformed, and each product is that of `pointwise_multiply`.
        """
        q = integer(q, "q")
        matrix, vector = self._checked("a", a, q), self._checked("v", v, q)
        leading = _leading_axes(matrix, vector)
        rows, columns, degree = matrix.shape[-3:]
        if not (rows and columns and math.prod(leading)):
            return np.zeros((*leading, rows, degree), np.uint64)

        # A tall matrix goes as several, each with its own copy of the vector.
        fitting = min(self._size.max_degree // degree, self._fitting(degree) // columns)
        blocks = _grouped(np.broadcast_to(matrix, (*leading, rows, columns, degree)), -3, fitting)
        vectors = np.broadcast_to(vector[..., None, :, :], (*blocks.shape[:-3], columns, degree))
        height = blocks.shape[-3]
        blocks = blocks.reshape(-1, height, columns, degree).swapaxes(1, 2)
        vectors = vectors.reshape(-1, columns, degree)
        if q == kem.PRIME:
            operands = kem.halves(blocks), kem.thirds(vectors), _kem_roots(len(blocks))
            shape = 2, height, degree // 2
            products = kem.joined(self._run(schedules.kem_matvec, q, shape, operands))
        else:
            products = self._run(schedules.matvec, q, (height, degree), (blocks, vectors))
        return products.reshape(*leading, -1, degree)[..., :rows, :]

    def _each(
        self, schedule: Schedule, kem_product: Schedule | None, q: int, **operands: ArrayLike
    ) -> Residues:
        q = integer(q, "q")
        arrays = [self._checked(name, operand, q) for name, operand in operands.items()]
        try:
            arrays = list(np.broadcast_arrays(*arrays))
        except ValueError:
            shapes = " and ".join(str(array.shape) for array in arrays)
            raise ValueError(f"the shapes {shapes} do not match") from None
        shape, degree = arrays[0].shape, arrays[0].shape[-1]
        if not arrays[0].size:
            return np.zeros(shape, np.uint64)

        # ML-KEM's second operand takes half as much again.
        room = self._size.max_degree * 2 // 3 if q == kem.PRIME else self._size.max_degree
        fitting = min(min(_GROUP, room) // degree, self._fitting(degree))
        groups = [_grouped(array.reshape(-1, degree), 0, fitting) for array in arrays]
        if q != kem.PRIME:
            results = self._run(schedule, q, groups[0].shape[1:], groups)
        else:
            split = [kem.halves(group) for group in groups]
            if kem_product:
                split[1:] = kem.thirds(groups[1]), _kem_roots(len(groups[1]))
            results = kem.joined(self._run(kem_product or schedule, q, split[0].shape[1:], split))
        return results.reshape(-1)[: arrays[0].size].reshape(shape)

    def _fitting(self, degree: int) -> int:
        """The polynomials that a buffer may hold."""
        return self._runner.max_buffer_bytes * 8 // (degree * self._size.slot_bits)

    def _run(
        self, schedule: Schedule, q: int, shape: tuple[int, ...], operands: Sequence[_Integers]
    ) -> Residues:
        """Each operand's first axis is the items. One item's result has that shape."""
        results = np.empty((len(operands[0]), *shape), np.uint64)
        degree, arrays = shape[-1], (results, *operands)
        lengths = tuple(array[0].size // degree for array in arrays)
        sweeps = max(lengths) // lengths[0]
        step = max(
            min(self._fitting(degree) // max(lengths), _MOST_SWEEPS // sweeps, len(results)), 1
        )

        with self._runner.call() as call:
            job = Job(call, degree)
            to = job.room(step, lengths[0], secret=True)
            rooms = [job.room(step, length, secret=True, read_back=False) for length in lengths[1:]]
            for first in range(0, len(results), step):
                piece = results[first : first + step]
                for room, operand in zip(rooms, operands, strict=True):
                    room.write(operand[first : first + step])
                job.run(schedules.for_first, len(piece), schedule, q, to, *rooms)
                piece[:] = to.read(len(piece)).reshape(piece.shape)
        return results

    def _checked(self, name: str, operand: ArrayLike, q: int) -> _Integers:
        array = unmasked(operand, name)
        if array.dtype.kind not in "iu":
            raise TypeError(f"{name} must hold integers of at most 64 bits, not {array.dtype}")
        if not array.ndim:
            raise ValueError(f"{name} must have shape (..., N), and not be a single number")
        check_degree(degree := array.shape[-1], self._size)
        if (q, degree) != (kem.PRIME, kem.DEGREE):
            check_prime(q, degree, self._size)
        least, most = int(array.min(initial=0)), int(array.max(initial=0))
        if least <= -q or most >= q:
            raise ValueError(f"{name} has a value outside the range {1 - q} to {q - 1}")
        return array if least >= 0 else np.where(array < 0, array.astype(np.int64) + q, array)


def _leading_axes(matrix: _Integers, vector: _Integers) -> tuple[int, ...]:
    if matrix.ndim >= 3 and matrix.shape[-2:] == vector.shape[-2:]:
        if (size := math.prod(vector.shape[-2:])) > MOST_IN_VECTOR:
            raise ValueError(f"v has {size:,} coefficients, and the limit is {MOST_IN_VECTOR:,}")
        try:
            return tuple(np.broadcast_shapes(matrix.shape[:-3], vector.shape[:-2]))
        except ValueError:
            pass
    raise ValueError(
        f"the shapes {matrix.shape} and {vector.shape} do not match (..., k, l, N) and (..., l, N)"
    )


def _grouped(array: _Integers, axis: int, most: int) -> _Integers:
    """Splits an axis into the fewest equal groups of at most so many. Zeros fill the last."""
    axis, length = axis % array.ndim, array.shape[axis]
    groups = math.ceil(length / max(most, 1))
    each = math.ceil(length / groups)
    if lacking := groups * each - length:
        array = np.pad(array, [(0, lacking if at == axis else 0) for at in range(array.ndim)])
    return array.reshape(*array.shape[:axis], groups, each, *array.shape[axis + 1 :])


def _kem_roots(items: int) -> _Integers:
    return np.broadcast_to(kem.roots(), (items, 1, kem.DEGREE // 2))
