"""The linear comparisons inside an expression, which the engine can treat exactly."""

import ast
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from asktell.definition.expressions import Expression, comparisons

# Coefficients by name; the constant term is under "".
Form = dict[str, float]


@dataclass(frozen=True)
class Comparison:
    """form == 0 or form <= 0. It is `binding` if it must hold, not just one case of a rule."""

    form: Form
    equality: bool
    binding: bool


def linear_comparisons(expression: Expression, numbers: Collection[str]) -> Iterator[Comparison]:
    binding = {id(node) for node in _conjuncts(expression.tree)}
    for node in ast.walk(expression.tree):
        if not isinstance(node, ast.Compare):
            continue
        for left, operator, right in comparisons(node):
            if operator in (ast.Gt, ast.GtE):
                left, right = right, left
            form = linear_form(ast.BinOp(left, ast.Sub(), right), numbers)
            if form is not None:
                optional = operator is ast.NotEq or isinstance(node.ops[0], ast.In)
                yield Comparison(form, operator is ast.Eq, id(node) in binding and not optional)


def has_curved_equality(expression: Expression, continuous: Collection[str]) -> bool:
    """Whether it demands a nonlinear equality, which no search over real numbers would hit."""
    for node in _conjuncts(expression.tree):
        for left, operator, right in comparisons(node):
            difference = ast.BinOp(left, ast.Sub(), right)
            curved = linear_form(difference, expression.names) is None
            if operator is ast.Eq and curved and _varies_smoothly(difference, continuous):
                return True
    return False


def linear_form(node: ast.expr, numbers: Collection[str]) -> Form | None:
    match node:
        case ast.Name(name) if name in numbers:
            return {name: 1.0}
        case ast.Constant(int(constant) | float(constant)):
            return {"": float(constant)}
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            factor = -1.0 if isinstance(sign, ast.USub) else 1.0
            return _combined(ast.Mult(), {"": factor}, linear_form(operand, numbers))
        case ast.BinOp(left, operator, right):
            form = _combined(operator, linear_form(left, numbers), linear_form(right, numbers))
            return form if form and all(map(math.isfinite, form.values())) else None
    return None


def _combined(operator: ast.operator, left: Form | None, right: Form | None) -> Form | None:
    if left is None or right is None:
        return None
    match operator:
        case ast.Add() | ast.Sub():
            sign = 1 if isinstance(operator, ast.Add) else -1
            return {name: left.get(name, 0) + sign * right.get(name, 0) for name in left | right}
        case ast.Mult() if set(left) == {""}:
            return {name: left[""] * weight for name, weight in right.items()}
        case ast.Mult() if set(right) == {""}:
            return _combined(operator, right, left)
        case ast.Div() if set(right) == {""} and right[""]:
            return {name: weight / right[""] for name, weight in left.items()}
    return None


def _conjuncts(node: ast.expr) -> Iterator[ast.Compare]:
    match node:
        case ast.BoolOp(ast.And(), operands):
            for operand in operands:
                yield from _conjuncts(operand)
        case ast.Compare():
            yield node


def _varies_smoothly(node: ast.AST, continuous: Collection[str]) -> bool:
    match node:
        case ast.Name(name):
            return name in continuous
        case ast.Compare() | ast.Call(ast.Name("count")):
            return False
    return any(_varies_smoothly(child, continuous) for child in ast.iter_child_nodes(node))
