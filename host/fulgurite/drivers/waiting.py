"""Waits for a list to end: polls briefly, then sleeps on the interrupt, and never for ever."""

import asyncio
import contextvars
import itertools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from tqdm import tqdm

from ..errors import HardwareTimeoutError
from .control import Control

_Result = TypeVar("_Result")

_POLLS_BEFORE_SLEEP = 20  # waking costs a board about as long as these take
_PROGRESS_AFTER_S = 3

cancelled: contextvars.ContextVar[threading.Event] = contextvars.ContextVar("cancelled")


def until_idle(control: Control, timeout: float, complaint: str, sleep: bool) -> Iterator[int]:
    """Yields the number of commands started, each time that it finds the list still running."""
    seen, deadline = None, 0.0
    for polls in itertools.count():
        if control.is_idle():
            return
        progress = control.progress()
        if progress != seen:
            seen, deadline = progress, time.monotonic() + timeout
        elif time.monotonic() > deadline:
            raise HardwareTimeoutError(f"{complaint} in {timeout:g} s ({control.status()})")
        yield progress[0]
        if sleep and polls >= _POLLS_BEFORE_SLEEP:
            control.sleep()


def abort(control: Control, timeout: float) -> None:
    """Stops the list, if one runs, and waits for the bus to drain."""
    control.abort()
    complaint = "the memory has not answered since the last list was stopped"
    for _ in until_idle(control, timeout, complaint, sleep=True):
        pass


def with_progress(started: Iterator[int], commands: int) -> Iterator[int]:
    """Shows a bar for a long list, in a terminal or a notebook."""
    show_from, bar = time.monotonic() + _PROGRESS_AFTER_S, None
    with ExitStack() as stack:
        for count in started:
            if bar is not None:
                bar.update(count - bar.n)
            elif time.monotonic() > show_from:
                hidden = not (sys.stderr.isatty() or "ipykernel" in sys.modules)
                bar = tqdm(None, "overlay", commands, False, initial=count, disable=hidden)
                stack.enter_context(bar)
            yield count


def raise_if_cancelled() -> None:
    event = cancelled.get(None)
    if event and event.is_set():
        raise asyncio.CancelledError


async def in_thread(function: Callable[..., _Result], *arguments: Any, **options: Any) -> _Result:
    """Cancelling stops the list, and returns only when the call has wiped its keys."""
    event = threading.Event()

    def work() -> _Result:
        cancelled.set(event)
        return function(*arguments, **options)

    worker = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(worker)
    except asyncio.CancelledError:
        event.set()
        with suppress(Exception, asyncio.CancelledError):
            await worker
        raise
