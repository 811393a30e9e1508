"""Fewer primes, plaintexts, and many ciphertexts in a call."""

import pickle

import numpy as np
import pytest

KINDS = {"public": ("public", False), "precise": ("public", True), "secret": ("secret", False)}
SEED = bytes(range(32))


@pytest.fixture
def tiny(overlay):
    ctx = overlay("ckks30").ckks.context(256, [30, 30, 30, 30], allow_insecure=True)
    return ctx, dict(zip(("secret", "public"), ctx.keygen(), strict=True))


@pytest.mark.parametrize(("key", "precise"), KINDS.values(), ids=KINDS)
@pytest.mark.parametrize("primes", [1, 2, None])
def test_a_batch_spans_lists_and_repeats_no_randomness(tiny, monkeypatch, key, precise, primes):
    monkeypatch.setattr("fulgurite.drivers.ckks.batches.RESIDUES_A_LIST", 4 * 256)
    (ctx, keys), rows = tiny, np.random.default_rng(0).uniform(-1, 1, (5, 128))
    for _ in range(2):  # the second time, from kept lists
        sealed = ctx.encrypt_many(keys[key], rows, 2**26, primes=primes, precise=precise)
        assert {ciphertext.primes for ciphertext in sealed} == {ctx.primes[: primes or 3]}
        assert len({ciphertext.residues[1].tobytes() for ciphertext in sealed}) == 5
        files = [ctx.ciphertext_from_seal(ciphertext.to_seal()) for ciphertext in sealed]
        found = ctx.decrypt_many(keys["secret"], iter(files), exact=True)
        assert np.abs(found - rows).max() < (2e-4 if key == "public" and not precise else 1e-5)


def test_decrypt_many_keeps_the_order_of_mixed_ciphertexts(tiny):
    ctx, keys = tiny
    sealed = [
        ctx.encrypt(keys["public"], [value], 2.0 ** (22 + value), primes=1 + value % 3)
        for value in range(5)
    ]
    found = ctx.decrypt_many(keys["secret"], sealed, exact=True)
    assert [row[0] for row in found] == pytest.approx(range(5), abs=0.01)
    assert not np.array_equal(ctx.decrypt_many(keys["secret"], sealed), found)
    assert ctx.decrypt_many(keys["secret"], []) == []
    for given, message in ((sealed[0], "must be an iterable"), ([b""], "must be a Ciphertext")):
        with pytest.raises(TypeError, match=message):
            ctx.decrypt_many(keys["secret"], given)


@pytest.mark.parametrize(("key", "precise"), KINDS.values(), ids=KINDS)
def test_a_plaintext_encrypts_like_its_values(tiny, key, precise):
    (ctx, keys), values = tiny, [1.5, -2j]
    plain = pickle.loads(pickle.dumps(ctx.encode(values, 2**30, primes=2)))
    sealed = ctx.encrypt(keys[key], plain, precise=precise, test_seed=SEED)
    assert (sealed.scale, sealed.primes) == (2**30, ctx.primes[:2])
    direct = ctx.encrypt(keys[key], values, 2**30, primes=2, precise=precise, test_seed=SEED)
    ours, theirs = ctx.decrypt_many(keys["secret"], [sealed, direct], exact=True)
    assert np.abs(ours - theirs).max() < 2e-7
    assert ours[:2] == pytest.approx(values, abs=1e-4)


def test_what_cannot_be_encrypted_is_named(tiny, small):
    ctx, keys = tiny
    plain = ctx.encode([1], 2**30)
    for values, options, message in (
        (plain, {"scale": 2**40}, "encoded with scale="),
        (plain, {"primes": 2}, "encoded with primes=3"),
        (plain, {"repeat": True}, "cannot be repeated"),
        (plain * 2, {}, "has no scale"),
        (ctx.encode([1], 4), {}, "scale of 4 is too small"),
        (small.ctx.encode([1], 2**30), {}, "other parameters"),
        ([1], {"primes": 0}, "primes must be"),
        ([1], {"primes": 4}, "primes must be"),
        ([1], {"primes": 1}, "below 2\\^29"),
        ([2**30] * 128, {"primes": 2}, "too large"),
    ):
        with pytest.raises(ValueError, match=message):
            ctx.encrypt(keys["public"], values, **options)


@pytest.mark.parametrize(("key", "precise"), KINDS.values(), ids=KINDS)
def test_a_stream_keeps_its_batches_apart_while_its_loop_uses_the_overlay(tiny, key, precise):
    ctx, keys = tiny
    batches = [[[10 * size + row] for row in range(size)] for size in (2, 3, 0, 1, 4, 2)]
    stream, kept = ctx.encrypt_stream(keys[key], batches, 2**30, precise=precise), []
    for rows, sealed in zip(batches, stream, strict=True):
        kept += sealed
        assert (sealed.run.doorbells, sealed.run.cycles > 0) == (bool(rows), bool(rows))
        if len(rows) % 2:
            ctx.decrypt(keys["secret"], sealed[0])
    found = [slots[0] for slots in ctx.decrypt_many(keys["secret"], kept)]
    assert found == pytest.approx([row[0] for rows in batches for row in rows], abs=1e-3)
    assert len({ciphertext.residues[1].tobytes() for ciphertext in kept}) == len(kept)


def test_a_stream_draws_ahead_of_the_overlay_and_leaves_no_secret_when_closed(small):
    ol, drawn = small.ol, []

    def batches():
        while True:
            drawn.append(ol.device.cycle)
            yield [[1]]

    stream = small.ctx.encrypt_stream(small.secret, batches(), small.scale)
    cycles = next(stream).run.cycles
    assert drawn[1] - drawn[0] < cycles / 2 and ol.device.cycle - drawn[1] < 1.5 * cycles
    key = small.secret.residues[0, :8].astype("<u4").tobytes()
    assert ol.device.ddr_contains(key)
    stream.close()
    assert not ol.device.ddr_contains(key)
    assert not any(ol.dma.read_scratchpad())


def test_a_bad_batch_does_not_cost_the_good_one_before_it(tiny):
    ctx, keys = tiny
    stream = ctx.encrypt_stream(keys["public"], [[[7]], [[np.nan]]])
    assert ctx.decrypt(keys["secret"], next(stream)[0])[0] == pytest.approx(7)
    with pytest.raises(ValueError, match="NaN"):
        next(stream)
