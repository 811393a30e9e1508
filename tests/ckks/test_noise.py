"""The noise inside real ciphertexts: its source, its distributions, and where it may not go."""

import math

import numpy as np
import pytest
from scipy import stats

import fulgurite
from fulgurite.commands import CommandList
from fulgurite.drivers.call import Call
from fulgurite.drivers.ckks import PublicKey
from fulgurite.drivers.ckks.encoding import Encoder
from fulgurite.drivers.ntt.job import Job
from fulgurite.drivers.ntt.program import MessageWord, Result, transfer
from fulgurite.layouts.ckks import Sample
from fulgurite.layouts.ntt import Sweep, Update
from fulgurite.layouts.platform import KeyKind
from fulgurite.verify.oracles import ckks_noise

SEED = bytes(range(32))
LEVEL = 1e-4


def centred(ol, transformed, q):
    coefficients = ol.ntt.inverse(transformed, q).astype(np.int64)
    return np.where(coefficients > q // 2, coefficients - q, coefficients)


def noise_of(client, **options):
    """Under the made-up key (0, 1000), zeros encrypt to (e0, 1000 u + e1), under each prime."""
    ctx = client.ctx
    key = np.zeros_like(client.public.residues)
    key[1] = 1000
    ciphertext = ctx.encrypt(PublicKey(ctx.parameters, key), [], client.scale, **options)
    halves = [
        centred(client.ol, ciphertext.residues[:, index], q)
        for index, q in enumerate(ciphertext.primes)
    ]
    assert all(np.array_equal(half, halves[0]) for half in halves)
    first, second = halves[0]
    mask = np.rint(second / 1000).astype(np.int64)
    return mask, first, second - 1000 * mask


def looks_ternary(samples):
    counts = [np.sum(samples == value) for value in (-1, 0, 1)]
    return sum(counts) == samples.size and stats.chisquare(counts).pvalue > LEVEL


def looks_binomial(samples):
    edges = [-21.5, *np.arange(-8.5, 9), 21.5]
    counts = np.histogram(samples, edges)[0]
    expected = np.diff(stats.binom.cdf(np.add(edges, 21), 42, 0.5)) * samples.size
    return counts.sum() == samples.size and stats.chisquare(counts, expected).pvalue > LEVEL


def test_the_noise_is_shake128_of_the_seed(client):
    mask, first, second = (row.tolist() for row in noise_of(client, test_seed=SEED))
    assert (mask, first) == ckks_noise(SEED, 0, client.ctx.degree)
    assert second == ckks_noise(SEED, 1, client.ctx.degree)[1]


@pytest.mark.parametrize("sizes", [[20, 30], [30, 25, 14]], ids=str)
@pytest.mark.parametrize("on_chip", [False, True])
def test_precise_encryption_divides_with_exact_rounding(overlay, sizes, on_chip):
    ol = overlay("ckks30")
    ctx = ol.ckks.context(256, sizes, allow_insecure=True)
    (_, public), values = ctx.keygen(test_seed=bytes(32)), np.linspace(-1, 1, 128)
    plaintext = ctx.encode(values, 2**12)
    if on_chip:  # the slots of whole coefficients leave no doubt how to round
        values = Encoder(256).decode(np.asarray(plaintext), 2**12, ctx.parameters.data_primes)
    given = values if on_chip else plaintext
    ciphertext = ctx.encrypt(public, given, 2**12, precise=True, test_seed=SEED)
    assert ol.last_run.coded == {"overlay" if on_chip else "host": 1}

    (mask, first), (_, second) = (ckks_noise(SEED, label, 256) for label in range(2))
    modulus, special = math.prod(ctx.primes), ctx.primes[-1]
    units = [modulus // q * pow(modulus // q, -1, q) for q in ctx.primes]
    for half, error in enumerate((first, second)):
        rows = map(ol.ntt.inverse, public.residues[half], ctx.primes)
        key = sum(row.astype(object) * unit for row, unit in zip(rows, units, strict=True))
        product = np.append(np.convolve(key, np.array(mask, object)), 0)
        divided = ((product[:256] - product[256:] + error) % modulus + special // 2) // special
        for index, q in enumerate(ciphertext.primes):
            message = 0 if half else plaintext[index].astype(object)
            got = ol.ntt.inverse(ciphertext.residues[half, index], q)
            assert got.tolist() == ((divided + message) % q).tolist()


def test_each_of_many_rows_has_its_own_labels_in_kept_lists_too(overlay, monkeypatch):
    monkeypatch.setattr("fulgurite.drivers.ckks.batches.RESIDUES_A_LIST", 2 * 256)
    ol = overlay("ckks30")
    ctx = ol.ckks.context(256, [30], allow_insecure=True)
    key = PublicKey(ctx.parameters, np.zeros((2, 1, 256), np.uint64))  # the halves are the errors
    expected = [ckks_noise(SEED, label, 256)[1] for label in range(14)]
    for count in (5, 5, 7, 5):
        ciphertexts = ctx.encrypt_many(key, [[]] * count, 2**20, test_seed=SEED)
        assert ol.last_run.doorbells == (count + 1) // 2
        halves = np.concatenate([ciphertext.residues[:, 0] for ciphertext in ciphertexts])
        assert centred(ol, halves, ctx.primes[0]).tolist() == expected[: 2 * count]


def test_masks_and_errors_have_their_distributions_and_are_independent(small):
    draws = np.hstack([noise_of(small, test_seed=bytes([index]) * 32) for index in range(8)])
    mask, first, second = draws
    assert looks_ternary(mask)
    assert looks_binomial(first)
    assert looks_binomial(second)
    correlations = np.corrcoef([*draws, *np.roll(draws, 1, axis=1)]) - np.eye(6)
    assert np.abs(correlations).max() < 4.5 / np.sqrt(mask.size)


def test_the_statistics_fail_without_the_noise(small):
    mask, error, _ = noise_of(small, test_seed=SEED)
    assert not any(map(looks_ternary, (0 * mask, np.abs(mask), mask * (error != 0))))
    assert not any(map(looks_binomial, (0 * error, error // 2, error + 1, mask)))


def test_keys_hold_a_ternary_secret_and_fresh_errors(small):
    ol, q = small.ol, small.ctx.primes[-1]
    secret = small.secret.residues[-1]
    assert looks_ternary(centred(ol, secret, q))

    relin = small.ctx.relin_keys(small.secret, test_seed=SEED).residues
    galois = small.ctx.galois_keys(small.secret, [1, 2], test_seed=SEED[::-1]).residues
    pairs = np.array([small.public.residues, *relin, *np.concatenate(galois)])[:, :, -1]
    masked = ol.ntt.pointwise_multiply(pairs[:, 1], secret, q)
    errors = centred(ol, ol.ntt.add(pairs[:, 0], masked, q), q)
    assert all(map(looks_binomial, errors))
    assert len(np.unique(errors, axis=0)) == len(np.unique(pairs[:, 1], axis=0)) == len(pairs)
    assert stats.kstest(pairs[:, 1].ravel() / q, "uniform").pvalue > LEVEL


def test_secret_key_encryption_adds_an_error(small):
    ol, q = small.ol, small.ctx.primes[0]
    first, second = small.ctx.encrypt(small.secret, [], small.scale, test_seed=SEED).residues[:, 0]
    masked = ol.ntt.pointwise_multiply(second, small.secret.residues[0], q)
    assert looks_binomial(centred(ol, ol.ntt.add(first, masked, q), q))


@pytest.mark.parametrize("key", ["public", "secret"])
def test_only_a_test_seed_repeats_a_ciphertext(small, key):
    def encrypt(**options):
        return small.ctx.encrypt(getattr(small, key), [1], small.scale, **options).to_seal()

    assert encrypt() != encrypt()
    assert encrypt(test_seed=SEED) == encrypt(test_seed=SEED)


def on_chip(client):
    """Whether the scratchpad, a polynomial or the message holds anything."""
    q, drawn = client.ctx.primes[0], any(client.ol.dma.read_scratchpad())

    def read_all(program, to):
        for index in range(2):
            program.sweep(None, Result(q, index, factor=1, to=to.at(index)))
            program.sweep(MessageWord(index), Result(q, 1, True, 1, to=to.at(2 + index)))

    with client.ol.runner.call() as call:
        job = Job(call, client.ctx.degree)
        job.run(read_all, held := job.room(4))
        return drawn or held.read().any()


def leave_a_polynomial(client):
    ol, q = client.ol, client.ctx.primes[0]
    fields = transfer(None, None, 1024) | {"modulus": q, "fill_modulus": q, "unit_value": 1}
    commands = CommandList()
    commands.add(Sweep(**fields, polynomial=0, update=Update.FILL, fills_unit=True))
    with ol.runner.call() as call:
        call.run(commands)


def test_nothing_is_left_on_chip(client):
    ol, ctx = client.ol, client.ctx
    ol.wipe()
    leave_a_polynomial(client)
    assert on_chip(client)
    ol.ntt.forward(np.arange(ctx.degree), ctx.primes[0])
    assert not on_chip(client)
    ciphertext = ctx.encrypt(client.public, client.values, client.scale)
    assert not on_chip(client)
    ctx.decrypt(client.secret, ciphertext)
    assert not on_chip(client)

    ol.device.inject_fault("write", skip=20)
    with pytest.raises(fulgurite.HardwareError):
        ctx.encrypt(client.public, client.values, client.scale)
    ol.device.inject_fault(None)
    assert not on_chip(client)


@pytest.mark.parametrize(("precise", "remainders"), [(False, 0), (True, 2)])
def test_encryption_is_one_list_that_writes_no_noise_to_ddr(
    small, monkeypatch, precise, remainders
):
    written, add = [], CommandList.add

    def spy(self, command, after=()):
        if not getattr(command, "destination_local", True):
            written.append(command.rows * command.row_bytes)
        return add(self, command, after)

    monkeypatch.setattr(CommandList, "add", spy)
    small.ol.runner.pool.clear()  # of its plans
    ciphertext = small.ctx.encrypt(
        small.public, small.values, small.scale, precise=precise, test_seed=SEED
    )
    assert sum(written) == 4 * (ciphertext.residues.size + remainders * small.ctx.degree)
    assert small.ol.last_run.doorbells == 1
    assert not small.ol.device.ddr_contains(SEED)


def test_decryption_is_one_list_and_takes_the_secret_key_out_of_ddr_again(small, monkeypatch):
    ciphertext = small.ctx.encrypt(small.public, small.values, small.scale)
    key, seen, start = small.secret.residues[0, :8].astype("<u4").tobytes(), [], Call.start

    def searched_first(call, *arguments):
        seen.append(small.ol.device.ddr_contains(key))
        start(call, *arguments)

    monkeypatch.setattr(Call, "start", searched_first)
    small.ctx.decrypt(small.secret, ciphertext)
    assert seen == [True], "the same search finds it while it is in use"
    assert not small.ol.device.ddr_contains(key)


def test_time_depends_on_neither_values_nor_keys(small):
    ctx, cycles = small.ctx, set()
    for (secret, public), values in [(ctx.keygen(), [0j]), (ctx.keygen(), small.values)]:
        ciphertext = ctx.encrypt(public, values, small.scale, test_seed=SEED)
        encrypting = small.ol.last_run.cycles
        ctx.decrypt(secret, ciphertext)
        cycles.add((encrypting, small.ol.last_run.cycles))
    assert len(cycles) == 1


@pytest.mark.parametrize(
    ("kind", "log_degree", "fault"),
    [
        (KeyKind.EMPTY, 8, "bad_key"),
        (KeyKind.AES256, 8, "bad_key"),
        (KeyKind.SEED, 15, "bad_command"),
    ],
)
def test_the_sampler_refuses(small, kind, log_degree, fault):
    with pytest.raises(fulgurite.HardwareError) as caught, small.ol.runner.call() as call:
        commands = CommandList()
        slot = call.load_key(SEED, kind)
        commands.add(Sample(log_degree=log_degree, area=0, key_slot=slot, label=0))
        call.run(commands)
    assert caught.value.fault == fault
