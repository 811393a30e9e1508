"""Encryption and decryption in cycles, beside the host's share of the work and SEAL's time."""

import hashlib
import timeit
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..drivers.ckks import Ciphertext
from ..errors import SimulationError
from ..overlay import Overlay, load
from ..tax.curve import Calls
from ..tax.rivalry import Rivalry, is_installed, require_agreement
from ..verify import Benchmarks, Footprint, Work
from ..verify.measurement import Jobs, Measurement
from .calls import host_share

_SEED = bytes(range(32))
_SCALE = 2.0**25
_BATCH, _REPEATS = 8, 3
# By degree: the most that SEAL allows at 128 bits of security, in primes of up to 30 bits.
_PRIME_BITS = {2048: (27, 27), 4096: (30, 30, 30, 19), 8192: (30,) * 7, 16384: (30,) * 14}


@dataclass(frozen=True)
class _Case:
    overlay: str
    degree: int
    sizes: tuple[int, ...]
    scale: float
    targets: Mapping[str, tuple[int, str]]  # on pynq-z2, each with its peer

    def __str__(self) -> str:
        return f"N = {self.degree}, sizes {', '.join(map(str, self.sizes))}"

    def values(self) -> NDArray[np.float64]:
        return np.random.default_rng(self.degree).uniform(-1, 1, self.degree // 2)


_ENCRYPT, _ENCODED = "encode and encrypt", "encrypt a plaintext"
_DECRYPT = "decrypt and decode at one prime"
_CASES = (
    _Case("ckks30", 4096, (30, 30, 30, 19), 2.0**25, {_ENCODED: (45_000, "")}),
    _Case(
        "ckks",
        8192,
        (54, 54, 54, 54),
        2.0**40,
        {
            _ENCODED: (190_000, ""),
            _ENCRYPT: (230_000, "Aloha-HE 395,000"),
            _DECRYPT: (90_000, "Aloha-HE 169,000"),
        },
    ),
)


def _milliseconds(work: Callable[[], object]) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=50))


def _in_seal(
    degree: int, sizes: tuple[int, ...], values: NDArray[np.float64], scale: float
) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    """Its encoding of the values, and its encryption."""
    import seal

    parameters = seal.EncryptionParameters(seal.scheme_type.ckks)
    parameters.set_poly_modulus_degree(degree)
    parameters.set_coeff_modulus(seal.CoeffModulus.Create(degree, sizes))
    context = seal.SEALContext(parameters)
    encryptor = seal.Encryptor(context, seal.KeyGenerator(context).create_public_key())
    return partial(seal.CKKSEncoder(context).encode, values, scale), encryptor.encrypt


def _seal_time(case: _Case) -> str:
    if not is_installed("seal"):
        return "seal-python is not installed"
    encode, encrypt = _in_seal(case.degree, case.sizes, case.values(), case.scale)
    return (
        f"SEAL on the same host: {_milliseconds(encode):.2f} ms to encode, "
        f"and {_milliseconds(partial(encrypt, encode())):.2f} ms to encrypt"
    )


def _cycles(case: _Case, overlay: Overlay) -> list[Measurement]:
    # The sampler's cycles depend on its seed, so one seed serves every kind of encryption.
    context = overlay.ckks.context(case.degree, case.sizes, allow_insecure=True)
    values, rows = case.values(), []

    def record(work: str) -> None:
        cycles, targets = (
            overlay.last_run.cycles,
            case.targets if overlay.board == "pynq-z2" else {},
        )
        target, peer = targets.get(work, (None, ""))
        if work != _ENCODED and overlay.last_run.coded["host"]:
            work += ", with the host's FFT"
        row = partial(Measurement, f"{work}, {case}", overlay.name, overlay.board)
        rows.append(row(cycles, "cycles", cycles, at_most=target, peer=peer))

    secret, public = context.keygen(test_seed=_SEED)
    encrypt = partial(context.encrypt, values=values, scale=case.scale, test_seed=_SEED[::-1])

    def decrypt(ciphertext: Ciphertext) -> None:
        if np.abs(context.decrypt(secret, ciphertext, exact=True) - values).max() > 0.01:
            raise SimulationError(f"{case}: a ciphertext did not decrypt to its values")

    for work, encryption in {
        _ENCRYPT: partial(encrypt, public),
        f"{_ENCRYPT}, precise": partial(encrypt, public, precise=True),
        f"{_ENCRYPT} with the secret key": partial(encrypt, secret),
        _ENCODED: partial(encrypt, public, values=context.encode(values, case.scale)),
    }.items():
        ciphertext = encryption()
        record(work)
        decrypt(ciphertext)
    record("decrypt and decode")
    decrypt(encrypt(secret, primes=1))
    record(_DECRYPT)
    return rows


def calls() -> Iterator[Measurement]:
    """The host's share of batches, which is little more than copying."""
    for case, target in zip(_CASES, (None, 0.25), strict=True):
        overlay, rows = load(case.overlay, backend="native"), [case.values()] * _BATCH
        context = overlay.ckks.context(case.degree, case.sizes)
        secret, public = context.keygen()
        encrypt = partial(context.encrypt_many, public, rows, case.scale)
        yield host_share(overlay, f"encrypting {_BATCH} rows, {case}", encrypt, target, _REPEATS)
        decrypt = partial(context.decrypt_many, secret, encrypt(primes=1))
        work = f"decrypting {_BATCH} rows at one prime, {case}"
        yield host_share(overlay, work, decrypt, None, _REPEATS)


def _host(case: _Case, cycles: int) -> Measurement:
    context = load(case.overlay, backend="native").ckks.context(case.degree, case.sizes)
    return Measurement(
        work=f"encode on the host, {case}",
        overlay=case.overlay,
        board="pynq-z2",
        value=_milliseconds(partial(context.encode, case.values(), case.scale)),
        unit="ms",
        cycles=cycles,
        peer=_seal_time(case),
        source="host",
    )


def jobs(overlay: Overlay) -> Jobs:
    word_bits, max_degree = overlay.parameters["word_bits"], overlay.parameters["max_degree"]
    return {
        str(case): partial(_cycles, case, overlay)
        for case in _CASES
        if max(case.sizes) <= word_bits and case.degree <= max_degree
    }


def measure() -> list[Measurement]:
    rows = []
    for case in _CASES:
        small, middle, large = (
            _cycles(case, load(case.overlay, board, "native"))
            for board in ("pynq-z2", "ultra96-v2", "kv260")
        )
        rows += [*small, _host(case, small[0].cycles), middle[0], *large]
    return rows


def sha3(overlay: Overlay) -> Iterator[Measurement]:
    """Hashes from the sampler's Keccak. The second is the size of ML-KEM-768's matrix."""
    data = np.random.default_rng(0).bytes(1 << 16)
    seeds = [data[:32] + bytes([index % 3, index // 3]) for index in range(9)]

    def row(work: str, agrees: bool, limit: int) -> Measurement:
        require_agreement(agrees, "hashlib")
        cycles = overlay.last_run.cycles
        return Measurement(work, overlay.name, overlay.board, cycles, "cycles", cycles, limit=limit)

    agrees = overlay.keccak.sha3(data) == hashlib.sha3_256(data).digest()
    yield row("SHA3-256 of 64 KiB on the sampler", agrees, 24 * (len(data) // 136 + 1))
    expected = [hashlib.shake_128(seed).digest(3 * 168) for seed in seeds]
    agrees = overlay.keccak.shake_many(seeds, 3 * 168) == expected
    yield row("SHAKE128 on the sampler, 9 outputs of 504 bytes", agrees, 24 * 9 * 3)


def _sweep_work(overlay: Overlay) -> bool:
    context, values = overlay.ckks.context(4096, (30, 30, 30, 19)), np.linspace(-1, 1, 2048)
    secret, public = context.keygen(test_seed=_SEED)
    ciphertext = context.encrypt(public, values, 2.0**25, test_seed=bytes(range(32, 64)))
    error = np.abs(context.decrypt(secret, ciphertext, exact=True) - values).max()
    context.encrypt(public, values, 2.0**25, test_seed=bytes(range(32, 64)))
    return bool(error < 0.01)


def _beside_seal(overlay: Overlay, degree: int) -> Calls:
    if degree not in _PRIME_BITS:
        raise ValueError(f"the degrees are {', '.join(map(str, _PRIME_BITS))}, not {degree}")
    values = np.random.default_rng(degree).uniform(-0.5, 0.5, degree // 2)
    context = overlay.ckks.context(degree, _PRIME_BITS[degree])
    secret, public = context.keygen()
    ours = partial(context.encrypt, public, values, _SCALE, precise=True)
    require_agreement(
        np.abs(context.decrypt(secret, ours(), exact=True) - values).max() < 0.01,
        "the plain values",
    )
    if not is_installed("seal"):
        return ours, None
    encode, encrypt = _in_seal(degree, _PRIME_BITS[degree], values, _SCALE)
    return ours, lambda: encrypt(encode())


BENCHMARKS = Benchmarks(
    jobs=jobs,
    measure=measure,
    title="CKKS",
    headline=f"{_ENCRYPT}, N = 8192, sizes 54",
    footprints=(
        Footprint("ckks", "Keccak, the samplers and the seed's expander", self_contained=False),
    ),
    works={"ckks": Work("CKKS encryption, N = 4096, sizes 30, 30, 30, 19", (), _sweep_work)},
    rivalries={
        "ckks": Rivalry(
            "CKKS encoding and precise encryption",
            *("ckks30", "SEAL", "coefficients", tuple(_PRIME_BITS), range(2048, 16385)),
            _beside_seal,
        )
    },
)
