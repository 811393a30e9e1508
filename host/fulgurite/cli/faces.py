"""`fulgurite faces`: the face detector, on a photograph."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import options, outputs

HELP = "Find faces in a photograph on the vision overlay, and encrypt it if there is one."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("image", nargs="?", type=Path, metavar="IMAGE", help="default: a sample")
    parser.add_argument(
        "--size",
        type=int,
        default=320,
        metavar="PIXELS",
        help="search as if the longer side had at most this many; default: %(default)s",
    )
    parser.add_argument(
        "--weights", type=Path, metavar="DIR", help="your own pnet.npz and rnet.npz"
    )
    parser.add_argument(
        "--weight-bits", type=int, choices=(16, 8), default=16, help="default: %(default)s"
    )
    outputs.add_store(parser, "a photograph that has a face")
    outputs.add_picture(parser)
    options.add_device(parser)


def run(arguments: Namespace) -> int:
    from ..applications import faces
    from ..applications.faces.detector import SMALLEST_FACE
    from ..drivers.checks import integer_within
    from ..images import load_image

    size = integer_within(arguments.size, "--size", SMALLEST_FACE, 2048)
    key = outputs.key_of(arguments)
    picture = outputs.claim_picture(arguments, [arguments.image])
    store = outputs.claim_store(arguments, [arguments.image])
    frame = load_image(arguments.image) if arguments.image else faces.sample_frame()
    shorter, longer = sorted(frame.shape[:2])
    smallest = min(round(SMALLEST_FACE * max(longer / size, 1)), max(shorter, SMALLEST_FACE))

    detector = faces.Detector(arguments.weights, arguments.weight_bits)
    overlay = options.load_overlay("vision", arguments, "aes", "conv")
    with outputs.staged(store) as path:
        detection = detector.detect(overlay, frame, key, path, smallest=smallest)
    print(f"{frame.shape[1]}×{frame.shape[0]} pixels, searched for faces of {smallest} and more")
    print(f"{detection}\n\n{detection.steps}\n")
    if arguments.store and detection.encrypted:
        print(f"Wrote {arguments.store}")
    if picture:
        outputs.save(faces.draw(detection), picture)
    return 0
