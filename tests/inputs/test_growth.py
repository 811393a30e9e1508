"""At ten times the size, a job takes at most about ten times the calls, memory and cycles."""

import cProfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from fulgurite import Network
from fulgurite.applications.seizures import read_recording
from fulgurite.applications.seizures.recording import within
from fulgurite.cli import main
from fulgurite.drivers.conv.planning import laid_out

from . import samples
from .caps import GIB, capped
from .samples import KEY

MOST_GROWTH = 11.5
LEAST_GROWTH = 2  # of calls: with less, fixed costs would hide any fault


def sectors(load, size):
    ol = load("crypto")
    ol.runner.max_buffer_bytes = 2048
    return ol, partial(ol.aes.xts(KEY).encrypt, bytes(512 * size), 0, 512)


def hashes(load, size):
    ol = load("crypto")
    return ol, partial(ol.keccak.sha3_many, [KEY] * size)


def messages(load, size):
    ol = load("crypto")
    batch = [(nonce.to_bytes(16, "little"), KEY, None) for nonce in range(size)]
    return ol, partial(ol.keccak.aead(KEY[:16]).encrypt_many, batch)


def _planned_anew(ol, *arguments, **options):
    return ol, lambda: (ol.free(), ol.conv.conv2d(*arguments, **options))


def rows(load, size):
    ol, w = load("vision"), np.ones((4, 4, 3, 3), np.int8)
    return _planned_anew(ol, np.ones((4, size, 64), np.int16), w, padding=1, key=KEY)


def filters(load, size):
    ol, w = load("vision"), np.ones((size, 16, 3, 3), np.int8)
    return _planned_anew(ol, np.ones((16, 8, 8), np.int16), w)


def _chain(blocks):
    block = "c{1} = Conv(v{0}, w) s{1} = Add(c{1}, v{0}) v{1} = Relu(s{1}) "
    body = "".join(block.format(at, at + 1) for at in range(blocks))
    w = np.full((2, 2, 1, 1), 0.001, np.float32)
    return samples.saved(samples.model(f"v0 = Relu(x) {body} y = Relu(v{blocks})", w=w))


IMAGES = np.ones((1, 2, 4, 4), np.float32)


def onnx_layers(_, size):
    return None, partial(Network.from_onnx, _chain(size), 16, IMAGES)


def saved_layers(load, size):
    ol = load("vision")
    Network.from_onnx(_chain(size), 16, IMAGES).save("net")
    return ol, lambda: Network.load("net").run(ol, IMAGES)


def images(load, size):
    ol, network = load("vision"), Network.from_onnx(_chain(2), 16, IMAGES)
    ol.runner.max_buffer_bytes = 4096  # within a list, the calls do not grow at all
    return ol, partial(network.run, ol, IMAGES.repeat(size, 0), KEY)


def edf_seconds(_, size):
    Path("a.edf").write_bytes(samples.edf(size, channels=8))
    return None, partial(read_recording, "a.edf")


def csv_rows(_, size):
    lines = (f"{row / 256},{row % 7},{row % 5}\n" for row in range(size))
    Path("a.csv").write_text("time,C3,C4\n" + "".join(lines))
    return None, partial(read_recording, "a.csv")


def transforms(load, size):
    ol = load("ckks")
    ol.runner.max_buffer_bytes = 16384
    return ol, partial(ol.ntt.forward, np.ones((size, 256), np.uint64), 7681)


def rotation_keys(load, size):
    context = load("ckks").ckks.context(256, [20, 20], allow_insecure=True)
    secret, _ = context.keygen()
    return None, lambda: context.galois_keys(secret, range(size)).to_seal()


def ciphertexts(load, size):
    ol = load("ckks")
    context = ol.ckks.context(1024, [27])
    return ol, partial(context.encrypt_many, context.keygen()[1], [[1]] * size, 2**20)


def ciphertext_primes(load, size):
    context = load("ckks").ckks.context(256, [25] * (size + 1), allow_insecure=True)
    saved = context.encrypt(context.keygen()[0], [1], 2**20).to_seal(compress=False)
    packed = samples.seal_forms(saved)

    def work():
        read = map(context.ciphertext_from_seal, packed)
        return [(ciphertext.residues, ciphertext.to_seal()) for ciphertext in read]

    return None, work


def timeline(load, size):
    ol, encrypt_many = messages(load, size)

    def work():
        with ol.trace() as traced:
            encrypt_many()
        traced.save("trace.json")

    return ol, work


# Each takes the loader of overlays and a size. It gives the overlay, if any, and the job.
JOBS = {
    sectors: 16,
    hashes: 40,
    messages: 40,
    rows: 32,
    filters: 32,
    onnx_layers: 10,
    saved_layers: 10,
    images: 16,
    edf_seconds: 600,
    csv_rows: 1000,
    transforms: 16,
    rotation_keys: 2,
    ciphertexts: 16,  # a list takes 64, and its last results are read whole
    ciphertext_primes: 3,
    timeline: 40,
}


def costs(ol, work):
    """No clock is read, so a busy machine changes nothing."""
    work()  # imports, and fills caches
    start = ol.device.cycle if ol else 0
    tracemalloc.start()
    try:
        with cProfile.Profile() as profile:
            work()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    calls = sum(entry.callcount for entry in profile.getstats())
    return {"calls": calls, "bytes": peak} | ({"cycles": ol.device.cycle - start} if ol else {})


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.__name__)
def test_costs_grow_no_faster_than_the_job(overlay, tmp_path, monkeypatch, job):
    monkeypatch.chdir(tmp_path)
    small, large = (costs(*job(overlay, times * JOBS[job])) for times in (1, 10))
    growth = {name: large[name] / small[name] for name in small}
    assert max(growth.values()) <= MOST_GROWTH, growth
    assert growth["calls"] >= LEAST_GROWTH, "the job is too small to show its growth"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["hash in", "xts encrypt in out --key-file key"])
def test_a_file_of_many_chunks_takes_no_more_memory(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("key").write_bytes(KEY)

    def work():
        Path("out").unlink(missing_ok=True)
        assert main(command.split()) == 0

    def costs_of(mebibytes):
        Path("in").write_bytes(bytes(mebibytes << 20))
        return costs(None, work)

    small, large = costs_of(4), costs_of(10)
    assert large["bytes"] < small["bytes"] + (2 << 20)
    assert small["calls"] < large["calls"] < 2.8 * small["calls"]


def test_a_deep_networks_tensors_are_laid_out_without_comparing_all_pairs():
    layers = 10_000
    blocks = {at: (256, range(at, at + 2)) for at in range(layers)}
    assert capped(lambda: laid_out(blocks)[1], GIB, 3) == 2 * 256  # two tensors in turn


def test_times_are_placed_among_spans_without_a_pass_for_each():
    spans = [(4 * at, 4 * at + 2) for at in range(10_000)] + [(1, 3), (9, 5)]
    inside = capped(lambda: within(np.arange(4_000_000.0), spans), GIB, 3)
    assert inside[:8].tolist() == [1, 1, 1, 0, 1, 1, 0, 0] and inside.sum() == 20_001
