"""The seizure detector's accuracy on a real EEG, and its cycles at Fulmine's size."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..applications import seizures
from ..applications.seizures.recording import Span
from ..overlay import Overlay, load
from ..verify.measurement import Measurement
from .data import public_file

_KEY = bytes(range(32))
_FILE = "eeg/seizure.npz"


def _real_recording() -> seizures.Recording:
    path = public_file(_FILE)
    seconds = seizures.read_recording(path).seconds
    return seizures.read_recording(path, seizures=[(seconds / 2, seconds)])


def _splits(seconds: float) -> dict[str, list[Span]]:
    def alternate(parts: int, first: int) -> list[Span]:
        edges = np.linspace(0, seconds, parts + 1).tolist()
        return list(zip(edges[first::2], edges[first + 1 :: 2], strict=False))

    return {
        "the earlier halves": alternate(4, 0),
        "the later halves": alternate(4, 1),
        "every other 20 s": alternate(16, 0),
    }


def _accuracy(
    cluster: Overlay, vision: Overlay, recording: seizures.Recording
) -> Iterator[Measurement]:
    for split, stretches in _splits(recording.seconds).items():
        detector = seizures.Detector.train(cluster, recording, stretches)
        detection, by_host = (detector.detect(each, recording, _KEY) for each in (cluster, vision))
        score = seizures.score(detection, stretches)
        row = partial(
            Measurement,
            f"seizures, real EEG, trained on {split}",
            cluster.name,
            cluster.board,
            cycles=detection.steps.cycles,
        )
        yield row(100 * score.sensitivity, f"% of {score.seizure_windows} seizure windows found")
        yield row(score.false_windows, f"of {score.quiet_windows} quiet windows called a seizure")
        yield row(score.false_alarms, f"false alarms in {score.quiet_seconds:.0f} s")
        unlike = len({*detection.alarms} ^ {*by_host.alarms})
        yield row(unlike, f"alarms unlike the host's {len(by_host.alarms)}", at_most=0)


def _speed(cluster: Overlay, vision: Overlay) -> Iterator[Measurement]:
    recording = seizures.generated_recording(seconds=60)
    detector = seizures.Detector.train(cluster, recording, seizures.training_stretches(recording))

    def row(overlay: Overlay, what: str, cycles: int, windows: int) -> Measurement:
        work = f"seizures, generated EEG, 23 channels at 256 Hz, {what}"
        each = cycles / windows
        return Measurement(work, overlay.name, overlay.board, each, "cycles a window", cycles)

    found = detector.detect(cluster, recording, _KEY)
    windows = len(found.times)
    yield row(cluster, "from samples to alarm and record", found.steps.cycles, windows)
    yield from (row(cluster, s.name, s.cycles, windows) for s in found.steps if s.cycles)
    by_host = detector.detect(vision, recording, _KEY).steps.cycles
    yield row(vision, "PCA and wavelets under AES-128-XTS", by_host, windows)


def measure() -> list[Measurement]:
    recording = _real_recording()
    cluster, vision = (load(name, "pynq-z2", "native") for name in ("cluster", "vision"))
    return [*_accuracy(cluster, vision, recording), *_speed(cluster, vision)]
