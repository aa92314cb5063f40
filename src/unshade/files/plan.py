"""Turn a command's inputs and output into jobs, before anything is written."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unshade.cleaning import own_format
from unshade.errors import UnshadeError
from unshade.images.decode import EncodedImage
from unshade.images.formats import HEIC, PDF, TIFF, WRITABLE, Format, named_format

STANDARD_STREAM = Path("-")
CLEANED, MASK = ".unshaded", ".mask"


@dataclass(frozen=True)
class Job:
    """One output. It has several sources only when photos are bound into a PDF.

    Attributes:
        format: What to write, or None for the source's own format.
        problem: Why the job cannot be done, if planning has already shown that.
    """

    sources: tuple[Path, ...]
    target: Path
    format: Format | None = None
    problem: str = ""


@dataclass(frozen=True)
class Found:
    path: Path
    relative: Path  # its place in an output folder
    problem: str = ""


def _identity(path: Path) -> object:
    """Return what stays equal across links to one file and other spellings of its name."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _natural_order(name: str) -> list[str]:
    """Sort page2 before page10."""
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())
    ] + [name]


def _is_output(path: Path) -> bool:
    return path.stem.endswith(CLEANED) or path.name.endswith((f"{MASK}.png", f"{MASK}.tiff"))


def _walk(folder: Path, relative: Path, output: object) -> Iterator[Found]:
    try:
        entries = sorted(folder.iterdir(), key=lambda path: _natural_order(path.name))
    except OSError as error:
        yield Found(folder, relative, f"cannot list the folder: {error.strerror}")
        return
    for path in entries:
        if path.name.startswith(".") or _identity(path) == output:
            continue
        if os.path.isdir(path):
            if not path.is_symlink():
                yield from _walk(path, relative / path.name, output)
        elif named_format(path) and not _is_output(path):
            yield Found(path, relative / path.name)


def _find(inputs: Sequence[Path], output: Path | None) -> list[Found]:
    found: list[Found] = []
    output_identity = output and _identity(output)
    # A second run of `unshade *.jpg` is handed the first run's outputs as well.
    own = {
        path.with_name(path.stem + mark) for path in inputs if path.name for mark in (CLEANED, MASK)
    }
    for path in inputs:
        if os.path.isdir(path):
            if len(inputs) > 1 and _identity(path) == output_identity:
                continue
            prefix = Path(path.resolve().name if len(inputs) > 1 else "")
            inside = list(_walk(path, prefix, output_identity))
            found += inside or [Found(path, prefix, "the folder holds no images or PDFs")]
        elif path.with_suffix("") not in own:
            found.append(Found(path, Path(path.name)))
    return found


def find_inputs(inputs: Sequence[Path]) -> list[Found]:
    """Return each file that is named, and the images and PDFs in each folder, in that order."""
    return [found for path in inputs for found in _find([path], None)]


def _default_suffix(path: Path, mask: bool) -> str:
    format = named_format(path)
    if mask:
        return ".tiff" if format is TIFF else ".png"
    if format is not HEIC:
        return path.suffix
    try:
        return own_format(EncodedImage(path.read_bytes())).suffixes[0]
    except (OSError, UnshadeError):
        return ".jpg"  # the job itself will say what is wrong


def _batch_job(found: Found, folder: Path | None, suffix: str | None, mask: bool) -> Job:
    if found.problem:
        return Job((found.path,), found.path, problem=found.problem)
    ending = suffix or _default_suffix(found.path, mask)
    if folder:
        target = folder / found.relative.with_suffix(ending)
    else:
        target = found.path.with_name(found.path.stem + (MASK if mask else CLEANED) + ending)
    converted = suffix or mask or ending != found.path.suffix
    return Job((found.path,), target, WRITABLE[ending] if converted else None)


def _named_format(output: Path, suffix: str | None) -> Format | None:
    named = WRITABLE.get(output.suffix.lower())
    if suffix and named not in (None, WRITABLE[suffix]):
        raise UnshadeError(f"{output}: its extension is not that of --format {suffix[1:]}")
    if not (suffix or named) and output != STANDARD_STREAM:
        raise UnshadeError(f"{output}: cannot write that format; use .jpg, .png, .tiff or .pdf")
    return WRITABLE[suffix] if suffix else named


def _refuse_clashes(jobs: list[Job]) -> list[Job]:
    def name(job: Job) -> str:
        # Names that differ only in case or accents' encoding are one file on macOS and Windows.
        return unicodedata.normalize("NFC", os.path.realpath(job.target)).casefold()

    inputs = {_identity(path) for job in jobs for path in job.sources if path != STANDARD_STREAM}
    sharing: dict[str, dict[object, Job]] = defaultdict(dict)
    for job in jobs:
        # A file given twice is one job.
        sharing[name(job)].setdefault(_identity(job.sources[0]), job)
    checked = []
    for rivals in sharing.values():
        for job in rivals.values():
            problem = ""
            if _identity(job.target) in inputs:
                problem = f"the output {job.target} is an input, and inputs are never written to"
            elif len(rivals) > 1:
                other = next(rival for rival in rivals.values() if rival is not job).sources[0]
                problem = f"{other} would be written to {job.target} too: rename one of them"
            checked.append(replace(job, problem=job.problem or problem))
    return checked


def _means_folder(output: str, batch: bool) -> bool:
    if output == "-":
        return False
    names_a_file = named_format(Path(output)) if batch else Path(output).suffix
    return output.endswith(("/", os.sep)) or os.path.isdir(output) or not names_a_file


def is_batch(inputs: Sequence[Path]) -> bool:
    return len(inputs) > 1 or os.path.isdir(inputs[0])


def plan(inputs: Sequence[Path], output: str | None, suffix: str | None, mask: bool) -> list[Job]:
    """Return the jobs of a run.

    Args:
        inputs: Files and folders, or `-` alone.
        output: A file, a folder, `-`, or None for beside each input. As typed, since a trailing
            slash marks a folder.
        suffix: The extension of the format to convert to.
        mask: Whether the outputs are shadow masks.

    Raises:
        UnshadeError: The arguments contradict each other.
    """
    piped = STANDARD_STREAM in inputs
    target = Path(output) if output else STANDARD_STREAM if piped else None
    found, batch = _find(inputs, target), is_batch(inputs)
    if not found:
        raise UnshadeError("the only input is the output folder")
    to_folder = target is None or _means_folder(output or "-", batch)
    if piped and (batch or to_folder):
        raise UnshadeError("- (standard input) must be the only input, and cannot go to a folder")
    if target is None or to_folder:
        return _refuse_clashes([_batch_job(file, target, suffix, mask) for file in found])
    format = _named_format(target, suffix)
    if batch and (mask or format is not PDF):
        raise UnshadeError(
            f"{target}: several inputs need a folder" + ("" if mask else " or a .pdf")
        )
    if unusable := next((file for file in found if file.problem), None):
        return [Job((unusable.path,), target, problem=unusable.problem)]
    return _refuse_clashes([Job(tuple(file.path for file in found), target, format)])
