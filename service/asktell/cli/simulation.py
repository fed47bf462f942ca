"""The demo's laboratory: an invented coupling reaction, and rigs that run it."""

import math
import random
import threading
from contextlib import suppress
from typing import Any

from asktell.client import Client, Error, Observation, Result

RIGS = ("reactor-1", "reactor-2", "reactor-3")
# Each ligand's highest yield, and the temperature at which its catalyst starts to decompose.
_LIGANDS = {"XPhos": (96, 92), "SPhos": (81, 104), "PPh3": (52, 76), "dppf": (68, 98)}
_NOISE = 1.5
_IDLE_SECONDS = 3

DEFINITION = {
    "name": "coupling",
    "parameters": [
        {"name": "temperature", "type": "real", "low": 30, "high": 120, "step": 0.5, "unit": "°C"},
        {"name": "time", "type": "integer", "low": 5, "high": 120, "unit": "min"},
        {"name": "loading", "type": "real", "low": 0.2, "high": 5, "step": 0.1, "unit": "mol%"},
        {"name": "ligand", "type": "categorical", "values": list(_LIGANDS)},
    ],
    "outcomes": [{"name": "yield", "goal": "maximize", "unit": "%"}],
}


def reaction_yield(temperature: float, time: float, loading: float, ligand: str) -> float:
    """Heat speeds the reaction up, until it destroys the catalyst and then the product."""
    ceiling, limit = _LIGANDS[ligand]
    active = loading / (1 + math.exp((temperature - limit) / 6))
    conversion = 1 - math.exp(-0.02 * math.exp((temperature - 70) / 25) * active * time)
    return ceiling * conversion * math.exp(-1e-3 * math.exp((temperature - 80) / 15) * time)


class Rig(threading.Thread):
    def __init__(self, url: str, name: str, seconds: float, closing: threading.Event) -> None:
        super().__init__(name=name, daemon=True)
        self._url, self._seconds, self._closing = url, seconds, closing

    def run(self) -> None:
        with Client(self._url, name=self.name) as client:
            while not self._closing.is_set():
                with suppress(Error):
                    client.experiment(str(DEFINITION["name"])).run(self._measure, progress=False)
                # A visitor may raise the budget, or undo whatever else stopped the rig.
                self._closing.wait(_IDLE_SECONDS)

    def _measure(self, point: Observation) -> Result:
        if self._closing.wait(self._seconds * random.uniform(0.6, 1.4)):
            raise SystemExit
        # A visitor may amend the experiment: what the simulation does not know has no effect.
        known: dict[str, Any] = {"temperature": 80, "time": 60, "loading": 2, "ligand": "XPhos"}
        known |= {name: value for name, value in point["parameters"].items() if name in known}
        if known["ligand"] not in _LIGANDS:
            return None
        return {"yield": round(max(reaction_yield(**known) + random.gauss(0, _NOISE), 0), 1)}
