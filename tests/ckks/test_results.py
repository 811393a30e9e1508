"""Decryption refuses nonsense, takes all that SEAL computes rightly, and covers its noise."""

import dataclasses

import numpy as np
import pytest
from scipy import stats

seal = pytest.importorskip("seal", reason="seal-python is not installed")

SLOTS = 4096
WAVE = np.random.default_rng(0).uniform(-1, 1, SLOTS)
SPIRAL = WAVE + 1j * WAVE[::-1]
SPIKE = np.eye(1, SLOTS, 5)[0]
LAST_LEVEL = 2.0**19  # a constant of this size is half of the first prime, at a scale of 2^40


class Server:
    """SEAL, with the manual's parameters."""

    def __init__(self, client):
        ctx, parameters = client.ctx, seal.EncryptionParameters(seal.scheme_type.ckks)
        parameters.load_bytes(ctx.to_seal(compress=False))
        self.client, self.context = client, seal.SEALContext(parameters)
        self.evaluator, self.encoder = seal.Evaluator(self.context), seal.CKKSEncoder(self.context)
        self.relin = self.context.from_relin_str(
            ctx.relin_keys(client.secret).to_seal(compress=False)
        )
        self.galois = self.context.from_galois_str(
            ctx.galois_keys(client.secret, [1]).to_seal(compress=False)
        )

    def answer(self, values, steps):
        ctx = self.client.ctx
        x = self.context.from_cipher_str(
            ctx.encrypt(self.client.public, values).to_seal(compress=False)
        )
        for step in steps.split():
            x = getattr(self, step)(x)
        return ctx.ciphertext_from_seal(x.to_string())

    def square(self, x):
        return self.evaluator.square(x)

    def relinearise(self, x):
        return self.evaluator.relinearize(x, self.relin)

    def rescale(self, x):
        return self.evaluator.rescale_to_next(x)

    def drop(self, x):
        return self.evaluator.mod_switch_to_next(x)

    def rotate(self, x):
        return self.evaluator.rotate_vector(x, 1, self.galois)

    def times_100(self, x):
        return self.evaluator.add_many([x] * 100)

    def times_million(self, x):
        return self.evaluator.multiply_plain(x, self.encoder.encode(1e6, 2.0**40))


@pytest.fixture
def server(make_client):
    client = make_client("ckks")
    if not hasattr(client, "server"):
        client.server = Server(client)
    return client.server


def rms(values):
    return np.sqrt(np.mean(np.abs(values) ** 2))


PRODUCT = "square relinearise rescale "
RESULTS = {
    "unchanged": (WAVE, "", WAVE),
    "zero": (0 * WAVE, "", 0 * WAVE),
    "complex": (SPIRAL, "", SPIRAL),
    "nearly real": (1 + 1e-3j * WAVE, "", 1 + 1e-3j * WAVE),
    "a sum": (WAVE, "times_100", 100 * WAVE),
    "rotated": (WAVE, "rotate", np.roll(WAVE, -1)),
    "three polynomials": (WAVE, "square", WAVE**2),
    "not rescaled": (WAVE, "square relinearise", WAVE**2),
    "complex, not rescaled": (SPIRAL, "square relinearise", SPIRAL**2),
    "a product, rotated": (WAVE, PRODUCT + "rotate", np.roll(WAVE**2, -1)),
    "a complex product": (SPIRAL, PRODUCT, SPIRAL**2),
    "a large product": (1e4 * WAVE, PRODUCT, 1e8 * WAVE**2),
    "one large product": (1e4 * SPIKE, PRODUCT, 1e8 * SPIKE),
    "magnified": (WAVE / 10, "times_million rescale", 1e5 * WAVE),
    "the last level": (20 * WAVE, 2 * PRODUCT, (20 * WAVE) ** 4),
}


@pytest.mark.slow
@pytest.mark.parametrize(("values", "steps", "expected"), RESULTS.values(), ids=RESULTS)
def test_a_result_keeps_its_values_under_noise_well_above_its_own(server, values, steps, expected):
    ctx, secret, answer = server.client.ctx, server.client.secret, server.answer(values, steps)
    exact, covered = ctx.decrypt(secret, answer, exact=True), ctx.decrypt(secret, answer)
    assert 8 < rms(covered - exact) / rms(exact - expected) < 1000
    assert np.abs(covered - expected).max() < 1e-4 * max(np.abs(expected).max(), 1)


def test_the_added_noise_is_gaussian_and_new_each_time(client):
    ctx, secret = client.ctx, client.secret
    ciphertext = ctx.encrypt(client.public, client.values, client.scale)
    exact = ctx.decrypt(secret, ciphertext, exact=True)
    assert np.array_equal(exact, ctx.decrypt(secret, ciphertext, exact=True))
    first, second = (ctx.decrypt(secret, ciphertext) - exact for _ in range(2))
    assert rms(first) > 4 * rms(exact - client.values)
    parts = np.array([first.real, first.imag, second.real, second.imag])
    assert stats.kstest(parts.ravel() / parts.std(), "norm").pvalue > 1e-9
    assert np.abs(np.corrcoef(parts) - np.eye(4)).max() < 7 / np.sqrt(ctx.slots)


def test_only_exact_values_encode_to_the_decrypted_polynomial(make_client):
    client = make_client("ckks")
    ctx, secret, ntt = client.ctx, client.secret, client.ol.ntt
    ciphertext, q = ctx.encrypt(client.public, WAVE), ctx.primes[0]
    first, second = ciphertext.residues[:, 0]
    raw = ntt.inverse(ntt.add(first, ntt.pointwise_multiply(second, secret.residues[0], q), q), q)
    for exact, least, most in ((True, 1, 1), (False, 0, 0.002)):
        again = ctx.encode(ctx.decrypt(secret, ciphertext, exact=exact), ciphertext.scale)
        assert least <= np.mean(again[0] == raw) <= most


def test_a_scale_with_few_bits_to_spare_keeps_two_decimals(small):
    values = 500 * WAVE[:2048]
    sent = small.ctx.encrypt(small.public, values, 2**25).to_seal(compress=False)
    found = small.ctx.decrypt(small.secret, small.ctx.ciphertext_from_seal(sent))
    assert np.abs(found.real - values).max() < 0.01


@pytest.mark.parametrize(
    "values",
    [
        np.full(SLOTS, 0.99 * LAST_LEVEL),
        np.full(SLOTS, -0.99j * LAST_LEVEL),
        0.85 * SLOTS * LAST_LEVEL * SPIKE,
        15 * LAST_LEVEL * WAVE,
    ],
    ids=["constant", "imaginary constant", "one slot", "every slot"],
)
def test_large_values_that_fit_the_last_prime_are_taken(server, values):
    found = server.client.ctx.decrypt(server.client.secret, server.answer(values, "drop drop"))
    assert np.abs(found - values).max() < 1e-5 * np.abs(values).max()


@pytest.mark.parametrize(
    ("values", "steps", "message"),
    [
        (178 + 77 * WAVE, 2 * PRODUCT, "overflowed the 60 bits"),
        (1.01 * SLOTS * LAST_LEVEL * SPIKE, "drop drop", "overflowed the 60 bits"),
        (40 * LAST_LEVEL * WAVE, "drop drop", "overflowed the 60 bits"),
        (WAVE, "rescale", r"a scale of 1(\.\d+)? is too small"),
    ],
    ids=["pixels to the fourth", "one slot, barely", "every slot, barely", "rescaled too often"],
)
@pytest.mark.parametrize("exact", [False, True])
def test_a_result_that_the_server_spoilt_is_refused(server, values, steps, message, exact):
    answer = server.answer(values, steps)
    with pytest.raises(ValueError, match=message):
        server.client.ctx.decrypt(server.client.secret, answer, exact=exact)


@pytest.mark.parametrize(("degree", "sizes"), [(256, [30]), (1024, [27]), (4096, [30, 30, 30, 19])])
def test_a_wrong_key_and_a_changed_residue_are_refused(overlay, degree, sizes):
    ctx = overlay("ckks30").ckks.context(degree, sizes, allow_insecure=degree < 1024)
    (secret, public), (other, _) = ctx.keygen(), ctx.keygen()
    ciphertext = ctx.encrypt(public, [1.5], 2**22)
    residues = ciphertext.residues.copy()
    residues[0, 0, 7] = (int(residues[0, 0, 7]) + 1) % ctx.primes[0]
    changed = dataclasses.replace(ciphertext, content=residues)
    for key, given in ((other, ciphertext), (secret, changed)):
        with pytest.raises(ValueError, match="secret key is not its own, it is damaged"):
            ctx.decrypt(key, given)


def test_a_scale_that_the_noise_drowns_is_refused_unless_the_values_are_large(small):
    ctx, before = small.ctx, small.ol.device.cycle
    for encrypt in (
        lambda: ctx.encrypt(small.public, [1, 2, 3], 40),
        lambda: ctx.encrypt(small.public, [1, 2, 3], 40, precise=True),
        lambda: ctx.encrypt(small.secret, [100, 200, 300], 40),
        lambda: ctx.encrypt_many(small.public, [[1e12], [1]], 40),
    ):
        with pytest.raises(ValueError, match=r"scale of 40 is too small.*such as 2\*\*40"):
            encrypt()
    assert small.ol.device.cycle == before
    found = ctx.decrypt(small.secret, ctx.encrypt(small.public, [1e12], 40))
    assert found[0] == pytest.approx(1e12)


def test_rotation_keys_that_would_drown_the_values_are_refused(overlay):
    ctx = overlay("ckks").ckks.context(4096, [60, 25])
    secret, _ = ctx.keygen()
    with pytest.raises(ValueError, match=r"last prime of 25 bits.*at least 2\*\*53"):
        ctx.galois_keys(secret, [1])
    parameters = seal.EncryptionParameters(seal.scheme_type.ckks)
    parameters.load_bytes(ctx.to_seal(compress=False))
    context = seal.SEALContext(parameters)
    keys = context.from_galois_str(
        ctx.galois_keys(secret, [1], scale=2**56).to_seal(compress=False)
    )
    errors = []
    for scale in (2**40, 2**56):
        sent = context.from_cipher_str(ctx.encrypt(secret, [0, 1], scale).to_seal(compress=False))
        answer = seal.Evaluator(context).rotate_vector(sent, 1, keys).to_string()
        found = ctx.decrypt(secret, ctx.ciphertext_from_seal(answer), exact=True)
        errors.append(rms(found - np.eye(1, 2048)[0]))
    assert errors[0] > 10 and errors[1] < 0.05
