"""Who may call: checks of Host, Origin and the token, made before any upload is read."""

import ipaddress
import secrets
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unshade.server.refusal import answer

PAGE_FILES = "/page"
SAFE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'; object-src 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """What a request must show.

    Attributes:
        token: Needed for all but the page's own files and `/health`, if set.
        names: Host names, in lower case, to answer to besides `localhost`.
    """

    token: str = field(default="", repr=False)
    names: frozenset[str] = frozenset()

    def _knows(self, host: str) -> bool:
        """Another site can point its own name at us, and so call us as if it were our page."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name == "localhost" or name in self.names:
                return True
            return ipaddress.ip_address(name).is_loopback or bool(self.token)
        except ValueError:
            return False

    def check(self, path: str, headers: Headers) -> None:
        host = headers.get("host", "")
        if not self._knows(host):
            raise HTTPException(400, f"{host!r} is not this server's name: see --allow-host")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "pages of other sites may not call this server")
        if not self.token or path in ("/", "/health") or path.startswith(f"{PAGE_FILES}/"):
            return
        scheme, _, token = headers.get("authorization", "").partition(" ")
        matches = secrets.compare_digest(token.encode(), self.token.encode())
        if scheme.lower() != "bearer" or not matches:
            cause = "the token is missing or wrong: send Authorization: Bearer TOKEN"
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


@dataclass(frozen=True)
class Gate:
    """Middleware that applies an `Access`, and tells browsers to load and keep nothing else."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFE_HEADERS)
            await send(message)

        responder = self.app
        try:
            self.access.check(scope["path"], Headers(scope=scope))
        except HTTPException as error:
            responder = answer(error)
        await responder(scope, receive, send_safely)
