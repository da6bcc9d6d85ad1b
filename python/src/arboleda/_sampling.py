"""From formulas or a model to a fit."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Literal, TypedDict, Unpack

from arboleda import _core, _tables
from arboleda._errors import exclusive, tell
from arboleda._fit import Fit, checked
from arboleda._model import Model
from arboleda._options import StrPath, encode, listed, path_of
from arboleda._plan import Plan
from arboleda._tables import Origin, TableLike


class Settings(TypedDict, total=False):
    """The settings of the sampler."""

    chains: int
    """4 by default."""
    tune: int
    """Steps of each chain that are discarded; 1,000."""
    draws: int
    """Draws kept from each chain; 1,000."""
    seed: int | None
    """Fixes the draws, on like machines. Without one, ``fit.seed`` has the one that was drawn."""
    threads: int | None
    """All cores by default. Their number never changes a draw."""
    first_chain: int
    """The number of the first chain, for runs that are to be merged."""
    thin: int
    """Keep one draw in so many."""
    moves: int | None
    """Moves per tree and draw; chosen in tuning."""
    particles: int
    """In a step of particle Gibbs; 3."""
    target_accept: float
    """Of NUTS; 0.8. Raise it if draws diverge."""
    max_tree_depth: int
    """Of NUTS; 10."""


class Sampling(Settings, total=False):
    """Those, and how the run is carried out."""

    until_converged: bool
    """Go on in growing rounds until the check passes, or plainly will not."""
    max_draws: int | None
    """The cap on that, for each chain; 64,000."""
    executor: Executor | None
    """Samples the chains, with the same draws as here."""
    out: StrPath | None
    """A folder for the fit, and for checkpoints on the way. ``resume`` goes on from them."""
    force: bool
    """Replace a fit that is in that folder."""
    progress: bool
    """Show a bar on a terminal or in a notebook; True."""


class _Request:
    """Sampling that has been checked, so that a fault is found before the data are read."""

    def __init__(self, keywords: Sampling) -> None:
        self.plan = Plan(
            keywords.get("until_converged", False),
            keywords.get("max_draws"),
            keywords.get("threads"),
            keywords.get("executor"),
            keywords.get("progress", True),
        )
        self.out, self.force = keywords.get("out"), keywords.get("force", False)
        own = Sampling.__annotations__.keys() - Settings.__annotations__.keys()
        self.settings = encode({key: value for key, value in keywords.items() if key not in own})
        _core.Run.check_settings(self.settings)

    def sample(self, model: _core.Model, origin: Origin) -> Fit:
        run = _core.Run.of_model(model, self.settings)
        if self.out is not None:
            run = run.saving_to(path_of(self.out), self.force)
        fit = checked(self.plan.carry_out(run), origin)
        if self.out is not None and self.plan.executor is not None:
            fit.save(self.out, replace=self.force)
        return fit


def fit(
    formula: str | Iterable[str],
    data: TableLike,
    family: str = "normal",
    *,
    link: Literal["logit", "probit", "cloglog"] | None = None,
    priors: str | Iterable[str] | None = None,
    quantile: float | None = None,
    count_copies: bool = False,
    prior_only: bool = False,
    **sampling: Unpack[Sampling],
) -> Fit:
    """Fit a regression, as ``arboleda fit`` does. A failed check of the fit is a warning.

    Ctrl-C stops the sampling, and gives the draws so far.

    Args:
        formula: Such as ``"count ~ bart(hour, temperature)"``. A list adds formulas for other
            parameters, such as ``"sigma ~ bart(hour)"``.
        data: A pandas, polars or pyarrow table, a dict of arrays, or the path of a file.
        family: The distribution of the response, such as ``"negative-binomial"``.
        link: In place of the logit.
        priors: In place of default ones, such as ``"alpha ~ exponential(1)"``.
        quantile: The one that ``"asymmetric-laplace"`` estimates.
        count_copies: Count each of several copied rows in full.
        prior_only: Draw from the prior instead.
        sampling: See ``Sampling``.
    """
    request = _Request(sampling)
    exclusive(prior_only=prior_only, until_converged=request.plan.until_converged)
    options = dict(
        formulas=listed(formula),
        family=family,
        link=link,
        priors=listed(priors),
        quantile=quantile,
        count_copies=count_copies,
    )
    table, origin = _tables.read(data)
    model, notes, rows = _core.regression(table, encode(options))
    # A large table is not held while sampling.
    del table
    tell(f"note: {note}" for note in notes)
    if origin.index is not None and len(rows) < len(origin.index):
        origin = replace(origin, index=origin.index[rows[0].to_numpy() - 1])
    if not prior_only:
        return request.sample(model, origin)
    prior = Fit(_core.Run.of_prior(model, request.settings), origin)
    if request.out is not None:
        prior.save(request.out, replace=request.force)
    return prior


def sample(model: Model, **sampling: Unpack[Sampling]) -> Fit:
    """Sample the posterior of a model. A failed check of the fit is a warning.

    Ctrl-C stops the sampling, and gives the draws so far. See ``Sampling`` for the keywords.
    """
    return _Request(sampling).sample(model._core, model._origin)


def sample_prior(model: Model, **settings: Unpack[Settings]) -> Fit:
    """Make independent draws from the prior, trees included."""
    return Fit(_core.Run.of_prior(model._core, encode(settings)), model._origin)


def resume(
    folder: StrPath,
    draws: int | None = None,
    *,
    until_converged: bool = False,
    max_draws: int | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Fit:
    """Extend the fit or the checkpoint in a folder, in place, as ``arboleda extend`` does."""
    plan = Plan(until_converged, max_draws, threads, None, progress)
    run = _core.Run.open(path_of(folder)).extended(draws, until_converged)
    return checked(plan.carry_out(run), Origin())
