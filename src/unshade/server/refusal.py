"""How every failure is answered: a status, and JSON whose `detail` is one line with the cause."""

import re
from tempfile import gettempdir

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from unshade.errors import LimitError, UnshadeError

RETRY_SECONDS = 1
GONE = 499  # the client left, so nobody reads this


class Refusal(BaseModel):
    detail: str


def busy(cause: str) -> HTTPException:
    return HTTPException(503, f"{cause}: try again shortly", {"Retry-After": str(RETRY_SECONDS)})


def _classified(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, ClientDisconnect):
        return HTTPException(GONE, "the upload was broken off")
    if isinstance(error, MemoryError):
        return busy("the server is out of memory")
    disk = error.__cause__ if str(error).startswith("cannot write") else error
    if isinstance(disk, OSError):
        return HTTPException(507, f"the server cannot write: {disk.strerror}")
    if isinstance(error, UnshadeError):
        cause = re.sub(re.escape(gettempdir()) + r"[/\\][^\s:]*", "the file", str(error))
        return HTTPException(413 if isinstance(error, LimitError) else 422, cause)
    return HTTPException(500, "unshade has a fault: the server's terminal shows where")


def answer(error: Exception) -> JSONResponse:
    refusal = _classified(error)
    return JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)


async def handle(request: Request, error: Exception) -> JSONResponse:
    return answer(error)


HANDLED = (UnshadeError, ClientDisconnect, MemoryError, OSError, Exception)
