"""Carrying out a run, here or on an executor."""

from concurrent.futures import Executor
from dataclasses import dataclass

from arboleda import _core, _progress
from arboleda._errors import ConvergenceWarning, Error, exclusive, tell, warn
from arboleda._executor import Tasks


@dataclass(frozen=True)
class Plan:
    """How a run is to be sampled."""

    until_converged: bool
    max_draws: int | None
    threads: int | None
    executor: Executor | None
    progress: bool

    def __post_init__(self) -> None:
        exclusive(until_converged=self.until_converged, executor=self.executor)
        if self.max_draws is not None and not self.until_converged:
            raise Error("max_draws= needs until_converged=True")

    def carry_out(self, run: _core.Run) -> _core.Fit:
        run = run.on_threads(self.threads)
        if self.executor is not None:
            return self._on_executor(run, self.executor)
        if self.until_converged:
            run = run.until_converged(self.max_draws)
        with _progress.display(self.progress) as display:
            fit, ending, saved = run.sample(display)
        if ending is not None:
            tell([ending])
        if saved is not None and fit.is_interrupted:
            tell([f"note: the draws so far are in {saved}"])
        return fit

    def _on_executor(self, run: _core.Run, executor: Executor) -> _core.Fit:
        runs = run.split()
        with Tasks(executor, self.threads) as tasks:
            try:
                fits = tasks.sample(runs)
            except KeyboardInterrupt:
                if not (fits := tasks.finished()):
                    raise
                warn(
                    f"interrupted, so these are {len(fits)} of {len(runs)} chains",
                    ConvergenceWarning,
                )
        return _core.Fit.merge([_core.Fit.unpack(files) for files in fits])
