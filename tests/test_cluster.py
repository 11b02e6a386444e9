import os
import signal
import threading
import time

import nashgraph as ng
import numpy as np
import pytest
from distributed import Client, LocalCluster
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
