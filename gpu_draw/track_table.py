"""A cast's tracks on the GPU, where each particle looks its own birth up. So spans need not be cut at segments."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.expressions.expr import Expr, Kind, variable
from ..core.history.batch import EmitterBatch
from ..core.history.track import STATE, Floats
from ..core.schedule.spans import Spans
from . import resources
from .packing import Layout


def _quantity(name: str) -> Expr:
    return variable("track", name, Kind.VECTOR if isinstance(STATE.get(name.partition(".")[0]), slice) else Kind.FLOAT)


# A segment, in the order of `texture`'s columns.
_LAYOUT = Layout(map(_quantity, ("start.whole", "start.rest", *STATE, *(f"{name}.slope" for name in STATE))))
TEXELS = _LAYOUT.texels

# What the look-up needs of each span.
INPUTS = (
    variable("span", "segment", Kind.INT),
    variable("span", "last_segment", Kind.INT),
    variable("span", "birth.whole"),
    variable("span", "birth.rest"),
    variable("span", "per_tick", Kind.INT),
    variable("span", "interval"),
)


def _split(seconds: Floats) -> tuple[Floats, Floats]:
    """See `since_start` in `shaders/law_comp.glsl`."""
    whole = np.floor(seconds * 16)
    return whole, seconds - whole / 16


def column(spans: Spans, name: str) -> Any:
    if name.startswith("birth."):
        return _split(spans.now - spans.age)[name == "birth.rest"]
    return spans.per_tick.astype(np.int64) if name == "per_tick" else spans.column(name)


def texture(batch: EmitterBatch) -> Any:
    if batch not in resources.attached:
        starts = np.column_stack(_split(batch.start))
        resources.attached[batch] = resources.in_rows(resources.ROW_SPANS, starts, batch.state, batch.slope)
    return resources.attached[batch]


def holds(each: Expr) -> bool:
    return each.detail[0] == "span" and each.detail[1].removesuffix(".slope") in STATE


def search(supply: Callable[[Expr], str]) -> str:
    """GLSL that finds the segment in which this particle is born."""
    first, last, whole, rest, per_tick, interval = map(supply, INPUTS)
    return (
        f"  vec2 birth = vec2({whole}, {rest} + float(int(index / {per_tick})) * {interval});\n"
        f"  int segment = find_segment(int({first}), int({last}), birth);\n"
        "  float into_segment = since_start(segment, birth);\n"
        + "".join(f"  vec4 track{part} = track_texel(segment, {part});\n" for part in range(TEXELS))
    )


def glsl(each: Expr) -> str:
    """The law is given the state at the birth itself, and so no slope."""
    name = each.detail[1]
    if name not in STATE:
        return f"{each.kind.value}(0.0)"
    state, slope = (_LAYOUT.glsl(_quantity(part), "track{}") for part in (name, f"{name}.slope"))
    return f"{state} + {slope} * into_segment"
