"""scikit-learn regressors, built by name from checked settings or by an installed plug-in."""

import inspect
import math
from typing import Any

from asktell.definition.errors import Invalid, unknown
from asktell.definition.models import MODEL_NAMES, Linear, Polynomial, RandomForest, Svr
from asktell.definition.plugins import MODEL_GROUP, Plugin, installed

EstimatorSettings = RandomForest | Linear | Polynomial | Svr | Plugin

MAX_TERMS = 5_000
_MAX_SVR_ITERATIONS = 1_000_000


def build_estimator(settings: EstimatorSettings, columns: int, seed: int) -> Any:
    if isinstance(settings, Plugin):
        return _from_plugin(settings, seed)
    # Imported here: it takes a second and 60 MB, and the default model does not need it.
    from sklearn import ensemble, linear_model, pipeline, preprocessing, svm

    match settings:
        case RandomForest():
            return ensemble.RandomForestRegressor(
                settings.trees,
                min_samples_leaf=settings.min_leaf,
                max_depth=settings.max_depth,
                random_state=seed,
            )
        case Linear():
            return linear_model.Ridge(settings.penalty, solver="svd")
        case Polynomial():
            if (terms := math.comb(columns + settings.degree, columns)) > MAX_TERMS:
                raise Invalid(
                    "/model/degree", f"This degree gives {terms} terms; the limit is {MAX_TERMS}"
                )
            return pipeline.make_pipeline(
                preprocessing.PolynomialFeatures(settings.degree, include_bias=False),
                linear_model.Ridge(settings.penalty, solver="svd"),
            )
        case Svr():
            return svm.SVR(
                C=settings.c,
                epsilon=settings.epsilon,
                gamma=settings.gamma or "scale",
                max_iter=_MAX_SVR_ITERATIONS,
            )


def reports_std(estimator: Any) -> bool:
    return "return_std" in inspect.signature(estimator.predict).parameters


def _from_plugin(settings: Plugin, seed: int) -> Any:
    plugins = installed(MODEL_GROUP)
    if settings.name not in plugins:
        raise Invalid("/model", unknown("model", settings.name, [*MODEL_NAMES, *plugins]))
    try:
        estimator = plugins[settings.name].load()(**settings.settings)
    except (TypeError, ValueError) as error:
        raise Invalid("/model", f"The model {settings.name!r} refused: {error}") from error
    if getattr(estimator, "random_state", 0) is None:
        estimator.random_state = seed
    return estimator
