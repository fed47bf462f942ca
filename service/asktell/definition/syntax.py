"""The expression language's grammar: text in, a checked syntax tree out. Nothing is executed."""

import ast
import keyword
import re
from collections.abc import Collection, Mapping

from asktell.definition.base import number
from asktell.definition.errors import quoted, unknown

MAX_LENGTH = 10_000
MAX_DEPTH = 150

ONE_ARGUMENT = ("abs", "sqrt", "exp", "log", "log10", "sin", "cos", "tanh", "cdf", "pdf")
ANY_ARGUMENTS = ("min", "max", "count")
_OPERATOR_WORDS = frozenset({"and", "or", "not", "in", "if", "else"})
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\b[A-Za-z_]\w*|\^|\s""")


def parse(
    text: str, numbers: Collection[str], categories: Mapping[str, Collection[str]]
) -> ast.expr:
    """Raises ValueError, naming the cause, for anything outside the language."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"An expression may be {MAX_LENGTH} characters long")
    try:
        tree = ast.parse(_TOKEN.sub(_as_python, text).strip(), mode="eval").body
    except SyntaxError as error:
        clash = _OPERATOR_WORDS.intersection([*numbers, *categories])
        hint = " Write == for equality." if re.search(r"(?<![<>=!])=(?!=)", text) else ""
        hint += "".join(f" The name {name!r} clashes with an operator." for name in sorted(clash))
        raise ValueError(f"{quoted(text)} does not parse: {error.msg}.{hint}") from None
    except (RecursionError, MemoryError):
        raise ValueError(f"An expression may be nested {MAX_DEPTH} deep") from None
    _Checker(numbers, categories).numeric(tree, depth=0)
    return tree


def _as_python(token: re.Match[str]) -> str:
    word = token[0]
    if keyword.iskeyword(word) and word not in _OPERATOR_WORDS:
        # `yield` and `lambda` are ordinary names in a lab. No real name starts with "_".
        return "_" + word
    return "**" if word == "^" else " " if word.isspace() else word


class _Checker:
    def __init__(self, numbers: Collection[str], categories: Mapping[str, Collection[str]]) -> None:
        self.numbers = numbers
        self.categories = categories

    def numeric(self, node: ast.expr, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise ValueError(f"An expression may be nested {MAX_DEPTH} deep")
        for operand in self._operands(node):
            self.numeric(operand, depth + 1)

    def _operands(self, node: ast.expr) -> list[ast.expr]:
        match node:
            case ast.Name() if self._name(node) in self.categories:
                raise ValueError(f"{node.id} is a category: compare it with ==, != or in")
            case ast.Name():
                return []
            case ast.Constant(value):
                number(value)
                return []
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not(), operand):
                return [operand]
            case ast.BinOp(
                left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow() | ast.Mod(), right
            ):
                return [left, right]
            case ast.BoolOp(_, values):
                return values
            case ast.IfExp(test, body, orelse):
                return [test, body, orelse]
            case ast.Call(ast.Name(function), arguments, []):
                if function not in ONE_ARGUMENT + ANY_ARGUMENTS:
                    raise ValueError(unknown("function", function, ONE_ARGUMENT + ANY_ARGUMENTS))
                if not arguments or (function in ONE_ARGUMENT and len(arguments) > 1):
                    raise ValueError(f"{function}() cannot take {len(arguments)} arguments")
                return arguments
            case ast.Compare():
                return self._compared(node)
        raise ValueError(
            "An expression may hold only numbers, names, + - * / % ^, comparisons,"
            " and, or, not, if-else and the listed functions"
        )

    def _compared(self, node: ast.Compare) -> list[ast.expr]:
        operators = {type(op) for op in node.ops}
        sides = [node.left, *node.comparators]
        if operators & {ast.In, ast.NotIn}:
            if (
                len(sides) > 2
                or not isinstance(sides[1], ast.Tuple | ast.List)
                or not sides[1].elts
            ):
                raise ValueError("'in' needs a list on its right, such as x in [1, 2]")
            sides = [node.left, *sides[1].elts]
        names = [self._name(side) for side in sides if isinstance(side, ast.Name)]
        categorical = [name for name in names if name in self.categories]
        if not categorical:
            return sides
        if not operators <= {ast.Eq, ast.NotEq, ast.In, ast.NotIn}:
            raise ValueError(f"{categorical[0]} is a category: compare it with ==, != or in")
        known = self.categories[categorical[0]]
        for side in sides:
            match side:
                case ast.Name(name) if name in self.categories:
                    pass
                case ast.Constant(str(category)):
                    if category not in known:
                        raise ValueError(unknown(categorical[0], category, known))
                case _:
                    raise ValueError(f"Compare {categorical[0]} with a category in quotes")
        return []

    def _name(self, node: ast.Name) -> str:
        if keyword.iskeyword(node.id.removeprefix("_")):
            node.id = node.id.removeprefix("_")
        if node.id not in self.numbers and node.id not in self.categories:
            raise ValueError(unknown("name", node.id, [*self.numbers, *self.categories]))
        return node.id
