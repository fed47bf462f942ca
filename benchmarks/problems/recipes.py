"""Simulated process recipes: machine settings on steps, counts, and a choice of materials."""

import math

from benchmarks.problems.shapes import arrhenius, bell, intermediate, rise, saturate
from benchmarks.problems.task import (
    Point,
    Task,
    Values,
    categorical,
    discrete,
    integer,
    outcome,
    real,
)

# Relative thickness of a coat, temperature at which it leaves the film, film quality.
INKS = {
    "DMF": (0.8, 80, 0.78),
    "GBL": (1.2, 115, 0.7),
    "DMSO": (1.5, 130, 1.0),
    "NMP": (1.3, 145, 0.85),
}
# The spin speed that suits it, and the coverage that it then gives.
ANTISOLVENTS = {"toluene": (3000, 0.85), "anisole": (5200, 1.0), "ether": (2000, 0.8)}


def thin_film(p: Point) -> Values:
    """A solar cell's efficiency from spin coating and annealing."""
    coat, dries_at, quality = INKS[p["solvent"]]
    suited, coverage = ANTISOLVENTS[p["antisolvent"]]
    thickness = 170 * coat * p["coats"] ** 0.8 * math.sqrt(3000 / p["rpm"])
    harvest = -math.expm1(-thickness / 220) * rise(thickness, 800, -130)
    celsius, minutes = p["anneal"], p["minutes"]
    growth = 0.25 * arrhenius(60, celsius, dries_at) * minutes
    crystalline = intermediate(growth, 0.006 * arrhenius(95, celsius, 140) * minutes)
    covered = coverage * (0.55 + 0.45 * bell(p["rpm"], suited, 1300))
    return {"efficiency": 27 * quality * harvest * crystalline * covered}


THIN_FILM = Task(
    name="thin_film",
    parameters=[
        categorical("solvent", INKS),
        categorical("antisolvent", ANTISOLVENTS),
        real("rpm", 1000, 6000, step=250),
        integer("coats", 1, 6),
        real("anneal", 60, 200, step=5),
        real("minutes", 1, 120, scale="log"),
    ],
    outcomes=[outcome("efficiency", "maximize")],
    truth=thin_film,
    budget=40,
    optimum=21.5227,
    noise={"efficiency": 0.4},
)

# Efficiency, the magnesium that suits it, shift of the melting point, proneness to misprime.
POLYMERASES = {
    "taq": (0.92, 1.5, 0, 1.0),
    "fusion": (0.97, 2.0, 5, 0.5),
    "pfu": (0.75, 3.0, -1, 0.4),
    "hot_start": (0.88, 2.5, 0, 0.25),
}
# Shift of the melting point, share of the template that opens.
ENHANCERS = {"none": (0, 0.8), "betaine": (-2, 0.97), "dmso": (-4, 0.9)}


def pcr(p: Point) -> Values:
    """Specific product of a PCR, which competes with a misprimed one for the same reagents."""
    speed, magnesium, shift, sloppiness = POLYMERASES[p["polymerase"]]
    softening, opened = ENHANCERS[p["enhancer"]]
    melting = 62 + shift + softening + 2 * math.log(p["mg"] * p["primer"] / 0.6)
    enzyme = speed * bell(math.log(p["mg"]), math.log(magnesium), 1.1)
    wanted = enzyme * opened * rise(p["annealing"], melting + 3, -1.5) * saturate(p["primer"], 0.02)
    stray = enzyme * rise(p["annealing"], melting - 5 + 6 * sloppiness, -3)
    product, junk = (
        1e-6 * (1 + wanted) ** p["cycles"],
        1e-6 * sloppiness * (1 + stray) ** p["cycles"],
    )
    worn = rise(p["cycles"], 42, -5)
    return {"product": 100 * worn * saturate(p["primer"], 0.15) * product / (1 + product + junk)}


PCR = Task(
    name="pcr",
    parameters=[
        categorical("polymerase", POLYMERASES),
        categorical("enhancer", ENHANCERS),
        real("annealing", 48, 72, step=0.5),
        discrete("mg", [0.5, 1, 1.5, 2, 3, 4, 6]),
        integer("cycles", 18, 42),
        real("primer", 0.05, 2, scale="log"),
    ],
    outcomes=[outcome("product", "maximize")],
    truth=pcr,
    budget=50,
    optimum=86.4446,
    noise={"product": 1.5},
)

# Strength, temperature at which it flows, temperature at which it degrades, harm from the fan.
FILAMENTS = {
    "PLA": (55, 185, 235, 0.1),
    "nylon": (78, 245, 285, 0.8),
    "PETG": (50, 220, 265, 0.3),
    "ABS": (42, 225, 270, 0.9),
}
# Share of the load carried, and the speed above which it prints badly.
INFILLS = {"lines": (0.6, 160), "grid": (0.75, 90), "gyroid": (1.0, 45), "cubic": (0.85, 70)}


def printed_part(p: Point) -> Values:
    """Strength for its mass of a 3D-printed part, whose layers must weld without sagging."""
    strength, flows, degrades, chill = FILAMENTS[p["filament"]]
    carried, fastest = INFILLS[p["infill"]]
    melt = p["nozzle"] - 1.5 * p["speed"] * p["layer"] - 0.3 * chill * p["fan"]
    welded = rise(melt, flows, 8) * rise(p["nozzle"] + 150 / p["speed"], degrades + 10, -7)
    shape = 1 - 0.4 * rise(melt - 0.5 * p["fan"], flows + 15, 10)
    shell = p["walls"] / 8
    section = (shell + (1 - shell) * 0.5 * carried * rise(p["speed"], fastest, -20)) / (
        0.5 + shell**2
    )
    return {"strength": strength * welded * shape * section * bell(math.log(p["layer"]), -1.9, 1.0)}


PRINTED_PART = Task(
    name="printed_part",
    parameters=[
        categorical("filament", FILAMENTS),
        categorical("infill", INFILLS),
        real("nozzle", 180, 300, step=5),
        real("speed", 10, 150, scale="log"),
        discrete("layer", [0.08, 0.12, 0.16, 0.2, 0.28, 0.4]),
        integer("walls", 1, 8),
        real("fan", 0, 100, step=10),
    ],
    outcomes=[outcome("strength", "maximize")],
    truth=printed_part,
    budget=40,
    optimum=54.9572,
    noise={"strength": 1.0},
)
