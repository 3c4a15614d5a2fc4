import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest

from earmark import load_system
from earmark.errors import AudioError, MismatchError
from earmark.evaluation import workers
from earmark.evaluation.bulk import enrol_corpus
from earmark.evaluation.evaluate import evaluate
from earmark.evaluation.readers import read_corpus, read_experiment
from earmark.evaluation.workers import WorkerError, Workers
from earmark.presets.saved import packed_system

# It has no main guard. The parent's own jobs wait for a helper's, so both must take part.
SCRIPT = """
import os, pathlib, time
from earmark import load_system
from earmark.evaluation.workers import Workers

parent, helped = os.getpid(), pathlib.Path("helped")
def task(systems, job):
    if os.getpid() != parent:
        helped.touch()
        {in_helper}
    time.sleep(0 if helped.exists() else 0.1)
    return job, os.getpid(), id(systems[0]), os.environ.get("OPENBLAS_NUM_THREADS")

results = dict(Workers(2).map(task, range(2000), [load_system("vq")]))
assert all(results[job][0] == job for job in range(2000))
(helper,) = {{result[1:] for result in results.values() if result[1] != parent}}
print(helper[-1])
"""


def run_script(folder, in_helper):
    (folder / "script.py").write_text(SCRIPT.format(in_helper=in_helper))
    return subprocess.run(
        [sys.executable, "script.py"],
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
        timeout=300,
    )


def test_short_work_starts_no_process_and_reports_its_progress():
    steps = []
    pool = Workers(4, progress=lambda *step: steps.append(step))
    assert list(pool.map(lambda _, job: os.getpid(), "ab")) == [(0, os.getpid()), (1, os.getpid())]
    assert steps == [(0, 2), (1, 2), (2, 2)]


def test_long_work_gets_a_single_threaded_helper_that_builds_its_system_once(tmp_path):
    finished = run_script(tmp_path, "")
    assert finished.stdout == "1\n", finished.stderr


def test_a_helper_that_dies_is_a_clear_error(tmp_path):
    assert "WorkerError: a worker process died" in run_script(tmp_path, "os._exit(1)").stderr


def test_a_worker_with_other_weights_refuses_the_work(monkeypatch):
    packed = packed_system(load_system("vq"))
    monkeypatch.setattr("earmark.speech.front_end.weights_digest", lambda: "another")
    with pytest.raises(MismatchError, match="other weights for vq"):
        workers._systems([workers._Shipped(packed, 0.5, "vq")])


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as running:
        yield running.scheduler_address


def test_a_cluster_gives_the_local_results(cluster, voices, system):
    systems, experiment = [system, load_system("vq")], read_experiment(voices)
    places = Workers(jobs=1), Workers(cluster=cluster)
    for one, other in zip(*(evaluate(systems, experiment, workers=p) for p in places), strict=True):
        assert np.array_equal(one.trials.scores, other.trials.scores)
        assert np.array_equal(one.trials.accepted, other.trials.accepted)
    here, there = (dict(enrol_corpus(system, read_corpus(voices), workers=p)) for p in places)
    assert {n: side.to_bytes() for n, side in here.items()} == {
        n: side.to_bytes() for n, side in there.items()
    }


def test_an_error_on_a_cluster_arrives_as_itself(cluster):
    def task(_, job):
        raise AudioError(f"{job}: damaged")

    with pytest.raises(AudioError, match=r"a\.wav: damaged"):
        list(Workers(cluster=cluster).map(task, ["a.wav"]))


def test_a_worker_that_is_killed_midway_costs_only_time(cluster, tmp_path):
    killed = tmp_path / "killed"

    def task(_, job):
        if job == 20 and not killed.exists():
            killed.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.01)
        return job**2, os.getpid()

    results = sorted(Workers(cluster=cluster).map(task, range(40)))
    assert [(at, square) for at, (square, _) in results] == [(at, at**2) for at in range(40)]
    assert results[20][1][1] != int(killed.read_text())


def test_an_absent_scheduler_is_a_clear_error(monkeypatch):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    monkeypatch.setattr(workers, "_CONNECT_TIMEOUT_S", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(WorkerError, match="no Dask scheduler answers"):
            list(Workers(cluster=address).map(print, [1]))
