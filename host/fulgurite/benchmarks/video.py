"""Frames a second at RISE's sizes and degrees: the overlay's, the host's and the link's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ..applications import video
from ..applications.steps import Steps
from ..applications.video.rates import LINK_MBPS
from ..applications.video.session import rates_of
from ..overlay import load
from ..verify.measurement import Measurement

_CASES = (("rise", 4096), ("rise", 16384), ("pixel", 4096))
# At a pixel a slot, the link's rate is to be a multiple of that for two whole polynomials over
# all three data primes, uncompressed.
_WHOLE_BYTES = 196_713
_LEAST_GAIN = {"public": 2, "secret": 4}


def _rates(viewer: video.Viewer, packing: str, key: str, size: str) -> Iterator[Measurement]:
    overlay, degree = viewer.overlay, viewer.context.degree
    camera = video.Camera(overlay, packing, degree, key=getattr(viewer, key))
    clip, sending = video.generated_clip(size, 2), Steps()
    list(camera.stream(clip))  # fills the driver's caches, as any earlier frames would
    earlier, sent = camera.stream(clip, sending)
    rates = rates_of(camera, clip, sent, sending)
    name = f"video, {size.upper()}, N = {degree}, {camera.scheme.slot_bits} bits a slot, {key} key"
    row = partial(Measurement, overlay=overlay.name, board=overlay.board, cycles=int(rates.cycles))
    rate = partial(row, unit="frames a second")
    clock = f"at an assumed {rates.clock_mhz:g} MHz"
    yield rate(f"{name}, the overlay alone {clock}", value=rates.overlay)
    yield rate(
        f"{name}, beside a host that is busy {rates.host_share:.0%} of the time",
        value=rates.together,
        peer=f"RISE {rates.rise} at 1 GHz" if packing == "rise" else "",
        source="native and host",
    )
    slowest = LINK_MBPS[0]
    whole = replace(rates, sent_bytes=rates.ciphertexts * _WHOLE_BYTES).link(slowest)
    yield rate(
        f"{name}, {rates.sent_bytes:,} bytes over {slowest} Mb/s",
        value=rates.link(slowest),
        at_least=_LEAST_GAIN[key] * whole if packing == "pixel" else None,
        limit=rates.link(slowest, least=True),
    )
    if size == "qqvga":
        answering, server = Steps(), video.Server(*viewer.public_files())
        if camera.scheme.computable:
            found = viewer.decrypt_motion(server.motion(earlier, sent), clip[1].shape, answering)
            exact = found == (clip[1].astype(int) - clip[0]) ** 2
        else:
            exact = viewer.decrypt_frame(server.replay(sent), clip[1].shape, answering) == clip[1]
        yield row(
            f"{name}, back from SEAL and decrypted",
            value=100 * float(np.mean(exact)),
            unit="% of pixels exact",
            cycles=answering.cycles,
            at_least=100,
        )


def measure() -> list[Measurement]:
    overlay, rows = load("ckks30", board="pynq-z2", backend="native"), list[Measurement]()
    for packing, degree in _CASES:
        viewer = video.Viewer(overlay, packing, degree)
        for key, size in product(_LEAST_GAIN if packing == "pixel" else ["public"], video.SIZES):
            rows += _rates(viewer, packing, key, size)
    return rows
