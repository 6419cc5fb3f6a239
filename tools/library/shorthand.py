"""Short ways to say common things about a layer. Each gives settings, and `layer` puts them together."""

import math
from dataclasses import replace

from bl_ext.user_default.emberline.core.model.curves import Curve, Ramp
from bl_ext.user_default.emberline.core.model.layer import Layer
from bl_ext.user_default.emberline.core.model.menus import (
    DirectionMode,
    Emission,
    FlipbookMode,
    OnGround,
    Shape,
)
from bl_ext.user_default.emberline.core.model.ramp_sampling import Stop
from bl_ext.user_default.emberline.core.model.settings import Vector

Settings = dict[str, object]


def layer(name: str, *groups: Settings, **settings: object) -> Layer:
    merged = {key: value for group in (*groups, settings) for key, value in group.items()}
    for key in ("life", "size", "speed", "orbit"):
        if isinstance(merged.get(key), int | float):
            merged[key] = (merged[key], merged[key])
    return replace(Layer(name=name), **merged)


def _curve(points: tuple[tuple[float, float], ...]) -> Curve:
    return Curve(tuple((x, y, "AUTO_CLAMPED") for x, y in points), clip=(0, 0, 1, max(1, *(y for _, y in points))))


def stream(rate: float, prewarm: bool = True) -> Settings:
    return {"emission": "RATE", "rate": rate, "loop": True, "prewarm": prewarm}


def burst(count: int, delay: float = 0) -> Settings:
    return {"emission": "BURST", "count": count, "loop": False, "delay": delay}


def child(event: Emission, parent: int, amount: float) -> Settings:
    return {"emission": event, "parent": parent, "rate" if event == "PATH" else "count": amount}


def cone(degrees: float) -> Settings:
    return {"direction_mode": "CONE", "spread": math.radians(degrees)}


def shape(kind: Shape, radius: float, direction: DirectionMode | None = None) -> Settings:
    return {"shape": kind, "radius": radius} | ({"direction_mode": direction} if direction else {})


def air(drag: float, lift: float = 0, wind: Vector = (0, 0, 0)) -> Settings:
    return {"use_drag": True, "drag": drag, "gravity": (0, 0, lift), "wind": wind}


def swirls(strength: float, size: float, rate: float = 0.25, onset: float = 1) -> Settings:
    return {
        "use_turbulence": True,
        "turbulence": strength,
        "turbulence_size": size,
        "turbulence_rate": rate,
        "turbulence_onset": onset,
    }


def ground(on_impact: OnGround = "BOUNCE", **settings: object) -> Settings:
    """At the emitter's feet, until the scene has colliders."""
    return {"use_ground": True, "use_collision": True, "on_ground": on_impact, "ground_space": "EMITTER", **settings}


def hitting(on_impact: OnGround = "BOUNCE", **settings: object) -> Settings:
    return {"use_collision": True, "on_ground": on_impact, **settings}


def blown(weight: float = 1) -> Settings:
    return {"use_force_fields": True, "field_weight": weight}


def turning(start: float = math.pi, spin: float = 0) -> Settings:
    return {
        "use_rotation": True,
        "rotation_min": (0, 0, -start),
        "rotation_max": (0, 0, start),
        "spin_min": (0, 0, -spin),
        "spin_max": (0, 0, spin),
    }


def tumbling(spin: float) -> Settings:
    turn = {
        "rotation_min": (-math.pi,) * 3,
        "rotation_max": (math.pi,) * 3,
        "spin_min": (-spin,) * 3,
        "spin_max": (spin,) * 3,
    }
    return {"use_rotation": True, "orientation": "MESH", **turn}


def sizes(*points: tuple[float, float]) -> Settings:
    return {"use_size_curve": True, "size_curve": _curve(points)}


def alphas(*points: tuple[float, float]) -> Settings:
    return {"use_alpha_curve": True, "alpha_curve": _curve(points)}


def fading(in_until: float, out_from: float) -> Settings:
    return {"use_alpha_fade": True, "alpha_fade": (in_until, out_from)}


def ramp(*stops: Stop) -> Settings:
    return {"use_color_ramp": True, "color_ramp": Ramp(stops)}


def twinkle(amount: float, slowest: float, fastest: float) -> Settings:
    return {"use_twinkle": True, "twinkle": amount, "twinkle_rate": (slowest, fastest)}


def streak(stretch: float) -> Settings:
    return {"orientation": "STRETCHED", "stretch": stretch}


def trail(seconds: float, width: float = 0.6, alpha: float = 0.6, segments: int = 8) -> Settings:
    return {
        "use_trail": True,
        "trail_length": seconds,
        "trail_width": width,
        "trail_alpha": alpha,
        "trail_segments": segments,
    }


def shaped(width: float, height: float, pivot: float = 0) -> Settings:
    return {"use_proportions": True, "proportions": (width, height, 1), "pivot": (0, pivot, 0)}


def picture(name: str, columns: int = 1, rows: int = 1, mode: FlipbookMode = "LIFE", rate: float = 24) -> Settings:
    flipbook = {"use_flipbook": True, "columns": columns, "rows": rows, "flipbook_mode": mode, "flipbook_rate": rate}
    return {"appearance": "TEXTURE", "texture": name} | (flipbook if columns * rows > 1 else {})


def grey(value: float, *others: float) -> Settings:
    return {"colors": tuple((each, each, each) for each in (value, *others))}


def soft(distance: float) -> Settings:
    return {"use_soft": True, "soft_distance": distance}


def lamps(watts: float, most: int) -> Settings:
    return {"orientation": "LIGHT", "light_power": watts, "max_lights": most}


def flicker(watts: float, life: float) -> Settings:
    """One lamp, made of particles that swell and fade in turn, each at its own place and pace."""
    steady = stream(2.5 / life) | fading(0.35, 0.55) | twinkle(0.45, 5, 11) | lamps(watts, 1)
    return steady | {"life": (life * 0.9, life * 1.15), "speed": 0}


PUFF = picture("Smoke", 4, 4) | turning(0.9, 0.35) | {"blend": "NORMAL"}
FLAME = picture("Flame", 8, 4, "RANDOM_RATE", 26)
COOLING = ramp((0, 1, 0.72, 0.22, 1), (0.25, 0.7, 0.3, 0.015, 1), (0.7, 0.3, 0.06, 0, 1), (1, 0.12, 0.01, 0, 0))
STILL = {"speed": 0}
