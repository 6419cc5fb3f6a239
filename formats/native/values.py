"""Settings as JSON, and back, going by their declarations."""

from collections.abc import Collection
from dataclasses import replace
from operator import itemgetter

from ...core.model import settings as kinds
from ...core.model.curve_sampling import Point
from ...core.model.curves import Curve, Ramp
from ...core.model.limits import FAR, MAX_LAYERS
from ...core.model.ramp_sampling import Stop
from .. import checks
from ..checks import inside
from ..datatypes import Json, JsonObject
from ..errors import FieldError
from .constants import EXTENDS, HANDLES, MAX_CLIP, MAX_CURVE_POINTS, MAX_RAMP_STOPS, RAMP_MODES


def encode_settings(owner: object) -> JsonObject:
    return {name: encode_value(getattr(owner, name)) for name in kinds.declared(type(owner))}


def encode_value(value: object) -> Json:
    match value:
        case str() | int() | float() | None:
            return value
        case tuple():
            return [encode_value(item) for item in value]
        case Curve():
            return {"points": encode_value(value.points), "extend": value.extend, "clip": encode_value(value.clip)}
        case Ramp():
            return {"stops": encode_value(value.stops), **{mode: getattr(value, mode) for mode in RAMP_MODES}}
    return encode_settings(value)


def decode_settings(owner: type, value: object, path: str, other_keys: Collection[str] = ()) -> dict[str, object]:
    """The settings of a dataclass that an object gives."""
    declared = kinds.declared(owner)
    given = checks.table(value, path, [*declared, *other_keys])
    return {
        name: decode_value(declared[name][0], given[name], inside(path, name)) for name in given if name in declared
    }


def decode_value(setting: kinds.Setting, value: object, path: str) -> object:
    """One setting's value, as its dataclass holds it."""
    match setting:
        case kinds.Number() if setting.components:
            return checks.numbers(value, path, len(setting.components), setting.low, setting.high)
        case kinds.Number():
            return checks.number(value, path, setting.low, setting.high)
        case kinds.Whole():
            return checks.whole(value, path, setting.low, setting.high)
        case kinds.Choice():
            return checks.choice(value, path, [option[0] for option in setting.options])
        case kinds.Toggle():
            return checks.flag(value, path)
        case kinds.Palette():
            colors = checks.items(value, path, 0, kinds.MAX_COLORS)
            return tuple(checks.numbers(*color, 3, 0, kinds.MAX_CHANNEL) for color in colors)
        case kinds.LayerSetting():
            return checks.whole(value, path, -1, MAX_LAYERS - 1)
        case kinds.ListSetting():
            return tuple(
                setting.item(**decode_settings(setting.item, *item))
                for item in checks.items(value, path, 0, setting.most)
            )
        case kinds.CurveSetting():
            return _curve(value, path)
        case kinds.RampSetting():
            return _ramp(value, path)
    return checks.text(value, path)


def _clip(value: object, path: str) -> tuple[float, float, float, float] | None:
    if value is None:
        return None
    left, bottom, right, top = checks.numbers(value, path, 4, -MAX_CLIP, MAX_CLIP)
    if left > right or bottom > top:
        raise FieldError(path, "the least x and y come first, then the greatest")
    return left, bottom, right, top


def _curve(value: object, path: str) -> Curve:
    given = checks.table(value, path, ("points", "extend", "clip"), ("points",))
    clip = _clip(given.get("clip", [0, 0, 1, 1]), f"{path}.clip")
    left, bottom, right, top = clip or (-FAR, -FAR, FAR, FAR)
    points: list[Point] = []
    for point in checks.items(given["points"], f"{path}.points", 2, MAX_CURVE_POINTS):
        x, y, handle = checks.items(*point, 3, 3)
        points.append((checks.number(*x, left, right), checks.number(*y, bottom, top), checks.choice(*handle, HANDLES)))
    extend = checks.choice(given.get("extend", Curve.extend), f"{path}.extend", EXTENDS)
    return Curve(tuple(sorted(points, key=itemgetter(0))), extend, clip)


def _stop(value: object, path: str) -> Stop:
    position, red, green, blue, alpha = checks.numbers(value, path, 5, 0, kinds.MAX_CHANNEL)
    checks.number(*checks.items(value, path, 5, 5)[0], 0, 1)
    return position, red, green, blue, alpha


def _ramp(value: object, path: str) -> Ramp:
    given = checks.table(value, path, ("stops", *RAMP_MODES), ("stops",))
    stops = [_stop(*item) for item in checks.items(given["stops"], f"{path}.stops", 1, MAX_RAMP_STOPS)]
    modes = {name: checks.choice(given[name], f"{path}.{name}", RAMP_MODES[name]) for name in given if name != "stops"}
    return replace(Ramp(tuple(sorted(stops, key=itemgetter(0)))), **modes)
