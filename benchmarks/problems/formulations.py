"""Simulated formulations: ingredients to choose, and amounts with a window that works."""

import math

from benchmarks.problems.shapes import bell, rise, saturate
from benchmarks.problems.task import Point, Task, Values, categorical, discrete, outcome, real

# pKa, and the harm it does to the protein.
BUFFERS = {
    "acetate": (4.8, 0.3),
    "phosphate": (7.2, 0.5),
    "citrate": (5.6, 0.9),
    "histidine": (6.0, 0.0),
    "tris": (8.1, 0.2),
}
# Protection, and the concentration at which it starts to do harm.
STABILISERS = {
    "mannitol": (0.9, 120),
    "sucrose": (1.3, 330),
    "arginine": (1.9, 140),
    "glycine": (0.6, 250),
}


def protein_storage(p: Point) -> Values:
    """Per cent of a protein lost in storage: a sum of pathways, with a long bad tail."""
    pka, harm = BUFFERS[p["buffer"]]
    protection, limit = STABILISERS[p["stabiliser"]]
    ph, amount, salt = p["ph"], p["stabiliser_mm"], p["salt_mm"]
    unbuffered = 1 - bell(ph, pka, 0.8)
    shield = protection * saturate(amount, 80) - 1.5 * rise(amount, limit + 60, 30)
    sticky = 3 * bell(ph, 7.0, 0.7) * (1 - saturate(salt, 60)) + salt / 200
    aggregation = 1.5 * math.exp(harm + 1.2 * unbuffered + sticky - 1.5 * shield)
    chemical = 0.4 * (10 ** (0.7 * (ph - 6.5)) + 10 ** (0.9 * (5.2 - ph)))
    surface = 4 * (1 - saturate(p["surfactant"], 0.004)) + 12 * p["surfactant"]
    return {"loss": 100 * saturate(aggregation + chemical + surface, 100)}


PROTEIN_STORAGE = Task(
    name="protein_storage",
    parameters=[
        categorical("buffer", BUFFERS),
        categorical("stabiliser", STABILISERS),
        real("ph", 4, 8.5, step=0.1),
        real("stabiliser_mm", 0, 400, step=10),
        real("salt_mm", 0, 300, step=5),
        real("surfactant", 0.001, 1, scale="log"),
    ],
    outcomes=[outcome("loss", "minimize")],
    truth=protein_storage,
    budget=50,
    optimum=1.60791,
    noise={"loss": 0.2},
)

# Mobility, and the permittivity at which half of it dissociates.
SALTS = {"LiBF4": (1.0, 40), "LiPF6": (0.95, 22), "LiFSI": (1.1, 17), "LiTFSI": (0.8, 16)}
# Viscosity, permittivity, resistance of the film that it leaves on the electrode.
COSOLVENTS = {
    "DEC": (0.75, 2.8, 1.0),
    "DMC": (0.59, 3.1, 1.1),
    "PC": (2.5, 65, 2.5),
    "MA": (0.36, 6.7, 1.9),
    "EMC": (0.65, 3.0, 0.8),
}
# The dose that passivates, and the resistance added per unit dose.
FILM_FORMERS = {"VC": (0.3, 0.5), "FEC": (1.2, 0.12), "DTD": (0.15, 0.2)}


def electrolyte(p: Point) -> Values:
    """A cell's resistance: ion transport in the bulk, plus the film on the electrode."""
    mobility, pairing = SALTS[p["salt"]]
    thickness, permittivity, film = COSOLVENTS[p["cosolvent"]]
    dose, burden = FILM_FORMERS[p["additive"]]
    share, molality = p["carbonate_share"], p["molality"]
    viscosity = 2.6**share * thickness ** (1 - share) * math.exp(0.45 * molality**1.6)
    free = saturate((90 * share + permittivity * (1 - share)) ** 2, pairing**2)
    conductivity = 20 * mobility * molality * free / viscosity
    corroded = 2 * (p["salt"] in ("LiFSI", "LiTFSI")) * rise(molality, 1.1, -0.15)
    bare = 3 * (1 - saturate(p["additive_pct"], dose)) + corroded
    return {
        "resistance": 100
        * saturate(60 / conductivity + 3 * film * (bare + burden * p["additive_pct"]), 100)
    }


ELECTROLYTE = Task(
    name="electrolyte",
    parameters=[
        categorical("salt", SALTS),
        categorical("cosolvent", COSOLVENTS),
        categorical("additive", FILM_FORMERS),
        real("molality", 0.2, 3, step=0.1),
        real("carbonate_share", 0, 1, step=0.05),
        real("additive_pct", 0.05, 10, scale="log"),
    ],
    outcomes=[outcome("resistance", "minimize")],
    truth=electrolyte,
    budget=50,
    optimum=6.71501,
    noise={"resistance": 0.2},
)

# Precipitating power, and the order of the crystals that it gives.
PRECIPITANTS = {
    f"P{index + 1}": traits
    for index, traits in enumerate(
        [
            *[(0.5, 0.4), (1.4, 0.55), (0.9, 0.75), (2.0, 0.2), (0.3, 0.6)],
            *[(1.1, 0.3), (1.7, 0.7), (0.7, 0.15), (0.6, 1.0), (1.2, 0.5)],
        ]
    )
}
# Salting out, the pH at which it bridges contacts, and how well.
IONS = {
    "NaCl": (0.0, 6.0, 0.3),
    "MgCl2": (-0.3, 8.0, 0.7),
    "Li2SO4": (0.4, 5.0, 1.0),
    "KSCN": (-0.5, 6.5, 0.2),
    "NH4OAc": (0.1, 7.0, 0.6),
    "CaCl2": (-0.2, 5.5, 0.5),
}


def crystallisation(p: Point) -> Values:
    """A screen on a grid: crystals grow only in a band between clear drops and precipitate."""
    power, order = PRECIPITANTS[p["precipitant"]]
    salting, contact_ph, bridging = IONS[p["salt"]]
    drive = power * p["percent"] / 12 + salting + 0.7 * bell(p["ph"], 6.5, 1.2)
    supersaturation = drive + math.log(p["protein"] / 10)
    band = rise(supersaturation, 1.2, 0.2) * rise(supersaturation, 2.6, -0.4)
    return {"score": 100 * band * order * (0.35 + 0.65 * bridging * bell(p["ph"], contact_ph, 1.2))}


CRYSTALLISATION = Task(
    name="crystallisation",
    parameters=[
        categorical("precipitant", PRECIPITANTS),
        categorical("salt", IONS),
        real("percent", 5, 40, step=5),
        real("ph", 4, 9, step=0.5),
        discrete("protein", [2.5, 5, 10, 20]),
    ],
    outcomes=[outcome("score", "maximize")],
    truth=crystallisation,
    budget=60,
    optimum=83.9791,
    noise={"score": 2.0},
)
