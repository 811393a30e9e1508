"""RISE's encrypted video: frames through CKKS to a SEAL server, and its answers back."""

from ..._util.extras import needed_for

with needed_for("encrypted video"):
    from .camera import Camera
    from .frames import SIZES, generated_clip, read_clip
    from .picture import draw
    from .rates import Rates
    from .scheme import PARAMETERS
    from .server import Server
    from .session import Exchange, exchange
    from .viewer import Viewer

__all__ = [
    "PARAMETERS",
    "SIZES",
    "Camera",
    "Exchange",
    "Rates",
    "Server",
    "Viewer",
    "draw",
    "exchange",
    "generated_clip",
    "read_clip",
]
