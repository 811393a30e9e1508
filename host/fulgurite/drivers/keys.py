"""Keys and their slots. A key is on chip until its call ends, or while a `with` block holds it."""

from collections.abc import Callable, Container
from contextlib import AbstractContextManager
from typing import Any, Generic, Protocol, TypeVar

from .._util.scopes import on_exit
from ..layouts.platform import KeyKind
from .control import Control

KEY_SLOTS = 4

_ALL = (1 << KEY_SLOTS) - 1
_SLOTS_OF = [tuple(s for s in range(KEY_SLOTS) if mask >> s & 1) for mask in range(_ALL + 1)]
_MASK_OF = {slots: mask for mask, slots in enumerate(_SLOTS_OF)}

_Self = TypeVar("_Self", bound="Holdable[Any]")
_Runner = TypeVar("_Runner", bound="_Keeper")


class Key:
    """Takes a slot for each of its parts. It never shows their bytes."""

    __slots__ = ("holds", "kind", "parts")

    def __init__(self, kind: KeyKind, *parts: bytes) -> None:
        self.kind, self.parts = kind, parts
        self.holds = 0  # the `with` blocks that keep it on chip


class KeySlots:
    """A cache: a held key gives way when a call needs its slots, and returns with its next use.

    Sets of slots are bit masks.
    """

    def __init__(self, control: Control) -> None:
        self._control = control
        self.resident: dict[Key, tuple[int, ...]] = {}
        self.filled = 0  # those that may hold a key, or part of one

    def load(self, key: Key, in_use: Container[Key]) -> tuple[int, ...]:
        resident, free = self.resident, _ALL
        for slots in resident.values():
            free -= _MASK_OF[slots]
        while len(slots := _SLOTS_OF[free][: len(key.parts)]) < len(key.parts):
            spare = next((other for other in resident if other not in in_use), None)
            if spare is None:
                raise ValueError(f"a call can use at most {KEY_SLOTS} keys")
            free += _MASK_OF[resident.pop(spare)]
        self.filled |= _MASK_OF[slots]
        for slot, part in zip(slots, key.parts):  # noqa: B905
            self._control.load_key(slot, part, key.kind)
        resident[key] = slots
        return slots

    def wipe(self, held_too: bool = False) -> None:
        """Only an idle overlay takes the writes."""
        resident, kept = self.resident, 0
        for key in [*resident]:
            if key.holds and not held_too:
                kept |= _MASK_OF[resident[key]]
            else:
                del resident[key]
        if self.filled & ~kept:
            self._control.wipe_keys(_SLOTS_OF[self.filled & ~kept])
            self.filled = kept

    def wipe_all(self) -> None:
        """Also the slots that someone else has filled."""
        self.filled = _ALL
        self.wipe(held_too=True)

    def forget(self) -> None:
        """After a reset, which has emptied them."""
        self.resident.clear()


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
        releasing = _releasing(holder._runner, holder._key)
        releasing.__enter__()
        return releasing.__exit__


class Holdable(Generic[_Runner]):
    """Within a `with` block its key stays on chip. Outside one, each call loads and wipes it."""

    __exit__ = _Exit()

    def __init__(self, runner: _Runner, key: Key) -> None:
        self._runner, self._key = runner, key

    def __enter__(self: _Self) -> _Self:
        self._key.holds += 1
        return self
