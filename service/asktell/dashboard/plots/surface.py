"""Draws the model's sections: a curve with its interval and the acquisition, and a map."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from asktell.dashboard import formats
from asktell.dashboard.plots.canvas import Canvas, Figure, links, tag, text
from asktell.dashboard.plots.scales import Scale
from asktell.dashboard.sections import Cut, Sections
from asktell.definition.parameters import Categorical
from asktell.engine import Status
from asktell.engine.arrays import Array

_WIDTH = 600
_KINDS = {Status.MEASURED: "measured", Status.FAILED: "failed", Status.PENDING: "pending"}
# From low to high. Lightness falls steadily, so it reads in grey and with any colour vision.
_RAMP = np.array([[250, 250, 225], [186, 226, 190], [98, 188, 198], [52, 128, 188]])
_SHADES = [
    "#" + "".join(f"{round(np.interp(at, range(len(_RAMP)), part)):02x}" for part in _RAMP.T)
    for at in np.linspace(0, len(_RAMP) - 1, 16)
]


def figures(sections: Sections) -> Iterator[Figure]:
    for cut, draw in zip(sections.cuts, (_curve, _map), strict=False):
        if np.isfinite(cut.mean).any():
            yield draw(_Drawing(sections, cut))


class _Drawing:
    def __init__(self, sections: Sections, cut: Cut) -> None:
        self.cut, self.rows, self.told = cut, sections.snapshot.rows, sections.told
        self.definition = sections.snapshot.setup.definition
        self._titles = formats.titles(self.definition)
        self.title = self._titles[sections.chosen["outcome"]]
        self.scales = [self._scale(*each) for each in zip(cut.columns, cut.grids, strict=True)]
        held = [
            f"{self._titles[name]} {formats.rounded(value, 4)}"
            for j, (name, value) in enumerate(sections.held.items())
            if j not in cut.columns
        ]
        self.held = f" Held: {', '.join(held)}. The points may differ in those." if held else ""

    def _scale(self, j: int, grid: Array) -> Scale:
        parameter = self.definition.parameters[j]
        title = self._titles[parameter.name]
        if isinstance(parameter, Categorical):
            return Scale.of_names(title, parameter.values[: len(grid)])
        log, whole = parameter.scale == "log", parameter.type == "integer"
        return Scale.around(title, grid, log=log, whole=whole, margin=0.5 / max(len(grid) - 1, 1))

    def observations(self, canvas: Canvas, status: Status, heights: Array) -> None:
        rows = self.rows.status == status
        columns = [(self.title, self.told[rows].tolist())] if status == Status.MEASURED else []
        home = formats.home_of(self.definition.name)
        describe = links(home, self.rows.ids[rows].tolist(), *columns)
        x = self.rows.x[rows, self.cut.columns[0]]
        canvas.dots(x, heights[rows], _KINDS[status], _KINDS[status], describe)


def _curve(drawing: _Drawing) -> Figure:
    cut, (x,), (grid,) = drawing.cut, drawing.scales, drawing.cut.grids
    told = drawing.told[drawing.rows.status == Status.MEASURED]
    y = Scale.around(drawing.title, np.r_[cut.mean, cut.low, cut.high, told])
    scores = replace(Scale.around("Score", cut.score), most_ticks=3)
    left = max(Canvas(x, each).left for each in (y, scores))
    canvas, strip = Canvas(x, y, _WIDTH, 270, left), Canvas(x, scores, _WIDTH, 130, left)
    _rule_out(canvas, _edges(canvas.across(grid), canvas.left, canvas.right), None, cut)
    if x.names or len(grid) == 1:
        for at, low, high in zip(grid, cut.low, cut.high, strict=True):
            canvas.line([at, at], [low, high], "whisker", "95% interval")
        drawing.observations(canvas, Status.MEASURED, drawing.told)
        canvas.dots(grid, cut.mean, "best", "model")
        strip.dots(grid, cut.score, "scored", "worth running next")
    else:
        canvas.band(grid, cut.low, cut.high, "95% interval")
        drawing.observations(canvas, Status.MEASURED, drawing.told)
        canvas.line(grid, cut.mean, label="model")
        strip.line(grid, cut.score, "score", "worth running next")
    drawing.observations(strip, Status.PENDING, np.full(len(drawing.told), scores.low))
    drawn = [canvas.drawing(f"The model of {drawing.title} along {x.title}")]
    if np.isfinite(cut.score).any():
        drawn.append(strip.drawing(f"The acquisition along {x.title}"))
    caption = f"The model's belief and, below it, the acquisition.{drawing.held}"
    return Figure(f"Along {x.title}", caption, Markup().join(drawn))


def _map(drawing: _Drawing) -> Figure:
    cut, (x, y) = drawing.cut, drawing.scales
    canvas = Canvas(x, y, _WIDTH, 406)
    canvas.right -= 62
    across = _edges(canvas.across(cut.grids[0]), canvas.left, canvas.right)
    up = _edges(canvas.up(cut.grids[1]), canvas.bottom, canvas.top)
    colours = Scale.around("", cut.mean, margin=0)
    shades = np.minimum(np.floor(colours.share(cut.mean) * len(_SHADES)), len(_SHADES) - 1)
    for shade, colour in enumerate(_SHADES):
        canvas.add(tag("path", class_="cells", fill=colour, d=_cells(across, up, shades == shade)))
    _rule_out(canvas, across, up, cut)
    _colour_key(canvas, colours)
    for status in _KINDS:
        drawing.observations(canvas, status, drawing.rows.x[:, cut.columns[1]])
    caption = f"The colour is the predicted {drawing.title}.{drawing.held}"
    heading = f"Map of {x.title} and {y.title}"
    return Figure(heading, caption, canvas.drawing(heading))


def _edges(centres: Array, first: float, last: float) -> Array:
    return np.asarray(np.r_[first, (centres[1:] + centres[:-1]) / 2, last])


def _cells(across: Array, up: Array, chosen: Array) -> str:
    return "".join(
        f"M{across[i]:.1f} {up[k]:.1f}H{across[i + 1]:.1f}V{up[k + 1]:.1f}H{across[i]:.1f}z"
        for i, k in np.argwhere(chosen).tolist()
    )


def _rule_out(canvas: Canvas, across: Array, up: Array | None, cut: Cut) -> None:
    """Greys out what the constraints rule out."""
    up = np.array([canvas.bottom, canvas.top]) if up is None else up
    barred = ~cut.feasible.reshape(len(across) - 1, -1)
    canvas.path("barred", _cells(across, up, barred), "ruled out")


def _colour_key(canvas: Canvas, colours: Scale) -> None:
    left, levels = canvas.right + 12, np.linspace(canvas.bottom, canvas.top, len(_SHADES) + 1)
    for shade, colour in enumerate(_SHADES):
        outline = f"M{left} {levels[shade]:.1f}h12V{levels[shade + 1]:.1f}h-12z"
        canvas.add(tag("path", class_="cells", fill=colour, d=outline))
    for value, label in colours.ticks():
        at = canvas.bottom - float(colours.share(value)) * (canvas.bottom - canvas.top)
        canvas.add(text(label, left + 17, at + 4, "start"))
