"""Any file as a store: AES-XTS on the overlay under keys of the file's own, in bounded memory."""

import hmac
import secrets
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import BinaryIO

from cryptography.hazmat.primitives import hashes, padding
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from .._util.reading import in_chunks
from ..drivers.aes import AesDriver
from ..drivers.aes.sectors import BLOCK_BYTES, CONSECUTIVE
from ..errors import InvalidTag
from . import storage

KIND = "file"
SECTOR_BYTES = 4096
CHUNK_SECTORS = 512

_SALT_BYTES = 32
_CHECK_BYTES = 16
_PADDING = padding.PKCS7(8 * BLOCK_BYTES)  # XTS takes nothing shorter than a block


def _derived(key: bytes, salt: bytes) -> tuple[bytes, bytes]:
    """The file's key, and a value that shows a wrong key before the file is read."""
    hkdf = HKDF(hashes.SHA256(), len(key) + _CHECK_BYTES, salt, b"fulgurite-store file")
    material = hkdf.derive(key)
    return material[: len(key)], material[len(key) :]


def encrypted(aes: AesDriver, key: bytes, source: BinaryIO) -> Generator[bytes, None, None]:
    """The store of all that `source` holds, in parts."""
    salt = secrets.token_bytes(_SALT_BYTES)
    own_key, check = _derived(key, salt)
    fields = {"salt": salt.hex(), "key_check": check.hex()}
    sectors = aes.xts(own_key).encrypt_stream(
        _padded(source), 0, SECTOR_BYTES, numbering=CONSECUTIVE
    )
    with closing(sectors):
        yield from storage.parts(own_key, KIND, fields, sectors)


def _padded(source: BinaryIO) -> Iterator[bytes | memoryview]:
    padder = _PADDING.padder()
    for chunk, last in in_chunks(source, CHUNK_SECTORS * SECTOR_BYTES):
        yield padder.update(bytes(chunk)) + padder.finalize() if last else chunk


def decrypted(aes: AesDriver, key: bytes, store: storage.Reader) -> Generator[bytes, None, None]:
    """The file, in parts. The tag comes last, so trust none of them until all have come."""
    store.expect(KIND, {"salt": str, "key_check": str})
    with storage.unpacking(store.name):
        salt, expected = (bytes.fromhex(store.header[name]) for name in ("salt", "key_check"))
    own_key, check = _derived(key, salt)
    if not hmac.compare_digest(check, expected):
        raise InvalidTag(f"the key is wrong, or the header of {store.name} was changed")
    chunks, unpadder = store.chunks(own_key, CHUNK_SECTORS * SECTOR_BYTES), _PADDING.unpadder()
    parts = aes.xts(own_key).decrypt_stream(chunks, 0, SECTOR_BYTES, numbering=CONSECUTIVE)
    with storage.unpacking(store.name), closing(parts):
        yield from map(unpadder.update, parts)
        yield unpadder.finalize()
