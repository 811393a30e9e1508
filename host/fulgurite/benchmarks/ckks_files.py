"""The size of each file, beside the smallest that SEAL writes of the same thing."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..drivers.ckks import Context
from ..overlay import Overlay
from ..verify.measurement import Measurement

_MOST_RATIO = 1.02
_FILES = 4  # of each kind, since zstd's luck with the residues moves a size by a percent or two
_CASES = ((4096, (30, 30, 30, 19)), (8192, (60, 40, 40, 60)))
_SCALE = 2.0**20


def _ours(context: Context) -> dict[str, Any]:
    secret, public = context.keygen()
    return {
        "parameters": context,
        "secret key": secret,
        "public key": public,
        "relinearisation key": context.relin_keys(secret),
        "rotation key": context.galois_keys(secret, [1]),
        "public-key ciphertext": context.encrypt(public, [1], _SCALE),
        "secret-key ciphertext": context.encrypt(secret, [1], _SCALE),
    }


def _seals(degree: int, sizes: Sequence[int]) -> dict[str, Any]:
    """Seeded wherever SEAL can. TenSEAL's build of it compresses, and seal-python's does not."""
    from tenseal import sealapi

    parameters = sealapi.EncryptionParameters(sealapi.SCHEME_TYPE.CKKS)
    parameters.set_poly_modulus_degree(degree)
    parameters.set_coeff_modulus(sealapi.CoeffModulus.Create(degree, list(sizes)))
    context = sealapi.SEALContext(parameters, True, sealapi.SEC_LEVEL_TYPE.TC128)
    keys, public = sealapi.KeyGenerator(context), sealapi.PublicKey()
    plain, ciphertext = sealapi.Plaintext(), sealapi.Ciphertext()
    keys.create_public_key(public)
    sealapi.CKKSEncoder(context).encode([1.0], _SCALE, plain)
    encryptor = sealapi.Encryptor(context, public, keys.secret_key())
    encryptor.encrypt(plain, ciphertext)
    return {
        "parameters": parameters,
        "secret key": keys.secret_key(),
        # The binding cannot save a seeded public key by that name, but this is the same object.
        "public key": encryptor.encrypt_zero_symmetric(context.key_parms_id()),
        "relinearisation key": keys.create_relin_keys(),
        "rotation key": keys.create_galois_keys([3]),  # the Galois element of one step
        "public-key ciphertext": ciphertext,
        "secret-key ciphertext": encryptor.encrypt_symmetric(plain),
    }


def _saved_size(item: Any) -> int:
    with tempfile.TemporaryDirectory() as folder:
        item.save(str(file := Path(folder, "saved")))
        return file.stat().st_size


def compared(overlay: Overlay, degree: int, sizes: Sequence[int]) -> Iterator[Measurement]:
    context = overlay.ckks.context(degree, sizes)
    ours, seals = Counter[str](), Counter[str]()
    for _ in range(_FILES):
        ours.update({name: len(item.to_seal()) for name, item in _ours(context).items()})
        seals.update({name: _saved_size(item) for name, item in _seals(degree, sizes).items()})
    for name in ours:
        yield Measurement(
            f"{name}, mean of {_FILES} files, N = {degree}, sizes {', '.join(map(str, sizes))}",
            overlay.name,
            overlay.board,
            value=ours[name] // _FILES,
            unit="bytes",
            cycles=0,
            at_most=int(_MOST_RATIO * seals[name] / _FILES),
            peer=f"SEAL {seals[name] // _FILES:,}",
        )


def measure(overlay: Overlay) -> list[Measurement]:
    return [row for case in _CASES for row in compared(overlay, *case)]
