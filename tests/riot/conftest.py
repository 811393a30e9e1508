import functools

import pytest

from fulgurite import MissingToolError, riot
from fulgurite.benchmarks import riot as benchmark


def built_or_skipped(build):
    try:
        return build()
    except MissingToolError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def built():
    @functools.cache
    def build(application, **variables):
        return built_or_skipped(lambda: riot.build(application, variables=variables))

    return build


@pytest.fixture(scope="session")
def thread_metric():
    return built_or_skipped(benchmark.build)


@pytest.fixture
def load(overlay):
    """Call it after the build, so that a test which skips compiles no simulator."""
    return lambda: overlay("riscv", core_memory_kib=benchmark.MEMORY_KIB)
