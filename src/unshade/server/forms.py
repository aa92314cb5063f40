"""The fields of each request. Choices, defaults and checks come from the library's options."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import fields
from typing import Annotated, Any, TypeVar

from fastapi import Request, UploadFile
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    Json,
    ValidationError,
    WithJsonSchema,
)

from unshade.errors import UnshadeError, blaming
from unshade.guard.taught import LARGEST_FILE, TaughtGuard
from unshade.images.formats import WRITABLE
from unshade.ocr import OCR_LOOK, Engine, Reader, tesseract
from unshade.ocr.installing import require
from unshade.options import Look, Options, Subject

FORMAT_NAMES = [suffix[1:] for suffix in WRITABLE]


def _known_format(name: str) -> str:
    if name.lower() not in FORMAT_NAMES:
        raise ValueError(f"it must be one of {', '.join(FORMAT_NAMES)}")
    return name.lower()


FormatName = Annotated[
    str, AfterValidator(_known_format), WithJsonSchema({"type": "string", "enum": FORMAT_NAMES})
]
OneFile = Annotated[UploadFile, Field(description="An image or a PDF.")]
Languages = Annotated[str | None, Field(description="Tesseract's languages, such as eng+fra.")]
Password = Annotated[str, Field(description="For an encrypted PDF.", repr=False)]


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid")


class DetectionForm(Form):
    subject: Subject = Options.subject
    guard: bool | UploadFile = Field(True, description="Or a taught guard's file.")

    def options(self) -> Options:
        names = {field.name for field in fields(Options)}
        given = {name: value for name, value in self if name in names}
        if not isinstance(self.guard, bool):
            with blaming("guard"):
                given["guard"] = TaughtGuard.from_bytes(self.guard.file.read(LARGEST_FILE))
        return Options(**given)


class RemovalForm(DetectionForm):
    look: Look = Options.look
    strength: float = Field(Options.strength, description="From 0 (no change) to 1.")


class WritingForm(RemovalForm):
    ocr: bool = Field(False, description="Return a searchable PDF.")
    lang: Languages = None

    def check_ocr(self) -> None:
        if self.ocr:
            require("ocrmypdf")
            tesseract.check(self.lang)
        elif self.lang:
            raise UnshadeError("lang: it is for ocr=true")


class RemoveForm(WritingForm):
    file: OneFile
    format: FormatName | None = Field(None, description="By default the file's own.")
    password: Password = ""


class BookForm(WritingForm):
    file: list[UploadFile] = Field(description="Images and PDFs, in the order of the pages.")


class MaskForm(DetectionForm):
    file: UploadFile = Field(description="An image.")
    format: FormatName | None = Field(None, description="By default PNG, or TIFF for a TIFF.")
    overlay: bool = Field(False, description="Show the shadows in red on the photo.")


class ReadForm(RemovalForm):
    file: OneFile
    look: Look = OCR_LOOK
    engine: Engine = Reader.engine
    lang: Languages = None
    password: Password = ""


class PreviewForm(Form):
    file: OneFile
    page: int = Field(1, ge=1)
    size: int = Field(2000, ge=16, le=4096, description="The longer side, at most, in pixels.")
    password: Password = ""


class Box(BaseModel):
    label: str = Field(min_length=1, max_length=100)
    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class TeachForm(Form):
    file: list[UploadFile] = Field(description="Photos.")
    boxes: Annotated[Json[list[list[Box]]], WithJsonSchema({"type": "string"})] = Field(
        description="JSON: a list for each photo. A box is left, top, right and bottom, in pixels.",
        examples=['[[{"label": "arrow", "box": [410, 220, 520, 380]}]]'],
    )


AnyForm = TypeVar("AnyForm", bound=Form)


def _validated(model: type[AnyForm], given: list[tuple[str, Any]]) -> AnyForm:
    lists = {name for name, f in model.model_fields.items() if f.annotation == list[UploadFile]}
    values: dict[str, Any] = {}
    for name, value in given:
        if name in lists:
            values.setdefault(name, []).append(value)
        elif name in values:
            raise UnshadeError(f"{name}: it is given twice")
        else:
            values[name] = value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        name, cause = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = f"there is no such field, only {', '.join(model.model_fields)}"
        elif name == "file":
            cause = "upload it as a multipart field, as curl -F file=@photo.jpg does"
        elif name == "guard":
            cause = "give true or false, or upload a file, as curl -F guard=@my.guard does"
        else:
            name += "".join(f"[{place!r}]" for place in fault["loc"][1:])
        raise UnshadeError(f"{name}: {cause}") from error


@asynccontextmanager
async def parsed(request: Request, model: type[AnyForm]) -> AsyncIterator[AnyForm]:
    """Read the fields, from the body or the query. The uploads are deleted on leaving."""
    async with request.form(max_fields=len(model.model_fields) + 8) as body:
        yield _validated(model, [*request.query_params.multi_items(), *body.multi_items()])
