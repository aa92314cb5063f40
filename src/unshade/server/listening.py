"""Open the server's socket, and decide from its address who may call."""

import ipaddress
import secrets
import socket
from collections.abc import Sequence

import uvicorn
from starlette.types import ASGIApp

from unshade.errors import UnshadeError
from unshade.server.access import Access


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UnshadeError(f"cannot listen on {host}, port {port}: {cause}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def access_for(listener: socket.socket, host: str, token: str, names: Sequence[str]) -> Access:
    """Require a token, made up if none is given, wherever another machine could be the caller."""
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise UnshadeError("the token may hold only ASCII letters, digits and punctuation")
    known = {host, *names}
    exposed = not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    if exposed:
        known |= {socket.gethostname(), f"{socket.gethostname()}.local"}
    if exposed or names:
        token = token or secrets.token_urlsafe(18)
    return Access(token, frozenset(name.lower() for name in known))


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve_forever(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until interrupted. Requests under way are finished, so that their files are deleted."""
    config = uvicorn.Config(
        app,
        access_log=False,  # a query can hold a PDF's password
        log_level="warning",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    uvicorn.Server(config).run([listener])
