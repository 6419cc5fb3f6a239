"""Spells."""

from .shorthand import *

ARCANE = {"colors": ((0.12, 0.4, 1), (0.45, 0.16, 1), (0.1, 0.75, 1))}
CHEST = {"offset": (0, 0, 1)}

_GOLD = gradient((0, 0.8, 0.25, 0, 0), (0.3, 1, 0.4, 0, 1), (1, 3, 2.2, 0.5, 1))
_FIGURE = {"shape": "MESH", "shape_object": "Figure"}
_ORDER = {"birth_order": "AXIS", "order_axis": (0, 0, -1), "order_width": 0.06}
_BLOWN_AWAY = cone(180) | air(1.6, 0.7, (0.7, 0, 0.1)) | swirls(0.2, 0.6, 0.4, 0.9)
_LOGO = {"shape": "MESH", "shape_object": "Logo"}
_ACROSS = {"birth_order": "AXIS", "order_axis": (1, 0, 0), "order_width": 0.12}
_BRAND = tint((0.005, 0.12, 0.8), (0.01, 0.25, 1), (0.03, 0.5, 1.2))

EFFECTS = {
    "Magic Spell": (
        layer("Ring", burst(1), picture("Sigil"), mixed(1), fading(0.12, 0.6), sizes((0, 0.6), (0.15, 1), (1, 1)),
              STILL, orientation="MESH", space="LOCAL", use_rotation=True, rotation_max=(0, 0, 0), spin_min=(0, 0, 0.7),
              spin_max=(0, 0, 0.7), offset=(0, 0, 0.01), life=2.6, size=3, colors=((0.02, 0.2, 1),), intensity=1.8),
        layer("Motes", ARCANE, shape("RING", 1.35), cone(0), air(1.5), trail(0.25, 0.6, 0.5), fading(0.2, 0.75),
              mixed(1), emission="COUNT", count=110, duration=0.9, loop=False, ring_width=0.3, use_orbit=True,
              orbit=(3.5, 5.5), orbit_pull=3, life=(0.7, 0.9), speed=(1.9, 2.3), size=(0.04, 0.08), intensity=5),
        layer("Charge", burst(2, 0.3), picture("Glint"), CHEST, turning(spin=2),
              sizes((0, 0), (0.85, 0.7), (0.95, 1), (1, 0.5)), STILL, life=1.15, size=(1.4, 1.9),
              colors=((0.25, 0.45, 1),), intensity=6),
        layer("Orb", burst(1, 1.4), CHEST, trail(0.55, 0.75, 0.5, 32), ground("DIE"), swirls(0.1, 0.6, 1, 0.3),
              direction_min=(1, 0, 1.2), direction_max=(1, 0, 1.2), gravity=(0, 0, -6), life=2, speed=3.2, size=0.5,
              colors=((0.2, 0.45, 1),), intensity=12),
        layer("Stardust", blown(0.5), child("PATH", 3, 110), picture("Glint"), ARCANE, cone(180), air(2.5, -0.5),
              twinkle(0.8, 4, 9), fading(0, 0.3), life=(0.4, 1), speed=(0.2, 1), size=(0.06, 0.2), intensity=7),
        layer("Impact", child("DEATH", 3, 1), picture("Ring"), mixed(0.7), sizes((0, 0.1), (0.3, 0.7), (1, 1)),
              fading(0, 0), STILL, orientation="GROUND", offset=(0, 0, 0.01), life=0.6, size=3.2,
              colors=((0.3, 0.25, 1),), intensity=6),
        layer("Flash", child("DEATH", 3, 1), fading(0, 0), STILL, offset=(0, 0, 0.2), life=0.3, size=3.5,
              colors=((0.25, 0.35, 1),), intensity=7),
        layer("Shards", child("DEATH", 3, 60), ARCANE, cone(60), tumbling(12), shaped(0.35, 1),
              ground(restitution=(0.35, 0.6)), fading(0, 0.6), appearance="SQUARE", offset=(0, 0, 0.02),
              gravity=(0, 0, -9.81), life=(1, 1.8), speed=(1.5, 4.5), size=(0.05, 0.13), intensity=3.5),
        layer("Charge Light", burst(1), lamps(70, 1), CHEST, twinkle(0.3, 6, 10), STILL,
              alphas((0, 0), (0.1, 0.25), (0.85, 1), (1, 0)), life=1.55, size=0.4, colors=((0.2, 0.4, 1),)),
        layer("Orb Light", child("PATH", 3, 16), lamps(35, 1), fading(0.3, 0.4), twinkle(0.3, 6, 10), STILL, life=0.14,
              size=0.3, colors=((0.2, 0.45, 1),), inherit_velocity=0.8),
        layer("Impact Light", child("DEATH", 3, 1), lamps(260, 1), fading(0, 0), twinkle(0.3, 6, 10), STILL,
              offset=(0, 0, 0.45), life=0.6, size=0.6, colors=((0.27, 0.3, 1),)),
    ),
    "Portal": (
        layer("Void", stream(2), fading(0.4, 0.6), STILL, orientation="MESH", appearance="DISC", blend="NORMAL",
              sort=False, space="LOCAL", life=2, size=1.96, colors=((0.004, 0, 0.02),)),
        layer("Vortex", stream(3), picture("Swirl"), fading(0.35, 0.55), sizes((0, 1), (1, 0.72)), STILL,
              orientation="MESH", use_rotation=True, spin_min=(0, 0, 1), spin_max=(0, 0, 2), space="LOCAL",
              life=(1.4, 2), size=2.25, colors=((0.3, 0.04, 1), (0.05, 0.2, 1), (0.7, 0.05, 0.9)), intensity=0.5),
        layer("Rim", stream(4), picture("Ring"), turning(spin=2), fading(0.4, 0.5), STILL, orientation="MESH",
              space="LOCAL", life=(0.8, 1.2), size=(2.1, 2.2), colors=((0.25, 0.06, 1),), intensity=0.45),
        layer("Arcs", stream(170), shape("RING", 1.05), ARCANE, trail(0.16, 0.8, 0.7, 14), fading(0.2, 0.5),
              swirls(0.03, 0.3, 1, 0.2), STILL, ring_width=0.06, use_orbit=True, orbit=(2.5, 5), space="LOCAL",
              life=(0.4, 0.9), size=(0.02, 0.05), intensity=9),
        layer("Infall", stream(45), shape("RING", 1.7), ARCANE, trail(0.2, 0.7, 0.5, 6), fading(0.3, 0.6),
              sizes((0, 1), (1, 0.3)), STILL, ring_width=0.6, use_orbit=True, orbit=(1.5, 2.5), orbit_pull=1.2,
              space="LOCAL", life=(1.4, 2.2), size=(0.02, 0.045), intensity=7),
        layer("Aura", stream(26), picture("Wisp", 4, 4), turning(spin=0.3), shape("RING", 1.05, "OUTWARD"),
              fading(0.3, 0.3), sizes((0, 0.5), (1, 1)), use_orbit=True, orbit=(0.4, 0.9), use_texture_color=False,
              space="LOCAL", life=(1, 1.8), speed=(0.05, 0.25), size=(0.5, 0.9),
              colors=((0.25, 0.04, 1), (0.05, 0.15, 1)), alpha=0.4),
        layer("Heart", stream(4), picture("Glint"), turning(spin=1), fading(0.5, 0.5), STILL, space="LOCAL", life=0.8,
              size=(0.5, 0.9), colors=((0.4, 0.6, 1),), intensity=2.5),
        layer("Light", flicker(40, 0.9), shape("RING", 0.7), size=0.8, space="LOCAL", use_light_shadow=False,
              colors=((0.3, 0.12, 1), (0.12, 0.3, 1))),
    ),
    "Aura": (
        layer("Veil", lasting(1.6), mesh("CYLINDER", 0.6, 0.6, 1, fades=True), picture("Streaks"), _GOLD, mixed(1),
              scrolling(2, 0.35, (0.05, 0.45)), fresnel(1, 0.85), noise(2, 1, (0, 0.6)), use_distortion=True,
              distortion=0.04, use_mask=True, mask_image="Fade", mask_tiling=(1, -1), mask_scroll=(0, 0),
              use_mask_repeat=True, offset=(0, 0, -0.2), size=2.6),
        layer("Spirals", stream(1.6), mesh("SPIRAL", 0.62, 0.62, 1, fades=True, mesh_width=0.02, mesh_turns=1.5),
              turning(), eroding((0, 1), (0.4, 0.25), (1, 1), softness=0.3), noise(1, 0.1, (0.4, 0)), cone(0), LOCAL,
              tint((1, 0.5, 0.01)), mixed(1), picture("Clouds"), scrolling(3, 0.2, (1, 0)), spin_min=(0, 0, -3.5),
              spin_max=(0, 0, -2.5), life=1.6, speed=0.25, size=(1.7, 2), intensity=2.2),
        layer("Circle", lasting(2), mesh("QUAD"), picture("Streaks"), _GOLD, scrolling(5, 0.3, (0.1, 0.4)), mixed(1),
              use_polar=True, use_mask=True, offset=(0, 0, 0.01), size=2.6),
        layer("Motes", blown(0.3), stream(34), shape("RING", 0.75), cone(0), air(0.5, 0.5), picture("Glint"),
              fading(0.15, 0.4), twinkle(0.7, 2, 6), tint((1, 0.65, 0.15)), ring_width=0.35, use_orbit=True,
              orbit=(0.5, 1.4), life=(1.3, 2.4), speed=(0.2, 0.8), size=(0.06, 0.18), intensity=9),
        layer("Light", flicker(28, 1), tint((1, 0.62, 0.18)), LOCAL, offset=(0, 0, 0.5), size=1.2,
              use_light_shadow=False),
    ),
    "Disintegration": (
        layer("Body", burst(1), mesh("QUAD"), LIT, tint((0.1, 0.11, 0.13)), STILL, LOCAL, mesh="Figure",
              use_erosion=True, erosion_curve=Curve(((0, 0, "VECTOR"), (1, 1, "VECTOR"))), erosion_softness=0,
              edge_width=0.025, edge_colors=((1, 0.3, 0.005),), edge_strength=2.5, noise_image="Burn", noise_random=0,
              life=2.5, size=1.805),
        layer("Embers", blown(), hitting(), _FIGURE, spread(5000, 2.5), _ORDER, _BLOWN_AWAY, streak(1), SPARK,
              life=(0.25, 1.1), speed=(0.02, 0.2), size=(0.008, 0.02), intensity=5),
        layer("Ash", blown(), hitting(), _FIGURE, spread(2200, 2.5), _ORDER, _BLOWN_AWAY, LIT, tumbling(7),
              picture("Flakes", 2, 2, "RANDOM"), eroding((0, 0.1), (1, 1), softness=0.1), edge(0.15, (1, 0.22, 0), 1.2),
              noise(0.4, 0.4), grey(0.04, 0.12), life=(1, 2.2), speed=(0.02, 0.2), size=(0.025, 0.06)),
        layer("Smoke", DRIFTING, _FIGURE, spread(34, 2.5), _ORDER, _BLOWN_AWAY, WISP, sizes((0, 0.3), (1, 1)),
              fading(0.15, 0.2), grey(0.25), life=(1.4, 2.2), speed=0.1, size=(0.6, 0.9), alpha=0.3),
        layer("Light", _FIGURE, spread(40, 2.5), _ORDER, lamps(3, 1), FIRELIGHT, fading(0.3, 0.4), STILL, life=0.4,
              size=0.6, use_light_shadow=False),
    ),
    "Logo Reveal": (
        layer("Gather", _LOGO, spread(9000, 0.8), _ACROSS, _BRAND, cone(180), swirls(0.5, 1.2, 0.2, 1.1), streak(0.25),
              alphas((0, 1), (0.5, 0.6), (1, 0)), mixed(1), easing="IN_QUAD", life=1, speed=(-1.6, -0.5),
              size=(0.014, 0.026), intensity=2.5),
        layer("Logo", _LOGO, spread(45000, 0.8, 0.95), _ACROSS, _BRAND, fading(0.03, 0.96), mixed(1), STILL,
              appearance="DISC", life=2.3, size=(0.008, 0.014)),
        layer("Glints", _LOGO, spread(24, 0.8, 0.95), _ACROSS, picture("Glint"), fading(0.1, 0.2), STILL,
              tint((0.6, 0.85, 1)), life=(0.2, 0.5), size=(0.1, 0.3), intensity=6),
        layer("Dust", blown(), _LOGO, spread(16000, 0.8, 3.15), _ACROSS, _BRAND, air(2, 0.3, (-1, 0, 1.2)), cone(180),
              swirls(0.25, 0.7, 0.3), fading(0, 0.3), mixed(1), life=(0.7, 1.8), speed=(0.1, 0.7), size=(0.01, 0.024),
              intensity=2),
    ),
}
