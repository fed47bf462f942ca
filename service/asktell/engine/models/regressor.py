"""A scikit-learn regressor as a model of an outcome."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from asktell.definition.errors import Invalid
from asktell.definition.models import RandomForest
from asktell.engine.arrays import Array, Indices
from asktell.engine.lazy import lazy
from asktell.engine.models.estimators import EstimatorSettings, build_estimator, reports_std
from asktell.engine.models.kernels import Kernel
from asktell.engine.models.model import Model, Training
from asktell.engine.models.posterior import Posterior
from asktell.engine.models.warps import Warp

# Refitting is slow, so beyond this many results they are left out in as many groups.
_FOLDS = 20
_MIN_STD = 1e-6


@dataclass
class Regressor(Model):
    """A regressor cannot tell what a pending point will teach, so a stand-in does.

    It is a Gaussian process with fixed, short length scales. It shrinks the regressor's own
    standard deviation near assumed points or, for a regressor with none, takes its place.
    """

    settings: EstimatorSettings
    seed: int
    warp: Warp
    z: Array
    y: Array
    estimator: Any
    has_std: bool
    stand_in: Posterior

    def mean(self, z: Array) -> Array:
        if isinstance(self.settings, RandomForest):
            return np.asarray(self._trees(z).mean(axis=0))
        return np.ravel(self.estimator.predict(z + 0.5)) if len(z) else np.empty(0)

    def moments(self, z: Array) -> tuple[Array, Array]:
        remaining = self.stand_in.moments(z)[1]
        if not self.has_std or not len(z):
            return self.mean(z), remaining
        if isinstance(self.settings, RandomForest):
            trees = self._trees(z)
            mean, std = trees.mean(axis=0), trees.std(axis=0)
        else:
            mean, std = map(np.ravel, self.estimator.predict(z + 0.5, return_std=True))
        return mean, np.maximum(std, _MIN_STD) * np.minimum(remaining, 1)

    def assuming(self, z: Array) -> Self:
        return replace(self, stand_in=self.stand_in.assuming(z))

    def resampled(self, rows: Indices) -> Callable[[Array], Array]:
        assumed = self.stand_in.known.z[0 if self.has_std else self.size :]
        z = np.vstack([self.z[rows], assumed])
        return self._refitted(z, np.concatenate([self.y[rows], self.mean(assumed)])).mean

    def smoothed(self) -> Array:
        return self.mean(self.z)

    def left_out(self) -> tuple[Array, Array]:
        predicted = self._out_of_bag() if isinstance(self.settings, RandomForest) else None
        if predicted is None:
            predicted = self._cross_validated()
        return predicted, np.full(self.size, np.sqrt(np.mean((predicted - self.y) ** 2)))

    def _out_of_bag(self) -> Array | None:
        """A forest is slow to refit, and need not be: a third of its trees never saw a result."""
        unseen = np.ones((len(self.estimator.estimators_), self.size), dtype=bool)
        for tree, rows in enumerate(self.estimator.estimators_samples_):
            unseen[tree, rows] = False
        if not unseen.any(axis=0).all():
            return None
        return np.asarray(np.mean(self._trees(self.z), axis=0, where=unseen))

    def _cross_validated(self) -> Array:
        predicted = np.zeros(self.size)
        fold = np.arange(self.size) % _FOLDS
        for held_out in (fold == k for k in range(min(self.size, _FOLDS))):
            if not held_out.all():
                refitted = self._refitted(self.z[~held_out], self.y[~held_out])
                predicted[held_out] = refitted.mean(self.z[held_out])
        return predicted

    @property
    def size(self) -> int:
        return len(self.y)

    @property
    def noise(self) -> float:
        return self._residual_spread

    def hyperparameters(self) -> dict[str, Any]:
        return self.settings.model_dump(exclude_none=True, exclude={"name"})

    @lazy
    def _residual_spread(self) -> float:
        return float(np.sqrt(np.mean((self.mean(self.z) - self.y) ** 2)))

    def _trees(self, z: Array) -> Array:
        columns = np.ascontiguousarray(z + 0.5, dtype=np.float32)
        trees = self.estimator.estimators_
        return np.array([tree.predict(columns, check_input=False) for tree in trees])

    def _refitted(self, z: Array, y: Array) -> Self:
        return replace(self, estimator=_fitted(self.settings, self.seed, z, y))


def offers_std(settings: EstimatorSettings, columns: int) -> bool:
    estimator = build_estimator(settings, columns, seed=0)
    return isinstance(settings, RandomForest) or reports_std(estimator)


def fit_regressor(settings: EstimatorSettings, training: Training, seed: int) -> Regressor:
    (warp,), z = Warp.family(training.y, training.sign, 1), training.z
    y = warp.working(training.y)
    has_std = offers_std(settings, z.shape[1])
    spacing = np.sqrt(z.var(axis=0).sum()) or 1.0
    kernel = Kernel("matern52", 0, np.full(z.shape[1], 0.5 * spacing), 1.0)
    seen = z[:0] if has_std else z
    stand_in = Posterior.given(kernel, seen, np.zeros(len(seen)), 1e-6)
    return Regressor(settings, seed, warp, z, y, _fitted(settings, seed, z, y), has_std, stand_in)


def _fitted(settings: EstimatorSettings, seed: int, z: Array, y: Array) -> Any:
    estimator = build_estimator(settings, z.shape[1], seed % 2**32)
    try:
        # Regressors get each number in [0, 1].
        estimator.fit(z + 0.5, y)
    except (TypeError, ValueError) as error:
        raise Invalid("/model", f"The model {settings.name!r} cannot be fitted: {error}") from error
    return estimator
