"""An acquisition and a model for asktell. pyproject.toml gives each the name that requests use.

Their keyword arguments are their settings. A TypeError or a ValueError becomes a 422.
"""

from scipy.stats import norm
from sklearn.linear_model import BayesianRidge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures

from asktell.engine.arrays import Array
from asktell.engine.extensions import Context


def expected_improvement(context: Context, alpha: float = 0.0) -> Array:
    """One score for each of `context.candidates`: larger is better. This one equals `ei`."""
    gain = context.mean - context.best - alpha
    return gain * norm.cdf(gain / context.std) + context.std * norm.pdf(gain / context.std)


class WithStd(Pipeline):
    """asktell offers `ei` and the like to a regressor whose `predict` takes `return_std`."""

    def predict(self, x: Array, return_std: bool = False) -> Array | tuple[Array, Array]:
        return super().predict(x, return_std=return_std)


def bayesian_polynomial(degree: int = 2) -> Pipeline:
    """A new, unfitted regressor. It gets each input in [0, 1], and a standardised outcome."""
    if degree not in (1, 2, 3):
        raise ValueError("degree must be 1, 2 or 3")
    terms = PolynomialFeatures(int(degree), include_bias=False)
    return WithStd([("terms", terms), ("ridge", BayesianRidge())])
