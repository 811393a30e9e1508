"""C programs that use each coupling, the timer, DDR and the engines, and each way to end."""

import functools
import hashlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from cryptography.hazmat.primitives.ciphers import modes
from numpy.typing import NDArray

from ...drivers.riscv import EXAMPLES, CycleLimitError, Program, RiscvDriver, TrapError
from ...errors import SimulationError
from ...overlay import Overlay
from .. import oracles
from ..answer import Answer
from ..checks import Checks
from ..dice import Dice
from ..expect import expect_stop

COUPLINGS = ("FG_SOFTWARE", "FG_MMIO", "FG_CFU", "FG_DMA")
_KNOWN_ANSWER = f"""
#include <fulgurite/aes.h>
#include <stdio.h>

int main(void) {{
  const fg_coupling couplings[] = {{{", ".join(COUPLINGS)}}};
  const fg_coupling coupling = couplings[*(uint8_t*)fg_argument(0).data];
  const fg_buffer key = fg_argument(1), text = fg_argument(2);
  fg_aes aes;
  if (fg_aes_init(&aes, key.data, key.bytes, coupling) || aes.coupling != coupling) return 1;
  if (fg_aes_encrypt(&aes, text.data, text.data, text.bytes)) return 2;
  printf("%u bytes", (unsigned)text.bytes);
  return 0;
}}
"""


def answers(overlay: Overlay) -> Iterator[Answer]:
    rng, program = np.random.default_rng(0), overlay.cpu.compile(text=_KNOWN_ANSWER)
    parameters = overlay.parameters
    bits = parameters["core_aes_key_bits"]
    wired = parameters["core_couplings"] if parameters["core_aes_stages"] else 0
    key, data = rng.bytes(bits // 8), rng.bytes(256)

    def encrypt(coupling: int) -> bytes:
        arrays = [np.array(list(part), np.uint8) for part in ([coupling], key, data)]
        run = overlay.cpu.run(program, *arrays)
        return f"{run.exit_code}, {run.stdout}: ".encode() + arrays[-1].tobytes()

    expected = b"0, 256 bytes: " + oracles.aes_encrypt(key, modes.ECB(), data)
    for index, name in enumerate(COUPLINGS):
        if index == 0 or wired >> (index - 1) & 1:
            yield Answer(f"AES-{bits} from C, by {name}", partial(encrypt, index), expected)


PIPELINE_ENGINES = {"aes", "conv", "keccak", "ntt"}
PIPELINE_PRIME = 0xFFFFFFFFFFFC001
_TOUR_BYTES = 304
_ENDINGS = """
#include <fulgurite/core.h>
int main(void) {
  volatile int* nowhere = (int*)16;
  volatile char* way = fg_argument(0).data;
  if (*way == 0) return *nowhere;
  if (*way == 1) *nowhere = 0;
  if (*way == 2) ((void (*)(void))nowhere)();
  if (*way == 3) __builtin_trap();
  if (*way == 4) way[64] = 0;
  for (;;) way[1] += 1;
}
"""
_SHOUT = """
#include <fulgurite/core.h>
#include <stdio.h>
#include <stdlib.h>
static fg_frame* shout(fg_frame* frame) {
  const int byte = fg_console_read();
  if (byte == '.') exit(fg_console_read());
  if (byte >= 0) putchar(byte ^ ' ');
  return frame;
}
int main(void) {
  fg_on_timer(shout);
  fg_console_interrupts(1);
  for (;;) __asm__ volatile("wfi");
}
"""


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise SimulationError(f"the core's {what} came out wrong")


def tour(overlay: Overlay, rng: np.random.Generator) -> None:
    key, message = rng.bytes(32), rng.bytes(_TOUR_BYTES)
    aes = bytes(5 * _TOUR_BYTES + 4 * 48)
    if overlay.parameters["core_aes_stages"]:
        aes = b"".join(oracles.aes_encrypt(key[:n], modes.ECB(), message) for n in (16, 24, 32))
        aes += 3 * message[:48] + oracles.aes_encrypt(key[:16], modes.CTR(message[:16]), message)
        aes += oracles.aes_encrypt(key, modes.XTS(message[:16]), message) + message[:48]
    digest = hashlib.sha3_256(message).digest() if overlay.parameters["core_keccak"] else bytes(32)
    expected = 3 * (aes + digest) + message
    results = bytearray(len(expected))
    run = overlay.cpu.run(EXAMPLES / "tour.c", key + message, results)
    _require(run.exit_code == 0 and results == expected, "tour")


def pipeline(
    overlay: Overlay, key: bytes, image: NDArray[Any], weights: NDArray[Any]
) -> tuple[str, bytes, NDArray[np.uint64]]:
    """Runs examples/pipeline.c on an image (4, 32, 32). Gives its output, digest and transform."""
    rows = np.ascontiguousarray(image.transpose(1, 2, 0), "<i2")
    stored = oracles.xts_encrypt(key, rows.tobytes(), 0, rows[0].nbytes)
    digest, transform = bytearray(32), np.zeros(1024, np.uint64)
    halves = key[: len(key) // 2], key[len(key) // 2 :]
    arrays = stored, weights.astype("<i2"), digest, transform
    run = overlay.cpu.run(EXAMPLES / "pipeline.c", *arrays, keys=halves)
    _require(run.exit_code == 0, "command list")
    return run.stdout, bytes(digest), transform


def _check_pipeline(overlay: Overlay, rng: np.random.Generator) -> None:
    image = rng.integers(256, size=(4, 32, 32), dtype=np.int16)
    weights = rng.integers(-4, 5, (4, 4, 3, 3))
    _, digest, transform = pipeline(overlay, rng.bytes(32), image, weights)
    filtered = oracles.conv2d(image, weights, shift=4, padding=1, relu=True)
    pixels = np.ascontiguousarray(filtered.transpose(1, 2, 0), "<i2").view("<u8").ravel()
    _require(digest == hashlib.sha3_256(pixels.tobytes()).digest(), "digest")
    expected = overlay.ntt.forward(pixels % (1 << 60) % PIPELINE_PRIME, PIPELINE_PRIME)
    _require(np.array_equal(transform, expected), "transform")


def _end_badly(overlay: Overlay, ways: range) -> None:
    program = overlay.cpu.compile(text=_ENDINGS)
    for way in ways:
        try:
            overlay.cpu.run(program, bytearray([way, 0]), max_cycles=2000)
        except (CycleLimitError, TrapError) as error:
            _require(isinstance(error, CycleLimitError) == (way == 5), "ending")
        else:
            _require(False, "ending")

    # While it is loaded, at four to eight clocks a word, and then in its endless loop.
    _, words = program.image(overlay.parameters["core_memory_kib"] << 10)
    for after in (len(words) // 2, 2 * len(words) + 2000):
        overlay.device.schedule("reset", after)
        expect_stop("a program", lambda: overlay.cpu.run(program, bytearray([5, 0])), "reset")


def _converse(overlay: Overlay) -> None:
    with overlay.cpu.start(overlay.cpu.compile(text=_SHOUT), max_cycles=100_000) as process:
        process.write(b"fulgurite.")
        run = process.wait()
    _require((run.stdout, run.exit_code) == ("FULGURITE", -1), "console")


def exercise(overlay: Overlay, rng: np.random.Generator, full: bool) -> None:
    _end_badly(overlay, range(6) if full else range(3, 4))
    if full:
        _converse(overlay)
    if full and PIPELINE_ENGINES.issubset(overlay.engines):
        _check_pipeline(overlay, rng)
    else:
        tour(overlay, rng)


_PROGRAM = """
#include <fulgurite/aes.h>
#include <fulgurite/keccak.h>
#include <string.h>

static uint8_t in[400], out[400];

int main(void) {{
  const uint8_t* choices = fg_argument(0).data;
  const fg_coupling coupling = (fg_coupling[]){{{couplings}}}[choices[0]];
  const fg_buffer key = fg_argument(1), text = fg_argument(2), result = fg_argument(3);
  uint8_t *from = memcpy(in + choices[1], text.data, text.bytes), *to = out + choices[2];
  {work}
  memcpy(result.data, to, result.bytes);
  return failed;
}}
"""
_AES = """fg_aes aes;
  const int failed = fg_aes_init(&aes, key.data, key.bytes, coupling) ||
                     (choices[3] ? fg_aes_decrypt : fg_aes_encrypt)(&aes, from, to, text.bytes);"""
# The nonce, whose length is the last choice, and the associated data both start the text.
_GCM = """fg_gcm gcm;
  const fg_gcm_header header = {from, choices[3], from, text.bytes / 2};
  const int failed = fg_gcm_init(&gcm, key.data, key.bytes, coupling) ||
                     fg_gcm_encrypt(&gcm, &header, from, to, text.bytes, to + text.bytes) ||
                     fg_gcm_decrypt(&gcm, &header, to, to, text.bytes, to + text.bytes);"""
_SHA3 = "const int failed = fg_sha3(from, text.bytes, to, 8 * result.bytes, coupling);"


@functools.lru_cache(3)
def _compiled(cpu: RiscvDriver, work: str) -> Program:
    return cpu.compile(text=_PROGRAM.format(couplings=", ".join(COUPLINGS), work=work))


def _answer(
    overlay: Overlay, dice: Dice, work: str, key: bytes, text: bytes, expected: bytes, way: int = 0
) -> Answer:
    coupling = dice.number(0, len(COUPLINGS) - 1)
    choices = bytes([coupling, *(dice.pick((0, 0, 1, 2, 3, 4)) for _ in range(2)), way])
    program = _compiled(overlay.cpu, work)

    def run() -> bytes:
        result = np.zeros(len(expected), np.uint8)
        ended = overlay.cpu.run(program, choices, key, text, result, shared_bytes=0)
        return f"{ended.exit_code}: ".encode() + result.tobytes()

    return Answer(f"{len(text)} bytes by {COUPLINGS[coupling]}", run, b"0: " + expected)


def aes(overlay: Overlay, dice: Dice) -> Answer:
    key = dice.secret_bytes(dice.pick((16, 24, 32)))
    plain = dice.secret_bytes(16 * dice.size(1, 24 if overlay.parameters["core_aes_stages"] else 2))
    encrypted = oracles.aes_encrypt(key, modes.ECB(), plain)
    if dice.flip():
        return _answer(overlay, dice, _AES, key, encrypted, plain, way=1)
    return _answer(overlay, dice, _AES, key, plain, encrypted)


def gcm(overlay: Overlay, dice: Dice) -> Answer:
    """There and back, so the result is the plaintext and its tag."""
    key, nonce_bytes = dice.secret_bytes(dice.pick((16, 24, 32))), dice.pick((12, 8, 17))
    plain = dice.secret_bytes(dice.size(17, 300 if overlay.parameters["core_aes_stages"] else 32))
    tag = oracles.gcm_encrypt(key, plain[:nonce_bytes], plain, plain[: len(plain) // 2])[-16:]
    return _answer(overlay, dice, _GCM, key, plain, plain + tag, way=nonce_bytes)


def sha3(overlay: Overlay, dice: Dice) -> Answer:
    text = dice.secret_bytes(dice.size(0, 380 if overlay.parameters["core_keccak"] else 70))
    digest = hashlib.new(f"sha3_{dice.pick((224, 256, 384, 512))}", text).digest()
    return _answer(overlay, dice, _SHA3, b"", text, digest)


CHECKS = Checks(answers=answers, exercise=exercise, trials=(aes, aes, gcm, sha3), weight=0.5)
