"""Simulated reactions: a choice of reagents, and conditions whose best values depend on it."""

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

# Rate at 80 °C, activation energy, temperature at which it dies, selectivity.
PRECATALYSTS = {
    "A": (0.30, 45, 75, 0.74),
    "B": (0.05, 70, 110, 0.80),
    "C": (0.12, 55, 90, 0.66),
    "D": (0.02, 95, 125, 0.98),
    "E": (0.004, 60, 130, 0.85),
    "F": (0.60, 40, 55, 0.58),
}


def coupling(p: Point) -> Values:
    """A cross-coupling whose product decays: a narrow ridge in time and temperature."""
    rate, energy, limit, selectivity = PRECATALYSTS[p["catalyst"]]
    celsius, minutes, loading = p["temperature"], p["minutes"], p["loading"]
    active = loading**0.8 * rise(celsius, limit, -7)
    formation = rate * arrhenius(energy, celsius, 80) * active * saturate(p["equivalents"], 1.5)
    decay = 0.002 * arrhenius(75, celsius, 80) * p["equivalents"] ** 2
    dimer = 0.3 * saturate(loading * p["equivalents"], 12)
    product = selectivity * (1 - dimer) * intermediate(formation * minutes, decay * minutes)
    converted = -math.expm1(-formation * minutes)
    return {"yield": 100 * product, "impurity": 100 * (converted - product)}


COUPLING = Task(
    name="coupling",
    parameters=[
        categorical("catalyst", PRECATALYSTS),
        real("temperature", 30, 140),
        real("minutes", 1, 240, scale="log"),
        real("loading", 0.1, 10, scale="log"),
        real("equivalents", 1, 3),
    ],
    outcomes=[outcome("yield", "maximize")],
    truth=lambda point: {"yield": coupling(point)["yield"]},
    budget=50,
    optimum=77.3131,
    noise={"yield": 1.5},
)

# Rate at 60 °C, activation energy, rate of over-reduction, the polarity that suits it.
METALS = {
    "Pd_C": (0.90, 35, 0.50, 0.8),
    "Pt_C": (0.35, 45, 0.08, 0.5),
    "Ni": (0.04, 65, 0.03, 0.9),
    "Rh_Al2O3": (0.10, 55, 0.006, 0.2),
    "Ru_C": (0.03, 50, 0.05, 0.6),
}
# Polarity, relative solubility of hydrogen.
FLOW_SOLVENTS = {
    "MeOH": (0.9, 0.8),
    "EtOAc": (0.45, 1.1),
    "toluene": (0.1, 0.9),
    "THF": (0.55, 1.3),
}


def hydrogenation(p: Point) -> Values:
    """A selective reduction in flow, between too little conversion and over-reduction."""
    rate, energy, over, liking = METALS[p["metal"]]
    polarity, solubility = FLOW_SOLVENTS[p["solvent"]]
    celsius, minutes, hydrogen = p["temperature"], p["residence"], solubility * p["pressure"]
    sites = (0.15 + bell(polarity, liking, 0.3)) / (1 + 2 * p["molarity"])
    formation = 2 * rate * arrhenius(energy, celsius, 60) * sites * saturate(hydrogen, 8)
    decay = 0.2 * over * arrhenius(60, celsius, 60) * (hydrogen / 10) ** 0.8
    fouled = 0.5 * rise(celsius + 40 * p["molarity"], 125, 12)
    product = (1 - fouled) * intermediate(formation * minutes, decay * minutes)
    return {
        "yield": 100 * product,
        "log_throughput": math.log10(1e-3 + product * p["molarity"] / minutes),
    }


HYDROGENATION = Task(
    name="hydrogenation",
    parameters=[
        categorical("metal", METALS),
        categorical("solvent", FLOW_SOLVENTS),
        real("temperature", 20, 130),
        real("residence", 0.2, 30, scale="log"),
        real("pressure", 1, 80, scale="log"),
        real("molarity", 0.05, 1, step=0.05),
    ],
    outcomes=[outcome("yield", "maximize")],
    truth=lambda point: {"yield": hydrogenation(point)["yield"]},
    budget=50,
    optimum=94.9512,
    noise={"yield": 1.5},
)

# Bulk and donor strength, which the optimiser is not told.
LIGANDS = {
    f"L{index + 1}": traits
    for index, traits in enumerate(
        [
            *[(0.1, 0.3), (0.5, 0.5), (0.9, 0.2), (0.3, 0.9), (0.6, 0.1), (0.95, 0.9)],
            *[(0.2, 0.6), (0.7, 0.75), (0.45, 0.7), (0.05, 0.05), (0.8, 0.5), (0.4, 0.3)],
        ]
    )
}
# Strength, and the polarity needed to dissolve it.
BASES = {"K2CO3": (0.4, 0.6), "NaOtBu": (1.0, 0.0), "Cs2CO3": (0.6, 0.35), "Et3N": (0.15, 0.0)}
POLARITIES = {"toluene": 0.1, "DMF": 0.9, "dioxane": 0.3, "MeCN": 0.75, "tAmOH": 0.55}


def ligand_screen(p: Point) -> Values:
    """A screen on a grid, where most combinations give next to nothing."""
    bulk, donor = LIGANDS[p["ligand"]]
    strength, needs = BASES[p["base"]]
    polarity, celsius = POLARITIES[p["solvent"]], p["temperature"]
    ligand = bell(bulk, 0.55 + 0.3 * polarity, 0.2) * bell(donor, 0.9 - 0.3 * strength, 0.25)
    base = strength * rise(polarity, needs, 0.1) * (1 - 0.8 * rise(polarity, 0.8, 0.08))
    formation = 9 * ligand * base * arrhenius(50, celsius, 90) * saturate(p["molarity"], 0.1)
    decay = 1.2 * strength**4 * arrhenius(60, celsius, 90) * (0.3 + 3 * p["molarity"])
    return {"yield": 100 * intermediate(formation, decay)}


LIGAND_SCREEN = Task(
    name="ligand_screen",
    parameters=[
        categorical("ligand", LIGANDS),
        categorical("base", BASES),
        categorical("solvent", POLARITIES),
        real("temperature", 50, 120, step=10),
        discrete("molarity", [0.05, 0.1, 0.2, 0.4]),
    ],
    outcomes=[outcome("yield", "maximize")],
    truth=ligand_screen,
    budget=60,
    optimum=96.2237,
    noise={"yield": 2.0},
)

# Growth rate, best temperature, productivity, sensitivity to the inducer.
STRAINS = {
    "S1": (0.55, 36, 0.6, 0.3),
    "S2": (0.40, 30, 0.8, 1.0),
    "S3": (0.50, 34, 0.4, 0.1),
    "S4": (0.45, 37, 0.7, 2.0),
    "S5": (0.33, 27, 1.3, 1.5),
    "S6": (0.25, 32, 0.5, 0.5),
}
# Relative growth rate, acid made.
CARBON_SOURCES = {"glucose": (1.0, 0.9), "lactose": (0.6, 0.3), "glycerol": (0.8, 0.1)}


def fermentation(p: Point) -> Values:
    """Protein titre: grow cells, then induce them, neither too soon nor too hard."""
    rate, warmth, productivity, sensitivity = STRAINS[p["strain"]]
    uptake, acid = CARBON_SOURCES[p["carbon"]]
    comfort = bell(p["temperature"], warmth, 6) * bell(p["ph"] - acid, 6.4, 0.9)
    cells = rise(1.6 * rate * uptake * comfort * p["induction_hour"], 4, 1)
    expression = saturate(p["inducer"], 0.05) / (1 + sensitivity * p["inducer"])
    folded = rise(p["temperature"], 35, -3)
    hours_left = 26 - p["induction_hour"]
    return {"titre": productivity * cells * expression * folded * hours_left}


FERMENTATION = Task(
    name="fermentation",
    parameters=[
        categorical("strain", STRAINS),
        categorical("carbon", CARBON_SOURCES),
        real("temperature", 20, 40, step=0.5),
        real("ph", 5.5, 8.5, step=0.1),
        real("inducer", 0.005, 5, scale="log"),
        integer("induction_hour", 2, 22),
    ],
    outcomes=[outcome("titre", "maximize")],
    truth=fermentation,
    budget=50,
    optimum=9.72257,
    noise={"titre": 0.1},
)
