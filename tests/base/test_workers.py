"""Real processes, and a real Dask cluster on loopback."""

import os
import signal
import subprocess
import sys
import time

import dask
import pandas as pd
import psutil
import pytest
from distributed import LocalCluster

import synestimate as se
from synestimate._base.workers import run_all

QUICK = se.Scenario(total=300, concept_classes=1, term_classes=1, effort=0.1)
COMMAND = "-m synestimate simulate --total 300 --replicates 9999 --workers 2 --folder s"
PROGRAM = "import synestimate as se; se.simulation_study('coverage', 9999, workers=2, folder='s')"
WORKER = "-m distributed.cli.dask_worker --no-nanny --no-dashboard --nthreads 1 --host 127.0.0.1"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def waiting(patience):
    return dask.config.set({"synestimate.worker-wait": patience})


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("arguments", "status"), [(COMMAND.split(), 143), (["-c", PROGRAM], -signal.SIGTERM)]
)
def test_termination_leaves_no_worker_and_no_partial_file(tmp_path, arguments, status):
    parent = psutil.Popen([sys.executable, *arguments], cwd=tmp_path, stderr=subprocess.PIPE)
    wait_for(lambda: any(tmp_path.glob("s/*.json")))
    children = parent.children(recursive=True)
    assert len(children) >= 2
    parent.terminate()
    assert b"Traceback" not in parent.communicate(timeout=60)[1]
    # A program that is writing at that moment unwinds, as a command does.
    assert parent.returncode in (status, 143)
    wait_for(lambda: all(map(has_ended, children)))
    assert {path.suffix for path in (tmp_path / "s").iterdir()} == {".json"}


def test_a_local_worker_that_dies_gives_one_message():
    with pytest.raises(se.InputError, match="A worker process died"):
        list(run_all(os._exit, [(1,), (1,)], 2))


def test_a_cluster_does_all_the_work_and_its_loss_keeps_what_is_finished(tmp_path, request):
    workers = []
    options = {"n_workers": 0, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        remote = {"cluster": cluster.scheduler_address, "folder": tmp_path}
        with waiting("1s"), pytest.raises(se.InputError, match="no worker for 1 seconds"):
            se.simulation_study(QUICK, 1, **remote)

        def start_a_worker(line):
            if line.startswith("Waiting"):
                command = [sys.executable, *WORKER.split(), cluster.scheduler_address]
                workers.append(subprocess.Popen(command))
                request.addfinalizer(workers[0].kill)

        with waiting("120s"):
            results = se.simulation_study(QUICK, 1, progress=start_a_worker, **remote)
        assert cluster.scheduler.n_tasks == 1
        local = se.simulation_study(QUICK, 1, workers=1)
        pd.testing.assert_frame_equal(results, local, check_exact=True)

        def kill_the_worker(line):
            if line.startswith("4 of"):
                workers[0].kill()

        with waiting("1s"), pytest.raises(se.InputError, match=r"no worker.*kept in") as stop:
            se.simulation_study(QUICK, 200, progress=kill_the_worker, **remote)
        assert 4 <= stop.value.finished.replicate.nunique() == len(list(tmp_path.iterdir())) < 200
