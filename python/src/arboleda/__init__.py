"""Bayesian additive regression trees as an ordinary random variable.

``fit`` takes a formula and a data frame, and ``sample`` a ``Model``. Both give a ``Fit``.
``arboleda.sklearn`` has estimators for scikit-learn.
"""

from typing import Any

from arboleda._answers import Plots
from arboleda._checks import ModelCheck, Verdict
from arboleda._core import VERSION as _VERSION
from arboleda._descent import Descent, descend
from arboleda._distributions import (
    AsymmetricLaplace,
    Bernoulli,
    Beta,
    BetaBinomial,
    BetaProportion,
    Binomial,
    Categorical,
    Cauchy,
    Distribution,
    Exponential,
    Gamma,
    HalfCauchy,
    HalfNormal,
    HurdleGamma,
    HurdleNegativeBinomial,
    HurdlePoisson,
    Laplace,
    LogNormal,
    MvNormal,
    NegativeBinomial,
    Normal,
    OrderedCloglog,
    OrderedLogistic,
    OrderedProbit,
    Poisson,
    StudentT,
    Uniform,
    Weibull,
    ZeroInflatedNegativeBinomial,
    ZeroInflatedPoisson,
)
from arboleda._errors import ConvergenceWarning, Error, FitError, FitWarning, ModelWarning
from arboleda._expr import Expr, Groups
from arboleda._figure import Figure
from arboleda._fit import Fit
from arboleda._model import Model
from arboleda._options import StrPath
from arboleda._sampling import Sampling, Settings, fit, resume, sample, sample_prior
from arboleda._several import compare, merge

__version__ = _VERSION
__all__ = [
    "AsymmetricLaplace",
    "Bernoulli",
    "Beta",
    "BetaBinomial",
    "BetaProportion",
    "Binomial",
    "Categorical",
    "Cauchy",
    "ConvergenceWarning",
    "Descent",
    "Distribution",
    "Error",
    "Exponential",
    "Expr",
    "Figure",
    "Fit",
    "FitError",
    "FitWarning",
    "Gamma",
    "Groups",
    "HalfCauchy",
    "HalfNormal",
    "HurdleGamma",
    "HurdleNegativeBinomial",
    "HurdlePoisson",
    "Laplace",
    "LogNormal",
    "Model",
    "ModelCheck",
    "ModelWarning",
    "MvNormal",
    "NegativeBinomial",
    "Normal",
    "OrderedCloglog",
    "OrderedLogistic",
    "OrderedProbit",
    "Plots",
    "Poisson",
    "Sampling",
    "Settings",
    "StudentT",
    "Uniform",
    "Verdict",
    "Weibull",
    "ZeroInflatedNegativeBinomial",
    "ZeroInflatedPoisson",
    "compare",
    "descend",
    "fit",
    "load",
    "merge",
    "resume",
    "sample",
    "sample_prior",
]


def load(folder: StrPath) -> Any:  # noqa: ANN401 (the type depends on ArviZ's version)
    """Read a saved fit, or a folder of predictions, for ArviZ. ``Fit.load`` gives the fit itself.

    Returns an ``xarray.DataTree`` with ArviZ 1.x and an ``arviz.InferenceData`` with ArviZ 0.23,
    with a group for each Arrow file in the folder.

    Raises ``FileNotFoundError`` if there is no such folder, and ``FitError`` if it is not a fit,
    has a damaged file or is in a newer format.
    """
    from arboleda._arviz import from_folder

    return from_folder(folder)
