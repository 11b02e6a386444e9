import os
import platform
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import nashgraph as ng
import pytest
from nashgraph._base.native import SUPPORTED
from references import run_python
from workloads import planted

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and /proc")
SETUP = """
import os, numpy as np, nashgraph as ng
x = np.random.default_rng(0).standard_normal((200, 150, 2))
def peak_megabytes():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1000
"""


@linux
def test_a_forked_child_can_solve():
    code = """
import signal
first = ng.solve(x, 0.3, n_threads=2)
if os.fork() == 0:
    signal.alarm(60)
    os._exit(0 if ng.solve(x, 0.3, n_threads=2) == first else 1)
print(os.wait()[1], ng.solve(x, 0.3, n_threads=2) == first)
"""
    assert run_python(SETUP + code) == "0 True"


@linux
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "call",
    [
        "ng.solve(np.broadcast_to(x[0, :, :1], (10**9, 150, 1)), 1, n_threads=THREADS)",
        "ng.solve(big((300, 100_000)), 0.5, n_threads=THREADS)",
        "ng.solve(big((3000, 700, 4)), 1e-3, tol=1e-300, n_threads=THREADS)",
        "ng.GameLearner(n_resamples=10**6, n_threads=THREADS).fit(x)",
    ],
)
def test_ctrl_c_stops_a_call_that_would_run_for_minutes(call, threads):
    code = f"""
import signal, threading
ng.GameLearner
big = np.random.default_rng(0).standard_normal
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.alarm(30)
threading.Timer(0.7, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call.replace("THREADS", str(threads))}
except KeyboardInterrupt:
    print(ng.solve(x, 0.3).converged.all())
"""
    assert run_python(SETUP + code) == "True"


@linux
def test_ctrl_c_does_not_wait_for_a_large_svd():
    code = """
import signal, sys, threading, networkx
ring = ng.random_game(n_actions=2, graph=networkx.cycle_graph(2000))
def interrupt_the_svd():
    while not any(frame.f_code.co_name == "svd" for frame in sys._current_frames().values()):
        threading.Event().wait(0.01)
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt_the_svd, daemon=True).start()
try:
    ring.equilibria()
except KeyboardInterrupt:
    print("svd" in [frame.f_code.co_name for frame in sys._current_frames().values()], flush=True)
    os._exit(0)
"""
    assert run_python(SETUP + code) == "True"


def test_python_threads_and_joblib_workers_get_the_same_result():
    x = planted(100, 2, 200, 0.2)[0]
    expected = [ng.solve(x, 0.2)] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: ng.solve(x, 0.2, n_threads=2), range(4))) == expected
    assert joblib.Parallel(2)(joblib.delayed(ng.solve)(x, 0.2) for _ in range(4)) == expected


@linux
@pytest.mark.parametrize(
    ("limit", "variables"),
    [
        ("", {"OMP_NUM_THREADS": "1"}),
        ("import threadpoolctl; threadpoolctl.threadpool_limits(1)", {}),
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", {}),
    ],
)
def test_thread_limits_are_respected(limit, variables):
    code = f"""
{limit}
before = len(os.listdir("/proc/self/task"))
ng.solve(x, 0.3)
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert run_python(SETUP + code, os.environ | variables) == "0"


@pytest.mark.parametrize("order", ["nashgraph, sklearn.cluster", "sklearn.cluster, nashgraph"])
def test_scikit_learns_openmp_is_undisturbed(order):
    code = """
import threadpoolctl
before = threadpoolctl.threadpool_info()
sklearn.cluster.KMeans(2).fit(x[:, :, 0])
print(ng.solve(x, 0.3, n_threads=3).converged.all(), threadpoolctl.threadpool_info() == before)
"""
    assert run_python(f"import {order}" + SETUP + code) == "True True"


@linux
@pytest.mark.parametrize(
    ("shape", "megabytes"), [((400_000, 30, 2), 30), ((200, 6000, 2), 30)], ids=["long", "wide"]
)
def test_memory_stays_within_its_bound(shape, megabytes):
    code = f"""
x = np.random.default_rng(0).standard_normal({shape}, dtype=np.float32)
before = peak_megabytes()
ng.solve(x, 0.7, max_memory={megabytes}_000_000, n_threads=2)
print(peak_megabytes() - before)
"""
    assert float(run_python(SETUP + code)) < megabytes + 2 * 8.4


@pytest.mark.parametrize("level", SUPPORTED)
def test_the_environment_picks_the_module(level):
    shown = run_python(SETUP + "ng.show_config()", os.environ | {"NASHGRAPH_ISA": level})
    assert f"_core_{level}" in shown


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-x86_64"
)
@pytest.mark.parametrize(("processor", "level"), [("Nehalem", "baseline"), ("Haswell", "avx2")])
def test_older_processors_get_a_module_that_they_can_run(processor, level):
    code = "assert ng.solve(x[:, :9], 0.1, strategy='tiled').converged.all(); ng.show_config()"
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("NASHGRAPH", "OPENBLAS"))}
    shown = run_python(SETUP + code, variables, ["qemu-x86_64", "-cpu", processor])
    assert f"_core_{level}" in shown


def test_the_import_is_light_and_a_missing_extra_says_what_to_install():
    code = """
import sys
heavy = {"sklearn", "pandas", "matplotlib", "networkx", "scipy.linalg"}
print(sorted(heavy & set(sys.modules) - before))
sys.modules["pandas"] = None
try:
    ng.Game([[0]], 1).edges()
except ImportError as error:
    print(error)
"""
    shown = run_python("import sys, scipy.sparse; before = set(sys.modules)" + SETUP + code)
    assert shown.startswith("[]")
    assert "nashgraph[tables]" in shown


@linux
def test_a_child_forked_during_another_threads_equilibria_finishes():
    code = """
import signal, threading, time
from nashgraph._game import equilibria
busy, game = threading.Event(), ng.random_game(8, 1, 3)
decompose = equilibria.decompose
equilibria.decompose = lambda *_: (busy.set(), time.sleep(100))
threading.Thread(target=game.equilibria, daemon=True).start()
busy.wait()
equilibria.decompose = decompose
if os.fork() == 0:
    signal.alarm(20)
    os._exit(game.equilibria().dim)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert run_python(SETUP + code) == "3"


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("length", [10**9, 2000], ids=["mid-call", "between calls"])
def test_python_may_exit_while_a_daemon_thread_solves(threads, length):
    code = f"""
import threading, time
class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
slow = Slow()  # Keeps the interpreter in its shutdown for several heartbeats.
def solve():
    while True:
        ng.solve(np.broadcast_to(x[0, :, :1], ({length}, 150, 1)), 1, n_threads={threads})
threading.Thread(target=solve, daemon=True).start()
time.sleep(0.3)
print("done")
"""
    assert run_python(SETUP + code) == "done"


@linux
@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two processors")
def test_another_runtimes_binding_hides_no_processor():
    code = """
ng.solve(x, 0.3, n_threads=2)
masks = [os.sched_getaffinity(int(thread)) for thread in os.listdir("/proc/self/task")]
print(ng.show_config()["threads"], max(map(len, masks)))
"""
    variables = {"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    shown = run_python("import sklearn.cluster" + SETUP + code, os.environ | variables)
    assert shown.splitlines()[-1] == f"2 {len(os.sched_getaffinity(0))}"


@linux
def test_more_threads_than_can_start_become_fewer():
    code = """
import resource
x = np.random.default_rng(0).standard_normal((3000, 1500, 1))
expected = ng.solve(x, 0.5, n_threads=1)
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + 2**29,) * 2)
print(ng.solve(x, 0.5, n_threads=1000) == expected)
"""
    assert run_python(SETUP + code, os.environ | {"MALLOC_ARENA_MAX": "1"}) == "True"
