"""How many frames a second the overlay, the host and the link each allow."""

from dataclasses import dataclass

from tabulate import tabulate

from ..._util.display import Tabular

# Mid-band 5G. RISE gives its link in frames a second, which these rates reproduce.
LINK_MBPS = (100, 900)
# RISE with 32 butterfly units at 1 GHz, by a frame's pixels and the degree. Its text has no figure
# for the degrees between.
RISE_FRAMES = {(19_200, 1024): 64, (19_200, 16384): 27, (76_800, 1024): 17, (76_800, 16384): 10}


@dataclass(frozen=True, repr=False)
class Rates(Tabular):
    """Of encrypting and sending. Every field but the clock and the degree is for one frame."""

    pixels: int
    degree: int
    clock_mhz: float
    cycles: float
    host_seconds: float
    ciphertexts: int
    sent_bytes: int  # in SEAL's format, compressed
    least_bytes: int  # with only the primes' bits, as RISE counts

    @property
    def overlay(self) -> float:
        return self.clock_mhz * 1e6 / self.cycles

    @property
    def together(self) -> float:
        """In a stream the host and the overlay work at once, so the slower sets the rate."""
        return 1 / max(1 / self.overlay, self.host_seconds)

    @property
    def host_share(self) -> float:
        """Of the time, that for which the host is busy."""
        return self.host_seconds * self.together

    def link(self, mbps: float, *, least: bool = False) -> float:
        return mbps * 1e6 / 8 / (self.least_bytes if least else self.sent_bytes)

    @property
    def rise(self) -> str:
        """RISE's published rate, which is at its own packing."""
        if exact := RISE_FRAMES.get((self.pixels, self.degree)):
            return str(exact)
        ends = sorted(rate for (pixels, _), rate in RISE_FRAMES.items() if pixels == self.pixels)
        return " to ".join(map(str, ends))

    def _table(self, style: str) -> str:
        rows = [
            (f"the overlay at {self.clock_mhz:g} MHz, {self.cycles:,.0f} cycles", self.overlay),
            (f"beside this host, which is busy {self.host_share:.0%} of the time", self.together),
            *((f"{mbps} Mb/s, {self.sent_bytes:,} bytes", self.link(mbps)) for mbps in LINK_MBPS),
        ]
        cells = [(name, f"{rate:,.1f}") for name, rate in rows]
        if self.rise:
            cells.append(("RISE at 1 GHz and its own packing, from its paper", self.rise))
        headers = ("limit", "frames a second")
        return str(tabulate(cells, headers, style, colalign=("left", "right")))
