"""Every optimiser behind one interface. A peer is imported only when it is run."""

from importlib import import_module
from typing import Protocol

from benchmarks.problems.task import Point, Task, Values

# The class that drives each peer, and the packages whose versions its results depend on.
PEERS = {
    "optuna": ("optuna_gp.OptunaGP", ("optuna", "torch")),
    "ax": ("ax_client.Ax", ("ax-platform", "botorch", "torch")),
    "baybe": ("baybe_campaign.BayBE", ("baybe", "botorch", "torch")),
    "random": ("random_search.RandomSearch", ("numpy",)),
}


class Optimiser(Protocol):
    def ask(self, count: int) -> list[Point]: ...

    def tell(self, results: list[Values]) -> None:
        """Take the results of the last ask, in its order."""


def start_peer(name: str, task: Task, seed: int) -> Optimiser:
    module, _, driver = PEERS[name][0].partition(".")
    return getattr(import_module(f"{__name__}.{module}"), driver)(task, seed)


def takes_on(peer: str, task: Task) -> bool:
    """BayBE is measured on pools alone, and Ax, which has none, on everything else."""
    return {"baybe": bool(task.pool), "ax": not task.pool}.get(peer, True)
