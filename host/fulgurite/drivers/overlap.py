"""Lets a generator's caller, and the making of the next piece, run while the overlay works."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from .._util.scopes import on_exit
from .call import Call
from .runner import Runner

_Piece = TypeVar("_Piece")


def overlapped(
    runner: Runner, pieces: Iterable[_Piece], start: Callable[[Call, _Piece], object]
) -> Generator[_Piece, None, None]:
    """Yields each piece once its list has ended, and the next piece's has begun.

    `start` gets a call for each piece, and ends in `call.start`. A piece is drawn while the one
    before it runs, and after the caller is done with the one before that, so two sets of buffers
    are enough. They must be the pieces' own, since a call's borrowed buffers go with it.

    Between two pieces anyone may call a driver, which waits for the running list and may
    overwrite the scratchpad. Closing the generator stops that list, and wipes as a failure does.
    """
    running: list[tuple[Call, _Piece]] = []

    def abandon() -> None:
        for call, _ in running:
            runner.finish(call, abandon=True)

    def finish() -> list[_Piece]:
        for call, _ in running:
            runner.finish(call)
        ended = [piece for _, piece in running]
        running.clear()
        return ended

    with on_exit(abandon):
        upcoming = iter(pieces)
        while True:
            try:
                piece = next(upcoming)
            except StopIteration:
                break
            except Exception:  # a bad piece does not cost the caller the good one before it
                yield from finish()
                raise
            ended = finish()
            try:
                with runner.call() as call:
                    running.append((call, piece))
                    start(call, piece)
                    call.left_running = True
            except Exception:
                yield from ended
                raise
            yield from ended
        yield from finish()
