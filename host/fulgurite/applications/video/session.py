"""A clip from the camera to the server, and the answers back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...drivers.ckks import SecretKey
from ..steps import Steps, progress
from .camera import Camera
from .frames import Pixels
from .rates import Rates
from .server import Server
from .viewer import Viewer


@dataclass(frozen=True, eq=False, repr=False)
class Exchange:
    clip: Pixels
    motion: bool  # whether the answers are squared changes, or the frames themselves
    answers: NDArray[Any]
    last_sent: list[bytes]
    sending: Steps
    answering: Steps
    rates: Rates

    @property
    def exact_share(self) -> float:
        """Of the answers' pixels, those that equal what NumPy makes of the plain clip."""
        plain = np.diff(self.clip.astype(np.int64), axis=0) ** 2 if self.motion else self.clip
        return float(np.mean(self.answers == plain))

    def __repr__(self) -> str:
        work = "squared each pixel's change" if self.motion else "sent each frame back"
        return (
            f"A frame took {self.rates.ciphertexts} ciphertexts. "
            f"SEAL {work}, and {self.exact_share:.3%} of the pixels came back exact."
        )


def exchange(camera: Camera, clip: ArrayLike, viewer: Viewer | None = None) -> Exchange:
    """The server finds motion if it can compute on the camera's packing, else it replays.

    `viewer` is the one whose key the camera was given.
    """
    frames, viewer, motion = np.asarray(clip), viewer or camera.viewer, camera.scheme.computable
    fewest = 2 if motion else 1
    if frames.ndim != 3 or len(frames) < fewest or not frames.size:
        raise ValueError(
            f"the clip must be {fewest} or more grey frames, (frames, H, W), not {frames.shape}"
        )
    server, shape = Server(*viewer.public_files()), frames.shape[1:]
    sending, answering = Steps(), Steps()
    answers: list[NDArray[Any]] = []
    sent: list[bytes] = []
    for latest in camera.stream(progress(frames, "frames"), sending):
        earlier, sent = sent, latest
        if not motion:
            with answering.on_host("SEAL: load and save", "server"):
                answer = server.replay(sent)
            camera.overlay.runner.settle()  # so that the viewer's time is its own
            answers.append(viewer.decrypt_frame(answer, shape, answering))
        elif earlier:
            with answering.on_host("SEAL: subtract, square, relinearise", "server"):
                answer = server.motion(earlier, sent)
            camera.overlay.runner.settle()
            answers.append(viewer.decrypt_motion(answer, shape, answering))
    rates = rates_of(camera, frames, sent, sending)
    return Exchange(frames, motion, np.array(answers), sent, sending, answering, rates)


def rates_of(camera: Camera, clip: Pixels, one_frame: list[bytes], sending: Steps) -> Rates:
    degree, polynomials = camera.context.degree, 1 if isinstance(camera.key, SecretKey) else 2
    return Rates(
        pixels=clip[0].size,
        degree=degree,
        clock_mhz=camera.overlay.clock_mhz,
        cycles=sending.cycles / len(clip),
        host_seconds=sending.host_seconds / len(clip),
        ciphertexts=len(one_frame),
        sent_bytes=sum(map(len, one_frame)),
        least_bytes=len(one_frame) * polynomials * degree * camera.scheme.modulus_bits // 8,
    )
