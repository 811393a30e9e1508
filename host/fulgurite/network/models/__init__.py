"""Well-known networks as ONNX models, to try and to measure. The ResNets are in `network.resnet`.

The MobileNets have trained weights from the Hugging Face hub. The others have their published
layers and seeded random weights: they take the real network's cycles, and recognise nothing.
"""

from ..._util.extras import needed_for

with needed_for("building a model"):
    from .mobilenet import mobilenet_v2, mobilenet_v3
    from .tiny import autoencoder, ds_cnn, mobilenet_v1, resnet8
    from .unet import unet
    from .yolo import yolov8n

__all__ = [
    "autoencoder",
    "ds_cnn",
    "mobilenet_v1",
    "mobilenet_v2",
    "mobilenet_v3",
    "resnet8",
    "unet",
    "yolov8n",
]
