"""Results as Markdown."""

from collections.abc import Iterable, Sequence


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is known, since a row can take minutes."""
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header)):
        _print_row(cells)
    for cells in rows:
        _print_row(cells)


def _print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
