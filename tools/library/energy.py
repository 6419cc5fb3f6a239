"""Stylised hits, shields and beams."""

from .shorthand import *

_CYAN = tint((0.01, 0.3, 1))
_SNAPPING = sizes((0, 0.3), (0.25, 0.85), (1, 1))
_PUNCH = gradient(
    (0, 0, 0, 0, 0), (0.05, 0.9, 0.04, 0.01, 1), (0.35, 1.5, 0.6, 0, 1), (0.62, 5, 4.5, 2.5, 1), is_stepped=True
)
_BLADE = gradient((0, 0.03, 0.05, 0.7, 0), (0.1, 0.01, 0.1, 0.8, 1), (0.5, 0.15, 1, 2.2, 1), (0.85, 5, 6, 7, 1))
_BOLT = {"orientation": "BEAM", "beam_noise": 0.3, "beam_bends": 4, "branches": 5, "beam_segments": 80, "seed": 1}
_RAY = {"orientation": "BEAM", "beam_length": 6, "beam_segments": 4, "uv_mode": "TILE", "tile_length": 3}
_ONE = burst(1) | STILL | {"loop": True, "duration": 0.25, "life": 0.25}

EFFECTS = {
    "Hit": (
        layer("Star", burst(1), picture("Star"), _PUNCH, turning(), _SNAPPING, STILL, heat((0, 1.6), (1, 0.5)),
              eroding((0, 0.03), (0.45, 0.08), (1, 1), by_alpha=0.4), noise(0.8, 0.8), blend="NORMAL", life=0.3,
              size=1.6),
        layer("Ring", burst(1), picture("Ring"), _PUNCH, turning(), GROWING, STILL, noise(0.8, 0.8),
              eroding((0, 0.2), (1, 0.9), by_alpha=0.6), blend="NORMAL", life=0.4, size=2.3),
        layer("Rays", burst(1), picture("Streaks"), scrolling(3, 0.12, (0, 0.5)), _SNAPPING, STILL, fading(0, 0.3),
              eroding((0, 0.35), (1, 0.9), by_alpha=1, softness=0.1), tint((1, 0.6, 0.08)), mixed(0.8), use_polar=True,
              use_mask=True, use_texture_color=False, life=0.28, size=3, intensity=3),
        layer("Streaks", burst(16), cone(180), air(7), streak(0.9), picture("Teardrop"), sizes((0, 1), (1, 0)), _PUNCH,
              blend="NORMAL", life=(0.25, 0.5), speed=(5, 11), size=(0.07, 0.13)),
        layer("Puffs", blown(), burst(10, 0.17), PUFF, shape("SPHERE", 0.3, "OUTWARD"), air(6, 1.2), GROWING,
              grey(0.85), use_surface=True, life=(0.4, 0.65), speed=(1.5, 3), size=(0.25, 0.45)),
        layer("Light", burst(1), lamps(120, 1), fading(0, 0), STILL, tint((1, 0.6, 0.15)), life=0.25, size=0.5,
              use_light_shadow=False),
    ),
    "Slash": (
        layer("Blade", burst(1), mesh("ARC", mesh_width=0.42, mesh_angle=3.6), turned(0, 0, 130, -7), picture("Slash"),
              _BLADE, mixed(1), eroding((0, 0), (0.35, 0.05), (1, 1), by_alpha=0.5, softness=0.08), STILL, LOCAL,
              noise(0.5, 2.5, (0.6, 0)), use_uv=True, use_uv_repeat=False, uv_offset=(-0.9, 0),
              uv_curve=curve((0, 1), (0.25, 0.05), (1, 0)), life=0.4, size=2.6),
        layer("Wake", burst(1, 0.04), mesh("ARC", fades=True, mesh_width=0.6, mesh_angle=3.8), turned(0, 0, 140, -5),
              picture("Clouds"), scrolling(1, 3, (1, 0)), eroding((0, 0.2), (1, 1), softness=0.2), noise(0.6, 2),
              fading(0.2, 0.5), tint((0.02, 0.03, 0.6)), mixed(1), STILL, LOCAL, offset=(0, 0, -0.01), life=0.5,
              size=2.5),
        layer("Sparks", blown(0.5), hitting(), spread(60, 0.14, 0.03), shape("RING", 1.25, "OUTWARD"), air(6, -1),
              streak(1.5), sizes((0, 1), (1, 0)), _CYAN, mixed(1), arc=3.14, spread=0.3, use_orbit=True,
              orbit=(-0.9, -0.3), life=(0.25, 0.6), speed=(0.5, 4), size=(0.02, 0.045), intensity=9),
        layer("Light", burst(1), lamps(60, 1), fading(0.2, 0.2), STILL, _CYAN, LOCAL, offset=(0, 0.8, 0.1), life=0.35,
              size=0.8),
    ),
    "Sword Trail": (
        layer("Trail", stream(960, False), picture("Blade"), FIRE, mixed(0.9), heat((0, 1.25), (1, 0.7)), STILL,
              eroding((0, 0), (0.2, 0.03), (1, 1), by_alpha=0.35, softness=0.06), noise(4, 0.5), noise_random=0,
              orientation="BLADE", uv_mode="TILE", tile_length=2.5, life=0.25, intensity=1.5),
        layer("Sparks", blown(), hitting(), stream(110), cone(180), air(3, -2), streak(1.2), SPARK,
              volume=(0, 0, 0.8), offset=(0, 0, 0.6), inherit_velocity=0.15, life=(0.25, 0.7), speed=(0.05, 0.5),
              size=(0.008, 0.018), intensity=16),
        layer("Glow", stream(60), ORANGE, fading(0.2, 0.2), STILL, LOCAL, volume=(0, 0, 0.8), offset=(0, 0, 0.6),
              life=0.3, size=(0.25, 0.4), intensity=0.15),
        layer("Light", flicker(8, 0.3), FIRELIGHT, LOCAL, offset=(0, 0, 0.6), size=0.5, use_light_shadow=False),
    ),
    "Shield": (
        layer("Dome", _ONE, mesh("HEMISPHERE"), fresnel(3.5, 0.992), _CYAN, mixed(1), LOCAL, use_intersection=True,
              intersection=1.6, intersection_distance=0.22, size=3, intensity=1.6),
        layer("Cells", lasting(3), mesh("HEMISPHERE"), picture("Hexagons"), scrolling(16, 7, (0, 0), (0, 0)), _CYAN,
              eroding((0, 0.55), (1, 0.55), softness=0.45), noise(2, 1, (0.05, 0.2)), fresnel(1, 0.7), mixed(1),
              size=2.99, intensity=2),
        layer("Pulse", stream(0.6), mesh("HEMISPHERE"), picture("Band"), STILL, LOCAL, fading(0.1, 0.6), use_uv=True,
              use_uv_repeat=False, uv_tiling=(1, 5), uv_offset=(0, 4.5), uv_curve=curve((0, 0), (1, 1)), use_mask=True,
              mask_image="Hexagons", mask_tiling=(16, 7), use_mask_repeat=True, mask_amount=0.985,
              colors=((0.08, 0.6, 1),), life=2.2, size=3.01, intensity=5),
        layer("Motes", blown(0.3), stream(24), shape("RING", 1.52), cone(0), air(0.5, 0.2), fading(0.1, 0.3), _CYAN,
              life=(0.8, 1.6), speed=(0.1, 0.4), size=(0.02, 0.05), intensity=9),
        layer("Light", flicker(25, 1.2), _CYAN, LOCAL, offset=(0, 0, 0.8), size=2, use_light_shadow=False),
    ),
    "Lightning": (
        layer("Glow", _ONE, _BOLT, twinkle(0.5, 9, 16), tint((0.08, 0.1, 1)), mixed(1), size=0.24, intensity=0.9),
        layer("Core", _ONE, _BOLT, twinkle(0.3, 9, 16), tint((0.7, 0.8, 1)), size=0.035, intensity=16),
        layer("Filaments", _ONE, _BOLT, tint((0.3, 0.4, 1)), mixed(1), twinkle(1, 5, 11), count=2, seed=2, branches=2,
              beam_noise=0.4, strike_rate=19, size=0.016, intensity=6),
        layer("Flare", stream(24), picture("Glint"), turning(), fading(0, 0), STILL, LOCAL, tint((0.4, 0.5, 1)),
              life=0.1, size=(0.4, 1), intensity=8),
        layer("Sparks", blown(0.5), hitting(), stream(50), cone(75), air(2, -9.81), streak(2), fading(0, 0.3),
              tint((0.5, 0.65, 1)), life=(0.2, 0.6), speed=(1, 4), size=(0.008, 0.016), intensity=16),
        layer("Light", flicker(120, 0.1), tint((0.4, 0.5, 1)), twinkle(0.8, 9, 16), LOCAL, offset=(0, 0, 1), size=0.6),
    ),
    "Laser": (
        layer("Glow", _ONE, _RAY, twinkle(0.2, 10, 18), tint((1, 0.012, 0.02)), mixed(1), size=0.42, intensity=1),
        layer("Core", _ONE, _RAY, tint((1, 0.55, 0.45)), size=0.07, intensity=14),
        layer("Plasma", lasting(0.5), _RAY, picture("Streaks"), scrolling(0.5, 0.5, (0.3, 3)), tint((1, 0.015, 0.015)),
              mixed(1), eroding((0, 0.35), (1, 0.35), softness=0.3, by_alpha=0.8), use_mask=True, mask_image="Core",
              size=0.3, intensity=2),
        layer("Flare", stream(20), picture("Glint"), turning(0.1), fading(0.3, 0.3), STILL, LOCAL, tint((1, 0.1, 0.07)),
              life=0.14, size=(0.9, 1.4), intensity=8),
        layer("Rings", stream(5), mesh("RING", fades=True, mesh_width=0.2), cone(0), air(3), GROWING, fading(0.1, 0.2),
              tint((1, 0.04, 0.04)), mixed(0.9), LOCAL, life=0.6, speed=3.5, size=0.6, intensity=4),
        layer("Sparks", blown(0.5), hitting(), stream(40), cone(35), air(3, -2), streak(1.5), fading(0, 0.3),
              tint((1, 0.12, 0.06)), life=(0.2, 0.6), speed=(1, 5), size=(0.01, 0.02), intensity=12),
        layer("Light", flicker(60, 0.2), tint((1, 0.05, 0.04)), LOCAL, offset=(0, 0, 0.6), size=0.4),
    ),
}
