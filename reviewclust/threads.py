"""Spread work over threads. They share the data, and NumPy, Arrow and the kernels release the GIL."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from threading import Lock, get_ident
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def count_threads(jobs: int) -> int:
    """-1 means one for each core that this process may use."""
    if jobs > 0:
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int, ahead: int = 1
) -> Iterator[Result]:
    """In order. Only `ahead` items beyond those in work are taken early, so that memory stays bounded."""
    threads = count_threads(jobs)
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= threads + ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def beside(background: Callable[[], Item], work: Callable[[], Result], jobs: int) -> tuple[Item, Result]:
    """Both results. `background` gets a thread of its own, to use the time that `work` leaves cores idle."""
    if count_threads(jobs) == 1:
        return background(), work()
    with ThreadPoolExecutor(1) as pool:
        pending, result = pool.submit(background), work()
        return pending.result(), result


_fork_lock = Lock()
_busy_threads: list[int] = []


@contextmanager
def delaying_forks() -> Iterator[None]:
    """A fork in another thread waits until this work is done.

    Else the child would inherit whichever lock is held, be it ours, Numba's or an import's, and wait for ever.
    """
    thread = get_ident()
    with nullcontext() if thread in _busy_threads else _fork_lock:
        _busy_threads.append(thread)
    try:
        yield
    finally:
        _busy_threads.remove(thread)


def _wait_for_busy_threads() -> None:
    _fork_lock.acquire()
    while set(_busy_threads) - {get_ident()}:
        time.sleep(0.001)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_wait_for_busy_threads, after_in_parent=_fork_lock.release, after_in_child=_fork_lock.release
    )
