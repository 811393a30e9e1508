"""What a camera and its viewer agree on: the parameters, the packing, the primes and the scale."""

import math

from ...drivers.ckks import noise
from ...drivers.ntt.message import LIMIT_BITS
from ...overlay import Overlay

# The sizes of the primes for RISE's smallest degree, its worked example and its largest degree.
PARAMETERS = {1024: (27,), 4096: (30, 30, 30, 19), 16384: (30,) * 14}
PACKINGS = ("pixel", "rise")
_GUARD_BITS = 32  # of scale below a slot's last bit, where the primes have room for them
_MOST_BITS = LIMIT_BITS - 1  # of a scale at which the overlay encodes and decodes
_LEAST_MARGIN = 32  # of a slot's last bit over the noise; under one pixel in 10^15 then fails


class Scheme:
    """Pixels go over the fewest primes that hold a square. RISE's packing takes them all."""

    def __init__(self, overlay: Overlay, packing: str, degree: int, primes: int | None) -> None:
        if packing not in PACKINGS:
            raise ValueError(f"unknown packing {packing!r}; the packings are pixel and rise")
        if degree not in PARAMETERS:
            raise ValueError(f"the degree must be one of {list(PARAMETERS)}, not {degree!r}")
        self.context = overlay.ckks.context(degree, PARAMETERS[degree])
        self.slot_bits = 8 if packing == "pixel" else PARAMETERS[degree][0]
        # For a server to multiply frames, bits must not mix, and it needs a prime for its key.
        self.computable = packing == "pixel" and len(self.context.primes) > 1

        most = len(self.context.parameters.first_primes(primes))
        counts = range(1 if self.computable and primes is None else most, most + 1)
        self.primes = next(filter(self._leaves_room, counts), most)
        self.modulus_bits, self.scale = self._modulus_bits(self.primes), self._scale(self.primes)
        if not self._leaves_room(self.primes):
            raise ValueError(
                f"the {packing} packing cannot come back right at degree {degree}: "
                f"{self.slot_bits} bits a slot leave no room for the noise in a modulus of "
                f"{self.modulus_bits} bits. Take the pixel packing, a larger degree or more primes"
            )

    def _modulus_bits(self, primes: int) -> int:
        return sum(map(int.bit_length, self.context.primes[:primes]))

    def _scale(self, primes: int) -> float:
        """A slot is under 1, and a squared change under 4. Either fits a quarter of the modulus."""
        bits = self._modulus_bits(primes)
        room = (bits - 4) // 2 if self.computable else bits - 3
        return 2.0 ** min(self.slot_bits + _GUARD_BITS, room, _MOST_BITS)

    def _leaves_room(self, primes: int) -> bool:
        level = noise.of_public_key(self.context.degree) * math.sqrt(2 if self.computable else 1)
        return self._scale(primes) / 2.0 ** (self.slot_bits - 1) >= _LEAST_MARGIN * level
