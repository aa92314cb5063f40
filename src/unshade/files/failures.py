"""Put any failure on one file into words, so that it need not cost the other files."""

from unshade.errors import UnshadeError


def cause_of(error: Exception) -> str:
    match error:
        case UnshadeError():
            return str(error)
        case OSError():
            return error.strerror or str(error)
        case MemoryError():
            return "out of memory: try fewer --jobs"
    return f"unexpected {error!r}"
