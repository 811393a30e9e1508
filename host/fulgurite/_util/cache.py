"""Build products, kept by a fingerprint of everything that went into them."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from ..errors import BuildError

LOCK_TIMEOUT_S = 2 * 3600


def cache_root() -> Path:
    return Path(os.environ.get("FULGURITE_CACHE") or user_cache_path("fulgurite")).resolve()


def fingerprint(parts: Iterable[str | Path]) -> str:
    """Hashes texts, and the contents of files."""
    digest = hashlib.sha256()
    for part in parts:
        content = part.read_bytes() if isinstance(part, Path) else part.encode()
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:16]


def code_fingerprint(parts: Iterable[str | Path]) -> str:
    """Of C++ or Verilog. Comments and layout do not count."""
    texts = (
        part.read_text("utf-8", "replace") if isinstance(part, Path) else part for part in parts
    )
    bare = (re.sub(r"//[^\n]*|/\*.*?\*/", " ", text, flags=re.DOTALL) for text in texts)
    return fingerprint(" ".join(re.findall(r"\w+|\S", text)) for text in bare)


def cached(kind: str, key: str, build: Callable[[Path], object]) -> Path:
    """Returns the folder that `build` fills, once for each key, however many processes ask.

    A failed build keeps its folder, logs included, until the next attempt.
    """
    folder = cache_root() / kind / key
    complete = folder / ".complete"
    if complete.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(f"{folder}.lock", timeout=LOCK_TIMEOUT_S):
            if not complete.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                complete.touch()
    except Timeout as error:
        raise BuildError(f"another process is still building {folder}") from error
    return folder
