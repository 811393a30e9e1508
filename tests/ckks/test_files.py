"""Files that are damaged, foreign or too large."""

import contextlib
import struct
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from fulgurite.drivers.ckks import Ciphertext

TRANSFORMED, TERMS, DEGREE, SCALE, COUNT, RESIDUES = 48, 49, 57, 73, 97, 105  # offsets
COMPRESSORS = {1: zlib.compress, 2: zstandard.compress}


@pytest.fixture
def saved(small):
    if not hasattr(small, "saved"):
        small.saved = small.ctx.encrypt(small.public, small.values, small.scale).to_seal(
            compress=False
        )
    return small.saved


def patched(data, offset, layout, value):
    changed = bytearray(data)
    struct.pack_into(f"<{layout}", changed, offset, value)
    return changed


def framed(data, mode, body):
    return bytes(patched(patched(data[:16], 5, "B", mode), 8, "Q", 16 + len(body)) + body)


def test_objects_come_back_unchanged(small):
    ctx = small.ctx
    for read, data in [
        (ctx.ciphertext_from_seal, ctx.encrypt(small.public, [1], small.scale).to_seal()),
        (ctx.ciphertext_from_seal, ctx.encrypt(small.secret, [1], small.scale).to_seal()),
        (ctx.public_key_from_seal, small.public.to_seal()),
        (ctx.secret_key_from_seal, small.secret.to_seal()),
        (small.ol.ckks.context_from_seal, ctx.to_seal()),
    ]:
        assert read(np.frombuffer(data, np.uint8)).to_seal() == data


def test_a_stored_seeded_ciphertext_decrypts_at_any_scale_that_encrypted_it(small):
    """With fewer primes it looks rescaled, but no server's result is seeded."""
    ctx, secret = small.ctx, small.secret
    stored = ctx.encrypt(secret, [3, -4], 2**13, primes=1).to_seal()
    slots = ctx.decrypt(secret, ctx.ciphertext_from_seal(stored), exact=True)
    assert slots[:2] == pytest.approx([3, -4], abs=0.2)


def test_files_of_commit_c2df34d_open_whole(small):
    files = {path.stem: path.read_bytes() for path in Path(__file__).parent.glob("released/*")}
    ctx = small.ol.ckks.context_from_seal(files["parameters"], allow_insecure=True)
    read = {
        "parameters": ctx,
        "secret": ctx.secret_key_from_seal(files["secret"]),
        "public": ctx.public_key_from_seal(files["public"]),
        "ciphertext": ctx.ciphertext_from_seal(files["ciphertext"]),
    }
    assert {name: item.to_seal(compress=False) for name, item in read.items()} == files
    for ciphertext in (read["ciphertext"], ctx.encrypt(read["public"], [1.5, -2], 2**22)):
        assert ctx.decrypt(read["secret"], ciphertext)[:2] == pytest.approx([1.5, -2], abs=0.01)


@pytest.mark.parametrize(
    ("offset", "layout", "value", "message"),
    [
        (0, "H", 0x4B50, "not in SEAL's format"),
        (3, "B", 5, "from SEAL 5.7"),
        (4, "B", 4, "from SEAL 3.4"),
        (5, "B", 1, "compressed data is damaged"),
        (5, "B", 2, "compressed data is damaged"),
        (5, "B", 3, "compression mode 3"),
        (8, "Q", 2**62, "truncated"),
        (8, "Q", 3, "not in SEAL's format"),
        (16, "Q", 0, "other parameters than degree 4096"),
        (TRANSFORMED, "B", 0, "not in NTT form"),
        (TERMS, "Q", 2**40, "sizes are wrong"),
        (TERMS, "Q", 3, "declares 24,576 residues, not 36,864"),
        (DEGREE, "Q", 2**40, "sizes are wrong"),
        (SCALE, "d", float("nan"), "its scale is nan"),
        (SCALE, "d", 0.0, "its scale is 0"),
        (COUNT, "Q", 2**60, "declares"),
        (RESIDUES + 8 * 4096, "Q", 2**25, "residue is out of range"),
    ],
)
def test_a_damaged_ciphertext_names_its_fault(small, saved, offset, layout, value, message):
    with pytest.raises(ValueError, match=message):
        small.ctx.ciphertext_from_seal(patched(saved, offset, layout, value))


@pytest.mark.parametrize("length", [0, 15, 16, 60, 104, -1])
def test_a_truncated_file_is_refused(small, saved, length):
    files = [saved[:length], framed(saved, 0, saved[16:length])]
    files += [framed(saved, mode, pack(saved[16:])[:length]) for mode, pack in COMPRESSORS.items()]
    for data in files:
        with pytest.raises(ValueError, match="truncated"):
            small.ctx.ciphertext_from_seal(data)


def test_extra_bytes_and_text_are_refused(small, saved):
    with pytest.raises(ValueError, match="2 bytes follow"):
        small.ctx.ciphertext_from_seal(saved + b"\r\n")
    with pytest.raises(TypeError, match="must be bytes"):
        small.ctx.ciphertext_from_seal("ciphertext.bin")


def test_one_kind_is_not_taken_for_another(small, saved):
    ctx = small.ctx
    kinds = {
        ctx.ciphertext_from_seal: saved,
        ctx.public_key_from_seal: small.public.to_seal(),
        ctx.secret_key_from_seal: small.secret.to_seal(),
    }
    for read, own in kinds.items():
        for data in set(kinds.values()) - {own}:
            with pytest.raises(ValueError, match="another kind of object"):
                read(data)


def test_a_scale_that_overflows_the_values_is_an_error(small, saved):
    ciphertext = small.ctx.ciphertext_from_seal(patched(saved, SCALE, "d", 1e-305))
    with pytest.raises(ValueError, match="scale, 1e-305"):
        small.ctx.decrypt(small.secret, ciphertext)


def test_a_key_for_other_parameters_is_refused(small):
    other = small.ol.ckks.context(4096, [30, 30])
    with pytest.raises(ValueError, match="other parameters"):
        other.public_key_from_seal(small.public.to_seal())
    with pytest.raises(ValueError, match="other parameters"):
        other.secret_key_from_seal(small.secret.to_seal())
    with pytest.raises(ValueError, match="other parameters"):  # too large to be unpacked
        small.ol.ckks.context(1024, [27]).public_key_from_seal(small.public.to_seal())


@pytest.mark.parametrize(
    ("offset", "layout", "value", "message"),
    [
        (16, "B", 1, "not for CKKS"),
        (17, "Q", 2**40, "power of two"),
        (17, "Q", 2048, "128-bit security"),
        (25, "Q", 2**40, "more than 32 primes"),
        (49, "Q", 8193, "not prime"),
    ],
)
def test_bad_saved_parameters_are_refused(small, offset, layout, value, message):
    with pytest.raises(ValueError, match=message):
        small.ol.ckks.context_from_seal(
            patched(small.ctx.to_seal(compress=False), offset, layout, value)
        )


@pytest.mark.parametrize("mode", COMPRESSORS)
def test_a_file_that_unpacks_too_far_takes_little_memory(small, saved, mode):
    data = framed(saved, mode, COMPRESSORS[mode](saved[16:] + bytes(64 << 20)))
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="larger than"):
            small.ctx.ciphertext_from_seal(data)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_a_tenseal_vector_cannot_unpack_far_beyond_its_size(small):
    zeros = np.zeros((16, 3, 4096), np.uint64)
    one = Ciphertext(small.ctx.parameters, zeros, 1.0, length=1).to_tenseal()
    sizes, others = one[:2], one[3:]
    assert sizes == b"\n\1" and len(one) < 300
    with pytest.raises(ValueError, match="unpacks to over 67,108,864 bytes"):
        small.ctx.ciphertexts_from_tenseal(b"\nd" + b"\1" * 100 + others * 100)
    with pytest.raises(ValueError, match="over 65,536 fields"):
        small.ctx.ciphertext_from_tenseal(b"\x12\0" * (1 << 24))


@given(offset=st.integers(0, RESIDUES + 16), value=st.integers(0, 255))
def test_any_changed_byte_is_refused_or_harmless(small, saved, offset, value):
    with contextlib.suppress(ValueError):
        read = small.ctx.ciphertext_from_seal(patched(saved, offset, "B", value))
        assert read.residues.shape == (2, 3, 4096)
        assert (read.residues < np.array(read.primes, np.uint64)[:, None]).all()
