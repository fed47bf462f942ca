"""The suite, split into a half to tune on and a half only to confirm with.

A confirming problem that guides a change to the engine moves to `TUNE_ONLY`, and a new one takes
its place.

The peers' curves in `recorded/` belong to these very problems: to change one, give it a new name.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from benchmarks.problems import (
    formulations,
    functions,
    goals,
    limits,
    processes,
    products,
    reactors,
    recipes,
)
from benchmarks.problems.tables import load_table
from benchmarks.problems.task import Task

HALVES = ("tune", "confirm")
KINDS = ("standard", "noisy", "mixed", "batch", "tables", "goals", "limits")


@dataclass(frozen=True)
class Entry:
    half: str
    kind: str
    task: Task


def noisy(task: Task, std: float) -> Task:
    return replace(task, name=f"{task.name}_noisy", noise={"y": std})


def with_outliers(task: Task, std: float) -> Task:
    return replace(task, name=f"{task.name}_outliers", noise={"y": std}, outliers=0.1, budget=40)


def batched(task: Task, batch: int, budget: int) -> Task:
    return replace(task, name=f"{task.name}_by_{batch}", batch=batch, budget=budget)


# Each row pairs a problem to tune on with one of like character to confirm with.
SIMULATED = {
    "standard": [
        (functions.BRANIN, functions.CAMEL),
        (functions.GOLDSTEIN_PRICE, functions.BEALE),
        (functions.ROSENBROCK4, functions.ELLIPSOID4),
        (functions.ACKLEY5, functions.RASTRIGIN5),
        (functions.HARTMANN6, functions.PEAKS6),
        (functions.TERRACES4, functions.MICHALEWICZ3),
        (functions.BOWL8, functions.POWERS8),
        (functions.HARTMANN6_IN_20, functions.LEVY4_IN_30),
    ],
    "noisy": [
        (noisy(functions.HARTMANN6, 0.15), noisy(functions.PEAKS6, 0.4)),
        (noisy(functions.STYBLINSKI_TANG4, 8.0), noisy(functions.LEVY4, 1.5)),
        (with_outliers(functions.BRANIN, 2.0), with_outliers(functions.HARTMANN3, 0.08)),
    ],
    "mixed": [
        (reactors.COUPLING, reactors.HYDROGENATION),
        (reactors.LIGAND_SCREEN, formulations.CRYSTALLISATION),
        (formulations.PROTEIN_STORAGE, formulations.ELECTROLYTE),
        (recipes.THIN_FILM, recipes.PRINTED_PART),
        (recipes.PCR, reactors.FERMENTATION),
    ],
    "batch": [
        (batched(reactors.COUPLING, 8, 56), batched(reactors.FERMENTATION, 8, 56)),
        (batched(functions.STYBLINSKI_TANG4, 8, 56), batched(functions.LEVY4, 8, 56)),
        (batched(functions.HARTMANN6, 24, 96), batched(functions.PEAKS6, 24, 96)),
    ],
    "goals": [
        (goals.BRANIN_CURRIN, products.CATHODE),
        (goals.DTLZ2_TWO, products.TABLET),
        (goals.DTLZ2_THREE, products.LIPID_PARTICLES),
    ],
    "limits": [
        (limits.GRAMACY, processes.PLASMA_ETCH),
        (limits.CLEAN_COUPLING, processes.SPRAY_DRYING),
    ],
}
TUNE_ONLY = {
    "goals": [goals.TRUSS, goals.YIELD_AND_THROUGHPUT, goals.VEHICLE_SAFETY],
    "limits": [limits.ISLANDS, limits.PRESSURE_VESSEL],
}
# Two tables and their budget.
TABLES = [
    ("edbo_direct_arylation", "edbo_amination_a", 50),
    ("liang_crossed_barrel", "olympus_photo_pce10", 50),
    ("liang_agnp", "liang_p3ht", 40),
    ("liang_perovskite", "olympus_fullerenes", 25),
    ("uci_concrete", "uci_airfoil", 40),
]


@cache
def suite(data: Path | None = None) -> dict[str, Entry]:
    """Every problem by name; the measured tables only if their folder is given."""
    tables = [
        tuple(load_table(data, name, budget) for name in names) for *names, budget in TABLES if data
    ]
    pairs = {**SIMULATED, "tables": tables}
    unpaired = {"tune": TUNE_ONLY, "confirm": {}}
    return {
        task.name: Entry(half, kind, task)
        for side, half in enumerate(HALVES)
        for kind in KINDS
        for task in [*(pair[side] for pair in pairs[kind]), *unpaired[half].get(kind, [])]
    }
