"""`fulgurite seizures`: train on part of an EEG, and test on the rest."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from . import options, outputs

HELP = "Train a seizure detector on part of an EEG, and test it on the rest. Not a medical device."


def _span(text: str) -> tuple[float, float] | None:
    if text == "none":
        return None
    try:
        start, end = map(float, re.split("[-\N{EN DASH}]", text))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not two times in seconds, as in 120-185.5") from None
    return start, end


def _given(spans: list[tuple[float, float] | None] | None) -> list[tuple[float, float]] | None:
    return None if spans is None else [span for span in spans if span]


def _names(text: str) -> list[str]:
    return text.split(",")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "recording", nargs="?", type=Path, metavar="EEG", help="EDF or CSV; default: generated"
    )
    for flag, meaning in (
        ("--seizure", "seconds of a seizure, once for each; default: those that the file marks"),
        ("--train", "seconds to train on, once for each stretch; default: about half"),
        ("--test-seizure", "as --seizure, for the file of --test; `none` if it has none"),
    ):
        parser.add_argument(flag, type=_span, action="append", metavar="START-END", help=meaning)
    parser.add_argument(
        "--test", type=Path, metavar="EEG", help="train on all of the first file, and run on this"
    )
    parser.add_argument("--rate", type=float, metavar="HZ", help="for a CSV with no time column")
    parser.add_argument(
        "--channels", type=_names, metavar="A,B,...", help="default: those named as EEG"
    )
    outputs.add_store(parser, "the principal components")
    outputs.add_picture(parser)
    options.add_device(parser)


def _listed(spans: Iterable[tuple[float, float]]) -> str:
    return ", ".join(f"{start:.1f}-{end:.1f} s" for start, end in spans) or "none"


def run(arguments: Namespace) -> int:
    import numpy as np

    from ..applications import seizures

    key = outputs.key_of(arguments)
    inputs = [arguments.recording, arguments.test]
    picture = outputs.claim_picture(arguments, inputs)
    store = outputs.claim_store(arguments, inputs)
    if arguments.test_seizure and not arguments.test:
        raise ValueError("--test-seizure describes the file of --test, and none was given")
    read = partial(seizures.read_recording, sample_rate=arguments.rate)
    if arguments.recording:
        known = read(
            arguments.recording, channels=arguments.channels, seizures=_given(arguments.seizure)
        )
    elif arguments.seizure or arguments.rate or arguments.channels:
        raise ValueError("--seizure, --rate and --channels describe a file, and none was given")
    else:
        known = seizures.generated_recording()
    stretches = seizures.training_stretches(known)
    if arguments.test:
        tested = read(
            arguments.test, channels=known.channels, seizures=_given(arguments.test_seizure)
        )
        stretches = ((0, known.seconds),)
        if np.array_equal(tested.signals, known.signals):
            raise ValueError(
                f"{tested.name} is the recording that training sees: leave --test out, "
                "and it is split in time"
            )
    else:
        tested = known
    stretches = known.checked(_given(arguments.train) or stretches, "training stretch")
    seen = stretches
    if arguments.test:
        shared = seizures.shared_time(tested, known)
        seen = (shared,) if shared else ()
    print(f"{known.name}: {known.seconds:,.0f} s at {known.sample_rate:g} Hz")
    print(f"channels:        {', '.join(known.channels)}")
    print(f"marked seizures: {_listed(known.seizures)}")
    print(f"trained on:      {_listed(stretches)}", flush=True)
    if arguments.test and seen:
        print(f"in both files:   {_listed(seen)} of {tested.name}, which is not scored")

    overlay = options.load_overlay("vision", arguments, "aes", "conv")
    detector = seizures.Detector.train(overlay, known, stretches)
    with outputs.staged(store) as path:
        detection = detector.detect(overlay, tested, key, path)
    print(f"\nAlarms in {tested.name}: {_listed(detection.alarms)}")
    if tested.seizures:
        print(f"\nIn the time that training did not see:\n{seizures.score(detection, seen)}")
    print(f"\n{detection.steps}\n")
    if arguments.store:
        print(f"Wrote {arguments.store}")
    if picture:
        outputs.save(seizures.draw(detection, seen), picture)
    return 0
