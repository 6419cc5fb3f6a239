"""The law, rewritten to read everything from memory as `layout` arranges it. So an edit to a value builds no nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

from ..core import law
from ..core.expressions.derivative import derivative
from ..core.expressions.expr import (
    Expr,
    Kind,
    alias,
    cross,
    floor,
    length,
    lift,
    lookup,
    maximum,
    minimum,
    normalize,
    to_int,
    variable,
    vector,
)
from ..core.expressions.functions import contents, function, substitute_throughout, with_calls
from ..core.history.track import STATE
from ..core.law import sprites
from ..core.law.birth import POSE, transform
from ..core.law.inputs import VIEW
from ..core.model.lineage import Switches
from .builder import formula_key
from .layout import BEHIND, HALF, PLACES

_RANKS = 64  # neighbours that each get a place of their own within the hair


def given(name: str, kind: Kind = Kind.FLOAT) -> Expr:
    """An input that the part's node group supplies."""
    return variable("node", name, kind)


@function
def _header(row: Expr) -> tuple[Expr, ...]:
    found = lookup("Header", row)
    return found, found.x, found.y, found.z


@function
def _column(row: Expr, index: Expr) -> tuple[Expr, ...]:
    _, high, low, stride = _header(row)
    found = lookup("Memory", to_int(high) * HALF + to_int(low) + to_int(index * stride))
    return found, found.x, found.y, found.z


def _read(name: str, kind: Kind = Kind.FLOAT, index: Expr | None = None) -> Expr:
    """A value of the header, or with an index, one row of a column."""
    if kind is Kind.INT:
        return to_int(_read(f"{name}.high", index=index)) * HALF + to_int(_read(f"{name}.low", index=index))
    row, axis = PLACES[name]
    whole, *axes = _header(lift(row)) if index is None else _column(lift(row), index)
    return alias(whole if kind is Kind.VECTOR else axes[axis], name)


def _span(name: str, kind: Kind = Kind.FLOAT) -> Expr:
    return _read(f"span.{name}", kind, given("span"))


def _since(name: str, index: Expr) -> Expr:
    # Whole frames subtract exactly, so a late frame is as precise as an early one.
    frames = given("Frame") - _read(f"{name}.frame", index=index)
    return frames * _read("part.frame_seconds") - _read(f"{name}.seconds", index=index)


def _age() -> Expr:
    return _since("span.birth", given("span"))


def _into_pose() -> Expr:
    return alias(_since("track.start", given("pose")), "pose")


@function
def _along(row: Expr, slope_row: Expr, segment: Expr, time: Expr) -> tuple[Expr, ...]:
    found = _column(row, segment)[0] + _column(slope_row, segment)[0] * time
    return found, found.x, found.y, found.z


def _state(name: str, kind: Kind, segment: Expr, time: Expr | None) -> Expr:
    """A quantity of the track, or its slope, at a time within a segment."""
    if time is None or name.endswith(".slope"):
        return _read(f"track.{name}", kind, segment)
    (row, axis), (slope_row, _) = PLACES[f"track.{name}"], PLACES[f"track.{name}.slope"]
    whole, *axes = _along(lift(row), lift(slope_row), segment, time)
    return alias(alias(whole if kind is Kind.VECTOR else axes[axis], f"track.{name}"), f"track.{name}.slope")


def _linked_state(name: str, kind: Kind, segment: Expr, time: Expr | None) -> Expr:
    """The same, where the pose is completed by a matrix that the nodes read from a library; see `linked`."""
    quantity, dot, slope = name.partition(".")
    if quantity not in POSE:
        return _state(name, kind, segment, time)
    x, y, z, origin = (_state(each + dot + slope, kind, segment, time) for each in POSE)
    column = _read("links", kind, _read("track.link", index=segment) * len(POSE) + POSE.index(quantity))
    return transform((x, y, z), column) + (origin if quantity == "origin" else 0)


@cache
def _from_memory(is_animated: bool, is_linked: bool) -> Callable[[Expr], Expr]:
    state = _linked_state if is_linked else _state

    def replace(expr: Expr) -> Expr:
        if expr.op == "lookup" and expr.detail not in ("Header", "Memory"):
            return _read(f"table.{expr.detail}", expr.kind, floor(expr.args[0]))
        scope, name = expr.detail if expr.op == "input" else ("", "")
        if scope == "layer":
            return _read(f"layer.{name}", expr.kind)
        if scope != "span":
            return given(name.title(), expr.kind) if scope == "view" else expr
        if name.startswith("now."):
            return state(name.removeprefix("now."), expr.kind, given("pose"), _into_pose())
        behind = max((each for each in BEHIND if name.startswith(each)), key=len)
        if name.removeprefix(behind).removesuffix(".slope") in STATE:
            time = _span(f"{behind}into_segment") if is_animated else None
            return state(name.removeprefix(behind), expr.kind, _span(f"{behind}segment"), time)
        return _age() if name == "age" else _span(name, expr.kind)

    return replace


@cache
def scheduling() -> dict[str, Expr]:
    """The same for every part: the counts, each span's live particles, and whether a pose is the present one."""

    def ticks_born(before: str) -> Expr:
        return minimum(maximum(floor((_age() - _span(before)) / _span("interval")) + 1, 0), _span("ticks"))

    with with_calls():
        first, pose = ticks_born("oldest"), given("pose")
        has_begun = _into_pose() > _read("track.from", index=pose)
        return {
            "span_count": _read("part.span_count"),
            "pose_count": _read("part.pose_count"),
            "amount": (ticks_born("newest") - first) * _span("per_tick"),
            "skip": first * _span("per_tick"),
            "owner": _span("owner"),
            "is_now": has_begun & (_since("track.end", pose) < _read("track.until", index=pose)),
        }


@dataclass(frozen=True, eq=False)
class Program:
    key: str
    sprite: dict[str, Expr]  # evaluated for each particle
    has_poses: bool  # whether it follows its emitter's present pose
    reads: dict[str, Kind]  # the names of `layout` that it needs


@function
def _placed(centre: Expr, velocity: Expr) -> Expr:
    # Cycles sees only one of two faces that coincide, so each is moved a hair along the line of sight.
    rank = given("point") / _RANKS
    depth_jitter = (rank - floor(rank) - 0.5) * _read("part.hair") * length(centre - VIEW.eye)
    return centre + VIEW.toward(centre) * depth_jitter + velocity * given("Shift")


@function
def _thickness(x: Expr, y: Expr) -> Expr:
    """A quad has no depth, but its matrix should not be singular."""
    return normalize(cross(x, y)) * 1e-20


@function
def _look(scale: Expr) -> tuple[Expr, Expr]:
    return vector(_read("part.look"), _read("part.soft") * scale, _read("part.order")), _read("part.grid", Kind.VECTOR)


@lru_cache(maxsize=256)
def program(
    features: tuple[Switches, ...], is_trail: bool, is_flat: bool, is_animated: bool, is_linked: bool, is_swept: bool
) -> Program:
    replace = _from_memory(is_animated, is_linked)
    with with_calls():
        sprite = law.sprite.__wrapped__(features, is_animated, is_trail)  # the cached ones have no calls
        p, velocity = sprite.particle, lift(0, Kind.VECTOR)
        if not is_trail:
            position, velocity = substitute_throughout((p.flight.position, p.flight.velocity), replace)
            velocity = (velocity + derivative(position, _into_pose())) * _read("part.stretch")
        if is_swept:
            sprite = sprites.swept(sprite, velocity * _read("part.sweep"))
        (x, y, z), (look, grid) = sprite.axes, _look(p.birth.scale)
        outputs = {
            "shown": sprite.shown, "centre": _placed(sprite.centre, velocity),
            "x": x, "y": y, "z": _thickness(x, y) if is_flat else z, "color": sprite.color, "alpha": sprite.alpha,
            "age": p.birth.age, "progress": p.life.progress, "random": p.birth.random("material"), "velocity": velocity,
            "surface": vector(sprite.tile, *sprite.v_range), "look": look, "grid": grid,
        }  # fmt: skip
        results = substitute_throughout(list(outputs.values()), replace)
    has_poses = given("pose") in contents(results)
    common = [each for name, each in scheduling().items() if has_poses or name != "is_now"]
    everything = [*results, *common]
    reads = {each.detail: each.kind for each in contents(everything) if each.op == "alias" and each.detail in PLACES}
    return Program(formula_key(everything), dict(zip(outputs, results, strict=True)), has_poses, reads)
