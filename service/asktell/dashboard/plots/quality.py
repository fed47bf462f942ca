"""Whether to trust a model, and what it has learned to look at."""

from asktell.campaign.report import LeftOut
from asktell.dashboard.plots.canvas import Canvas, Figure, links, tag, text
from asktell.dashboard.plots.scales import Scale

MAX_BARS = 12
_BAR_HEIGHT = 18.0


def parity(home: str, title: str, rows: list[LeftOut], suspects: set[int]) -> Figure:
    values = [value for row in rows for value in (row["measured"], row["predicted"])]
    x, y = (Scale.around(f"{word} {title}", values) for word in ("Measured", "Predicted"))
    canvas = Canvas(x, y)
    canvas.line([x.low, x.high], [x.low, x.high], "guide", "perfect")
    for kind, label in (("measured", "result"), ("suspect", "suspect")):
        some = [row for row in rows if (row["id"] in suspects) == (kind == "suspect")]
        measured, predicted = [r["measured"] for r in some], [r["predicted"] for r in some]
        columns = ("measured", measured), ("predicted", predicted)
        canvas.dots(
            measured, predicted, kind, label, links(home, [r["id"] for r in some], *columns)
        )
    caption = "Each result, predicted from the others alone. Near the line is good."
    return Figure("Predicted against measured", caption, canvas.drawing(f"Predictions of {title}"))


def importances(title: str, shares: list[tuple[str, float]]) -> Figure:
    shares = sorted(shares, key=lambda item: item[1])[-MAX_BARS:]
    canvas = Canvas(
        Scale("Share of the effect, %", 0, 118 * shares[-1][1]),
        Scale.of_names("", [name for name, _ in shares]),
    )
    height = min(_BAR_HEIGHT, 0.7 * (canvas.bottom - canvas.top) / len(shares))
    for i, (_, share) in enumerate(shares):
        end, middle = float(canvas.across(100 * max(share, 0))), float(canvas.up(i))
        size = {"width": end - canvas.left, "height": height}
        canvas.add(tag("rect", "", class_="bar", x=canvas.left, y=middle - height / 2, **size))
        canvas.add(text(f"{share:.0%}", end + 4, middle + 4, "start"))
    described = ", ".join(f"{name} {share:.0%}" for name, share in reversed(shares))
    caption = f"How much of the variation in {title} is due to each parameter."
    return Figure("What matters", caption, canvas.drawing(described))
