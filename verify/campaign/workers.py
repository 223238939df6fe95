"""Where work runs: here, in local processes, or on a dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from verify.tools.process import ToolError

_SECONDS_WITHOUT_WORKERS = 20  # Time enough for one to be restarted.
_RESUME = "what is stored is kept, and the same command resumes"

Submit = Callable[[Callable[[], Any]], Callable[[], Any]]
"""Takes a picklable job. Gives a function that waits for its value, or raises `WorkerDied`."""


class WorkerDied(Exception):
    """The process that held a job ended without an answer."""


@contextmanager
def workers(jobs: int = 1, cluster: str | None = None, *, quick: bool = False) -> Iterator[Submit]:
    """`quick` ones are forked, where that is safe, which spares each of them our imports."""
    if cluster:
        with _cluster(cluster) as submit:
            yield submit
    elif jobs > 1:
        forks = quick and sys.platform == "linux" and threading.active_count() == 1
        with _processes(jobs, forks) as submit:
            yield submit
    else:
        yield lambda job: job


def _end_with_owner() -> None:
    owner = multiprocessing.parent_process()
    assert owner
    owner.join()
    os.killpg(0, signal.SIGKILL)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.setpgid(0, 0)  # So that its solvers end with it. Its tools have their own guard.
    threading.Thread(target=_end_with_owner, daemon=True).start()
    with suppress(EOFError, ConnectionError):  # The owner is gone.
        while True:
            job = connection.recv()
            answer: tuple[Any, Exception | None]
            try:
                answer = job(), None
            except Exception as error:
                answer = None, error
            connection.send(answer)


class _Worker:
    """One process. In a `ProcessPoolExecutor`, one death would fail every job."""

    def __init__(self, forks: bool) -> None:
        self.start(forks)

    def start(self, forks: bool = False) -> None:
        context = (
            multiprocessing.get_context("fork") if forks else multiprocessing.get_context("spawn")
        )
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        assert self.process.pid
        self.process.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()

    def call(self, job: Callable[[], Any]) -> Any:
        try:
            self.connection.send(job)
            value, error = self.connection.recv()
        except (EOFError, ConnectionError):
            raise WorkerDied from None
        if error:
            raise error
        return value


@contextmanager
def _processes(count: int, forks: bool) -> Iterator[Submit]:
    everyone = [_Worker(forks) for _ in range(count)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in everyone:
        idle.put(worker)
    closing = False

    def run(job: Callable[[], Any]) -> Any:
        worker = idle.get()
        try:
            return worker.call(job)
        except WorkerDied:
            if not closing:
                worker.stop()
                worker.start()
            raise
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        yield lambda job: threads.submit(run, job).result
    finally:
        closing = True
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in everyone:
            worker.stop()


@contextmanager
def _cluster(address: str) -> Iterator[Submit]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ToolError("--cluster needs dask: pip install '.[cluster]' in the checkout") from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise ToolError(f"no dask scheduler answers at {address}") from None

    lost_scheduler = ToolError(f"the dask scheduler at {address} was lost; {_RESUME}")

    def wait(future: Any) -> Any:
        staffed = time.time()
        while time.time() < staffed + _SECONDS_WITHOUT_WORKERS:
            try:
                return future.result(timeout=1)
            except KilledWorker:
                raise WorkerDied from None
            except CancelledError:
                raise lost_scheduler from None
            except TimeoutError:
                if future.status == "error":  # The job's own.
                    return future.result()
            if has_workers():
                staffed = time.time()
        raise ToolError(f"the dask scheduler at {address} has no workers; {_RESUME}")

    def has_workers() -> bool:
        if client.status != "running":
            raise lost_scheduler
        try:
            return bool(client.nthreads())
        except (OSError, CancelledError):
            raise lost_scheduler from None

    def submit(job: Callable[[], Any]) -> Callable[[], Any]:
        if client.status != "running":
            raise lost_scheduler
        # Wrapped, because dask looks inside a `partial` for its own kind of graph.
        return partial(wait, client.submit(lambda: job(), pure=False))

    with client:
        yield submit
