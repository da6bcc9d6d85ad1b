"""Chains, folds and partitions in other processes."""

import multiprocessing
import os
import signal
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from conftest import FORMULA, QUICK

import arboleda as ab

distributed = pytest.importorskip("distributed")
dd = pytest.importorskip("dask.dataframe")


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def test_any_executor_gives_the_draws_of_one_machine(fit, sales):
    spawning = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(2), ProcessPoolExecutor(2, spawning)):
        with executor:
            apart = ab.fit(FORMULA, sales, "poisson", executor=executor, **QUICK)
            assert str(apart) == str(fit) and np.array_equal(
                apart.draws("sales"), fit.draws("sales")
            )
            assert np.array_equal(
                fit.extend(5, executor=executor).draws("mu"), fit.extend(5).draws("mu")
            )
            assert fit.cv(3, executor=executor).equals(fit.cv(3))


def test_a_task_that_fails_raises_its_error(sales):
    class Broken(ThreadPoolExecutor):
        def submit(self, *_):
            return super().submit(lambda: 1 / 0)

    with Broken() as executor:
        with pytest.raises(ZeroDivisionError):
            ab.fit(FORMULA, sales, "poisson", executor=executor, **QUICK)
        with pytest.raises(ZeroDivisionError):
            ab.fit(FORMULA, sales, "poisson", **QUICK).cv(executor=executor)


def test_partitions_get_the_predictions_of_the_whole(client, fit, sales):
    rows = sales.sort_index()
    parts = dd.from_pandas(rows, npartitions=4)
    for chosen, lazy in [(rows, parts), (rows[rows.id < "0040"], parts[parts.id < "0040"])]:
        predicted = fit.predict(lazy, keep="shop", quantiles=0.9)
        assert isinstance(predicted, dd.DataFrame)
        pd.testing.assert_frame_equal(
            predicted.compute(), fit.predict(chosen, keep="shop", quantiles=0.9), check_exact=True
        )
    with pytest.raises(ab.Error, match="compute"):
        fit.predict(parts, total=True)


def kill_a_busy_worker(client):
    """Returns the process that it killed in the middle of a task."""

    def state(dask_worker):
        return os.getpid(), dask_worker.state.executing_count

    for _ in range(6000):
        if busy := [process for process, tasks in client.run(state).values() if tasks]:
            break
        time.sleep(0.01)
    os.kill(busy[0], getattr(signal, "SIGKILL", signal.SIGTERM))
    return busy[0]


def test_the_death_of_a_worker_changes_no_draw(client, sales):
    def sample(executor):
        # The default forest, so that the numbers of trees are chosen too.
        settings = QUICK | {"chains": 3, "tune": 4000}
        return ab.fit("sales ~ bart(price, city)", sales, "poisson", executor=executor, **settings)

    with ThreadPoolExecutor(1) as thread:
        killed = thread.submit(kill_a_busy_worker, client)
        apart = sample(client.get_executor())
    assert killed.result() not in client.run(os.getpid).values()
    assert np.array_equal(apart.draws("sales"), sample(None).draws("sales"))
