"""`Network.export`: a network as C and data, for firmware/src/network.c to run."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..._util.writing import check_destination, holds_other_data, replacing
from ...design.overlays import Design
from ...drivers.conv.cipher import HostKey
from ..graph import Graph, Shape
from ..plan import Plan
from . import source
from .data import MAGIC, compiled

_NAME = re.compile(r"(?!fg_|fg$)[a-z][a-z0-9_]{0,47}")


def export(
    graph: Graph,
    shapes: Sequence[Shape],
    plan: Plan,
    design: Design,
    folder: str | os.PathLike[str],
    name: str,
    key: Any,
) -> None:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise ValueError(
            "name must be up to 48 small letters, digits and underscores, start with a letter, "
            f"and leave `fg_` to the library; not {name!r}"
        )
    if not {"conv", "riscv"} <= {*design.engines}:
        raise ValueError(f"{design.name} lacks a core or convolution: export for `cluster`")
    if key is not None and not {"aes", "cluster"} <= {*design.engines}:
        raise ValueError("a key needs AES and cores that reach the scratchpad, as on `cluster`")
    model = compiled(graph, shapes, plan, design.parameters, None if key is None else HostKey(key))
    files = {
        Path(folder, f"{name}.bin"): (MAGIC, model.data),
        Path(folder, f"{name}.c"): (source.OPENING, source.definition(name, model, design)),
        Path(folder, f"{name}.h"): (source.OPENING, source.header(name, model)),
    }
    for path, (opening, _) in files.items():
        check_destination(path)
        if holds_other_data(path, re.escape(opening)):
            raise FileExistsError(f"{path} exists, and is no export: choose another name or folder")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, (_, content) in files.items():
        with replacing(path, private=False) as write:
            write(content)
