"""What an expression can say, and what it cannot reach or cost."""

from datetime import UTC, datetime

import pytest

from watchbill.workflows.evaluator import TooCostly
from watchbill.workflows.expressions import from_tree, parse
from watchbill.workflows.scope import Scope

DATA = {
    "order": {"items": [{"price": 3}, {"price": 5}], "format": "A4", "limit": 4},
    "said": " Yes, please ",
    "many": list(range(5_000)),
    "long": "x" * 900_000,
}


def value(text, data=DATA):
    return from_tree(parse(text), set(data), {}, ())(Scope(data, datetime(2027, 1, 1, tzinfo=UTC)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("len(order.items) + order.items.length", 4),
        ("'yes' in said.lower() and 7 not in [1, 2] and 'limit' in order", True),
        ("order.format in {'A4', 'A5'}", True),
        ("sum(line.price for line in order.items)", 8),
        ("[each.price for each in order.items if each.price > order.limit]", [5]),
        ("any(each.price > 4 for each in order.items) and not all([])", False),
        ("order.missing is None and order['missing'] == null and order.get('missing', 2) == 2", True),
        ("'big' if max(1, order.limit) > 3 else 'small'", "big"),
        ("'-'.join(said.strip().upper().split(', '))", "YES-PLEASE"),
        ("sorted(order.keys())[-1:] + [str(round(2.56, 1)), int('7')]", ["limit", "2.6", 7]),
        ("!(1 != 1) && hasattr(order, 'limit')", True),
        ("round(5, -10 ** 9)", 0),
        ("long + 'y' != long", True),
    ],
)
def test_an_expression_has_the_usual_functions_and_operators(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "said.__class__",
        "__import__('os')",
        "open('x')",
        "rand()",
        "getattr(said, 'lower')",
        "set(said)",
        "said.format(1)",
        "said.ljust(9)",
        "many.append(1)",
        "f'{1:>9}'",
        "(lambda: 1)()",
        "(x := 1)",
        "1 << 9",
        "[*many]",
        "sorted(many, key=len)",
        "said = 1",
    ],
)
def test_what_could_reach_beyond_the_data_is_refused_as_the_chart_loads(text):
    with pytest.raises(ValueError, match="not an expression that is allowed"):
        from_tree(parse(text), set(DATA), {}, ())


def test_a_field_is_never_a_method_of_python():
    with pytest.raises(AttributeError):
        value("said.title")
    assert value("order['__class__']") is None


@pytest.mark.parametrize(
    "text",
    [
        "4000000 ** 4000000",
        "'%2000000000d' % 0",
        "[[0] * 9999] * 9999",
        "[many for each in many]",
        "[each in many for each in many]",
        "[long.lower() == '' for each in many]",
        "[many[1:][0] for each in many]",
        "long.join(long)",
    ],
)
def test_an_expressions_cost_is_bounded(text):
    with pytest.raises((TooCostly, ValueError)):
        value(text)


def test_a_path_costs_only_what_it_ends_in():
    data = {"order": {"limit": 4_990, "lines": DATA["many"]}}
    assert value("len([each for each in order.lines if each > order.limit])", data) == 9
