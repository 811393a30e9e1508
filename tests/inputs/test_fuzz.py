"""A short seeded run of each fuzzer."""

import pytest

from .caps import GIB, capped
from .fuzz import seeded_run
from .readers import READERS, lower_limits

RUNS = 200


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_damage_is_refused_with_its_cause(name, tmp_path, effort):
    def run():
        lower_limits()
        return seeded_run(READERS[name], tmp_path, RUNS * effort)

    assert {kind: said for kind, (said, _) in capped(run, GIB, 60 * effort).items()} == {}
