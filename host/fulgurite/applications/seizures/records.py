"""The principal components, stored as the overlay encrypted them."""

import hmac
import json
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from ..._util.reading import has_form
from ...drivers.conv import EncryptedTensor
from .. import storage
from ..storage import FilePath
from .filters import Floats, Record
from .recording import Recording, check_size

KIND = "eeg"
_NUMBER = int | float
_FIELDS = {
    "sample_rate": _NUMBER,
    "channels": [str],
    "basis": [[_NUMBER]],
    "lead": int,
    "records": [{"version": int, "shape": [int], "first_sector": str, "bytes": int}],
}
_SCALE = {"mean": [_NUMBER], "gain": _NUMBER}
_NONCE_BYTES = 12


def save_records(
    path: FilePath,
    key: bytes,
    records: Sequence[Record],
    basis: Floats,
    lead: int,
    channels: Sequence[str],
    sample_rate: float,
) -> None:
    """All that describes the records is about the patient too, so it is encrypted before them."""
    fields = {
        "sample_rate": float(sample_rate),
        "channels": channels,
        "basis": basis.tolist(),
        "lead": lead,
        "records": [
            {
                "version": tensor.version,
                "shape": tensor.shape,
                "first_sector": f"{tensor.first_sector:032x}",
                "bytes": len(tensor.data),
                "mean": mean.tolist(),
                "gain": gain,
            }
            for tensor, mean, gain in records
        ],
    }
    nonce = secrets.token_bytes(_NONCE_BYTES)
    sealed = nonce + _cipher(key).encrypt(nonce, json.dumps(fields).encode(), None)
    parts = [sealed, *(record.tensor.data for record in records)]
    storage.write(path, key, KIND, {"description_bytes": len(sealed)}, parts)


def load_records(path: FilePath, key: bytes) -> Recording:
    """The channels again, as far as the stored components hold them. It needs no overlay."""
    header, content = storage.read(path, key, KIND)
    with storage.unpacking(path):
        if isinstance(size := header.get("description_bytes"), int):
            header, content = _opened(bytes(content[:size]), key), content[size:]
        elif has_form(header, _FIELDS | _SCALE):  # the first release: in the clear, with one scale
            scale = {name: header[name] for name in _SCALE}
            header["records"] = [entry | scale for entry in header["records"]]
        if not (has_form(header, _FIELDS) and has_form(header["records"], [_SCALE])):
            raise ValueError("it lacks a field, or has one of the wrong type")
        return _recording(Path(path).name, header, content, key)


def _cipher(key: bytes) -> AESGCM:
    return AESGCM(hmac.digest(key, b"fulgurite-store description", "sha256"))


def _opened(sealed: bytes, key: bytes) -> Any:
    try:
        return json.loads(_cipher(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None))
    except (InvalidTag, RecursionError):
        raise ValueError("the description is damaged") from None


def _recording(name: str, header: dict[str, Any], sectors: memoryview, key: bytes) -> Recording:
    basis, samples = np.array(header["basis"], float), 0
    parts = []
    for entry in header["records"]:
        mixing, mean = basis.T / float(entry["gain"]), np.array(entry["mean"], float)
        if basis.shape[1:] != mean.shape:
            raise ValueError("`basis` must have a column for each of `mean`")
        record = EncryptedTensor(
            version=entry["version"],
            shape=entry["shape"],
            first_sector=int(entry["first_sector"], 16),
            data=bytes(sectors[: entry["bytes"]]),
        )
        sectors = sectors[entry["bytes"] :]
        components = record.decrypt(key)[:, 0, header["lead"] :]
        samples += components.shape[1]
        check_size(name, len(mean), samples)
        parts.append((mixing @ components + mean[:, None]).astype(np.float32))
    channels = tuple(header["channels"])
    return Recording(np.hstack(parts), channels, header["sample_rate"], name=name)
