"""Share the work on one photo between cores."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import cv2

Result = TypeVar("Result")


def thread_count() -> int:
    """Return the threads to spend on one image. `cv2.setNumThreads` is the one switch for it."""
    return min(max(cv2.getNumThreads(), 1), 4)


def loaded_once(load: Callable[[str, int], Any]) -> Callable[[str, int], Any]:
    """Keep what `load` makes from a name and a thread count. Safe across threads."""
    lock = threading.Lock()
    # Kept for each process: a session or pool inherited through fork is unsafe to use or destroy.
    cached = cache(lambda process, name, threads: load(name, threads))

    def loaded(name: str, threads: int) -> Any:
        with lock:
            return cached(os.getpid(), name, threads)

    return loaded


@loaded_once
def _pool(name: str, threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, name)


def meanwhile(work: Callable[[], Result]) -> Callable[[], Result]:
    """Offer `work` to a spare thread, and return a function that gives its result.

    That function does the work itself if no thread has begun it, so no photo waits for another.
    """
    if not (spare := thread_count() - 1):
        return work
    try:
        future = _pool("unshade", spare).submit(work)
    except RuntimeError:  # Python closes every pool when the main thread ends; others may go on
        return work
    return lambda: work() if future.cancel() else future.result()
