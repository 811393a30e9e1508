"""`fulgurite video`: frames through CKKS to a SEAL server, and back."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import options, outputs

HELP = "Encrypt video on the ckks30 overlay, have SEAL find its motion, and decrypt the answer."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "clip", nargs="*", type=Path, metavar="FRAME", help="pictures or a GIF; default: generated"
    )
    parser.add_argument(
        "--size",
        type=str.lower,
        choices=("qqvga", "qvga"),
        default="qqvga",
        help="160×120 or 320×240; default: %(default)s",
    )
    parser.add_argument(
        "--packing",
        type=str.lower,
        choices=("pixel", "rise"),
        default="pixel",
        help="a pixel a slot, or RISE's 30 bits, which SEAL can only replay; default: %(default)s",
    )
    parser.add_argument(
        "--secret-key", action="store_true", help="give the camera the secret key: half the bytes"
    )
    parser.add_argument(
        "--frames", type=int, default=3, metavar="N", help="stop after these; default: %(default)s"
    )
    outputs.add_picture(parser)
    options.add_device(parser)


def run(arguments: Namespace) -> int:
    from ..applications import video

    picture = outputs.claim_picture(arguments, arguments.clip)
    if arguments.clip:
        name, clip = "frame", video.read_clip(arguments.clip, arguments.size, arguments.frames)
        if len(clip) == arguments.frames:
            print(f"Reading stops after frame {len(clip)} (--frames).", flush=True)
    else:
        name, clip = "generated frame", video.generated_clip(arguments.size, arguments.frames)
        print("The clip is generated.", flush=True)

    overlay = options.load_overlay("ckks30", arguments, "ckks")
    viewer = video.Viewer(overlay, arguments.packing)
    key = viewer.secret if arguments.secret_key else viewer.public
    exchange = video.exchange(video.Camera(overlay, arguments.packing, key=key), clip, viewer)
    print(f"{exchange}\n\nSending:\n{exchange.sending}\n\nAnswering:\n{exchange.answering}\n")
    print(f"{exchange.rates}\n")
    if picture:
        outputs.save(video.draw(exchange, name), picture)
    return 0
