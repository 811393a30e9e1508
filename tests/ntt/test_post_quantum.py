"""ML-KEM built from the driver's calls, against NIST's known answers; matrices; signs and axes."""

import itertools

import cryptography_vectors
import numpy as np
import pytest

from fulgurite import tax
from fulgurite.verify import oracles

KEM, DSA = 3329, 8380417
RANK = 3  # of ML-KEM-768


@pytest.fixture(params=["ckks30", "ckks"])
def ol(request, overlay):
    return overlay(request.param)


def unpack(data, bits):
    stream = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return stream.reshape(-1, 256, bits) @ (1 << np.arange(bits))


def pack(numbers, bits):
    stream = numbers.astype(np.int64)[..., None] >> np.arange(bits) & 1
    return np.packbits(stream.astype(np.uint8), bitorder="little").tobytes()


def compress(residues, bits):
    return pack(((residues.astype(np.int64) << bits) + KEM // 2) // KEM, bits)


def decompress(data, bits):
    return unpack(data, bits) * KEM + (1 << bits - 1) >> bits


class MlKem768:
    """FIPS 203's algorithms 13 to 18, with all hashes and products on the overlay."""

    def __init__(self, ol):
        self.ntt, self.keccak = ol.ntt, ol.keccak

    def matrix(self, rho):
        seeds = [rho + bytes([column, row]) for row in range(RANK) for column in range(RANK)]
        draws = (unpack(data, 12).ravel() for data in self.keccak.shake_many(seeds, 768))
        return np.array([each[each < KEM][:256] for each in draws]).reshape(RANK, RANK, 256)

    def noise(self, seed, count):
        data = b"".join(self.keccak.shake_many([seed + bytes([n]) for n in range(count)], 128, 256))
        coins = unpack(data, 4)[..., None] >> np.arange(4) & 1
        return coins @ [1, 1, -1, -1]

    def keygen(self, d, z):
        seeds = self.keccak.sha3(d + bytes([RANK]), 512)
        s, e = self.ntt.forward(self.noise(seeds[32:], 2 * RANK).reshape(2, RANK, 256), KEM)
        t = self.ntt.add(self.ntt.matvec(self.matrix(seeds[:32]), s, KEM), e, KEM)
        public = pack(t, 12) + seeds[:32]
        return public, pack(s, 12) + public + self.keccak.sha3(public) + z

    def encrypt(self, public, message, seed):
        y, errors = np.split(self.noise(seed, 2 * RANK + 1), [RANK])
        errors[RANK] += decompress(message, 1)[0]
        rows = np.vstack([self.matrix(public[-32:]).swapaxes(0, 1), [unpack(public[:-32], 12)]])
        products = self.ntt.matvec(rows, self.ntt.forward(y, KEM), KEM)
        sums = self.ntt.add(self.ntt.inverse(products, KEM), errors, KEM)
        return compress(sums[:RANK], 10) + compress(sums[RANK], 4)

    def encapsulate(self, public, message):
        seeds = self.keccak.sha3(message + self.keccak.sha3(public), 512)
        return seeds[:32], self.encrypt(public, message, seeds[32:])

    def decapsulate(self, secret, ciphertext):
        s, public = unpack(secret[: 384 * RANK], 12), secret[384 * RANK : -64]
        u, v = decompress(ciphertext[:-128], 10), decompress(ciphertext[-128:], 4)
        product = self.ntt.matvec([-s], self.ntt.forward(u, KEM), KEM)
        message = compress(self.ntt.add(v, self.ntt.inverse(product, KEM), KEM), 1)
        shared, again = self.encapsulate(public, message)
        rejected = self.keccak.shake(secret[-32:] + ciphertext, 32, 256)
        return shared if again == ciphertext else rejected


def known_answers(count):
    with cryptography_vectors.open_vector_file("asymmetric/MLKEM/kat_MLKEM_768.rsp", "r") as file:
        for _ in range(count):
            _, *lines = itertools.islice(file, 11)
            yield {name: bytes.fromhex(value) for name, _, value in map(str.split, lines)}


def test_ml_kem_768_meets_the_known_answers(ol):
    kem = MlKem768(ol)
    for known in known_answers(2):
        assert kem.keygen(known["d"], known["z"]) == (known["pk"], known["sk"])
        assert kem.encapsulate(known["pk"], known["msg"]) == (known["ss"], known["ct"])
        assert kem.decapsulate(known["sk"], known["ct"]) == known["ss"]
        assert kem.decapsulate(known["sk"], known["ct_n"]) == known["ss_n"]


def test_ml_kems_transform_and_products_equal_their_definitions(ol):
    a, b = np.random.default_rng(0).integers(1 - KEM, KEM, size=(2, 19, 256), dtype=np.int16)
    products = ol.ntt.multiply(a, b, KEM)
    transforms = ol.ntt.forward([a, b], KEM)
    pointwise = ol.ntt.pointwise_multiply(*transforms, KEM)
    for row in (0, 18):
        assert transforms[0, row].tolist() == oracles.kem_transform(a[row])
        product = oracles.negacyclic_product((a[row] % KEM).tolist(), (b[row] % KEM).tolist(), KEM)
        assert products[row].tolist() == product
        assert pointwise[row].tolist() == oracles.kem_transform(product)
    assert np.array_equal(ol.ntt.inverse(pointwise, KEM), products)


def test_signed_values_and_any_leading_axes_are_taken(ol):
    a = np.random.default_rng(0).integers(-128, 128, size=(3, 1, 7, 256), dtype=np.int8)
    transformed = ol.ntt.forward(a, DSA)
    assert transformed.shape == a.shape
    assert transformed[2, 0, 6].tolist() == oracles.ntt([int(x) % DSA for x in a[2, 0, 6]], DSA)
    assert np.array_equal(ol.ntt.inverse(transformed, DSA), a.astype(np.int64) % DSA)
    total = a.astype(np.int64) + a[0, 0, :2, None]
    assert np.array_equal(ol.ntt.add(a, a[0, 0, :2, None], DSA), total % DSA)


@pytest.mark.parametrize(
    ("matrix", "vector"),
    [
        ((6, 5, 256), (5, 256)),
        ((1, 1, 256), (1, 256)),
        ((2, 19, 256), (19, 256)),  # more columns than wait on chip
        ((67, 1, 256), (1, 256)),  # more rows than a polynomial holds
        ((2, 1, 2, 3, 512), (3, 3, 512)),
        ((2, 0, 256), (0, 256)),
        ((0, 2, 256), (2, 256)),
    ],
)
def test_matvec_equals_numpys(ol, matrix, vector):
    rng = np.random.default_rng(0)
    a, v = (rng.integers(1 - DSA, DSA, size=shape) for shape in (matrix, vector))
    expected = (a * v[..., None, :, :]).sum(axis=-2) % DSA
    assert np.array_equal(ol.ntt.matvec(a, v, DSA), expected)
    assert ol.last_run.doorbells <= 1


def test_a_matrix_may_outgrow_the_buffers(ol):
    rng = np.random.default_rng(0)
    a, v = rng.integers(KEM, size=(7, 9, 256)), rng.integers(KEM, size=(9, 256))
    expected = ol.ntt.pointwise_multiply(a, v, KEM).sum(axis=1) % KEM
    ol.runner.max_buffer_bytes = 20_000
    assert np.array_equal(ol.ntt.matvec(a, v, KEM), expected)
    assert ol.last_run.doorbells > 1


@pytest.mark.parametrize(
    ("matrix", "vector", "message"),
    [
        ((5, 256), (5, 256), "do not match"),
        ((6, 5, 256), (6, 256), "do not match"),
        ((6, 1, 256), (256,), "do not match"),
        ((2, 6, 5, 256), (3, 5, 256), "do not match"),
        ((1, 4097, 256), (4097, 256), "the limit is 1,048,576"),
    ],
)
def test_matvec_refuses_other_shapes(overlay, matrix, vector, message):
    with pytest.raises(ValueError, match=message):
        overlay("ckks30").ntt.matvec(np.zeros(matrix, np.int8), np.zeros(vector, np.int8), DSA)


def test_a_repeated_matvec_builds_no_commands_and_leaves_nothing_in_ddr(overlay):
    ol, rng = overlay("ckks30"), np.random.default_rng(0)
    a, v = rng.integers(DSA, size=(6, 5, 256)), rng.integers(DSA, size=(5, 256))
    split = tax.measure(ol, lambda: ol.ntt.matvec(a, v, DSA), repeats=1)
    assert split.cycles <= 6000
    assert not split.amounts.get("commands built")
    assert not ol.device.ddr_contains(v[0, :8].astype("<u4").tobytes())
