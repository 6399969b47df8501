"""Where parallel work runs: on this machine's cores, or on a Dask cluster, behind one interface."""

import asyncio
import gc
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import (
    Executor,
    Future,
    InvalidStateError,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Thread
from typing import Any, TypeVar

from codonmesh.model.errors import InputError, ToolError
from codonmesh.model.support.limits import Limit
from codonmesh.model.support.threads import cores

JOBS = Limit("the number of jobs", 1024)
CONNECT_SECONDS = 5
# How long a cluster may be without workers, as when a batch system is starting more.
WORKER_SECONDS = 30
_SECONDS_BETWEEN_LOOKS = 0.5
T = TypeVar("T")


@contextmanager
def executor(
    jobs: int | None = None, scheduler: str | None = None, *, threads: bool = False
) -> Iterator[Executor]:
    """`jobs` local processes (default: one per core), or the workers of a Dask `scheduler`.

    What is submitted must pickle. Work that has not begun is dropped if the block is left early.
    Local `threads` suit work that is done in child processes anyway.
    """
    if scheduler is None:
        with _local(cores() if jobs is None else jobs, threads) as pool:
            yield pool
    elif jobs is None:
        with _cluster(scheduler) as pool:
            yield pool
    else:
        raise InputError("`jobs` does not apply to `scheduler`, which uses all of its workers")


@contextmanager
def _local(jobs: int, threads: bool) -> Iterator[Executor]:
    JOBS.check(jobs, "`jobs`")
    # A fork would inherit the locks of the progress bars' thread.
    spawn = multiprocessing.get_context("spawn")
    in_threads = threads or jobs == 1
    pool = ThreadPoolExecutor(jobs) if in_threads else ProcessPoolExecutor(jobs, mp_context=spawn)
    try:
        yield pool
    except BrokenProcessPool:
        raise ToolError(
            "a worker process died. If memory ran out, lower `jobs`; in a script, "
            "start parallel work under `if __name__ == '__main__':`"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise ToolError(
            "`scheduler` needs Dask, which is the extra `cluster`; install it with "
            "`pip install '.[cluster]'` in the source folder, or `pip install distributed`"
        ) from None
    client = None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        failure: Exception = InputError(f"`scheduler` {address} is not an address: {error}")
    except OSError:
        failure = ToolError(f"no Dask scheduler answers at {address}")
    if client is None:
        # A half-made client closes when it is collected, under a lock that the next one holds as
        # it starts. Left until then, it would deadlock that one.
        gc.collect()
        raise failure
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise ToolError(f"the Dask scheduler at {address} has no workers") from None
        cluster = _ClusterExecutor(client, address)
        try:
            yield cluster
        finally:
            cluster.shutdown()


class _ClusterExecutor(Executor):
    """Work on a Dask cluster. It fails with a `ToolError` if the scheduler or all workers go."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._pending: dict[Future[Any], Any] = {}
        self._closed = Event()
        Thread(target=self._watch, daemon=True).start()

    def submit(self, work: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        if self._client.status != "running":
            raise self._lost_scheduler()
        future: Future[T] = Future()
        remote = self._client.submit(partial(work, *arguments, **keywords), pure=False)
        self._pending[future] = remote
        # Dask runs all clients' callbacks in one thread, which a lost result would block for good.
        fetcher = Thread(target=self._fetch, args=(future, remote), daemon=True)
        remote.add_done_callback(lambda _: fetcher.start())
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()

    def _lost_scheduler(self) -> ToolError:
        return ToolError(f"the Dask scheduler at {self._address} has stopped answering")

    def _fetch(self, future: Future[Any], remote: Any) -> None:
        try:
            result = remote.result()
            with suppress(InvalidStateError):
                future.set_result(result)
        except (InputError, ToolError) as error:
            self._fail(future, error)
        except (Exception, asyncio.CancelledError) as error:
            lost = self._client.status != "running" or remote.cancelled()
            failed = ToolError(f"a Dask worker failed: {type(error).__name__}: {error}")
            self._fail(future, self._lost_scheduler() if lost else failed)
        self._pending.pop(future, None)

    def _fail(self, future: Future[Any], error: Exception) -> None:
        with suppress(InvalidStateError):
            future.set_exception(error)

    def _watch(self) -> None:
        """Dask itself would wait for ever for a new worker."""
        seconds_without = 0.0
        while not self._closed.wait(_SECONDS_BETWEEN_LOOKS):
            error = ToolError(f"the Dask scheduler at {self._address} has lost all its workers")
            try:
                ask = self._client.scheduler.ncores
                workers = self._client.sync(ask, callback_timeout=WORKER_SECONDS)
                seconds_without = 0 if workers else seconds_without + _SECONDS_BETWEEN_LOOKS
            except (Exception, asyncio.CancelledError):
                error, seconds_without = self._lost_scheduler(), WORKER_SECONDS
            if seconds_without >= WORKER_SECONDS:
                for future in list(self._pending):
                    self._fail(future, error)
