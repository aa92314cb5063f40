"""Take shadows out of photos of text, and leave the text, colours and pictures as they were."""

from unshade.api import clean_mask, detect, remove
from unshade.cleaning import Detection
from unshade.errors import UnshadeError
from unshade.ocr import Reading, read

__all__ = ["Detection", "Reading", "UnshadeError", "clean_mask", "detect", "read", "remove"]
