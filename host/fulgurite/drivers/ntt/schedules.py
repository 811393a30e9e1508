"""The commands of each call of the NTT driver.

An operand has the axes (items, polynomials). An item is a group that passes through the engine
together. For ML-KEM a group is all the even coefficients, and then all the odd ones.
"""

from collections.abc import Callable

from ...design.engines.ntt import POLYNOMIALS
from ...layouts.ntt import Addend, Sweep
from .operands import Operand
from .program import Fill, Program, Result

_MOST_REPEATED = 1 << Sweep.FIELDS["other_index"][1]


def for_first(
    program: Program, items: int, schedule: Callable[..., None], q: int, *operands: Operand
) -> None:
    """Runs one of the others on the first items of each operand."""
    schedule(program, q, *(each._replace(shape=(items, each.shape[1])) for each in operands))


def forward(program: Program, q: int, to: Operand, a: Operand) -> None:
    _transform(program, q, to, a, inverse=False)


def inverse(program: Program, q: int, to: Operand, a: Operand) -> None:
    _transform(program, q, to, a, inverse=True)


def _transform(program: Program, q: int, to: Operand, a: Operand, *, inverse: bool) -> None:
    """While one group is transformed, the other is swapped for the next."""
    factor = pow(program.degree, -1, q) if inverse else 1
    items, count = a.shape
    program.tabulate(q)
    for item in range(items + POLYNOMIALS):
        own, done = item % POLYNOMIALS, item - POLYNOMIALS
        result = Result(q, own, factor=factor, to=to.at(done)) if done >= 0 else None
        if item < items:
            program.sweep(a.at(item), result, Fill(q, own), count=count)
            program.transform(q, own, inverse=inverse, count=count)
        elif result:
            program.sweep(None, result, count=count)


def multiply(program: Program, q: int, to: Operand, a: Operand, b: Operand) -> None:
    """The polynomials swap roles each time, so that every load and store is behind a transform."""
    factor, count = pow(program.degree, -1, q) * program.radix, a.shape[1]
    product = None
    program.tabulate(q)
    for item in range(to.shape[0]):
        own = item % POLYNOMIALS
        program.sweep(a.at(item), fill=Fill(q, own), count=count)
        program.transform(q, own, count=count)
        program.sweep(b.at(item), product, Fill(q, 1 - own), count=count)
        program.transform(q, 1 - own, count=count)
        program.sweep(None, Result(q, own), count=count)
        program.transform(q, own, inverse=True, count=count)
        product = Result(q, own, factor=factor, to=to.at(item))
    program.sweep(None, product, count=count)


def add(program: Program, q: int, to: Operand, a: Operand, b: Operand) -> None:
    for item in range(to.shape[0]):
        program.sweep(b.at(item), fill=Fill(q, 0), count=a.shape[1])
        total = Result(q, 0, factor=1, addend=Addend.LINE, to=to.at(item))
        program.sweep(a.at(item), total, count=a.shape[1])


def pointwise(program: Program, q: int, to: Operand, a: Operand, b: Operand) -> None:
    for item in range(to.shape[0]):
        _load_factors(program, q, b.at(item), a.shape[1])
        program.sweep(a.at(item), _sum(q, first=True, to=to.at(item)), count=a.shape[1])


def matvec(program: Program, q: int, to: Operand, a: Operand, v: Operand) -> None:
    """Each matrix lies column by column."""
    for item in range(to.shape[0]):
        _combine_columns(program, q, a.at(item), v.at(item), v.shape[1], to.at(item), to.shape[1])


def _combine_columns(
    program: Program, q: int, a: int, v: int, columns: int, to: int, rows: int
) -> None:
    """A sweep takes a whole column times one element, which waits on chip with its neighbours."""
    held = min(_MOST_REPEATED, program.size.max_degree // program.degree)
    for column in range(columns):
        if column % held == 0:
            elements = v + column * program.polynomial_bytes
            _load_factors(program, q, elements, min(held, columns - column))
        total = _sum(q, first=column == 0, to=to if column == columns - 1 else None)
        source = a + column * rows * program.polynomial_bytes
        program.sweep(source, total, count=rows, repeating=column % held)


def _load_factors(program: Program, q: int, source: int, count: int) -> None:
    program.sweep(source, Result(q, 0, of_source=True, factor=program.radix), count=count)


def _sum(q: int, *, first: bool, to: int | None) -> Result:
    """Of the source times the factors."""
    return Result(q, 1, of_source=True, addend=Addend.ZERO if first else Addend.OWN, to=to)


# ML-KEM's product is (a0 + a1 X)(b0 + b1 X) modulo X^2 - root: (a0 b0 + a1 b1 root, a0 b1 + a1 b0).
# Its second operand comes in thirds: b1, b0, and room for b1 root. So a0 and a1 meet the last two
# thirds for the even half of the result, and the first two for the odd half.


def _times_roots(program: Program, q: int, b: Operand, roots: Operand) -> None:
    third = b.shape[1] // 3
    _load_factors(program, q, roots.at(0), 1)
    for item in range(b.shape[0]):
        product = _sum(q, first=True, to=b.at(item, 2 * third))
        program.sweep(b.at(item), product, count=third, repeating=0)


def kem_pointwise(
    program: Program, q: int, to: Operand, a: Operand, b: Operand, roots: Operand
) -> None:
    _times_roots(program, q, b, roots)
    count = a.shape[1] // 2
    for item in range(to.shape[0]):
        for half in range(2):
            for term in range(2):
                _load_factors(program, q, b.at(item, (1 - half + term) * count), count)
                total = _sum(q, first=term == 0, to=to.at(item, half * count) if term else None)
                program.sweep(a.at(item, term * count), total, count=count)


def kem_multiply(
    program: Program, q: int, to: Operand, a: Operand, b: Operand, roots: Operand
) -> None:
    forward(program, q, a, a)
    forward(program, q, b, b)
    kem_pointwise(program, q, to, a, b, roots)
    inverse(program, q, to, to)


def kem_matvec(
    program: Program, q: int, to: Operand, a: Operand, v: Operand, roots: Operand
) -> None:
    _times_roots(program, q, v, roots)
    columns, rows = v.shape[1] // 3, to.shape[1] // 2
    for item in range(to.shape[0]):
        for half in range(2):
            vector, result = v.at(item, (1 - half) * columns), to.at(item, half * rows)
            _combine_columns(program, q, a.at(item), vector, 2 * columns, result, rows)
