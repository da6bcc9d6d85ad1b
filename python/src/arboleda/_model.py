"""A model as a graph of named random variables."""

from collections.abc import Iterable, Sequence
from typing import Literal

from arboleda import _core, _tables
from arboleda._distributions import Distribution, Law
from arboleda._errors import exclusive
from arboleda._expr import Expr, Groups, Operand, raw
from arboleda._options import Label, encode, listed, spelled
from arboleda._tables import ArrayLike, Origin, TableLike

PerOutput = float | Sequence[float] | None
Dims = str | Sequence[str] | None
Shape = int | Sequence[int] | None


def _law(distribution: Distribution, dims: Dims, shape: Shape) -> Law:
    exclusive(dims=dims, shape=listed(shape))
    law = distribution._law
    return law._replace(axes=(*law.axes, *listed(dims), *listed(shape)))


class Model:
    """A model being declared. A declaration that fails leaves it as it was.

    ::

        model = ab.Model()
        f = model.bart("f", frame[["hour", "temperature"]])
        model.observe("y", ab.Poisson(f.exp()), frame["count"])
        fit = ab.sample(model)
    """

    def __init__(self) -> None:
        self._core = _core.Model()
        self._origin, self._has_trees = Origin(), False

    def __repr__(self) -> str:
        return self._core.describe()

    def random(
        self, name: str, distribution: Distribution, *, dims: Dims = None, shape: Shape = None
    ) -> Expr:
        """Declare a continuous free variable. Its axes are by default those of its parameters."""
        return Expr(self._core, self._core.random(name, _law(distribution, dims, shape)))

    def bart(
        self,
        name: str,
        predictors: TableLike,
        *,
        m: int | None = None,
        smooth: int | None = None,
        alpha: float | None = None,
        beta: float | Literal["learned"] | None = None,
        split_prior: PerOutput | Literal["learned"] = None,
        shape: int | None = None,
        outputs: Iterable[Label] | None = None,
        separate_trees: bool = False,
        leaf_sd: PerOutput = None,
        leaf_floor: float | None = None,
        center: PerOutput = None,
        spread: PerOutput = None,
    ) -> Expr:
        """Declare a function of some predictors, on the whole real line, with a value for each row.

        By default it adds hard and smooth trees, and sizes itself from the data.

        Args:
            predictors: A table of numbers, dates and categories, which may have missing values.
                The columns of a matrix are named ``x0``, ``x1`` and so on.
            m: The number of hard trees. Giving it means classic BART.
            smooth: The number of smooth trees.
            alpha: The chance that a root splits.
            beta: How fast that chance falls with depth.
            split_prior: The Dirichlet weight of the predictors, or of each.
            shape: The number of outputs, which become a first axis.
            outputs: Their labels, in place of their number.
            separate_trees: Give each output a forest of its own.
            leaf_sd: Fixes the scale of the leaves.
            leaf_floor: Keeps that scale above this share of its prior's.
            center: The prior mean of the function.
            spread: About its prior standard deviation.
        """
        exclusive(shape=shape, outputs=outputs is not None)
        labels = None if outputs is None else [spelled(label) for label in outputs]
        trees = dict(m=m, smooth=smooth, alpha=alpha, beta=beta, split_prior=split_prior)
        axes = dict(shape=shape, outputs=labels, separate_trees=separate_trees)
        scales = dict(leaf_sd=leaf_sd, leaf_floor=leaf_floor, center=center, spread=spread)
        table, origin = _tables.read(predictors)
        handle = self._core.bart(
            name, _core.Data.of_table(table, False), encode({**trees, **axes, **scales})
        )
        # Forests may have rows of their own, and then no one index is that of the fitted rows.
        indexes = (self._origin.index, origin.index)
        is_shared = not self._has_trees or (
            all(i is not None for i in indexes) and origin.index.equals(indexes[0])
        )
        self._origin, self._has_trees = origin if is_shared else Origin(origin.kind), True
        return Expr(self._core, handle)

    def deterministic(self, name: str, value: Operand) -> Expr:
        """Name an expression, so that fits report and predict it."""
        return Expr(self._core, self._core.deterministic(name, raw(value)))

    def observe(
        self, name: str, distribution: Distribution, values: ArrayLike, *, dims: Dims = None
    ) -> None:
        """Declare that ``values`` were drawn from ``distribution``. Classes may be labels."""
        self._core.observe(name, _law(distribution, dims, None), _tables.values_of(name, values))

    def potential(self, name: str, log_density: Expr) -> None:
        """Add the sum of an expression to the log density."""
        self._core.potential(name, raw(log_density))

    def data(self, name: str, values: ArrayLike) -> Expr:
        """Declare a number, or several, for each row. Predictions replace them by name."""
        return Expr(self._core, self._core.data(name, _tables.values_of(name, values), None, None))

    def data_over(self, name: str, dim: str, values: ArrayLike) -> Expr:
        """Declare data whose first axis is the dimension ``dim``."""
        return Expr(self._core, self._core.data(name, _tables.values_of(name, values), dim, None))

    def group_data(self, name: str, groups: Groups, values: ArrayLike) -> Expr:
        """Declare data along the groups, which are zero for a group that the fit has not seen."""
        return Expr(
            self._core, self._core.data(name, _tables.values_of(name, values), None, groups._core)
        )

    def groups(self, name: str, labels: ArrayLike) -> Groups:
        """Declare each row's group. The groups are in sorted order, or in that of a categorical."""
        return Groups(*self._core.groups(name, _tables.values_of(name, labels, as_categories=True)))

    def dimension(self, name: str, labels: Iterable[Label]) -> None:
        """Declare an axis with labels. One named ``row`` labels the rows."""
        self._core.dimension(name, [spelled(label) for label in labels])

    def lkj(self, name: str, dim: str, eta: float) -> Expr:
        """Declare correlations with the LKJ prior, and give their Cholesky factor."""
        return Expr(self._core, self._core.lkj(name, dim, eta))

    def stack(self, dim: str, parts: Iterable[Operand]) -> Expr:
        """Put one part at each position of a dimension, which becomes their first axis."""
        return Expr(self._core, self._core.stack(dim, [raw(part) for part in parts]))

    def set_label(self, variable: str, label: str) -> None:
        """Say in plain words what a variable is, for the readers of a report."""
        self._core.set_label(variable, label)
