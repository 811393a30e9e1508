"""The data file: one image's command list, the tables that firmware needs for it, and the weights.

The structs are those of firmware/src/network.c. All that a run writes lies in one *room* of DDR.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...commands import COMMAND_BYTES
from ...drivers.conv.chip import SECTOR_BYTES, Chip
from ...drivers.conv.cipher import HostKey, fresh_sector
from ...drivers.conv.graph import Graph as ChipGraph
from ...drivers.conv.layers import Tensor
from ...drivers.conv.script import BURST_BYTES, Script, compile_script, layout_of
from ...drivers.conv.sectors import ceil_div, pieces
from ...drivers.conv.traffic import TALLY_SECTOR
from ..feeds import Counting
from ..graph import Array, Graph, Shape
from ..plan import MOST_GROWTH, Plan, Usual
from . import arrays

MAGIC = b"fulgurite-net\0\0\0"
FORMAT = 1  # FG_NETWORK_FORMAT

_SLOTS = {"data key": 0, "tweak key": 1}
_COMMAND_WORDS = COMMAND_BYTES // 4
_LARGEST_FLOAT = float(np.finfo(np.float32).max)

Fields = dict[str, Any]  # of a struct of fulgurite/network.h


class Table(NamedTuple):
    offset: int
    entries: int


@dataclass(frozen=True)
class Model:
    data: bytes
    fields: Fields
    inputs: list[Fields]
    outputs: list[Fields]


def compiled(
    graph: Graph,
    shapes: Sequence[Shape],
    plan: Plan,
    parameters: Mapping[str, int],
    key: HostKey | None,
) -> Model:
    usual, chip = plan.usual(), Chip.of(parameters, key.secret if key else None)
    tensors = [*dict.fromkeys(place.tensor for place, _ in usual.results.values())]
    on_chip = ChipGraph(usual.layers.layers, usual.layers.inputs, tensors, chip)
    outputs = arrays.of_outputs(plan.trace, graph.outputs, usual.results, on_chip.layouts)
    writer = _Writer(on_chip, compile_script(on_chip, layout_of(on_chip, 1, tallies=True), 1), key)

    fed = {counting.feed.at: counting for _, counting in usual.layers.countings}
    inputs = [
        _array(each.name, each.dtype, shape)
        | (writer.input(fed[at], shape, usual) if at in fed else {})
        for at, (each, shape) in enumerate(zip(graph.inputs, shapes, strict=True))
    ]
    results = [
        _array(name, "float32", each.shape) | writer.output(each)
        for name, each in zip(graph.outputs, outputs, strict=True)
    ]
    fields = {"bits": plan.scales.bits} | writer.tallies(usual.limits) | writer.commands()
    data = bytes(writer.data)
    return Model(data, fields | {"data_bytes": len(data), "checksum": _sums(data)}, inputs, results)


def _array(name: str, dtype: str, shape: Shape) -> Fields:
    return {"name": name, "dtype": dtype, "shape": shape}


def _sums(data: bytes) -> tuple[int, ...]:
    """Fletcher's, of words: they find damage and a file from another export, but not forgery."""
    sums = np.cumsum(np.frombuffer(data, "<u4"), dtype=np.uint32)
    return int(sums[-1]), int(sums.sum(dtype=np.uint32))


class _Writer:
    def __init__(self, graph: ChipGraph, script: Script, key: HostKey | None) -> None:
        self.data = bytearray(MAGIC)
        self._graph, self._script, self._key = graph, script, key
        self._scratchpad_bytes = 8 * graph.chip.scratchpad_words
        self._longest_piece = len(MAGIC)
        self._numbers = {region: number for number, region in enumerate(script.region_bytes)}
        self._offsets, self._room_bytes = {}, 0
        for region, size in script.region_bytes.items():
            self._offsets[region] = self._room_bytes
            self._room_bytes += ceil_div(size, BURST_BYTES) * BURST_BYTES

    def input(self, counting: Counting, shape: Shape, usual: Usual) -> Fields:
        feed = counting.feed
        at = [each for _, each in usual.layers.countings].index(counting)
        tensor, grid = self._graph.inputs[at], usual.layers.scales.of[feed.map]
        values = arrays.of_input(feed, shape, grid, tensor, self._graph.layouts[tensor])
        low, high = feed.code.bounds if feed.code else (0, 0)
        largest = MOST_GROWTH * usual.largest[feed.at] or _LARGEST_FLOAT
        return {
            "pieces": self._table(self._pieces(f"input {at}", tensor, values)),
            "direct": feed.is_direct,
            "scaled": feed.is_scaled,
            "bounded": feed.code is not None,
            "offset": counting.offset or 0,
            "allowed": usual.allowed[feed.map],
            "largest": min(largest, _LARGEST_FLOAT),
            "low": float(low),
            "high": float(high),
        }

    def output(self, output: arrays.Output) -> Fields:
        parts = [
            piece
            for tensor, values in output.sources.items()
            for piece in self._pieces(f"output {self._graph.outputs.index(tensor)}", tensor, values)
        ]
        found = sum(len(values.index) for values in output.sources.values())
        padded = bool(found < np.prod(output.shape))
        return {"pieces": self._table(parts), "softmax": output.softmax, "padded": padded}

    def tallies(self, limits: Array) -> Fields:
        """Each layer's counts of clipped values lie together."""
        size = self._script.region_bytes["tallies"]
        if self._key and size > self._scratchpad_bytes:
            raise ValueError("at this size, the counts of clipped values outgrow the scratchpad")
        rows, names = [], {}
        for layer, at in sorted((layer, at) for at, (layer, _) in enumerate(self._script.tallies)):
            if layer not in names:
                name = self._graph.layers[layer].name.encode(errors="replace")
                names[layer] = self._append(name + b"\0")
            rows.append((at, limits[layer], names[layer]))
        piece = self._piece("tallies", range(size // TALLY_SECTOR), TALLY_SECTOR, Table(0, 0))
        return {"tallies": self._table(rows), "tally_piece": self._table([piece])}

    def commands(self) -> Fields:
        """With the weights. An address counts from the start of the data, or of the room."""
        first_sector, key_check = fresh_sector(), 0
        constants = np.concatenate([np.zeros(0, "u1"), *map(np.ravel, self._graph.constants)])
        if self._key:
            constants = self._key.encrypt(constants, first_sector + 1, SECTOR_BYTES)
            check = self._key.encrypt(np.frombuffer(MAGIC, np.uint8), first_sector, len(MAGIC))
            key_check = self._append(check.tobytes())
        values = self._offsets | _SLOTS
        values |= {f"{region} tweak": number << 32 for region, number in self._numbers.items()}
        values["constants"] = self._append(constants.tobytes(), BURST_BYTES)
        values["constants tweak"] = first_sector + 1

        encoded = bytes(self._script.commands)
        commands = [
            int.from_bytes(encoded[at : at + COMMAND_BYTES], "little")
            for at in range(0, len(encoded), COMMAND_BYTES)
        ]
        words: dict[str, list[int]] = {"in_data": [], "in_room": [], "tweaks": []}
        kinds = {"constants": "in_data"} | dict.fromkeys(self._offsets, "in_room")
        kinds |= {f"{region} tweak": "tweaks" for region in self._offsets}
        for variable, command, low, _ in self._script.commands.sites:
            commands[command] |= values[variable.name] + variable.offset << low
            if variable.name in kinds:
                words[kinds[variable.name]].append(command * _COMMAND_WORDS + low // 32)
        listed = b"".join(each.to_bytes(COMMAND_BYTES, "little") for each in commands)
        return {
            "commands": Table(self._append(listed), len(commands)),
            **{kind: self._table(own) for kind, own in words.items()},
            "room_bytes": self._room_bytes,
            "staged_bytes": self._longest_piece,
            "regions": len(self._numbers),
            "key_check": key_check,
            "key_check_sector": first_sector >> 64 if self._key else 0,
        }

    def _pieces(self, region: str, tensor: Tensor, values: arrays.Values) -> list[tuple[int, ...]]:
        """Under a key, each goes through the scratchpad."""
        layout, found = self._graph.layouts[tensor], []
        size = layout.sector_size
        most = self._scratchpad_bytes // size if self._key else layout.sectors
        for sectors in pieces(range(layout.sectors), most):
            own = values._replace(offset=values.offset - sectors.start * size)
            own = own.among((own.offset >= 0) & (own.offset < len(sectors) * size))
            if own.index.size:
                runs = arrays.runs_of(own)
                table = Table(self._append(runs.tobytes()), len(runs))
                found.append(self._piece(region, sectors, size, table))
        return found

    def _piece(self, region: str, sectors: range, size: int, runs: Table) -> tuple[int, ...]:
        self._longest_piece = max(self._longest_piece, len(sectors) * size)
        offset = self._offsets[region] + sectors.start * size
        return offset, self._numbers[region], sectors.start, len(sectors), size, *runs

    def _table(self, rows: Sequence[Any]) -> Table:
        return Table(self._append(np.array(rows, "<u4").tobytes()), len(rows))

    def _append(self, content: bytes, alignment: int = 4) -> int:
        self.data += bytes(-len(self.data) % alignment)
        offset = len(self.data)
        self.data += content + bytes(-len(content) % 4)
        return offset
