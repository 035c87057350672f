"""Text as people save it: UTF-8, with or without a byte order mark."""

from codecs import BOM_UTF8
from pathlib import Path

from quests_store.files import bounded

_ENCODING = "utf-8-sig"


def decode_text(content: bytes, errors: str = "strict") -> str:
    return content.decode(_ENCODING, errors)


def read_text(path: Path) -> str:
    """Every kind of line end reads as a newline. A file over the size limit is refused."""
    return bounded(path).read_text(_ENCODING)


def without_bom(text: str) -> str:
    """For text that a caller of the library has decoded."""
    return text.removeprefix("\ufeff")


def encode_like(original: bytes, text: str) -> bytes:
    """New content for a file, which keeps its byte order mark if it had one."""
    return text.encode(_ENCODING if original.startswith(BOM_UTF8) else "utf-8")
