"""Caches that keep little alive. Keys' tables can be large, and playback goes on making new ones."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import TypeVar, cast
from weakref import WeakKeyDictionary, WeakValueDictionary

_Function = TypeVar("_Function", bound=Callable[..., object])

_Kept = TypeVar("_Kept")
_MOST_FOR_EACH = 64

Results = WeakKeyDictionary[object, dict[tuple[Hashable, ...], object]]


def while_in_use(make: _Function) -> _Function:
    """Equal arguments give the same object, for as long as anything else holds it."""
    made: WeakValueDictionary[tuple[Hashable, ...], object] = WeakValueDictionary()

    def cached(*arguments: Hashable) -> object:
        if (found := made.get(arguments)) is None:
            found = made[arguments] = make(*arguments)
        return found

    return cast(_Function, cached)


def with_first_argument(results: Results) -> Callable[[_Function], _Function]:
    """A function's results last as long as its first argument, which they must not refer to."""

    def decorate(function: _Function) -> _Function:
        @wraps(function)
        def cached(owner: object, *rest: Hashable) -> object:
            own = results.setdefault(owner, {})
            if (found := own.get(rest)) is None:
                if len(own) >= _MOST_FOR_EACH:
                    del own[next(iter(own))]
                found = own[rest] = function(owner, *rest)
            return found

        return cast(_Function, cached)

    return decorate


class Recent:
    """Gives the very same object for the same key. What goes unused from one turn to the next is dropped."""

    def __init__(self) -> None:
        self._last: dict[Hashable, object] = {}
        self._current: dict[Hashable, object] = {}

    def get(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        if key not in self._current:
            self._current[key] = self._last[key] if key in self._last else make()
        return cast(_Kept, self._current[key])

    def values(self) -> list[object]:
        return list((self._last | self._current).values())

    def turn_over(self) -> None:
        """A turn in which nothing was asked for does not count."""
        if self._current:
            self._last, self._current = self._current, {}

    def clear(self) -> None:
        self._last, self._current = {}, {}
