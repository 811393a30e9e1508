"""What can be said against a node without knowing the size of its input."""

from collections.abc import Iterator

from .graph import Graph, Node
from .lowering import LOWERINGS
from .operators import OPERATORS

TRAINING_MODE = "it was exported in training mode; call model.eval() first"
CONVOLUTIONS = "Conv", "ConvTranspose"


def objections(graph: Graph) -> Iterator[tuple[Node, str]]:
    varying = {each.name for each in graph.inputs}  # with the pixels, not only with their number
    for node in graph.nodes:
        varies = [name in varying for name in node.inputs]
        if node.op == "CastLike":
            varies[1:] = []
        if any(varies) and node.op != "Shape":
            varying.update(node.outputs)
        if objection := _objection(node, varies):
            yield node, objection


def _objection(node: Node, varies: list[bool]) -> str | None:
    if not (node.encoded or node.op in OPERATORS or node.op in LOWERINGS):
        return "this operator is not standard, or has a subgraph"
    if node.op.startswith("Random") or node.op in ("Bernoulli", "Multinomial"):
        return "its result is random"
    if node.op in CONVOLUTIONS and any(varies[1:]):
        return "its weights depend on the image"
    training = node.op == "BatchNormalization" and any(node.outputs[1:])
    return TRAINING_MODE if training or node.attributes.get("training_mode") else None
