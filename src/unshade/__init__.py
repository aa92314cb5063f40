"""Take shadows out of photos of text, and leave the text, colours and pictures as they were."""

from unshade.api import Detection, detect, remove
from unshade.errors import UnshadeError

__all__ = ["Detection", "UnshadeError", "detect", "remove"]
