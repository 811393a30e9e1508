"""Encoding and decoding on the overlay, against NumPy's FFT on the host, and where each runs."""

import numpy as np
import pytest

from fulgurite import tax
from fulgurite.design.engines.ntt import Size
from fulgurite.design.overlays import boards_of, configure
from fulgurite.drivers.ckks import Ciphertext, PublicKey, SecretKey, noise, rns
from fulgurite.drivers.ckks.encoding import Encoder

SEED = bytes(range(32))
SIZES = {"ckks": [54, 40, 54], "ckks30": [30, 29, 28, 30]}


@pytest.fixture(params=SIZES)
def ol(request, overlay):
    return overlay(request.param)


def context(ol, degree=256, sizes=None):
    return ol.ckks.context(degree, sizes or SIZES[ol.name], allow_insecure=True)


def encoded(ol, ctx, values, scale):
    """Under a public key of zeros, a message is all that two ciphertexts of one seed differ in."""
    key = PublicKey(ctx.parameters, np.zeros((2, len(ctx.primes), ctx.degree), np.uint64))
    empty = ctx.encrypt(key, ctx.encode([], scale), test_seed=SEED)
    sealed = ctx.encrypt(key, values, scale, test_seed=SEED)
    coded, differences = (
        ol.last_run.coded,
        sealed.residues[0].view("i8") - empty.residues[0].view("i8"),
    )
    assert np.array_equal(sealed.residues[1], empty.residues[1])
    return np.array(list(map(ol.ntt.inverse, differences, sealed.primes))), coded


def decoded(ol, ctx, coefficients, scale, primes=None):
    """Under a secret key of zeros, a ciphertext's first half is its message."""
    primes = primes or ctx.parameters.data_primes
    rows = [np.array([int(c) % q for c in coefficients]) for q in primes]
    first = np.array(list(map(ol.ntt.forward, rows, primes)))
    key = SecretKey(ctx.parameters, np.zeros((len(ctx.primes), ctx.degree), np.uint64))
    slots = ctx.decrypt(
        key, Ciphertext(ctx.parameters, np.stack([first, first]), scale), exact=True
    )
    return slots, Encoder(ctx.degree).decode(np.array(rows, np.uint64), scale, primes)


def random_slots(count, dtype):
    rng = np.random.default_rng(count)
    if np.dtype(dtype).kind in "iu":
        return rng.integers(256, size=count, dtype=np.uint8).view(dtype)
    if np.dtype(dtype).kind == "c":
        return (rng.uniform(-1, 1, count) + 1j * rng.uniform(-1, 1, count)).astype(dtype)
    return rng.uniform(-1, 1, count).astype(dtype)


@pytest.mark.parametrize(
    ("dtype", "scale"),
    [
        (complex, 2.0**45),
        (np.complex64, 1e9),
        (float, 2.0**52),
        (np.float32, 3.0**20),
        (np.uint8, 2**45),
        (np.int8, 2**17),
        (np.int8, 3e9),
    ],
)
def test_coefficients_are_within_one_of_the_hosts(ol, dtype, scale):
    ctx, values = context(ol, 512), random_slots(250, dtype)
    residues, coded = encoded(ol, ctx, values, scale)
    assert coded == {"overlay": 1}
    ours, theirs = (
        rns.from_residues(np.asarray(each), ctx.parameters.data_primes)
        for each in (residues, ctx.encode(values, scale))
    )
    assert np.abs(ours - theirs).max() <= 1
    assert np.mean(ours == theirs) > 0.8


@pytest.mark.parametrize("degree", [1024, 16384])
def test_the_worst_slot_is_under_a_quarter_of_encryptions_error_both_ways(ol, degree):
    ctx, scale = context(ol, degree, SIZES[ol.name][:3] if ol.name == "ckks30" else [60]), 2.0**45
    values, primes = 100 * random_slots(ctx.slots, complex), ctx.parameters.data_primes
    residues, coded = encoded(ol, ctx, values, scale)
    allowed = noise.of_public_key(degree) / scale / 4
    assert np.abs(Encoder(degree).decode(residues, scale, primes) - values).max() < allowed / 10
    ours, theirs = decoded(ol, ctx, rns.from_residues(residues, primes), scale)
    assert np.abs(ours - theirs).max() < allowed / 10
    assert coded == ol.last_run.coded == {"overlay": 1}


@pytest.mark.parametrize(("key", "precise"), [(0, False), (1, False), (1, True)])
def test_the_largest_degree_adds_the_message_afterwards(overlay, key, precise):
    ol = overlay("ckks30")
    ctx, values = context(ol, 16384, [30, 30, 30]), random_slots(8192, np.uint8)
    keys = ctx.keygen(test_seed=SEED)
    sealed = ctx.encrypt(keys[key], values, 2**30, precise=precise)
    assert ol.last_run.coded == {"overlay": 1}
    assert np.abs(ctx.decrypt(keys[0], sealed, exact=True) - values).max() < 1e-3


@pytest.mark.parametrize(
    "sizes", [[30], [24, 30, 30], [20, 20, 20, 20], [30, 30, 30, 30], [60], [40, 50, 60]], ids=str
)
def test_a_coefficient_of_any_size_decodes_as_on_the_host(overlay, sizes):
    """One that the overlay's digits cannot hold must not wrap round into a small one."""
    for ol in map(overlay, SIZES if max(sizes) <= 30 else ["ckks"]):
        ctx, places = context(ol, 256, sizes), set()
        modulus = int(np.prod(np.array(ctx.parameters.data_primes, object)))
        sizes_to_try = [2**bits for bits in range(20, modulus.bit_length() - 2, 4)]
        for size in [*sizes_to_try, *ctx.primes[:-2], modulus * 15 // 32]:
            for sign in (1, -1):
                ours, theirs = decoded(ol, ctx, [sign * size, *range(255)], 2.0**20)
                assert np.abs(ours - theirs).max() < 1e-4 + 1e-14 * size / 2**20
                places |= set(ol.last_run.coded)
        assert places == {"overlay", "host"}


def test_small_coefficients_whose_slots_outgrow_the_fft_go_to_the_host(ol):
    ctx = context(ol)
    for size, place in ((2**44, "overlay"), (2**47, "host"), (2**48, "host"), (2**51, "host")):
        ours, theirs = decoded(ol, ctx, [size] * 256, 2.0**40)
        assert np.abs(ours - theirs).max() < 1e-9
        assert ol.last_run.coded == {place: 1}


def test_the_host_takes_what_the_overlay_cannot_and_the_run_says_so(ol):
    ctx = context(ol)
    secret, _ = ctx.keygen(test_seed=SEED)
    rows = [[1.5, 2], [1e7, 2], np.arange(3, dtype=np.uint8), [1j], ctx.encode([4], 2**40), [5]]
    sealed = ctx.encrypt_many(secret, rows, 2**40)
    assert ol.last_run.coded == {"overlay": 4, "host": 2}
    firsts = [slots[0] for slots in ctx.decrypt_many(secret, sealed, exact=True)]
    assert ol.last_run.coded == {"overlay": 5, "host": 1}
    assert np.allclose(firsts, [1.5, 1e7, 0, 1j, 4, 5], rtol=0, atol=1e-7)


def test_only_the_host_knows_whether_values_near_the_modulus_fit(ol):
    ctx = context(ol, 256, [30])
    secret, _ = ctx.keygen(test_seed=SEED)
    assert np.isclose(ctx.decrypt(secret, ctx.encrypt(secret, [1000], 2**20))[0], 1000, atol=0.1)
    with pytest.raises(ValueError, match="too large"):
        ctx.encrypt(secret, np.full(128, 1000), 2**20)


def test_which_overlays_have_the_encoder():
    for name, expected in (("ckks", True), ("ckks30", True), ("full", False)):
        for board in boards_of(name):
            assert Size.of(configure(name, board).parameters).encodes == expected
    assert not Size.of(configure("ckks30", bfus=8).parameters).encodes


def test_without_the_encoder_the_host_does_both(overlay):
    ol = overlay("ckks30", bfus=1)
    ctx = context(ol)
    secret, _ = ctx.keygen(test_seed=SEED)
    sealed = ctx.encrypt(secret, [1.5], 2**30)
    assert ol.last_run.coded == {"host": 1}
    assert np.isclose(ctx.decrypt(secret, sealed, exact=True)[0], 1.5)
    assert ol.last_run.coded == {"host": 1}


def test_a_repeated_call_builds_no_commands_and_moves_no_plaintext_polynomial(ol):
    ctx, values = context(ol, 1024), random_slots(512, np.uint8)
    secret, public = ctx.keygen(test_seed=SEED)
    sealed = ctx.encrypt(public, values, 2**30)
    word = ol.parameters["word_bits"] // 30 * 4
    encrypting = tax.measure(ol, lambda: ctx.encrypt(public, values, 2**30), repeats=1).amounts
    assert encrypting["copied in"] == word * sealed.residues.size + values.size  # and the key
    decrypting = tax.measure(ol, lambda: ctx.decrypt(secret, sealed), repeats=1).amounts
    assert not encrypting.get("commands built")
    assert not decrypting.get("commands built")
    with ol.device.watch_bus() as bursts:
        ctx.decrypt(secret, sealed)
    assert 0 <= 8 * sum(burst.beats for burst in bursts if burst.write) - 16 * ctx.slots < 256
