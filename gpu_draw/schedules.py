"""What the viewport works out for a drawable without the view. In playback it does so for many frames at once.

Numpy's cost for a small effect is by the call, so that takes little longer than one frame, and gives the same numbers.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

from .. import state
from ..core.caching import Recent
from ..core.evaluation import bounds
from ..core.evaluation.bounds import Extent
from ..core.evaluation.drawables import Drawable
from ..core.history.track import COLUMNS, Floats, scale_of
from ..core.schedule.query import ScheduleQuery
from ..core.schedule.spans import ScheduleError, Spans
from ..state import Until
from ..timeline.ahead import LONGEST_STEP
from ..timeline.playback import Playing
from .law_pass import LawPass

_MOST_FRAMES = 64
_MOST_ROWS = 1024  # spans or lamps in all of those frames
_MOST_PLAYS = 16_384


class Summary:
    """The columns of `Schedule.summaries`."""

    LOW, HIGH = slice(0, 3), slice(3, 6)  # of a box around the particles
    FIRST_ORIGIN, LAST_ORIGIN = slice(6, 9), slice(9, 12)  # and of one around their emitters
    MEAN_ORIGIN = slice(12, 15)
    WIDTH, MOST_WIDTH = 15, 16  # of the newest particles, and of any
    SCALE = 17  # of the newest particles' emitter


class Schedule:
    """A drawable's spans, with a box for each."""

    def __init__(self, drawable: Drawable, spans: Spans, extent: Extent | None = None) -> None:
        self.drawable, self.spans, self._extent, times = drawable, spans, extent, 1 + len(spans.query.later)
        self.edges: list[int] = np.searchsorted(spans.moment, np.arange(times + 1)).tolist()  # of each time's spans
        is_empty = drawable.mesh and not drawable.mesh.triangle_bytes
        totals = np.bincount(spans.moment, spans.ticks * spans.per_tick * (not is_empty), times)
        self.totals = list(map(int, totals.tolist()))
        self.rows = -(-len(spans.ticks) // times)

    @classmethod
    def of(cls, drawable: Drawable, query: ScheduleQuery, stride: int) -> "Schedule":
        return cls(drawable, drawable.spans(query, stride, is_cut=False))

    @cached_property
    def extent(self) -> Extent:
        return self._extent or bounds.extents(self.drawable, self.spans)

    @cached_property
    def summaries(self) -> Floats:
        """A row for each time."""
        edges, (box, widths), emitters = (
            np.array(self.edges),
            self.extent,
            self.spans.batch.state[self.spans.last_piece],
        )
        has_spans, origins = np.diff(edges) > 0, emitters[:, COLUMNS.origin]
        first, last = edges[:-1][has_spans], edges[1:][has_spans] - 1
        least, most = np.minimum.reduceat, np.maximum.reduceat
        columns = (
            *(least(box.low, first), most(box.high, first), least(origins, first), most(origins, first)),
            np.add.reduceat(origins, first) / (last + 1 - first)[:, None],
            *(widths[last], most(widths, first), scale_of(emitters[last])),
        )
        return np.column_stack(columns)[np.cumsum(has_spans) - 1]

    @cached_property
    def is_opaque_mesh(self) -> bool:
        drawable = self.drawable
        return bool(drawable.mesh) and drawable.is_alpha_blended and drawable.covers_wholly(self.spans.batch)

    @cached_property
    def law(self) -> LawPass:
        return LawPass(self.drawable, self.spans)


class _Sized(Protocol):
    rows: int  # for each time


_Made = TypeVar("_Made", bound=_Sized)


class _Ahead(Generic[_Made]):
    """What was last made for some times."""

    def __init__(self) -> None:
        self.made: _Made | None = None
        self.moments: dict[float, int] = {}
        self.time = 0.0  # that was last asked for

    def later(self, query: ScheduleQuery, phase: int) -> tuple[float, ...]:
        """By their `phase`, drawables take turns to run out."""
        frame = round(query.time * query.fps)
        is_playing = frame / query.fps == query.time and 0 < (query.time - self.time) * query.fps < LONGEST_STEP + 0.5
        if self.made is None or not is_playing:
            return ()
        most = min(_MOST_ROWS // max(self.made.rows, 1), _MOST_PLAYS // max(len(query.batch.play_owner), 1))
        frames = min(max(most, 1), _MOST_FRAMES)
        return tuple([(frame + each) / query.fps for each in range(1, frames - (frame + phase) % frames)])


# Those of the last draw. Orbiting, other viewports and edits to other layers all draw one moment again.
_recent = state.container(Until.LOAD, Recent())
turn_over = _recent.turn_over


def ahead(make: Callable[..., _Made], playing: Playing, drawable: Drawable, *more: Hashable) -> tuple[_Made, int]:
    """What `make` gives for the drawable, a query and `more`, and which of that query's times is the present."""
    query = playing.query
    own: _Ahead[_Made] = _recent.get((make, drawable, query.timeless, more), _Ahead)
    if own.made is None or query.time not in own.moments:
        made, later = None, own.later(query, 27 * drawable.index + 11 * playing.tree.session_uid)
        with suppress(ScheduleError):  # it may be for a later frame, or for them all together
            made = make(drawable, replace(query, later=later), *more) if later else None
        own.made, times = (made, (query.time, *later)) if made else (make(drawable, query, *more), (query.time,))
        own.moments = {time: moment for moment, time in enumerate(times)}
    own.time = query.time
    return own.made, own.moments[query.time]
