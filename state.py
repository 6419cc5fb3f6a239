"""The owner of all that Emberline holds in memory between calls, and of when it is dropped.

A module declares each table, record or cache here with a lifetime, and `reset` empties it in place when that ends. Two
things are left out, since they must outlast disabling: the exit status in `render/failures.py`, which is read after
Blender has disabled every extension, and the queue in `timeline/render_job.py`, on which a render's thread waits.
"""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import Protocol, TypeVar, cast


class Until(IntEnum):
    """What ends a lifetime. Each event also ends the lifetimes above it."""

    EDIT = 0  # any change that Blender reports
    UNDO = 1  # or redo. Both move datablocks in memory, and do not say what they changed
    LOAD = 2  # opening another file
    DISABLE = 3


class _Clearable(Protocol):
    def clear(self) -> None: ...


_Container = TypeVar("_Container", bound=_Clearable)
_Record = TypeVar("_Record")
_Function = TypeVar("_Function", bound=Callable[..., object])

_ON_RESET: dict[Until, list[Callable[[], object]]] = {event: [] for event in Until}


def on_reset(until: Until, drop: Callable[[], object]) -> None:
    """For use on import. What is declared later is dropped first, since it may refer to what its module imports."""
    for event in Until:
        if event >= until:
            _ON_RESET[event].insert(0, drop)


def container(until: Until, empty: _Container) -> _Container:
    on_reset(until, empty.clear)
    return empty


def record(until: Until, kind: type[_Record]) -> _Record:
    """An instance of a dataclass, whose fields go back to their defaults."""
    made = kind()
    on_reset(until, lambda: vars(made).update(vars(kind())))
    return made


def cached(size: int) -> Callable[[_Function], _Function]:
    """`lru_cache` for what depends on no file. It is emptied when the extension is disabled."""

    def decorate(function: _Function) -> _Function:
        cache = functools.lru_cache(maxsize=size)(function)
        on_reset(Until.DISABLE, cache.cache_clear)
        return cast(_Function, cache)

    return decorate


def reset(event: Until) -> None:
    """Only the main thread may call this."""
    for drop in _ON_RESET[event]:
        drop()


# Why an effect's emitters could not be sampled, by the effect's `session_uid`. The next edit may mend it.
sampling_failures: dict[int, str] = container(Until.EDIT, {})
# Why some of an effect could not be drawn, by the same key. Each draw of the effect renews its entry.
drawing_failures: dict[int, str] = container(Until.LOAD, {})
# What a scene's renders lack, by the scene's `session_uid` and then by `render.failures.subject`.
render_failures: dict[int, dict[str, str]] = container(Until.LOAD, {})
# The addresses of the viewports that show the particles as geometry, in which the preview draws nothing.
rendered_viewports: set[int] = container(Until.UNDO, set())
# What the last save lacks, in every scene.
save_failures: list[str] = container(Until.LOAD, [])
