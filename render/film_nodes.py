"""The compositor group that gives particles' light an alpha.

A file with straight alpha holds `view(light / alpha)`, so light with no alpha is lost. The group finds the least alpha,
and the colour to go with it, for which `alpha * view(color)` is `view(light)`: the picture on black.
"""

from collections.abc import Sequence
from itertools import pairwise
from operator import mul
from typing import cast

import bpy
import numpy as np
from bpy.types import NodeSocket, NodeTree

from ..core.expressions.expr import (
    Expr,
    Kind,
    dot,
    floor,
    lift,
    maximum,
    minimum,
    mix,
    power,
    saturate,
    select,
    variable,
    vector,
)
from ..gpu_draw.view_transform import Transform
from ..properties.stubs import present
from ..properties.versions import set_node_menu
from . import generated, tone_model
from .builder import Builder, Sockets, Value
from .node_backend import evaluate
from .tone_model import GAMMA, HIGHEST_ROOT, MOST_CORRECTION, MOST_NEGATIVE, PEAKS, Floats, ToneModel, correction_terms

LAYER_INPUTS = ("Render", "Emission", "Blended")  # for each view layer, after the finished image
# The names of the group's Value nodes
STRENGTH = "strength"  # 0 passes the image through
GAIN = "gain"  # the exposure, as a factor
OTHERS_BLENDED = "others blended"  # the brightest colour that others' blended materials are taken to have
REACH = "reach"  # of bloom, in pixels

_DENOISED_PIXELS = 4  # how far a denoiser moves light from where its pass has it
_LINEAR_UP_TO = 0.25  # a view transform takes no light from a colour darker than this


def _brightest(color: Expr) -> Expr:
    return maximum(maximum(color.x, color.y), color.z)


def _darkest(color: Expr) -> Expr:
    return minimum(minimum(color.x, color.y), color.z)


def _times(matrix: Floats, color: Expr) -> list[Expr]:
    return [dot(vector(*row), color) for row in matrix.tolist()]


def _beyond(light: Expr, limit: Expr) -> Expr:
    """0 up to the limit, and 1 from twice it on."""
    return saturate(light / maximum(limit, 1e-9) - 1)


class _Graph:
    """Joins expressions to the nodes that have none."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self._sockets: dict[str, Value] = {}

    def read(self, socket: Value, kind: Kind = Kind.FLOAT) -> Expr:
        self._sockets[name := str(len(self._sockets))] = socket
        return variable(name, kind)

    def write(self, *outputs: Expr) -> list[Value]:
        return evaluate(self.b, outputs, self._sockets.__getitem__)

    def once(self, *outputs: Expr) -> list[Expr]:
        """The same values, which later writes then share."""
        return [self.read(socket, each.kind) for socket, each in zip(self.write(*outputs), outputs, strict=True)]

    def value(self, name: str) -> Expr:
        return self.read(self.b.out("ShaderNodeValue", name=name))

    def image(self, socket: NodeSocket) -> tuple[Expr, Expr]:
        """Its colour and its alpha."""
        parts = self.b.node("CompositorNodeSeparateColor", socket).outputs
        return vector(*map(self.read, parts[:3])), self.read(parts[3])

    def curve(self, heights: Floats, color: Expr) -> Expr:
        node = self.b.node("CompositorNodeCurveRGB", Image=self.write(color)[0])
        mapping = present(cast(bpy.types.CompositorNodeCurveRGB, node).mapping)
        points, places = mapping.curves[3].points, np.linspace(0, 1, len(heights)).tolist()
        for place in places[1:-1]:
            points.new(place, 0)
        for point, place, height in zip(points, places, heights.tolist(), strict=True):
            point.location, point.handle_type = (place, height), "VECTOR"
        mapping.update()
        return self.read(node.outputs[0], Kind.VECTOR)

    def blurred(self, values: Expr, size: Value, is_wide: bool = False) -> Expr:
        node = self.b.node("CompositorNodeBlur", *self.write(values), size)
        if is_wide:
            set_node_menu(node, "Type", "Fast Gaussian", "filter_type", "FAST_GAUSS")
        return self.read(node.outputs[0], Kind.VECTOR)


def _toned(g: _Graph, model: ToneModel, light: Expr) -> Expr:
    """The root of each channel's share of white, as the view transform's curve gives it."""
    mixed = [maximum(each, 0) for each in _times(model.matrix, light)]
    return g.curve(model.curve, vector(*(power(each / (each + 1), 1 / GAMMA) for each in mixed)))


def _untoned(g: _Graph, model: ToneModel, toned: Expr) -> Expr:
    roots = g.curve(model.inverse, vector(*(minimum(each, HIGHEST_ROOT) for each in (toned.x, toned.y, toned.z))))
    share = roots**GAMMA
    return g.once(vector(*_times(np.linalg.inv(model.matrix), share / (1.00001 - share))))[0]


def _peak(g: _Graph, model: ToneModel, hue: Expr) -> Expr:
    """As `ToneModel.peaks`."""
    tried = [_untoned(g, model, hue * peak ** (1 / GAMMA)) for peak in PEAKS]
    room = [_darkest(each) / maximum(_brightest(each), 1e-9) + MOST_NEGATIVE for each in tried]
    peak = lift(PEAKS[0])
    for (low, high), (before, after) in zip(pairwise(PEAKS), pairwise(room), strict=True):
        peak += saturate(before / maximum(before - after, 1e-4)) * (high - low)
    return peak


def _with_alpha(g: _Graph, model: ToneModel, light: Expr, alpha: Expr, gain: Expr) -> tuple[Expr, Expr]:
    """Premultiplied again. Alpha goes up to a whole step of eight bits, and the colour makes up for that."""
    toned = _toned(g, model, light * gain)
    (top,) = g.once(_brightest(toned))
    (hue,) = g.once(toned / maximum(top, 1e-9))
    needed = top**GAMMA / _peak(g, model, hue)
    terms = correction_terms([hue.x, hue.y, hue.z], power(saturate(maximum(needed, alpha)), 1 / GAMMA))
    missing = sum(map(mul, terms, model.correction), lift(0))
    correction = minimum(maximum(missing, -MOST_CORRECTION), MOST_CORRECTION) + 1
    raised = minimum(maximum(floor(needed * correction * 255 + 0.9) / 255, alpha), 1)
    raised, correction = g.once(raised, correction)
    color = _untoned(g, model, toned * power(correction / maximum(raised, 1e-9), 1 / GAMMA))
    return select((raised > 0) & (raised < 0.9999), color * (raised / gain), light), raised


def _weight(
    g: _Graph, layers: Sequence[Sequence[NodeSocket]], image: tuple[Expr, Expr], gain: Expr, has_bloom: bool
) -> Expr:
    """1 where particles' light would be lost, and 0 where there is none. `image` is the finished one."""
    others_blended = g.value(OTHERS_BLENDED)
    weight = ours = theirs = lift(0)
    for sockets in layers:
        (render, alpha), (emission, _), (blended, blended_alpha) = map(g.image, sockets)
        light = maximum(_brightest(render), 0)
        own = minimum(maximum(_brightest(emission), _brightest(blended) - blended_alpha * others_blended), light)
        light, own = g.once(light, maximum(own, 0))
        share = saturate(own * 2 / maximum(light, 1e-9))
        weight = maximum(weight, share * _beyond(own * gain, alpha * _LINEAR_UP_TO))
        ours, theirs = ours + own, theirs + light - own
    light, alpha = _brightest(image[0]), image[1]
    ours, theirs = g.once(ours, theirs)
    is_near = g.blurred(ours, (_DENOISED_PIXELS, _DENOISED_PIXELS)).x > 0
    weight = select(is_near & (alpha < 1e-6), 1, weight)
    if not has_bloom:
        return weight
    # Light that the compositor has added, beyond what alpha holds, is ours as far as the highlights around it are.
    around = g.blurred(vector(ours, maximum(theirs - 1, 0), 0), g.write(g.value(REACH))[0], True)
    share = saturate(around.x / (maximum(around.x, 0) + maximum(around.y, 0) + 1e-7) * 3 - 1)
    return maximum(weight, share * _beyond(light, maximum(theirs * 2, alpha)))


def _build(transform: Transform, layers: int, has_bloom: bool) -> NodeTree:
    names = [[f"{name} {number}" for name in LAYER_INPUTS] for number in range(layers)]
    sockets: Sockets = {name: "Color" for each in (["Image"], *names) for name in each}
    b = Builder.group("Alpha", sockets, {"Image": "Color"}, "Compositor")
    g, inputs = _Graph(b), b.inputs()
    (light, alpha), gain = g.image(inputs[0]), g.value(GAIN)
    passes = [[inputs[name] for name in each] for each in names]
    weight = _weight(g, passes, (light, alpha), gain, has_bloom) * g.value(STRENGTH)
    weight, light = g.once(select(alpha < 1, weight, 0), light)
    new_light, new_alpha = _with_alpha(g, tone_model.fit(transform), light, alpha, gain)
    color = select(weight > 0, mix(light, new_light, weight), light)
    channels = g.write(color.x, color.y, color.z, mix(alpha, new_alpha, weight))
    return b.finish(b.out("CompositorNodeCombineColor", *channels))


def group(transform: Transform, layers: int, has_bloom: bool) -> NodeTree:
    """A new one in the open file."""
    key = generated.digest("film", transform, layers, has_bloom)
    template = generated.template(key, lambda: _build(transform, layers, has_bloom))
    return generated.made_ordinary(present(template.copy()))


def value_of(tree: NodeTree, name: str) -> NodeSocket:
    return tree.nodes[name].outputs[0]
