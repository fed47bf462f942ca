"""An outcome's Gaussian process: its warp, hyperparameters and posterior, fitted together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from asktell.definition.models import Gp, Hyperparameters
from asktell.engine.arrays import Array, Indices
from asktell.engine.evidence import Memory
from asktell.engine.models.effects import Effects
from asktell.engine.models.family import NOISE, SIGNAL, Family
from asktell.engine.models.fitting import Criterion, Fit
from asktell.engine.models.kernels import DEGREES
from asktell.engine.models.model import Model, Training
from asktell.engine.models.posterior import Posterior
from asktell.engine.models.priors import Prior, usual_lengths
from asktell.engine.models.subset import spread
from asktell.engine.models.warps import FAMILY, Warp, WarpChoice
from asktell.engine.space.domain import Domain

# Hyperparameters are fitted to at most this many results; the posterior takes them all.
MAX_FITTED = 400
# A fit that only ever starts from the last one can stay in a poor optimum, so it also starts
# afresh whenever the results have grown by this factor.
_RESTART_GROWTH = 1.4
# More numbers than this have too many pairs to learn a tilt for each.
_MAX_TILTED = 8
_MIN_WARPED = 4
_MAX_NOISE = 1e12
# In variance. With very few results, the priors hold the scales more than the results do.
_MAX_WIDENING = 2.0


@dataclass
class GaussianProcess(Model):
    warp: Warp
    posterior: Posterior
    # The results on the working scale, and the noise variance of each before widening.
    y: Array
    variances: Array
    # By the name of each group of features.
    lengths: dict[str, float]
    memory: Memory
    has_std: bool = True

    def mean(self, z: Array) -> Array:
        return self.posterior.mean(z)

    def moments(self, z: Array) -> tuple[Array, Array]:
        return self.posterior.moments(z)

    def assuming(self, z: Array) -> Self:
        return replace(self, posterior=self.posterior.assuming(z))

    def resampled(self, rows: Indices) -> Callable[[Array], Array]:
        """With the same hyperparameters. Assumed points stay in every sample."""
        rows, times = np.unique(rows, return_counts=True)
        z = self.posterior.known.z
        assumed = z[self.size :]
        return Posterior.given(
            self.posterior.kernel,
            np.vstack([z[rows], assumed]),
            np.concatenate([self.y[rows], self.mean(assumed)]),
            np.concatenate([self.variances[rows] / times, np.zeros(len(assumed))]),
        ).mean

    def smoothed(self) -> Array:
        return self.posterior.smoothed

    def left_out(self) -> tuple[Array, Array]:
        error, std = self.posterior.left_out()
        return self.y - error, std

    @property
    def size(self) -> int:
        return len(self.y)

    @property
    def noise(self) -> float:
        """Of the median result."""
        return float(self.posterior.widening * np.sqrt(np.sort(self.variances)[self.size // 2]))

    def hyperparameters(self) -> dict[str, Any]:
        slope = float(self.warp.slope(self.warp.own(np.zeros(1)))[0])
        signal = self.posterior.widening * np.sqrt(self.posterior.kernel.signal).item()
        return {
            "length_scales": self.lengths,
            "signal_std": signal / slope,
            "noise_std": self.noise / slope,
            "warped": not self.warp.linear,
        }


def fit_gp(settings: Gp, training: Training, domain: Domain, memory: Memory) -> GaussianProcess:
    fitter = _Fitter(settings, training, domain)
    size, restarted = len(training.y), memory.get("restarted", 0)
    remembered = len(memory.get("theta", ())) == len(fitter.start)
    fits = [fitter.run(np.array(memory["theta"]), memory["warp"])] if remembered else []
    if not remembered or not restarted <= size < restarted * _RESTART_GROWTH:
        fits.append(fitter.run(fitter.start, 0))
        restarted = size
    fit, member = min(fits, key=lambda found: found[0].loss + fitter.choice.cost[found[1]])

    warp, features = fitter.choice.warps[member], domain.space.features
    criterion = fitter.criterion(member, slice(None))
    kernel, noise = fitter.family.kernel(fit.theta), criterion.noise(fit.theta)
    # Noise that was told is to stay as told, once all is widened.
    told = criterion.told_noise > 0
    noise[told] /= fitter.widening**2
    if size <= MAX_FITTED and not told.any():
        posterior = replace(fit.posterior, kernel=kernel, known=kernel.sites(training.z))
    else:
        posterior = Posterior.given(kernel, training.z, criterion.y, noise)
    posterior = replace(posterior, widening=fitter.widening)
    scales = np.exp(fit.theta[: len(features.names)])
    lengths = dict(zip(features.names, scales.tolist(), strict=True))
    memory = {"theta": fit.theta.tolist(), "warp": member, "restarted": restarted}
    return GaussianProcess(warp, posterior, criterion.y, noise, lengths, memory)


def _family(settings: Gp, domain: Domain) -> Family:
    features = domain.space.features
    numeric, owner = features.numeric, features.owner
    middle, extent = domain.evened
    effects = Effects(middle[numeric] - 0.5, extent[numeric])
    return Family(
        settings.kernel,
        DEGREES[settings.mean],
        features.group,
        usual_lengths(extent[owner], domain.space.axes.categorical[owner]),
        len(numeric) if settings.warps and 1 < len(numeric) <= _MAX_TILTED else 0,
        # With one parameter, the kernel is a main effect already.
        effects if settings.has_main_effects and len(domain.space.names) > 1 else None,
    )


class _Fitter:
    def __init__(self, settings: Gp, training: Training, domain: Domain) -> None:
        self._settings, self._training = settings, training
        features, size = domain.space.features, len(training.y)
        self._rows = spread(size, MAX_FITTED)
        members = len(FAMILY) if settings.warps and training.warpable and size >= _MIN_WARPED else 1
        self.choice = WarpChoice(training.y, training.sign, members, self._rows)
        self.family = _family(settings, domain)
        self._prior = Prior.of(self.family)
        # Categories that no result has add nothing to any covariance.
        self._columns = training.z.any(axis=0) | (features.group < len(features.numeric))
        self._fitted_family = replace(self.family, group=features.group[self._columns])
        self.start = self._prior.mode.copy()
        self._adjustable = np.ones(len(self.start), dtype=bool)
        if isinstance(fixed := settings.hyperparameters, Hyperparameters):
            self._adjustable[:NOISE] = False
            given = fixed.length_scales
            owners = (domain.space.names[j] for j in features.owner)
            self.start[: len(features.owner)] = np.log(
                [given[n] if isinstance(given, dict) else given for n in owners]
            )
            if fixed.signal_std is not None:
                signal = fixed.signal_std * self.choice.warps[0].slope(training.y[:1])[0]
                self.start[SIGNAL] = 2 * np.log(np.clip(signal, 1e-6, 1e6))
        elif np.ptp(training.y) == 0:
            # Equal results say nothing of the scales; fitting would shrink the signal to nothing.
            self._adjustable[:] = False

    @property
    def widening(self) -> float:
        """A fit is surer than it should be, as it chose its scales by the very results that it
        explains. As in a regression, each scale chosen adds a result's share of the variance."""
        scales = len(self.family.usual) + 2 if self._adjustable[SIGNAL] else 0
        return float(np.sqrt(min(1 + scales / len(self._rows), _MAX_WIDENING)))

    def criterion(self, member: int, rows: Indices | slice) -> Criterion:
        training, settings, warp = self._training, self._settings, self.choice.warps[member]
        default = settings.noise
        if isinstance(default, dict):
            default = default.get(training.name, "inferred")
        usual = {"inferred": np.nan, "none": 0.0}[default] if isinstance(default, str) else default
        std = np.where(np.isnan(training.std), usual, training.std)[rows]
        with np.errstate(over="ignore"):
            noise = np.minimum((std * warp.slope(training.y[rows])) ** 2, _MAX_NOISE)
        return Criterion(
            training.z[rows][:, self._columns],
            self.choice.values[member, rows],
            noise,
            self._fitted_family,
            self._prior,
            settings.hyperparameters == "loo",
        )

    def run(self, theta: Array, member: int) -> tuple[Fit, int]:
        """Improves the hyperparameters and the warp in turn."""
        theta = np.where(
            self._adjustable, theta.clip(self._prior.low, self._prior.high), self.start
        )
        member = min(member, len(self.choice.warps) - 1)
        criterion = self.criterion(member, self._rows)
        fit = criterion.at(theta)
        tried: set[int] = set()
        # The warp comes first, as a disaster would drag the hyperparameters far off.
        while (likeliest := self.choice.likeliest(fit.posterior.root)) not in tried:
            if likeliest != member:
                member, criterion = likeliest, self.criterion(likeliest, self._rows)
                fit = criterion.at(fit.theta)
            fit = criterion.minimise(fit, self._adjustable)
            tried.add(member)
        return fit, member
