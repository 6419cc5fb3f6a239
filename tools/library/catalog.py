"""Every bundled preset, and how to look at it."""

import math
from dataclasses import replace
from typing import NamedTuple

from bl_ext.user_default.emberline.core.model.effect import Effect
from bl_ext.user_default.emberline.core.schedule.reach import Reach

from . import blasts, energy, fire, impacts, magic, nature, vapor
from .controls import controls_of

_LAYERS = {
    name: layers
    for each in (fire, blasts, impacts, vapor, nature, magic, energy)
    for name, layers in each.EFFECTS.items()
}


class Shot(NamedTuple):
    frame: int  # that shows it best
    height: float  # of the point to look at
    view: float  # the height of the view there
    rise: float = 0.35  # of the eye, in heights of the view


# fmt: off
SHOTS = {name: Shot(*each) for name, each in {
    "Sparks": (40, 0.9, 3.4), "Campfire": (50, 0.7, 1.9), "Torch": (41, 0.3, 0.95), "Flamethrower": (50, 3, 7),
    "Jet": (40, 2.2, 5.4), "Rocket Trail": (40, 1.9, 4.8), "Toon Fire": (40, 0.75, 2),
    "Explosion": (12, 2, 8.5), "Muzzle Flash": (1, 0.33, 1), "Shockwave": (7, 1, 9, 0.6), "Debris": (12, 1.3, 4.2),
    "Homing Missiles": (42, 5.5, 13), "Fireworks": (55, 14.5, 19), "Confetti": (22, 2, 4.2),
    "Metal Impact": (3, 0.2, 1.2), "Stone Impact": (5, 0.4, 1.2), "Wood Impact": (4, 0.3, 1),
    "Glass Impact": (4, 0.15, 0.9, 0.8),
    "Splash": (10, 0.5, 2), "Dust Puff": (12, 0.25, 2.4), "Footstep": (9, 0.05, 0.8, 1),
    "Smoke": (60, 2, 4.8), "Steam": (50, 1.1, 2.6), "Low Fog": (30, 0.3, 6, 0.5), "Heat Haze": (30, 1, 2.4),
    "Bubbles": (40, 0.8, 1.9), "Fountain": (40, 1.15, 3.6),
    "Rain": (30, 1.2, 3.2), "Snow": (30, 1.5, 3), "Dust Motes": (30, 1.2, 1.6), "Swarm": (40, 2.4, 5.5),
    "Falling Leaves": (60, 1.8, 4.2), "Fireflies": (60, 1.2, 3),
    "Magic Spell": (28, 0.5, 3.3), "Portal": (40, 0, 3.2, 2), "Aura": (40, 1, 3.1),
    "Disintegration": (28, 1.1, 2.5, 0.1),
    "Logo Reveal": (38, 0.27, 2.7, 0.1),
    "Hit": (4, 0, 2.6), "Slash": (5, 0, 3, 2), "Shield": (30, 0.6, 3.7, 0.5), "Lightning": (40, 1.5, 3.8),
    "Laser": (40, 1.5, 3.8), "Sword Trail": (20, 0.4, 2.1, 0.1), "Birds": (40, 1.5, 3, 0.5),
}.items()}
# fmt: on


def effect(name: str) -> Effect:
    """A layer with no seed of its own takes one from its place."""
    layers = tuple(
        replace(each, seed=100 + each.seed if each.seed else place) for place, each in enumerate(_LAYERS[name])
    )
    is_endless = Reach.of(Effect(name, layers), None).emission == math.inf
    return Effect(name, layers, use_restart=is_endless, controls=controls_of(name, layers))
