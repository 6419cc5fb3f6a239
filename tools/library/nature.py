"""Weather, water and drifting things. Those that fall start above the emitter and land level with it."""

from .shorthand import *

NEAR = {"use_camera_fade": True, "camera_fade": (0.3, 1.2)}
WATER = {"colors": ((0.55, 0.72, 0.95),)}
DOWN = {"direction_min": (0.1, -0.02, -1), "direction_max": (0.14, 0.02, -1)}
GROWING = sizes((0, 0.1), (0.35, 0.62), (1, 1))

EFFECTS = {
    "Rain": (
        layer("Drops", blown(0.5), stream(2200), DOWN, ground("DIE"), streak(3), WATER, NEAR, fading(0.12, 1),
              volume=(9, 9, 0), offset=(-0.7, 0, 6), life=1.1, speed=(8, 10), size=(0.01, 0.02), alpha=0.55,
              intensity=1.4),
        layer("Splashes", child("BOUNCE", 0, 3), cone(50), WATER, streak(0.9), fading(0, 0.4),
              gravity=(0, 0, -9.81), life=(0.14, 0.3), speed=(0.7, 1.6), size=(0.01, 0.02), intensity=1.5),
        layer("Ripples", child("BOUNCE", 0, 1), picture("Ring"), GROWING, fading(0, 0), WATER, STILL,
              orientation="GROUND", offset=(0, 0, 0.004), life=(0.25, 0.5), size=(0.1, 0.3), intensity=0.45),
        layer("Mist", blown(0.5), stream(7), PUFF, air(1, 0, (0.5, 0, 0)), fading(0.4, 0.4), shaped(1.6, 0.6),
              turning(0.1), soft(0.5), NEAR, STILL, volume=(7, 7, 0), offset=(0, 0, 0.4), life=(3, 4), size=(2, 3),
              colors=((0.35, 0.42, 0.5),), alpha=0.07, blend="ADDITIVE"),
    ),
    "Snow": (
        layer("Flakes", blown(), stream(200), cone(180), air(3, -2.7, (0.25, 0, 0)), swirls(0.3, 1.6, 0.1),
              fading(0.08, 0.88), NEAR, ground(restitution=(0, 0), friction=1), volume=(9, 9, 0.5), offset=(-0.7, 0, 5),
              life=(7, 9), speed=(0, 1), size=(0.035, 0.08), intensity=2.2, colors=((0.9, 0.95, 1),)),
        layer("Fine Snow", blown(), stream(700), air(3, -1.7, (0.35, 0, 0)), swirls(0.4, 1.1, 0.15), fading(0.1, 0.8),
              ground("DIE"), STILL, volume=(9, 9, 5), offset=(-0.7, 0, 2.8), life=(3, 5), size=(0.02, 0.04),
              intensity=1.3, colors=((0.75, 0.85, 1),)),
        layer("Glints", child("PATH", 0, 0.4), picture("Glint"), air(3, -2.7), fading(0.4, 0.4), STILL,
              life=0.22, size=(0.08, 0.2), intensity=2, inherit_velocity=1),
        layer("Drift", blown(0.5), stream(5), PUFF, air(1, 0, (0.6, 0, 0)), fading(0.4, 0.4), shaped(1.8, 0.5),
              turning(0.1), soft(0.4), NEAR, STILL, volume=(7, 7, 0), offset=(-0.7, 0, 0.3), life=(4, 5),
              size=(1.8, 2.8), colors=((0.6, 0.68, 0.8),), alpha=0.07, blend="ADDITIVE"),
    ),
    "Dust Motes": (
        layer("Motes", blown(0.3), stream(150), cone(180), swirls(0.16, 0.9, 0.06, 4), fading(0.25, 0.65),
              twinkle(0.75, 0.15, 0.8), volume=(3, 3, 2.2), offset=(0, 0, 1.2), gravity=(0, 0, -0.003), life=(6, 10),
              speed=(0.005, 0.04), size=(0.008, 0.026), colors=((1, 0.8, 0.55), (1, 0.92, 0.78)), intensity=3.5),
        layer("Fibers", blown(0.3), stream(10), cone(180), swirls(0.2, 0.9, 0.06, 4), fading(0.25, 0.65),
              twinkle(0.85, 0.2, 0.6), shaped(0.16, 1), turning(spin=0.8), volume=(3, 3, 2.2), offset=(0, 0, 1.2),
              life=(6, 10), speed=(0.005, 0.03), size=(0.04, 0.08), colors=((1, 0.85, 0.65),), intensity=2.5),
        layer("Out of Focus", blown(0.3), stream(7), cone(180), fading(0.4, 0.5), NEAR, volume=(3, 3, 2.2),
              offset=(0, 0, 1.2), appearance="DISC", life=(5, 8), speed=(0.01, 0.04), size=(0.03, 0.08),
              colors=((1, 0.75, 0.45),), alpha=0.05),
        layer("Haze", stream(1.5), PUFF, fading(0.4, 0.5), soft(0.6), NEAR, STILL,
              volume=(1.5, 1.5, 1), offset=(0, 0, 1.2), life=(8, 10), size=(2.5, 3.5), colors=((1, 0.7, 0.4),),
              alpha=0.008, blend="ADDITIVE"),
    ),
    "Fountain": (
        layer("Jet", blown(0.2), stream(900), shape("DISC", 0.03), cone(3.5), air(0.15, -9.81),
              swirls(0.035, 0.5, 1, 0.4), ground("DIE"), streak(0.9), WATER, life=2, speed=(6, 7.3), size=(0.025, 0.06),
              intensity=0.9),
        layer("Crown", blown(0.2), stream(1700), shape("CONE", 0.04, "OUTWARD"), air(0.15, -9.81), ground("DIE"),
              streak(1), WATER, length=0.11, use_surface=True, spread=0.025, life=2, speed=(4.5, 4.9),
              size=(0.016, 0.036), intensity=1.1),
        layer("Spray", blown(), child("PATH", 0, 2), cone(180), air(2.2, -7), fading(0.1, 0.3), WATER, ground("DIE"),
              life=(0.3, 0.8), speed=(0.2, 1), size=(0.01, 0.022), intensity=1.6, inherit_velocity=0.7),
        layer("Splashes", child("BOUNCE", 1, 2), cone(45), WATER, fading(0, 0.4), streak(0.6),
              gravity=(0, 0, -9.81), life=(0.15, 0.35), speed=(0.7, 1.8), size=(0.012, 0.026), intensity=1.5),
        layer("Ripples", stream(50), shape("RING", 1.45), picture("Ring"), GROWING, fading(0, 0), WATER, STILL,
              ring_width=0.3, orientation="GROUND", offset=(0, 0, 0.004), life=(0.6, 1.1), size=(0.4, 0.9),
              intensity=0.18),
        layer("Mist", blown(), stream(14), PUFF, shape("DISC", 1.4), cone(60), fading(0.3, 0.3),
              sizes((0, 0.5), (1, 1)), WATER, soft(0.3), offset=(0, 0, 0.15), life=(1.4, 2.2), speed=(0.1, 0.3),
              size=(0.9, 1.5), alpha=0.06, blend="ADDITIVE"),
    ),
    "Falling Leaves": tuple(
        layer(name, blown(), stream(rate), picture("Leaves", 2, 2, "RANDOM"), tumbling(spin), cone(180),
              air(2.6, fall, (0.45, 0.1, 0)), swirls(0.45, 1.4, 0.12),
              ground(restitution=(0, 0.1), friction=0.7, ground_height=0.02), fading(0.05, 0.88),
              volume=(5, 5, 1), offset=(-1, 0, 4), life=(8, 10), speed=(0, 0.8), size=size, colors=colors,
              blend="NORMAL", shading="LIT")
        for name, rate, spin, fall, size, colors in (
            ("Leaves", 20, 2.6, -2.5, (0.18, 0.3),
             ((0.85, 0.25, 0.02), (0.65, 0.06, 0.015), (0.95, 0.55, 0.04), (0.45, 0.42, 0.04))),
            ("Dry Leaves", 14, 4.5, -1.9, (0.1, 0.17), ((0.4, 0.15, 0.04), (0.7, 0.35, 0.07))),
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
