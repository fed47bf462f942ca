"""Results as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np


def mean_and_error(values: np.ndarray, digits: int = 1) -> str:
    error = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else np.nan
    return f"{values.mean():.{digits}f} ± {error:.{digits}f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is known, since a row can take minutes."""
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header)):
        _print_row(cells)
    for cells in rows:
        _print_row(cells)


def _print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
