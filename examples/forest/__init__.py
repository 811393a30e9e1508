"""Random forests from scikit-learn or ONNX, as an engine from outside the package."""

from fulgurite.design import ClockCheck, Cost, Engine, Socket
from fulgurite.design.socket import CLEAR, Parameters

from .layout import Score
from .sizes import PIECE_WORDS, RECORD_WORDS

_NODE_WORDS = 2 * PIECE_WORDS
_WIPED_BYTES = 64 * _NODE_WORDS  # a wipe counts rows of 64 bytes, and we zero a word for each


def _wire_lane(socket: Socket, index: int) -> None:
    net, lane = socket.net, f"forest_lane{index}"
    nodes, records = f"forest_nodes{index}", f"forest_records{index}"
    socket.module(lane, "lane.hpp", "forest::Lane")
    socket.ram(nodes, width=64, depth=_NODE_WORDS)
    socket.ram(records, width=64, depth=RECORD_WORDS)

    net.wire("forest_dealer.batch", f"{lane}.batch")
    net.wire("forest_dealer.dealt", f"{lane}.dealt")
    net.wire(f"forest_dealer.take[{index}]", f"{lane}.take")
    net.wire("forest_pacer.piece", f"{lane}.piece")
    net.wire("forest_pacer.start", f"{lane}.start")
    net.wire(f"{lane}.busy", f"forest_pacer.busy[{index}]")
    net.wire("forest_collector.peek", f"{lane}.peek")

    net.wire("forest_dealer.node_write", f"{nodes}.write")
    net.wire(f"{lane}.node_read", f"{nodes}.read")
    net.wire(f"{nodes}.data", f"{lane}.node")
    net.wire(f"{lane}.record_write", f"{records}.write")
    net.wire(f"{lane}.record_read", f"{records}.read")
    net.wire(f"{records}.data", f"{lane}.record", f"forest_collector.record[{index}]")


def _wire(socket: Socket) -> None:
    net, lanes = socket.net, socket.parameters["forest_lanes"]
    if lanes not in range(2, 65, 2):
        raise ValueError(f"forest_lanes must be an even number from 2 to 64, not {lanes}")
    for name in ("dealer", "pacer", "collector"):
        socket.module(f"forest_{name}", f"{name}.hpp", f"forest::{name.capitalize()}<{lanes}>")
    for index in range(lanes):
        _wire_lane(socket, index)
    net.wire("forest_dealer.loaded", "forest_pacer.loaded")
    net.wire("forest_pacer.freed", "forest_dealer.freed")
    net.wire("forest_dealer.batch", "forest_collector.batch")
    net.wire("forest_dealer.walked", "forest_collector.walked")

    socket.dma_channel(clear=CLEAR)
    net.wire("forest_dealer.read", "forest_reader.command")
    net.stream("forest_reader.plain", "forest_dealer.lines")
    net.wire("forest_collector.write", "forest_writer.command")
    net.stream("forest_collector.lines", "forest_writer.plain")

    socket.commands("forest_dealer.command", "forest_collector.command")
    socket.done("forest_writer.done")
    socket.fault("forest_dealer.fault")
    socket.fault("forest_pacer.fault")
    socket.private_ram(_WIPED_BYTES, "forest_dealer.wipe")


def _cost(parameters: Parameters) -> Cost:
    return Cost(lut=4000 + 400 * parameters["forest_lanes"])


ENGINE = Engine(
    wire=_wire,
    commands=(Score,),
    parameters={"forest_lanes": 30},
    cost=_cost,
    clock_checks=(ClockCheck("forest, with two lanes", "forest", {"forest_lanes": 2}),),
    driver=f"{__name__}.driver:ForestDriver",
    checks=f"{__name__}.checks:CHECKS",
    benchmarks=f"{__name__}.benchmarks:BENCHMARKS",
)
