"""What each POST does, on a worker's thread. The docstrings are the API's description."""

from collections.abc import Iterator
from pathlib import Path

from fastapi import Response
from fastapi.responses import FileResponse, JSONResponse

from unshade import teaching
from unshade.errors import UnshadeError, blaming
from unshade.files.convert import Recipe, convert
from unshade.files.pdf.searchable import add_text_layer
from unshade.files.plan import CLEANED, MASK, Job
from unshade.images.decode import EncodedImage
from unshade.images.formats import PDF, PNG, TIFF, WRITABLE, Format
from unshade.ocr import Reader, read_file
from unshade.server import pdfs
from unshade.server.desk import Desk, Source, client_name
from unshade.server.forms import BookForm, MaskForm, PreviewForm, ReadForm, RemoveForm, TeachForm
from unshade.server.preview import preview_jpeg


class Download(FileResponse):
    chunk_size = 2**20

    def __init__(self, path: Path, stem: str, format: Format) -> None:
        kind = "application" if format is PDF else "image"
        media_type = f"{kind}/{format.name.lower()}"
        super().__init__(path, media_type=media_type, filename=stem + format.suffixes[0])


def _converted(source: Source, format: Format, recipe: Recipe, desk: Desk) -> Path:
    job = Job((source.path,), desk.new_path(), format)
    convert(job, recipe)
    return job.target


def remove(form: RemoveForm, desk: Desk) -> Response:
    """Take the shadows out of an image or PDF, and return the file that the command would write."""
    form.check_ocr()
    if form.ocr and form.format not in (None, "pdf"):
        raise UnshadeError("ocr: it returns a PDF; for plain text, use /read")
    recipe = Recipe(
        form.options(), password=form.password, threads=desk.threads, ocr=form.ocr, lang=form.lang
    )
    source = desk.take(form.file, form.password)
    format = WRITABLE[f".{form.format}"] if form.format else PDF if form.ocr else source.format
    return Download(_converted(source, format, recipe, desk), source.name.stem + CLEANED, format)


def mask(form: MaskForm, desk: Desk) -> Response:
    """Return an image's cast shadows, in white on black or as an overlay."""
    recipe = Recipe(form.options(), mask=True, overlay=form.overlay)
    source = desk.take(form.file)
    format = WRITABLE[f".{form.format}"] if form.format else TIFF if source.format is TIFF else PNG
    return Download(_converted(source, format, recipe, desk), source.name.stem + MASK, format)


def read(form: ReadForm, desk: Desk) -> Response:
    """Take the shadows out, and return the text with each line's box and confidence."""
    reader = Reader(form.options(), form.engine, form.lang)
    with desk.take(form.file, form.password).path.open("rb") as file:
        return JSONResponse(read_file(file, reader, form.password, desk.threads).to_dict())


def book(form: BookForm, desk: Desk) -> Response:
    """Take the shadows out of several images and PDFs, and return them as one PDF."""
    form.check_ocr()
    recipe = Recipe(form.options(), threads=desk.threads)
    sources, parts = [], []
    for upload in form.file:
        with blaming(str(client_name(upload))):
            sources.append(desk.take(upload, password=None))
    for source in sources:
        with blaming(str(source.name)):
            parts.append(_converted(source, PDF, recipe, desk))
    pdfs.join(parts, target := desk.new_path())
    if form.ocr:
        joined, target = target, desk.new_path()
        add_text_layer(joined, target, form.lang, "", desk.threads)
    return Download(target, sources[0].name.stem + CLEANED, PDF)


def _labelled(form: TeachForm, desk: Desk) -> Iterator[teaching.LabelledPhoto]:
    for upload, boxes in zip(form.file, form.boxes, strict=True):
        with blaming(name := str(client_name(upload))):
            source = desk.take(upload)
            if source.format is PDF or source.pages > 1:
                raise UnshadeError("boxes must be drawn on an image of one page")
            picture = next(EncodedImage(source.path.read_bytes()).pages())
        yield teaching.LabelledPhoto(name, picture, [(each.label, each.box) for each in boxes])


def teach(form: TeachForm, desk: Desk) -> Response:
    """Return a guard, taught from boxes round things that were wrongly taken for shadow.

    It holds small crops of the photos. The headers `Unshade-Before` and `Unshade-After` give the
    percentage of the boxes that is taken for shadow without it and with it.
    """
    if len(form.boxes) != len(form.file):
        raise UnshadeError(f"boxes: give one list for each of the {len(form.file)} files")
    lesson = teaching.teach(_labelled(form, desk))
    headers = {
        "Content-Disposition": 'attachment; filename="my.guard"',
        "Unshade-Before": f"{lesson.before:.1f}",
        "Unshade-After": f"{lesson.after:.1f}",
    }
    return Response(lesson.guard.to_bytes(), media_type="application/octet-stream", headers=headers)


def preview(form: PreviewForm, desk: Desk) -> Response:
    """Return one page, unchanged, as a small JPEG.

    The header `Unshade-Pages` gives the page count, and `Unshade-Format` what `/remove` returns.
    """
    source = desk.take(form.file, form.password)
    jpeg = preview_jpeg(source, form.page, form.size, form.password)
    facts = {"Unshade-Pages": str(source.pages), "Unshade-Format": source.format.name}
    return Response(jpeg, media_type="image/jpeg", headers=facts)
