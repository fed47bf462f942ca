"""Draws the model's sections: a curve with its interval and the acquisition, and a map."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from asktell.dashboard import formats
from asktell.dashboard.addresses import home_of
from asktell.dashboard.plots import raster
from asktell.dashboard.plots.canvas import MAX_LINKED, Canvas, Figure, links, tag, text
from asktell.dashboard.plots.scales import Scale
from asktell.dashboard.sections import Cut, Sections
from asktell.definition.parameters import Categorical
from asktell.engine import Status
from asktell.engine.arrays import Array, Indices

_WIDTH = 600
# A result is near a cut within this share of the other parameters' ranges.
_NEAR = 0.2
# From low to high. Lightness falls steadily, so it reads in grey and with any colour vision.
_RAMP = np.array([[250, 250, 225], [186, 226, 190], [98, 188, 198], [62, 138, 198]])
_SHADES = np.column_stack(
    [np.interp(np.linspace(0, 3, 16), range(len(_RAMP)), part) for part in _RAMP.T]
)
_RULED_OUT, _UNKNOWN = len(_SHADES), len(_SHADES) + 1
_PALETTE = np.vstack([_SHADES, [204, 208, 214], [255, 255, 255]])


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
        self.columns = cut.plane.columns
        self.scales = [self._scale(*each) for each in zip(self.columns, cut.grids, strict=True)]
        self._measured = np.flatnonzero(self.rows.status == Status.MEASURED)

    @property
    def conditions(self) -> str:
        """What the parameters that are not drawn are taken to be."""
        plane, sentences = self.cut.plane, []
        held = [f"{self._titles[n]} = {formats.rounded(v, 4)}" for n, v in plane.held.items()]
        if held:
            sentences.append(f"Held at {', '.join(held)}.")
        if balancing := ", ".join(self._titles[name] for name in plane.balancing):
            sentences.append(f"The total is made up with {balancing}.")
        if len(self._measured) > MAX_LINKED:
            sentences.append(f"The {MAX_LINKED} nearest results are drawn.")
        return " ".join(sentences)

    def _scale(self, j: int, grid: Array) -> Scale:
        parameter = self.definition.parameters[j]
        title = self._titles[parameter.name]
        if isinstance(parameter, Categorical):
            return Scale.of_names(title, parameter.values[: len(grid)])
        log, whole = parameter.scale == "log", parameter.type == "integer"
        return Scale.around(title, grid, log=log, whole=whole, margin=0.5 / max(len(grid) - 1, 1))

    def results(self, canvas: Canvas, heights: Array) -> None:
        """Those far from the cut are faint, as the model need not pass through them."""
        distances = self.cut.plane.distances(self.rows.x[self._measured])
        # Among equals, the newest.
        order = np.lexsort((-self._measured, distances))[:MAX_LINKED]
        rows, near = self._measured[order], distances[order] <= _NEAR
        self._dots(canvas, rows[~near], heights, "distant", "measured at other settings")
        self._dots(canvas, rows[near], heights, "measured", "measured")

    def without_result(self, canvas: Canvas, status: Status, heights: Array) -> None:
        kind = status.name.lower()
        self._dots(canvas, np.flatnonzero(self.rows.status == status), heights, kind, kind)

    def _dots(self, canvas: Canvas, rows: Indices, heights: Array, kind: str, label: str) -> None:
        values = self.told[rows]
        columns = [(self.title, values.tolist())] if np.isfinite(values).any() else []
        home = home_of(self.definition.name)
        describe = links(home, self.rows.ids[rows].tolist(), *columns)
        canvas.dots(self.rows.x[rows, self.columns[0]], heights[rows], kind, label, describe)


def _curve(drawing: _Drawing) -> Figure:
    cut, (x,), (grid,) = drawing.cut, drawing.scales, drawing.cut.grids
    y = _outcome_scale(drawing)
    lows, highs = cut.low.clip(y.low), cut.high.clip(max=y.high)
    scores = replace(Scale.around("Score", cut.score), most_ticks=3)
    left = max(Canvas(x, each).left for each in (y, scores))
    canvas, strip = Canvas(x, y, _WIDTH, 270, left), Canvas(x, scores, _WIDTH, 130, left)
    _rule_out(canvas, grid, cut)
    if x.names or len(grid) == 1:
        for at, low, high in zip(grid, lows, highs, strict=True):
            canvas.line([at, at], [low, high], "whisker", "95% interval")
        drawing.results(canvas, drawing.told)
        canvas.dots(grid, cut.mean, "best", "model")
        strip.dots(grid, cut.score, "scored", "worth running next")
    else:
        canvas.band(grid, lows, highs, "95% interval")
        drawing.results(canvas, drawing.told)
        canvas.line(grid, cut.mean, label="model")
        strip.line(grid, cut.score, "score", "worth running next")
    drawing.without_result(strip, Status.PENDING, np.full(len(drawing.told), scores.low))
    drawn = [canvas.drawing(f"The model of {drawing.title} along {x.title}")]
    if np.isfinite(cut.score).any():
        drawn.append(strip.drawing(f"The acquisition along {x.title}"))
    caption = f"What the model expects and, below, the acquisition's score. {drawing.conditions}"
    return Figure(f"Along {x.title}", caption, Markup().join(drawn))


def _outcome_scale(drawing: _Drawing) -> Scale:
    """A very wide interval runs off the plot, rather than flattening all else."""
    cut = drawing.cut
    values = np.r_[cut.mean, drawing.told[drawing.rows.status == Status.MEASURED]]
    room = Scale.around("", values, margin=0.4)
    return Scale.around(
        drawing.title, np.r_[values, cut.low.clip(room.low), cut.high.clip(max=room.high)]
    )


def _rule_out(canvas: Canvas, grid: Array, cut: Cut) -> None:
    """Greys out what the constraints rule out."""
    centres = canvas.across(grid)
    edges = np.r_[canvas.left, (centres[1:] + centres[:-1]) / 2, canvas.right]
    outline = "".join(
        f"M{edges[i]:.1f} {canvas.top}H{edges[i + 1]:.1f}V{canvas.bottom}H{edges[i]:.1f}z"
        for i in np.flatnonzero(~cut.feasible)
    )
    canvas.path("barred", outline, "ruled out")


def _map(drawing: _Drawing) -> Figure:
    cut, (x, y) = drawing.cut, drawing.scales
    canvas = Canvas(x, y, _WIDTH, 406)
    canvas.right -= 62
    colours = Scale.around("", cut.mean[cut.feasible], margin=0)
    _paint(canvas, _shades(drawing, colours), canvas.left, canvas.right)
    if not cut.feasible.all():
        canvas.key("barred", "ruled out")
    _colour_key(canvas, colours)
    heights = drawing.rows.x[:, drawing.columns[1]]
    drawing.results(canvas, heights)
    for status in (Status.FAILED, Status.PENDING):
        drawing.without_result(canvas, status, heights)
    caption = f"The colour is the predicted {drawing.title}. {drawing.conditions}"
    heading = f"Map of {x.title} and {y.title}"
    return Figure(heading, caption, canvas.drawing(heading))


def _shades(drawing: _Drawing, colours: Scale) -> Array:
    """Each pixel's place in the palette, in rows from the bottom."""
    cut, pixels = drawing.cut, np.linspace(0, 1, _WIDTH)
    across, up = (
        raster.weights(scale.share(grid), pixels, smooth=not scale.names)
        for scale, grid in zip(drawing.scales, cut.grids, strict=True)
    )
    share, barred, unknown = (
        up @ cells.T @ across.T
        for cells in (np.nan_to_num(colours.share(cut.mean)), ~cut.feasible, np.isnan(cut.mean))
    )
    shades = np.floor(share * len(_SHADES)).clip(0, len(_SHADES) - 1)
    return np.select([barred > 0.5, unknown > 0], [_RULED_OUT, _UNKNOWN], shades)


def _paint(canvas: Canvas, shades: Array, left: float, right: float) -> None:
    box = {"x": left, "y": canvas.top, "width": right - left, "height": canvas.bottom - canvas.top}
    address = raster.png_address(shades[::-1], _PALETTE)
    canvas.add(tag("image", "", href=address, preserveAspectRatio="none", **box))


def _colour_key(canvas: Canvas, colours: Scale) -> None:
    left = canvas.right + 12
    _paint(canvas, np.arange(len(_SHADES), dtype=float).repeat(20)[:, None], left, left + 12)
    for value, label in colours.ticks():
        at = canvas.bottom - float(colours.share(value)) * (canvas.bottom - canvas.top)
        canvas.add(text(label, left + 17, at + 4, "start"))
