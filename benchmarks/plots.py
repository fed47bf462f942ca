"""Small multiples of curves against the number of experiments."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

Panel = dict[str, tuple[Sequence[int], np.ndarray]]

COLUMNS = 5


def plot_panels(panels: dict[str, Panel], label: str, path: Path) -> None:
    """One panel a problem, one line a contender, on a log scale. The first stands out."""
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    columns = min(COLUMNS, len(panels))
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(3 * columns + 1.5, 2.3 * rows + 0.5), layout="constrained")
    names = list(dict.fromkeys(name for panel in panels.values() for name in panel))
    palette = colormaps["tab10" if len(names) <= 10 else "tab20"]
    lines = {}
    for place, (title, panel) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, columns, place, title=title, yscale="log")
        for name, (counts, values) in panel.items():
            rank = names.index(name)
            style = {"color": palette(rank), "lw": 1} if rank else {"color": "k", "zorder": 3}
            [lines[name]] = axes.plot(counts, values, **style)
    figure.legend(lines.values(), lines.keys(), loc="outside right upper")
    figure.supxlabel("Experiments")
    figure.supylabel(label)
    figure.savefig(path, dpi=100)
