"""Fills the memory that a part's nodes read: its values, tables, spans and poses for a range of frames."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.expr import in_order
from ..core.parts import Part
from ..core.runs import SLACK_RATIO
from ..core.schedule import When, longest
from ..core.spans import Spans
from ..core.track import STATE, Floats
from ..timeline.clock import Clock
from .program import Program

MAX_RENDERED = 20_000_000  # sprites of one layer in one frame
MAX_ROWS = 2**24  # nodes count rows in floats

# Nodes work in single precision, which is good to a tenth of a millimetre only within a span that is short.
_LONGEST_SPAN = 4.0
_MOST_IN_SPAN = 2**22
_SLACK = 4e-6
_NEVER = 1e9


@dataclass(frozen=True)
class Extras:
    """Values that come from the scene rather than from the layer."""

    look: int
    order: float
    sweep: float  # seconds that sprites are drawn out over
    hair: float  # the part of their distance from the camera that they are spread over


def _peak(spans: Spans, reach: float) -> float:
    """The most particles born within any stretch of `reach` seconds."""
    if not len(spans.ticks):
        return 0
    first = -spans.age
    lasting = np.maximum((spans.ticks - 1) * spans.interval, 1e-4)
    rate = spans.ticks * spans.per_tick / lasting
    order = np.argsort(times := np.concatenate([first, first + lasting]))
    times, rates = times[order], np.cumsum(np.concatenate([rate, -rate])[order])
    born = np.concatenate([[0], np.cumsum(rates[:-1] * np.diff(times))])
    return float((born - np.interp(times - max(reach, 1e-4), times, born)).max())


def _in_frames(seconds: Floats, fps: float, name: str) -> dict[str, Floats]:
    whole = np.rint(seconds * fps)
    return {f"{name}.frame": whole, f"{name}.seconds": seconds - whole / fps}


def _poses(program: Program, when: When, fps: float) -> tuple[int, Any]:
    """The segments of the cast's tracks. At any time, exactly one of each emitter's is the present one."""
    cast = when.cast
    opening, closing = (np.isin(np.arange(len(cast.start)), ends) for ends in (cast.segments.first, cast.segments.last))
    columns = _in_frames(cast.start, fps, "start") | _in_frames(np.roll(cast.start, -1), fps, "end")
    columns |= {
        "from": np.where(opening, -_NEVER, -_SLACK),
        "until": np.where(closing, _NEVER, np.nextafter(np.float32(-_SLACK), 1)),
    }

    def column(name: str) -> Any:
        quantity, _, slope = name.partition(".")
        return columns[name] if name in columns else (cast.slope if slope else cast.state)[:, STATE[quantity]]

    return len(cast.start), program.pose.filled(len(cast.start), column)


def rows(program: Program, part: Part, when: When, clock: Clock, extras: Extras) -> Any:
    spans = part.spans(when)
    lives, delays = longest(part.lineage.layers)
    reach = lives * when.cast.longest_life
    if (peak := _peak(spans, float(reach.max()))) > MAX_RENDERED:
        raise ValueError(
            f'"{part.layer.name}" has up to {peak:,.0f} particles in a frame; renders take {MAX_RENDERED:,}'
        )
    spans = spans.no_longer_than(_LONGEST_SPAN, _MOST_IN_SPAN)
    root = part.lineage.root
    slack = _SLACK + SLACK_RATIO * np.abs(spans.since_play) * (root.emission == "BURST" or root.use_bursts)
    columns = _in_frames(when.now - spans.age, clock.fps, "birth")
    columns |= {"oldest": reach[spans.owner] + delays - slack, "newest": delays - slack}
    blocks = {
        "at.spans": program.span.filled(
            len(spans.ticks), lambda name: columns[name] if name in columns else spans.column(name)
        )
    }
    pose_count, blocks["at.poses"] = (
        _poses(program, when, clock.fps) if root.space == "LOCAL" and spans.animated else (0, np.empty((0, 3)))
    )
    sprite = part.sprite(spans.animated)
    for expr in in_order([sprite.shown, sprite.centre, sprite.color, sprite.alpha, *sprite.axes]):
        if expr.op == "lookup":
            blocks[f"table.{expr.detail}"] = part.lineage.table(expr.detail)

    starts = np.cumsum([program.values.rows, *map(len, blocks.values())])
    own = {
        "span_count": len(spans.ticks),
        "span_rows": program.span.rows,
        "pose_count": pose_count,
        "pose_rows": program.pose.rows,
        "frame_seconds": 1 / clock.fps,
        "stretch": clock.stretch,
        "grid": part.grid,
        "soft": part.layer.soft_distance * part.layer.use_soft,
        **vars(extras),
    }
    values = dict(zip(blocks, starts, strict=False)) | {f"at.{name}": value for name, value in own.items()}
    header = program.values.filled(1, lambda name: values[name] if name in values else part.lineage.value(name))
    return np.concatenate([header, *blocks.values()], dtype=np.float32)
