"""Emberline's own preset format."""

import base64
import itertools
from collections.abc import Collection
from typing import Any

import numpy as np

from ..core.model import settings as kinds
from ..core.model.assets import Mesh, Preset, Texture
from ..core.model.curves import Curve, Ramp
from ..core.model.effect import Effect, family_fault
from ..core.model.layer import Burst, Layer
from ..core.model.limits import FAR, MAX_LAYERS, MAX_SEED, MAX_TRIANGLES
from . import checks, images
from .checks import inside
from .errors import FieldError

FORMAT = "emberline"
VERSION = 1

MAX_CURVE_POINTS = 1000
MAX_RAMP_STOPS = 32  # Blender's own limit
HANDLES = ("AUTO", "AUTO_CLAMPED", "VECTOR")
EXTENDS = ("HORIZONTAL", "EXTRAPOLATED")
ALPHA_MODES = ("STRAIGHT", "PREMUL", "CHANNEL_PACKED", "NONE")
RAMP_MODES = {
    "interpolation": ("LINEAR", "EASE", "CARDINAL", "B_SPLINE", "CONSTANT"),
    "color_mode": ("RGB", "HSV", "HSL"),
    "hue_interpolation": ("NEAR", "FAR", "CW", "CCW"),
}


def encode(preset: Preset) -> dict[str, Any]:
    """Every setting is written, so that the file's meaning never depends on a default."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": preset.effect.name,
        "seed": preset.seed,
        **_encode_settings(preset.effect),
        "layers": [_encode_settings(layer) for layer in preset.effect.layers],
        "meshes": {name: encode_mesh(mesh) for name, mesh in preset.meshes.items()},
        "textures": {
            name: vars(texture) | {"data": base64.b64encode(texture.data).decode()}
            for name, texture in preset.textures.items()
        },
    }


def _encode_settings(owner: Effect | Layer) -> dict[str, Any]:
    return {name: plain(getattr(owner, name)) for name in kinds.declared(type(owner))}


def plain(value: Any) -> Any:
    if isinstance(value, Curve | Ramp | Burst):
        return {name: plain(part) for name, part in vars(value).items() if name != "unclipped_range"}
    return [plain(item) for item in value] if isinstance(value, tuple) else value


def encode_mesh(mesh: Mesh) -> dict[str, Any]:
    return {
        "vertices": mesh.vertices.astype(str).astype(float).tolist(),  # by way of text, for the shortest decimals
        "triangles": mesh.triangles.tolist(),
        "uvs": mesh.uvs.astype(str).astype(float).reshape(-1, 6).tolist(),
        "edges": mesh.edges.tolist(),
    }


def decode(document: dict[str, Any], default_name: str) -> Preset:
    checks.table(document, "", required=("format", "version"))
    checks.choice(document["format"], "format", (FORMAT,))
    version = checks.whole(document["version"], "version", 1, MAX_SEED)
    if version > VERSION:
        raise FieldError(
            "version", f"the file is format {version}, and this Emberline reads up to {VERSION}; update it"
        )
    own = ("$schema", "format", "version", "name", "seed", "layers", "meshes", "textures")
    settings = _settings(Effect, document, "", own)
    checks.table(document, "", required=("layers",))
    layers = tuple(
        Layer(**_settings(Layer, *item)) for item in checks.items(document["layers"], "layers", 0, MAX_LAYERS)
    )
    for index, layer in enumerate(layers):
        checks.whole(layer.parent, f"layers[{index}].parent", -1, len(layers) - 1)
    if fault := family_fault([layer.name for layer in layers], [layer.parent for layer in layers]):
        raise FieldError(f"layers[{fault[0]}].parent", fault[1])
    textures = {name: _texture(*item) for name, item in _used(document, "textures", layers, "texture").items()}
    images.check_sizes({inside("textures", name): texture.data for name, texture in textures.items()})
    return Preset(
        Effect(checks.text(document.get("name", default_name), "name"), layers, **settings),
        textures,
        {name: decode_mesh(*item) for name, item in _used(document, "meshes", layers, "mesh", "shape_object").items()},
        checks.whole(document.get("seed", 0), "seed", 0, MAX_SEED),
    )


def _used(document: dict[str, Any], key: str, layers: tuple[Layer, ...], *settings: str) -> dict[str, tuple[Any, str]]:
    """The entries of a table of images or meshes that some layer names, each with its path."""
    entries = checks.table(document.get(key, {}), key)
    used = {}
    for (index, layer), setting in itertools.product(enumerate(layers), settings):
        if name := getattr(layer, setting):
            if name not in entries:
                raise FieldError(f"layers[{index}].{setting}", f'{checks.show(name)} is not in "{key}"')
            used[name] = entries[name], inside(key, name)
    return used


def _settings(owner: type, value: Any, path: str, others: Collection[str] = ()) -> dict[str, Any]:
    declared = kinds.declared(owner)
    given = checks.table(value, path, [*declared, *others])
    return {name: check(declared[name][0], given[name], inside(path, name)) for name in given if name in declared}


def check(setting: kinds.Setting, value: Any, path: str) -> Any:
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
                setting.item(**_settings(setting.item, *item)) for item in checks.items(value, path, 0, setting.most)
            )
        case kinds.CurveSetting():
            return _curve(value, path)
        case kinds.RampSetting():
            return _ramp(value, path)
    return checks.text(value, path)


def _curve(value: Any, path: str) -> Curve:
    given = checks.table(value, path, ("points", "extend", "clip"), ("points",))
    clip = given.get("clip", [0, 0, 1, 1])
    if clip is not None:
        clip = checks.numbers(clip, f"{path}.clip", 4, -100, 100)
        if clip[0] > clip[2] or clip[1] > clip[3]:
            raise FieldError(f"{path}.clip", "the least x and y come first, then the greatest")
    left, bottom, right, top = clip or (-FAR, -FAR, FAR, FAR)
    points = []
    for point in checks.items(given["points"], f"{path}.points", 2, MAX_CURVE_POINTS):
        x, y, handle = checks.items(*point, 3, 3)
        points.append((checks.number(*x, left, right), checks.number(*y, bottom, top), checks.choice(*handle, HANDLES)))
    extend = checks.choice(given.get("extend", EXTENDS[0]), f"{path}.extend", EXTENDS)
    return Curve(tuple(sorted(points, key=lambda point: point[0])), extend, clip)


def _ramp(value: Any, path: str) -> Ramp:
    given = checks.table(value, path, ("stops", *RAMP_MODES), ("stops",))
    stops = []
    for stop, where in checks.items(given["stops"], f"{path}.stops", 1, MAX_RAMP_STOPS):
        stops.append(checks.numbers(stop, where, 5, 0, kinds.MAX_CHANNEL))
        checks.number(stop[0], f"{where}[0]", 0, 1)
    modes = {name: checks.choice(given[name], f"{path}.{name}", RAMP_MODES[name]) for name in given if name != "stops"}
    return Ramp(tuple(sorted(stops, key=lambda stop: stop[0])), **modes)  # pyright: ignore[reportArgumentType]


def _texture(value: Any, path: str) -> Texture:
    given = checks.table(value, path, ("data", "color_space", "alpha_mode"), ("data",))
    try:
        data = base64.b64decode(given["data"], validate=True)
    except (ValueError, TypeError):
        data = b""
    if not data:
        raise checks.expected("an image file in base64", given["data"], f"{path}.data")
    return Texture(
        data,
        checks.text(given.get("color_space", Texture.color_space), f"{path}.color_space"),
        checks.choice(given.get("alpha_mode", Texture.alpha_mode), f"{path}.alpha_mode", ALPHA_MODES),
    )


def _rows(given: dict[str, Any], key: str, path: str, width: int, low: float, high: float) -> Any:
    value, path = given.get(key, []), inside(path, key)
    rows = checks.items(value, path, 0, MAX_TRIANGLES * (3 if key in ("vertices", "edges") else 1))
    for row, where in rows:
        # The quick test passes nearly every row; the slow one words the fault.
        if not (
            type(row) is list and len(row) == width and all(type(x) in (int, float) and low <= x <= high for x in row)
        ):
            checks.numbers(row, where, width, low, high)
    return np.array(value, float).reshape(-1, width)


def decode_mesh(value: Any, path: str) -> Mesh:
    given = checks.table(value, path, ("vertices", "triangles", "uvs", "edges"), ("vertices",))
    vertices = _rows(given, "vertices", path, 3, -FAR, FAR)
    triangles = _rows(given, "triangles", path, 3, 0, len(vertices) - 1)
    uvs = _rows(given, "uvs", path, 6, -FAR, FAR)
    edges = _rows(given, "edges", path, 2, 0, len(vertices) - 1)
    for key, rows in (("triangles", triangles), ("edges", edges)):
        if (rows % 1).any() or (rows == np.roll(rows, 1, axis=1)).any():
            raise FieldError(f"{path}.{key}", "each row is the whole numbers of different vertices")
    if len(uvs) != len(triangles):
        raise FieldError(f"{path}.uvs", f"expected a row for each of the {len(triangles)} triangles, found {len(uvs)}")
    return Mesh.of(vertices, triangles, uvs, edges)
