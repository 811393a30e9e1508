"""From samples to features: PCA and a wavelet filter bank on chip, and energies on the host."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pywt
from numpy.typing import NDArray

from ...drivers.conv import EncryptedTensor
from ...overlay import Overlay
from ..steps import Steps, progress

Floats = NDArray[np.float64]
Samples = NDArray[np.float32]  # (channels, samples)

WAVELET = pywt.Wavelet("db4")
HALF_BANDS = np.array([WAVELET.dec_lo, WAVELET.dec_hi])[:, ::-1] / math.sqrt(
    2
)  # with a gain of one
CHUNK_SAMPLES = 1 << 15  # a multiple of every window
_LOWEST_BAND_HZ = 4
# In counts, over all channels. No component exceeds a sample's Euclidean length, and the sum of
# each band's absolute taps is below 2, so every level fits 16 bits, with room for rounding.
LONGEST_SAMPLE = 16_000
_STRONGEST_RMS = 512  # of the first component
_TREND_WINDOWS = 8
ARTEFACT = 16  # times the amplitude of the EEG around it
FRACTION_BITS = 14


class Record(NamedTuple):
    """The components of a part of the recording, `gain` · basis · (x − `mean`), after any lead."""

    tensor: EncryptedTensor
    mean: Floats  # (channels,)
    gain: float


class Features(NamedTuple):
    energies: Floats  # (windows, components · bands), as logarithms
    records: list[Record]


@dataclass(frozen=True, eq=False)
class FilterBank:
    basis: Floats  # (components, channels)
    gain: float  # counts for each unit of the recording, where they fit
    levels: int
    amplitude: float  # of the training stretches, by `amplitude_of`

    @classmethod
    def fit(cls, stretches: Sequence[Samples], sample_rate: float, components: int) -> "FilterBank":
        """An electrode's offset, drift and jumps dwarf the EEG, so they choose no component."""
        levels = levels_for(sample_rate)
        size = _TREND_WINDOWS * window_for(levels)
        blocks = [
            block
            for stretch in stretches
            for block in np.array_split(stretch, max(stretch.shape[1] // size, 1), axis=1)
            if (block != block[:, :1]).any()
        ]
        if not blocks:
            raise ValueError("every channel is flat in the training stretches")
        rms = np.array([_without_trend(block).std() for block in blocks])
        kept = list(itertools.compress(blocks, rms <= ARTEFACT * np.median(rms)))
        scatter = sum(block @ block.T for block in map(_without_trend, kept))
        variances, vectors = np.linalg.eigh(scatter / sum(block.shape[1] for block in kept))
        if not variances[-1] > 0:
            raise ValueError("every channel is a straight line in the training stretches")
        gain = _STRONGEST_RMS / math.sqrt(variances[-1])
        amplitude = amplitude_of(stretches, window_for(levels))
        return cls(vectors.T[::-1][:components], gain, levels, amplitude)

    @property
    def window(self) -> int:
        """In samples. Windows overlap by half, and the filters reach back less than one more."""
        return window_for(self.levels)

    def features(self, overlay: Overlay, signals: Samples, key: bytes, steps: Steps) -> Features:
        """Each part has its own mean and gain, so that nothing clips."""
        moments, records = [], []
        for chunk in progress(range(0, signals.shape[1], CHUNK_SAMPLES), "EEG"):
            with steps.on_host("centre the samples, and round to 16 bits"):
                parts = list(self._parts(self._led(signals, chunk)))
            for x, mean, gain in parts:
                with steps.on_chip("PCA projection, into records under XTS", overlay):
                    outputs = [_convolve(overlay, x[:, None], self.basis[..., None], key)]
                for _ in range(self.levels):
                    with steps.on_chip(f"wavelet transform, {self.levels} levels", overlay):
                        taps = self._level(outputs[-1].shape[0])
                        outputs.append(_convolve(overlay, outputs[-1], taps, key, stride=2))
                records.append(Record(outputs[0], mean, gain))
                with steps.on_host("decrypt the bands, and take their energies"):
                    means, variances = self._moments(outputs[1:], key, x.shape[1] - self.window)
                    means /= gain
                    means[-len(self.basis) :] += (self.basis @ mean)[:, None]  # the lowest band
                    moments.append([means, variances / gain**2])
        means, variances = np.concatenate(moments, axis=-1)
        # A window's variance, from those of its halves: an electrode's offset adds nothing.
        windows = (variances[:, 1:] + variances[:, :-1]) / 2 + (np.diff(means) / 2) ** 2
        return Features(np.log1p(windows * self.gain**2).T, records)

    def _led(self, signals: Samples, start: int) -> Floats:
        """A chunk behind the window before it, so that the filters see no seam."""
        chunk = signals[:, max(start - self.window, 0) : start + CHUNK_SAMPLES].astype(np.float64)
        if start:
            return chunk
        level = chunk[:, : self.window].mean(axis=1, keepdims=True)
        return np.hstack([level.repeat(self.window, axis=1), chunk])

    def _parts(self, led: Floats) -> Iterator[tuple[NDArray[np.int16], Floats, float]]:
        """Counts, mean and gain. A chunk is halved where a lower gain would blur a quiet part."""
        mean, hop = led.mean(axis=1), self.window // 2
        centred = led - mean[:, None]
        peak = np.linalg.norm(centred, axis=0).max()
        if peak * self.gain <= LONGEST_SAMPLE:
            gain = self.gain
        else:
            gain, middle = LONGEST_SAMPLE / peak, (led.shape[1] - self.window) // hop // 2 * hop
            if middle and peak > ARTEFACT * _amplitudes(led, hop).min():
                yield from self._parts(led[:, : self.window + middle])
                yield from self._parts(led[:, middle:])
                return
        yield np.rint(centred * gain).astype(np.int16), mean, float(gain)

    def _level(self, inputs: int) -> Floats:
        """Splits the first channels into a low and a high half."""
        select = np.eye(len(self.basis), inputs)[..., None]
        return np.concatenate([select * taps for taps in HALF_BANDS])

    def _moments(self, outputs: list[EncryptedTensor], key: bytes, samples: int) -> Floats:
        """The mean and variance of each band in each half window: (2, features, halves)."""
        count, hop = len(self.basis), self.window // 2
        split = [output.decrypt(key)[:, 0].astype(np.float64) for output in outputs]
        bands = [(level, both[count:]) for level, both in enumerate(split, 1)]
        moments = []
        for level, band in [*bands, (self.levels, split[-1][:count])]:
            each = hop >> level
            kept = band[:, 2 * each : (2 + samples // hop) * each].reshape(count, -1, each)
            moments.append([kept.mean(axis=-1), kept.var(axis=-1)])
        return np.concatenate(moments, axis=1)


def levels_for(sample_rate: float) -> int:
    return round(math.log2(sample_rate / 2 / _LOWEST_BAND_HZ))


def window_for(levels: int) -> int:
    """Eight values of the lowest band: about a second, and Fulmine's 256 samples at 256 Hz."""
    return 8 << levels


def amplitude_of(stretches: Sequence[Samples], window: int) -> float:
    """That of the median window which is not flat, or 0."""
    each = np.concatenate(
        [
            _amplitudes(stretch[:, start : start + CHUNK_SAMPLES], window)
            for stretch in stretches
            for start in range(0, stretch.shape[1], CHUNK_SAMPLES)
        ]
    )
    return float(np.median(each[each > 0])) if each.any() else 0.0


def _amplitudes(signals: Samples | Floats, size: int) -> Floats:
    """The RMS over all channels together, of each whole piece of `size` about its own mean."""
    count = signals.shape[1] // size
    pieces = signals[:, : count * size].reshape(len(signals), count, size)
    amplitudes: Floats = np.sqrt(pieces.var(axis=2, dtype=np.float64).sum(axis=0))
    return amplitudes


def _without_trend(block: Samples) -> Floats:
    ramp = np.linspace(-1, 1, block.shape[1])
    centred = block - block.mean(axis=1, keepdims=True, dtype=np.float64)
    rest: Floats = centred - np.outer(centred @ ramp / (ramp @ ramp), ramp)
    return rest


def as_weights(taps: Floats) -> NDArray[np.int16]:
    """From (filters, channels, taps), for a tensor of one row."""
    return np.rint(taps[:, :, None] * (1 << FRACTION_BITS)).astype(np.int16)


def _convolve(
    overlay: Overlay,
    x: NDArray[np.int16] | EncryptedTensor,
    taps: Floats,
    key: bytes,
    stride: int = 1,
) -> EncryptedTensor:
    """Along time, which is a tensor's one row. The padding is that of PyWavelets' mode "zero"."""
    result = overlay.conv.conv2d(
        x,
        as_weights(taps),
        shift=FRACTION_BITS,
        stride=stride,
        padding=(0, taps.shape[-1] - stride),
        key=key,
        keep_encrypted=True,
        saturate=False,
    )
    assert isinstance(result, EncryptedTensor)
    return result
