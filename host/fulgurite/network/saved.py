"""A quantised network as a NumPy .npz file, with no pickle in it."""

import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from .._util.archives import DAMAGE, read_array
from .._util.reading import has_form
from .._util.writing import staged
from ..drivers.conv import checks
from .calibration import Quantisation
from .graph import DTYPES, MAX_BYTES, MAX_FIXED_BATCH, MAX_NODES, Array, Graph, Input, Node
from .grids import LIMITS, Grid
from .migration import Former, FormerFilters
from .rounding import Rounded
from .well_formed import check_nodes

VERSION = 3
MAX_HEADER_BYTES = 16 << 20
_PARTS: tuple[str, ...] = "weights", "unit", "bias", "steps"
_FORMER_PARTS: tuple[str, ...] = "weights", "bias", "shift"
_NODE = {
    "name": str,
    "op": str,
    "inputs": [str],
    "outputs": [str],
    "attributes": dict,
    "opset": int,
}
_HEADER = {
    "nodes": [_NODE],
    "constants": [str],
    "inputs": [{"name": str, "shape": [int | None], "dtype": str}],
    "outputs": [str],
    "skipped": [str],
    "bits": {str: int},
}
_SINCE_VERSION_3 = {
    "activation_bits": int,
    "grids": {str: {"steps": [float], "zero": int}},
    "largest": [float],
}


class _RefusedError(ValueError):
    """The file may be sound, but this release does not read it."""


def save(path: str | os.PathLike[str], graph: Graph, quantisation: Quantisation | Former) -> None:
    target = Path(path).resolve()
    if target.exists() and not _is_replaceable(target):
        raise FileExistsError(f"{path} is not a saved network, and would be overwritten")
    header = {
        "fulgurite_network": VERSION,
        "nodes": [asdict(node) for node in graph.nodes],
        "constants": [*graph.constants],
        "inputs": [asdict(each) for each in graph.inputs],
        "outputs": graph.outputs,
        "skipped": sorted(quantisation.skipped),
    }
    layers: Mapping[str, Rounded | FormerFilters]
    if isinstance(quantisation, Former):
        parts, layers = _FORMER_PARTS, quantisation.filters
        header["scales"] = {key: steps.tolist() for key, steps in quantisation.scales.items()}
    else:
        parts, layers = _PARTS, quantisation.weights
        header |= {"activation_bits": quantisation.bits, "largest": quantisation.largest}
        header["grids"] = {
            key: {"steps": grid.step.tolist(), "zero": int(grid.zero[0])}
            for key, grid in quantisation.grids.items()
        }
    header["bits"] = {key: layer.bits for key, layer in layers.items()}
    arrays = {f"constant{at}": value for at, value in enumerate(graph.constants.values())}
    for at, layer in enumerate(layers.values()):
        arrays |= {
            f"{part}{at}": np.asarray(each) for part, each in zip(parts, layer, strict=False)
        }
    with staged(target, private=False) as partial:
        with partial.open("xb") as file:
            np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
        with _opened(partial, path) as archive:  # what `load` would refuse replaces nothing
            _header(archive)


def load(path: str | os.PathLike[str]) -> tuple[Graph, Quantisation | Former]:
    with _opened(Path(path), path) as archive:
        header = _header(archive)
        if (version := header["fulgurite_network"]) not in range(1, VERSION + 1):
            raise _RefusedError(
                f"has version {version!r}, but this release reads versions up to {VERSION}"
            )
        if len(header["nodes"]) > MAX_NODES:
            raise _RefusedError(f"has more than {MAX_NODES:,} nodes")
        if version < 3:
            source = {"name": header.get("input"), "shape": header["input_shape"]}
            header = {"skipped": [], **header, "inputs": [source | {"dtype": "float32"}]}
        if (header["inputs"][0]["shape"][0] or 0) > MAX_FIXED_BATCH:
            raise _RefusedError(f"has a batch fixed at over {MAX_FIXED_BATCH:,}")
        graph = _graph(header, archive)
        if "scales" in header:
            return graph, _former(header, archive)
        return graph, _quantisation(header, archive)


@contextmanager
def _opened(path: Path, name: object) -> Iterator[zipfile.ZipFile]:
    """Nothing is compressed, so the arrays can take no more memory than the file has bytes."""
    try:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise _RefusedError(f"has more than {MAX_BYTES:,} bytes")
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo("header.npy").file_size > MAX_HEADER_BYTES:
                raise _RefusedError(f"has a header of more than {MAX_HEADER_BYTES:,} bytes")
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                raise _RefusedError("is compressed, and a saved network never is")
            if sum(entry.file_size for entry in archive.infolist()) > size:
                raise EOFError
            yield archive
    except _RefusedError as error:
        raise ValueError(f"{name} {error}") from None
    except MemoryError:
        raise ValueError(f"{name} does not fit this computer's memory") from None
    except DAMAGE:
        raise ValueError(f"{name} is not a network that Fulgurite saved, or is damaged") from None


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    if not path.stat().st_size:  # as `tempfile` makes them
        return True
    try:
        with _opened(path, path) as archive:
            return bool(_header(archive)["fulgurite_network"])
    except ValueError:
        return False


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    return read_array(archive, archive.getinfo(f"{name}.npy"))


def _header(archive: zipfile.ZipFile) -> Any:
    return json.loads(_array(archive, "header").tobytes())


def _graph(header: dict[str, Any], archive: zipfile.ZipFile) -> Graph:
    if not has_form(header, _HEADER):
        raise ValueError
    graph = Graph(
        [Node(**fields) for fields in header["nodes"]],
        {name: _array(archive, f"constant{at}") for at, name in enumerate(header["constants"])},
        [Input(**fields) for fields in header["inputs"]],
        header["outputs"],
    )
    check_nodes(graph.nodes)
    sizes = (size for each in graph.inputs for size in each.shape if size is not None)
    known = all(each.shape and each.dtype in DTYPES.values() for each in graph.inputs)
    encoded = all(isinstance(node.encoded, str) for node in graph.nodes)
    if min(sizes, default=1) < 1 or not (known and encoded):
        raise ValueError
    return graph


def _quantisation(header: dict[str, Any], archive: zipfile.ZipFile) -> Quantisation:
    if not has_form(header, _SINCE_VERSION_3) or len(header["largest"]) != len(header["inputs"]):
        raise ValueError
    bits, grids, weights = header["activation_bits"], {}, {}
    for key, grid in header["grids"].items():
        top = {8: LIMITS[11 if key.endswith("<") else 8][1], 16: 0}[bits]
        grids[key] = Grid.of(
            _positive(grid["steps"]), checks.integers(grid["zero"], "zero", 0, top)
        )
    for at, (key, precision) in enumerate(header["bits"].items()):
        integers, unit, bias, steps = (_array(archive, f"{part}{at}") for part in _PARTS)
        fits = unit.shape == bias.shape == (len(integers),) and (bits == 16 or precision == 8)
        if not (fits and bias.dtype.kind == "f" and np.isfinite(bias).all()):
            raise ValueError
        integers = _weights(integers, precision)
        weights[key] = Rounded(integers, _positive(unit), bias, _positive(steps), precision)
    return Quantisation(bits, grids, weights, frozenset(header["skipped"]), (*header["largest"],))


def _former(header: dict[str, Any], archive: zipfile.ZipFile) -> Former:
    """Version 1 had one scale for each tensor, where version 2 has a list."""
    if not has_form(
        header["scales"], {str: float if header["fulgurite_network"] == 1 else [float]}
    ):
        raise ValueError
    filters = {}
    for at, (key, bits) in enumerate(header["bits"].items()):
        weights, bias, shift = (_array(archive, f"{part}{at}") for part in _FORMER_PARTS)
        bias = checks.per_channel(
            checks.integers(bias, "bias", -(1 << 46), 1 << 46), "bias", len(weights)
        )
        shift = checks.per_channel(checks.integers(shift, "shift", 0, 63), "shift", len(weights))
        filters[key] = FormerFilters(_weights(weights, bits), bias, shift, bits)
    scales = {key: _positive(np.atleast_1d(steps)) for key, steps in header["scales"].items()}
    if not scales.keys() >= {"", *filters} or len(header["inputs"]) > 1:
        raise ValueError
    return Former(scales, filters, frozenset(header["skipped"]))


def _positive(values: Any) -> Array:
    array = np.asarray(values, np.float64)
    if array.ndim != 1 or not 0 < array.min() <= array.max() < np.inf:
        raise ValueError
    return array


def _weights(integers: Array, bits: int) -> Array:
    """A value out of range would spill into its neighbour when it is packed."""
    half = 1 << checks.weight_bits(bits) - 1
    return checks.integers(integers, "weights", -half, half - 1).astype(np.int16)
