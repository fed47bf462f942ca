"""The response shapes from which the simulated labs are built. Their constants are invented."""

import math

GAS_CONSTANT = 8.314e-3  # kJ / (mol K)


def bell(value: float, centre: float, width: float) -> float:
    return math.exp(-0.5 * ((value - centre) / width) ** 2)


def rise(value: float, middle: float, width: float) -> float:
    """A smooth step from 0 to 1; with a negative width, from 1 to 0."""
    return 0.5 + 0.5 * math.tanh((value - middle) / (2 * width))


def saturate(value: float, half: float) -> float:
    return value / (value + half)


def arrhenius(energy: float, celsius: float, reference: float) -> float:
    """A rate at `celsius` over that at `reference`, for an activation energy in kJ/mol."""
    return math.exp(energy / GAS_CONSTANT * (1 / (reference + 273.15) - 1 / (celsius + 273.15)))


def intermediate(formation: float, decay: float) -> float:
    """The share of B in A → B → C, given each first-order rate times the time."""
    gap = abs(formation - decay)
    spread = -math.expm1(-gap) / gap if gap else 1.0
    return formation * math.exp(-min(formation, decay)) * spread
