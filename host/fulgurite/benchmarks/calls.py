"""What the host adds to a repeated call, against the targets that keep it out of the way.

Host time is what `tax.measure` counts on this machine, without the simulator. Each figure is a
ratio within one run. A job loads its overlay and yields rows; APPLICATIONS names it.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pynq
from cryptography.hazmat.primitives.ciphers import modes

from .. import tax
from ..design.boards import DEFAULT_BOARD
from ..overlay import Overlay, load
from ..tax.rivalry import require_agreement
from ..verify import oracles
from ..verify.measurement import Measurement

_Work = Callable[[], object]

_LONG_REPEATS, _SHORT_REPEATS = 10, 300


def host_share(
    overlay: Overlay, work: str, call: _Work, at_most: float | None, repeats: int = _LONG_REPEATS
) -> Measurement:
    """Host time over the overlay's."""
    split = tax.measure(overlay, call, repeats=repeats)
    value, unit = split.host_seconds / split.overlay_seconds, "of the overlay's time"
    row = f"{work}: host time", overlay.name, overlay.board, value, unit, split.cycles
    return Measurement(*row, at_most=at_most, source="native and host")


def host_over_software(
    overlay: Overlay, work: str, call: _Work, software: tuple[str, _Work], at_most: float | None
) -> Measurement:
    """Host time of a short call over the whole call of the software, which is a name and a call."""
    name, theirs = software
    require_agreement(call() == theirs(), name)
    split = tax.measure(overlay, call, theirs, repeats=_SHORT_REPEATS)
    value, unit = split.host_seconds / (split.software_seconds or 0), f"times {name}'s call"
    row = f"{work}: host time", overlay.name, overlay.board, value, unit, split.cycles
    return Measurement(*row, at_most=at_most, source="host")


def register_accesses(overlay: Overlay, work: str, call: _Work, at_most: int | None) -> Measurement:
    split = tax.measure(overlay, call, repeats=1)
    value, unit = split.register_accesses, "writes and reads"
    row = f"{work}: registers", overlay.name, overlay.board, value, unit, split.cycles
    return Measurement(*row, at_most=at_most)


def aes() -> Iterator[Measurement]:
    overlay, rng = load("crypto", DEFAULT_BOARD, "native"), np.random.default_rng(0)
    key, block, data = rng.bytes(32), rng.bytes(16), rng.bytes(1 << 20)
    cipher = overlay.aes.xts(key)
    short = partial(cipher.encrypt, block, 0)
    theirs = "cryptography", partial(oracles.aes_encrypt, key, modes.XTS(bytes(16)), block)
    with cipher:
        yield host_over_software(overlay, "16-byte XTS under a held key", short, theirs, 4)
        yield register_accesses(overlay, "16-byte XTS under a held key", short, 3)
    yield host_over_software(overlay, "16-byte XTS, loading its key", short, theirs, None)
    yield register_accesses(overlay, "16-byte XTS, loading its key", short, None)

    yield host_share(overlay, "1 MiB XTS from bytes", partial(cipher.encrypt, data, 0), 0.35)
    in_sectors = partial(cipher.encrypt, data, 0, 512)
    yield host_share(overlay, "1 MiB XTS from bytes, in sectors", in_sectors, 0.35)
    in_pieces = partial(cipher.encrypt, data * 4, 0, 512)
    yield host_share(overlay, "4 MiB XTS from bytes, in overlapping pieces", in_pieces, None, 3)
    source, target = (pynq.allocate(len(data), np.uint8, target=overlay.device) for _ in range(2))
    in_place = partial(cipher.encrypt, source, 0, out=target)
    yield host_share(overlay, "1 MiB XTS on pynq.allocate buffers", in_place, 0.05)
    with cipher:
        yield host_share(overlay, "1 MiB XTS on those buffers, under a held key", in_place, None)


def keccak() -> Iterator[Measurement]:
    overlay, rng = load("crypto", DEFAULT_BOARD, "native"), np.random.default_rng(0)
    messages, data = [rng.bytes(64) for _ in range(1000)], rng.bytes(1 << 20)
    sha3 = overlay.keccak.sha3
    short, work = partial(sha3, messages[0]), "SHA3-256 of 64 bytes"
    theirs = "hashlib", lambda: hashlib.sha3_256(messages[0]).digest()
    yield register_accesses(overlay, work, short, 3)
    yield host_over_software(overlay, work, short, theirs, None)
    with overlay.keccak.isap(rng.bytes(16)) as cipher:
        sealing = partial(cipher.encrypt, bytes(16), messages[0])
        yield register_accesses(overlay, "ISAP of 64 bytes under a held key", sealing, 3)

    many = partial(overlay.keccak.sha3_many, messages)
    yield host_share(overlay, "SHA3-256 of 1,000 messages of 64 bytes", many, None)
    yield host_share(overlay, "SHA3-256 of 1 MiB from bytes", partial(sha3, data), None)
    placed = partial(sha3, pynq.allocate(len(data), np.uint8, target=overlay.device))
    yield host_share(overlay, "SHA3-256 of 1 MiB in a pynq.allocate buffer", placed, None)
