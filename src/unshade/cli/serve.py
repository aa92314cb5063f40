"""`unshade serve`."""

from contextlib import suppress
from importlib.util import find_spec

import click
import cv2

from unshade.cli.flags import SETTINGS, jobs_flag
from unshade.cli.report import say
from unshade.errors import UnshadeError
from unshade.images.picture import MAX_PIXELS
from unshade.server.limits import Limits

EXTRA = ("fastapi", "uvicorn", "python_multipart", "pypdfium2")


@click.command(context_settings=SETTINGS)
@click.option(
    "--host", default="127.0.0.1", metavar="H", help="0.0.0.0 lets other machines in, with a token."
)
@click.option(
    "--port", default=8000, type=click.IntRange(0, 65535), metavar="P", help="0 picks a free one."
)
@click.option(
    "--token",
    default="",
    envvar="UNSHADE_TOKEN",
    show_envvar=True,
    show_default=False,
    metavar="T",
    help="What callers must show. Off loopback, one is made up if none is given.",
)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A name to answer to, such as a proxy's."
)
@jobs_flag
@click.option(
    "--max-megabytes",
    default=Limits.megabytes,
    type=click.IntRange(min=1),
    metavar="N",
    help="Of a request.",
)
@click.option(
    "--max-megapixels",
    default=Limits.megapixels,
    type=click.IntRange(1, MAX_PIXELS // 10**6),
    metavar="N",
    help="Of an image.",
)
@click.option(
    "--max-pages",
    default=Limits.pages,
    type=click.IntRange(min=1),
    metavar="N",
    help="Of a request.",
)
def serve(
    host: str,
    port: int,
    token: str,
    allow_host: tuple[str, ...],
    jobs: int | None,
    max_megabytes: int,
    max_megapixels: int,
    max_pages: int,
) -> None:
    """Start the web page and the HTTP API."""
    if not all(map(find_spec, EXTRA)):
        packages = " ".join(EXTRA).replace("_", "-")
        raise UnshadeError(f"serve needs the server extra: pip install {packages}")
    from unshade.server.app import create_app
    from unshade.server.listening import access_for, listen, serve_forever, url_of

    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        access = access_for(listener, host, token, allow_host)
        limits = Limits(max_megabytes, max_megapixels, max_pages)
        app = create_app(access, limits, jobs or cv2.getNumberOfCPUs())
        # A token of the user's own stays out of the logs.
        made_up = f"#token={access.token}" if access.token and not token else ""
        say(f"open {url_of(listener)}{made_up} (Ctrl-C stops the server)")
        serve_forever(app, listener)
