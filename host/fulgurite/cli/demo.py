"""`fulgurite demo`: the main job, on a photograph."""

import secrets
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from . import options, outputs, overwriting

HELP = "Decrypt, convolve and encrypt a photograph on the vision overlay, and draw the result."

_SOFTWARE = "fulgurite demo"
_OWN_PICTURE = rb"\x89PNG.*tEXtSoftware\0" + _SOFTWARE.encode()


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("image", nargs="?", type=Path, metavar="IMAGE", help="default: a sample")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("fulgurite-demo"),
        metavar="DIR",
        help="where demo.png goes; default: %(default)s",
    )
    parser.add_argument(
        "--size",
        type=int,
        default=256,
        metavar="PIXELS",
        help="shrink the photograph's longer side to this, at most 1024; default: %(default)s",
    )
    overwriting.add_force(parser)
    options.add_device(parser)


def run(arguments: Namespace) -> int:
    from .. import demo

    photograph = demo.load_photograph(arguments.image, arguments.size)
    arguments.out.mkdir(parents=True, exist_ok=True)
    picture = overwriting.claim(
        arguments.out / "demo.png", arguments, [arguments.image], report=_OWN_PICTURE, private=False
    )

    overlay = options.load_overlay("vision", arguments, "aes", "conv")
    x, key = demo.planes(photograph), secrets.token_bytes(32)
    filters, _, side, _ = demo.filter_bank(16).shape
    print(f"The {overlay.name} overlay for {overlay.board}, on the {overlay.backend} back end")
    print(
        f"{x.shape[2]}×{x.shape[1]} pixels in {len(x)} planes, {filters} filters of {side}×{side}, "
        "all under AES-128-XTS in DDR\n",
        flush=True,
    )
    results = []
    for weight_bits in (16, 8, 4):
        print(f"Running with {weight_bits}-bit weights", file=sys.stderr)
        results.append(demo.run(overlay, x, key, weight_bits))

    print(demo.table(results))
    print("\nDecrypted by `cryptography`, every output equals SciPy's.")
    outputs.save(demo.draw(photograph, results), picture, metadata={"Software": _SOFTWARE})
    return 0
