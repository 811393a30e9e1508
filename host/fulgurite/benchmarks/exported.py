"""Exported networks on `cluster`, run by firmware alone."""

import secrets
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import SimulationError
from ..network import Network
from ..network.graph import Array
from ..overlay import Overlay
from ..verify.measurement import Measurement
from . import cifar

_KEY = bytes(range(32))
_CALIBRATION = 8

# Its arguments are the data, a nonce, each image's cycles, the images, and each output.
_PROGRAM = r"""
#include <stdio.h>
#include "network.h"

static fg_network net;

int main(void) {
  const fg_network_model* model = &network_model;
  int error = fg_network_open(&net, model, fg_argument(0), *(uint64_t*)fg_argument(1).data);
  uint32_t* cycles = fg_argument(2).data;
  for (unsigned image = 0; !error && image < fg_argument(2).bytes / sizeof *cycles; ++image) {
    const void* input = (network_input_0*)fg_argument(3).data + image;
    void* outputs[model->output_count];
    for (unsigned i = 0; i < model->output_count; ++i) {
      outputs[i] = (float*)fg_argument(4 + i).data + image * model->outputs[i].values;
    }
    const uint32_t start = fg_cycles();
    error = fg_network_run(&net, &input, outputs);
    cycles[image] = fg_cycles() - start;
  }
  fputs(net.error, stdout);
  return error;
}
"""


class Outcome(NamedTuple):
    outputs: list[Array]
    cycles: list[int]  # of each image
    error: str


def run(
    overlay: Overlay, folder: Path, images: Array, like: Any, key: bytes | None = None
) -> Outcome:
    """Runs the export in `folder`, whose outputs have the shapes of those in `like`."""
    outputs = [np.zeros(each.shape, "f4") for each in (like if isinstance(like, tuple) else [like])]
    cycles = np.zeros(len(images), np.uint32)
    ended = overlay.cpu.run(
        overlay.cpu.compile(folder / "network.c", text=_PROGRAM, flags=["-I", str(folder)]),
        *((folder / "network.bin").read_bytes(), secrets.token_bytes(8), cycles),
        *(np.ascontiguousarray(images), *outputs),
        keys=[key[: len(key) // 2], key[len(key) // 2 :]] if key else [],
        shared_bytes=1 << 20,
    )
    return Outcome(outputs, cycles.tolist(), ended.stdout)


def resnet20(overlay: Overlay) -> list[Measurement]:
    images = cifar.images(_CALIBRATION + 1)
    network = Network.from_onnx(cifar.resnet20(), 8, images[1:])
    expected, by_python = network.run(overlay, images[:1], _KEY), overlay.last_run.cycles
    with tempfile.TemporaryDirectory(prefix="fulgurite-") as folder:
        network.export(folder, overlay, shapes=[images.shape[1:]], key=_KEY)
        [logits], [cycles], error = run(overlay, Path(folder), images[:1], expected, _KEY)
    if error:
        raise SimulationError(error)
    work = "ResNet-20 exported to firmware, 32×32 floats, encrypted, 8-bit weights"
    row = partial(Measurement, work, overlay.name, overlay.board)
    return [
        row(np.count_nonzero(logits != expected), "logits unlike `run`'s", cycles, at_most=0),
        row(cycles, "cycles an image, from floats to floats", cycles),
        row(by_python, "cycles of the list alone, from Python", by_python),
    ]
