"""Finds the surfaces that a particle meets on one straight stretch of its path.

Two rays are cast. One runs along the stretch, so the particle's center crosses nothing. A short one from its end feels
for the surface that it slides on, or that its radius touches. A moving body is met in its own space.
"""

from dataclasses import dataclass, replace

from ..expressions.expr import (
    TRUE,
    Expr,
    Kind,
    absolute,
    dot,
    length,
    lift,
    maximum,
    normalize,
    raycast,
    saturate,
    select,
    vector,
)
from ..expressions.functions import function
from ..expressions.loops import chosen, loop, when
from .bodies import Body, Pose, body_of, origin_of, pose_of, reach_of, triangle_of
from .layer_inputs import LayerInputs
from .scene_time import Frame
from .shapes import UP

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


def _rays(stretch: Stretch, start: Expr, margin: Expr) -> list[tuple[Expr, Expr]]:
    """Each is an origin and a way. Both are drawn out by the margin."""
    along, down = normalize(stretch.end - start), normalize(stretch.probe)
    return [
        (start - along * margin, stretch.end - start + along * (stretch.gap + margin * 2)),
        (stretch.end - down * margin, stretch.probe + down * (margin * 2)),
    ]


@function
def _on_still(layer: LayerInputs, stretch: Stretch, found: Contacts) -> Contacts:
    new, are_found = [], []
    for origin, way in _rays(stretch, stretch.start, lift(0)):
        front, fraction, label = raycast(layer.scene.meshes, lift(0), origin, way)
        new.append(_plane(stretch, stretch.start, way, origin + way * fraction, front, lift(0), label))
        are_found.append(fraction < 1.5)
    return _nearer(found, (new[0], new[1]), (are_found[0], are_found[1]))


def _on_triangle(layer: LayerInputs, stretch: Stretch, body: Body, way: Expr, rigid: Contact) -> Contact:
    """The rays meet a deforming mesh as it is on the nearest frame. This follows the triangle that they found."""
    before, after = (triangle_of(layer, body, rigid.label, each) for each in stretch.frames)
    start = after.to_world(before.to_own(stretch.start))
    return _plane(stretch, start, way, after.origin, after.axes[2], rigid.body, rigid.label)


@function
def _on_body(layer: LayerInputs, stretch: Stretch, number: Expr, margin: Expr, found: Contacts) -> Contacts:
    assert layer.meets
    body = body_of(layer, number)
    before, after = (pose_of(layer, body, each) for each in stretch.frames)
    start, new, are_found = after.to_world(before.to_own(stretch.start)), [], []
    for origin, way in _rays(stretch, start, margin):
        own_way = Pose(after.axes, lift(0, Kind.VECTOR)).to_own(way)
        front, fraction, label = raycast(
            layer.scene.meshes, body.group(stretch.frames[1]), after.to_own(origin), own_way
        )
        contact = _plane(stretch, start, way, origin + way * fraction, after.normal_to_world(front), number, label)
        is_found = fraction < 1.5
        if layer.meets.deforms:
            contact = chosen(body.deforms, _on_triangle(layer, stretch, body, way, contact), contact)
            slack = maximum(length(stretch.probe) - stretch.gap, 0) if new else -1e-4
            is_found &= ~body.deforms | ((contact.before > -stretch.gap - maximum(slack, 0)) & (contact.after < slack))
        new.append(contact)
        are_found.append(is_found)
    return _nearer(found, (new[0], new[1]), (are_found[0], are_found[1]))


@function
def _is_near(layer: LayerInputs, stretch: Stretch, number: Expr) -> tuple[Expr, Expr]:
    """Whether the rays come within a body's sphere, and how far its surface may lie from its mesh."""
    assert layer.meets
    body, (first, last) = body_of(layer, number), stretch.frames
    start, end = stretch.start - origin_of(layer, body, first), stretch.end - origin_of(layer, body, last)
    way, (radius, margin) = end - start, reach_of(layer, body, last)
    if layer.meets.deforms:
        frames = absolute((last.whole - first.whole) + (last.fraction - first.fraction))
        margin = maximum(margin, reach_of(layer, body, first)[1]) * (frames + 0.5)
    else:
        margin = lift(0)
    nearest = start + way * saturate(-dot(start, way) / maximum(dot(way, way), 1e-20))
    return length(nearest) < radius * 1.05 + margin + stretch.gap + length(stretch.probe), margin


def on_colliders(layer: LayerInputs, stretch: Stretch, found: Contacts) -> Contacts:
    """The nearer of those that are already found and those of the colliders."""
    assert layer.meets
    if not layer.meets.bodies:
        return _on_still(layer, stretch, found)

    def step(state: tuple[Expr, Contacts]) -> tuple[Expr, tuple[Expr, Contacts]]:
        number, nearest = state
        is_near, margin = _is_near(layer, stretch, number)
        # The number goes through the state, or the whole cast would be computed before the test.
        _, nearest = when(
            "near body", is_near, state, lambda own: (own[0], _on_body(layer, stretch, own[0], margin, own[1]))
        )
        return number + 1.5 < layer.scene.body_count, (number + 1, nearest)

    return loop("bodies", TRUE, (lift(0), found), step, layer.scene.body_count)[1]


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

    def step(state: tuple[Expr, Expr]) -> tuple[Expr, tuple[Expr, Expr]]:
        number, body = state[0], body_of(layer, state[0])
        is_near = body.is_volume & (length(point - origin_of(layer, body, frame)) < reach_of(layer, body, frame)[0])
        _, inside = when(
            "near volume",
            is_near,
            state,
            lambda own: (own[0], select(_leaves_volume(layer, own[0], point, frame), 1, 0)),
        )
        return (number + 1.5 < layer.scene.body_count) & (inside < 0.5), (number + 1, inside)

    return loop("volumes", is_asked, (lift(0), lift(0)), step, layer.scene.body_count)[1] > 0.5
