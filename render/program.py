"""The law, rewritten to read everything from a list of vectors: the vertices of the mesh that its nodes are given.

A part's stretch of that memory starts at `base` with its values. Its tables, spans and poses follow, at offsets that
are among those values. So an edit to a value changes only the mesh.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..core import law
from ..core.derivative import derivative
from ..core.expr import (
    Expr,
    Kind,
    alias,
    component,
    cross,
    floor,
    in_order,
    length,
    lift,
    lookup,
    maximum,
    minimum,
    normalize,
    substitute,
    to_int,
    variable,
    vector,
)
from ..core.law import sprites
from ..core.law.inputs import VIEW
from . import generated
from .builder import describe

_RANKS = 64  # neighbours that each get a place of their own within the hair


class Record:
    """Gives each input a place among some rows of three floats, as it is first asked for."""

    def __init__(self, first_row: Expr) -> None:
        self._first_row = first_row
        self.rows = 0
        self._free: list[tuple[int, int]] = []
        self._places: dict[tuple[str, Kind], list[tuple[int, int]]] = {}

    def _new_row(self) -> list[tuple[int, int]]:
        self.rows += 1
        return [(self.rows - 1, axis) for axis in range(3)]

    def _one_float(self) -> tuple[int, int]:
        self._free = self._free or self._new_row()
        return self._free.pop(0)

    def read(self, name: str, kind: Kind = Kind.FLOAT) -> Expr:
        if (name, kind) not in self._places:
            floats = range(2 if kind is Kind.INT else 1)
            self._places[name, kind] = self._new_row() if kind is Kind.VECTOR else [self._one_float() for _ in floats]
        places = self._places[name, kind]
        if kind is Kind.VECTOR:
            return lookup("memory", self._first_row + places[0][0])
        values = [component(lookup("memory", self._first_row + row), axis) for row, axis in places]
        return to_int(values[0]) * 2**16 + to_int(values[1]) if kind is Kind.INT else values[0]

    def filled(self, count: int, value: Callable[[str], Any]) -> Any:
        """`count` records, as rows."""
        rows = np.zeros((count, self.rows, 3), np.float32)
        for (name, kind), places in self._places.items():
            given = np.asarray(value(name))
            parts = (given >> 16, given & 0xFFFF) if kind is Kind.INT else given.T if kind is Kind.VECTOR else [given]
            for (row, axis), part in zip(places, parts, strict=True):
                rows[:, row, axis] = part
        return rows.reshape(-1, 3)


def given(name: str, kind: Kind = Kind.FLOAT) -> Expr:
    """An input that the part's node group supplies."""
    return variable("node", name, kind)


@dataclass(frozen=True, eq=False)
class Program:
    key: str
    values: Record
    span: Record
    pose: Record
    # Evaluated once; for each span; for each pose; and for each particle.
    counts: dict[str, Expr]
    window: dict[str, Expr]
    pose_is_now: Expr
    sprite: dict[str, Expr]


@lru_cache(maxsize=256)
def program(sprite: law.Sprite, is_trail: bool, is_strip: bool, is_solid: bool, is_swept: bool) -> Program:
    base = given("Base")
    values = Record(base)
    span = Record(base + values.read("at.spans") + given("span") * values.read("at.span_rows"))
    pose = Record(base + values.read("at.poses") + given("pose") * values.read("at.pose_rows"))

    def since(record: Record, name: str) -> Expr:
        # Whole frames subtract exactly, so a late frame is as precise as an early one.
        frames = given("Frame") - record.read(f"{name}.frame")
        return frames * values.read("at.frame_seconds") - record.read(f"{name}.seconds")

    age, into_pose = since(span, "birth"), alias(since(pose, "start"), "pose")

    def from_memory(expr: Expr) -> Expr:
        if expr.op == "lookup" and expr.detail != "memory":
            return lookup("memory", base + values.read(f"table.{expr.detail}") + floor(expr.args[0]))
        scope, name = expr.detail if expr.op == "input" else ("", "")
        if scope == "span" and name.startswith("now."):
            return pose.read(name[4:], expr.kind) + pose.read(f"{name[4:]}.slope", expr.kind) * into_pose
        if scope == "span":
            return age if name == "age" else span.read(name, expr.kind)
        if scope == "layer":
            return values.read(name, expr.kind)
        return given(name.title(), expr.kind) if scope == "view" else expr

    def read(*exprs: Expr) -> list[Expr]:
        return substitute(exprs, from_memory)

    p = sprite.particle
    position, velocity = read(p.flight.position, p.flight.velocity)
    velocity = lift(0, Kind.VECTOR) if is_trail else velocity + derivative(position, into_pose)
    velocity *= values.read("at.stretch")
    if is_swept:
        sprite = sprites.swept(sprite, given("travel", Kind.VECTOR))
    x, y, z = sprite.axes
    if not (is_solid or is_strip):
        z = normalize(cross(x, y)) * 1e-20  # a quad has no depth, but its matrix should not be singular
    # Cycles sees only one of two faces that coincide, so each is moved a hair along the line of sight.
    rank = given("point") / _RANKS
    hair = (rank - floor(rank) - 0.5) * values.read("at.hair") * length(sprite.centre - VIEW.eye)
    outputs = {
        "shown": sprite.shown, "centre": sprite.centre + VIEW.toward(sprite.centre) * hair, "x": x, "y": y, "z": z,
        "color": sprite.color, "alpha": sprite.alpha, "surface": vector(sprite.tile, *sprite.v_range),
        "age": p.birth.age, "progress": p.life.progress, "random": p.birth.random("material"), "scale": p.birth.scale,
    }  # fmt: skip
    travel = velocity * values.read("at.sweep")
    rewritten = substitute(
        read(*outputs.values()), lambda each: travel if each is given("travel", Kind.VECTOR) else each
    )
    outputs = dict(zip(outputs, rewritten, strict=True)) | {"velocity": velocity}
    outputs["centre"] += velocity * given("Shift")
    outputs["look"] = vector(
        values.read("at.look"), values.read("at.soft") * outputs.pop("scale"), values.read("at.order")
    )
    outputs["grid"] = values.read("at.grid", Kind.VECTOR)

    def ticks_born(before: str) -> Expr:
        return minimum(maximum(floor((age - span.read(before)) / span.read("interval")) + 1, 0), span.read("ticks"))

    first = ticks_born("oldest")
    window = {"amount": (ticks_born("newest") - first) * span.read("per_tick"), "skip": first * span.read("per_tick")}
    window["owner"] = span.read("owner")
    pose_is_now = (into_pose > pose.read("from")) & (since(pose, "end") < pose.read("until"))
    counts = {name: values.read(f"at.{name}") for name in ("span_count", "pose_count")}
    everything = [*counts.values(), *window.values(), pose_is_now, *outputs.values()]
    key = generated.digest(describe(in_order(everything)))
    return Program(key, values, span, pose, counts, window, pose_is_now, outputs)
