"""What can be wrong with a PDF, whichever library opens it."""

import os
from typing import BinaryIO

from unshade.errors import UnshadeError


def check_whole(file: BinaryIO) -> None:
    """Refuse a file that is cut short, which readers mend by dropping the missing pages."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - 65536))
    tail = file.read()
    if b"%%EOF" not in tail or b"endobj" in tail.rpartition(b"%%EOF")[2]:
        raise UnshadeError("the PDF is cut short")


def password_error(password: str) -> UnshadeError:
    return UnshadeError("the password is wrong" if password else "it is encrypted: pass --password")
