"""Warnings about states that no instance can reach, or from which none can end."""

from collections.abc import Iterator

from watchbill.workflows.naming import ANY, descriptor_of
from watchbill.workflows.steps import ENDINGS
from watchbill.workflows.tree import Node, Tree, entered


def path_warnings(tree: Tree) -> Iterator[str]:
    nodes = tree.nodes.values()
    onward = {node: _onward(node, tree) for node in nodes}
    reached = _spread(entered(*tree.initial), onward)
    for node in nodes:
        if node not in reached and (node.parent is None or node.parent in reached):
            yield f"state {node.declared.id}: it is unreachable. Add a transition to it, or remove it."
    endings = {node for node in nodes if node.parent is None and node.declared.final}
    stuck = [
        node
        for node in nodes
        if node in reached and not node.children and not endings & _spread({node}, onward)
    ]
    # A state with no way out at all is the cause, so those that lead to it are not named.
    dead_ends = [node for node in stuck if not onward[node] - {node}] or stuck[:1]
    for node in dead_ends:
        yield (
            f"state {node.declared.id}: it is a dead end, with no path to a top-level final state. "
            "Add a transition, or mark it final."
        )
    for node in (node for node in nodes if node not in dead_ends):
        yield from _untaken_endings(node)


def _untaken_endings(node: Node) -> Iterator[str]:
    """A failure that nothing handles fails the instance. Any other ending should lead somewhere."""
    for step in node.steps:
        for event in (each for each in ENDINGS[step.kind] if each != "failed"):
            if not any(
                taken == ANY or (taken == event and (above is node or event != "done"))
                for above in node.and_above()
                for transition in above.transitions
                for taken in map(descriptor_of, str(transition.event or "").split())
            ):
                problem = f"it is a dead end when its {step.kind} ends in {event}"
                yield f"state {node.declared.id}: {problem}. Add a transition."


def _onward(node: Node, tree: Tree) -> set[Node]:
    transitions = (transition for source in node.and_above() for transition in source.transitions)
    return set[Node]().union(*(entered(*tree.defaults(tree.targets(each.target))) for each in transitions))


def _spread(start: set[Node], onward: dict[Node, set[Node]]) -> set[Node]:
    reached, waiting = set(start), list(start)
    while waiting:
        new = onward[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached
