"""Rules that only the finished tree can show: `1 = 2` is wrong, unless it turns out to be a struct's entry."""

from cfkernel.messages import Words, say
from cfkernel.syntax import nodes
from cfkernel.syntax.limits import MAX_CHAIN, MAX_DEPTH, too_deep, too_long_a_chain
from cfkernel.syntax.source import ParseError

_VARIABLES = (nodes.Name, nodes.Member, nodes.Index, nodes.Var)
_WRAPPERS = (nodes.Argument, nodes.Entry, nodes.Case, nodes.Catch, nodes.Parameter, nodes.Evaluate, nodes.Declare)


def check(root: nodes.Node) -> None:
    pending = [(root, 0, 0)]
    while pending:
        node, depth, links = pending.pop()
        if isinstance(node, nodes.Assign | nodes.Increment | nodes.ForIn):
            _check_target(node)
        children = list(nodes.children(node))
        if children and depth > MAX_DEPTH:
            raise too_deep(node.at)
        if links >= MAX_CHAIN:
            raise too_long_a_chain(node.at)
        for child in reversed(children):
            if _is_link(node, child):
                pending.append((child, depth, links + 1))
            else:
                pending.append((child, depth + _nests(node, child), 0))


def _is_link(parent: nodes.Node, child: nodes.Node) -> bool:
    """Chains of operators and of else-ifs are flat to the writer, so they do not count as nesting."""
    if isinstance(child, nodes.Binary):
        return isinstance(parent, nodes.Binary) and child is parent.left
    return isinstance(child, nodes.If) and isinstance(parent, nodes.If) and parent.otherwise == (child,)


def _nests(parent: nodes.Node, child: nodes.Node) -> bool:
    if isinstance(parent, nodes.Call) and child is parent.callee:
        return not isinstance(child, nodes.Member)
    return not isinstance(parent, _WRAPPERS)


def _check_target(node: nodes.Assign | nodes.Increment | nodes.ForIn) -> None:
    match node:
        case _ if isinstance(node.target, _VARIABLES):
            return
        case nodes.Assign(target=nodes.Constant(value=str()) | nodes.Interpolation(), operator=None):
            return
        case nodes.Assign():
            raise ParseError(Words("syntax.assign"), node.at, say("hint.syntax.compare"))
        case nodes.Increment():
            sign = "+" if node.by == 1 else "-"
            raise ParseError(
                Words("syntax.increment", operator=sign * 2), node.at, say("hint.syntax.increment", sign=sign)
            )
        case nodes.ForIn():
            raise ParseError(Words("syntax.for-in"), node.target.at, say("hint.syntax.for-in"))
