"""Arguments, command lists and the host's arithmetic."""

import math
import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fulgurite.commands import CommandList
from fulgurite.drivers.ckks import rns
from fulgurite.drivers.ckks.encoding import Encoder

PRIMES = (1152921504606830593, 12289, 1099511480321, 1073692673, 1152921504606748673)


@pytest.mark.slow
@pytest.mark.parametrize("precise", [False, True])
@pytest.mark.parametrize("size", [{}, {"bfus": 1}, {"board": "kv260", "bfus": 2}], ids=str)
def test_every_size_on_a_slow_bus_makes_the_same_ciphertext(overlay, size, precise):
    def encrypt(ol):
        ctx = ol.ckks.context(512, [30, 20, 25], allow_insecure=True)
        _, public = ctx.keygen(test_seed=bytes(32))
        # The slots of whole coefficients, which the host and every overlay round alike.
        values = Encoder(512).decode(ctx.encode([1], 2**20), 2**20, ctx.parameters.data_primes)
        return ctx.encrypt(public, values, 2**20, precise=precise, test_seed=b"1" * 32).to_seal()

    ol = overlay("ckks30", **size)
    ol.device.set_memory(latency=70, stall_percent=60, seed=2)
    assert encrypt(ol) == encrypt(overlay("ckks"))


def test_precise_encryption_takes_a_little_over_twice_the_cycles(small):
    cycles = []
    for precise in (False, True):
        small.ctx.encrypt(small.public, [1], small.scale, precise=precise)
        cycles.append(small.ol.last_run.cycles)
    assert cycles[1] < 2.2 * cycles[0]


def test_many_rows_share_a_list(overlay):
    ol = overlay("ckks30")
    ctx, rows = ol.ckks.context(256, [30, 25, 20], allow_insecure=True), [[1], [2, -3], []]
    secret, public = ctx.keygen()
    ol.device.set_memory(latency=70, stall_percent=60)
    ciphertexts = ctx.encrypt_many(public, iter(rows), test_seed=bytes(32))
    assert ol.last_run.doorbells == 1
    assert ciphertexts[0].to_seal() == ctx.encrypt(public, [1], test_seed=bytes(32)).to_seal()
    for row, ciphertext in zip(rows, ciphertexts, strict=True):
        assert ctx.decrypt(secret, ciphertext)[:2] == pytest.approx([*row, 0, 0][:2], abs=1e-6)
    assert ctx.encrypt_many(public, []) == []

    before = ol.device.cycle
    for arguments, error, message in (
        ((b"key", rows), TypeError, "must be a PublicKey"),
        ((public, 1), TypeError, "iterable of rows"),
        ((public, [1, 2]), ValueError, "one row"),
        ((public, [[1], [math.nan]]), ValueError, "NaN"),
    ):
        with pytest.raises(error, match=message):
            ctx.encrypt_many(*arguments)
    assert ol.device.cycle == before


def test_a_kept_list_serves_other_keys_and_values_but_not_other_buffers(overlay, monkeypatch):
    ol = overlay("ckks30")
    ctx, held = ol.ckks.context(256, [30, 30], allow_insecure=True), []

    def exchange(value, secret, public):
        for key, precise in ((public, False), (public, True), (secret, False)):
            ciphertext = ctx.encrypt(key, [value], 2**22, precise=precise)
            assert ctx.decrypt(secret, ciphertext)[0] == pytest.approx(value, abs=0.01)

    keys, other_keys = ctx.keygen(), ctx.keygen()
    for value in range(6):
        ol.runner.pool.clear()
        held.append(ol.runner.allocate(5000))  # so the next buffers lie elsewhere
        exchange(value, *keys)

    for _ in range(6):
        ctx.encrypt(keys[1], [8], 2**22)
    with monkeypatch.context() as patch:
        patch.delattr(CommandList, "add")
        ciphertext = ctx.encrypt(other_keys[1], [9], 2**22)
    assert ctx.decrypt(other_keys[0], ciphertext)[0] == pytest.approx(9, abs=0.01)


@given(st.lists(st.floats(-(2.0**200), 2.0**200).map(np.rint), min_size=1, max_size=20))
def test_residues_are_exact_and_come_back(numbers):
    residues = rns.to_residues(np.array(numbers), PRIMES)
    assert residues.tolist() == [[int(number) % q for number in numbers] for q in PRIMES]
    assert rns.from_residues(residues, PRIMES) == pytest.approx(numbers, rel=1e-14, abs=0)


def test_the_sign_changes_at_half_the_modulus():
    half = math.prod(PRIMES) // 2
    residues = np.array([[half % q, (half + 1) % q] for q in PRIMES], np.uint64)
    assert rns.from_residues(residues, PRIMES) == pytest.approx([half, -half])


@pytest.mark.parametrize(
    ("degree", "sizes", "error", "message"),
    [
        (4096, [30, 30, 30, 20], ValueError, "less than 128-bit security"),
        (512, [20], ValueError, "allow_insecure=True"),
        (4096, [40, 20], ValueError, "up to 30 bits, not 40"),
        (4096, [14, 14], ValueError, "too few primes of 14 bits"),
        (4096, [-3], ValueError, "too few primes"),
        (4096, [], ValueError, "1 to 32 primes"),
        (4000, [30], ValueError, "power of two"),
        (32768, [30], ValueError, "power of two"),
        (4096.0, [30], TypeError, "degree must be an integer"),
        (4096, [30.5], TypeError, "size must be an integer"),
        (4096, [True], TypeError, "size must be an integer"),
        (4096, 30, TypeError, "bit_sizes must be a list"),
    ],
)
def test_bad_parameters_are_refused(small, degree, sizes, error, message):
    with pytest.raises(error, match=message):
        small.ol.ckks.context(degree, sizes)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"values": [1, math.nan]}, ValueError, "value 1 is NaN"),
        ({"values": [complex(0, math.inf)]}, ValueError, "value 0 is NaN or infinite"),
        ({"values": 2048 * [2.0**54]}, ValueError, "too large for a scale of 2\\^25"),
        ({"values": 2048 * [1e308]}, ValueError, "too large"),
        ({"values": [10**400]}, ValueError, "too large"),
        ({"values": np.ma.masked_equal([1, -9999], -9999)}, ValueError, "masked"),
        ({"values": [1, None]}, TypeError, "real or complex"),
        ({"values": np.zeros(2049)}, ValueError, "at most 2048"),
        ({"values": np.zeros((2, 2))}, ValueError, "one row"),
        ({"values": ["1"]}, TypeError, "real or complex"),
        ({"scale": 0}, ValueError, "scale must be from 1"),
        ({"scale": math.nan}, ValueError, "scale must be from 1"),
        ({"scale": 2**80}, ValueError, "below 2\\^79"),
        ({"scale": "big"}, TypeError, "real number"),
        ({"test_seed": b"short"}, ValueError, "32 bytes"),
        ({"test_seed": 32}, TypeError, "must be bytes"),
        ({"key": b"key"}, TypeError, "PublicKey or SecretKey"),
    ],
)
def test_bad_arguments_never_reach_the_overlay(small, arguments, error, message):
    before = small.ol.device.cycle
    with pytest.raises(error, match=message):
        small.ctx.encrypt(**{"key": small.public, "values": [1], "scale": small.scale} | arguments)
    assert small.ol.device.cycle == before


def test_the_largest_values_survive(small):
    values = np.full(2048, -(2.0**52))
    ciphertext = small.ctx.encrypt(small.public, values, small.scale)
    assert small.ctx.decrypt(small.secret, ciphertext) == pytest.approx(values)


def test_any_python_number_is_taken(small):
    ctx = small.ctx
    assert np.array_equal(ctx.encode([2**70, Fraction(1, 2)], 4), ctx.encode([2.0**70, 0.5], 4))


def test_objects_stay_with_their_parameters(small):
    other = small.ol.ckks.context(4096, [30])
    secret, public = other.keygen()
    with pytest.raises(ValueError, match="key belongs to other parameters"):
        small.ctx.encrypt(public, [1])
    with pytest.raises(ValueError, match="ciphertext belongs to other parameters"):
        small.ctx.decrypt(small.secret, other.encrypt(public, [1], 2**20))
    with pytest.raises(TypeError, match="must be a SecretKey, not PublicKey"):
        small.ctx.relin_keys(small.public)
    with pytest.raises(ValueError, match="at least two primes"):
        other.relin_keys(secret)
    for steps in ([], [2048]):
        with pytest.raises(ValueError, match="step"):
            small.ctx.galois_keys(small.secret, steps)
    with pytest.raises(TypeError, match="steps must be a list"):
        small.ctx.galois_keys(small.secret, 1)


def test_rotation_keys_are_held_once_while_they_are_made(overlay):
    ctx = overlay("ckks30").ckks.context(256, [30, 30, 30], allow_insecure=True)
    secret, _ = ctx.keygen()
    tracemalloc.start()
    try:
        keys = ctx.galois_keys(secret, range(40))
        assert tracemalloc.get_traced_memory()[1] < keys.residues.nbytes
    finally:
        tracemalloc.stop()


def test_a_key_shows_only_its_parameters(small):
    assert repr(small.secret) == "<SecretKey for degree 4096 with primes of 30, 25, 25, 29 bits>"


def test_only_the_secret_refuses_to_be_pickled(small):
    assert pickle.loads(pickle.dumps(small.public)).to_seal() == small.public.to_seal()
    with pytest.raises(TypeError, match="SecretKey cannot be pickled"):
        pickle.dumps({"keys": (small.secret, small.public)})


def test_a_test_seed_serves_one_call_unless_the_context_is_insecure(small):
    ctx, seed = small.ol.ckks.context(4096, small.sizes), b"s" * 32
    secret, public = ctx.keygen(test_seed=bytes(32))
    first = ctx.encrypt(public, [1], test_seed=seed).to_seal()
    assert ctx.encrypt(public, [1], test_seed=seed).to_seal() == first
    for call in (
        lambda: ctx.encrypt(public, [2], test_seed=seed),
        lambda: ctx.encrypt(public, [1], test_seed=bytes(32)),
        lambda: ctx.encrypt(public, [1], precise=True, test_seed=seed),
        lambda: ctx.encrypt(secret, [1], test_seed=seed),
        lambda: ctx.encrypt_many(public, [[1], [2]], test_seed=seed),
        lambda: ctx.relin_keys(secret, test_seed=seed),
        lambda: ctx.galois_keys(secret, [1], test_seed=seed),
        lambda: ctx.keygen(test_seed=seed),
    ):
        with pytest.raises(ValueError, match=r"served another call.*allow_insecure=True"):
            call()
    insecure = small.ol.ckks.context(4096, small.sizes, allow_insecure=True)
    one, two = (insecure.encrypt(public, [value], test_seed=seed) for value in (1, 2))
    assert np.array_equal(one.residues[1], two.residues[1])
