"""A layer's curves and ramp. Blender's widgets for them only edit nodes, so they are nodes in the effect's group."""

from dataclasses import replace
from typing import Any

from ..core.model.curves import CURVE_SAMPLES, Curve, Ramp
from ..core.model.layer import Layer
from ..core.model.settings import CurveSetting, RampSetting, as_typed, declared

DEFAULTS: dict[str, Curve | Ramp] = {
    name: default for name, (kind, default) in declared(Layer).items() if isinstance(kind, CurveSetting | RampSetting)
}

_PLACES = [index / (CURVE_SAMPLES - 1) for index in range(CURVE_SAMPLES)]
_CLIP = ("clip_min_x", "clip_min_y", "clip_max_x", "clip_max_y")
_RAMP_MODES = ("interpolation", "color_mode", "hue_interpolation")

# Sampling costs a hundred times more than reading the points, so samples are kept under the points that gave them.
_sampled: dict[tuple[Any, ...], Curve | Ramp] = {}


def find(layer: Any, name: str) -> Any:
    """The node behind one setting, or None."""
    return layer.id_data.nodes.get(f"{layer.key}.{name}")


def read(layer: Any, name: str) -> Curve | Ramp:
    node = find(layer, name)
    if node is None:  # a layer that a script made with `layers.add()`
        return replace(DEFAULTS[name], samples=(1.0,) * CURVE_SAMPLES * (1 if isinstance(DEFAULTS[name], Curve) else 4))
    is_curve = isinstance(DEFAULTS[name], Curve)
    raw = _raw_curve(node.mapping) if is_curve else _raw_ramp(node.color_ramp)
    if raw not in _sampled:
        if len(_sampled) > 1024:
            _sampled.clear()
        if is_curve:
            mapping = node.mapping
            mapping.update()  # a script may have moved a point without doing so
            samples = tuple(mapping.evaluate(mapping.curves[0], x) for x in _PLACES)
            _sampled[raw] = replace(Curve(*as_typed(_raw_curve(mapping))), samples=samples)
        else:
            samples = tuple(node.color_ramp.evaluate(x)[:] for x in _PLACES)
            _sampled[raw] = replace(Ramp(*as_typed(raw)), samples=samples)
    return _sampled[raw]


def _raw_curve(mapping: Any) -> tuple[Any, ...]:
    points = tuple((*point.location, point.handle_type) for point in mapping.curves[0].points)
    return points, mapping.extend, tuple(getattr(mapping, edge) for edge in _CLIP) if mapping.use_clip else None


def _raw_ramp(ramp: Any) -> tuple[Any, ...]:
    stops = tuple((stop.position, *stop.color) for stop in ramp.elements)
    return stops, ramp.interpolation, ramp.color_mode, ramp.hue_interpolation


def create(layer: Any, name: str, value: Curve | Ramp) -> None:
    node = layer.id_data.nodes.new("ShaderNodeFloatCurve" if isinstance(value, Curve) else "ShaderNodeValToRGB")
    node.name = f"{layer.key}.{name}"
    if isinstance(value, Curve):
        _write_curve(node.mapping, value)
    else:
        _write_ramp(node.color_ramp, value)


def _write_curve(mapping: Any, curve: Curve) -> None:
    mapping.extend, mapping.use_clip = curve.extend, curve.clip is not None
    # Each edge is held on its side of the opposite one, so the first round may not reach every value.
    for edge, value in 2 * list(zip(_CLIP, curve.clip or (), strict=False)):
        setattr(mapping, edge, value)
    points = mapping.curves[0].points
    for _ in curve.points[2:]:
        points.new(0.5, 0.5)
    for point, (x, y, handle) in zip(points, curve.points, strict=True):
        point.location, point.handle_type, point.select = (x, y), handle, False
    mapping.update()
    mapping.reset_view()


def _write_ramp(ramp: Any, value: Ramp) -> None:
    for mode in _RAMP_MODES:
        setattr(ramp, mode, getattr(value, mode))
    ramp.elements.remove(ramp.elements[1])
    for _ in value.stops[1:]:
        ramp.elements.new(0)
    # Setting one position re-sorts the stops, which could swap two at the same place; setting all at once does not.
    ramp.elements.foreach_set("position", [stop[0] for stop in value.stops])
    ramp.elements.foreach_set("color", [channel for stop in value.stops for channel in stop[1:]])


def remove_all(layer: Any) -> None:
    for name in DEFAULTS:
        if node := find(layer, name):
            layer.id_data.nodes.remove(node)
