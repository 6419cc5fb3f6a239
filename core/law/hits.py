"""The birth of a child whose parent has hit a surface: on it, turned to it, and moving with it."""

from dataclasses import dataclass, replace

from ..expressions.expr import Expr, Kind, cross, lift, maximum, normalize, select, vector
from ..expressions.functions import function
from ..expressions.loops import chosen
from .birth import Birth
from .bodies import carried
from .layer_inputs import LayerInputs
from .motion import Motion
from .scene_time import frame_at
from .stepping import STEP

_ZERO = lift(0, Kind.VECTOR)


@dataclass(frozen=True)
class Hit:
    has_happened: Expr
    age: Expr
    normal: Expr
    radius: Expr
    body: Expr
    label: Expr


def surface_velocity(p: Motion, body: Expr, label: Expr, point: Expr, age: Expr) -> Expr:
    """Over the moment before that age, since nothing later may be read."""
    before, then = (frame_at(p.layer, p.birth, each) for each in (age - STEP / 8, age))
    return (point - carried(p.layer, body, label, point, then, before)) * (8 / STEP)


@function
def _turned(own: Birth, hit: Hit) -> Birth:
    """By the shortest way from the world's Z to the normal."""
    normal, emitter = select(hit.has_happened, hit.normal, vector(0, 0, 1)), own.emitter
    lean = 1 / maximum(1 + normal.z, 1e-6)
    x = vector(1 - normal.x * normal.x * lean, -normal.x * normal.y * lean, -normal.x)
    x, y = normalize(x), normalize(cross(normal, x))
    axes = {"x_axis": x * own.scale, "y_axis": y * own.scale, "z_axis": normal * own.scale}
    turned = replace(emitter, origin=emitter.origin - normal * hit.radius, **axes)
    return replace(own, level=(x, y), emitter=chosen(hit.has_happened, turned, emitter))


def _riding(own: Birth, parent: Motion, hit: Hit) -> Birth:
    """Its emitter is where the place of the hit is now."""
    assert own.level
    frames, start = [frame_at(parent.layer, parent.birth, it) for it in (hit.age, parent.birth.age)], own.emitter.origin
    origin, *tips = (carried(parent.layer, hit.body, hit.label, start + each, *frames) for each in (_ZERO, *own.level))
    x, y = (normalize(each - origin) for each in tips)
    axes = {"x_axis": x * own.scale, "y_axis": y * own.scale, "z_axis": cross(x, y) * own.scale}
    return chosen(
        hit.has_happened, replace(own, level=(x, y), emitter=replace(own.emitter, origin=origin, **axes)), own
    )


def born_at(layer: LayerInputs, own: Birth, parent: Motion, hit: Hit) -> Birth:
    """A Flat particle rides on a moving collider, unless it is stepped itself. Any other sets off with its velocity."""
    own = _turned(own, hit)
    if not (parent.layer.meets and parent.layer.meets.bodies_move):
        return own
    surface = select(
        hit.has_happened, surface_velocity(parent, hit.body, hit.label, own.emitter.origin, hit.age), _ZERO
    )
    own = replace(own, emitter=replace(own.emitter, velocity=own.emitter.velocity - surface))
    if layer.orientation == "GROUND" and not layer.is_replayed:
        return _riding(own, parent, hit)
    return replace(own, carried=surface)
