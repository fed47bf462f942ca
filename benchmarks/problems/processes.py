"""Simulated processes, to be run as fast as their product's specification allows."""

import math

from benchmarks.problems.shapes import arrhenius, rise, saturate
from benchmarks.problems.task import Point, Task, Values, categorical, outcome, real


def plasma_etch(p: Point) -> Values:
    """A trench in silicon: radicals etch fast but sideways, and ions straight but into the mask."""
    source, pressure, oxygen = p["source"], p["pressure"], p["oxygen_pct"]
    radicals = saturate(source, 900) * saturate(pressure, 20) * (1 - oxygen / 70)
    ions = source / 1000 / (1 + pressure / 30)
    volts = 15 + 2.2 * p["bias"] / (0.3 + ions)
    warmth = arrhenius(7, p["chuck"] + 25 * ions, 20)
    passivated = saturate((oxygen / warmth) ** 2, (30 * radicals) ** 2)
    sideways = 4 * radicals * (1 - passivated) * warmth
    cleared = rise(math.sqrt(volts), 8 * passivated, 1.2)
    rate = sideways + 0.4 * radicals * saturate(ions, 0.4) * math.sqrt(volts) * cleared
    scattered = 0.25 * rise(pressure, 60, 12)
    # Ions peak at the wafer's centre, and radicals at its edge.
    tilt = 7 * ions - 16 * radicals * saturate(pressure, 40)
    return {
        "rate": rate,
        "undercut_pct": 100 * (scattered + (1 - scattered) * sideways / rate),
        "selectivity": rate / (0.006 + 4e-4 * ions * (volts - 15)),
        "spread_pct": math.hypot(1.5, tilt),
    }


PLASMA_ETCH = Task(
    name="plasma_etch",
    parameters=[
        real("source", 300, 2500),
        real("bias", 10, 300, scale="log"),
        real("pressure", 4, 90, scale="log"),
        real("oxygen_pct", 0, 45),
        real("chuck", -30, 40),
    ],
    outcomes=[
        outcome("rate", "maximize"),
        outcome("undercut_pct", "record", max=30),
        outcome("selectivity", "record", min=25),
        outcome("spread_pct", "record", max=5),
    ],
    truth=plasma_etch,
    budget=35,
    optimum=3.01838,
)

# Glass transition when dry, protection of the enzyme, viscosity.
CARRIERS = {
    "maltodextrin": (160, 0.45, 1.6),
    "trehalose": (115, 0.85, 0.8),
    "lactose": (100, 0.6, 0.7),
}


def spray_drying(p: Point) -> Values:
    """An enzyme powder, which must leave hot enough to be dry and cool enough to stay active."""
    glass, protection, viscosity = CARRIERS[p["carrier"]]
    feed, solids, gas = p["feed"], p["solids_pct"] / 100, p["atomising_gas"]
    water = feed * (1 - solids)
    outlet = 20 + 0.62 * (p["inlet"] - 20) * math.exp(-water / 22)
    droplet = 9 * (feed / gas) ** 0.4 * math.exp(14 * viscosity * solids**2)
    moisture = 1 + 13 * math.exp(-(outlet - 30) / 28) * (droplet / 15) ** 0.5
    unstuck = rise(glass - 7 * moisture - outlet, -10, 9)
    caught = saturate(droplet**2 * solids, 6) * rise(droplet, 40, -8)
    heat = 0.25 * arrhenius(70, outlet, 70) * droplet / 15
    damage = (heat + 0.03 * gas) * (1 - protection * saturate(solids, 0.05))
    return {
        "grams_per_hour": 60 * feed * solids * unstuck * caught,
        "moisture_pct": moisture,
        "activity_pct": 100 * math.exp(-damage),
    }


SPRAY_DRYING = Task(
    name="spray_drying",
    parameters=[
        categorical("carrier", CARRIERS),
        real("inlet", 90, 220, step=1),
        real("feed", 2, 30),
        real("solids_pct", 5, 40),
        real("atomising_gas", 4, 20),
    ],
    outcomes=[
        outcome("grams_per_hour", "maximize"),
        outcome("moisture_pct", "record", max=5),
        outcome("activity_pct", "record", min=78),
    ],
    truth=spray_drying,
    budget=40,
    optimum=331.905,
    noise={"grams_per_hour": 2.5, "moisture_pct": 0.1, "activity_pct": 1.0},
)
