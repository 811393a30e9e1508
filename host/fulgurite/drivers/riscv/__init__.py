"""`ol.cpu`: compiles C for the soft core, loads it through registers, and runs it."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from ..._util.reading import read_whole
from ..._util.scopes import scope
from ...errors import FulguriteError
from ...layouts.riscv import Region
from ..aes.keys import AesKey
from ..call import Call
from ..checks import integer_within
from ..cost import Run
from ..keys import KEY_SLOTS
from ..runner import Runner
from ..waiting import abort
from . import compiler, endings
from .arguments import Arguments
from .compiler import EXAMPLES, FIRMWARE
from .core import MOST_CYCLES, USUAL_CYCLES, Core
from .errors import CycleLimitError, ProgramRun, TrapError
from .process import Process
from .program import BOOT_BYTES, LARGEST_FILE, MAGIC, Program

__all__ = [
    "EXAMPLES",
    "FIRMWARE",
    "CycleLimitError",
    "Process",
    "Program",
    "ProgramRun",
    "RiscvDriver",
    "TrapError",
]

_Path = str | os.PathLike[str]
_MOST_SHARED_BYTES = 64 << 20


def _file(path: _Path) -> Path:
    if isinstance(path, str) and ("\n" in path or "main(" in path):
        raise ValueError("that is no file's name; for C as a string, use compile(text=...)")
    if not Path(path).is_file():
        raise FileNotFoundError(f"there is no file {path}")
    return Path(path)


class RiscvDriver:
    """Compiles and runs programs on the soft core."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._core = Core(runner.control)
        self._memory_bytes = runner.parameters["core_memory_kib"] << 10
        self._is_current = runner.control.is_simulated  # a simulator is built from this release

    def compile(
        self,
        *files: _Path,
        text: str | None = None,
        flags: Sequence[str] = (),
        stack_bytes: int | None = None,
    ) -> Program:
        """Links C and assembly files, and C as `text`, with the library.

        The stack is a quarter of local memory unless given. `flags` go to Clang, not the linker.
        """
        sources = [_file(file) for file in files]
        if not sources and text is None:
            raise ValueError("there is nothing to compile: give files, or text")
        if isinstance(flags, str):
            raise TypeError("flags must be a list of strings, not one string")
        for source in sources:
            if source.suffix.lower() not in compiler.LANGUAGES:
                raise ValueError(f"{source.name} is not C (.c), assembly (.S) or an ELF to run")
        stack = self._memory_bytes // 4 if stack_bytes is None else stack_bytes
        stack = integer_within(stack, "stack_bytes", 256, self._memory_bytes)
        return compiler.build(sources, text, flags, stack + -stack % 16, self._memory_bytes)

    def run(
        self,
        program: _Path | Program,
        *arrays: Any,
        keys: Sequence[Any] = (),
        max_cycles: int = USUAL_CYCLES,
        shared_bytes: int = 64 << 10,
    ) -> ProgramRun:
        """Runs a C file, an ELF file or a compiled program, which finds `arrays` by fg_argument.

        What it writes to them is there afterwards. `keys` are AES keys for the overlay's slots,
        from slot 0. `shared_bytes` is the DDR that it may take for lists and buffers of its own.
        """
        launch = self._launcher(program, arrays, keys, max_cycles, shared_bytes)
        with self._runner.call() as call:
            return launch(call, False).wait(MOST_CYCLES)  # the hardware holds it to its own limit

    @scope
    def start(
        self,
        program: _Path | Program,
        *arrays: Any,
        keys: Sequence[Any] = (),
        max_cycles: int = MOST_CYCLES,
        shared_bytes: int = 64 << 10,
    ) -> Generator[Process, None, None]:
        """As `run`, but gives a `with` block the running program, and stops it at the block's end.

        Arrays are copied back only by the process's `wait`. No driver can be called in the block.
        """
        launch = self._launcher(program, arrays, keys, max_cycles, shared_bytes)
        with self._runner.call() as call, closing(launch(call, True)) as process:
            yield process

    def _launcher(
        self,
        program: _Path | Program,
        arrays: Sequence[Any],
        keys: Sequence[Any],
        max_cycles: int,
        shared_bytes: int,
    ) -> Callable[[Call, bool], Process]:
        """Checks everything before the overlay is touched."""
        max_cycles = integer_within(max_cycles, "max_cycles", 1, MOST_CYCLES)
        shared_bytes = integer_within(shared_bytes, "shared_bytes", 0, _MOST_SHARED_BYTES)
        if isinstance(keys, bytes | bytearray) or len(keys) > KEY_SLOTS:
            raise ValueError(f"keys must be a list of at most {KEY_SLOTS} keys")
        checked_keys = [AesKey(key) for key in keys]
        arguments = Arguments(arrays, self._runner.device)
        program = program if isinstance(program, Program) else self._read(_file(program))
        image = program.image(self._memory_bytes)

        def launch(call: Call, host_may_write: bool) -> Process:
            arguments.share(call, shared_bytes)
            call.stop_more = partial(self._stop, call)
            self._check_release(arguments.window())
            writes = self._core.register_writes
            self._runner.slots.wipe(held_too=True)  # the program could use those
            for key in checked_keys:
                key.load(call)
            self._core.load(*image)
            boot = arguments.boot_block(host_may_write)
            self._core.load(Region.MEMORY + self._memory_bytes - BOOT_BYTES, boot)
            self._core.start(program.entry, arguments.window(), max_cycles)
            finish = partial(self._finish, call, program, arguments, writes, perf_counter())
            return Process(self._core, self._runner.timeout, finish)

        return launch

    def _check_release(self, window: range) -> None:
        """The first cores of format 3 lack console input, and ignore the jobs of XTS and CTR."""
        self._is_current = self._is_current or self._core.takes_input(window, self._runner.timeout)
        if not self._is_current:
            raise FulguriteError(
                "this bitstream's RISC-V core is older than the C library, whose XTS, CTR and GCM "
                "would be wrong on it: build it again with `fulgurite bitstream`"
            )

    def _finish(
        self,
        call: Call,
        program: Program,
        arguments: Arguments,
        writes_before: int,
        started: float,
        stdout: bytes,
    ) -> ProgramRun:
        writes = self._core.register_writes - writes_before
        waited = perf_counter() - started
        fault = self._runner.control.status().fault  # of a queued command; the wipe clears it
        self._wipe_overlay(call)
        call.stop_more = None
        self._runner.report(Run(cycles=self._core.cycles(), register_writes=writes, waited=waited))
        try:
            arguments.collect(copy_back=endings.exited(self._core))
            return endings.result(self._core, program, stdout.decode(errors="replace"), fault)
        finally:
            self._runner.control.raise_if_reset()

    def _read(self, path: Path) -> Program:
        with path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                return self.compile(path)
        return Program.from_elf(path.name, read_whole(path, LARGEST_FILE))

    def _stop(self, call: Call) -> None:
        self._core.stop(self._runner.timeout)
        self._wipe_overlay(call)

    def _wipe_overlay(self, call: Call) -> None:
        """The program may have left a list running, keys in the slots, and plaintext on chip."""
        abort(self._runner.control, self._runner.timeout)
        self._runner.slots.wipe_all()
        call.run(self._runner.wipe_list())
