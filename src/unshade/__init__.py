"""Take shadows out of photos of text, and leave the text, colours and pictures as they were."""

from unshade.api import Detection, detect, remove
from unshade.errors import UnshadeError
from unshade.ocr import Reading, read

__all__ = ["Detection", "Reading", "UnshadeError", "detect", "read", "remove"]
