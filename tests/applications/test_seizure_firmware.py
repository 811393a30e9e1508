"""The cluster's firmware against the host's steps, which test_seizures.py holds to PyWavelets."""

from dataclasses import replace

import numpy as np
import pytest

from fulgurite.applications import seizures
from fulgurite.applications.seizures import filters


@pytest.fixture(scope="module")
def recording():
    whole = seizures.generated_recording(seconds=80)
    return seizures.Recording(whole.signals[:3, ::4], whole.channels[:3], 64, whole.seizures)


@pytest.fixture
def detector(overlay, recording):
    return seizures.Detector.train(overlay("cluster"), recording, [(0, 42)])


@pytest.fixture
def compare(overlay, key, tmp_path):
    """Detects in both ways, and gives the firmware's findings."""

    def both(detector, recording, signals):
        tested = replace(recording, signals=signals, seizures=())
        found, expected = (
            detector.detect(overlay(name), tested, key, tmp_path / name)
            for name in ("cluster", "vision")
        )
        assert found.alarms == expected.alarms
        assert np.allclose(found.margins, expected.margins, rtol=0, atol=2e-3)
        ours, theirs = (seizures.load_records(tmp_path / n, key) for n in ("cluster", "vision"))
        assert np.mean(np.isclose(ours.signals, theirs.signals, rtol=1e-6, atol=1e-3)) > 0.99
        return found

    return both


def test_alarms_are_the_hosts_across_chunks_and_runs(
    overlay, compare, detector, recording, monkeypatch
):
    """Two bursts that count as one alarm, and a third that does not."""
    monkeypatch.setattr(filters, "CHUNK_SAMPLES", 320)
    overlay("cluster").runner.max_buffer_bytes = 3 * 320 * 3 * 4
    spans = (60, 63), (40, 43), (60, 63), (30, 41), (60, 63.4)
    found = compare(detector, recording, np.hstack([recording.during(span) for span in spans]))
    assert len(found.alarms) == 2 and found.alarms[0][1] > 8
    on_chip = [step.name for step in found.steps if step.where == "chip" and step.cycles > 0]
    assert "energies, SVM and alarm" in on_chip and len(on_chip) == 5


@pytest.mark.parametrize("fault", ["offset", "jump", "spike", "strong"])
def test_parts_are_cut_and_scaled_as_on_the_host(compare, detector, recording, fault):
    signals, time = recording.during((54, 59.1)), np.arange(326)
    added = {
        "offset": np.c_[[1, -1, 0]],
        "jump": np.c_[[1, -0.5, 0]] * (time > 200),
        "spike": time == 20,
        "strong": signals / 400,
    }
    compare(detector, recording, signals + 20_000 * added[fault])


def test_fulmines_size_has_several_groups_and_blocks(overlay, compare):
    whole = seizures.generated_recording(seconds=24)
    detector = seizures.Detector.train(overlay("vision"), whole, [(0, 12)])
    assert compare(detector, whole, whole.during((16.5, 20.1))).alarms


def test_ddr_holds_only_ciphertext(overlay, detector, recording, key, monkeypatch):
    ol, seen = overlay("cluster"), []
    run = ol.cpu.run

    def watched(program, nonce, *arrays, **options):
        ended = run(program, nonce, *arrays, **options)
        seen.extend(block for each in arrays for block in each.view("V16").tolist() if any(block))
        return ended

    monkeypatch.setattr(ol.cpu, "run", watched)
    repeating = replace(recording, signals=np.tile(recording.signals[:, :32], 4), seizures=())
    for _ in range(2):
        detector.detect(ol, repeating, key)
    assert len({*seen}) == len(seen) > 500


def test_what_outgrows_the_cluster_is_refused_at_once(overlay, detector, recording, key):
    signals = recording.signals.copy()
    signals[0, 9] = 9e9
    with pytest.raises(ValueError, match="too coarse"):
        detector.detect(overlay("cluster"), replace(recording, signals=signals), key)
    fast = replace(detector, sample_rate=16_384, filters=replace(detector.filters, levels=11))
    long = replace(
        recording, signals=np.tile(recording.signals, 4), sample_rate=16_384, seizures=()
    )
    with pytest.raises(ValueError, match="but the scratchpad has 128"):
        fast.detect(overlay("cluster"), long, key)
