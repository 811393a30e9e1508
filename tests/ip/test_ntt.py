"""The block `ntt` at other sizes, its rate, and its results against SEAL's."""

import numpy as np
import pytest

from fulgurite.blocks import Ntt
from fulgurite.design.blocks import configure_block
from fulgurite.drivers.ntt.primes import smallest_root
from fulgurite.sim.block import NativeBench
from fulgurite.sim.player import contents, in_beats
from fulgurite.verify import oracles
from fulgurite.verify.blocks import rates_of, run_natively, script_of

SIZES = {
    "60 bits, 1 unit": {"degree": 256, "word_bits": 60, "units": 1},
    "faster than its streams": {"degree": 512, "word_bits": 30, "units": 32},
}


@pytest.mark.slow
@pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)
def test_other_sizes_pass_their_script(size):
    block = configure_block("ntt", **size)
    for seed, stalls in enumerate([(0, 0), (30, 30), (0, 95), (90, 0)]):
        run_natively(block, script_of(block, seed), stalls, seed)
        run_natively(block, rates_of(block)[0].script, stalls, seed)


def test_its_butterflies_are_busy():
    block = configure_block("ntt", degree=4096, units=4)
    rate = rates_of(block)[0]
    assert 85 <= rate.work / run_natively(block, rate.script) <= 100


def test_the_quick_oracle_equals_the_definition():
    a = np.random.default_rng(0).integers(7681, size=256).tolist()
    assert oracles.remainders(a, 7681, smallest_root(7681, 256)) == oracles.ntt(a, 7681)


def test_it_transforms_a_ciphertext_as_seal_does():
    seal = pytest.importorskip("tenseal.sealapi", reason="tenseal is not installed")
    ntt, bench = Ntt(), NativeBench(configure_block("ntt"))
    parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.BFV)
    parameters.set_poly_modulus_degree(ntt.degree)
    parameters.set_coeff_modulus(primes := seal.CoeffModulus.Create(ntt.degree, [30, 30]))
    parameters.set_plain_modulus(257)
    context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.TC128)
    text = seal.Ciphertext(context)
    seal.Encryptor(context, seal.KeyGenerator(context).secret_key()).encrypt_zero_symmetric(text)
    before = np.array([text[i] for i in range(ntt.degree)], ntt.dtype).tobytes()
    seal.Evaluator(context).transform_to_ntt_inplace(text)
    after = np.array([text[i] for i in range(ntt.degree)], ntt.dtype).tobytes()
    assert before != after

    for inverse, sent, expected in ((False, before, after), (True, after, before)):
        ntt.configure(bench, primes[0].value(), inverse=inverse)
        bench.send(in_beats(sent.hex(), bench.in_bytes))
        result = bench.receive()
        assert (contents(result, bench.out_bytes), result.bad) == (expected, False)


@pytest.mark.parametrize(
    ("size", "settings", "complaint"),
    [
        ({"units": 1}, {}, "units must be at least 2"),
        ({"degree": 1000}, {}, "degree must be 256, 512"),
        ({}, {"q": 1152921504606584833}, "q has 60 bits, and this block 30"),
        ({}, {"q": 12289}, "1 modulo 8192"),
        ({}, {"q": 8193}, "must be a prime"),
        ({}, {"q": 65537, "root": 2}, "order 8192"),
        ({}, {"q": 65537, "root": 65537}, "root"),
    ],
)
def test_what_cannot_work_is_refused_before_any_write(size, settings, complaint):
    with pytest.raises(ValueError, match=complaint):
        Ntt(**size).configure(None, **settings)
