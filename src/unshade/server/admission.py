"""Take in only as many uploads as can be held, so that overload costs a 503 and no memory."""

import asyncio
from contextlib import suppress

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unshade.server.refusal import answer, busy

WAITING = 32  # requests, beside those being worked on
LARGEST_UPLOADS = 4  # all requests together may be as large as this many at the limit
STALL_SECONDS = 60


class Admission:
    """Middleware that holds a place for each POST, from its first byte to its answer's last."""

    def __init__(self, app: ASGIApp, megabytes: int, cores: int) -> None:
        self._app, self._largest, self._places = app, megabytes * 10**6, cores + WAITING
        self._sizes: list[int] = []

    def _check_size(self, size: int) -> None:
        if size > self._largest:
            raise HTTPException(413, f"the upload is over the limit of {self._largest // 10**6} MB")

    def _check_room(self, size: int) -> None:
        held = sum(self._sizes) + size
        if len(self._sizes) >= self._places or held > LARGEST_UPLOADS * self._largest:
            raise busy("the server is busy")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            await self._app(scope, receive, send)
            return
        size = int(Headers(scope=scope).get("content-length", self._largest))
        try:
            self._check_size(size)
            self._check_room(size)
        except HTTPException as error:
            await answer(error)(scope, receive, send)
            return
        self._sizes.append(size)
        try:
            await self._serve(scope, receive, send)
        finally:
            self._sizes.remove(size)

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve a request, but let no client keep its place by stalling."""
        received, uploading, deaf = 0, True, False

        async def counted() -> Message:
            nonlocal received, uploading
            try:
                async with asyncio.timeout(STALL_SECONDS if uploading else None):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the upload stalled") from None
            received += len(message.get("body", b""))
            uploading = message.get("more_body", False)
            self._check_size(received)
            return message

        async def timed(message: Message) -> None:
            nonlocal deaf
            if not deaf:
                deaf = True
                with suppress(TimeoutError):
                    async with asyncio.timeout(STALL_SECONDS):
                        await send(message)
                    deaf = False

        await self._app(scope, counted, timed)
