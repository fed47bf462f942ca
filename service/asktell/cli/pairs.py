"""NAME=VALUE arguments."""

import math
from collections.abc import Sequence
from typing import Any

import typer


def read_pairs(arguments: Sequence[str] | None, numbers_only: bool = False) -> dict[str, Any]:
    """What looks like a number becomes one. The server finds a category spelt so all the same."""
    pairs: dict[str, Any] = {}
    for argument in arguments or ():
        name, _, text = (part.strip() for part in argument.partition("="))
        if not name or not text:
            raise typer.BadParameter(f"Write {argument!r} as NAME=VALUE, with no spaces around =.")
        if name in pairs:
            raise typer.BadParameter(f"{name!r} is given twice.")
        try:
            number = float(text)
        except ValueError:
            if numbers_only:
                message = f"{text!r} is not a number. Write it as 1234.5, without a unit."
                raise typer.BadParameter(message) from None
            number = math.nan
        pairs[name] = number if numbers_only or math.isfinite(number) else text
    return pairs
