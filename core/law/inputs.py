"""What the law is given besides a layer's settings: a particle's number, its span, its emitter's track and the view.

Each input says how its value is found, so a back end packs and supplies whichever ones a graph reads.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from ..expressions.arrays import Array
from ..expressions.expr import Expr, Input, Kind, mix, normalize
from ..expressions.functions import Globals, function
from ..history.track import ALL_CHANNELS, LIVE_CHANNELS, Channel, LiveControls, Track
from ..model.limits import MAX_GENERATIONS
from ..schedule.spans import Spans

INDEX = Input("index", Kind.INT)  # of a particle within its span
NUMBER = Input("number", Kind.INT)  # among all those of a pass
MOST_BEHIND = 2


@dataclass(frozen=True)
class SpanInput(Input):
    """A value for each span. With `behind`, it is for the particles born that many before, which a ribbon joins."""

    reader: Callable[[Spans], Array] = field(compare=False, repr=False)
    behind: int = 0

    def of(self, spans: Spans) -> Array:
        return self.reader(spans.behind[self.behind - 1] if self.behind else spans)

    def earlier(self, behind: int) -> "SpanInput":
        return replace(self, behind=behind)


def span_input(name: str, reader: Callable[[Spans], Array], kind: Kind = Kind.FLOAT) -> SpanInput:
    return SpanInput(name, kind, reader)


def sixteenths(seconds: Array) -> Array:
    """A time is stored as whole sixteenths of a second and a rest, so that a late one is as precise as an early one."""
    return np.floor(seconds * 16)


def _children(generation: int) -> SpanInput:
    def reader(spans: Spans) -> Array:
        return np.full(len(spans.ticks), spans.children_per_parent[generation])

    return span_input(f"children per parent {generation}", reader, Kind.INT)


# See `Spans` for what these mean.
SERIAL = span_input("serial", lambda spans: spans.serial, Kind.INT)
SERIAL_STEP = span_input("serial step", lambda spans: spans.serial_step, Kind.INT)
GROUP = span_input("group", lambda spans: spans.group, Kind.INT)
AGE = span_input("age", lambda spans: spans.age)
LAG = span_input("lag", lambda spans: np.asarray(spans.lag))
INTERVAL = span_input("interval", lambda spans: spans.interval)
PHASE = span_input("phase", lambda spans: spans.since_play % spans.cycle)
CYCLE = span_input("cycle", lambda spans: np.full(len(spans.ticks), spans.cycle))
PLAY_RANDOM = span_input("play random", lambda spans: spans.play_random)
OWNER = span_input("owner", lambda spans: spans.owner)
ROW = span_input("row", lambda spans: spans.row)
LINKS = span_input("links", lambda spans: np.asarray(spans.links))
CHILDREN_PER_PARENT = tuple(map(_children, range(MAX_GENERATIONS - 1)))

# For keys: the first birth as a time on the clock, the knots before the first and the last, and the present's place.
BIRTH_SIXTEENTHS = span_input("birth sixteenths", lambda spans: sixteenths(spans.birth))
BIRTH_REST = span_input("birth rest", lambda spans: spans.birth % (1 / 16))
FIRST_KNOT = span_input("first knot", lambda spans: spans.first_knot[0])
LAST_KNOT = span_input("last knot", lambda spans: spans.last_knot)
KNOT_NOW = span_input("knot now", lambda spans: spans.query.knot_now[0][spans.row])
FRACTION_NOW = span_input("fraction now", lambda spans: spans.query.knot_now[1][spans.row])

# For replays: the first birth as whole seconds on the clock and a rest, and the particles of a span that are left out.
BIRTH_SECOND = span_input("birth second", lambda spans: np.floor(spans.birth))
PAST_SECOND = span_input("past second", lambda spans: spans.birth % 1)
SKIPPED = span_input("skipped", lambda spans: spans.skipped, Kind.INT)

# For objects: the first birth in its play, and the scene's frame now.
SINCE_PLAY = span_input("since play", lambda spans: spans.since_play)
FRAME_NOW = span_input("frame now", lambda spans: spans.query.times[spans.row] * spans.query.fps)
# For a ribbon's UVs: how far the emitter has gone and turned in the play by the first birth, and the pace of each.
SWEPT = span_input("swept", lambda spans: spans.swept[0], Kind.VECTOR)
SWEPT_PACE = span_input("swept pace", lambda spans: spans.swept[1], Kind.VECTOR)

# For a back end that holds the tracks, and finds each span's place in them.
PIECE = span_input("piece", lambda spans: spans.piece)
PER_TICK = span_input("per tick", lambda spans: spans.per_tick)


@dataclass(frozen=True)
class TrackInput(Input):
    """A value for each piece of a track."""

    reader: Callable[[Track], Array] = field(compare=False, repr=False)


def track_input(channel: Channel, is_slope: bool = False) -> TrackInput:
    """A channel's value at the start of each piece, or its slope."""
    rows, kind = attrgetter("slope" if is_slope else "state"), Kind.VECTOR if channel.is_vector else Kind.FLOAT
    name = f"{channel.name} slope" if is_slope else channel.name
    return TrackInput(name, kind, lambda track: rows(track)[:, channel.column])


TRACK_STATE = {channel: track_input(channel) for channel in ALL_CHANNELS}
TRACK_SLOPE = {channel: track_input(channel, is_slope=True) for channel in ALL_CHANNELS}


@dataclass(frozen=True, kw_only=True)
class ChannelInput(SpanInput):
    """One channel of the emitter's state at a span's first birth, its slope there, or its value now."""

    channel: Channel
    is_slope: bool = False
    is_now: bool = False

    @classmethod
    def at_birth(cls, channel: Channel, is_slope: bool = False) -> "ChannelInput":
        own, rows = (TRACK_SLOPE if is_slope else TRACK_STATE)[channel], attrgetter("slope" if is_slope else "state")
        return cls(own.name, own.kind, lambda spans: rows(spans)[:, channel.column], channel=channel, is_slope=is_slope)

    @classmethod
    def now(cls, channel: Channel) -> "ChannelInput":
        kind = TRACK_STATE[channel].kind
        return cls(
            f"{channel.name} now", kind, lambda spans: spans.present[:, channel.column], channel=channel, is_now=True
        )


LIVE = LiveControls(*(ChannelInput.now(channel).expr for channel in LIVE_CHANNELS))


ViewValues = Mapping[str, ArrayLike]  # by the names of `View`'s fields


class ViewInput(Input):
    pass


@dataclass(frozen=True)
class View(Globals):
    eye: Expr
    back: Expr  # the view's Z axis
    up: Expr
    perspective: Expr  # 1 or 0

    @function
    def toward(self, position: Expr) -> Expr:
        """The direction from a point to whoever sees it."""
        return normalize(mix(self.back, self.eye - position, self.perspective))


VIEW = View(
    ViewInput("eye", Kind.VECTOR).expr,
    ViewInput("back", Kind.VECTOR).expr,
    ViewInput("up", Kind.VECTOR).expr,
    ViewInput("perspective", Kind.FLOAT).expr,
)
