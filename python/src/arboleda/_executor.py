"""Chains and folds as tasks for an executor. Runs and fits travel as the files of their folders."""

import time
from concurrent.futures import Executor, Future
from types import TracebackType

from arboleda import _core
from arboleda._errors import Error

Files = dict[str, bytes]
_SECONDS_BETWEEN_LOOKS = 0.02


def sample_packed(run: Files, threads: int | None) -> Files:
    """The task. Its result follows from its run alone, so it may be tried again anywhere."""
    fit, _, _ = _core.Run.unpack(run).on_threads(threads).sample(False)
    return fit.pack()


class Tasks:
    """Those of one call. Any that are unfinished when it ends are cancelled."""

    def __init__(self, executor: Executor, threads: int | None = None) -> None:
        self._executor, self._threads = executor, threads
        self._futures: list[Future[Files]] = []
        self._has_ended = False

    def __enter__(self) -> "Tasks":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._has_ended = True
        for future in self._futures:
            future.cancel()

    def sample(self, runs: list[Files]) -> list[Files]:
        """The fit of each run, in their order."""
        for run in runs:
            if self._has_ended:
                raise Error("the call has ended")
            self._futures.append(self._executor.submit(sample_packed, run, self._threads))
        # Waiting on a future cannot be interrupted on Windows.
        while not (self._has_ended or all(future.done() for future in self._futures)):
            if any(f.done() and (f.cancelled() or f.exception()) for f in self._futures):
                return self.finished()
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        return [future.result() for future in self._futures]

    def finished(self) -> list[Files]:
        """The fits so far. It raises the error of a task that has failed."""
        return [future.result() for future in self._futures if future.done()]
