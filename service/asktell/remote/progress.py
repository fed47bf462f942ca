"""The progress bar of a running loop."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console


@contextmanager
def progress_bar(name: str, total: int | None, shown: bool) -> Iterator[Callable[[int, str], None]]:
    """Gives `update(done, remark)`. It draws on standard error, if someone is watching."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[remark]}", markup=False),
        console=console,
        disable=not (shown and (console.is_terminal or console.is_jupyter)),
        # Output that goes to a file must keep going there.
        redirect_stdout=bool(sys.stdout and sys.stdout.isatty()),
        refresh_per_second=2,
    )
    task = bar.add_task(name, total=total, remark="")
    with bar:
        yield lambda done, remark: bar.update(task, completed=done, remark=remark)
