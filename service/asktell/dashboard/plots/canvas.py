"""A pair of axes and the marks that can be drawn between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from asktell.dashboard.formats import rounded
from asktell.dashboard.plots.scales import Scale
from asktell.engine.arrays import Array

# Above this many, points lose their links and are drawn as one shape.
MAX_LINKED = 300
_LETTER = 6.6
_MAX_TICK_LETTERS = 16
_DOT = "m-3.5 0a3.5 3.5 0 107 0 3.5 3.5 0 10-7 0"
_DIAMOND = "m-5 0l5-5 5 5-5 5z"
_SHAPES = {
    "measured": _DOT,
    "distant": _DOT,
    # The round ends of a line of no length, which is short to write and quick to draw.
    "measured crowded": "h0",
    "best": "m-5.5 0a5.5 5.5 0 1011 0 5.5 5.5 0 10-11 0",
    "pending": _DIAMOND,
    "expected": _DIAMOND,
    "scored": "m-4-4h8v8h-8z",
    "failed": "m-4-4l8 8m0-8l-8 8",
    "suspect": "m-6 5l6-11 6 11z",
    "band": "m-7-5h14v10h-14z",
    "barred": "m-7-5h14v10h-14z",
}
_STROKE = "m-7 0h14"

#: The tooltip and the address of a point, from its index.
Describe = Callable[[int], tuple[str, str]]


@dataclass(frozen=True)
class Figure:
    heading: str
    caption: str
    drawing: Markup


def tag(name: str, content: str = "", **attributes: object) -> str:
    """`content` must be markup already; `words` makes it so."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_written(value)}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{content}</{name}>"


def _written(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else escape(str(value))


def words(text: str, letters: int = 200) -> str:
    return escape(text if len(text) <= letters else text[: letters - 1] + "…")


class Canvas:
    def __init__(
        self, x: Scale, y: Scale, width: int = 320, height: int = 250, left: float = 0
    ) -> None:
        self._x, self._y, self.width, self._height = x, y, width, height
        longest = max((len(label) for _, label in y.ticks()), default=0)
        self.left = left or 26 + _LETTER * min(longest, _MAX_TICK_LETTERS)
        self.right, self.top, self.bottom = width - 14.0, 26.0, height - 40.0
        letters = max(map(len, x.names), default=0) * len(x.names)
        self._slanted = letters * _LETTER > self.right - self.left
        self.bottom -= 44 * self._slanted
        self._marks: list[str] = []
        self._legend: dict[str, str] = {}

    def across(self, x: ArrayLike) -> Array:
        return np.asarray(self.left + self._x.share(x).clip(-1, 2) * (self.right - self.left))

    def up(self, y: ArrayLike) -> Array:
        return np.asarray(self.bottom - self._y.share(y).clip(-1, 2) * (self.bottom - self.top))

    def add(self, markup: str) -> None:
        self._marks.append(markup)

    def path(self, kind: str, outline: str, label: str = "") -> None:
        if outline:
            self.add(tag("path", class_=kind, d=outline))
            if label:
                self.key(kind, label)

    def key(self, kind: str, label: str) -> None:
        self._legend[kind] = label

    def line(self, x: ArrayLike, y: ArrayLike, kind: str = "line", label: str = "") -> None:
        if corners := "L".join(self._spots(x, y)):
            self.path(kind, f"M{corners}", label)

    def band(self, x: Array, low: Array, high: Array, label: str) -> None:
        self.line(np.r_[x, x[::-1]], np.r_[low, high[::-1]], "band", label)

    def dots(
        self, x: ArrayLike, y: ArrayLike, kind: str, label: str, describe: Describe | None = None
    ) -> None:
        """Those that lie outside the axes are left out."""
        shares = np.column_stack([self._x.share(x), self._y.share(y)])
        shown = np.flatnonzero((abs(shares - 0.5) <= 0.501).all(axis=1))
        x, y = np.asarray(x)[shown], np.asarray(y)[shown]
        if describe is None or len(shown) > MAX_LINKED:
            if kind == "measured" and len(shown) > MAX_LINKED:
                kind += " crowded"
            spots = dict.fromkeys(self._spots(x, y, decimals=0))
            self.path(kind, "".join(f"M{spot}{_SHAPES[kind]}" for spot in spots), label)
            return
        for i, spot in zip(shown.tolist(), self._spots(x, y), strict=True):
            tooltip, address = describe(i)
            mark = tag(
                "path", tag("title", words(tooltip)), class_=kind, d=f"M{spot}{_SHAPES[kind]}"
            )
            # The table of results is the keyboard's way to the same pages.
            self.add(tag("a", mark, href=address, tabindex=-1))
            self.key(kind, label)

    def drawing(self, description: str) -> Markup:
        parts = [*self._x_axis(), *self._y_axis(), *self._marks, *self._keys()]
        box = f"0 0 {self.width} {self._height}"
        svg = tag(
            "svg", "".join(parts), class_="plot", viewBox=box, role="img", aria_label=description
        )
        return Markup(svg)

    def _spots(self, x: ArrayLike, y: ArrayLike, decimals: int = 1) -> list[str]:
        spots = np.column_stack([self.across(x), self.up(y)])
        spots = spots[np.isfinite(spots).all(axis=1)]
        return [f"{a:.{decimals}f} {b:.{decimals}f}" for a, b in spots.tolist()]

    def _x_axis(self) -> list[str]:
        middle = (self.left + self.right) / 2
        title = words(self._x.title, int(2 * (self.width - middle) / _LETTER))
        parts = [text(title, middle, self._height - 5.0, class_="title")]
        for value, label in self._x.ticks():
            at, under = float(self.across(value)), self.bottom + 16
            parts.append(tag("path", class_="grid", d=f"M{at:.1f} {self.top}V{self.bottom + 4}"))
            if self._slanted:
                turn = f"rotate(-40 {at:.1f} {under})"
                parts.append(text(words(label, 11), at, under, "end", transform=turn))
            else:
                parts.append(text(words(label), at, under))
        return parts

    def _y_axis(self) -> list[str]:
        middle, letters = (self.top + self.bottom) / 2, int(self._height / _LETTER) - 4
        title = words(self._y.title, letters)
        parts = [text(title, -middle, 12.0, class_="title", transform="rotate(-90)")]
        for value, label in self._y.ticks():
            at = float(self.up(value))
            parts.append(tag("path", class_="grid", d=f"M{self.left - 4} {at:.1f}H{self.right}"))
            parts.append(text(words(label, _MAX_TICK_LETTERS), self.left - 7, at + 4, "end"))
        return parts

    def _keys(self) -> list[str]:
        widths = [33 + _LETTER * len(label) for label in self._legend.values()]
        parts, at = [], min(self.left + 7, self.width + 24 - sum(widths))
        for (kind, label), width in zip(self._legend.items(), widths, strict=True):
            parts.append(tag("path", class_=kind, d=f"M{at:.1f} 10{_SHAPES.get(kind, _STROKE)}"))
            parts.append(text(words(label), at + 11, 14.0, "start"))
            at += width
        return parts


def text(content: str, x: float, y: float, anchor: str = "middle", **more: str) -> str:
    return tag("text", content, x=x, y=y, text_anchor=anchor, **more)


def links(home: str, ids: Sequence[int], *columns: tuple[str, Sequence[object]]) -> Describe:
    """Describes observations by their ids and some named values."""

    def describe(i: int) -> tuple[str, str]:
        values = "".join(f"\n{name}: {rounded(column[i], 6)}" for name, column in columns)
        return f"No. {ids[i]}{values}", f"{home}/observations/{ids[i]}"

    return describe
