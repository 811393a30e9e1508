"""Keys and their slots. A key is on chip until its call ends, or while a `with` block holds it."""

from collections.abc import Callable, Container
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from .._util.scopes import on_exit
from ..layouts.platform import KeyKind
from .control import Control

KEY_SLOTS = 4

_Self = TypeVar("_Self", bound="Holdable")


class Key:
    """Takes a slot for each of its parts. It never shows their bytes."""

    __slots__ = ("holds", "kind", "parts")

    def __init__(self, kind: KeyKind, *parts: bytes) -> None:
        self.kind, self.parts = kind, parts
        self.holds = 0  # the `with` blocks that keep it on chip


class KeySlots:
    """A cache: a held key gives way when a call needs its slots, and returns with its next use."""

    def __init__(self, control: Control) -> None:
        self._control = control
        self.resident: dict[Key, tuple[int, ...]] = {}
        self._stale: set[int] = set()  # they may hold a key that nobody uses, or part of one

    def load(self, key: Key, in_use: Container[Key]) -> tuple[int, ...]:
        spare = [other for other in self.resident if other not in in_use]
        while len(free := self._free()) < len(key.parts):
            if not spare:
                raise ValueError(f"a call can use at most {KEY_SLOTS} keys")
            self._drop(spare.pop(0))
        slots = tuple(free[: len(key.parts)])
        self._stale.update(slots)
        for slot, part in zip(slots, key.parts, strict=True):
            self._control.load_key(slot, part, key.kind)
        self.resident[key] = slots
        self._stale.difference_update(slots)
        return slots

    def wipe(self, held_too: bool = False) -> None:
        """Only an idle overlay takes the writes."""
        for key in tuple(self.resident):
            if held_too or not key.holds:
                self._drop(key)
        if self._stale:
            self._control.wipe_keys(sorted(self._stale))
            self._stale.clear()

    def wipe_all(self) -> None:
        """Also the slots that someone else has filled."""
        self._stale.update(range(KEY_SLOTS))
        self.wipe(held_too=True)

    def forget(self) -> None:
        """After a reset, which has emptied them."""
        self.resident.clear()

    def _free(self) -> list[int]:
        taken = {slot for slots in self.resident.values() for slot in slots}
        return [slot for slot in range(KEY_SLOTS) if slot not in taken]

    def _drop(self, key: Key) -> None:
        self._stale.update(self.resident[key])
        del self.resident[key]


class _Keeper(Protocol):
    def wipe_if_unheld(self, key: Key) -> None: ...


def _releasing(runner: _Keeper, key: Key) -> AbstractContextManager[None]:
    released = False

    def release() -> None:
        nonlocal released
        if not released:
            released, key.holds = True, key.holds and key.holds - 1
        runner.wipe_if_unheld(key)

    return on_exit(release)


class _Exit:
    """As in `scopes`: the key is released even if Ctrl-C strikes just as `__exit__` starts."""

    def __get__(self, holder: Any, _owner: type) -> Callable[..., Any]:
        if holder is None:  # as ExitStack asks for it
            return lambda holder, *failure: holder.__exit__(*failure)
        releasing = _releasing(*holder._held)
        releasing.__enter__()
        return releasing.__exit__


class Holdable:
    """Within a `with` block its key stays on chip. Outside one, each call loads and wipes it."""

    __exit__ = _Exit()

    def __init__(self, runner: _Keeper, key: Key) -> None:
        self._held = runner, key

    def __enter__(self: _Self) -> _Self:
        self._held[1].holds += 1
        return self
