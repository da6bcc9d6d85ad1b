"""The distributions. Their parameters are numbers or expressions."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, Self

from arboleda import _core
from arboleda._expr import Expr, Operand, raw


class Law(NamedTuple):
    """A distribution as the extension takes it."""

    family: str
    parameters: tuple[_core.Handle | float, ...]
    axes: tuple[str | int, ...] = ()
    modifiers: tuple[tuple[str, list[_core.Handle | float]], ...] = ()
    discounts: tuple[tuple[int, float], ...] = ()


class Distribution:
    """A family with its parameters. Each method gives a changed copy."""

    def __init__(self, *parameters: Operand) -> None:
        self._law = Law(type(self).__name__, tuple(raw(each) for each in parameters))

    def _with(self, law: Law) -> Self:
        changed = copy(self)
        changed._law = law
        return changed

    def _modified(self, name: str, *operands: Operand) -> Self:
        modifier = (name, [raw(each) for each in operands])
        return self._with(self._law._replace(modifiers=(*self._law.modifiers, modifier)))

    def over(self, dim: str) -> Self:
        """Add an axis: the dimension of this name."""
        return self._with(self._law._replace(axes=(*self._law.axes, dim)))

    def shape(self, length: int) -> Self:
        """Add an axis of this length, without labels."""
        return self._with(self._law._replace(axes=(*self._law.axes, length)))

    def weighted(self, weights: Operand) -> Self:
        """Make each observed value count as often as its weight, which is data."""
        return self._modified("weighted", weights)

    def with_events(self, status: Operand) -> Self:
        """For times: ``status`` is 1 if the event happened then, and 0 if it had not yet."""
        return self._modified("with_events", status)

    def censored(self, sides: Operand, upper: Operand | None = None) -> Self:
        """Make values into bounds: ``sides`` is 0 for none, 1 for right and -1 for left censoring.

        With 2, the truth is above the value and at most ``upper``.
        """
        return self._modified("censored", sides, *([] if upper is None else [upper]))

    def at_least(self, bound: Operand) -> Self:
        """Truncate it: values below ``bound`` are never observed."""
        return self._modified("at_least", bound)

    def at_most(self, bound: Operand) -> Self:
        """Truncate it: values above ``bound`` are never observed."""
        return self._modified("at_most", bound)

    def discounted(self, discounts: Iterable[tuple[int, float]]) -> Self:
        """Make the values at some positions, from 0, count less than once in the posterior."""
        return self._with(self._law._replace(discounts=tuple(discounts)))


class Normal(Distribution):
    """With mean ``mu`` and standard deviation ``sigma``."""

    def __init__(self, mu: Operand, sigma: Operand) -> None:
        super().__init__(mu, sigma)


class HalfNormal(Distribution):
    """The absolute value of a normal variable around 0."""

    def __init__(self, sigma: Operand) -> None:
        super().__init__(sigma)


class StudentT(Distribution):
    """With degrees of freedom, location and scale."""

    def __init__(self, nu: Operand, mu: Operand, sigma: Operand) -> None:
        super().__init__(nu, mu, sigma)


class Cauchy(Distribution):
    """With location and scale."""

    def __init__(self, mu: Operand, sigma: Operand) -> None:
        super().__init__(mu, sigma)


class HalfCauchy(Distribution):
    """The absolute value of a Cauchy variable around 0."""

    def __init__(self, sigma: Operand) -> None:
        super().__init__(sigma)


class Laplace(Distribution):
    """With location and scale."""

    def __init__(self, mu: Operand, sigma: Operand) -> None:
        super().__init__(mu, sigma)


class AsymmetricLaplace(Distribution):
    """With ``mu`` at this quantile."""

    def __init__(self, mu: Operand, sigma: Operand, quantile: Operand) -> None:
        super().__init__(mu, sigma, quantile)


class Exponential(Distribution):
    """With mean ``1 / rate``."""

    def __init__(self, rate: Operand) -> None:
        super().__init__(rate)


class Gamma(Distribution):
    """With mean ``shape / rate``."""

    def __init__(self, shape: Operand, rate: Operand) -> None:
        super().__init__(shape, rate)

    @classmethod
    def with_mean(cls, mu: Operand, shape: Operand) -> Self:
        """With mean ``mu`` and variance ``mu ** 2 / shape``."""
        return cls(shape, shape / mu)


class LogNormal(Distribution):
    """With the mean and the standard deviation of its logarithm."""

    def __init__(self, mu: Operand, sigma: Operand) -> None:
        super().__init__(mu, sigma)


class Weibull(Distribution):
    """Times that outlast x with probability ``exp(-(x / scale) ** shape)``."""

    def __init__(self, shape: Operand, scale: Operand) -> None:
        super().__init__(shape, scale)


class Beta(Distribution):
    """With mean ``alpha / (alpha + beta)``."""

    def __init__(self, alpha: Operand, beta: Operand) -> None:
        super().__init__(alpha, beta)


class BetaProportion(Distribution):
    """The beta distribution with mean ``mu``, and ``phi`` for ``alpha + beta``."""

    def __init__(self, mu: Operand, phi: Operand) -> None:
        super().__init__(mu, phi)


class Uniform(Distribution):
    """Even between two bounds."""

    def __init__(self, lower: Operand, upper: Operand) -> None:
        super().__init__(lower, upper)


class MvNormal(Distribution):
    """Vectors along the last axis, with the lower Cholesky factor of their covariance."""

    def __init__(self, mu: Operand, cholesky: Operand) -> None:
        super().__init__(mu, cholesky)

    @classmethod
    def with_correlation(cls, mu: Operand, sd: Operand, correlation: Expr) -> Self:
        """With standard deviations, and a factor of correlations such as ``Model.lkj`` gives."""
        return cls(mu, (correlation.transposed() * sd).transposed())


class Poisson(Distribution):
    """Counts with mean ``mu``."""

    def __init__(self, mu: Operand) -> None:
        super().__init__(mu)


class NegativeBinomial(Distribution):
    """Counts with mean ``mu`` and variance ``mu + mu ** 2 / alpha``."""

    def __init__(self, mu: Operand, alpha: Operand) -> None:
        super().__init__(mu, alpha)


class ZeroInflatedPoisson(Distribution):
    """With probability ``psi`` a Poisson count, and otherwise 0."""

    def __init__(self, psi: Operand, mu: Operand) -> None:
        super().__init__(psi, mu)


class ZeroInflatedNegativeBinomial(Distribution):
    """With probability ``psi`` a negative binomial count, and otherwise 0."""

    def __init__(self, psi: Operand, mu: Operand, alpha: Operand) -> None:
        super().__init__(psi, mu, alpha)


class HurdlePoisson(Distribution):
    """With probability ``psi`` a Poisson count above 0, and otherwise 0."""

    def __init__(self, psi: Operand, mu: Operand) -> None:
        super().__init__(psi, mu)


class HurdleNegativeBinomial(Distribution):
    """With probability ``psi`` a negative binomial count above 0, and otherwise 0."""

    def __init__(self, psi: Operand, mu: Operand, alpha: Operand) -> None:
        super().__init__(psi, mu, alpha)


class HurdleGamma(Distribution):
    """With probability ``psi`` a gamma variable, and otherwise 0."""

    def __init__(self, psi: Operand, shape: Operand, rate: Operand) -> None:
        super().__init__(psi, shape, rate)


class Bernoulli(Distribution):
    """1, or the second of two labels, with probability ``p``."""

    def __init__(self, p: Operand) -> None:
        super().__init__(p)


class Binomial(Distribution):
    """The successes in some trials."""

    def __init__(self, trials: Operand, p: Operand) -> None:
        super().__init__(trials, p)


class BetaBinomial(Distribution):
    """The same, if their probability is ``BetaProportion(p, phi)``."""

    def __init__(self, trials: Operand, p: Operand, phi: Operand) -> None:
        super().__init__(trials, p, phi)


class Categorical(Distribution):
    """Labels or classes from 0, in proportion to ``p`` along its first axis."""

    def __init__(self, p: Operand) -> None:
        super().__init__(p)


class OrderedLogistic(Distribution):
    """A class that is at most k with probability ``sigmoid(cutpoints[k] - mu)``."""

    def __init__(self, mu: Operand, cutpoints: Operand) -> None:
        super().__init__(mu, cutpoints)


class OrderedProbit(Distribution):
    """Like ``OrderedLogistic``, with the probit link."""

    def __init__(self, mu: Operand, cutpoints: Operand) -> None:
        super().__init__(mu, cutpoints)


class OrderedCloglog(Distribution):
    """Like ``OrderedLogistic``, with the complementary log-log link."""

    def __init__(self, mu: Operand, cutpoints: Operand) -> None:
        super().__init__(mu, cutpoints)
