"""Keccak against its targets, and ISAP from one line to 64 KiB."""

import hashlib
import math
from functools import partial

import numpy as np

from ..design.overlays import boards_of
from ..drivers.keccak import AeadCipher
from ..errors import SimulationError
from ..overlay import Overlay, load
from ..tax.curve import Calls
from ..tax.rivalry import BYTE_SIZES, Rivalry, require_agreement
from ..verify import Benchmarks, Footprint, Work, keccak_model
from ..verify.measurement import Jobs, Measurement

_AEAD_BYTES = 8 << 10
_AEAD_TARGET = 0.51
_OPENING_TARGET = 0.85
_HASH_BYTES = 64 << 10
_HASH_TARGETS = {"pynq-z2": 0.19, "kv260": 0.10}
_ISAP_BYTES = (16, 64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10)
_ISAP_HASH_ROUNDS = {"k-128a": 16, "k-128": 20}
_MESSAGE_BYTES = range(1, (256 << 20) + 1)
_ISAP_BOARD = "pynq-z2"
_BATCH = 1000, 64  # messages, and bytes in each
_BATCH_SHARE = 0.5  # of the limit, which is a long message's rate
_SHA3_BLOCK_BYTES, _KMAC128_BLOCK_BYTES = 136, 168
_KMAC_BYTES = (64, 64 << 10)


def _size(size: int) -> str:
    return f"{size >> 10} KiB" if size >> 10 else f"{size} B"


def _limit(overlay: Overlay, width: int, rounds: int, block_bytes: int) -> float:
    return math.ceil(rounds / overlay.parameters[f"keccak_rounds_{width}"]) / block_bytes


def _per_byte(
    overlay: Overlay,
    work: str,
    cycles: int,
    size: int,
    limit: float | None,
    at_most: float | None = None,
    peer: str = "",
) -> Measurement:
    return Measurement(
        work,
        overlay.name,
        overlay.board,
        value=cycles / size,
        unit="cycles a byte",
        cycles=cycles,
        at_most=at_most,
        limit=limit,
        peer=peer,
    )


def _round_trip_cycles(overlay: Overlay, cipher: AeadCipher, size: int) -> tuple[int, int]:
    rng = np.random.default_rng(size)
    nonce, plaintext = rng.bytes(16), rng.bytes(size)
    sealed = cipher.encrypt(nonce, plaintext)
    sealing = overlay.last_run.cycles
    if sealed[:size] == plaintext or cipher.decrypt(nonce, sealed) != plaintext:
        raise SimulationError("a Keccak cipher did not decrypt what it had encrypted")
    return sealing, overlay.last_run.cycles


def _aead(overlay: Overlay) -> list[Measurement]:
    size, limit = _AEAD_BYTES, _limit(overlay, 400, 20, 16)
    sealing, opening = _round_trip_cycles(overlay, overlay.keccak.aead(bytes(range(16))), size)
    bus = 8 / overlay.parameters["bus_bits"]
    work = f"f[400] authenticated {{}}, {_size(size)}, rate 128, 20 rounds"
    return [
        _per_byte(
            overlay, work.format("encryption"), sealing, size, limit, _AEAD_TARGET, "Fulmine 0.51"
        ),
        # No plaintext may cross the bus until the tag is checked, so that time comes on top.
        _per_byte(overlay, work.format("decryption"), opening, size, limit + bus, _OPENING_TARGET),
    ]


def _sha3(overlay: Overlay) -> list[Measurement]:
    rng, (count, size) = np.random.default_rng(3), _BATCH
    lengths = {
        _size(_HASH_BYTES): [_HASH_BYTES],
        f"{count:,} messages of {_size(size)}": count * [size],
        f"{count:,} messages of 0 to 999 B": list(range(count)),
    }
    limit, measurements = _limit(overlay, 1600, 24, _SHA3_BLOCK_BYTES), []
    for work, sizes in lengths.items():
        messages = [rng.bytes(length) for length in sizes]
        target = _HASH_TARGETS.get(overlay.board) if len(sizes) == 1 else limit / _BATCH_SHARE
        if overlay.keccak.sha3_many(messages) != [hashlib.sha3_256(m).digest() for m in messages]:
            raise SimulationError("SHA3-256 differs from hashlib's")
        cycles, total = overlay.last_run.cycles, sum(map(len, messages))
        measurements.append(_per_byte(overlay, f"SHA3-256, {work}", cycles, total, limit, target))
    return measurements


def _kmac(overlay: Overlay) -> list[Measurement]:
    rng, measurements = np.random.default_rng(185), []
    key, limit = rng.bytes(32), _limit(overlay, 1600, 24, _KMAC128_BLOCK_BYTES)
    for size in _KMAC_BYTES:
        data = rng.bytes(size)
        if overlay.keccak.kmac(key, data, 32) != keccak_model.kmac(key, data, 32, 128, b""):
            raise SimulationError("KMAC128 differs from its model")
        cycles = overlay.last_run.cycles
        measurements.append(_per_byte(overlay, f"KMAC128, {_size(size)}", cycles, size, limit))
    return measurements


def _isap(overlay: Overlay, variant: str, size: int) -> Measurement:
    cycles, _ = _round_trip_cycles(overlay, overlay.keccak.isap(bytes(range(16)), variant), size)
    limit = _limit(overlay, 400, _ISAP_HASH_ROUNDS[variant], 18)
    work = f"ISAP-{variant.upper()} encryption, {_size(size)}"
    return _per_byte(overlay, work, cycles, size, limit)


def _isap_sizes(overlay: Overlay) -> list[Measurement]:
    return [_isap(overlay, variant, size) for variant in _ISAP_HASH_ROUNDS for size in _ISAP_BYTES]


def jobs(overlay: Overlay) -> Jobs:
    return {
        "f[400] authenticated encryption": lambda: _aead(overlay),
        "SHA3-256": lambda: _sha3(overlay),
        "KMAC128": lambda: _kmac(overlay),
        "ISAP": lambda: _isap_sizes(overlay),
    }


def measure() -> list[Measurement]:
    overlays = {board: load("crypto", board, "native") for board in boards_of("crypto")}
    return [
        *(row for overlay in overlays.values() for row in _aead(overlay)),
        *(row for overlay in overlays.values() for row in _sha3(overlay)),
        *(row for overlay in overlays.values() for row in _kmac(overlay)),
        *_isap_sizes(overlays[_ISAP_BOARD]),
    ]


def _sha3_work(overlay: Overlay) -> bool:
    data = np.random.default_rng(0).bytes(_HASH_BYTES)
    return bool(overlay.keccak.sha3(data) == hashlib.sha3_256(data).digest())


def _aead_work(overlay: Overlay) -> bool:
    cipher, nonce, data = overlay.keccak.aead(bytes(range(16))), bytes(16), bytes(_AEAD_BYTES)
    sealed = cipher.encrypt(nonce, data)
    return bool(cipher.decrypt(nonce, sealed) == data and cipher.encrypt(nonce, data) == sealed)


def _beside_hashlib(overlay: Overlay, size: int) -> Calls:
    data = np.random.default_rng(size).bytes(size)
    require_agreement(overlay.keccak.sha3(data) == hashlib.sha3_256(data).digest(), "hashlib")
    return partial(overlay.keccak.sha3, data), lambda: hashlib.sha3_256(data).digest()


BENCHMARKS = Benchmarks(
    jobs=jobs,
    measure=measure,
    title="Keccak",
    headline="f[400] authenticated encryption",
    footprints=(Footprint("crypto", "all modes, with its DMA channel"),),
    works={
        "sha3": Work("SHA3-256, 64 KiB", ("keccak_rounds_1600",), _sha3_work),
        "aead": Work("f[400] authenticated encryption, 8 KiB", ("keccak_rounds_400",), _aead_work),
    },
    rivalries={
        "sha3": Rivalry(
            "SHA3-256", "crypto", "hashlib", "bytes", BYTE_SIZES, _MESSAGE_BYTES, _beside_hashlib
        )
    },
)
