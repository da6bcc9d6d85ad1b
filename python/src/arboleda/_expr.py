"""Expressions in the variables of a model."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import NoReturn, TypeAlias

from arboleda import _core


@dataclass(frozen=True)
class Groups:
    """Each row's group, from ``Model.groups``."""

    _core: _core.Groups
    dim: str
    """The name of the dimension that has an entry for each group."""


class Expr:
    """An array in a model. Operators broadcast as in NumPy.

    A mistake, such as shapes that do not fit, is an error of the declaration that uses it.
    """

    # These make NumPy and pandas leave an operator to this class.
    __array_ufunc__ = None
    __pandas_priority__ = 5000

    def __init__(self, model: _core.Model, handle: _core.Handle) -> None:
        self._model, self._handle = model, handle

    def _apply(self, name: str, *operands: Operand, position: int = 0) -> Expr:
        return Expr(
            self._model, self._model.apply(name, [raw(each) for each in operands], position)
        )

    def __iter__(self) -> NoReturn:
        # Otherwise Python would go on indexing it for ever.
        raise TypeError("an expression has no values to go through; index it, as in f[0]")

    def __getitem__(self, index: int | Groups) -> Expr:
        """``f[0]`` is ``f.row(0)``, and ``effects[groups]`` is ``effects.at(groups)``."""
        return self.at(index) if isinstance(index, Groups) else self.row(index)

    def __neg__(self) -> Expr:
        return self._apply("neg", self)

    def __abs__(self) -> Expr:
        return self.abs()

    def __add__(self, other: Operand) -> Expr:
        return self._apply("add", self, other)

    def __radd__(self, other: Operand) -> Expr:
        return self._apply("add", other, self)

    def __sub__(self, other: Operand) -> Expr:
        return self._apply("sub", self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return self._apply("sub", other, self)

    def __mul__(self, other: Operand) -> Expr:
        return self._apply("mul", self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return self._apply("mul", other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return self._apply("div", self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return self._apply("div", other, self)

    def __pow__(self, other: Operand) -> Expr:
        return self._apply("pow", self, other)

    def __rpow__(self, other: Operand) -> Expr:
        return self._apply("pow", other, self)

    def __matmul__(self, vector: Expr) -> Expr:
        return self.dot(vector)

    def pow(self, exponent: Operand) -> Expr:
        """Each entry to a power."""
        return self**exponent

    def dot(self, vector: Expr) -> Expr:
        """This matrix times a vector."""
        return self._apply("dot", self, vector)

    def sum(self, axis: int | None = None) -> Expr:
        """The sum of all entries, or along one axis."""
        return self._apply("sum", self) if axis is None else self.sum_axis(axis)

    def sum_axis(self, axis: int) -> Expr:
        """The sum along one axis, counted from 0."""
        return self._apply("sum_axis", self, position=_position(axis))

    def row(self, index: int) -> Expr:
        """A part of the first axis, counted from 0, such as one output of a BART variable."""
        return self._apply("row", self, position=_position(index))

    def at(self, groups: Groups) -> Expr:
        """For each row, the part of the first axis that belongs to its group."""
        return Expr(self._model, self._model.at(self._handle, groups._core))

    def exp(self) -> Expr:
        """e to the power of each entry."""
        return self._apply("exp", self)

    def log(self) -> Expr:
        """The natural logarithm."""
        return self._apply("log", self)

    def sqrt(self) -> Expr:
        """The square root."""
        return self._apply("sqrt", self)

    def abs(self) -> Expr:
        """The absolute value."""
        return self._apply("abs", self)

    def sin(self) -> Expr:
        """The sine."""
        return self._apply("sin", self)

    def cos(self) -> Expr:
        """The cosine."""
        return self._apply("cos", self)

    def lgamma(self) -> Expr:
        """The logarithm of the gamma function."""
        return self._apply("lgamma", self)

    def sigmoid(self) -> Expr:
        """The inverse of the logit link."""
        return self._apply("sigmoid", self)

    def softplus(self) -> Expr:
        """``log(1 + exp(x))``."""
        return self._apply("softplus", self)

    def normal_cdf(self) -> Expr:
        """The inverse of the probit link."""
        return self._apply("normal_cdf", self)

    def inverse_cloglog(self) -> Expr:
        """``1 - exp(-exp(x))``."""
        return self._apply("inverse_cloglog", self)

    def softmax(self) -> Expr:
        """Probabilities along the first axis."""
        return self._apply("softmax", self)

    def transposed(self) -> Expr:
        """A matrix with its axes exchanged."""
        return self._apply("transposed", self)


Operand: TypeAlias = Expr | float


def _position(index: int) -> int:
    if index < 0:
        raise IndexError(f"the index is {index}, but must be 0 or more")
    return index


def raw(operand: Operand) -> _core.Handle | float:
    """What the extension takes for it."""
    if isinstance(operand, Expr):
        return operand._handle
    if isinstance(operand, Real):
        return float(operand)
    raise TypeError(
        f"a {type(operand).__name__} is no number or expression; declare an array with "
        "model.data(name, values), so that a prediction can replace it"
    )
