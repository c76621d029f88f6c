"""simpleeval, held to plain data and to a budget.

Its own limits leave gaps, such as `4000000 ** 4000000` and `'%2000000000d' % 0`. So arithmetic is
python-statemachine's, which is capped, and each value that an expression touches is paid for by its size.
"""

import ast
import threading
from collections.abc import Callable, Iterator
from typing import Any

from simpleeval import DEFAULT_OPERATORS, EvalWithCompoundTypes
from statemachine.spec_parser import binary_operators

MAX_COST = 1_000_000
"""Of one expression. An item of a list or a table costs 1, and so do 16 characters."""
_NODE_COST, _CHARACTERS = 20, 16


class TooCostly(Exception): ...


def size_of(value: Any) -> int:
    if isinstance(value, str):
        return 1 + len(value) // _CHARACTERS
    if isinstance(value, dict):
        return 1 + sum(map(size_of, value)) + sum(map(size_of, value.values()))
    if isinstance(value, list | tuple):
        return 1 + sum(map(size_of, value))
    return 1 + value.bit_length() // 16 if isinstance(value, int) else 1


def _join(separator: str, parts: list[str]) -> str:
    if len(separator) * len(parts) > MAX_COST * _CHARACTERS:
        raise TooCostly
    return str.join(separator, parts)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (abs, all, any, bool, float, int, len, list, max, min, sorted, str)},
    "hasattr": lambda table, name: isinstance(table, dict) and name in table,
    "round": lambda number, digits=None: round(number, digits and max(-308, digits)),
    "sum": lambda numbers: sum(numbers),  # With a start, it would join lists in quadratic time.
}
METHODS: dict[str, Callable[..., Any]] = {
    **{name: getattr(str, name) for name in ("endswith", "lower", "split", "startswith", "upper")},
    "strip": lambda text: str.strip(text),  # Of given characters, it would take quadratic time.
    "join": _join,
    "get": dict.get,
    "items": lambda table: [list(pair) for pair in dict.items(table)],
    "keys": lambda table: list(dict.keys(table)),
    "values": lambda table: list(dict.values(table)),
}
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Invert, ast.LShift, ast.RShift)
_OPERATORS = {
    kind: each for kind, each in DEFAULT_OPERATORS.items() if kind not in _BITWISE
} | binary_operators
_NODES = (
    *(ast.Attribute, ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.Constant, ast.Dict, ast.DictComp),
    *(ast.GeneratorExp, ast.IfExp, ast.List, ast.ListComp, ast.Name, ast.Set, ast.Slice, ast.Subscript),
    *(ast.Tuple, ast.UnaryOp, ast.boolop, ast.comprehension, ast.expr_context, *_OPERATORS),
)


def is_allowed(tree: ast.expr) -> bool:
    """simpleeval would find out only as it ran."""
    return all(isinstance(node, _NODES) and _is_plain(node) for node in ast.walk(tree))


def _is_plain(node: ast.AST) -> bool:
    match node:
        case ast.Attribute():
            return not node.attr.startswith("_")
        case ast.Name():
            return not node.id.startswith("__")
        case ast.Call(func=ast.Name(id=name)):
            return name in FUNCTIONS or name == "In"
        case ast.Call():
            return isinstance(node.func, ast.Attribute) and node.func.attr in METHODS
        case ast.Constant():
            return isinstance(node.value, str | int | float | None)
        case ast.Dict():
            return None not in node.keys
    return True


def names_read(node: ast.AST, own: frozenset[str] = frozenset()) -> Iterator[str]:
    """Less the functions, and the variables of comprehensions."""
    if isinstance(node, ast.Name) and node.id not in own:
        yield node.id
    for loop in getattr(node, "generators", ()):
        own |= {each.id for each in ast.walk(loop.target) if isinstance(each, ast.Name)}
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.Call) and child is node.func and isinstance(child, ast.Name)):
            yield from names_read(child, own)


class _Evaluator(EvalWithCompoundTypes):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(_OPERATORS, dict(FUNCTIONS), {})
        self.cost = 0
        self.look_up: Callable[[str], Any] | None = None
        self.nodes |= {
            ast.Name: lambda node: self.look_up and self.look_up(node.id),
            ast.Attribute: self._field,
            ast.Subscript: self._item,
            ast.Set: self.nodes[ast.List],  # The order of a set differs from one process to the next.
        }

    def _eval(self, node: ast.AST) -> Any:
        value = super()._eval(node)
        self.cost += _NODE_COST + size_of(value)
        if self.cost > MAX_COST:
            raise TooCostly
        return value

    def _eval_call(self, node: ast.Call) -> Any:
        if not isinstance(node.func, ast.Attribute):
            return super()._eval_call(node)
        return METHODS[node.func.attr](*map(self._eval, (node.func.value, *node.args)))

    def _container(self, node: ast.expr) -> Any:
        """A path pays only for the value at its end."""
        is_path = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        self.cost += _NODE_COST
        return self.nodes[type(node)](node) if is_path and not _is_slice(node) else self._eval(node)

    def _field(self, node: ast.Attribute) -> Any:
        """One that a table lacks is None."""
        container = self._container(node.value)
        if isinstance(container, dict):
            return container.get(node.attr)
        if node.attr == "length":
            return len(container)
        if callable(value := getattr(container, node.attr)):
            raise AttributeError(node.attr)
        return value

    def _item(self, node: ast.Subscript) -> Any:
        container, key = self._container(node.value), self._eval(node.slice)
        return container.get(key) if isinstance(container, dict) else container[key]


def _is_slice(node: ast.expr) -> bool:
    return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)


_of_thread = threading.local()


def evaluate(
    tree: ast.expr, look_up: Callable[[str], Any], is_in: Callable[..., bool], spend: Callable[[int], None]
) -> Any:
    evaluator = vars(_of_thread).get("evaluator") or vars(_of_thread).setdefault("evaluator", _Evaluator())
    evaluator.look_up, evaluator.functions["In"], evaluator.cost = look_up, is_in, 0
    try:
        return evaluator.eval("", previously_parsed=tree)
    finally:
        evaluator.look_up = evaluator.functions["In"] = None
        spend(min(evaluator.cost, MAX_COST))
