"""Software for the jobs whose rivals have no Python package for 32-bit Arm.

The host builds each once. The guest gives it the operands of the overlay's own call.
"""

import ctypes
import math
import os
from collections.abc import Callable
from ctypes import byref, c_double, c_float, c_void_p
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._util import tools
from .._util.cache import cached, fingerprint
from ..errors import BuildError, MissingToolError
from ..tax.rivalry import require_agreement
from . import system

_TIMEOUT_S = 1800
_XNNPACK = {
    "libcpuinfo0": "libcpuinfo.so.0",
    "libpthreadpool0": "libpthreadpool.so.0",
    "libxnnpack0": "libXNNPACK.so.0",
}
_SEAL_OMITS = "BUILD_DEPS", "USE_MSGSL", "USE_ZLIB", "USE_ZSTD"
_SEAL_CALLS = """\
#include <seal/seal.h>
using namespace seal;

static EncryptionParameters parameters(size_t degree, const uint64_t* primes, size_t count) {
  EncryptionParameters made(scheme_type::ckks);
  made.set_poly_modulus_degree(degree);
  made.set_coeff_modulus({primes, primes + count});
  return made;
}

struct Job {
  SEALContext context;
  std::vector<double> values;
  double scale;
  KeyGenerator keys{context};
  CKKSEncoder encoder{context};
  PublicKey key = [this] { PublicKey made; keys.create_public_key(made); return made; }();
  Encryptor encryptor{context, key};
  Ciphertext ciphertext{};
};

extern "C" Job* prepare(size_t degree, const uint64_t* primes, size_t count, const double* values,
                        double scale) {
  const SEALContext context(parameters(degree, primes, count));
  return new Job{context, {values, values + degree / 2}, scale};
}

extern "C" void encode_and_encrypt(Job* job) {
  Plaintext plain;
  job->encoder.encode(job->values, job->scale, plain);
  job->encryptor.encrypt(plain, job->ciphertext);
}

extern "C" void decrypt(Job* job, double* values) {
  Plaintext plain;
  Decryptor(job->context, job->keys.secret_key()).decrypt(job->ciphertext, plain);
  std::vector<double> decoded;
  job->encoder.decode(plain, decoded);
  std::copy(decoded.begin(), decoded.end(), values);
}
"""


def _pointer(array: Any) -> Any:
    return array.ctypes.data_as(c_void_p)  # which keeps the array alive


def conv_operands(ours: Any) -> tuple[Any, Any, int]:
    """The image, the filters and the shift."""
    x, w = ours.args
    return np.asarray(x), np.asarray(w), ours.keywords["shift"]


def ckks_operands(ours: Any) -> tuple[int, Any, Any, float]:
    """The degree, the primes, the values and the scale."""
    context, (_, values, scale) = ours.func.__self__, ours.args
    return context.degree, np.array(context.primes, np.uint64), values, scale


def _in_xnnpack(folder: Path, ours: Any) -> Callable[[], object]:
    """In float32, with the channels last as XNNPACK wants them. Reordering is not counted."""
    *_, xnn = (ctypes.CDLL(str(next(folder.rglob(name)))) for name in _XNNPACK.values())
    x, w, shift = conv_operands(ours)
    image, filters = (np.moveaxis(a, -3, -1).astype(np.float32, order="C") for a in (x, w))
    (outputs, inputs, side, _), layer = w.shape, c_void_p()
    y = np.empty((*x.shape[1:], outputs), np.float32)
    geometry = *4 * [side // 2], side, side, 1, 1, 1, 1, 1, inputs, outputs, inputs, outputs
    bounds = c_float(-math.inf), c_float(math.inf)
    ends = _pointer(np.pad(image.ravel(), (0, 4))), _pointer(y)  # it reads 16 bytes too far
    if status := (
        xnn.xnn_initialize(None)
        or xnn.xnn_create_convolution2d_nhwc_f32(
            *geometry, _pointer(filters), None, *bounds, 0, byref(layer)
        )
        or xnn.xnn_setup_convolution2d_nhwc_f32(layer, 1, *x.shape[1:], *ends, None)
        or xnn.xnn_run_operator(layer, None)
    ):
        raise BuildError(f"XNNPACK failed with status {status}")
    rounded = np.floor(np.moveaxis(y, -1, 0) / (1 << shift) + 0.5)
    require_agreement(np.array_equal(np.asarray(ours()), rounded), "XNNPACK")
    return lambda: (xnn.xnn_run_operator(layer, None), ends)


def _in_seal(folder: Path, ours: Any) -> Callable[[], object]:
    seal = ctypes.CDLL(str(folder / "calls.so"))
    seal.prepare.restype = c_void_p
    degree, primes, values, scale = ckks_operands(ours)
    given = degree, _pointer(primes), len(primes), _pointer(values), c_double(scale)
    job, decrypted = c_void_p(seal.prepare(*given)), np.empty_like(values)
    seal.encode_and_encrypt(job)
    seal.decrypt(job, _pointer(decrypted))
    if not np.abs(decrypted - values).max() < 0.01:
        raise BuildError("SEAL on Arm does not decrypt what it encrypted")
    return partial(seal.encode_and_encrypt, job)


def _xnnpack() -> Path:
    root = system.arm_root()
    key = fingerprint([root.name, *_XNNPACK])
    return cached("arm-xnnpack", key, lambda folder: system.unpack(root, [*_XNNPACK], folder))


def _build_seal(folder: Path) -> None:
    if not (source := os.environ.get("FULGURITE_SEAL_SOURCE")):
        raise MissingToolError(
            "SEAL has no package for 32-bit Arm. Clone https://github.com/microsoft/SEAL, "
            "and name the folder in FULGURITE_SEAL_SOURCE"
        )
    run = partial(tools.run, log=folder / "log", what="Building SEAL for Arm", timeout_s=_TIMEOUT_S)
    cmake, compiler = tools.CMAKE.require(), system.CROSS_COMPILER.require()
    settings = {
        **{f"SEAL_{option}": "OFF" for option in _SEAL_OMITS},
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_CROSSCOMPILING_EMULATOR": f"{system.QEMU.require()};-L;/usr/arm-linux-gnueabihf",
        "CMAKE_CXX_COMPILER": compiler,
        "CMAKE_CXX_FLAGS": " ".join(system.CORTEX_A9_FLAGS),
    }
    native = Path(source).resolve() / "native" / "src"
    run([cmake, native.parents[1], *(f"-D{name}={value}" for name, value in settings.items())])
    # CMake has made its configuration. As one unit, the C++ compiles several times sooner.
    units = [*sorted(native.glob("seal/*.cpp")), *sorted(native.glob("seal/util/*.cpp"))]
    includes = "".join(f'#include "{unit}"\n' for unit in units)
    (folder / "calls.cpp").write_text(includes + _SEAL_CALLS)
    flags = "-O3", "-DNDEBUG", "-shared", "-fPIC", "-fno-semantic-interposition", "-Wno-psabi"
    sources = ["calls.cpp", "-x", "c", *map(str, native.glob("seal/util/*.c"))]
    headers = f"-I{native}", "-Inative/src"
    run([compiler, *flags, *system.CORTEX_A9_FLAGS, *headers, *sources, "-o", "calls.so"])


def _seal() -> Path:
    return cached("arm-seal", fingerprint([_SEAL_CALLS, *system.CORTEX_A9_FLAGS]), _build_seal)


class StandIn(NamedTuple):
    name: str
    build: Callable[[], Path]
    prepare: Callable[[Path, Any], Callable[[], object]]


STAND_INS = {
    "conv": StandIn("XNNPACK", _xnnpack, _in_xnnpack),
    "ckks": StandIn("SEAL", _seal, _in_seal),
}
