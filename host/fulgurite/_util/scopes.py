"""Context managers whose clean-up Ctrl-C cannot skip.

Python can raise KeyboardInterrupt as any function starts, `__exit__` too. With `contextlib`, the
traceback then holds the generator, unfinished, for as long as a notebook keeps the exception. Here
only the `with` statement holds it, so Python closes it as the exception leaves that statement.
"""

import functools
import weakref
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from typing import Any, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")

MOST_INTERRUPTS = 5  # that a clean-up outlasts


def _leave(steps: Generator[Any, None, None], failure: object, *_: object) -> None:
    if failure is None:
        next(steps, None)
    else:
        steps.close()


class _Exit:
    def __get__(self, scope: "Scope | None", _owner: type) -> Callable[..., None]:
        if scope is None:  # as ExitStack asks for it
            return lambda scope, *failure: _leave(scope.steps, *failure)
        leave = functools.partial(_leave, weakref.proxy(scope.steps))
        vars(leave)["steps"] = scope.steps  # no frame sees this, so no traceback does
        return leave


class Scope:
    """Makes a context manager of a generator that yields once."""

    __exit__ = _Exit()

    def __init__(self, steps: Generator[Any, None, None]) -> None:
        self.steps = steps

    def __enter__(self) -> Any:
        try:
            return next(self.steps)
        except BaseException:
            self.steps.close()
            raise


def scope(
    function: Callable[_Arguments, Generator[_Value, None, None]],
) -> Callable[_Arguments, AbstractContextManager[_Value]]:
    """As `contextmanager`, but the generator sees each error of the block as GeneratorExit."""

    @functools.wraps(function)
    def opened(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Any:
        return Scope(function(*arguments, **options))

    return opened


@scope
def on_exit(action: Callable[[], object]) -> Generator[None, None, None]:
    """Ends the block with an action that can be repeated, as it is if Ctrl-C strikes it."""
    try:
        yield
    finally:
        interrupt = None
        for _ in range(MOST_INTERRUPTS):
            try:
                action()
                break
            except KeyboardInterrupt as again:
                interrupt = again
        if interrupt:
            raise interrupt from None
