"""Expressions evaluated on arrays. They serve constraints, objectives and custom acquisitions."""

import ast
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from asktell.definition.syntax import parse

Array = NDArray[np.float64]
# A category is given by its position in its parameter's list.
Variables = Callable[[str], Any]

# Comparisons forgive floating-point error, relative to their terms: 0.1 + 0.2 <= 0.3 holds.
_TOLERANCE = 1e-12
# How far from holding a comparison is when it is undefined, or has no measure of nearness.
_FAR = 1.0

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "cdf": ndtr,
    "pdf": lambda z: np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi),
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "count": lambda *values: sum(1.0 * (value != 0) for value in values),
}
_ARITHMETIC: dict[type[ast.operator], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
}
_OPPOSITE: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.GtE,
    ast.GtE: ast.Lt,
    ast.Gt: ast.LtE,
    ast.LtE: ast.Gt,
}


def comparisons(node: ast.Compare) -> Iterator[tuple[ast.expr, type[ast.cmpop], ast.expr]]:
    """The pairs that a chain (a < b < c) or a membership test (a in [1, 2]) compares."""
    if isinstance(listed := node.comparators[0], ast.Tuple | ast.List):
        operator = ast.Eq if isinstance(node.ops[0], ast.In) else ast.NotEq
        return ((node.left, operator, option) for option in listed.elts)
    lefts = [node.left, *node.comparators]
    return zip(lefts, map(type, node.ops), node.comparators, strict=False)


class Expression:
    def __init__(
        self, text: str, numbers: Collection[str], categories: Mapping[str, Collection[str]]
    ) -> None:
        self.text = text
        self.tree = parse(text, numbers, categories)
        nodes = list(ast.walk(self.tree))
        called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
        self.names = frozenset(
            node.id for node in nodes if isinstance(node, ast.Name) and id(node) not in called
        )
        # One code for each spelling, so that two parameters' categories can be compared.
        self._codes: dict[str, float] = {}
        self._coded = {
            name: np.array([self._codes.setdefault(c, len(self._codes)) for c in options], float)
            for name, options in categories.items()
            if name in self.names
        }

    def value(self, variables: Variables) -> Array:
        """NaN or infinite where the expression is undefined. True is 1."""
        with np.errstate(all="ignore"):
            return np.asarray(self._value(self.tree, variables), dtype=float)

    def violation(self, variables: Variables) -> Array:
        """0 where the expression is true; elsewhere larger, the farther it is from being so."""
        with np.errstate(all="ignore"):
            return np.asarray(self._violation(self.tree, variables, True), dtype=float)

    def _value(self, node: ast.expr, variables: Variables) -> Any:
        match node:
            case ast.Name(name) if name in self._coded:
                return self._coded[name][np.asarray(variables(name)).astype(int)]
            case ast.Name(name):
                return variables(name)
            case ast.Constant(str(category)):
                return self._codes[category]
            case ast.Constant(int(constant) | float(constant)):
                return np.float64(constant)
            case ast.BinOp(left, operator, right):
                operands = self._value(left, variables), self._value(right, variables)
                return _ARITHMETIC[type(operator)](*operands)
            case ast.UnaryOp(ast.USub(), operand):
                return -self._value(operand, variables)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._value(operand, variables)
            case ast.Call(ast.Name(function), arguments):
                return _FUNCTIONS[function](*(self._value(a, variables) for a in arguments))
            case ast.IfExp(test, body, orelse):
                holds = self._violation(test, variables, True) == 0
                return np.where(holds, self._value(body, variables), self._value(orelse, variables))
        return 1.0 * (self._violation(node, variables, True) == 0)

    def _violation(self, node: ast.expr, variables: Variables, wanted: bool) -> Any:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self._violation(operand, variables, not wanted)
            case ast.BoolOp(operator, operands):
                parts = [self._violation(operand, variables, wanted) for operand in operands]
                needs_all = isinstance(operator, ast.And)
            case ast.Compare(_, operators):
                parts = [
                    self._miss(left, op if wanted else _OPPOSITE[op], right, variables)
                    for left, op, right in comparisons(node)
                ]
                needs_all = not isinstance(operators[0], ast.In)
            case ast.IfExp(test, body, orelse):
                holds = self._violation(test, variables, True) == 0
                branches = (self._violation(branch, variables, wanted) for branch in (body, orelse))
                return np.where(holds, *branches)
            case _:
                return _FAR * ((self._value(node, variables) != 0) != wanted)
        return reduce(np.add if needs_all == wanted else np.minimum, parts)

    def _miss(
        self, left: ast.expr, operator: type[ast.cmpop], right: ast.expr, variables: Variables
    ) -> Any:
        terms = [
            sign * self._value(t, variables) for sign, t in (*_terms(left), *_terms(right, -1))
        ]
        size = sum(np.abs(term) for term in terms)
        gap = np.where(np.isinf(size), np.sign(sum(terms)), sum(terms) / np.maximum(size, 1e-300))
        if operator in (ast.Gt, ast.GtE):
            gap = -gap
        if operator is ast.NotEq:
            return np.where(np.abs(gap) > _TOLERANCE, 0.0, _FAR)
        if operator is ast.Eq:
            gap = np.abs(gap)
        excess = gap + (_TOLERANCE if operator in (ast.Lt, ast.Gt) else -_TOLERANCE)
        return np.where(np.isnan(excess), _FAR, np.maximum(excess, 0))


def _terms(node: ast.expr, sign: int = 1) -> list[tuple[int, ast.expr]]:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _terms(left, sign) + _terms(right, sign)
        case ast.BinOp(left, ast.Sub(), right):
            return _terms(left, sign) + _terms(right, -sign)
    return [(sign, node)]
