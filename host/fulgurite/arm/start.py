"""The guest's program. Its clock counts instructions, so the tax measures those unchanged."""

import ctypes
import functools
import mmap
import runpy
import time
from pathlib import Path

if __name__ == "__main__":
    with Path("instructions").open("r+b") as file:
        count = ctypes.c_uint64.from_buffer(mmap.mmap(file.fileno(), 0))
    time.perf_counter = functools.partial(getattr, count, "value")  # before anything imports it
    runpy.run_module("fulgurite.arm.guest", run_name="__main__")
