"""Unmodified SEAL on the other side, through seal-python."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

seal = pytest.importorskip("seal", reason="seal-python is not installed")

SEED = bytes(range(32))


def server_for(ctx):
    parameters = seal.EncryptionParameters(seal.scheme_type.ckks)
    parameters.load_bytes(ctx.to_seal(compress=False))
    context = seal.SEALContext(parameters)
    assert context.parameters_set()
    return SimpleNamespace(
        context=context, encoder=seal.CKKSEncoder(context), evaluator=seal.Evaluator(context)
    )


def seal_decrypt(server, secret, ciphertext):
    decryptor = seal.Decryptor(
        server.context, server.context.from_secret_str(secret.to_seal(compress=False))
    )
    plain = decryptor.decrypt(server.context.from_cipher_str(ciphertext.to_seal(compress=False)))
    return server.encoder.decode_complex(plain)


def seal_encrypt(server, public, values, scale):
    encryptor = seal.Encryptor(
        server.context, server.context.from_public_str(public.to_seal(compress=False))
    )
    return encryptor.encrypt(server.encoder.encode_complex(values, scale))


def error(found, expected):
    return np.sqrt(np.mean(np.abs(found - expected) ** 2))


@pytest.mark.parametrize(
    ("degree", "sizes"),
    [
        (1024, [27]),
        (4096, [30, 30, 30, 19]),
        (8192, [60, 40, 40, 60]),
        (16384, [60, *6 * [50], 60]),
    ],
)
def test_the_primes_and_the_saved_parameters_are_seals(overlay, degree, sizes):
    parameters = seal.EncryptionParameters(seal.scheme_type.ckks)
    parameters.set_poly_modulus_degree(degree)
    parameters.set_coeff_modulus(primes := seal.CoeffModulus.Create(degree, sizes))
    ckks = overlay("ckks").ckks
    assert ckks.context(degree, sizes).primes == tuple(prime.value() for prime in primes)
    read = ckks.context_from_seal(parameters.to_bytes())
    assert read.parameters == ckks.context(degree, sizes).parameters


@pytest.mark.parametrize(
    ("sizes", "secure"),
    [([30, 30, 30, 19], True), ([30, 30, 30, 20], False), ([30, 30, 16, 17, 17], True)],
)
def test_security_is_judged_as_in_seal(small, sizes, secure):
    parameters = seal.EncryptionParameters(seal.scheme_type.ckks)
    parameters.load_bytes(
        small.ol.ckks.context(4096, sizes, allow_insecure=True).to_seal(compress=False)
    )
    assert seal.SEALContext(parameters).parameters_set() == secure
    with nullcontext() if secure else pytest.raises(ValueError, match="128-bit security"):
        small.ol.ckks.context_from_seal(parameters.to_bytes())


def test_with_one_prime_data_is_not_taken_for_a_key(small, tmp_path):
    ctx = small.ol.ckks.context(1024, [27])
    server, (_, public) = server_for(ctx), ctx.keygen()
    server.encoder.encode(np.ones(4), 2.0**20).save(str(tmp_path / "plain"))
    with pytest.raises(ValueError, match="another kind of object"):
        ctx.secret_key_from_seal((tmp_path / "plain").read_bytes())
    with pytest.raises(ValueError, match="another kind of object"):
        ctx.public_key_from_seal(ctx.encrypt(public, [1], 2**20).to_seal(compress=False))
    keys = seal.KeyGenerator(server.context)
    secret = ctx.secret_key_from_seal(keys.secret_key().to_string())
    public = ctx.public_key_from_seal(keys.create_public_key().to_string())
    assert ctx.decrypt(secret, ctx.encrypt(public, [1], 2**20))[0] == pytest.approx(1, abs=0.1)


def test_a_bfv_key_with_the_same_primes_names_its_scheme_as_a_cause(small):
    parameters = seal.EncryptionParameters(seal.scheme_type.bfv)
    parameters.set_poly_modulus_degree(small.ctx.degree)
    parameters.set_coeff_modulus(seal.CoeffModulus.Create(small.ctx.degree, small.sizes))
    parameters.set_plain_modulus(65537)
    key = seal.KeyGenerator(seal.SEALContext(parameters)).create_public_key()
    with pytest.raises(ValueError, match="a scheme other than CKKS"):
        small.ctx.public_key_from_seal(key.to_string())


def test_encoding_and_transform_give_seals_plaintext(client, tmp_path):
    ctx, path = client.ctx, tmp_path / "plain"
    encoded = ctx.encode(client.values, 2.0**20)
    ours = [client.ol.ntt.forward(row, q) for row, q in zip(encoded, ctx.primes, strict=False)]
    plain = server_for(ctx).encoder.encode_complex(client.values, 2.0**20)
    plain.save(str(path), seal.compr_mode_type.none)
    assert path.read_bytes().endswith(np.array(ours).tobytes())


def test_seal_decrypts_each_kind_and_precise_has_seals_noise(client):
    ctx, server = client.ctx, server_for(client.ctx)

    def noise(key, **options):
        ciphertext = ctx.encrypt(key, client.values, client.scale, test_seed=SEED, **options)
        theirs = seal_decrypt(server, client.secret, ciphertext)
        ours = ctx.decrypt(client.secret, ciphertext, exact=True)
        assert error(ours, theirs) < 16 / client.scale  # the overlay's FFT is in fixed point
        return error(theirs, client.values)

    sealed = seal_encrypt(server, client.public, client.values, client.scale)
    back = ctx.decrypt(client.secret, ctx.ciphertext_from_seal(sealed.to_string()), exact=True)
    seals = error(back, client.values)
    assert seals < ctx.degree / client.scale
    assert noise(client.public, precise=True) == pytest.approx(seals, rel=0.1)
    assert 12 * seals < noise(client.public) < 20 * seals
    assert noise(client.secret) < seals / 2


@pytest.mark.slow
def test_a_server_multiplies_rescales_and_rotates(client):
    ctx, server, x = client.ctx, server_for(client.ctx), client.values
    evaluator, tolerance = server.evaluator, 2**17 / client.scale

    def check(result, expected):
        found = ctx.decrypt(client.secret, ctx.ciphertext_from_seal(result.to_string()), exact=True)
        assert error(found, expected) < tolerance

    ours = ctx.encrypt(client.public, x, client.scale, test_seed=SEED)
    sent = server.context.from_cipher_str(ours.to_seal(compress=False))
    relin = server.context.from_relin_str(ctx.relin_keys(client.secret).to_seal(compress=False))
    galois = server.context.from_galois_str(
        ctx.galois_keys(client.secret, [3, -1, 0]).to_seal(compress=False)
    )

    product = evaluator.multiply(sent, sent)
    assert product.size() == 3
    check(product, x * x)
    check(evaluator.multiply(product, sent), x**3)
    evaluator.relinearize_inplace(product, relin)
    check(evaluator.complex_conjugate(product, galois), (x * x).conj())
    evaluator.rescale_to_next_inplace(product)
    check(product, x * x)
    tolerance *= 8  # switching keys adds noise of its own at the lower scale
    for step in (3, -1):
        check(evaluator.rotate_vector(product, step, galois), np.roll(x * x, -step))
    evaluator.mod_switch_to_next_inplace(product)
    assert product.coeff_modulus_size() == 1
    check(product, x * x)


def test_the_default_galois_keys_give_any_rotation(overlay):
    ctx = overlay("ckks").ckks.context(2048, [24, 30])
    server, (secret, _) = server_for(ctx), ctx.keygen()
    values = np.arange(ctx.slots) % 7
    sent = server.context.from_cipher_str(
        ctx.encrypt(secret, values, 2**18).to_seal(compress=False)
    )
    galois = server.context.from_galois_str(ctx.galois_keys(secret).to_seal(compress=False))
    result = server.evaluator.rotate_vector(sent, -397, galois)
    found = ctx.decrypt(secret, ctx.ciphertext_from_seal(result.to_string()), exact=True)
    assert error(found, np.roll(values, 397)) < 0.05


def test_seals_keys_work_here(client):
    ctx, server = client.ctx, server_for(client.ctx)
    keys = seal.KeyGenerator(server.context)
    secret = ctx.secret_key_from_seal(keys.secret_key().to_string())
    public = ctx.public_key_from_seal(keys.create_public_key().to_string())
    ours = ctx.encrypt(public, client.values, client.scale)
    plain = seal.Decryptor(server.context, keys.secret_key()).decrypt(
        server.context.from_cipher_str(ours.to_seal(compress=False))
    )
    assert error(server.encoder.decode_complex(plain), client.values) < 2**17 / client.scale
    assert error(ctx.decrypt(secret, ours, exact=True), client.values) < 2**17 / client.scale


def test_coefficients_beyond_64_bits_go_both_ways(make_client):
    client = make_client("ckks")
    ctx, server, values = client.ctx, server_for(client.ctx), client.values * 2.0**35
    ours = ctx.encrypt(client.public, values, 2.0**100)
    assert error(seal_decrypt(server, client.secret, ours), values) < 1e-3
    theirs = seal_encrypt(server, client.public, values, 2.0**100).to_string()
    back = ctx.decrypt(client.secret, ctx.ciphertext_from_seal(theirs), exact=True)
    assert error(back, values) < 1e-3


def test_the_largest_degree_and_a_single_prime(overlay):
    for degree, sizes in ((16384, [30, 30, 30]), (1024, [27])):
        ctx = overlay("ckks30").ckks.context(degree, sizes)
        secret, public = ctx.keygen()
        values = np.linspace(-1, 1, ctx.slots)
        scale = 2.0 ** (sum(sizes[:2]) - 4)
        for precise in (False, True):
            ours = ctx.encrypt(public, values, scale, precise=precise)
            assert (
                error(seal_decrypt(server_for(ctx), secret, ours), values)
                < 8 * degree / scale + 1e-13
            )
