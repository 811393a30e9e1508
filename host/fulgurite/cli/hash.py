"""`fulgurite hash`: files and standard input through SHA-3 on the `crypto` overlay."""

import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from . import options

HELP = "Print the SHA-3 or SHAKE hash of each file, in lines as sha256sum prints them."

_SHA3 = ("sha3-224", "sha3-256", "sha3-384", "sha3-512")
_SHAKE_LENGTHS = {"shake128": 32, "shake256": 64}  # bytes for their full strength
_STANDARD_INPUT = "-"
_READ_BYTES = 4 << 20  # four of the driver's pieces, which it stages while the overlay works
_ESCAPES = {b"\\": b"\\\\", b"\n": b"\\n", b"\r": b"\\r"}


def _spelt(name: str) -> str:
    return name.lower().replace("_", "-").replace("shake-", "shake")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="with none, or for -, standard input"
    )
    parser.add_argument(
        "-a",
        "--algorithm",
        type=_spelt,
        choices=(*_SHA3, *_SHAKE_LENGTHS),
        default="sha3-256",
        help="default: %(default)s",
    )
    parser.add_argument(
        "--length", type=int, metavar="BYTES", help="of a SHAKE's output; default: 32 or 64"
    )
    options.add_device(parser)


def _digest_arguments(algorithm: str, length: int | None) -> tuple[int, ...]:
    from ..drivers.keccak.checks import output_length

    if length is None:
        return () if algorithm in _SHA3 else (_SHAKE_LENGTHS[algorithm],)
    if algorithm in _SHA3:
        raise ValueError(f"--length is for shake128 and shake256; that of {algorithm} is fixed")
    if length < 1:
        raise ValueError(f"--length must be at least 1, not {length}")
    return (output_length(length),)


def _line(digest: str, file: str) -> bytes:
    """A leading backslash says that the name is escaped."""
    escaped = name = os.fsencode(file)
    for character, escape in _ESCAPES.items():
        escaped = escaped.replace(character, escape)
    return b"\\" * (escaped != name) + digest.encode() + b"  " + escaped + b"\n"


def _absorb(hasher: Any, file: str) -> None:
    named = file != _STANDARD_INPUT
    with open(file if named else 0, "rb", buffering=0, closefd=named) as stream:
        # A read that would block raises here, where a file object would pass it off as the end.
        while chunk := os.read(stream.fileno(), _READ_BYTES):
            hasher.update(chunk)


def run(arguments: Namespace) -> int:
    length = _digest_arguments(arguments.algorithm, arguments.length)
    keccak = options.load_overlay("crypto", arguments, "keccak").keccak
    failed = False
    for file in arguments.files or [_STANDARD_INPUT]:
        hasher = keccak.new(arguments.algorithm)
        try:
            _absorb(hasher, file)
        except OSError as error:
            if error.errno is None:  # the overlay's timeout, and not this file's fault
                raise
            print(f"fulgurite hash: {file!r}: {error.strerror}", file=sys.stderr)
            failed = True
        else:
            sys.stdout.buffer.write(_line(hasher.hexdigest(*length), file))
            sys.stdout.buffer.flush()
    return int(failed)
