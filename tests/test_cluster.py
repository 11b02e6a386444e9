import os
import pickle
import signal
import threading
import time

import nashgraph as ng
import numpy as np
import pytest
from distributed import Client, LocalCluster, get_task_stream
from families import MEASURED, SHOCKS
from sklearn.base import clone
from workloads import planted, typical_alpha_max, with_common_shocks


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        yield client


def test_a_cluster_returns_the_very_same_solutions(client):
    x = planted(400, 2, 400, 0.2)[0]
    assert ng.solve(x, 0.3, client=client, progress=True) == ng.solve(x, 0.3)
    options = {"targets": [3, 9, 250], "penalty_factors": [(0, 9, 0)]}
    assert ng.solve_path(x, 3, client=client, **options) == ng.solve_path(x, 3, **options)


def test_a_workers_error_reaches_the_caller(client):
    with pytest.raises(ValueError, match=r"NaN.* at sample 0"):
        ng.solve(np.full((5, 4), np.nan), 0.1, client=client)


def test_killing_a_worker_mid_run_loses_nothing(client):
    x = with_common_shocks(planted(900, 3, 300, 0.3)[0])
    alpha = 0.02 * typical_alpha_max(x)
    pids, killed = client.run(os.getpid), []

    def kill_a_busy_worker():
        for _ in range(2000):
            busy = [worker for worker, tasks in client.processing().items() if tasks]
            if busy:
                time.sleep(0.05)
                os.kill(pids[busy[0]], getattr(signal, "SIGKILL", signal.SIGTERM))
                killed.append(time.monotonic())
                return
            time.sleep(0.005)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    solution = ng.solve(x, alpha, client=client)
    finished = time.monotonic()
    killer.join()
    assert killed[0] < finished
    assert solution == ng.solve(x, alpha)


@pytest.mark.parametrize("alpha", ["auto", 0.3])
@pytest.mark.parametrize("family", [MEASURED["5% gaps"], SHOCKS["delayed"]])
def test_a_cluster_learns_the_very_same_model(client, family, alpha):
    x, learner = family(80, 2, 300, 0).x, ng.GameLearner(alpha, n_resamples=3)
    with get_task_stream(client) as stream:
        spread = clone(clone(learner).set_params(client=client)).fit(x)
    assert len(stream.data) >= 4
    assert spread.edges().equals(learner.fit(x).edges())
    assert pickle.loads(pickle.dumps(spread)).game_ == learner.game_


ENDLESS = {
    "X": np.random.default_rng(0).standard_normal((3000, 300, 4)),
    "alpha": 1e-3,
    "tol": 1e-300,
}


def test_workers_stop_when_the_caller_is_interrupted(client):
    def running():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())

    def interrupt():
        while not running():
            time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    client.wait_for_workers(2)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        ng.solve(**ENDLESS, client=client)
    signal.signal(signal.SIGINT, before)
    for _ in range(200):
        time.sleep(0.05 * bool(running()))
    assert running() == 0


def test_losing_every_worker_and_so_the_data_loses_nothing(client):
    x = with_common_shocks(planted(900, 3, 300, 0.3)[0])
    alpha, pids = 0.02 * typical_alpha_max(x), client.run(os.getpid)

    def kill_all():
        while not any(client.processing().values()):
            time.sleep(0.005)
        for pid in pids.values():
            os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    killer = threading.Thread(target=kill_all)
    killer.start()
    solution = ng.solve(x, alpha, client=client)
    killer.join()
    assert not set(pids.values()) & set(client.run(os.getpid).values())
    assert solution == ng.solve(x, alpha)


def test_an_adaptive_cluster_without_workers_scales_up(X):
    options = {"n_workers": 0, "processes": False, "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        cluster.adapt(minimum=0, maximum=1, interval="100ms")
        assert ng.solve(X, 0.3, client=client) == ng.solve(X, 0.3)
