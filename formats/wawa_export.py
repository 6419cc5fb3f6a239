"""Writes wawa-vfx settings: a pool for each layer. What the library lacks is approximated and listed."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ..core.evaluation import probes
from ..core.evaluation.drawables import used_objects
from ..core.law.easing import overshoots
from ..core.model import srgb
from ..core.model.assets import Mesh, Preset
from ..core.model.layer import Layer, tile_count
from ..core.model.limits import MAX_LAYERS
from ..core.model.menus import EVENTS
from . import images, native, three
from .errors import FieldError
from .losses import COMMON, Losses
from .three import plain, y_up
from .wawa import EASING_NAMES, QUAD_WIDTH

_EASINGS = {ours: theirs for theirs, ours in EASING_NAMES.items()}
_MODES = {
    "BILLBOARD": "billboard",
    "STRETCHED": "stretchBillboard",
    "MESH": "mesh",
    "GROUND": "mesh",
    "VELOCITY": "stretchBillboard",
}
_PROGRESS = np.linspace(0, 1, 33)
_WHITE = (1.0, 1.0, 1.0)


def _box(name: str, corners: Any) -> dict[str, Any]:
    return {f"{name}Min": plain(np.min(corners, axis=0)), f"{name}Max": plain(np.max(corners, axis=0))}


def _like(samples: Any) -> Any:
    """The box whose even filling has the same mean and spread."""
    return samples.mean(axis=0) + np.array([[-1], [1]]) * math.sqrt(3) * samples.std(axis=0)


def _launch(layer: Layer, shape: Mesh | None, lost: Losses) -> dict[str, Any]:
    starts, directions = probes.launches(layer, shape, 4096)
    edges = {"BOX": layer.volume, "POINT": (0, 0, 0), "LINE": (layer.length, 0, 0)}.get(layer.shape)
    if edges is None or (layer.shape == "BOX" and layer.use_surface):
        lost.add(layer, "the Shape becomes a box")
        box = _like(starts)
    else:
        box = np.array([[-0.5], [0.5]]) * edges
    if layer.local_volume and box.any():
        lost.add(layer, "the Shape will not turn with the emitter")
    aims = (
        np.array([layer.direction_min, layer.direction_max]) if layer.direction_mode == "RANGE" else _like(directions)
    )
    if layer.direction_mode != "RANGE" and np.ptp(directions, axis=0).max() > 1e-6:
        lost.add(layer, "the Direction becomes a range")
    return _box("startPosition", y_up(box)) | _box("direction", y_up(aims))


def _rotation(layer: Layer, lost: Losses) -> dict[str, Any]:
    start, spin = three.turns(layer)
    mode = _MODES.get(layer.orientation, "billboard")
    if mode == "mesh":
        start[:, 0] -= math.pi / 2 * (layer.orientation == "GROUND")
    else:
        kept = np.array((0, 0, mode == "billboard"))
        if (start * (1 - kept)).any() or (mode != "billboard" and spin[:, :2].any()):
            lost.add(layer, "Rotation is kept only about the axes that this render mode turns")
        start = -start * kept
    return _box("startRotation", start) | _box("rotationSpeed", -spin)


@cache
def _fades(easing: str) -> tuple[list[tuple[float, float]], Any]:
    """A grid of the library's fades, and each one's factor over life."""
    edges = [(a / 10, b / 10) for a in range(11) for b in range(11)]
    fading = (Layer(use_size_fade=True, size_fade=each, easing=easing) for each in edges)
    return edges, np.array([probes.over_life(each, _WHITE, _WHITE, _PROGRESS)[0] for each in fading])


def _fade(layer: Layer, name: str, wanted: Any, lost: Losses) -> tuple[list[float], float]:
    """The library's fade that is most like a factor over life, and the height that it must be scaled to."""
    if not (getattr(layer, f"use_{name}_curve") or (name == "alpha" and layer.use_color_ramp and np.ptp(wanted) > 0)):
        return list(getattr(layer, f"{name}_fade")) if getattr(layer, f"use_{name}_fade") else [0, 1], 1
    lost.add(layer, f"{name.title()} over Life becomes a fade in and out")
    edges, shapes = _fades(layer.easing)
    heights = np.minimum(shapes @ wanted / (shapes**2).sum(axis=1), wanted.max())
    best = int(((shapes * heights[:, None] - wanted) ** 2).sum(axis=1).argmin())
    return plain(edges[best]), float(heights[best])


def _colors(layer: Layer, lost: Losses) -> tuple[dict[str, Any], float]:
    """Hex colours, and the factor on them."""
    starts, ends = (
        np.array(layer.colors or [_WHITE]),
        np.array((layer.end_colors or [_WHITE]) * layer.use_end_colors).reshape(-1, 3),
    )
    if layer.use_color_ramp:
        lost.add(layer, "Color over Life becomes a start and an end color")
        ramp = np.array(layer.color_ramp.samples)[:, :3]
        starts, ends = starts * ramp[32], (ends if len(ends) else starts) * ramp[-32]
    peak = max(starts.max(), ends.max(initial=1))

    def spelled(colors: Any) -> list[str]:
        return [f"#{row.tobytes().hex()}" for row in images.to_bytes(srgb.encode(colors / peak))]

    return {"colorStart": spelled(starts), "colorEnd": spelled(ends)}, float(peak)


def _alpha_map(layer: Layer, pictures: Mapping[str, Any], opacity: float, lost: Losses) -> bytes | None:
    mask = three.mask_of(layer)
    if mask in ("SQUARE", "DISC") and opacity == 1:
        return None
    pixels = three.picture(layer, pictures, mask)
    if (pixels[..., :3] < 0.99)[pixels[..., 3] > 0].any():
        lost.add(layer, "the Texture's color is left out, and only its alpha is kept")
    if mask == "TEXTURE" and layer.use_flipbook:
        lost.add(layer, "the Flipbook becomes one of its tiles")
        row, column = divmod(tile_count(layer) // 3, layer.columns)
        tile = np.array_split(np.array_split(pixels, layer.rows)[row % layer.rows], layer.columns, axis=1)[column]
        pixels = tile if tile.size else pixels
    return images.png(images.to_bytes(np.dstack([np.ones_like(pixels[..., :3]), pixels[..., 3] * opacity])))


def _timings(layer: Layer, lost: Losses) -> list[dict[str, Any]]:
    """One for each emitter."""

    def burst(count: int, delay: float) -> dict[str, Any]:
        return {
            "spawnMode": "burst",
            "nbParticles": count,
            "duration": layer.duration,
            "delay": plain(delay),
            "loop": False,
        }

    found = [burst(layer.count, layer.delay)]
    if layer.emission != "BURST":
        count, duration = layer.count, layer.duration
        if layer.emission == "RATE":
            count = layer.rate if layer.loop else math.ceil(layer.rate * duration - 1e-6)
            duration = count / layer.rate if layer.rate else 1
        found = [
            {
                "spawnMode": "time",
                "nbParticles": count,
                "duration": plain(duration),
                "delay": layer.delay,
                "loop": layer.loop,
            }
        ]
    extra = [(each, repeat) for each in layer.bursts * layer.use_bursts for repeat in range(min(each.repeats, 17))]
    if layer.loop and (extra or layer.emission == "BURST"):
        lost.add(layer, "bursts fire once, and do not Loop")
    if len(extra) > 16:
        lost.add(layer, "only the first 16 Extra Bursts are kept")
    return found + [burst(each.count, layer.delay + each.time + repeat * each.interval) for each, repeat in extra[:16]]


def _pool_size(timings: list[dict[str, Any]], life: float) -> int:
    """The library overwrites its oldest slot, and emits a frame at a time: a quarter of a second is kept spare."""
    sizes = [each["nbParticles"] for each in timings]
    if timings[0]["spawnMode"] == "time":
        duration = timings[0]["duration"]
        sizes[0] *= ((life if timings[0]["loop"] else min(life, duration)) + 0.25) / duration
    return math.ceil(sum(sizes)) + 1


def _layer(
    layer: Layer, name: str, preset: Preset, pictures: Mapping[str, Any], lost: Losses
) -> tuple[Any, list[Any], bytes | None]:
    lost.add_unhandled(layer, COMMON)
    if layer.orientation not in ("BILLBOARD", "STRETCHED", "MESH", "GROUND"):
        lost.add(layer, f"Draw As becomes {_MODES.get(layer.orientation, 'billboard')}")
    if layer.blend == "NORMAL" and layer.sort:
        lost.add(layer, "Sort by Depth is left out")
    if overshoots(layer.easing):
        lost.add(layer, "particles will vanish while the Easing overshoots")
    life = max(sum(layer.life) / 2, 1e-3)
    coast, fall = (float(each[0]) for each in probes.under_drag(layer, np.array([life])))
    if layer.use_drag and layer.drag:
        lost.add(layer, "Drag becomes a lower speed")
    pull = probes.steady_acceleration(layer) * (fall / (life * life / 2) if layer.use_drag else 1)

    sizes, _, alphas, _ = probes.over_life(replace(layer, alpha=1), _WHITE, _WHITE, _PROGRESS)
    (size_fade, size), (alpha_fade, alpha) = _fade(layer, "size", sizes, lost), _fade(layer, "alpha", alphas, lost)
    if min(layer.speed) < 0 and not (size_fade[0] or alpha_fade[0]):
        lost.add(layer, "particles with a negative Speed will stay visible after their life")
    colors, brightness = _colors(layer, lost)
    opacity, is_additive = alpha * layer.alpha, layer.blend == "ADDITIVE"

    timings = _timings(layer, lost)
    pool: dict[str, Any] = {
        "name": name,
        "settings": {
            "nbParticles": _pool_size(timings, max(layer.life)),
            "renderMode": _MODES.get(layer.orientation, "billboard"),
            "intensity": plain(layer.intensity * brightness * (opacity if is_additive else 1)),
            "stretchScale": layer.stretch * (layer.orientation != "VELOCITY"),
            "fadeSize": size_fade,
            "fadeAlpha": alpha_fade,
            "gravity": plain(y_up(pull)),
            "appearance": int(layer.appearance == "DISC"),
            "easeFunction": _EASINGS[layer.easing],
            "blendingMode": three.BLENDING[layer.blend],
            "side": three.SIDES[layer.sides],
            "frustumCulled": False,
        },
    }
    if "mesh" in used_objects(layer):
        mesh = preset.meshes[layer.mesh]
        pool["geometry"] = native.encode_mesh(
            Mesh.of(mesh.vertices * (QUAD_WIDTH / mesh.longest_side), mesh.triangles, mesh.uvs)
        )
    settings = {
        "particlesLifetime": list(layer.life),
        "speed": plain(np.multiply(layer.speed, coast / life if layer.use_drag else 1)),
        "size": plain(np.multiply(layer.size, size / QUAD_WIDTH)),
        **_launch(layer, preset.meshes.get(layer.shape_object), lost),
        **_rotation(layer, lost),
        **colors,
    }
    placed = {"emitter": name, "position": plain(y_up(layer.offset)), "localDirection": layer.local_direction}
    return (
        pool,
        [placed | {"settings": each | settings} for each in timings],
        _alpha_map(layer, pictures, 1 if is_additive else opacity, lost),
    )


def encode(
    preset: Preset, pictures: Mapping[str, Any], stem: str
) -> tuple[dict[str, Any], dict[str, bytes], list[str]]:
    """The document, the image files to put beside it, and what was lost."""
    lost, pools, emitters, files = Losses(), [], [], {}
    for _, layer in lost.playing(preset.effect):
        if layer.emission in (*EVENTS, "DISTANCE"):
            lacks = "sub-emitters" if layer.emission in EVENTS else "emission by distance"
            lost.add(layer, f"the layer is left out: wawa-vfx has no {lacks}")
            continue
        name = layer.name
        while any(pool["name"] == name for pool in pools):
            name += "+"
        pool, own, alpha_map = _layer(layer, name, preset, pictures, lost)
        if alpha_map:
            files[pool.setdefault("alphaMap", f"{stem}.{len(pools)}.png")] = alpha_map
        pools.append(pool)
        emitters += own
    if not 0 < len(emitters) <= MAX_LAYERS:
        raise FieldError("layers", f"this makes {len(emitters)} wawa-vfx emitters, and a file holds 1 to {MAX_LAYERS}")
    return {"particles": pools, "emitters": emitters}, files, lost.lines()


def flat(document: dict[str, Any]) -> dict[str, Any]:
    """The first emitter as the library's debug panel copies one: its settings alone, with its position among them."""
    emitter = document["emitters"][0]
    settings = emitter["settings"]
    return settings | {
        key: plain(np.add(settings[key], emitter["position"])) for key in ("startPositionMin", "startPositionMax")
    }
