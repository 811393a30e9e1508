"""Transforms against their definition, and products against the schoolbook."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fulgurite.benchmarks.ntt import core_cycles
from fulgurite.design.engines.ntt import Size
from fulgurite.drivers.ckks.parameters import pick_primes
from fulgurite.drivers.ntt.primes import is_prime, smallest_root

# Each is a build: the two defaults, and the fewest and most units.
SIZES = {
    "30x16": ("ckks30", "pynq-z2", {}),
    "60x4": ("ckks", "pynq-z2", {}),
    "30x1": ("ckks30", "pynq-z2", {"bfus": 1}),
    "30x2": ("ckks30", "kv260", {"bfus": 2}),
    "60x32": ("ckks", "kv260", {"bfus": 32}),
}


@pytest.fixture(params=SIZES.values(), ids=SIZES)
def ol(request, overlay):
    name, board, parameters = request.param
    return overlay(name, board, **parameters)


def largest_prime(ol, degree):
    size = Size.of(ol.parameters)
    return pick_primes(degree, [size.word_bits], size).primes[0]


def residues(q, *shape, seed=0):
    rng = np.random.default_rng([seed, q])
    extremes = rng.choice([0, 1, q - 1], shape)
    return np.where(rng.random(shape) < 0.2, extremes, rng.integers(q, size=shape))


def value_at(coefficients, point, q):
    value = 0
    for coefficient in reversed(coefficients.tolist()):
        value = (value * point + coefficient) % q
    return value


def schoolbook(a, b, q):
    full = np.append(np.convolve(a.astype(object), b.astype(object)), 0)
    return ((full[: len(a)] - full[len(a) :]) % q).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("degree", [256, 512, 1024, 2048, 4096, 8192, 16384])
def test_forward_evaluates_the_polynomial_and_inverse_undoes_it(ol, degree):
    q = largest_prime(ol, degree)
    a = residues(q, degree)
    transformed = ol.ntt.forward(a, q)
    assert transformed.dtype == np.uint64
    root, bits = smallest_root(q, degree), degree.bit_length() - 1
    places = range(256) if degree == 256 else np.random.default_rng(1).integers(degree, size=12)
    for place in places:
        exponent = 2 * int(f"{place:0{bits}b}"[::-1], 2) + 1
        assert int(transformed[place]) == value_at(a, pow(root, exponent, q), q)
    assert ol.ntt.inverse(transformed, q).tolist() == a.tolist()


def test_the_roots_are_seals():
    known = {1073651713: 43832, 1073668097: 106172, 1073692673: 236231}
    assert {q: smallest_root(q, 4096) for q in known} == known


def test_products_equal_the_schoolbook(ol):
    for degree, q in ((256, largest_prime(ol, 256)), (256, 7681), (512, 12289)):
        a, b = residues(q, 2, 3, degree)
        a[0] = b[0] = q - 1
        expected = [schoolbook(*pair, q) for pair in zip(a, b, strict=True)]
        assert ol.ntt.multiply(a, b, q).tolist() == expected


@pytest.fixture
def by_word(overlay):
    return {30: overlay("ckks30"), 60: overlay("ckks")}


@settings(max_examples=25)
@given(bits=st.integers(13, 60), fraction=st.floats(0, 1), seed=st.integers(0, 2**32))
def test_any_prime_that_fits_works(by_word, bits, fraction, seed):
    ol = by_word[30 if bits <= 30 else 60]
    start = int((1 + fraction) * 2 ** (bits - 1)) // 512 * 512 - 511
    q = next(filter(is_prime, range(max(start, 7681), 0, -512)))
    a, b = residues(q, 2, 256, seed=seed)
    assert ol.ntt.multiply(a, b, q).tolist() == schoolbook(a, b, q)
    wide_a, wide_b = a.astype(object), b.astype(object)
    assert ol.ntt.pointwise_multiply(a, b, q).tolist() == (wide_a * wide_b % q).tolist()
    assert ol.ntt.add(a, b, q).tolist() == ((wide_a + wide_b) % q).tolist()


def test_primality_agrees_with_a_sieve_and_sees_through_pseudoprimes():
    composite = {n * m for n in range(2, 100) for m in range(n, 10_000 // n + 1)}
    assert set(filter(is_prime, range(-5, 10_000))) == set(range(2, 10_000)) - composite
    assert not any(map(is_prime, (3215031751, 341550071728321, 3825123056546413051)))


@pytest.mark.parametrize("inverse", [False, True])
def test_a_large_transform_never_pauses(ol, inverse):
    limit = 4096 * 12 // (2 * ol.parameters["bfus"])
    assert limit < core_cycles(ol, 4096, inverse=inverse) <= limit + 40


def test_a_batch_hides_its_transfers_behind_the_butterflies(overlay):
    ol = overlay("ckks")
    q = largest_prime(ol, 4096)
    batch = residues(q, 8, 4096)
    transformed = ol.ntt.forward(batch, q)
    assert ol.last_run.doorbells == 1
    assert ol.last_run.cycles < ol.last_run.busy["ntt"] + 2.5 * 4096
    assert transformed[7].tolist() == ol.ntt.forward(batch[7], q).tolist()


def test_a_slow_bus_and_small_buffers_change_nothing(ol):
    q = largest_prime(ol, 512)
    a, b = residues(q, 2, 7, 512)
    expected = ol.ntt.forward(a, q), ol.ntt.multiply(a, b[0], q)
    ol.device.set_memory(latency=90, stall_percent=70, seed=3)
    ol.runner.max_buffer_bytes = 3 * 512 * 4
    assert np.array_equal(ol.ntt.forward(a, q), expected[0])
    assert ol.last_run.doorbells > 2
    assert np.array_equal(ol.ntt.multiply(a, b[0], q), expected[1])
