"""Whoever watches the clock and the bus's addresses learns nothing of keys or of data."""

from functools import partial

import pytest

from fulgurite import InvalidTag
from fulgurite.verify import random_calls
from fulgurite.verify.answer import Answer
from fulgurite.verify.dice import Dice
from fulgurite.verify.engines import aes, ckks, conv, keccak, ntt, platform, riscv

SECRETS = 4


def single_round(ol, dice):
    turn = dice.pick((ol.aes.encrypt_round, ol.aes.decrypt_round))
    return Answer("", partial(turn, dice.secret_bytes(160), dice.secret_bytes(16)), None)


def forgery(ol, dice):
    """Which bit of the tag is wrong is secret too."""
    cipher = dice.pick((ol.keccak.aead, ol.keccak.isap))(dice.secret_bytes(16))
    sealed = bytearray(cipher.encrypt(bytes(16), dice.secret_bytes(50)))
    sealed[int(dice.secret_numbers(-16, -1, 1)[0])] ^= 1
    return Answer("", partial(pytest.raises, InvalidTag, cipher.decrypt, bytes(16), sealed), None)


def wrong_kmac_tag(ol, dice):
    mac = ol.keccak.mac(dice.secret_bytes(dice.pick((32, 64))))
    tag = bytearray(mac.digest(data := dice.secret_bytes(50)))
    tag[int(dice.secret_numbers(0, 31, 1)[0])] ^= 1
    return Answer("", partial(pytest.raises, InvalidTag, mac.verify, data, tag), None)


def sealed_batch(ol, dice):
    sizes = [(dice.size(0, 60), dice.size(0, 20)) for _ in range(40)]
    messages = [
        (bytes([index]) + dice.secret_bytes(15), *map(dice.secret_bytes, two))
        for index, two in enumerate(sizes)
    ]
    cipher = ol.keccak.aead(dice.secret_bytes(16))

    def there_and_back():
        pairs = zip(messages, cipher.encrypt_many(messages), strict=True)
        cipher.decrypt_many([(nonce, sealed, extra) for (nonce, _, extra), sealed in pairs])

    return Answer("", there_and_back, None)


def batch_and_switching_keys(ol, dice):
    context, seed = ol.ckks.context(256, [30, 30], allow_insecure=True), dice.public.bytes(32)
    secret, public = context.keygen(test_seed=dice.secret_bytes(32))
    values = dice.secret_numbers(-9, 9, 2, 128)

    def make():
        context.encrypt_many(public, values, 2**20, test_seed=seed)
        context.relin_keys(secret, test_seed=seed)
        context.galois_keys(secret, [1], test_seed=seed)

    return Answer("", make, None)


def keygen_from_a_secret_seed(ol, dice):
    context = ol.ckks.context(256, [30, 30], allow_insecure=True)
    return Answer("", partial(context.keygen, test_seed=dice.secret_bytes(32)), None)


def copy_of_a_secret_length(ol, dice):
    return Answer("", partial(ol.dma.copy, bytes(1 + 16 * dice.secret_bytes(1)[0])), None)


HOMES = {
    "crypto": (
        *platform.CHECKS.trials,
        *aes.CHECKS.trials,
        single_round,
        *keccak.CHECKS.trials,
        forgery,
        wrong_kmac_tag,
        sealed_batch,
    ),
    "vision": conv.CHECKS.trials,
    "vision/kv260": conv.CHECKS.trials,
    "ckks30": (
        *ntt.CHECKS.trials,
        *(t for t in ckks.CHECKS.trials if t is not ckks.keygen),
        batch_and_switching_keys,
    ),
    "riscv": riscv.CHECKS.trials,
}
CASES = {
    f"{name}-{trial.__name__}": (name, trial) for name, trials in HOMES.items() for trial in trials
}


def observed(ol, trial, seed, secrets):
    dice = Dice(seed, secrets=secrets)
    ol.runner.pool.clear()  # so that buffers land where they did before
    ol.device.schedule("reset")  # and the driver has as many registers to write
    ol.device.wait(1)
    answer = trial(ol, dice)
    random_calls.shake_memory(ol, dice)
    with ol.device.watch_bus() as bursts:
        answer.call()
    assert bursts
    return ol.last_run.cycles, tuple(bursts)


def views(ol, trial, seed):
    observed(ol, trial, seed, 0)  # the core's first call takes longer
    return {observed(ol, trial, seed, secrets) for secrets in range(SECRETS)}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_cycles_and_addresses_depend_on_no_secret(overlay, effort, case):
    name, trial = CASES[case]
    for seed in range(effort * {"crypto": 3, "vision": 4, "vision/kv260": 2}.get(name, 1)):
        assert len(views(overlay(*name.split("/")), trial, seed)) == 1, f"with the seed {seed}"


@pytest.mark.parametrize("leaky", [copy_of_a_secret_length, keygen_from_a_secret_seed])
def test_the_comparison_sees_a_leak(overlay, leaky):
    """The second is real: the sampler's time shows how many of a seed's draws it rejected."""
    assert len(views(overlay("ckks30"), leaky, 0)) > 1


def test_the_bus_is_seen_as_it_is(overlay):
    ol = overlay("crypto")
    source, target = ol.runner.allocate(256), ol.runner.allocate(256)
    with ol.device.watch_bus() as bursts:
        ol.dma.copy(source, out=target)
    _, *data = bursts
    places = [(b.device_address + at, 16, b is target) for b in (source, target) for at in (0, 128)]
    record = [(ol.runner.record.address + 16 * line, 2, True) for line in range(5)]
    assert [burst[1:] for burst in data] == places + record
    assert data[2].cycle - data[0].cycle > 32, "the memory's latency"
