"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unshade.errors import UnshadeError


@contextmanager
def blaming_disk(target: Path) -> Iterator[None]:
    """Report a full disk or a read-only folder with the place that could not be written."""
    try:
        yield
    except OSError as error:
        raise UnshadeError(f"cannot write {target}: {error.strerror or error}") from error


def scratch_name(folder: Path) -> Path:
    """Return a new hidden name in a folder. Batches pass over it, and it is safe to delete."""
    return folder / f".unshade-{secrets.token_hex(6)}.part"


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside `target`, and give it that name if the block succeeds."""
    partial = scratch_name(target.parent)
    with blaming_disk(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(exist_ok=False)
        try:
            yield partial
            # A batch trusts any output that exists, so it must outlast a power cut too.
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
