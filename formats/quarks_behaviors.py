"""A layer's timing, motion, rotation and flipbook as three.quarks settings and behaviours."""

import math
from typing import Any

import numpy as np

from ..core.evaluation import probes
from ..core.model.layer import Layer, tile_count
from ..core.model.settings import Vector
from . import quarks_values as values
from . import three
from .losses import Losses
from .quarks_values import between, constant
from .three import plain, y_up

UPDATES = 60  # a second. The library steps, so drag and trails are tuned to this rate.
STRETCHED, MESH, TRAIL = 1, 2, 3  # render modes
PROGRESS = np.linspace(0, 1, 65)
WHITE: Vector = (1.0, 1.0, 1.0)


def _share(count: int, part: int, parts: int) -> int:
    return count // parts + (part < count % parts)


def emission(layer: Layer, parent: Layer | None, part: int, parts: int, linger: float, lost: Losses) -> dict[str, Any]:
    """For one of the systems that share a layer's colours. It stays awake for `linger` after its last birth."""
    is_burst = layer.emission in ("BURST", "BIRTH", "DEATH")
    loop, duration, delay = layer.loop and not parent, layer.duration, layer.delay
    bursts = [(0.0, layer.count)] * is_burst
    if layer.use_bursts and not parent:
        bursts += [
            (each.time + repeat * each.interval, each.count)
            for each in layer.bursts
            for repeat in range(min(each.repeats, 1000))
        ]
        if any(each.repeats > 1000 for each in layer.bursts):
            lost.add(layer, "only the first 1,000 repeats of Extra Bursts are kept")
    if parent and not is_burst:
        duration = sum(parent.life) / 2
        if parent.life[0] != parent.life[1] or delay:
            lost.add(layer, "Along Path lasts for the parent's average life, from its present position")
    has_curve = layer.use_rate_curve and not is_burst and not parent
    gains = np.maximum(layer.rate_curve.samples[::8], 0) if has_curve else np.ones(2)
    if layer.emission == "COUNT" and gains.any():
        gains /= ((gains[1:] + gains[:-1]) / 2).mean()
    gains = (
        gains
        / parts
        * {
            "RATE": layer.rate,
            "PATH": layer.rate,
            "COUNT": layer.count / duration if duration else 0,
            "DISTANCE": layer.density,
        }.get(layer.emission, 0)
    )

    last_burst = max((time for time, _ in bursts), default=0)
    total = delay + max(duration * (not is_burst), last_burst + 0.1 * bool(bursts), 1e-3)
    total += linger
    is_warm = layer.prewarm and not parent
    if loop and not (bursts or has_curve):
        delay *= not is_warm
        total = 1e6 if delay else max(*layer.life, 0.1)  # a prewarm runs for one duration
        duration = total - delay
    elif loop:
        total = duration
        if delay + last_burst >= duration or (delay and not is_burst):
            lost.add(layer, "Delay and late bursts are folded into the looping duration")
        bursts, delay = [((time + delay) % duration, count) for time, count in bursts], 0
    if is_warm and (not loop or total < max(layer.life)):
        lost.add(layer, "Prewarm runs for only one looping duration")

    edges = (delay + np.linspace(0, duration, len(gains))) / total
    pieces = (
        [(0, 0, 0)] * bool(delay)
        + list(zip(edges[:-1], gains[:-1], gains[1:], strict=True))
        + [(edges[-1], 0, 0)] * bool(edges[-1] < 1 - 1e-9)
    )
    flow = constant(gains[0]) if len(pieces) == 1 or not gains.any() else values.lines(*zip(*pieces, strict=True))
    by_distance = layer.emission == "DISTANCE"
    return {
        "looping": loop,
        "prewarm": is_warm and loop,
        "duration": plain(total),
        "emissionOverTime": constant(0) if by_distance else flow,
        "emissionOverDistance": flow if by_distance else constant(0),
        "emissionBursts": [
            {
                "time": plain(delay + time),
                "count": constant(_share(count, part, parts)),
                "probability": 1,
                "interval": 0.1,
                "cycle": 1,
            }
            for time, count in sorted(bursts)
        ],
    }


def motion(layer: Layer, lost: Losses) -> list[dict[str, Any]]:
    drag = layer.drag * layer.use_drag
    pull = probes.steady_acceleration(layer)
    behaviors: list[dict[str, Any]] = []
    if pull.any():
        behaviors.append({"type": "ApplyForce", "direction": plain(y_up(pull)), "magnitude": constant(1)})
    if drag:
        # Each update keeps UPDATES / (UPDATES + drag) of the speed, which gives the true distance and terminal speed.
        behaviors.append(
            {
                "type": "LimitSpeedOverLife",
                "speed": constant(0),
                "dampen": plain(drag / (UPDATES + drag) * UPDATES / 20),
            }
        )
    if layer.easing != "LINEAR" and behaviors:
        lost.add(layer, "Easing of the travel is left out, since it would also ease gravity and drag")
    elif layer.easing != "LINEAR":
        paces = np.diff(probes.over_life(layer, WHITE, WHITE, PROGRESS)[3]) / np.diff(PROGRESS)
        behaviors.append({"type": "SpeedOverLife", "speed": values.lines(PROGRESS[:-1], paces, paces)})
    if min(layer.speed) < 0:
        lost.add(layer, "particles with a negative Speed fly the other way, instead of living backwards")
    if not layer.local_direction or (
        not layer.local_volume and np.ptp(probes.launches(layer, None, 8)[0], axis=0).any()
    ):
        lost.add(layer, "the Shape and the Direction will turn with the emitter")
    return behaviors


def rotation(layer: Layer, mode: int, lost: Losses) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    start, spin = three.turns(layer)
    if mode == MESH:
        if spin.any(axis=0).sum() > 1:
            lost.add(layer, "a Spin on several axes becomes a turn about one slanted axis")
        return values.euler(start, "XYZ"), [
            {"type": "Rotation3DOverLife", "angularVelocity": values.euler(spin, "ZYX")}
        ] * bool(spin.any())
    kept = np.array((0, 0, mode not in (STRETCHED, TRAIL)))
    if layer.use_rotation and (np.array([layer.rotation_min, layer.rotation_max, *spin]) * (1 - kept)).any():
        lost.add(layer, "Rotation is kept only about the axes that this render mode turns")
    return between(*start[:, 2]), [{"type": "RotationOverLife", "angularVelocity": between(*spin[:, 2])}] * bool(
        spin[:, 2].any()
    )


def flipbook(layer: Layer, lost: Losses) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    if not (layer.use_flipbook and three.mask_of(layer) == "TEXTURE"):
        return {"uTileCount": 1, "vTileCount": 1, "startTileIndex": constant(0)}, []
    tiles = tile_count(layer)
    is_still = layer.flipbook_mode == "RANDOM"
    settings = {
        "uTileCount": layer.columns,
        "vTileCount": layer.rows,
        "blendTiles": layer.use_tile_blend and not is_still,
    }
    settings["startTileIndex"] = between(0, (tiles - 1e-3) * is_still)
    laps = 1.0
    if "RATE" in layer.flipbook_mode:
        laps = min(max(layer.flipbook_rate * sum(layer.life) / 2 / tiles, 1e-6), 200)
        if layer.flipbook_mode != "RATE" or layer.life[0] != layer.life[1] or laps == 200:
            lost.add(layer, "the Flipbook plays from its first tile, at the right rate for an average life")
    # Each lap runs up to the last tile and holds there, since the library would blend on into an unused one.
    pieces = [
        (lap + at, first, tiles - 1)
        for lap in range(math.ceil(laps))
        for at, first in ((0, 0), (1 - 1 / tiles, tiles - 1))
    ]
    pieces = [
        (at / laps, first, min(last, first + (laps - at) * tiles))
        for at, first, last in pieces[tiles == 1 :]
        if at < laps
    ]
    return settings, [] if is_still else [{"type": "FrameOverLife", "frame": values.lines(*zip(*pieces, strict=True))}]
