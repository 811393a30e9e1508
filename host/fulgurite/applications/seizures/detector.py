"""Trains an SVM on some stretches of a recording, and raises alarms on any."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ...drivers.checks import integer_within
from ...overlay import Overlay
from ..steps import Steps
from ..storage import FilePath, check_new
from . import firmware
from .filters import FilterBank, Floats, amplitude_of, levels_for, window_for
from .job import Rules
from .recording import MOST_CHANNELS, Recording, Span, joined, places_of, runs, within
from .records import save_records

IN_A_ROW = 3  # windows that an alarm needs
SAME_ALARM_S = 10.0
_PENALTY = 0.01  # a soft margin, because a marked onset is seldom where the EEG changes
_OTHER_UNIT = 100  # times as large or small; units differ by 1,000
_FEWEST_WINDOWS, _MOST_WINDOWS = 4, 4000  # of each class; an SVM's training time is quadratic


@dataclass(frozen=True, eq=False)
class Detector:
    channels: tuple[str, ...]
    sample_rate: float
    filters: FilterBank = field(repr=False)
    svm: Pipeline = field(repr=False)

    @classmethod
    def train(
        cls, overlay: Overlay, recording: Recording, stretches: Iterable[Span], components: int = 9
    ) -> "Detector":
        """Reads no sample outside `stretches`. `recording.seizures` gives the labels."""
        integer_within(components, "components", 1, MOST_CHANNELS)
        rate = recording.sample_rate
        window = window_for(levels_for(rate))
        spans = recording.checked(stretches, "training stretch")
        parts = [recording.during(span) for span in spans]
        # The first two windows of a stretch would show the filters starting up.
        ends = [_window_ends(part.shape[1], window)[2:] for part in parts]
        centres = [
            span[0] + (end - window / 2) / rate for span, end in zip(spans, ends, strict=True)
        ]
        labels = within(np.concatenate([[], *centres]), recording.seizures)
        chosen = np.concatenate([_spread(labels, "seizure"), _spread(~labels, "quiet")])

        filters, key = FilterBank.fit(parts, rate, components), secrets.token_bytes(32)
        energies = [
            filters.features(overlay, part, key, Steps()).energies[2:]
            for part, end in zip(parts, ends, strict=True)
            if end.size
        ]
        # Linear, so that a seizure stronger than any in training still counts as one.
        svm = make_pipeline(
            StandardScaler(), SVC(kernel="linear", C=_PENALTY, class_weight="balanced")
        )
        svm.fit(np.concatenate(energies)[chosen], labels[chosen])
        return cls(recording.channels, rate, filters, svm)

    def detect(
        self, overlay: Overlay, recording: Recording, key: bytes, store: FilePath | None = None
    ) -> "Detection":
        """Under the XTS `key`, DMA buffers hold only ciphertext, and so does the file `store`.

        On `cluster`, firmware does it all. On any other overlay the host drives the engine, as it
        does in training, and judges the windows. A channel's offset changes nothing, and no sample
        clips.
        """
        check_new(store)
        rate, window = recording.sample_rate, self.filters.window
        if abs(rate / self.sample_rate - 1) > 0.01:
            raise ValueError(
                f"{recording.name} has {rate:g} Hz, but training had {self.sample_rate:g} Hz"
            )
        places = places_of(self.channels, recording.channels, recording.name)
        ends = _window_ends(recording.signals.shape[1], window)
        if not ends.size:
            raise ValueError(f"{recording.name} is shorter than a window of {window} samples")
        steps, signals = Steps(), recording.signals[places]
        self._check_amplitude(amplitude_of([signals], window), recording.name)
        times = ends / rate
        if "cluster" in overlay.engines:
            found = firmware.detect(overlay, self.filters, self._rules(rate), signals, key, steps)
            margins, records, lead = found.margins, found.records, 0
            alarms = tuple(
                (float(times[first]), float(times[last])) for first, last in found.alarms
            )
        else:
            (energies, records), lead = self.filters.features(overlay, signals, key, steps), window
            with steps.on_host("SVM"):
                margins = self.svm.decision_function(energies)
            alarms = alarms_of(times, margins > 0)
        if store is not None:
            with steps.on_host("write the records, with a tag"):
                save_records(store, key, records, self.filters.basis, lead, self.channels, rate)
        return Detection(self, recording, times, margins, alarms, steps)

    def _rules(self, rate: float) -> Rules:
        scaler, svm = self.svm[0], self.svm[-1]
        weights = svm.coef_[0] / scaler.scale_
        same_alarm = int(SAME_ALARM_S * rate / (self.filters.window // 2))
        return Rules(weights, svm.intercept_[0] - weights @ scaler.mean_, IN_A_ROW, same_alarm)

    def _check_amplitude(self, amplitude: float, name: str) -> None:
        """The same EEG in another unit would raise no alarm, or nothing but alarms."""
        if not amplitude:
            raise ValueError(f"every channel of {name} is flat")
        trained = self.filters.amplitude
        if not trained / _OTHER_UNIT < amplitude < trained * _OTHER_UNIT:
            raise ValueError(
                f"{name} has a typical amplitude of {amplitude:.3g}, but training had "
                f"{trained:.3g}: are both in the same unit?"
            )


@dataclass(frozen=True, eq=False, repr=False)
class Detection:
    detector: Detector
    recording: Recording
    times: Floats  # at which each window ends
    margins: Floats  # above zero for a seizure
    alarms: tuple[Span, ...]
    steps: Steps

    def __repr__(self) -> str:
        return (
            f"<{len(self.alarms)} alarms in {len(self.times):,} windows of {self.recording.name}>"
        )


def sounding(times: Floats, positive: NDArray[np.bool_]) -> list[Span]:
    """From the third positive window in a row to the last."""
    long_runs = (run for run in runs(positive) if run[1] - run[0] >= IN_A_ROW)
    return [(times[start + IN_A_ROW - 1], times[end - 1]) for start, end in long_runs]


def alarms_of(times: Floats, positive: NDArray[np.bool_]) -> tuple[Span, ...]:
    return joined(sounding(times, positive), SAME_ALARM_S)


def _window_ends(samples: int, window: int) -> NDArray[np.int64]:
    return np.arange(window, samples + 1, window // 2)


def _spread(members: NDArray[np.bool_], kind: str) -> NDArray[np.intp]:
    places = np.flatnonzero(members)
    if len(places) < _FEWEST_WINDOWS:
        raise ValueError(
            f"the training stretches have {len(places)} {kind} windows, and need {_FEWEST_WINDOWS}"
        )
    return places[:: -(-len(places) // _MOST_WINDOWS)]
