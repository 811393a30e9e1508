"""The jobs that the report measures. Each engine's declaration names its BENCHMARKS here."""

from typing import NamedTuple


class Application(NamedTuple):
    """Names its function, since importing the module needs the extras."""

    module: str
    function: str = "measure"
    overlay: str = ""  # loaded for the function, if it takes one
    headline: str = ""  # how the `work` of its row for the figures page starts
    exact: bool = False  # quick enough for the tests to count again


APPLICATIONS = {
    "resnet20_agreement": Application("networks", "resnet20_agreement", "vision"),
    "resnet18_agreement": Application("networks", "resnet18_agreement", "vision"),
    "resnet20_speed": Application("networks", "resnet20_speed", "vision", headline="ResNet-20"),
    "alexnet_conv2": Application("networks", "alexnet_conv2", "vision", exact=True),
    "calls_aes": Application("calls", "aes", headline="16-byte XTS under a held key"),
    "calls_keccak": Application("calls", "keccak"),
    "ckks_sha3": Application("ckks", "sha3", "ckks30", exact=True),
    "calls_ckks": Application("ckks", "calls"),
    "ckks_files": Application("ckks_files", overlay="ckks"),
    **{name: Application(name) for name in ("faces", "seizures", "demo", "video")},
}
