"""The errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class UnshadeError(ValueError):
    """An input, option or output that cannot be used. The message is one line, with the cause."""


class LimitError(UnshadeError):
    """An input that is sound, but larger than a stated limit."""


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say which file or page, if any is named, an error is about."""
    try:
        yield
    except UnshadeError as error:
        raise type(error)(f"{place}: {error}" if place else str(error)) from error
