"""Finds the surfaces that a particle meets on one straight stretch of its path.

Two rays are cast. One runs along the stretch, so the particle's center crosses nothing. A short one from its end feels
for the surface that it slides on, or that its radius touches. A moving body is met in its own space.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from ..expressions.expr import (
    TRUE,
    Expr,
    Kind,
    absolute,
    dot,
    length,
    lift,
    lookup,
    maximum,
    normalize,
    raycast,
    saturate,
    select,
    vector,
)
from ..expressions.functions import function
from ..expressions.loops import chosen, for_both, loop
from .bodies import Body, body_of, origin_of, pose_of, reach_of, triangle_of
from .layer_inputs import LayerInputs
from .pose import Pose
from .scene_time import Frame
from .shapes import UP

T = TypeVar("T")

_NONE = 1e9


@dataclass(frozen=True)
class Stretch:
    start: Expr
    end: Expr
    frames: tuple[Frame, Frame]
    gap: Expr  # that the particle's center keeps from surfaces
    probe: Expr  # the second ray, from the end


@dataclass(frozen=True)
class Contact:
    """A plane, as it lies at the end of the stretch."""

    normal: Expr  # on the particle's side
    before: Expr  # the distances of the stretch's ends from it, less the gap
    after: Expr
    body: Expr  # negative for the layer's own ground
    label: Expr
    side: Expr  # 1 for the front of a triangle, and -1 for its back

    @property
    def is_found(self) -> Expr:
        return self.after < _NONE / 2

    @property
    def fraction(self) -> Expr:
        """Of the stretch, at which it is reached."""
        return select(self.after < 0, maximum(self.before, 0) / (maximum(self.before, 0) - self.after), _NONE)


Ray = tuple[Expr, Expr]  # an origin and a way
Contacts = tuple[Contact, Contact]  # of the two rays
NOTHING = Contact(UP, lift(_NONE), lift(_NONE), lift(-1), lift(0), lift(1))


@function
def _plane(stretch: Stretch, start: Expr, way: Expr, point: Expr, front: Expr, body: Expr, label: Expr) -> Contact:
    side = select(dot(front, way) < 0, 1, -1)
    before, after = (dot(each - point, front) * side - stretch.gap for each in (start, stretch.end))
    return Contact(front * side, before, after, body, label, side)


@function
def _nearer(old: Contacts, new: Contacts, are_found: tuple[Expr, Expr]) -> Contacts:
    """The gap can make two planes seem to be reached at once, so the order goes by depth too."""
    order = [each.fraction + each.after * 1e-4 for each in (old[0], new[0])]
    return (
        chosen(are_found[0] & (order[1] < order[0]), new[0], old[0]),
        chosen(are_found[1] & (new[1].after < old[1].after), new[1], old[1]),
    )


def _rays(stretch: Stretch, start: Expr, margin: Expr) -> list[Ray]:
    """Both are drawn out by the margin."""
    along, down = normalize(stretch.end - start), normalize(stretch.probe)
    return [
        (start - along * margin, stretch.end - start + along * (stretch.gap + margin * 2)),
        (stretch.end - down * margin, stretch.probe + down * (margin * 2)),
    ]


def _cast(layer: LayerInputs, stretch: Stretch, group: Expr, rays: Sequence[Ray]) -> list[tuple[Expr, ...]]:
    """For each ray: the normal, the fraction, the label, and whether it hit."""
    is_probing = dot(stretch.probe, stretch.probe) > 0
    first, second = for_both(
        "rays", lambda ray: raycast(layer.scene.meshes, group, *ray), (rays[0], rays[1]), is_probing
    )
    return [(*first, first[1] < 1.5), (*second, is_probing & (second[1] < 1.5))]


@function
def _on_still(layer: LayerInputs, stretch: Stretch, found: Contacts) -> Contacts:
    rays = _rays(stretch, stretch.start, lift(0))
    hits = _cast(layer, stretch, lift(0), rays)
    first, second = (
        _plane(stretch, stretch.start, way, origin + way * fraction, front, lift(0), label)
        for (origin, way), (front, fraction, label, _) in zip(rays, hits, strict=True)
    )
    return _nearer(found, (first, second), (hits[0][3], hits[1][3]))


def _on_triangle(layer: LayerInputs, stretch: Stretch, body: Body, way: Expr, rigid: Contact) -> Contact:
    """The rays meet a deforming mesh as it is on the nearest frame. This follows the triangle that they found."""
    before, after = (triangle_of(layer, body, rigid.label, each) for each in stretch.frames)
    start = after.to_world(before.to_own(stretch.start))
    return _plane(stretch, start, way, after.origin, after.axes[2], rigid.body, rigid.label)


def _margin(layer: LayerInputs, stretch: Stretch, body: Body) -> Expr:
    """How far a deforming body's surface may lie from its mesh."""
    if not (layer.meets and layer.meets.deforms):
        return lift(0)
    first, last = stretch.frames
    frames = absolute((last.whole - first.whole) + (last.fraction - first.fraction))
    return maximum(reach_of(layer, body, first)[1], reach_of(layer, body, last)[1]) * (frames + 0.5)


@function
def _on_body(layer: LayerInputs, stretch: Stretch, number: Expr, found: Contacts) -> Contacts:
    assert layer.meets
    body = body_of(layer, number)
    before, after = (pose_of(layer, body, each) for each in stretch.frames)
    start, new, are_found = after.to_world(before.to_own(stretch.start)), [], []
    rays, turn = _rays(stretch, start, _margin(layer, stretch, body)), Pose(after.axes, lift(0, Kind.VECTOR))
    hits = _cast(layer, stretch, body.group(stretch.frames[1]), [(after.to_own(a), turn.to_own(b)) for a, b in rays])
    for (origin, way), (front, fraction, label, is_found) in zip(rays, hits, strict=True):
        contact = _plane(stretch, start, way, origin + way * fraction, after.normal_to_world(front), number, label)
        if layer.meets.deforms:
            contact = chosen(body.deforms, _on_triangle(layer, stretch, body, way, contact), contact)
            slack = maximum(length(stretch.probe) - stretch.gap, 0) if new else -1e-4
            is_found &= ~body.deforms | ((contact.before > -stretch.gap - maximum(slack, 0)) & (contact.after < slack))
        new.append(contact)
        are_found.append(is_found)
    return _nearer(found, (new[0], new[1]), (are_found[0], are_found[1]))


@function
def _is_near(layer: LayerInputs, stretch: Stretch, number: Expr) -> Expr:
    """Whether the rays come within a body's sphere."""
    body, (first, last) = body_of(layer, number), stretch.frames
    start, end = stretch.start - origin_of(layer, body, first), stretch.end - origin_of(layer, body, last)
    way, radius = end - start, reach_of(layer, body, last)[0]
    nearest = start + way * saturate(-dot(start, way) / maximum(dot(way, way), 1e-20))
    slack = _margin(layer, stretch, body) + stretch.gap + length(stretch.probe)
    return (radius > 0) & (length(nearest) < maximum(radius, reach_of(layer, body, first)[0]) * 1.05 + slack)


def _over_bodies(
    name: str,
    layer: LayerInputs,
    goes_on: Expr,
    is_near: Callable[[Expr], Expr],
    visit: Callable[[Expr, T], T],
    start: T,
) -> T:
    """Walks the tree of spheres. A particle first finds its next body, so that all visit theirs together."""
    count = layer.scene.node_count

    def search(state: tuple[Expr, Expr]) -> tuple[Expr, tuple[Expr, Expr]]:
        node = lookup(layer.scene.nodes, state[0])
        enters = is_near(node.x)
        following, is_found = select(enters, state[0] + 1, node.y), enters & (node.z > 0.5)
        return ~is_found & (following < count - 0.5), (following, select(is_found, node.x, -1))

    def next_body(place: Expr, goes_on: Expr) -> tuple[Expr, Expr]:
        return loop(f"{name} search", goes_on & (place < count - 0.5), (place, lift(-1)), search, count)

    def step(state: tuple[Expr, Expr, T]) -> tuple[Expr, tuple[Expr, Expr, T]]:
        place, number = next_body(state[0], TRUE)
        return number > -0.5, (place, number, visit(state[1], state[2]))

    place, number = next_body(lift(0), goes_on)
    return loop(name, number > -0.5, (place, number, start), step, count)[2]


def on_colliders(layer: LayerInputs, stretch: Stretch, found: Contacts) -> Contacts:
    """The nearer of those that are already found and those of the colliders."""
    assert layer.meets
    found = _on_still(layer, stretch, found) if layer.meets.still else found
    if not layer.meets.bodies:
        return found
    return _over_bodies(
        "bodies", layer, TRUE, partial(_is_near, layer, stretch), partial(_on_body, layer, stretch), found
    )


@function
def on_ground(stretch: Stretch, level: Expr, is_used: Expr) -> Contacts:
    """The ground takes no account of the gap, as in the formula."""
    plane = replace(NOTHING, before=stretch.start.z - level, after=stretch.end.z - level)
    is_probed = plane.after < maximum(-stretch.probe.z - stretch.gap, 0)
    is_crossed = (plane.after < 0) & (plane.after < plane.before - 1e-6)
    return chosen(is_used & is_crossed, plane, NOTHING), chosen(is_used & is_probed, plane, NOTHING)


@function
def _leaves_volume(layer: LayerInputs, number: Expr, point: Expr, frame: Frame) -> Expr:
    body, (radius, _) = body_of(layer, number), reach_of(layer, body_of(layer, number), frame)
    pose = pose_of(layer, body, frame)
    way = Pose(pose.axes, lift(0, Kind.VECTOR)).to_own(vector(0.02, 0.03, 2.1) * radius)
    front, fraction, _ = raycast(layer.scene.meshes, body.group(frame), pose.to_own(point), way)
    return (fraction < 1.5) & (dot(front, way) > 0)


def is_in_volume(layer: LayerInputs, point: Expr, frame: Frame, is_asked: Expr) -> Expr:
    """A ray from inside a closed mesh first meets the back of a face."""

    def is_near(number: Expr) -> Expr:
        body = body_of(layer, number)
        return body.is_volume & (length(point - origin_of(layer, body, frame)) < reach_of(layer, body, frame)[0])

    def visit(number: Expr, inside: Expr) -> Expr:
        return select(_leaves_volume(layer, number, point, frame), 1, inside)

    return _over_bodies("volumes", layer, is_asked, is_near, visit, lift(0)) > 0.5
