"""A layer that emits from spawn points: which one a particle has, and what it takes from it."""

from ..expressions.derivative import derivative
from ..expressions.expr import TRUE, Expr, Kind, absolute, alias, floor, lift, minimum, normalize, saturate
from ..expressions.functions import function
from ..expressions.loops import chosen
from ..objects.tables import Form
from . import objects
from .birth import Birth, transform
from .layer_inputs import LayerInputs
from .scene_time import Frame

_AT_BIRTH = alias(lift(0), "surface")  # an age


def _form(layer: LayerInputs) -> Form:
    assert layer.uses.source
    return layer.uses.source


@function
def _number(layer: LayerInputs, birth: Birth) -> Expr:
    """Points lie in their order of birth. The front is folded back at both ends, which keeps them evenly used."""
    rank = birth.random("element")
    if layer.is_ordered and birth.since_play is not None:
        gone = (birth.since_play - layer.delay) / layer.duration
        gone = gone - floor(gone * (1 + 1e-6) + 1e-5) if layer.loop else gone
        rank = 1 - absolute(1 - absolute(saturate(gone) + (rank - 0.5) * layer.order_width))
    return minimum(floor(rank * layer.source.count), layer.source.count - 1)


def _born(layer: LayerInputs, birth: Birth) -> Frame:
    return objects.frame_of(layer, _form(layer), birth, _AT_BIRTH)


def _frames(layer: LayerInputs, birth: Birth) -> tuple[Frame, Frame]:
    """For its point, and for the object's matrix. Where the vertices change, a stuck one rides the matrix alone."""
    form, born = _form(layer), _born(layer, birth)
    if not layer.sticks:
        return born, born
    now = objects.present_frame(layer, form, birth)
    is_bound = objects.state(layer.source, form, born)[1] & objects.state(layer.source, form, now)[1]
    return chosen(is_bound, now, born), now


def exists(layer: LayerInputs, birth: Birth) -> Expr:
    """Nothing is born from an object that has nothing to fill."""
    return objects.state(layer.source, layer.uses.source, _born(layer, birth))[0] if layer.uses.source else TRUE


def spot(layer: LayerInputs, birth: Birth) -> tuple[Expr, Expr]:
    """As a shape's: a point and a normal. For an object in place they have the world's axes, about its origin."""
    form, (of_point, of_matrix) = _form(layer), _frames(layer, birth)
    point, normal = (
        read(layer.source, form, _number(layer, birth), of_point) for read in (objects.point, objects.normal)
    )
    if not form.is_placed:
        return point, normal
    pose = objects.pose_at(layer.source, form, of_matrix)
    is_direction = layer.shape == "CURVE"
    return transform(pose.axes, point), (
        normalize(transform(pose.axes, normal)) if is_direction else pose.normal_to_world(normal)
    )


def is_in_place(layer: LayerInputs) -> bool:
    return bool(layer.uses.source and layer.uses.source.is_placed)


def in_place(layer: LayerInputs, birth: Birth) -> Expr:
    return objects.pose_at(layer.source, _form(layer), _frames(layer, birth)[1]).origin + spot(layer, birth)[0]


def velocity(layer: LayerInputs, birth: Birth) -> Expr:
    """Of the spot that it is born on."""
    if not layer.uses.source:
        return birth.emitter.velocity
    if layer.sticks:
        return lift(0, Kind.VECTOR)
    if is_in_place(layer):
        return derivative(in_place(layer, birth), _AT_BIRTH)
    return birth.emitter.velocity + birth.to_world(derivative(spot(layer, birth)[0], _AT_BIRTH), layer.local_volume)


def color(layer: LayerInputs, birth: Birth) -> Expr:
    return objects.color(layer.source, _form(layer), _number(layer, birth), _born(layer, birth))
