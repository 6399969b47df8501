import gc
import os
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client

from codonmesh.flow.exploring import executors
from codonmesh.flow.exploring.executors import executor
from codonmesh.model.errors import InputError, ToolError


@pytest.mark.parametrize("threads", [False, True])
def test_work_runs_in_other_processes_unless_threads_are_asked_for(threads):
    with executor(2, threads=threads) as pool:
        assert (pool.submit(os.getpid).result() == os.getpid()) == threads


def test_a_worker_that_dies_gives_a_short_error():
    with pytest.raises(ToolError, match="worker process died"), executor(2) as pool:
        pool.submit(os._exit, 1).result()


def test_a_scheduler_that_is_not_there_gives_a_short_error(monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ToolError, match="no Dask scheduler"), executor(scheduler=address):
            pass


@pytest.mark.parametrize(
    ("jobs", "scheduler", "message"),
    [(0, None, "`jobs`"), (2, "unused", "does not apply"), (None, "unknown://x", "not an address")],
)
def test_bad_settings_are_refused(jobs, scheduler, message):
    with pytest.raises(InputError, match=message), executor(jobs, scheduler):
        pass


def test_a_client_that_failed_to_connect_is_not_left_for_the_collector():
    with pytest.raises(InputError), executor(scheduler="unknown://x"):
        pass
    clients = [each for each in gc.get_objects() if type(each) is Client]
    assert [each for each in clients if each.status != "closed"] == []


CLUSTER = """
from distributed import LocalCluster
cluster = LocalCluster(
    n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
)
print(cluster.scheduler_address, flush=True)
input()
cluster.scale(0)
input()
"""


@pytest.fixture
def cluster(monkeypatch):
    """A process with a scheduler and a worker. A line on its input sends the worker away."""
    monkeypatch.setattr(executors, "WORKER_SECONDS", 2)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **pipes) as process:
        yield process, process.stdout.readline().strip()
        process.kill()


@pytest.mark.parametrize(
    ("lose", "message"),
    [
        (lambda process: print(file=process.stdin, flush=True), "lost all its workers"),
        (lambda process: process.kill(), "stopped answering"),
    ],
)
def test_a_cluster_that_fails_gives_a_short_error(cluster, lose, message):
    process, address = cluster
    with pytest.raises(ToolError, match=message), executor(scheduler=address) as pool:
        assert pool.submit(int, "11", base=2).result() == 3
        failed = pool.submit(__import__, "no_such_module").exception()
        assert "Dask worker failed: ModuleNotFoundError" in str(failed)
        futures = [pool.submit(time.sleep, 0.5) for _ in range(40)]
        lose(process)
        for future in futures:
            future.result(timeout=30)
