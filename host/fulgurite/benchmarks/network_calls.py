"""What the host adds to a repeated convolution or network, as calls.py measures it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..applications.classification import IMAGENET_MEAN, IMAGENET_STD
from ..network import Network, models
from ..overlay import Overlay
from ..tax.rivalry import require_agreement
from ..verify import oracles
from ..verify.measurement import Measurement
from . import cifar, photographs
from .calls import host_share

_KEY = bytes(range(32))
_CALIBRATING = 8


def conv2d(overlay: Overlay) -> Iterator[Measurement]:
    rng, work = np.random.default_rng(0), "3×3, 16 to 16 channels, 128×128"
    x = rng.integers(-2000, 2000, (16, 128, 128), np.int16)
    w = rng.integers(-2000, 2000, (16, 16, 3, 3), np.int16)
    layer = partial(overlay.conv.conv2d, w=w, shift=14, padding=1)
    placed, sealed = overlay.conv.to_device(x), overlay.conv.to_device(x, key=_KEY)
    expected = oracles.conv2d(x, w, shift=14, padding=1)
    require_agreement(np.array_equal(np.asarray(layer(placed)), expected), "NumPy")

    yield host_share(overlay, f"{work}, NumPy in and out", partial(layer, x), 0.5)
    yield host_share(overlay, f"{work}, NumPy, with a key", partial(layer, x, key=_KEY), None)
    yield host_share(overlay, f"{work}, on device tensors", partial(layer, placed), 0.05)
    keyed = partial(layer, sealed, key=_KEY)
    yield host_share(overlay, f"{work}, on device tensors, with a key", keyed, None)


def resnet20(overlay: Overlay) -> Iterator[Measurement]:
    images = cifar.images(_CALIBRATING + 1)
    network = Network.from_onnx(cifar.resnet20(), 8, images[1:])
    work, run = "ResNet-20 on one image, 8-bit weights", partial(network.run, overlay, images[:1])
    require_agreement(np.array_equal(run(_KEY), network.emulate(images[:1])), "the host's model")
    yield host_share(overlay, work, run, None)
    yield host_share(overlay, f"{work}, with a key", partial(run, _KEY), 0.2)


def mobilenet_v2(overlay: Overlay) -> Iterator[Measurement]:
    crops = photographs.crops(photographs.CALIBRATING, _CALIBRATING, 224).transpose(0, 2, 3, 1)
    frames = np.rint((crops * IMAGENET_STD + IMAGENET_MEAN) * 255).astype(np.uint8, order="C")
    scaling = {"mean": IMAGENET_MEAN, "std": IMAGENET_STD}
    network = Network.from_onnx(models.mobilenet_v2(), 8, frames, activation_bits=8, **scaling)
    run = partial(network.run, overlay, frames[:1], _KEY)
    require_agreement(np.array_equal(run(), network.emulate(frames[:1])), "the host's model")
    yield host_share(overlay, "MobileNetV2 on one uint8 image, with a key", run, 0.1, repeats=3)
