"""`scripts/test --arm`: what a PYNQ-Z2 runs, on its kind of processor. Arguments go to pytest.

There NumPy's default integer and its indices have 32 bits, and so has the simulator's size_t.
"""

import os
import subprocess
import sys

import pytest

from fulgurite import FulguriteError
from fulgurite.arm.system import arm_python


def main(arguments: list[str]) -> int:
    try:
        python = arm_python()
    except FulguriteError as error:
        sys.exit(f"fulgurite: {error}")
    environment = os.environ | {"FULGURITE_BOARD_PYTHON": str(python)}
    runs: list[list[str]] = [
        [str(python), "tests/arm/drivers.py"],
        [sys.executable, "-m", "pytest", "tests/arm/test_exchange.py"],
    ]
    endings = {subprocess.call([*run, *arguments], env=environment) for run in runs}
    # With -k, one of the two may have nothing to run.
    return int(endings - {pytest.ExitCode.NO_TESTS_COLLECTED} != {pytest.ExitCode.OK})


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
