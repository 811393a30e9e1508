"""Plain Python models: FIPS 202's Keccak-p, SP 800-185, the manual's sponge cipher, and ISAP.

A state is an integer whose bit i is bit i of FIPS 202's string. They are for checking results,
and share nothing with the drivers.
"""

from functools import cache, reduce
from operator import xor


def number(data: bytes) -> int:
    return int.from_bytes(data, "little")


@cache
def round_constant(index: int, w: int) -> int:
    register, constant = 1, 0
    for t in range(7 * index + 7):
        if t >= 7 * index and register & 1:
            constant |= 1 << (2 ** (t % 7) - 1)
        register = (register << 1) ^ (0x171 if register & 0x80 else 0)
    return constant % (1 << w)


def permute(state: int, rounds: int, width: int = 400) -> int:
    w = width // 25
    mask, full = (1 << w) - 1, {400: 20, 1600: 24}[width]

    def rotate(lane: int, by: int) -> int:
        return (lane << by % w | lane >> (w - by % w)) & mask

    a = [state >> (w * i) & mask for i in range(25)]
    for index in range(full - rounds, full):
        c = [reduce(xor, a[x::5]) for x in range(5)]
        a = [lane ^ c[(i - 1) % 5] ^ rotate(c[(i + 1) % 5], 1) for i, lane in enumerate(a)]
        x, y, carried = 1, 0, a[1]
        for t in range(24):
            x, y = y, (2 * x + 3 * y) % 5
            carried, a[x + 5 * y] = a[x + 5 * y], rotate(carried, (t + 1) * (t + 2) // 2)
        a = [
            a[y + x] ^ (~a[y + (x + 1) % 5] & a[y + (x + 2) % 5])
            for y in range(0, 25, 5)
            for x in range(5)
        ]
        a[0] ^= round_constant(index, w)
    return sum(lane << (w * i) for i, lane in enumerate(a))


def absorb(state: int, padded: bytes, rate: int, rounds: int, width: int = 400) -> int:
    """Zero bits fill the last block."""
    for start in range(0, 8 * len(padded), rate):
        state = permute(state ^ (number(padded) >> start) % (1 << rate), rounds, width)
    return state


def squeeze(state: int, length: int, rate: int, rounds: int, width: int = 400) -> bytes:
    stream = 0
    for start in range(0, 8 * length, rate):
        stream |= state % (1 << rate) << start
        state = permute(state, rounds, width)
    return (stream % (1 << 8 * length)).to_bytes(length, "little")


def sponge(data: bytes, length: int, width: int, rate: int, rounds: int, suffix: int = 1) -> bytes:
    padded = bytearray(data + bytes([suffix]) + bytes(-(len(data) + 1) % (rate // 8)))
    padded[-1] ^= 0x80
    return squeeze(absorb(0, bytes(padded), rate, rounds, width), length, rate, rounds, width)


def add(left: bytes, right: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


def start(key: bytes, nonce: bytes, domain: int, rate: int, rounds: int) -> int:
    return permute(number(key + nonce + bytes([domain, rate, rounds])), rounds)


def mask(key: bytes, nonce: bytes, length: int, rounds: int) -> bytes:
    """What hides unchecked plaintext, at a rate of 128 bits."""
    state = permute(number(key + nonce + bytes([0, 128, rounds])), 12, 1600)
    return squeeze(state, length, 1280, 12, 1600)


def stream(key: bytes, nonce: bytes, data: bytes, rate: int, rounds: int, domain: int = 3) -> bytes:
    return add(data, squeeze(start(key, nonce, domain, rate, rounds), len(data), rate, rounds))


def aead(key: bytes, nonce: bytes, data: bytes, associated: bytes, rate: int, rounds: int) -> bytes:
    ciphertext = stream(key, nonce, data, rate, rounds, domain=1)
    state = absorb(start(key, nonce, 2, rate, rounds), associated + b"\x01", rate, rounds)
    state = absorb(state ^ 1 << 392, ciphertext + b"\x01", rate, rounds)
    return ciphertext + state.to_bytes(50, "little")[:16]


def isap(key: bytes, nonce: bytes, data: bytes, associated: bytes, variant: str) -> bytes:
    s_h, s_b, s_e, s_k = {"k-128a": (16, 1, 8, 8), "k-128": (20, 12, 12, 12)}[variant]

    def initial_value(domain: int) -> bytes:
        return bytes([domain, 128, 144, 1, s_h, s_b, s_e, s_k])

    def rekey(domain: int, string: bytes) -> bytes:
        state = permute(number(key + initial_value(domain)), s_k)
        for index, bit in enumerate(f"{int.from_bytes(string, 'big'):0128b}"):
            state = permute(state ^ int(bit) << 7, s_k if index == 127 else s_b)
        return state.to_bytes(50, "little")

    state = permute(number(rekey(3, nonce)[:34] + nonce), s_e)
    ciphertext = add(data, squeeze(state, len(data), 144, s_e))

    state = absorb(permute(number(nonce + initial_value(1)), s_h), associated + b"\x80", 144, s_h)
    hashed = absorb(state ^ 1 << 392, ciphertext + b"\x80", 144, s_h).to_bytes(50, "little")
    state = permute(number(rekey(2, hashed[:16])[:16] + hashed[16:]), s_h)
    return ciphertext + state.to_bytes(50, "little")[:16]


def _encoded(value: int, on_the_left: bool = True) -> bytes:
    digits = value.to_bytes(8, "big").lstrip(b"\0") or b"\0"
    return bytes([len(digits), *digits] if on_the_left else [*digits, len(digits)])


def _in_blocks(bits: int, *strings: bytes) -> bytes:
    block = 200 - bits // 4
    text = _encoded(block) + b"".join(_encoded(8 * len(each)) + each for each in strings)
    return text + bytes(-len(text) % block)


def cshake(data: bytes, length: int, bits: int, name: bytes, custom: bytes) -> bytes:
    head, suffix = (_in_blocks(bits, name, custom), 0x04) if name or custom else (b"", 0x1F)
    return sponge(head + data, length, 1600, 1600 - 2 * bits, rounds=24, suffix=suffix)


def kmac(
    key: bytes, data: bytes, length: int, bits: int, custom: bytes, xof: bool = False
) -> bytes:
    ending = _encoded(0 if xof else 8 * length, on_the_left=False)
    return cshake(_in_blocks(bits, key) + data + ending, length, bits, b"KMAC", custom)
