"""Run operations on a fixed number of threads, so that the event loop always answers."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import cv2
from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from unshade.server.desk import Desk
from unshade.server.limits import Limits


class Workers:
    """One request a core. Sets OpenCV's thread count for the whole process."""

    def __init__(self, cores: int, limits: Limits) -> None:
        cv2.setNumThreads(1)
        self._cores, self._limits = cores, limits
        self._threads = ThreadPoolExecutor(cores)
        self._turns = asyncio.Semaphore(cores)
        self._requests = 0

    async def run(
        self, work: Callable[[Desk], Response], request: Request, folder: Path
    ) -> Response:
        self._requests += 1
        try:
            async with self._turns:
                if await request.is_disconnected():  # the page drops requests that it has outrun
                    raise ClientDisconnect
                desk = Desk(folder, self._limits, self._cores if self._requests == 1 else 1)
                done = self._threads.submit(work, desk)
                try:
                    return await asyncio.wrap_future(done)
                finally:
                    wait([done])  # at a second Ctrl-C, or it would write to a deleted folder
        finally:
            self._requests -= 1
