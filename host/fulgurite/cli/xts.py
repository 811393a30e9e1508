"""`fulgurite xts`: a file through AES-XTS on the `crypto` overlay."""

from argparse import ArgumentParser, Namespace
from collections.abc import Generator, Iterator
from contextlib import closing
from io import BufferedReader
from pathlib import Path

from . import options, overwriting

HELP = "Encrypt a file with AES-XTS and a tag, or check the tag and decrypt it."

_RAW_SECTOR_BYTES = 512
_Parts = Generator[bytes, None, None]  # closing it wipes the key


def _input_path(name: str) -> Path:
    return Path("/dev/stdin" if name == "-" else name)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("direction", choices=("encrypt", "decrypt"))
    parser.add_argument("input", type=_input_path, metavar="IN", help="- is standard input")
    parser.add_argument("output", type=Path, metavar="OUT", help="written whole or not at all")
    options.add_key_file(parser)
    overwriting.add_force(parser)
    raw = parser.add_argument_group("bare sectors")
    raw.add_argument(
        "--raw",
        action="store_true",
        help="no header or tag, as dm-crypt's aes-xts-plain64: a wrong key gives noise",
    )
    raw.add_argument(
        "--sector-size", type=int, metavar="BYTES", help=f"default: {_RAW_SECTOR_BYTES}"
    )
    raw.add_argument(
        "--first-sector", type=int, metavar="N", help="in sectors of that size; default: 0"
    )
    raw.add_argument(
        "--numbering",
        type=str.lower,
        choices=("dm-crypt", "consecutive"),
        help="the tweak counts 512 bytes, as in LUKS2, or sectors; "
        "needed for sectors of 1024, 2048 or 4096 bytes",
    )
    raw.add_argument(
        "--offset",
        type=int,
        metavar="BYTES",
        help="where the first sector lies in the image, which is IN to decrypt and OUT to encrypt; "
        "the rest of OUT is kept",
    )
    options.add_device(parser)


def _check_numbering(arguments: Namespace, first: int, size: int) -> None:
    from ..drivers.aes.sectors import NumberingError, Sectors, tweak_step

    try:
        tweak_step(size, arguments.numbering)
    except NumberingError as error:
        raise ValueError(f"give --numbering: {error}") from None
    if arguments.input.is_file():  # refuses now what would fail at the file's end
        skipped = (arguments.offset or 0) if arguments.direction == "decrypt" else 0
        Sectors(arguments.input.stat().st_size - skipped, first, size, arguments.numbering)


def _check_against_header(arguments: Namespace, size: int) -> None:
    """Options that a LUKS header contradicts would give noise, or write over its key slots."""
    from ..applications.luks import data_segment

    image = arguments.input if arguments.direction == "decrypt" else arguments.output
    if not (image.is_file() or image.is_block_device()):
        return
    with image.open("rb") as file:
        segment = data_segment(file)
    if segment is None:
        return
    offset, first = arguments.offset or 0, arguments.first_sector or 0
    numbered = size == _RAW_SECTOR_BYTES or arguments.numbering == "dm-crypt"
    if (offset - first * size, size) != segment or not numbered:
        raise ValueError(
            f"{image} starts with a LUKS header, by which its sector 0 needs --offset "
            f"{segment.offset} --sector-size {segment.sector_size} --numbering dm-crypt. "
            "For a later sector, move --offset on and give --first-sector"
        )


def _find_sectors(arguments: Namespace, source: BufferedReader) -> None:
    from ..applications import luks
    from ..applications.storage import MAGIC
    from ..applications.xts_files import skip

    offset, image = arguments.offset, arguments.output
    if offset is not None and offset < 0:
        raise ValueError(f"--offset must not be negative, as {offset} is")
    if arguments.direction == "encrypt":
        if offset is not None and not (image.is_file() and image.stat().st_size >= offset):
            raise ValueError(
                f"--offset writes into an image, so {image} must exist and have at least "
                f"{offset:,} bytes"
            )
    elif source.peek().startswith(MAGIC):
        raise ValueError(f"{arguments.input} has a header and a tag: leave out --raw")
    elif offset is not None:
        skip(source, offset)
    elif source.peek().startswith(luks.MAGIC):
        raise ValueError(
            f"{arguments.input} starts with a LUKS header: give its volume key, and the --offset "
            "and --sector-size that `cryptsetup luksDump` shows, both in bytes"
        )


def _raw(arguments: Namespace, key: bytes, source: BufferedReader) -> _Parts:
    from ..applications.xts_files import whole_sectors, within
    from ..drivers.aes.sectors import checked_sector, checked_sector_size

    size = _RAW_SECTOR_BYTES if arguments.sector_size is None else arguments.sector_size
    first, size = checked_sector(arguments.first_sector or 0), checked_sector_size(size)
    _check_against_header(arguments, size)
    _find_sectors(arguments, source)
    _check_numbering(arguments, first, size)
    cipher = options.load_overlay("crypto", arguments, "aes").aes.xts(key)
    chunks = whole_sectors(source, size)
    if arguments.direction == "decrypt":
        return cipher.decrypt_stream(chunks, first, size, numbering=arguments.numbering)
    parts = cipher.encrypt_stream(chunks, first, size, numbering=arguments.numbering)
    return parts if arguments.offset is None else within(arguments.output, arguments.offset, parts)


def _stored(arguments: Namespace, key: bytes, source: BufferedReader) -> _Parts:
    from ..applications import files, storage

    placing = arguments.sector_size, arguments.first_sector, arguments.numbering, arguments.offset
    if set(placing) != {None}:
        raise ValueError(
            "--sector-size, --first-sector, --numbering and --offset are for bare sectors, "
            "so they need --raw"
        )
    if arguments.direction == "encrypt":
        return files.encrypted(options.load_overlay("crypto", arguments, "aes").aes, key, source)
    try:
        store = storage.Reader(source, arguments.input)
    except storage.NoHeaderError:
        raise ValueError(
            f"{arguments.input} has no header, so it is damaged or not encrypted, or holds bare "
            "sectors. For those, as in a disk image or a file of an earlier release, give --raw"
        ) from None
    if store.kind != files.KIND:
        raise ValueError(f"{store.name} is of the kind {store.kind!r}: use `fulgurite decrypt`")
    return files.decrypted(options.load_overlay("crypto", arguments, "aes").aes, key, store)


def _with_progress(parts: Iterator[bytes], arguments: Namespace) -> _Parts:
    from tqdm import tqdm

    size = arguments.input.stat().st_size if arguments.input.is_file() else None
    with tqdm(desc=arguments.direction, total=size, unit="B", unit_scale=True) as progress:
        for part in parts:
            yield part
            progress.update(len(part))
        progress.total = progress.n  # header and tag set the two sizes apart


def run(arguments: Namespace) -> int:
    from ..applications.xts_files import read_key, read_key_to_encrypt

    read = read_key_to_encrypt if arguments.direction == "encrypt" else read_key
    key = read(arguments.key_file)
    output = overwriting.claim(arguments.output, arguments, [arguments.input])
    with arguments.input.open("rb") as source:
        parts = (_raw if arguments.raw else _stored)(arguments, key, source)
        with closing(parts), closing(_with_progress(parts, arguments)) as shown:
            output.write(shown)
    return 0
