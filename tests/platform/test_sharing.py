"""The full overlay, whose engines share the DMA's cipher ports and the scratchpad."""

import numpy as np
import pytest

import fulgurite
from fulgurite.commands import CommandList
from fulgurite.drivers.call import Call
from fulgurite.layouts.ckks import Sample
from fulgurite.layouts.platform import KeyKind
from fulgurite.verify.cosim import exercise

PRIME = 12289


@pytest.fixture
def ol(overlay):
    return overlay("full", "kv260")


def jobs(draw):
    x, w = draw.integers(-99, 99, (8, 20, 20), np.int16), draw.integers(-8, 8, (8, 8, 3, 3))
    a, data = draw.integers(PRIME, size=1024).astype(np.uint64), draw.bytes(1000)
    return [
        ("crypto", lambda ol: ol.aes.xts(bytes(range(64))).encrypt(data, sector=5)),
        ("ckks", lambda ol: ol.ntt.forward(a, PRIME).tobytes()),
        ("vision", lambda ol: ol.conv.conv2d(x, w, shift=2, key=bytes(range(32))).tobytes()),
        ("ckks", lambda ol: ol.ntt.multiply(a, a, PRIME).tobytes()),
        ("crypto", lambda ol: ol.keccak.sha3(data)),
    ]


@pytest.mark.parametrize("stall_percent", [0, 40])
def test_engines_in_turn_give_what_their_own_overlays_do(ol, overlay, stall_percent):
    ol.device.set_memory(stall_percent=stall_percent)
    for home, job in jobs(np.random.default_rng(stall_percent)):
        assert job(ol) == job(overlay(home))


def test_ckks_round_trips_after_every_other_engine_has_run(ol):
    exercise(ol, 1, full=False)
    ctx = ol.ckks.context(8192, [60, 40, 60])
    secret, public = ctx.keygen()
    values = np.linspace(-1, 1, 4096)
    assert np.allclose(ctx.decrypt(secret, ctx.encrypt(public, values, 2**40)), values, atol=1e-5)


def test_a_list_that_samples_while_it_convolves_is_stopped(ol, monkeypatch):
    add, run, slots = CommandList.add, Call.run, []

    def add_beside(commands, command, after=()):
        if type(command).__name__ == "Convolve":
            add(commands, Sample(key_slot=0, log_degree=13, area=0, label=0), after)
        return add(commands, command, after)

    def run_with_seed(call, *plan):
        slots.append(call.load_key(bytes(32), KeyKind.SEED))
        run(call, *plan)

    monkeypatch.setattr(CommandList, "add", add_beside)
    monkeypatch.setattr(Call, "run", run_with_seed)
    with pytest.raises(fulgurite.HardwareError) as stopped:
        ol.conv.conv2d(np.ones((4, 32, 32), np.int16), np.ones((8, 4, 1, 1), int))
    ol.free()  # of the changed list
    assert (stopped.value.fault, slots) == ("collision", [0])
