"""The JSON Schema of Emberline's preset format, from the settings' declarations."""

from typing import Any

from ..core.model import limits
from ..core.model import settings as kinds
from ..core.model.effect import Effect
from ..core.model.layer import Layer
from . import checks, native

_NAME = {"type": "string", "maxLength": checks.MAX_NAME}


def _number(low: float, high: float, kind: str = "number") -> dict[str, Any]:
    return {"type": kind, "minimum": low, "maximum": high}


def _list(item: Any, least: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def _row(*items: Any) -> dict[str, Any]:
    return {"type": "array", "prefixItems": list(items), "minItems": len(items), "maxItems": len(items)}


def _object(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def _values(setting: kinds.Setting) -> dict[str, Any]:
    channel, anywhere = _number(0, kinds.MAX_CHANNEL), _number(-limits.FAR, limits.FAR)
    match setting:
        case kinds.Number():
            one = _number(setting.low, setting.high)
            return _list(one, len(setting.components), len(setting.components)) if setting.components else one
        case kinds.Whole():
            return _number(setting.low, setting.high, "integer")
        case kinds.LayerSetting():
            return _number(-1, limits.MAX_LAYERS - 1, "integer")
        case kinds.Choice():
            return {"enum": [option[0] for option in setting.options]}
        case kinds.Toggle():
            return {"type": "boolean"}
        case kinds.Palette():
            return _list(_list(channel, 3, 3), 0, kinds.MAX_COLORS)
        case kinds.ListSetting():
            return _list(_object(_settings(setting.item)), 0, setting.most)
        case kinds.CurveSetting():
            points = _list(_row(anywhere, anywhere, {"enum": list(native.HANDLES)}), 2, native.MAX_CURVE_POINTS)
            clip = {"oneOf": [_list(_number(-100, 100), 4, 4), {"type": "null"}]}
            return _object({"points": points, "extend": {"enum": list(native.EXTENDS)}, "clip": clip}, "points")
        case kinds.RampSetting():
            modes = {name: {"enum": list(options)} for name, options in native.RAMP_MODES.items()}
            return _object(
                {"stops": _list(_row(_number(0, 1), *[channel] * 4), 1, native.MAX_RAMP_STOPS)} | modes, "stops"
            )
    return _NAME


def _settings(owner: type) -> dict[str, Any]:
    return {
        name: {"title": setting.label, "description": setting.description, "default": native.plain(default)}
        | _values(setting)
        for name, (setting, default) in kinds.declared(owner).items()
    }


def schema() -> dict[str, Any]:
    place, vertex, most = (
        _number(-limits.FAR, limits.FAR),
        _number(0, 3 * limits.MAX_TRIANGLES - 1, "integer"),
        limits.MAX_TRIANGLES,
    )
    rows = {
        "vertices": (place, 3, 3 * most),
        "triangles": (vertex, 3, most),
        "uvs": (place, 6, most),
        "edges": (vertex, 2, 3 * most),
    }
    mesh = _object(
        {name: _list(_list(item, width, width), 0, count) for name, (item, width, count) in rows.items()}, "vertices"
    )
    data = {"type": "string", "contentEncoding": "base64", "description": "A PNG, JPEG or OpenEXR file"}
    texture = _object({"data": data, "color_space": _NAME, "alpha_mode": {"enum": list(native.ALPHA_MODES)}}, "data")
    properties = {
        "$schema": {"type": "string"},
        "format": {"const": native.FORMAT},
        "version": _number(1, native.VERSION, "integer"),
        "name": _NAME,
        "seed": _number(0, limits.MAX_SEED, "integer"),
        **_settings(Effect),
        "layers": _list(_object(_settings(Layer)), 0, limits.MAX_LAYERS),
        "meshes": {"type": "object", "additionalProperties": mesh},
        "textures": {"type": "object", "additionalProperties": texture},
    }
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Emberline preset"}
    return head | _object(properties, "format", "version", "layers")
