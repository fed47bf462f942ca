"""The models of one experiment, fitted together, and the points that they know or assume."""

from copy import copy
from typing import Self

import numpy as np

from asktell.definition.models import Gp
from asktell.definition.outcomes import Outcome
from asktell.engine.arrays import Array, Indices, Mask
from asktell.engine.evidence import Evidence, Memory, Status
from asktell.engine.goals import Formula, Goal, Plain, Target
from asktell.engine.lazy import lazy
from asktell.engine.models.gp import GaussianProcess, fit_gp
from asktell.engine.models.model import Model, Training
from asktell.engine.models.regressor import fit_regressor
from asktell.engine.models.subset import informative
from asktell.engine.probe import Probe
from asktell.engine.problem import Problem, objective_values
from asktell.engine.space.space import placed

# The key of the model of where runs succeed, beside those of the outcomes.
SUCCESS = -1
# Of the points that await a result, the models assume this many, the latest.
MAX_ASSUMED = 1_000


class Beliefs:
    """At first they rest on the measured rows alone; the `assume` methods add the rest."""

    def __init__(self, problem: Problem, evidence: Evidence, memory: Memory) -> None:
        self.problem, self.space, self.evidence = problem, problem.space, evidence
        self._placed = placed(evidence.x)
        self._last_memory, self.memory = memory, dict(memory)
        self.models: dict[int, Model] = {}
        # The rows of the evidence that each model was fitted to.
        self.rows: dict[int, Indices] = {}
        measured = self._having(Status.MEASURED)
        for j in problem.modelled:
            if len(rows := np.flatnonzero(measured & ~np.isnan(evidence.y[:, j]))):
                self._fit(j, rows)
        # These stay as they were fitted, whatever is assumed.
        self.fitted = dict(self.models)
        rows = np.unique(np.concatenate([np.empty(0, np.intp), *self.rows.values()]))
        self._known_rows = rows
        # The known points, and each outcome there on its working scale: measured, or predicted.
        self.x: Array = evidence.x[rows]
        self.y = {j: self.models[j].warp.working(evidence.y[rows, j]) for j in self.rows}
        for j, values in self.y.items():
            self._fill(j, values)
        self.failed: Array = evidence.x[self._having(Status.FAILED)][-MAX_ASSUMED:]
        self.goals = self._goals()

    def copy(self) -> Self:
        """To assume points in, while others use these. The models and goals are shared."""
        twin = copy(self)
        twin.models, twin.y, twin.memory = dict(self.models), dict(self.y), dict(self.memory)
        vars(twin).pop("smoothed", None)
        return twin

    def probe(self, x: Array) -> Probe:
        return Probe(self.space, self.models, x)

    def features(self, x: Array) -> Array:
        return self.space.features.of(self.space.axes.to_unit(x))

    @lazy
    def smoothed(self) -> dict[int, Array]:
        """The models' means at the known points: `y` without its noise."""
        means = {}
        for j, rows in self.rows.items():
            means[j] = np.full(len(self.x), np.nan)
            means[j][np.searchsorted(self._known_rows, rows)] = self.models[j].smoothed()
            self._fill(j, means[j])
        return means

    def assume(self, x: Array) -> None:
        """Take the predictions at these points as exactly true."""
        if not len(x):
            return
        z = self.features(x)
        for j in self.y:
            mean = self.models[j].mean(z)
            self.y[j] = np.concatenate([self.y[j], mean])
            if "smoothed" in vars(self):
                self.smoothed[j] = np.concatenate([self.smoothed[j], mean])
        self._narrow(z)
        self.x = np.vstack([self.x, x])

    def assume_awaited(self) -> None:
        """The pending points, and the outcomes that measured points still lack."""
        evidence, rows = self.evidence, self._known_rows
        for j in self.y:
            if len(lacking := rows[np.isnan(evidence.y[rows, j])][-MAX_ASSUMED:]):
                self.models[j] = self.models[j].assuming(self.features(evidence.x[lacking]))
        self.assume(evidence.x[self._having(Status.PENDING)][-MAX_ASSUMED:])

    def learn_failures(self) -> None:
        """Fit where runs succeed. A failed point gets no value, but is no longer a novelty."""
        if not len(self.failed):
            return
        self._narrow(self.features(self.failed))
        evidence = self.evidence
        rows = np.flatnonzero(self._having(Status.MEASURED) | self._having(Status.FAILED))
        rows = rows[informative(self.space, evidence.x[rows], None)]
        labels = np.where(evidence.status[rows] == Status.FAILED, -1.0, 1.0)
        unknown = np.full(len(rows), np.nan)
        training = Training("", self.features(evidence.x[rows]), labels, unknown, 1, False)
        self.models[SUCCESS] = self._fitted_gp(Gp(), training)

    def _having(self, status: Status) -> Mask:
        return np.asarray(self._placed & (self.evidence.status == status))

    def _narrow(self, z: Array) -> None:
        self.models.update({j: self.models[j].assuming(z) for j in self.y})

    def _fit(self, j: int, rows: Indices) -> None:
        problem, evidence = self.problem, self.evidence
        outcome = problem.definition.outcomes[j]
        direction = _direction(outcome)
        rows = rows[informative(self.space, evidence.x[rows], self._merit(j, rows))]
        # A formula or a target needs the outcome as it is, with an uncertainty that is normal.
        warpable = bool(direction) and (j not in problem.sought or outcome.goal != "record")
        y, std = evidence.y[rows, j], evidence.std[rows, j]
        z = self.features(evidence.x[rows])
        training = Training(outcome.name, z, y, std, direction or 1, warpable)
        settings = problem.definition.model
        self.rows[j] = rows
        if isinstance(settings, Gp):
            self.models[j] = self._fitted_gp(settings, training)
        else:
            self.models[j] = fit_regressor(settings, training, problem.seed)

    def _fitted_gp(self, settings: Gp, training: Training) -> GaussianProcess:
        last = self._last_memory.get(training.name, {})
        model = fit_gp(settings, training, self.problem.domain, last)
        self.memory[training.name] = model.memory
        return model

    def _merit(self, j: int, rows: Indices) -> Array | None:
        """How good each result is, for choosing among very many."""
        definition, evidence = self.problem.definition, self.evidence
        outcome, y = definition.outcomes[j], evidence.y[rows, j]
        if self.problem.learning:
            return None
        if definition.objective is not None:
            values = objective_values(self.problem, evidence.x[rows], evidence.y[rows])
            return np.nan_to_num(definition.objective.sign * values, nan=-np.inf)
        return outcome.merit(y) if outcome.goal != "record" else None

    def _fill(self, j: int, values: Array) -> None:
        """Predicts an outcome at those known points where it is NaN."""
        if (lacking := np.isnan(values)).any():
            values[lacking] = self.models[j].mean(self.features(self.x[lacking]))

    def _goals(self) -> list[Goal]:
        """Those whose outcomes have results."""
        definition, sought = self.problem.definition, self.problem.sought
        if definition.objective and definition.formula:
            if not set(sought) <= set(self.models):
                return []
            models = {definition.outcomes[j].name: (j, self.models[j]) for j in sought}
            sign, known = definition.objective.sign, (self.x, self.y)
            return [Formula(definition.formula, sign, self.space.column, models, known)]
        targets = {j: definition.outcomes[j].target for j in sought if j in self.models}
        return [
            Plain(j, self.models[j]) if target is None else Target(j, self.models[j], target)
            for j, target in targets.items()
        ]


def _direction(outcome: Outcome) -> int:
    """1 if larger is better, -1 if smaller is, and 0 if neither."""
    if outcome.goal == "record":
        return (outcome.min is not None) - (outcome.max is not None)
    return {"maximize": 1, "minimize": -1}.get(outcome.goal, 0)
