"""Simulated products whose qualities pull against each other, scored by hypervolume.

Each reference lies beyond the front's worst value by about a tenth of the front's range.
"""

import math

from benchmarks.problems.shapes import bell, rise, saturate
from benchmarks.problems.task import Point, Task, Values, categorical, outcome, real

# Bonding, the pressure at which it yields, and how much it gels when wet.
BINDERS = {
    "starch": (0.45, 110, 0.1),
    "HPMC": (1.1, 120, 1.6),
    "copovidone": (1.35, 90, 0.7),
    "cellulose": (0.85, 70, 0.15),
}


def tablet(p: Point) -> Values:
    """Pressure and binder make a tablet strong, but close the pores that let it fall apart."""
    bonding, yields_at, gelling = BINDERS[p["binder"]]
    pressure, binder = p["pressure"], p["binder_pct"]
    disintegrant, lubricant = p["disintegrant_pct"], p["lubricant_pct"]
    porosity = 0.04 + 0.35 * math.exp(-pressure / yields_at)
    bonds = (0.25 + bonding * saturate(binder, 4)) * (1 - 0.6 * saturate(lubricant, 1.5))
    capped = 0.7 * rise(pressure, 150 + 220 * saturate(lubricant, 0.5), 25)
    wicking = porosity * (0.15 + saturate(disintegrant, 3)) / (1 + 0.5 * lubricant**2)
    return {
        "strength": 8 * bonds * math.exp(-7 * porosity - 0.04 * disintegrant) * (1 - capped),
        "minutes": 0.15 * (1 + gelling * (binder / 4) ** 1.5) / wicking + 0.02 * disintegrant**2,
    }


TABLET = Task(
    name="tablet",
    parameters=[
        categorical("binder", BINDERS),
        real("binder_pct", 1, 10),
        real("disintegrant_pct", 0.5, 8),
        real("lubricant_pct", 0.2, 3, scale="log"),
        real("pressure", 50, 350, step=5),
    ],
    outcomes=[outcome("strength", "maximize"), outcome("minutes", "minimize")],
    truth=tablet,
    budget=40,
    optimum=126.68,
    reference={"strength": -0.05, "minutes": 33},
    noise={"strength": 0.06, "minutes": 0.2},
)


def cathode(p: Point) -> Values:
    """A cell's energy and power for its mass: thick, dense coats store more and deliver slowly."""
    thickness, porosity = p["thickness"], p["porosity"]
    carbon, radius = p["carbon_pct"], p["radius"]
    solid = 4.2 * thickness * (1 - porosity)
    mass = solid + 1.3 * thickness * porosity + 190
    # Fine particles need more binder and more carbon, and lose lithium to their surface.
    active = (0.98 - carbon / 100 - 0.04 / radius) * (1 - 0.06 / radius)
    wired = rise(carbon * (1 - porosity) * radius**0.3, 1.0, 0.35)
    cracked = 0.35 * rise(thickness, 190, 20) + 0.4 * rise(porosity, 0.16 + 0.008 * radius, -0.02)
    energy = 480 * solid / mass * active * wired * (1 - cracked)
    ionic = 0.003 * thickness**2 / porosity**1.5
    electronic = 3 * thickness / (carbon * wired)
    seconds = 60 + ionic + electronic + 4 * radius**2
    return {"energy": energy, "power": 3.6 * energy / seconds}


CATHODE = Task(
    name="cathode",
    parameters=[
        real("thickness", 30, 250),
        real("porosity", 0.15, 0.55),
        real("carbon_pct", 0.5, 10),
        real("radius", 0.3, 15, scale="log"),
    ],
    outcomes=[outcome("energy", "maximize"), outcome("power", "maximize")],
    truth=cathode,
    budget=35,
    optimum=427.64,
    reference={"energy": 119, "power": 0.87},
)


def lipid_particles(p: Point) -> Values:
    """Carriers of RNA: the lipid that delivers it harms cells, and what shrinks them hides them."""
    lipid, peg, charge, flow = p["ionisable_pct"], p["peg_pct"], p["charge_ratio"], p["flow"]
    diameter = 35 + 60 * (lipid / 50) / peg**0.7 + 70 / (1 + flow / 2) + 90 / charge
    sheared = 0.45 * rise(flow, 13, 3)
    loaded = rise(math.log(charge), 1.0 + 0.08 * peg, 0.3) * rise(lipid, 64, -4) * (1 - sheared)
    taken_up = bell(math.log(diameter), math.log(105), 0.5) / (1 + (peg / 2.8) ** 2)
    dose = charge * (lipid / 50) ** 2 / (1 + 0.2 * peg)
    return {
        "expression": 150 * loaded * taken_up * rise(lipid, 40, 6),
        "viability": 98 - 75 * saturate(dose**2, 9**2),
        "diameter": diameter,
    }


LIPID_PARTICLES = Task(
    name="lipid_particles",
    parameters=[
        real("ionisable_pct", 30, 70),
        real("peg_pct", 0.5, 4),
        real("charge_ratio", 2, 20, scale="log"),
        real("flow", 1, 20, scale="log"),
    ],
    outcomes=[
        outcome("expression", "maximize"),
        outcome("viability", "maximize"),
        outcome("diameter", "minimize"),
    ],
    truth=lipid_particles,
    budget=30,
    optimum=375_400.0,
    reference={"expression": -10, "viability": 31, "diameter": 138},
    noise={"expression": 1.5, "viability": 1.0, "diameter": 2.0},
)
