"""Weather and drifting things. Those that fall start above the emitter and land level with it."""

from .meshes import WING_POSES
from .shorthand import *

_RAIN = WATER | tint((0.06, 0.08, 0.11), (0.13, 0.17, 0.22), (0.8, 0.88, 1), (1.7, 1.8, 1.9))
_SNOW = DROPS | tint((0.92, 0.95, 1))
_DOWN = {"direction_min": (0.1, -0.02, -1), "direction_max": (0.14, 0.02, -1)}

EFFECTS = {
    "Rain": (
        layer("Drops", blown(0.5), stream(2200), _DOWN, ground("DIE"), streak(5), _RAIN, NEAR, fading(0.12, 1),
              appearance="DISC", volume=(9, 9, 0), offset=(-0.7, 0, 6), life=1.1, speed=(8, 10), size=(0.005, 0.009),
              alpha=0.7),
        layer("Splashes", child("BOUNCE", 0, 3), cone(50), _RAIN, streak(0.9), fading(0, 0.4), appearance="DISC",
              gravity=(0, 0, -9.81), life=(0.14, 0.3), speed=(0.7, 1.6), size=(0.004, 0.009)),
        layer("Ripples", child("BOUNCE", 0, 1), picture("Ring"), GROWING, fading(0, 0), _RAIN, STILL,
              orientation="GROUND", offset=(0, 0, 0.004), life=(0.25, 0.5), size=(0.1, 0.3), alpha=0.5),
        layer("Mist", blown(0.5), stream(5), WISP, air(1, 0, (0.5, 0, 0)), fading(0.4, 0.4), shaped(1.6, 0.5),
              turning(0.1), soft(0.5), NEAR, STILL, grey(0.8), volume=(7, 7, 0), offset=(0, 0, 0.4), life=(3, 4),
              size=(2, 3), alpha=0.05),
    ),
    "Snow": (
        layer("Flakes", blown(), stream(260), cone(180), air(3, -2.7, (0.25, 0, 0)), swirls(0.3, 1.6, 0.1), _SNOW,
              picture("Flakes", 2, 2, "RANDOM"), turning(spin=2), fading(0.08, 0.88), NEAR,
              ground(restitution=(0, 0), friction=1), volume=(9, 9, 0.5), offset=(-0.7, 0, 5), life=(7, 9),
              speed=(0, 1), size=(0.018, 0.045), intensity=1.5),
        layer("Fine Snow", blown(), stream(900), air(3, -1.7, (0.35, 0, 0)), swirls(0.4, 1.1, 0.15), fading(0.1, 0.8),
              ground("DIE"), STILL, _SNOW, appearance="DISC", volume=(9, 9, 5), offset=(-0.7, 0, 2.8), life=(3, 5),
              size=(0.005, 0.012), intensity=1.5, alpha=0.8),
        layer("Glints", child("PATH", 0, 0.15), picture("Glint"), air(3, -2.7), fading(0.4, 0.4), STILL, _SNOW,
              life=0.22, size=(0.06, 0.14), intensity=6, inherit_velocity=1, blend="ADDITIVE"),
        layer("Drift", blown(0.5), stream(4), WISP, air(1, 0, (0.6, 0, 0)), fading(0.4, 0.4), shaped(1.8, 0.4),
              turning(0.1), soft(0.4), NEAR, STILL, grey(0.95), volume=(7, 7, 0), offset=(-0.7, 0, 0.3), life=(4, 5),
              size=(1.8, 2.8), alpha=0.08),
    ),
    "Dust Motes": (
        layer("Motes", blown(0.3), stream(150), cone(180), swirls(0.16, 0.9, 0.06, 4), fading(0.25, 0.65), DROPS,
              twinkle(0.75, 0.15, 0.8), volume=(3, 3, 2.2), offset=(0, 0, 1.2), gravity=(0, 0, -0.003), life=(6, 10),
              speed=(0.005, 0.04), size=(0.008, 0.022), colors=((1, 0.85, 0.65), (1, 0.94, 0.82)), intensity=5),
        layer("Fibers", blown(0.3), stream(10), cone(180), swirls(0.2, 0.9, 0.06, 4), fading(0.25, 0.65), DROPS,
              twinkle(0.85, 0.2, 0.6), shaped(0.14, 1), turning(spin=0.8), noise(0.4, 0.4), use_distortion=True,
              distortion=0.15, volume=(3, 3, 2.2), offset=(0, 0, 1.2), life=(6, 10), speed=(0.005, 0.03),
              size=(0.03, 0.06), colors=((1, 0.88, 0.7),), intensity=4),
        layer("Out of Focus", blown(0.3), stream(7), cone(180), fading(0.4, 0.5), NEAR, DROPS, volume=(3, 3, 2.2),
              offset=(0, 0, 1.2), appearance="DISC", life=(5, 8), speed=(0.01, 0.04), size=(0.02, 0.05),
              colors=((1, 0.82, 0.58),), alpha=0.05, intensity=2),
        layer("Haze", stream(1), WISP, fading(0.4, 0.5), soft(0.6), NEAR, STILL, turning(spin=0.03),
              volume=(1.5, 1.5, 1), offset=(0, 0, 1.2), life=(8, 10), size=(3, 4), colors=((1, 0.85, 0.65),),
              alpha=0.012),
    ),
    "Swarm": (
        layer("Bats", blown(0.3), stream(38), picture("Bat", 4, 2, "RANDOM_RATE", 56), LIT, shape("DISC", 1.5), cone(0),
              air(0.5, 0.3), swirls(0.55, 1.8, 0.35, 1), tint((0.06, 0.045, 0.04), (0.11, 0.075, 0.055)), turning(0.5),
              use_size_fade=True, size_fade=(0.08, 0.9), use_orbit=True, orbit=(1.8, 2.8), vortex=0.25, orbit_pull=-0.1,
              use_target=True, target_radius=1, use_tile_blend=False, offset=(0, 0, 0.8), life=(4, 6), speed=(0.2, 0.8),
              size=(0.24, 0.38)),
        layer("Stragglers", blown(0.3), stream(4), picture("Bat", 4, 2, "RANDOM_RATE", 48), LIT, turning(0.6),
              shape("SPHERE", 1.5, "OUTWARD"), swirls(1.2, 2.5, 0.3), tint((0.08, 0.06, 0.05)), use_size_fade=True,
              size_fade=(0.08, 0.9), use_orbit=True, orbit=(0.8, 1.4), use_tile_blend=False, offset=(0, 0, 2.6),
              life=(3, 5), speed=(0.1, 0.5), size=(0.26, 0.38)),
    ),
    "Birds": tuple(
        layer(name, blown(0.05), stream(rate), picture("Poses", 1, WING_POSES, "RANDOM_RATE", beats * WING_POSES), LIT,
              shape("SPHERE", 1.1), swirls(0.12, 2, 0.15), STILL, grey(0.75, 0.6), orientation="VELOCITY", mesh="Bird",
              use_tile_blend=False, use_size_fade=True, size_fade=(0.04, 0.96), use_orbit=True, orbit=(0.7, 1),
              use_target=True, target_mode="FOLLOW", target_radius=0.6, use_surface=True, offset=(0, 0, 1.5),
              life=life, size=size)
        for name, rate, beats, life, size in (
            ("Birds", 3, 2.4, (6, 7.5), (0.45, 0.55)), ("Small Birds", 2, 3.1, (5.5, 7), (0.35, 0.42)),
        )
    ),
    "Falling Leaves": tuple(
        layer(name, blown(), stream(rate), picture("Leaves", 2, 2, "RANDOM"), tumbling(spin), cone(180),
              air(2.6, fall, (0.45, 0.1, 0)), swirls(0.45, 1.4, 0.12),
              ground(restitution=(0, 0.1), friction=0.7, ground_height=0.02), fading(0.05, 0.88),
              volume=(5, 5, 1), offset=(-1, 0, 4), life=(8, 10), speed=(0, 0.8), size=size, colors=colors,
              blend="NORMAL", shading="LIT")
        for name, rate, spin, fall, size, colors in (
            ("Leaves", 34, 2.6, -2.5, (0.12, 0.19),
             ((0.85, 0.25, 0.02), (0.65, 0.06, 0.015), (0.95, 0.55, 0.04), (0.45, 0.42, 0.04))),
            ("Dry Leaves", 22, 4.5, -1.9, (0.07, 0.12), ((0.4, 0.15, 0.04), (0.7, 0.35, 0.07))),
        )
    ),
    "Fireflies": (
        layer("Flies", blown(0.1), stream(9), cone(180), swirls(0.5, 1.1, 0.16, 1.5), fading(0.15, 0.8),
              twinkle(1, 0.3, 0.8), trail(0.5, 0.35, 0.12), volume=(4, 4, 1.3), offset=(0, 0, 1.2), life=(5, 8),
              speed=(0.05, 0.2), size=(0.05, 0.09), colors=((0.7, 1, 0.08), (1, 0.85, 0.1)), intensity=9),
        layer("Halos", child("PATH", 0, 8), fading(0.5, 0.5), STILL, life=0.25, size=(0.4, 0.45), intensity=0.09,
              inherit_color=True, inherit_velocity=1),
    ),
}
