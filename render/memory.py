"""Fills the memory that the nodes read: each drawable's values, tables, spans and tracks for a range of frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from ..core.evaluation.drawables import Drawable
from ..core.evaluation.particles import check_steps
from ..core.expressions.expr import Input, Kind
from ..core.expressions.packing import HALF, Layout, Rows
from ..core.history.batch import EmitterBatch
from ..core.history.track import POSE, Floats, Track
from ..core.law.inputs import SpanInput, TrackInput
from ..core.law.layer_inputs import LayerInput
from ..core.model.lineage import longest_life
from ..core.schedule.query import ScheduleQuery
from ..core.schedule.spans import ScheduleError, Spans
from . import layout
from .layout import HEADER_ROWS, Contents, RenderInput
from .program import Program

MAX_RENDERED = 20_000_000  # sprites of one layer in one frame

# Nodes work in single precision, which is good to a tenth of a millimeter only within a span that is short.
_LONGEST_SPAN = 4.0
_MOST_IN_SPAN = 2**22
_MOST_PIECES = 2**24

Descriptor = tuple[int, int, int]  # the halves of a column's first row, and 1 unless that row stands for them all


def peak(drawable: Drawable, spans: Spans) -> float:
    """The most particles that are born within any one lifetime."""
    if not len(spans.ticks):
        return 0
    reach = longest_life(drawable.lineage.layers)[0] * float(spans.batch.longest_life.max())
    first = -spans.age
    lasting = np.maximum((spans.ticks - 1) * spans.interval, 1e-4)
    rate = spans.ticks * spans.per_tick / lasting
    order = np.argsort(times := np.concatenate([first, first + lasting]))
    times, rates = times[order], np.cumsum(np.concatenate([rate, -rate])[order])
    born = np.concatenate([[0], np.cumsum(rates[:-1] * np.diff(times))])
    return float((born - np.interp(times - max(reach, 1e-4), times, born)).max())


def scheduled(drawable: Drawable, query: ScheduleQuery) -> Spans:
    """Raises ValueError for what is past a limit."""
    if (pieces := len(query.batch.start)) > _MOST_PIECES:
        raise ScheduleError(f"Its emitters' paths have {pieces:,} pieces; renders take {_MOST_PIECES:,}")
    spans = drawable.spans(query)
    if (most := peak(drawable, spans)) > MAX_RENDERED:
        raise ValueError(
            f'"{drawable.layer.name}" has up to {most:,.0f} particles in a frame; renders take {MAX_RENDERED:,}'
        )
    check_steps(drawable, query, most)
    return spans.no_longer_than(_LONGEST_SPAN, _MOST_IN_SPAN)


def unlinked(batch: EmitterBatch, inverses: Floats) -> Track:
    """A batch's tracks, less a matrix for each emitter."""
    track = batch.scene_track
    state, slope, of_pieces = track.state.copy(), track.slope.copy(), inverses[batch.pieces.owner].swapaxes(1, 2)
    for each in (state, slope):
        each[:, POSE] = (of_pieces @ each[:, POSE].reshape(-1, 4, 3)).reshape(-1, 12)
    return replace(track, state=state, slope=slope)


def _value(given: Input, contents: Contents) -> ArrayLike:
    match given:
        case SpanInput():
            return given.of(contents.spans)
        case TrackInput():
            return given.reader(contents.track)
        case RenderInput():
            return given.reader(contents)
    raise TypeError(given)


class _Memory:
    """The headers, and after them the columns."""

    def __init__(self, count: int) -> None:
        self.headers = np.zeros((count, HEADER_ROWS, 3), np.float32)
        self._columns: list[Rows] = []
        self._tables: dict[int, tuple[Rows, Descriptor]] = {}
        self._size = count * HEADER_ROWS

    def _store(self, column: Rows) -> Descriptor:
        varies, start = bool((column != column[:1]).any()), self._size
        self._columns.append(column if varies else column[:1])
        self._size += len(self._columns[-1])
        return *divmod(start, HALF), varies

    def _held(self, given: Input, found: ArrayLike) -> ArrayLike:
        """What the header holds for a value. A table gives its descriptor, and one that is shared is stored once."""
        value = np.asarray(found)
        if given.kind is not Kind.TABLE:
            return value
        if id(value) not in self._tables:
            self._tables[id(value)] = value, self._store(value)
        return self._tables[id(value)][1]

    def columns(self, own: Layout, reads: Iterable[Input], count: int, contents: Contents) -> Rows:
        """Stores each row of a layout that is read as a column, and returns the descriptors."""
        by_row: dict[int, list[Input]] = {}
        for each in reads:
            if each in own:
                by_row.setdefault(own.row(each), []).append(each)
        descriptors, value = np.zeros((own.rows, 3), np.float32), partial(_value, contents=contents)
        for row, members in sorted(by_row.items()):
            descriptors[row] = self._store(own.fill(np.zeros((count, 3), np.float32), members, value, row))
        return descriptors

    def fill(self, header: Rows, program: Program, contents: Contents) -> None:
        """All but the track."""
        own = [each for each in program.reads if isinstance(each, RenderInput)]
        values = (each for each in own if each in layout.VALUES)
        layout.VALUES.fill(header.reshape(-1), values, lambda each: self._held(each, each.reader(contents)))
        of_spans = [each for each in program.reads if isinstance(each, SpanInput)]
        for behind, spans in enumerate((contents.spans, *contents.spans.behind)):
            reads = [*(each.earlier(0) for each in of_spans if each.behind == behind), *(() if behind else own)]
            descriptors = self.columns(layout.SPAN, reads, len(spans.ticks), replace(contents, spans=spans))
            header[layout.SPAN_ROWS[behind] :][: len(descriptors)] = descriptors
        settings = sorted((each for each in program.reads if isinstance(each, LayerInput)), key=attrgetter("name"))
        for generation, first in enumerate(layout.SETTINGS_ROWS):
            of_layer = {
                replace(each, generation=0): self._held(each, each.of(contents.drawable.lineage))
                for each in settings
                if each.generation == generation
            }
            layout.SETTINGS.fill(header[first:].reshape(-1), of_layer, of_layer.__getitem__)

    def rows(self, last: Rows) -> Rows:
        self.headers[:, layout.VALUES.row(layout.LINKED_MATRICES)] = (*divmod(self._size + len(last), HALF), 1)
        return np.concatenate([self.headers.reshape(-1, 3), *self._columns, last])


def laid_out(drawables: Sequence[tuple[Program, Contents]], vertices: Rows) -> Rows:
    """The drawables of one effect share a track, which is stored once. The atlas's `vertices` come last."""
    memory = _Memory(len(drawables))
    sharing: dict[Track, list[int]] = {}
    for place, (program, contents) in enumerate(drawables):
        memory.fill(memory.headers[place], program, contents)
        sharing.setdefault(contents.track, []).append(place)
    for track, places in sharing.items():
        reads = {each for place in places for each in drawables[place][0].reads}
        descriptors = memory.columns(layout.TRACK, reads, len(track.start), drawables[places[0]][1])
        memory.headers[places, layout.TRACK_ROW : layout.TRACK_ROW + len(descriptors)] = descriptors
    return memory.rows(vertices)
