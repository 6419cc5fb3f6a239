"""Reads wawa-vfx settings: pools hold the look, emitters hold the births, and each emitter becomes a layer."""

import contextlib
import math
from collections.abc import Callable
from typing import Any

from ..core.law.easing import EASINGS
from ..core.model.assets import Mesh, Preset, Texture
from ..core.model.effect import Effect
from ..core.model.layer import Layer
from ..core.model.limits import FAR, MAX_COUNT, MAX_LAYERS, MAX_SECONDS
from ..core.model.settings import MAX_COLORS, Range, Vector, as_typed
from . import checks, images, native
from .css_colors import to_linear
from .errors import FieldError

QUAD_WIDTH = 0.5  # of the library's default geometry
EASING_NAMES = {f"ease{name.title().replace('_', '')}": name for name in EASINGS}
RENDER_MODES = {"mesh": "MESH", "billboard": "BILLBOARD", "stretchBillboard": "STRETCHED"}
APPEARANCES = {0: "SQUARE", 1: "DISC"}
BLENDING_MODES = {2: "ADDITIVE", 1: "NORMAL"}
SIDES = {0: "FRONT", 1: "BACK", 2: "BOTH"}

# What the library uses for a missing key. Its README lists other values.
POOL_DEFAULTS: dict[str, Any] = {
    "nbParticles": 1000, "intensity": 1, "renderMode": "mesh", "stretchScale": 1, "fadeSize": [0.1, 0.9],
    "fadeAlpha": [0, 1], "gravity": [0, 0, 0], "frustumCulled": True, "appearance": 0, "easeFunction": "easeLinear",
    "blendingMode": 2, "side": 0, "depthTest": True, "shadingHooks": {},
}  # fmt: skip
EMITTER_DEFAULTS: dict[str, Any] = {
    "duration": 1, "nbParticles": 1000, "spawnMode": "time", "loop": False, "delay": 0, "particlesLifetime": [0.1, 1],
    "speed": [5, 20], "size": [0.1, 1], "startPositionMin": [-1, -1, -1], "startPositionMax": [1, 1, 1],
    "directionMin": [0, 0, 0], "directionMax": [0, 0, 0], "startRotationMin": [0, 0, 0], "startRotationMax": [0, 0, 0],
    "rotationSpeedMin": [0, 0, 0], "rotationSpeedMax": [0, 0, 0], "colorStart": ["white", "skyblue"], "colorEnd": [],
}  # fmt: skip
_POOL_FIELDS: dict[str, Any] = {"name": "", "settings": {}, "alphaMap": "", "geometry": {}}
_EMITTER_FIELDS: dict[str, Any] = {"emitter": "", "position": [0, 0, 0], "localDirection": False, "settings": {}}

_WHITE: Vector = (1.0, 1.0, 1.0)


def z_up(v: Any) -> Vector:
    return as_typed((v[0], -v[2], v[1]))


class _Fields:
    """One object of the document, with the library's defaults filled in and its unknown keys noted."""

    def __init__(self, value: Any, path: str, defaults: dict[str, Any], note: Callable[[str], None]) -> None:
        given = {key: each for key, each in checks.table(value, path).items() if each is not None}
        self._values, self._path, self._note, self._defaults = defaults | given, path, note, defaults
        if unknown := [key for key in given if key not in defaults]:
            note(f"{path or 'file'}: ignored {', '.join(unknown)}")

    def __getitem__(self, key: str) -> tuple[Any, str]:
        return self._values[key], checks.inside(self._path, key)

    def note(self, key: str, what: str) -> None:
        self._note(f"{self[key][1]}: {what}")

    def child(self, key: str, defaults: dict[str, Any]) -> "_Fields":
        return _Fields(*self[key], defaults, self._note)

    def number(self, key: str, low: float, high: float) -> float:
        value, path = self[key]
        if isinstance(value, str):  # JavaScript reads "2" as 2 wherever it only multiplies
            with contextlib.suppress(ValueError):
                value = float(value)
        return checks.number(value, path, low, high)

    def clamped(self, key: str, value: float, low: float, high: float) -> float:
        held = min(max(value, low), high)
        if held != value:
            self.note(key, f"used {held:g} for {value:g}")
        return held

    def pair(self, key: str, low: float = -FAR, high: float = FAR) -> Range:
        return checks.numbers(*self[key], 2, low, high)

    def triple(self, key: str) -> Vector:
        return checks.numbers(*self[key], 3, -FAR / 4, FAR / 4)

    def option(self, key: str, options: dict[Any, Any]) -> Any:
        value, path = self[key]
        if isinstance(value, list | dict):
            raise checks.expected("a single value", value, path)
        if value not in options:
            self.note(key, f"used {checks.show(self._defaults[key])} for {checks.show(value)}")
            value = self._defaults[key]
        return options[value]

    def colors(self, key: str) -> list[Vector | None]:
        value, path = self[key]
        spelled = checks.items([value] if isinstance(value, str | int) else value, path, 0, MAX_COLORS)
        colors = [to_linear(each) for each, _ in spelled]
        if bad := [checks.show(each) for (each, _), color in zip(spelled, colors, strict=True) if color is None]:
            self.note(key, f"ignored {', '.join(bad)}, which three.js does not read as a color")
        return colors


def _box(low: Vector, high: Vector) -> tuple[Vector, Vector]:
    ends = list(zip(low, high, strict=True))
    return as_typed(tuple(map(min, ends))), as_typed(tuple(map(max, ends)))


def _look(pool: _Fields) -> dict[str, Any]:
    if pool["depthTest"][0] is not True:
        pool.note("depthTest", "ignored: particles are always hidden by what is in front of them")
    if pool["shadingHooks"][0]:
        pool.note("shadingHooks", "ignored: a preset runs no code")
    look = {
        "intensity": pool.number("intensity", 0, FAR),
        "orientation": pool.option("renderMode", RENDER_MODES),
        "stretch": pool.number("stretchScale", 0, FAR),
        "gravity": z_up(pool.triple("gravity")),
        "appearance": pool.option("appearance", APPEARANCES),
        "easing": pool.option("easeFunction", EASING_NAMES),
        "blend": pool.option("blendingMode", BLENDING_MODES),
        "sides": pool.option("side", SIDES),
    }
    look["sort"] = look["blend"] == "ADDITIVE"  # the library never sorts, which shows only in normal blending
    for key, name in (("fadeSize", "size_fade"), ("fadeAlpha", "alpha_fade")):
        look[name] = tuple(float(pool.clamped(key, edge, 0, 1)) for edge in pool.pair(key))
        look[f"use_{name}"] = look[name] != (0, 1)
    return look


def _emission(settings: _Fields) -> dict[str, Any]:
    burst = settings.option("spawnMode", {"time": False, "burst": True})
    loop = checks.flag(*settings["loop"])
    if burst and loop:
        settings.note("loop", "ignored: a burst fires once in wawa-vfx")
    count = settings.number("nbParticles", 0, MAX_COUNT)
    duration = settings.number("duration", -FAR, MAX_SECONDS)
    if not burst and duration <= 0:
        raise checks.expected("a time above 0", *settings["duration"])
    emission = {
        "emission": "BURST" if burst else "COUNT",
        "loop": loop and not burst,
        "count": math.ceil(count),
        "duration": max(duration, 1e-4) if duration > 0 else 1.0,
        "delay": float(settings.clamped("delay", settings.number("delay", -FAR, MAX_SECONDS), 0, MAX_SECONDS)),
        "life": settings.pair("particlesLifetime", 0, MAX_SECONDS),
    }
    if emission["loop"] and (count % 1 or duration < 1e-4):
        rate = checks.number(count / duration, f"{settings['nbParticles'][1]} per second", 0, MAX_COUNT)
        emission |= {"emission": "RATE", "rate": rate}
    return emission


def _rotation(settings: _Fields, orientation: str) -> dict[str, Any]:
    def start(angles: Vector) -> Vector:
        x, y, z = angles
        # Both libraries turn a quad that lies in XY; a quarter turn about X stands theirs up in a Z-up world.
        return {"MESH": (x + math.pi / 2, y, z), "BILLBOARD": (0.0, 0.0, -z), "STRETCHED": (0.0, 0.0, 0.0)}[orientation]

    def spin(rates: Vector) -> Vector:
        x, y, z = rates
        return (0.0, 0.0, -z) if orientation == "STRETCHED" else (-x, -y, -z)

    starts = _box(start(settings.triple("startRotationMin")), start(settings.triple("startRotationMax")))
    spins = _box(spin(settings.triple("rotationSpeedMin")), spin(settings.triple("rotationSpeedMax")))
    names = ("rotation_min", "rotation_max", "spin_min", "spin_max")
    return dict(zip(names, starts + spins, strict=True), use_rotation=any(map(any, starts + spins)))


def _colors(settings: _Fields) -> dict[str, Any]:
    starts = tuple(color for color in settings.colors("colorStart") if color) or (_WHITE,)
    ends = tuple(color for color in settings.colors("colorEnd") if color)
    return {"colors": starts, "end_colors": ends or (_WHITE,), "use_end_colors": bool(ends)}


def _layer(emitter: _Fields, name: str, seed: int, look: dict[str, Any]) -> Layer:
    settings = emitter.child("settings", EMITTER_DEFAULTS)
    low, high = _box(z_up(settings.triple("startPositionMin")), z_up(settings.triple("startPositionMax")))
    position = z_up(emitter.triple("position"))
    directions = _box(z_up(settings.triple("directionMin")), z_up(settings.triple("directionMax")))
    return Layer(
        name=name,
        seed=seed,
        volume=as_typed(tuple(b - a for a, b in zip(low, high, strict=True))),
        offset=as_typed(tuple(p + (a + b) / 2 for p, a, b in zip(position, low, high, strict=True))),
        local_volume=False,
        speed=settings.pair("speed"),
        direction_min=directions[0],
        direction_max=directions[1],
        local_direction=checks.flag(*emitter["localDirection"]),
        size=as_typed(tuple(min(size * look.get("width", QUAD_WIDTH), FAR) for size in settings.pair("size", 0))),
        **_emission(settings),
        **_rotation(settings, look["orientation"]),
        **_colors(settings),
        **{key: value for key, value in look.items() if key != "width"},
    )


def _assets(
    pool: _Fields, beside: Callable[[str], bytes | None], textures: dict[str, Texture], meshes: dict[str, Mesh]
) -> dict[str, Any]:
    """The settings for a pool's alpha map and geometry, which are added to the tables."""
    found: dict[str, Any] = {}
    (file, path), (geometry, _) = pool["alphaMap"], pool["geometry"]
    if file and (data := beside(file) if isinstance(file, str) else None):
        textures[checks.text(file, path)] = Texture(data)
        images.check_sizes({path if name == file else name: each.data for name, each in textures.items()})
        found |= {"appearance": "TEXTURE", "texture": file, "use_texture_color": False}
    elif file:
        pool.note("alphaMap", f"ignored {checks.show(file)}, which is not a file in the preset's folder")
    if isinstance(geometry, dict) and "vertices" in geometry:
        name = f"Geometry {len(meshes) + 1}"
        meshes[name] = native.decode_mesh(*pool["geometry"])
        found |= {"mesh": name, "width": meshes[name].longest_side}
    elif geometry:
        pool.note("geometry", "ignored: expected vertices, triangles and uvs")
    return found


def decode(
    document: dict[str, Any], name: str, note: Callable[[str], None], beside: Callable[[str], bytes | None]
) -> Preset:
    """`note` is told of everything that is ignored or changed. `beside` reads a file from the document's folder."""
    if "emitters" not in document and "particles" not in document:
        # The flat object of emitter settings that the library's debug panel copies, perhaps with a pool's among them.
        look = {key: value for key, value in document.items() if key in POOL_DEFAULTS and key not in EMITTER_DEFAULTS}
        emission = {key: value for key, value in document.items() if key not in look}
        pool = {"name": name, "settings": {"renderMode": "billboard"} | look}
        document = {"particles": [pool], "emitters": [{"emitter": name, "settings": emission}]}
    textures: dict[str, Texture] = {}
    meshes: dict[str, Mesh] = {}
    top = _Fields(document, "", {"particles": [], "emitters": []}, note)
    looks: dict[str, dict[str, Any]] = {}
    for item in checks.items(*top["particles"], 1, MAX_LAYERS):
        pool = _Fields(*item, _POOL_FIELDS, note)
        pool_name = checks.text(*pool["name"])
        if pool_name in looks:
            pool.note("name", f"ignored a second pool named {checks.show(pool_name)}")
        else:
            looks[pool_name] = _look(pool.child("settings", POOL_DEFAULTS)) | _assets(pool, beside, textures, meshes)

    layers: list[Layer] = []
    used: list[str] = []
    for item in checks.items(*top["emitters"], 1, MAX_LAYERS):
        emitter = _Fields(*item, _EMITTER_FIELDS, note)
        pool_name = checks.text(*emitter["emitter"])
        if pool_name not in looks:
            raise FieldError(emitter["emitter"][1], f'no pool in "particles" is named {checks.show(pool_name)}')
        suffix = f".{used.count(pool_name):03}" if pool_name in used else ""
        layers.append(_layer(emitter, (pool_name[:200] or "Layer") + suffix, len(layers), looks[pool_name]))
        used.append(pool_name)
    for pool_name in looks:
        if pool_name not in used:
            note(f"particles: ignored the pool {checks.show(pool_name)}, which no emitter uses")
    return Preset(Effect(name, tuple(layers)), textures, meshes)
