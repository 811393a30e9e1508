"""The jobs that the report measures. Each engine's declaration names its BENCHMARKS here."""

from typing import NamedTuple

from ..design.boards import DEFAULT_BOARD


class Application(NamedTuple):
    """Names its function, since importing the module needs the extras."""

    module: str
    function: str = "measure"
    overlay: str = ""  # loaded for the function, if it takes one
    headline: str = ""  # how the `work` of its row for the figures page starts
    exact: bool = False  # quick enough for the tests to count again
    board: str = DEFAULT_BOARD
    arguments: tuple[str, ...] = ()  # after the overlay


_TINY = "ds_cnn", "mobilenet_v1", "resnet8", "autoencoder"
_LARGE = "mobilenet_v2", "mobilenet_v2_16", "resnet50", "yolov8n", "mobilenet_v3", "unet"
_HEADLINES = {"mobilenet_v2": "MobileNetV2", "resnet50": "ResNet-50"}

APPLICATIONS = {
    **{
        f"networks/{name}/{board}": Application(
            "network_speed",
            overlay="vision",
            headline=_HEADLINES.get(name, ""),
            exact=name in _TINY,
            board=board,
            arguments=(name,),
        )
        for name in (*_LARGE, *_TINY)
        for board in (DEFAULT_BOARD, "kv260")
    },
    **{
        f"accuracy/{name}": Application("network_accuracy", overlay="vision", arguments=(name,))
        for name in ("mobilenet_v2", "resnet50")
    },
    "resnet20_agreement": Application("networks", "resnet20_agreement", "vision"),
    "resnet18_agreement": Application("networks", "resnet18_agreement", "vision"),
    "resnet20_speed": Application("networks", "resnet20_speed", "vision"),
    "resnet20_exported": Application("exported", "resnet20", "cluster"),
    "alexnet_conv2": Application("networks", "alexnet_conv2", "vision", exact=True),
    "calls_aes": Application("calls", "aes", headline="16-byte XTS under a held key"),
    "calls_keccak": Application("calls", "keccak"),
    **{
        f"calls_{name}": Application("network_calls", name, "vision")
        for name in ("conv2d", "resnet20", "mobilenet_v2")
    },
    "ckks_sha3": Application("ckks", "sha3", "ckks30", exact=True),
    "calls_ckks": Application("ckks", "calls"),
    "riot/thread_metric": Application("riot", "thread_metric"),
    "riot/papers_rate": Application("riot", "papers_rate"),
    "riot/echo": Application("riot", "highest_rates", headline="encrypted echo on RIOT, FG_CFU"),
    "ckks_files": Application("ckks_files", overlay="ckks"),
    **{name: Application(name) for name in ("faces", "seizures", "demo", "video")},
}
