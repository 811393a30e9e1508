"""ResNet-20 and CIFAR-10's test images, from FULGURITE_TEST_DATA."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..applications.classification import IMAGENET_MEAN, IMAGENET_STD
from .data import public_file


def resnet20() -> Path:
    return public_file("cifar10/resnet20.onnx")


def images(count: int | None = None) -> NDArray[np.float32]:
    """The first so many, or all, scaled as in training."""
    pixels = np.load(public_file("cifar10/test-images.npz"))["images"][:count]
    scaled = (pixels / 255 - IMAGENET_MEAN) / IMAGENET_STD
    return np.ascontiguousarray(scaled.transpose(0, 3, 1, 2), np.float32)
