"""Put the routes, the page and the checks together."""

import mimetypes
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from unshade.server import forms, operations, refusal
from unshade.server.access import PAGE_FILES, Access, Gate
from unshade.server.admission import Admission
from unshade.server.desk import Desk
from unshade.server.limits import Limits
from unshade.server.workers import Workers

PAGE = Path(__file__).with_name("page")
REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"description": cause, "model": refusal.Refusal}
    for status, cause in {
        401: "The token is missing or wrong.",
        413: "The request is over a limit.",
        422: "The file or an option cannot be used.",
        503: "The server is busy. Retry-After gives the seconds to wait.",
    }.items()
}


def _private_folder() -> Iterator[Path]:
    """Yield a folder that is deleted once the answer has been sent."""
    with TemporaryDirectory(prefix="unshade-") as folder:
        yield Path(folder)


def _add_post(
    app: FastAPI,
    workers: Workers,
    operation: Callable[[forms.AnyForm, Desk], Response],
    model: type[forms.AnyForm],
    *answers: str,
) -> None:
    async def endpoint(
        request: Request, folder: Annotated[Path, Depends(_private_folder)]
    ) -> Response:
        async with forms.parsed(request, model) as form:
            return await workers.run(partial(operation, form), request, folder)

    body = {"multipart/form-data": {"schema": model.model_json_schema()}}
    app.post(
        f"/{operation.__name__}",
        name=operation.__name__,
        operation_id=operation.__name__,
        description=operation.__doc__,
        response_class=Response,
        responses={200: {"content": {kind: {} for kind in answers}}, **REFUSALS},
        openapi_extra={"requestBody": {"required": True, "content": body}},
    )(endpoint)


def create_app(access: Access, limits: Limits, cores: int) -> FastAPI:
    app = FastAPI(
        title="unshade",
        summary="Take the shadows out of photos of text.",
        version=version("unshade"),
        docs_url=None,  # both pages load their scripts from a CDN
        redoc_url=None,
        exception_handlers=dict.fromkeys(refusal.HANDLED, refusal.handle),
        # Only describes the token; the gate checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if access.token else None,
    )
    post = partial(_add_post, app, Workers(cores, limits))
    post(operations.remove, forms.RemoveForm, "image/*", "application/pdf")
    post(operations.mask, forms.MaskForm, "image/*")
    post(operations.read, forms.ReadForm, "application/json")
    post(operations.book, forms.BookForm, "application/pdf")
    post(operations.preview, forms.PreviewForm, "image/jpeg")
    post(operations.teach, forms.TeachForm, "application/octet-stream")

    @app.get("/health", operation_id="health")
    async def health() -> dict[str, str]:
        """Answer at once, however busy the workers are."""
        return {"status": "ok"}

    @app.get("/limits", operation_id="limits")
    async def stated_limits() -> Limits:
        """Say how large a request may be."""
        return limits

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    mimetypes.add_type("text/javascript", ".js")  # the Windows registry can say otherwise
    app.mount(PAGE_FILES, StaticFiles(directory=PAGE))
    app.add_middleware(Admission, megabytes=limits.megabytes, cores=cores)
    app.add_middleware(Gate, access=access)
    return app
