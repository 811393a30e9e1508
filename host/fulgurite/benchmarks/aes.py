"""AES against its targets, and against the bus that feeds it."""

from functools import partial

import numpy as np
from cryptography.hazmat.primitives.ciphers import modes

from .. import tax
from ..design.boards import DEFAULT_BOARD
from ..errors import SimulationError
from ..overlay import Overlay, load
from ..tax.curve import Calls
from ..tax.rivalry import BYTE_SIZES, Rivalry, require_agreement
from ..verify import Benchmarks, Footprint, Work, oracles
from ..verify.measurement import Jobs, Measurement
from .simulator import simulator_speed

_SHORT_BYTES = 8 << 10
_SHORT_TARGETS = {"kv260": 0.085, "pynq-z2": 0.15}  # cycles a byte
_GCM_TARGETS = {"kv260": 0.095, "pynq-z2": 0.16}
_GCM_LUTS = 6000
_PACKET_BYTES, _PACKETS = 1500, 64
_LONG_BYTES = 1 << 20
_SECTOR_BYTES = 512
_CAPPED_BYTES = 12
_UNIT_BYTES = range(16, (16 << 20) + 1)
_ONE_BLOCK_CYCLES, _ONE_BLOCK_MS, _ONE_BLOCK_TIMINGS = 200, 1, 100


def _bus_bytes(overlay: Overlay) -> int:
    return int(overlay.parameters["bus_bits"]) // 8


def _xts_cycles(overlay: Overlay, bits: int, size: int, sector_size: int | None) -> dict[str, int]:
    rng = np.random.default_rng(bits)
    cipher, plaintext = overlay.aes.xts(rng.bytes(bits // 4)), rng.bytes(size)
    buffer = overlay.runner.allocate(size)  # used in place, so the job is one list
    buffer[:] = np.frombuffer(plaintext, np.uint8)
    ciphertext = bytes(cipher.encrypt(buffer, 0, sector_size, out=buffer))
    cycles = {"encrypt": overlay.last_run.cycles}
    cipher.decrypt(buffer, 0, sector_size, out=buffer)
    if ciphertext == plaintext or bytes(buffer) != plaintext:
        raise SimulationError(f"AES-{bits}-XTS did not decrypt what it had encrypted")
    return cycles | {"decrypt": overlay.last_run.cycles}


def _short_unit(overlay: Overlay) -> list[Measurement]:
    return [
        Measurement(
            f"AES-128-XTS {direction}, 8 KiB",
            overlay.name,
            overlay.board,
            value=cycles / _SHORT_BYTES,
            unit="cycles a byte",
            cycles=cycles,
            at_most=_SHORT_TARGETS.get(overlay.board),
            limit=1 / _bus_bytes(overlay),
            peer="Fulmine 0.38",
        )
        for direction, cycles in _xts_cycles(overlay, 128, _SHORT_BYTES, None).items()
    ]


def _many_sectors(overlay: Overlay, bits: int) -> Measurement:
    cycles = max(_xts_cycles(overlay, bits, _LONG_BYTES, _SECTOR_BYTES).values())
    return Measurement(
        f"AES-{bits}-XTS, 1 MiB in 512-byte sectors, the slower direction",
        overlay.name,
        overlay.board,
        value=100 * _LONG_BYTES / _bus_bytes(overlay) / cycles,
        unit="% of the bus",
        cycles=cycles,
        at_least=90,
        limit=100,
    )


def _gcm(overlay: Overlay) -> list[Measurement]:
    """Packets have a nonce of 12 bytes and 13 of associated data, as TLS 1.2's records do."""
    rng = np.random.default_rng(0)
    key, rows = rng.bytes(16), []

    def note(work: str, size: int, agrees: bool, target: float | None = None) -> None:
        require_agreement(agrees, "OpenSSL")
        cycles, limit = overlay.last_run.cycles, 1 / _bus_bytes(overlay)
        row = partial(Measurement, f"AES-128-GCM {work}", overlay.name, overlay.board, limit=limit)
        rows.append(row(value=cycles / size, unit="cycles a byte", cycles=cycles, at_most=target))

    gcm, target = overlay.aes.gcm(key), _GCM_TARGETS.get(overlay.board)
    nonce, data, extra = map(rng.bytes, (12, _SHORT_BYTES, 13))
    sealed = oracles.gcm_encrypt(key, nonce, data, extra)
    note("encrypt, 8 KiB", len(data), gcm.encrypt(nonce, data, extra) == sealed, target)
    note("decrypt, 8 KiB", len(data), gcm.decrypt(nonce, sealed, extra) == data, target)
    opened = overlay.aes.gcm(key, check_first=False).decrypt(nonce, sealed, extra)
    note("decrypt with check_first=False, 8 KiB", len(data), opened == data, target)

    packets = [tuple(map(rng.bytes, (12, _PACKET_BYTES, 13))) for _ in range(_PACKETS)]
    agrees = gcm.encrypt_many(packets) == [oracles.gcm_encrypt(key, *each) for each in packets]
    note(f"encrypt, {_PACKETS} packets of 1,500 bytes", _PACKETS * _PACKET_BYTES, agrees)
    return rows


def _beside_other_traffic(overlay: Overlay) -> Measurement:
    """Every byte crosses DDR twice, so the cap allows half as many."""
    overlay.device.set_memory(bytes_per_cycle=_CAPPED_BYTES)
    cycles = max(_xts_cycles(overlay, 128, _LONG_BYTES, _SECTOR_BYTES).values())
    overlay.device.set_memory()
    return Measurement(
        f"AES-128-XTS, 1 MiB in 512-byte sectors, DDR capped at {_CAPPED_BYTES} bytes a cycle",
        overlay.name,
        overlay.board,
        value=cycles / _LONG_BYTES,
        unit="cycles a byte",
        cycles=cycles,
        limit=2 / _CAPPED_BYTES,
    )


def _simulator_speed(overlay: Overlay) -> Measurement:
    rng = np.random.default_rng(0)
    cipher, data = overlay.aes.xts(rng.bytes(64)), rng.bytes(4 * _LONG_BYTES)
    call = partial(cipher.encrypt, data, 0, _SECTOR_BYTES)
    return simulator_speed(overlay, "AES-256-XTS", call, at_least=1_000_000)


def _one_block(overlay: Overlay) -> list[Measurement]:
    """XTS-256 has the longest keys to load and to expand, so it is the slowest of the modes."""
    row = partial(Measurement, overlay=overlay.name, board=overlay.board)
    cycles = max(_xts_cycles(overlay, 256, 16, None).values())
    call = partial(overlay.aes.xts(bytes(range(64))).encrypt, bytes(16), 0)
    split = tax.measure(overlay, call, repeats=_ONE_BLOCK_TIMINGS)
    driver_ms = 1000 * split.host_seconds
    timed = partial(row, unit="ms", cycles=split.cycles, source="host")
    work = "AES-256-XTS, one 16-byte call"
    return [
        row(
            f"{work}, the slower direction",
            value=cycles,
            unit="cycles",
            cycles=cycles,
            at_most=_ONE_BLOCK_CYCLES,
        ),
        timed(f"{work}: the driver's time on the host", value=driver_ms, at_most=_ONE_BLOCK_MS),
        timed(f"{work}: all of it, at a board's assumed costs", value=1000 * split.seconds),
    ]


def jobs(overlay: Overlay) -> Jobs:
    return {
        "XTS, 8 KiB": lambda: _short_unit(overlay),
        "XTS, 1 MiB": lambda: [_many_sectors(overlay, bits) for bits in (128, 256)],
        **({"GCM": lambda: _gcm(overlay)} if overlay.parameters.get("aes_gcm") else {}),
    }


def measure() -> list[Measurement]:
    measurements = []
    for board in _SHORT_TARGETS:
        overlay = load("crypto", board=board, backend="native")
        measurements += [row for job in jobs(overlay).values() for row in job()]
        measurements += [*_one_block(overlay), _simulator_speed(overlay)]
        if board == DEFAULT_BOARD:
            measurements.append(_beside_other_traffic(overlay))
    return [*measurements, *_short_unit(load("crypto", board="ultra96-v2", backend="native"))]


def _sweep_work(overlay: Overlay) -> bool:
    key, data = bytes(range(64)), np.random.default_rng(0).bytes(64 << 10)
    ciphertext = overlay.aes.xts(key).encrypt(data, 0, 512)
    return bool(ciphertext == oracles.xts_encrypt(key, data, 0, 512))


def _beside_openssl(overlay: Overlay, size: int) -> Calls:
    rng = np.random.default_rng(size)
    key, data = rng.bytes(32), rng.bytes(size)
    ours = partial(overlay.aes.xts(key).encrypt, data, 0)
    theirs = partial(oracles.aes_encrypt, key, modes.XTS(bytes(16)), data)
    require_agreement(ours() == theirs(), "OpenSSL")
    return ours, theirs


BENCHMARKS = Benchmarks(
    jobs=jobs,
    measure=measure,
    title="AES",
    headline="AES-128-XTS encrypt, 8 KiB",
    footprints=(
        Footprint(
            "crypto",
            "XTS-256 both ways, {bus_bytes} bytes a cycle",
            lut_at_most={"pynq-z2": 15_000, "kv260": 28_000},
            peers={"kv260": "Vitis Libraries 67,270 LUTs"},
            parameters={"aes_gcm": 0},
        ),
        Footprint(
            "crypto",
            "what GCM adds to that",
            "aes-gcm",
            lut_at_most=dict.fromkeys(_GCM_TARGETS, _GCM_LUTS),
            beyond={"aes_gcm": 0},
        ),
    ),
    works={"aes": Work("AES-256-XTS, 64 KiB in 512-byte sectors", ("aes_stages",), _sweep_work)},
    rivalries={
        "aes": Rivalry(
            "AES-128-XTS", "crypto", "OpenSSL", "bytes", BYTE_SIZES, _UNIT_BYTES, _beside_openssl
        )
    },
)
