"""Decides what a frame draws: the spans that can be on screen, thinned if they are past the budget."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import state
from ..core.evaluation.bounds import Extent
from ..core.evaluation.drawables import Drawable
from ..core.evaluation.particles import check_steps
from ..core.expressions.interval import Interval
from ..core.history.batch import EmitterBatch
from ..core.history.track import Floats
from ..core.schedule.births import stride_for
from ..core.schedule.spans import ScheduleError, Spans
from ..timeline.playback import Playing
from . import fill_rate, schedules
from .members import Member
from .schedules import Schedule, Summary
from .view import View

BUDGET = 4 * 2**20  # for one frame; see `Drawable.weight`
_HEAVY = 4096  # a lighter drawable costs less to draw whole than to cull span by span


class _Scheduled(NamedTuple):
    playing: Playing
    schedule: Schedule
    moment: int  # the present, among its times


@dataclass
class Item:
    """One drawable in one view: the births that can be on screen, and how large their particles look."""

    playing: Playing
    schedule: Schedule
    moment: int
    drawable: Drawable
    total: int  # of its sprites
    summary: Floats
    distance: float  # of the effect from the view
    scale: float  # of its newest particle's emitter
    area: float  # a guess at the pixels that one fills
    pixels: float  # a guess at the largest particle's width
    most_pixels: float  # a width that none is past

    @cached_property
    def member(self) -> Member:
        return Member.of(self.playing, self.drawable)

    @property
    def rows(self) -> slice:
        """Among its schedule's spans."""
        return slice(*self.schedule.edges[self.moment : self.moment + 2])

    @cached_property
    def spans(self) -> Spans:
        spans = self.schedule.spans
        return spans.at(self.playing.query, self.rows) if spans.query.later else spans

    @property
    def boxes(self) -> Interval:
        """One for each span. Unless its lineage `has_bounds`, its particles may leave them."""
        return self.schedule.extent.box[self.rows]

    @property
    def batch(self) -> EmitterBatch:
        return self.playing.query.batch

    @property
    def weight(self) -> float:
        return self.total * self.drawable.weight


def box_around(found: Sequence[Item]) -> Interval:
    rows = np.array([each.summary for each in found])
    return Interval(rows[:, Summary.LOW], rows[:, Summary.HIGH]).hull()


def _scheduled(playing: Playing, drawable: Drawable, stride: int) -> _Scheduled | None:
    try:
        schedule, moment = schedules.ahead(Schedule.of, playing, drawable, stride)
        if drawable.lineage.replayed:
            check_steps(drawable, playing.query, min(schedule.totals[moment], BUDGET))
    except ScheduleError as error:
        state.drawing_failures[playing.tree.session_uid] = str(error)
        return None
    return _Scheduled(playing, schedule, moment) if schedule.totals[moment] else None


def _seen(scheduled: Sequence[_Scheduled | None], view: View) -> Iterator[Item]:
    if not (found := [each for each in scheduled if each]):
        return
    rows = np.array([schedule.summaries[moment] for _, schedule, moment in found])
    boxes, widths = Interval(rows[:, Summary.LOW], rows[:, Summary.HIGH]), rows[:, Summary.WIDTH]
    nearest = view.least_distances(Interval(rows[:, Summary.FIRST_ORIGIN], rows[:, Summary.LAST_ORIGIN]))
    # With the view inside the cloud, most particles are still some way off.
    near, usual = (np.maximum(nearest, np.minimum(boxes.half.max(axis=1), each * widths) / 4) for each in (100, 400))
    columns = (
        view.sees(boxes),
        view.distances(rows[:, Summary.MEAN_ORIGIN]),
        rows[:, Summary.SCALE],
        np.minimum(view.pixels(widths, usual) ** 2, view.width * view.height),
        view.pixels(widths, near),
        view.most_pixels(rows[:, Summary.MOST_WIDTH], boxes),
    )
    for (playing, schedule, moment), row, is_seen, distance, scale, area, pixels, most in zip(
        found, rows, *(each.tolist() for each in columns), strict=True
    ):
        drawable, total = schedule.drawable, schedule.totals[moment]
        is_bounded = drawable.lineage.has_bounds
        if is_seen or not is_bounded:
            sizes = distance, scale, area, pixels, most if is_bounded else math.inf
            item = Item(playing, schedule, moment, drawable, total, row, *sizes)
            yield from _culled(item, view) if is_bounded and item.weight >= _HEAVY else (item,)


def _culled(item: Item, view: View) -> Iterator[Item]:
    boxes, widths = item.boxes, item.schedule.extent.width[item.rows]
    if len(widths) == 1:
        yield item
    elif (is_seen := view.sees(boxes)).all():
        item.most_pixels = float(view.most_pixels(widths, boxes).max())
        yield item
    else:
        rows = np.flatnonzero(is_seen)
        rest = Schedule(item.drawable, item.spans.take(rows), Extent(boxes[rows], widths[rows]))
        yield from _seen([_Scheduled(item.playing, rest, 0) if rest.totals[0] else None], view)


def items(playing: Sequence[Playing], view: View, is_complete: bool) -> list[Item]:
    """Far effects first, and each effect's drawables in their order."""
    schedules.turn_over()
    for each in playing:
        state.drawing_failures.pop(each.tree.session_uid, None)
    state.drawing_failures.update({each.tree.session_uid: each.refusals[0] for each in playing if each.refusals})
    drawn = [(each, drawable) for each in playing for drawable in each.drawables if drawable.is_previewed]
    found = list(_seen([_scheduled(each, drawable, 1) for each, drawable in drawn], view))
    if is_complete:
        if (total := sum(item.total for item in found)) > 2 * BUDGET:
            raise ValueError(f"The effect has up to {total:,} particles in a frame; the limit is {2 * BUDGET:,}")
    else:
        found = _within_budget(found, view)
    distance = {id(item.playing): item.distance for item in reversed(found)}
    return sorted(found, key=lambda item: -distance[id(item.playing)])


def _within_budget(found: list[Item], view: View) -> list[Item]:
    """Thins the heaviest drawables, and leaves the light ones whole."""
    weights = [item.weight / BUDGET for item in found]
    filled = [item.total * item.area for item in found]
    most = fill_rate.pixel_budget() if sum(filled) > fill_rate.LEAST_BUDGET else fill_rate.LEAST_BUDGET
    loads = [max(weight, pixels / most) for weight, pixels in zip(weights, filled, strict=True)]
    if sum(loads) <= 1:
        return found
    share, left = 1.0, 1.0
    for index, load in enumerate(sorted(loads)):
        share = left / (len(loads) - index)
        if load > share:
            break
        left -= load
    strides = [stride_for(load, share) for load in loads]
    thinned = (
        [item] if by == 1 else _seen([_scheduled(item.playing, item.drawable, by)], view)
        for item, by in zip(found, strides, strict=True)
    )
    return [item for each in thinned for item in each]
