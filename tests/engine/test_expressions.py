"""The expression language against Python's own arithmetic and logic."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asktell.definition.expressions import Expression
from asktell.definition.linear import linear_comparisons

POINTS = [{"a": a, "b": b, "s": s} for a in (-2, 0, 1, 3) for b in (-1, 0, 2) for s in (0, 1, 2)]
SOLVENTS = ["THF", "water", "a^b if"]

numbers = st.recursive(
    st.sampled_from(["a", "b", "0", "1", "2"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner)
        | st.builds("abs(-{})".format, inner)
    ),
    max_leaves=4,
)
orders = st.sampled_from(["<", "<=", "==", "!=", ">", ">="])
rules = st.recursive(
    st.builds("{} {} {}".format, numbers, orders, numbers)
    | st.builds("{} {} {} {} {}".format, numbers, orders, numbers, orders, numbers)
    | st.builds("{} {} [0, 1]".format, numbers, st.sampled_from(["in", "not in"]))
    | st.sampled_from(["s == 'THF'", "'a^b if' != s", "s not in ('THF', 'water')"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
        | st.builds("(not {})".format, inner)
        | st.builds("({} if {} else {})".format, inner, inner, inner)
    ),
    max_leaves=4,
)


def parsed(text, names="ab"):
    return Expression(text, list(names), {"s": SOLVENTS})


def column(name):
    return np.array([point[name] for point in POINTS], dtype=float)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(rules)
def test_rules_hold_where_python_says_they_do(text):
    expected = [bool(eval(text, {**point, "s": SOLVENTS[point["s"]]})) for point in POINTS]
    assert np.all((parsed(text).violation(column) == 0) == expected)
    assert np.all(parsed(text).value(column) == expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2 + 2*3^2", 14),
        ("log10(1000) + log(exp(2)) + sqrt(9)", 8),
        ("cdf(0) + pdf(0)", 0.5 + 1 / math.sqrt(2 * math.pi)),
        ("count(0, 2, -1, 1 > 2)", 2),
        ("7 % 4 + 1e1", 13),
        ("0.1 + 0.2 <= 0.3", 1),
        ("0.1 + 0.2 - 0.3 == 0", 1),
        ("0.3 < 0.1 + 0.2", 0),
        ("1e-20 <= 0", 0),
        ("log(-1) < 1", 0),
        ("9**9**9", math.inf),
    ],
)
def test_values(text, expected):
    assert parsed(text).value(column) == pytest.approx(expected)


def test_python_keywords_are_ordinary_names():
    expression = parsed("yield - 2*lambda + max(max, 1)", ["yield", "lambda", "max"])
    assert expression.value({"yield": 10, "lambda": 3, "max": 5}.get) == 9
    assert expression.names == {"yield", "lambda", "max"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.real", "may hold only"),
        ("__import__('os')", "Unknown function"),
        ("[a for a in b]", "does not parse"),
        ("a = 1", "Write =="),
        ("aa + 1", "nearest known is 'a'"),
        ("s + 1", "is a category"),
        ("s < 'THF'", "is a category"),
        ("s == 'thf'", "nearest known is 'THF'"),
        ("s == 5", "in quotes"),
        ("a == 'THF'", "Expected a number"),
        ("a in b", "needs a list"),
        ("log(a, b)", "cannot take 2"),
        ("1e999", "finite"),
        ("(" * 1000 + "a" + ")" * 1000, "does not parse"),
        ("-" * 5000 + "a", "nested"),
        ("a" + "+a" * 6000, "characters long"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_outside_the_language_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parsed(text)


def test_only_comparisons_that_must_hold_are_binding():
    rule = parsed("2*(a - b/4) >= 1 and a*b < 3 and (a == 0 or s == 'THF')")
    found = [(row.form, row.equality, row.binding) for row in linear_comparisons(rule, "ab")]
    assert found == [({"": 1, "a": -2, "b": 0.5}, False, True), ({"": 0, "a": 1}, True, False)]
