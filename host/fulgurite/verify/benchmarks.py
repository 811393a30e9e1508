"""What shows how fast an engine is."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from ..design.engine import Engine, resolve
from ..overlay import Overlay
from ..tax.rivalry import Rivalry
from .measurement import Jobs, Measurement


@dataclass(frozen=True)
class Work:
    """A job whose cycles a sweep counts."""

    title: str
    axes: tuple[str, ...]  # a sweep over one of these parameters means this job
    is_right: Callable[[Overlay], bool]  # its last call is the one that counts


@dataclass(frozen=True)
class Footprint:
    """The engine without the platform, at an overlay's size, whose resources the report gives."""

    overlay: str
    work: str  # may name the overlay's parameters and `bus_bytes`, in braces
    name: str = ""  # of the figure, if not the engine's
    self_contained: bool = True  # its jobs need no other engine
    parameters: Mapping[str, int] = field(default_factory=dict)  # in place of the overlay's
    beyond: Mapping[str, int] = field(default_factory=dict)  # counts only the excess over this size
    # Each of these is by board.
    lut_at_most: Mapping[str, int] = field(default_factory=dict)
    dsp_at_most: Mapping[str, int] = field(default_factory=dict)
    peers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Benchmarks:
    """An engine's benchmarks.

    Attributes:
        jobs: Those that the self-test runs, on any overlay and back end.
        measure: Its rows in the library's own report.
        title: Of those rows' table.
        headline: How the `work` of the row for the figures page starts.
        footprints: The sizes at which the report gives its resources.
        works: For `fulgurite sweep --work`.
        rivalries: For `fulgurite tax`, against software.
    """

    jobs: Callable[[Overlay], Jobs] = lambda _: {}
    measure: Callable[[], list[Measurement]] = list
    title: str = ""
    headline: str = ""
    footprints: tuple[Footprint, ...] = ()
    works: Mapping[str, Work] = field(default_factory=dict)
    rivalries: Mapping[str, Rivalry] = field(default_factory=dict)


def benchmarks_of(engine: Engine) -> Benchmarks:
    return resolve(engine.benchmarks) or Benchmarks()


def rivalries_of(engines: Iterable[Engine]) -> dict[str, Rivalry]:
    return {name: job for each in engines for name, job in benchmarks_of(each).rivalries.items()}
