"""A model with its draws."""

from __future__ import annotations

import html
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arboleda import _core, _tables
from arboleda._answers import Plots, as_frame
from arboleda._checks import ModelCheck, Verdict
from arboleda._errors import (
    ConvergenceWarning,
    Error,
    FitWarning,
    ModelWarning,
    exclusive,
    tell,
    warn,
    with_keywords,
)
from arboleda._executor import Files
from arboleda._options import StrPath, path_of
from arboleda._plan import Plan
from arboleda._questions import Question, Questions, needed
from arboleda._tables import Frame, Origin, TableLike

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray


class Fit(Questions[Frame]):
    """A model with draws from its posterior, as ``fit``, ``sample`` and ``Fit.load`` give it.

    Its questions give data frames of the kind that they were given, or else of the kind that it was
    fitted to. ``fit.plot`` has the same questions as pictures. It holds its training data, and so
    does its pickle.
    """

    def __init__(self, core: _core.Fit, origin: Origin) -> None:
        self._core, self._origin = core, origin

    @classmethod
    def load(cls, folder: StrPath) -> Fit:
        """Read a fit that Python, Rust or the command saved. A failed check is a warning."""
        fit = cls(_core.Fit.load(path_of(folder)), Origin())
        fit._warn_of_chains()
        return fit

    def save(
        self,
        folder: StrPath,
        *,
        replace: bool = True,
        keep_rows: bool = False,
        with_prior: bool = False,
    ) -> Path:
        """Write the fit, with its training data, and return where it is.

        Args:
            replace: Whether an older fit there is replaced. Any other folder never is.
            keep_rows: Write the draws of each row for ArviZ even above 5,000 rows.
            with_prior: Write draws from the prior too.
        """
        path, left_out = self._core.save(path_of(folder), replace, keep_rows, with_prior)
        if path != path_of(folder):
            tell([f"note: the older fit is kept, and this interrupted one is in {path}"])
        if left_out:
            tell([f"note: for ArviZ, keep_rows=True adds the draws of {', '.join(left_out)}"])
        return path

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (self._core.pack(), self._origin.kind, self._origin.index)

    def __repr__(self) -> str:
        return f"<Fit: {self.chains} chains of {self.draws_per_chain} draws, seed {self.seed}>"

    def __str__(self) -> str:
        checks = [] if self.is_prior else [self.verdict().text, self.model_check().text]
        return "\n\n".join([self._core.describe(), *checks])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"

    @property
    def chains(self) -> int:
        """The number of chains."""
        return self._core.chains

    @property
    def draws_per_chain(self) -> int:
        """The number of draws in each."""
        return self._core.draws_per_chain

    @property
    def seed(self) -> int:
        """The seed that repeats the draws, also if none was given."""
        return self._core.seed

    @property
    def is_prior(self) -> bool:
        """Whether the draws are from the prior."""
        return self._core.is_prior

    @property
    def is_interrupted(self) -> bool:
        """Whether sampling was stopped early. ``extend`` finishes it."""
        return self._core.is_interrupted

    @property
    def plot(self) -> Plots:
        """The same questions as pictures, as in ``fit.plot.pdp()``."""
        return Plots(self._core)

    def verdict(self) -> Verdict:
        """Whether the chains have converged."""
        text, is_sound, purposes = self._core.verdict()
        return Verdict(with_keywords(text), is_sound, *purposes)

    def model_check(self) -> ModelCheck:
        """Whether the model suits the data: their zeros, scatter and shape, and its priors."""
        text, is_passed = self._core.model_check()
        return ModelCheck(with_keywords(text), is_passed)

    def score(self, data: TableLike, *, interval: float | None = None) -> Frame:
        """How well it predicts rows whose response is known, with standard errors."""
        return self._answer(Question("score", {}, interval, needed(data)))

    def cv(
        self,
        folds: int = 5,
        *,
        group: str | None = None,
        time: str | None = None,
        data: TableLike = None,
        executor: Executor | None = None,
        progress: bool = True,
        interval: float | None = None,
    ) -> Frame:
        """Like ``score``, for rows that refits have not seen.

        Args:
            group: Keep the rows that share a value of this column in one fold.
            time: Predict forward in this column.
            data: The rows, if they are to be split by a column that the model does not use.
            executor: Samples the refits, with the same result.
        """
        exclusive(group=group, time=time)
        options = {"folds": folds, "group": group, "time": time}
        return self._answer(
            Question("cv", options, interval, data, executor=executor, progress=progress)
        )

    def draws(self, variable: str, data: TableLike = None) -> NDArray[np.float64]:
        """A variable in the fitted rows or in ``data``, as chain, draw and its own axes.

        Those of an observed variable are predictive. A dict of ``data`` may hold matrices.
        """
        import numpy as np

        rows: _core.Table | _core.Data | None = None
        if isinstance(data, Mapping) and any(np.ndim(values) == 2 for values in data.values()):
            rows = _core.Data.join(
                [_tables.values_of(name, values) for name, values in data.items()]
            )
        elif data is not None:
            rows, _ = _tables.read(data)
        return _shaped(*self._core.draws(variable, rows))

    def log_likelihood(
        self, variable: str | None = None, data: TableLike = None
    ) -> NDArray[np.float64]:
        """That of each fitted row, or each row of ``data``, in each draw."""
        table = None if data is None else _tables.read(data)[0]
        return _shaped(*self._core.log_likelihood(variable, table))

    def prior(self) -> Fit:
        """Draws from the prior of the same model."""
        return Fit(self._core.prior(), self._origin)

    def extend(
        self,
        draws: int | None = None,
        *,
        until_converged: bool = False,
        max_draws: int | None = None,
        threads: int | None = None,
        executor: Executor | None = None,
        progress: bool = True,
    ) -> Fit:
        """A fit with so many more draws in each chain, as if all had been asked for at the start.

        By default an interrupted fit is finished, and a finished one doubled.
        """
        run = _core.Run.of_fit(self._core).extended(draws, until_converged)
        plan = Plan(until_converged, max_draws, threads, executor, progress)
        return checked(plan.carry_out(run), self._origin)

    def to_arviz(self, *, keep_rows: bool = False, with_prior: bool = False) -> Any:  # noqa: ANN401
        """The trace, as ``arboleda.load`` would read it, but with no files.

        Args:
            keep_rows: Compute the draws and the log likelihood of each row even above 5,000 rows.
            with_prior: Add the groups ``prior`` and ``prior_predictive``.
        """
        from arboleda._arviz import from_files

        return from_files(self._core.groups(keep_rows, with_prior))

    def report(
        self, file: StrPath, *, title: str = "Report", interval: float | None = None
    ) -> None:
        """Write an HTML page on what was found. It shows labels and values of the data."""
        self._core.report(title, path_of(file), interval)

    def _answer(self, question: Question) -> Frame:
        if _tables.is_from("dask", question.data):
            from arboleda._dask import by_partition

            return by_partition(self, question)
        return as_frame(self._core, question, self._origin)

    def _warn_of_chains(self) -> None:
        if self.is_interrupted:
            text = (
                f"sampling was interrupted after {self.draws_per_chain} draws; extend() resumes it"
            )
            warn(text, ConvergenceWarning)
        elif not (self.is_prior or (verdict := self.verdict()).is_sound):
            warn(verdict.text, ConvergenceWarning)


def checked(core: _core.Fit, origin: Origin) -> Fit:
    """A fit that has just been sampled, with a warning for each check that it fails."""
    fit = Fit(core, origin)
    # The draws are the costly part, so nothing that goes wrong in checking them may lose them.
    try:
        fit._warn_of_chains()
        if not (fit.is_interrupted or (check := fit.model_check()).is_passed):
            warn(check.text, ModelWarning)
    except (Error, KeyboardInterrupt) as cause:
        warn(f"the fit has not been checked: {str(cause) or 'interrupted'}", FitWarning)
    return fit


def unpickle(files: Files, kind: _tables.Kind, index: object) -> Fit:
    """Pickles name this function, so it must stay here and take these arguments."""
    return Fit(_core.Fit.unpack(files), Origin(kind, index))


def _shaped(shape: list[int], values: pa.RecordBatch) -> NDArray[np.float64]:
    array: NDArray[np.float64] = values[0].to_numpy(zero_copy_only=False, writable=True)
    return array.reshape(shape)
