"""Work on several images at once. Threads do, since codecs and the network release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")


def share_cores(cores: int | None, files: int, paged: bool) -> tuple[int, int]:
    """Return how many files, and pages of each, to work on at once.

    Sets OpenCV's thread count for the whole process.
    """
    cores = cores or cv2.getNumberOfCPUs()
    files_at_once = min(cores, files)
    spare = cores // files_at_once
    # A core does more on a file or page of its own than on a share of one.
    cv2.setNumThreads(1 if paged else spare)
    return files_at_once, spare


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Map like `Executor.map`, but read only a few items ahead, so that memory stays flat."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
