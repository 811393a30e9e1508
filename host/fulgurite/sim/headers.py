"""The C++ headers behind a build."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

from .._util import paths

INCLUDES = ["-I", str(paths.HLS), "-I", str(paths.SIM)]
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](.+?)[">]', re.MULTILINE)


def included_files(headers: Iterable[Path]) -> list[Path]:
    """The headers, and every header of ours that they reach."""
    found: set[Path] = set()
    waiting = list(headers)
    while waiting:
        header = waiting.pop().resolve()
        if header not in found:
            found.add(header)
            for name in _INCLUDE.findall(header.read_text("utf-8-sig", errors="replace")):
                places = (folder / name for folder in (header.parent, paths.HLS, paths.SIM))
                # What is in none of them is the compiler's own, or for the compiler to miss.
                waiting += itertools.islice(filter(Path.is_file, places), 1)
    return sorted(found)
