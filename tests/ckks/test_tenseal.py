"""TenSEAL both ways, and its build of SEAL, which also compresses and saves seeded objects."""

import struct
import zlib

import numpy as np
import pytest

from fulgurite.benchmarks import ckks_files

tenseal = pytest.importorskip("tenseal", reason="TenSEAL is not installed")
sealapi = pytest.importorskip("tenseal.sealapi")


@pytest.fixture
def saved(tmp_path):
    def save(item):
        item.save(str(tmp_path / "saved"))
        return (tmp_path / "saved").read_bytes()

    return save


def rejecting(degree):
    """Far below a power of two, these primes make the sampler reject a word in 43."""
    primes = [0x0A00_0000_0000_0001 + step * 8192 for step in range(400)]
    moduli = [modulus for modulus in map(sealapi.Modulus, primes) if modulus.is_prime()][:3]
    parameters = sealapi.EncryptionParameters(sealapi.SCHEME_TYPE.CKKS)
    parameters.set_poly_modulus_degree(degree)
    parameters.set_coeff_modulus(moduli)
    return parameters


def test_a_tenseal_vector_decrypts(client, saved):
    ctx, values = client.ctx, client.values.real
    theirs = tenseal.context(tenseal.SCHEME_TYPE.CKKS, ctx.degree, coeff_mod_bit_sizes=client.sizes)
    vector = tenseal.ckks_vector(theirs, values, client.scale) * 3 + 1
    secret = ctx.secret_key_from_seal(saved(theirs.secret_key().data))
    result = ctx.ciphertext_from_seal(saved(vector.ciphertext()[0]))
    ours = ctx.decrypt(secret, result, exact=True).real
    assert np.abs(ours - vector.decrypt()).max() < 0.05 * ctx.degree / result.scale + 1e-12
    assert np.abs(ctx.decrypt(secret, result) - (3 * values + 1)).max() < 0.1


def test_zlib_and_zstd_mean_what_they_do_to_seal(small, saved, tmp_path):
    ctx = small.ctx
    plain = ctx.encrypt(small.public, small.values, small.scale).to_seal(compress=False)
    body = zlib.compress(plain[16:])
    deflated = plain[:5] + struct.pack("<BHQ", 1, 0, 16 + len(body)) + body
    (tmp_path / "deflated").write_bytes(deflated)
    theirs = tenseal.context(tenseal.SCHEME_TYPE.CKKS, ctx.degree, coeff_mod_bit_sizes=small.sizes)
    loaded = sealapi.Ciphertext()
    loaded.load(theirs.seal_context().data, str(tmp_path / "deflated"))
    assert saved(loaded)[5] == 2
    for data in (deflated, saved(loaded)):
        assert ctx.ciphertext_from_seal(data).to_seal(compress=False) == plain


@pytest.mark.parametrize("generator", ["Blake2xbPRNGFactory", "Shake256PRNGFactory"])
def test_seeded_objects_expand_as_in_seal(overlay, saved, generator):
    parameters = rejecting(4096)
    ctx = overlay("ckks").ckks.context_from_seal(saved(parameters), allow_insecure=True)
    parameters.set_random_generator(getattr(sealapi, generator)())
    context = sealapi.SEALContext(parameters, True, sealapi.SEC_LEVEL_TYPE.NONE)

    keys, plain = sealapi.KeyGenerator(context), sealapi.Plaintext()
    sealapi.CKKSEncoder(context).encode([1.5, -2.0], 2.0**40, plain)
    encryptor = sealapi.Encryptor(context, keys.secret_key())
    seeded = saved(encryptor.encrypt_symmetric(plain))
    assert len(seeded) < 1.1 * 2 * 4096 * 8
    secret = ctx.secret_key_from_seal(saved(keys.secret_key()))
    assert ctx.decrypt(secret, ctx.ciphertext_from_seal(seeded))[:2] == pytest.approx([1.5, -2.0])

    # The binding cannot save a seeded public key by that name, but this is the same object.
    public = ctx.public_key_from_seal(
        saved(encryptor.encrypt_zero_symmetric(context.key_parms_id()))
    )
    assert ctx.decrypt(secret, ctx.encrypt(public, [7.0]))[0] == pytest.approx(7.0)


@pytest.mark.parametrize("stalls", [0, 50])
def test_the_overlay_replaces_rejected_words_as_seal_does(overlay, saved, tmp_path, stalls):
    ol, parameters = overlay("ckks"), rejecting(256)
    ctx = ol.ckks.context_from_seal(saved(parameters), allow_insecure=True)
    context = sealapi.SEALContext(parameters, True, sealapi.SEC_LEVEL_TYPE.NONE)
    ol.device.set_memory(stall_percent=stalls)
    secret, public = ctx.keygen(test_seed=bytes(32))
    for key in (secret, public):
        for ours in ctx.encrypt_many(key, [[1.5, -2]] * 2, test_seed=b"1" * 32):
            (tmp_path / "ours").write_bytes(ours.to_seal())
            (theirs := sealapi.Ciphertext()).load(context, str(tmp_path / "ours"))
            expanded = ctx.ciphertext_from_seal(saved(theirs))
            assert ctx.decrypt(secret, expanded)[:2] == pytest.approx([1.5, -2], abs=1e-5)


def test_no_file_is_over_two_percent_larger_than_seals(overlay):
    rows = list(ckks_files.compared(overlay("ckks30"), 4096, [30, 30, 30, 19]))
    assert len(rows) == 7
    assert [(row.work, row.value, row.peer) for row in rows if row.value > row.at_most] == []


def test_a_tenseal_server_computes_on_our_vectors(make_client):
    client = make_client("ckks")
    ctx, secret, public = client.ctx, client.secret, client.public
    keys = ctx.relin_keys(secret), ctx.galois_keys(secret, [1, 2])
    server = tenseal.context_from(ctx.to_tenseal(public, *keys))
    assert (server.is_public(), server.global_scale) == (True, 2**40)
    x, matrix = np.array([1.0, -2.0, 3.0]), np.arange(12.0).reshape(3, 4)

    def answer(vector):
        return ctx.decrypt(secret, ctx.ciphertext_from_tenseal(vector.serialize())).real

    for key in (public, secret):
        vector = tenseal.ckks_vector_from(server, ctx.encrypt(key, x, repeat=True).to_tenseal())
        theirs = tenseal.ckks_vector(server, [4, 5, 6])
        assert answer(vector * theirs + 1) == pytest.approx(x * [4, 5, 6] + 1, abs=1e-3)
        assert answer(vector.dot(vector)) == pytest.approx([14], abs=1e-3)
        assert answer(vector.matmul(matrix)) == pytest.approx(x @ matrix, abs=1e-3)

    padded = tenseal.ckks_vector_from(server, ctx.encrypt(public, x).to_tenseal())
    assert answer(padded.square()) == pytest.approx(np.pad(x * x, (0, ctx.slots - 3)), abs=1e-3)
    with pytest.raises(ValueError, match="shape"):  # and not a wrong product
        padded.matmul(matrix)


def test_tenseals_contexts_and_long_vectors_are_read(small):
    theirs = tenseal.context(tenseal.SCHEME_TYPE.CKKS, 4096, coeff_mod_bit_sizes=small.sizes)
    private, values = theirs.serialize(save_secret_key=True), np.linspace(-1, 1, 2050)
    ctx = small.ol.ckks.context_from_tenseal(private)
    secret, public = ctx.secret_key_from_tenseal(private), ctx.public_key_from_tenseal(private)
    ours = ctx.encrypt(public, [1, 2], 2**30, repeat=True).to_tenseal()
    assert tenseal.ckks_vector_from(theirs, ours).decrypt() == pytest.approx([1, 2], abs=1e-3)
    again = tenseal.context_from(ctx.to_tenseal(public, scale=2**30, secret=secret))
    assert tenseal.ckks_vector_from(again, ours).decrypt() == pytest.approx([1, 2], abs=1e-3)

    long = tenseal.ckks_vector(theirs, values, 2**30).serialize()
    parts = ctx.decrypt_many(secret, ctx.ciphertexts_from_tenseal(long))
    assert np.concatenate(parts) == pytest.approx(values, abs=1e-3)
    for read, data, message in (
        (ctx.ciphertext_from_tenseal, long, "spans 2 ciphertexts"),
        (ctx.ciphertext_from_tenseal, ours[:-20], "truncated"),
        (ctx.ciphertext_from_tenseal, private, "a tensor, a context"),
        (
            ctx.ciphertext_from_tenseal,
            tenseal.ckks_tensor(theirs, [1, 2], 2**30).serialize(),
            "tensor",
        ),
        (ctx.secret_key_from_tenseal, theirs.serialize(), "save_secret_key=True"),
        (ctx.public_key_from_tenseal, theirs.serialize(save_public_key=False), "no public key"),
        (ctx.public_key_from_tenseal, public.to_seal(), "SEAL's own format"),
        (small.ol.ckks.context(4096, [30]).ciphertext_from_tenseal, ours, "other parameters"),
    ):
        with pytest.raises(ValueError, match=message):
            read(data)
