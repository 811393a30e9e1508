"""What every reader of a user's files needs: a bound on the bytes, and a check of the form."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_CHUNK_BYTES = 1 << 20


def check_size(path: Path, size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise ValueError(f"{path} is too large: it has more than {most_bytes:,} bytes")


def read_whole(path: Path, most_bytes: int) -> bytes:
    """A file is refused unread. A pipe or a device has no size, so it is read up to the limit."""
    check_size(path, path.stat().st_size, most_bytes)
    if path.is_file():
        return path.read_bytes()
    with path.open("rb") as file, io.BytesIO() as content:
        while content.write(file.read(_CHUNK_BYTES)):
            check_size(path, content.tell(), most_bytes)
        return content.getvalue()


def read_text(path: Path, most_bytes: int) -> str:
    """With or without a byte order mark, and with any system's line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_whole(path, most_bytes)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not text in UTF-8: save it as that") from None


def in_chunks(file: Any, size: int, behind: int = 0) -> Iterator[tuple[memoryview, bool]]:
    """Chunks of `size` with at least `behind` bytes after them, then the rest, marked as the last.

    Each is valid only until the next is drawn.
    """
    buffer, filled = memoryview(bytearray(size + behind)), 0
    while True:
        while filled < len(buffer) and (count := file.readinto(buffer[filled:])):
            filled += count
        if filled < len(buffer):
            yield buffer[:filled], True
            return
        yield buffer[:size], False
        buffer[:behind], filled = buffer[size:], behind


def has_form(value: Any, form: Any) -> bool:
    """A form is a type, `[form]` for a list, `{str: form}` for a table, or fields' forms by name.

    Fields that it does not name may be there too.
    """
    if isinstance(form, list):
        return isinstance(value, list) and all(has_form(item, *form) for item in value)
    if not isinstance(form, dict):
        return isinstance(value, form)
    if not isinstance(value, dict):
        return False
    if str in form:
        return all(has_form(item, form[str]) for item in value.values())
    return all(name in value and has_form(value[name], each) for name, each in form.items())
