import itertools

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from nist import vectors

from fulgurite.benchmarks.riscv import COUPLINGS, Trial, time_calls
from fulgurite.errors import SimulationError

PLACES = ("apart", "in place", "from DDR", "to DDR")
UNROLLED = {"board": "kv260", "core_aes_stages": 14}
SMALL = {"core_aes_stages": 2, "core_aes_key_bits": 128, "core_couplings": 4, "core_keccak": 0}


def expected(call):
    mode = {"ctr": modes.CTR, "xts": modes.XTS}.get(call.work[:3], lambda _: modes.ECB())
    cipher = Cipher(algorithms.AES(call.key[: call.size]), mode(call.counter))
    half = cipher.decryptor() if call.work.endswith("decrypt") else cipher.encryptor()
    return half.update(call.data) + half.finalize()


def check(calls):
    for call in calls:
        assert call.status == 0, call
        assert call.result == expected(call), call


def random_calls(library, rng, coupling, count, most_bytes):
    def one():
        work = str(rng.choice(["encrypt", "decrypt", "ctr", "xts-encrypt", "xts-decrypt"]))
        size = int(rng.choice([32, 64] if work.startswith("xts") else [16, 24, 32]))
        length = int(rng.integers(16, most_bytes))
        length -= length % 16 if work in ("encrypt", "decrypt") else 0
        offsets = tuple(int(offset) for offset in rng.choice([0, 4, 12, 24, 1, 7], 2))
        secrets = {"key": rng.bytes(64), "counter": rng.bytes(16)}
        place = str(rng.choice(PLACES))
        return library.Call(
            work, coupling, size, rng.bytes(length), **secrets, place=place, offsets=offsets
        )

    return [one() for _ in range(count)]


@pytest.mark.parametrize("coupling", COUPLINGS)
def test_the_examples_of_fips_197(ol, library, coupling):
    plain = bytes.fromhex("00112233445566778899aabbccddeeff")
    known = {
        16: bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a"),
        24: bytes.fromhex("dda97ca4864cdfe06eaf70a0ec0d7191"),
        32: bytes.fromhex("8ea2b7ca516745bfeafc49904b496089"),
    }
    calls = [library.Call("encrypt", coupling, size, plain) for size in known]
    calls += [library.Call("decrypt", coupling, size, data) for size, data in known.items()]
    library(ol).run(calls)
    assert [call.result for call in calls] == [*known.values(), plain, plain, plain]
    assert {call.coupling_used for call in calls} == {coupling}


@pytest.mark.slow
@pytest.mark.parametrize("coupling", COUPLINGS)
def test_every_mode_at_any_place_agrees_with_openssl(ol, library, coupling):
    count, most_bytes = (24, 200) if coupling == "FG_SOFTWARE" else (32, 600)
    rng = np.random.default_rng(COUPLINGS.index(coupling))
    check(library(ol).run(random_calls(library, rng, coupling, count, most_bytes)))


@pytest.mark.slow
@pytest.mark.parametrize("parameters", [{}, SMALL, UNROLLED], ids=["rolled", "two", "unrolled"])
def test_addresses_of_any_word_and_lengths_around_each_limit(overlay, library, parameters):
    rng = np.random.default_rng(0)
    lengths, offsets = (0, 16, 48, 256, 272, 2048, 2064), ((0, 0), (4, 0), (8, 12), (20, 4))
    calls = [
        library.Call(
            *(("encrypt", "decrypt")[i % 2], "FG_DMA", (16, 24, 32)[i % 3], rng.bytes(length)),
            place="in place" if i % 5 == 0 else "apart",
            offsets=offset,
        )
        for i, (offset, length) in enumerate(itertools.product(offsets, lengths))
    ]
    for call in calls if parameters is SMALL else ():
        call.size = 16
    check(library(overlay("riscv", **parameters)).run(calls))
    assert {call.coupling_used for call in calls} == {"FG_DMA"}


@pytest.mark.parametrize("parameters", [{}, SMALL, UNROLLED], ids=["rolled", "two", "unrolled"])
def test_the_coprocessors_own_masks_and_counters_around_each_limit(overlay, library, parameters):
    rng, calls = np.random.default_rng(2), []
    lengths, offsets = (16, 33, 256, 272, 560, 2079, 4144), ((0, 0), (4, 0), (8, 12), (20, 4))
    works = ("xts-decrypt", "ctr", "xts-encrypt")  # CTR turns the direction round
    for i, (length, work) in enumerate(itertools.product(lengths, works)):
        size = (16 if parameters is SMALL or i % 2 else 32) * (1 if work == "ctr" else 2)
        secrets = rng.bytes(length), rng.bytes(64), rng.bytes(16)
        place = "in place" if i % 5 == 0 else "apart"
        calls += [library.Call(work, "FG_DMA", size, *secrets, place=place, offsets=offsets[i % 4])]
    check(library(overlay("riscv", **parameters)).run(calls))
    assert {call.coupling_used for call in calls} == {"FG_DMA"}


def test_published_vectors_of_xts_and_ctr(ol, library, effort):
    """Every 19th of NIST's for XTS, the first of its SP 800-38A for CTR, and RFC 3686's."""
    known = []
    for bits in (128, 256):
        records = vectors(f"XTS/tweak-128hexstr/XTSGenAES{bits}.rsp")
        records = [record for record in records if int(record["dataunitlen"]) % 8 == 0]
        for record in records[:: max(19 // effort, 1)]:
            texts = ("pt", "ct") if record["direction"] == "encrypt" else ("ct", "pt")
            known.append((f"xts-{record['direction']}", *map(record.get, ("key", "i", *texts))))
    for record in (r for bits in (128, 192, 256) for r in vectors(f"CTR/aes-{bits}-ctr.txt")):
        known.append(("ctr", *map(record.get, ("key", "iv", "plaintext", "ciphertext"))))
    key, counter = "2b7e151628aed2a6abf7158809cf4f3c", bytes(range(0xF0, 0x100)).hex()
    plain = "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"
    encrypted = "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff"
    known.append(("ctr", key, counter, plain, encrypted))

    rows = [(work, *map(bytes.fromhex, fields)) for work, *fields in known]
    calls = [library.Call(w, "FG_DMA", len(key), text, key, iv) for w, key, iv, text, _ in rows]
    assert len(calls) >= 85
    assert [call.result for call in library(ol).run(calls)] == [row[-1] for row in rows]


@pytest.mark.parametrize("work", ["encrypt", "decrypt"])
def test_the_benchmark_refuses_to_time_a_wrong_result(ol, monkeypatch, work):
    trials = [Trial(work, "FG_DMA", 128, 32)]
    assert len(time_calls(ol, trials)) == 1
    monkeypatch.setattr("fulgurite.benchmarks.riscv.WORKS", ("", "decrypt", "encrypt"))
    with pytest.raises(SimulationError, match="wrong result"):
        time_calls(ol, trials)


def test_xts_and_ctr_take_at_most_a_cycle_a_byte(ol):
    works = ("CTR", "XTS")
    timed = time_calls(ol, [Trial(work, "FG_DMA", 128, 4096) for work in works])
    assert max(warm for warm, _ in timed) <= 4096


@pytest.mark.parametrize("coupling", ["FG_MMIO", "FG_CFU"])
def test_the_unrolled_core_through_the_other_couplings(overlay, library, coupling):
    calls = random_calls(library, np.random.default_rng(1), coupling, 12, 300)
    check(library(overlay("riscv", **UNROLLED)).run(calls))


def test_what_the_hardware_lacks_runs_in_software(overlay, library):
    calls = [
        library.Call("encrypt", coupling, size, bytes(32))
        for coupling, size in (("FG_DMA", 16), ("FG_DMA", 24), ("FG_CFU", 16), ("FG_MMIO", 16))
    ]
    check(library(overlay("riscv", **SMALL)).run(calls))
    assert [call.coupling_used for call in calls] == ["FG_DMA", *3 * ["FG_SOFTWARE"]]


@pytest.mark.parametrize("coupling", ["FG_CFU", "FG_DMA"])
def test_the_counter_carries_through_all_its_bytes(ol, library, coupling):
    counters = [b"\xff" * 15 + b"\xfe", bytes(12) + b"\xff" * 4, bytes(15) + b"\xfd"]
    calls = [library.Call("ctr", coupling, 16, bytes(70), counter=first) for first in counters]
    for low in (0xFFFFEC, 0xFFFFFFEC, 2**64 - 20, 2**96 - 22):  # within a long turn, and at its end
        calls.append(library.Call("ctr", coupling, 16, bytes(710), counter=low.to_bytes(16, "big")))
    check(library(ol).run(calls))


@pytest.mark.parametrize("coupling", COUPLINGS)
def test_bad_arguments_fail_and_write_nothing(ol, library, coupling):
    bad = [("encrypt", 16, 17), ("decrypt", 16, 8), ("xts-decrypt", 32, 15), ("ctr", 17, 16)]
    bad += [("encrypt", size, 16) for size in (0, 8, 20, 40)] + [("xts-decrypt", 48, 16)]
    calls = [library.Call(work, coupling, size, bytes(length)) for work, size, length in bad]
    calls.append(library.Call("xts-encrypt", coupling, 32, bytes(16), key=bytes(64)))
    good = library.Call("xts-decrypt", coupling, 32, bytes(16))
    library(ol).run([*calls, good])
    for call in calls:
        assert (call.status, call.result) == (-1, b"\xa5" * len(call.data)), call
    check([good])


def test_contexts_may_be_mixed_copied_and_wiped(run_c):
    out = bytearray(64)
    body = """
        static fg_aes a, b;
        static _Alignas(4) uint8_t one[32] = {1}, two[32] = {2}, zeros[16], out[64];
        fg_aes_init(&b, two, 32, FG_MMIO);
        fg_aes_init(&a, one, 16, FG_DMA);
        fg_aes_encrypt(&b, zeros, out, 16);
        fg_aes_encrypt(&a, zeros, out + 16, 16);
        a = b;
        fg_aes_encrypt(&a, zeros, out + 32, 16);
        fg_aes_wipe(&a);
        fg_aes_encrypt(&b, zeros, out + 48, 16);
        memcpy(fg_argument(0).data, out, 64);
        return fg_aes_encrypt(&a, zeros, out, 16) + (fg_aes_init(&a, one, 16, 4) * 10);
    """
    assert run_c(body, out).exit_code == -11
    one, two = (
        Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(bytes(16))
        for key in (b"\1" + bytes(15), b"\2" + bytes(31))
    )
    assert out == two + one + two + two


def test_software_is_a_fair_baseline_and_a_cold_call_is_slower(ol):
    ((warm, cold),) = time_calls(ol, [Trial("encrypt", "FG_SOFTWARE", 128, 256)])
    assert warm / 16 < 2400 and cold > warm
