"""Remove shadows, then recognise the text."""

from unshade.ocr.api import read, read_file
from unshade.ocr.reader import OCR_LOOK, Engine, Reader
from unshade.ocr.reading import Line, Page, Reading

__all__ = ["OCR_LOOK", "Engine", "Line", "Page", "Reader", "Reading", "read", "read_file"]
