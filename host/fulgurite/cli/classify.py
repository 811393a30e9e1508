"""`fulgurite classify`: pictures through an ONNX network on the `vision` overlay."""

import itertools
import math
import secrets
import sys
import zipfile
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import options, overwriting

if TYPE_CHECKING:
    from ..network import Network
    from ..overlay import Overlay

HELP = "Classify pictures with an ONNX network on the vision overlay, encrypted in DDR."

_USUAL_SIDE, _LARGEST_SIDE = 224, 4096
_BITS = ("16", "8", "4")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="an ONNX file, or what --save wrote")
    add("images", nargs="+", type=Path, metavar="IMAGE")
    add(
        "--bits",
        "--weight-bits",
        action="append",
        default=[],
        metavar="[LAYER=]BITS",
        help="16 (the default), 8 or 4; repeat it with layers' names or patterns",
    )
    add(
        "--activation-bits",
        type=int,
        choices=(16, 8),
        help="16 (the default) or 8, which is faster and has 8-bit weights",
    )
    add(
        "--calibrate",
        action="extend",
        nargs="+",
        type=Path,
        metavar="IMAGE",
        help="typical pictures; default: each picture calibrates its own run",
    )
    add(
        "--size",
        type=int,
        metavar="PIXELS",
        help=f"if the model takes any size; default: each picture's own, at most {_USUAL_SIDE}",
    )
    add(
        "--mean",
        metavar="R,G,B",
        help="subtracted from pixels of 0 to 1; default: ImageNet's; grey: 0",
    )
    add("--std", metavar="R,G,B", help="divides them after that; default: ImageNet's; grey: 1")
    add("--labels", type=Path, metavar="FILE", help="the classes' names, one a line")
    add("--top", type=int, default=5, metavar="N", help="classes to print; default: %(default)s")
    add("--layers", action="store_true", help="print each layer's precision, error and cycles")
    add("--plain", action="store_true", help="do not encrypt weights and activations")
    add("--save", type=Path, metavar="FILE", help="write the quantised network to a new file")
    overwriting.add_force(parser)
    options.add_device(parser)


def parse_bits(settings: Sequence[str]) -> dict[str, int]:
    """Each --bits, by pattern. What names no layer comes last, as the default for the others."""
    asked = {}
    for setting in sorted(settings, key=lambda each: "=" not in each):
        layer, _, bits = setting.rpartition("=")
        if bits.strip() not in _BITS:
            raise ValueError(f"--bits must be 16, 8 or 4, or LAYER=BITS, not {setting!r}")
        asked[layer.strip() or "*"] = int(bits)
    return asked


def parse_channel_values(text: str | None, name: str, channels: int, default: Any) -> Any:
    """--mean or --std: one number, or one for each channel."""
    if text is None:
        return default
    try:
        numbers = [float(part) for part in text.strip("()[] ").replace(",", " ").split()]
    except ValueError:
        numbers = []
    if len(numbers) not in (1, channels) or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{name} must be a number, or one for each of {channels}, not {text!r}")
    if name == "--std" and not all(numbers):
        raise ValueError("--std must not be 0")
    return numbers


def _reader(arguments: Namespace, given: Sequence[int | None], dtype: str) -> Callable[[Path], Any]:
    """Turns a file into an input for a model whose images have this shape and type."""
    from ..applications.classification import IMAGENET_MEAN, IMAGENET_STD, prepare
    from ..images import load_image

    last = _has_channels_last(given)
    shape = (given[2], *given[:2]) if last else given
    if len(shape) != 3 or shape[0] not in (1, 3, None) or dtype not in ("float32", "uint8"):
        raise ValueError(
            f"the model takes {dtype} inputs of shape {tuple(given)}, not RGB or grey pictures"
        )
    if dtype == "uint8" and (arguments.mean or arguments.std):
        raise ValueError("the model scales its own pixels, so leave out --mean and --std")
    side, grey = arguments.size, shape[0] == 1
    if side is not None and not 1 <= side <= _LARGEST_SIDE:
        raise ValueError(f"--size must be from 1 to {_LARGEST_SIDE}, not {side}")
    if side is not None and any(fixed not in (None, side) for fixed in shape[1:]):
        raise ValueError(f"the model takes only {shape[1]}×{shape[2]} pixels, so leave out --size")
    mean = parse_channel_values(
        arguments.mean, "--mean", shape[0] or 3, 0 if grey else IMAGENET_MEAN
    )
    std = parse_channel_values(arguments.std, "--std", shape[0] or 3, 1 if grey else IMAGENET_STD)
    if dtype == "uint8":
        mean, std = 0, 1 / 255

    def read(path: Path) -> Any:
        picture = load_image(path)
        own = side or min(*picture.shape[:2], _USUAL_SIDE)
        planes = prepare([picture], (shape[1] or own, shape[2] or own), mean, std, grey)[0]
        pixels = planes.round().astype(dtype) if dtype == "uint8" else planes
        return pixels.transpose(1, 2, 0) if last else pixels

    return read


def _has_channels_last(shape: Sequence[int | None]) -> bool:
    return len(shape) == 3 and shape[2] in (1, 3) and shape[0] not in (1, 3)


class _Job:
    """No picture bears on another's result: each has its own size and, by default, calibration."""

    def __init__(self, arguments: Namespace) -> None:
        from ..network import Network
        from ..network.scales import UncalibratedError

        self._shared: Network | None = None
        if zipfile.is_zipfile(arguments.model):
            self._shared = Network.load(arguments.model)
            if arguments.bits or arguments.activation_bits or arguments.calibrate:
                raise ValueError(
                    f"{arguments.model} is quantised already: drop --bits and --calibrate"
                    + " and --activation-bits" * bool(arguments.activation_bits)
                )
            self.input_shape: Sequence[int | None] = self._shared.input_shape
            names, dtype = self._shared.input_names, self._shared.input_dtype.name
        else:
            from ..network import onnx_file

            self._precision, self._bits = parse_bits(arguments.bits), arguments.activation_bits
            self._graph = onnx_file.read(arguments.model)
            first = self._graph.inputs[0]
            self.input_shape, dtype = first.shape[1:], first.dtype
            names = tuple(each.name for each in self._graph.inputs)
        if names[1:]:
            raise ValueError(f"the model has {len(names)} inputs; use fulgurite.Network")
        read = _reader(arguments, self.input_shape, dtype)
        self.images = [read(path) for path in arguments.images]
        if arguments.calibrate:
            self._shared = self.network([read(path) for path in arguments.calibrate])
        elif self._shared is None and self._graph.is_quantised:
            with suppress(UncalibratedError):  # then only some of it is
                self._shared = self._quantised(None)
        self.calibrates_each = self._shared is None

    def network(self, images: Sequence[Any]) -> "Network":
        """Calibrated on these, unless the arguments said otherwise."""
        if not any(image.any() for image in images):  # black, in a grey model, shows no range
            images = [*images, images[0] + 1]
        return self._shared or self._quantised(images)

    def _quantised(self, images: Sequence[Any] | None) -> "Network":
        from ..network import Network
        from ..network.quantise import quantise

        return Network(self._graph, quantise(self._graph, self._precision, images, self._bits))

    def sides(self, shape: Sequence[Any]) -> tuple[Any, Any]:
        """The height and the width."""
        return (
            (shape[0], shape[1]) if _has_channels_last(self.input_shape) else (shape[1], shape[2])
        )

    def batches(self) -> Iterator[list[Any]]:
        """The images in order. Neighbours of one size and one network run together."""
        if self._shared is None:
            return ([image] for image in self.images)
        return ([*same] for _, same in itertools.groupby(self.images, lambda image: image.shape))


def _check_classes(network: "Network", image: Any, labels: Sequence[str], path: Path) -> None:
    shape, *others = network.output_shapes(image.shape)
    scores = math.prod(shape)
    if others or scores != max(shape, default=1):
        raise ValueError("the model does not give one score for each class; use fulgurite.Network")
    classes = max(scores, 2)  # one score is a logit between two classes
    if labels and len(labels) not in (scores, classes):
        raise ValueError(f"{path} has {len(labels):,} labels for {classes:,} classes")


def _notes(arguments: Namespace, job: _Job) -> Iterator[str]:
    """The defaults that bear on the result."""
    if job.calibrates_each:
        yield (
            "It was calibrated on each picture that it classified, which flatters low precisions;"
            " --calibrate takes others."
        )
    if arguments.size is None and None in job.sides(job.input_shape):
        yield "The model takes any size: give the one that it was trained at with --size."


def _load_overlay(arguments: Namespace) -> "Overlay":
    own = options.chosen_overlay(arguments)
    if own and "conv" in own.engines and "aes" not in own.engines and not arguments.plain:
        raise ValueError(f"{own.spec} has no engine aes to encrypt with: add it, or give --plain")
    return options.load_overlay("vision", arguments, "conv")


def run(arguments: Namespace) -> int:
    from ..applications.classification import best_guesses, read_labels

    if arguments.top < 1:
        raise ValueError(f"--top must be at least 1, not {arguments.top}")
    inputs = [arguments.model, arguments.labels, *arguments.images, *(arguments.calibrate or ())]
    saved = arguments.save and overwriting.claim(arguments.save, arguments, inputs, private=False)
    labels = read_labels(arguments.labels) if arguments.labels else []
    job = _Job(arguments)
    if saved:
        network = job.network(job.images)
        _check_classes(network, job.images[0], labels, arguments.labels)
        with saved.staged() as path:
            network.save(path)

    overlay = None
    key = None if arguments.plain else secrets.token_bytes(32)
    paths = iter(arguments.images)
    cycles: defaultdict[tuple[int, int], list[int]] = defaultdict(list)  # by size
    for batch in job.batches():
        try:
            network = job.network(batch)
            _check_classes(network, batch[0], labels, arguments.labels)
        except ValueError as error:
            if overlay is None:
                raise
            raise ValueError(f"{next(paths)}: {error}") from None  # it ran on the others
        overlay = overlay or _load_overlay(arguments)
        profile = network.profile(overlay, batch, key) if arguments.layers else None
        for row in network.run(overlay, batch, key) if profile is None else profile.outputs:
            print(next(paths), *best_guesses(row, labels, arguments.top), sep="\n  ")
        if profile is not None:
            print(f"\n{profile}\n")
        cycles[job.sides(batch[0].shape)] += [overlay.last_run.cycles // len(batch)] * len(batch)
    assert overlay is not None
    costs = (
        f"{sum(each) // len(each):,} cycles an image of {width}×{height}"
        for (height, width), each in cycles.items()
    )
    print(
        f"\n{', '.join(costs)} on {overlay.name} for {overlay.board} ({overlay.backend}),"
        f" {'unencrypted' if key is None else 'under AES-128-XTS in DDR'}."
        "\nThe host scaled the pictures and ranked the classes; --layers shows what ran on chip.",
        *_notes(arguments, job),
        sep="\n",
        file=sys.stderr,
    )
    return 0
