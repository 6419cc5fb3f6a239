"""Spells and celebrations."""

from .shorthand import *

ARCANE = {"colors": ((0.12, 0.4, 1), (0.45, 0.16, 1), (0.1, 0.75, 1))}
PARTY = {"colors": ((1, 0.04, 0.12), (1, 0.6, 0.02), (0.03, 0.4, 1), (0.04, 0.8, 0.2), (0.7, 0.08, 1),
                    (1, 0.2, 0.55), (0.9, 0.9, 0.9)), "blend": "NORMAL"}
SETTLING = ground(restitution=(0, 0), friction=1, ground_height=0)
CHEST = {"offset": (0, 0, 1)}

EFFECTS = {
    "Confetti": (
        layer("Pop", burst(6), PUFF, cone(25), air(7), sizes((0, 0.3), (1, 1)), fading(0, 0), grey(0.8),
              life=(0.3, 0.6), speed=(1, 6), size=(0.5, 0.9), alpha=0.3),
        layer("Paper", burst(520), PARTY, cone(27), tumbling(11), air(3.2, -2.6), swirls(0.22, 0.8, 0.3, 1.2),
              shaped(1, 0.6), SETTLING, fading(0, 0.9), appearance="SQUARE", shading="LIT", offset=(0, 0, 0.02),
              life=(5, 6), speed=(4, 14), size=(0.05, 0.085), intensity=1.25),
        layer("Dots", burst(260), PARTY, cone(36), tumbling(14), air(3.8, -2.7), swirls(0.25, 0.7, 0.3, 1.2), SETTLING,
              fading(0, 0.9), appearance="DISC", shading="LIT", offset=(0, 0, 0.02), life=(5, 6), speed=(3, 14),
              size=(0.03, 0.05), intensity=1.25),
        layer("Streamers", burst(16), PARTY, cone(30), air(2.4, -3), swirls(0.16, 0.35, 0.4, 0.3),
              trail(0.8, 1.6, 1, 32), fading(0, 0.7), ground("DIE"), appearance="DISC", offset=(0, 0, 0.02),
              life=(2.5, 3.2), speed=(7, 12), size=0.04, intensity=1.4),
        layer("Glitter", burst(120), picture("Glint"), cone(35), air(4, -2), twinkle(1, 2, 6), fading(0, 0.6),
              life=(2, 4), speed=(4, 15), size=(0.06, 0.15), colors=((1, 0.75, 0.3),), intensity=4),
    ),
    "Magic Spell": (
        layer("Ring", burst(1), picture("Sigil"), fading(0.12, 0.6), sizes((0, 0.6), (0.15, 1), (1, 1)), STILL,
              orientation="GROUND", use_rotation=True, rotation_max=(0, 0, 0), spin_min=(0, 0, 0.7),
              spin_max=(0, 0, 0.7), offset=(0, 0, 0.01), life=2.6, size=3, colors=((0.12, 0.35, 1),), intensity=4),
        layer("Motes", ARCANE, shape("RING", 1.35), cone(0), air(1.5), trail(0.25, 0.6, 0.5), fading(0.2, 0.75),
              emission="COUNT", count=110, duration=0.9, loop=False, ring_width=0.3, use_orbit=True, orbit=(3.5, 5.5),
              orbit_pull=3, life=(0.7, 0.9), speed=(1.9, 2.3), size=(0.04, 0.08), intensity=9),
        layer("Charge", burst(2, 0.3), picture("Glint"), CHEST, turning(spin=2),
              sizes((0, 0), (0.85, 0.7), (0.95, 1), (1, 0.5)), STILL, life=1.15, size=(1.4, 1.9),
              colors=((0.25, 0.45, 1),), intensity=6),
        layer("Orb", burst(1, 1.4), CHEST, trail(0.55, 0.75, 0.5, 32), ground("DIE", "EMITTER"),
              swirls(0.1, 0.6, 1, 0.3), direction_min=(1, 0, 1.2), direction_max=(1, 0, 1.2), gravity=(0, 0, -6),
              life=2, speed=3.2, size=0.5, colors=((0.2, 0.45, 1),), intensity=12),
        layer("Stardust", child("PATH", 3, 110), picture("Glint"), ARCANE, cone(180), air(2.5, -0.5),
              twinkle(0.8, 4, 9), fading(0, 0.3), life=(0.4, 1), speed=(0.2, 1), size=(0.06, 0.2), intensity=7),
        layer("Impact", child("DEATH", 3, 1), picture("Ring"), sizes((0, 0.1), (0.3, 0.7), (1, 1)), fading(0, 0), STILL,
              orientation="GROUND", offset=(0, 0, 0.01), life=0.6, size=3.2, colors=((0.3, 0.25, 1),), intensity=6),
        layer("Flash", child("DEATH", 3, 1), fading(0, 0), STILL, offset=(0, 0, 0.2), life=0.3, size=3.5,
              colors=((0.25, 0.35, 1),), intensity=7),
        layer("Shards", child("DEATH", 3, 60), ARCANE, cone(60), tumbling(12), shaped(0.35, 1),
              ground(space="EMITTER", restitution=(0.35, 0.6)), fading(0, 0.6),
              appearance="SQUARE", offset=(0, 0, 0.02), gravity=(0, 0, -9.81), life=(1, 1.8), speed=(1.5, 4.5),
              size=(0.05, 0.13), intensity=3.5),
    ),
    "Portal": (
        layer("Void", stream(2), fading(0.4, 0.6), STILL, orientation="MESH", appearance="DISC", blend="NORMAL",
              sort=False, space="LOCAL", life=2, size=1.96, colors=((0.004, 0, 0.02),)),
        layer("Vortex", stream(3), picture("Swirl"), fading(0.35, 0.55), sizes((0, 1), (1, 0.72)), STILL,
              orientation="MESH", use_rotation=True, spin_min=(0, 0, 1), spin_max=(0, 0, 2), space="LOCAL",
              life=(1.4, 2), size=2.25, colors=((0.3, 0.04, 1), (0.05, 0.2, 1), (0.7, 0.05, 0.9)), intensity=0.5),
        layer("Rim", stream(4), picture("Ring"), turning(spin=2), fading(0.4, 0.5), STILL,
              orientation="MESH", space="LOCAL", life=(0.8, 1.2), size=(2.1, 2.2), colors=((0.25, 0.06, 1),),
              intensity=0.45),
        layer("Arcs", stream(170), shape("RING", 1.05), ARCANE, trail(0.16, 0.8, 0.7, 14), fading(0.2, 0.5),
              swirls(0.03, 0.3, 1, 0.2), STILL, ring_width=0.06, use_orbit=True, orbit=(2.5, 5), space="LOCAL",
              life=(0.4, 0.9), size=(0.02, 0.05), intensity=9),
        layer("Infall", stream(45), shape("RING", 1.7), ARCANE, trail(0.2, 0.7, 0.5, 6), fading(0.3, 0.6),
              sizes((0, 1), (1, 0.3)), STILL, ring_width=0.6, use_orbit=True, orbit=(1.5, 2.5), orbit_pull=1.2,
              space="LOCAL", life=(1.4, 2.2), size=(0.02, 0.045), intensity=7),
        layer("Aura", stream(26), PUFF, shape("RING", 1.05, "OUTWARD"), fading(0.3, 0.3), sizes((0, 0.5), (1, 1)),
              use_orbit=True, orbit=(0.4, 0.9), blend="ADDITIVE", space="LOCAL", life=(1, 1.8), speed=(0.05, 0.25),
              size=(0.5, 0.9), colors=((0.25, 0.04, 1), (0.05, 0.15, 1)), alpha=0.22),
        layer("Heart", stream(4), picture("Glint"), turning(spin=1), fading(0.5, 0.5), STILL,
              space="LOCAL", life=0.8, size=(0.5, 0.9), colors=((0.4, 0.6, 1),), intensity=2.5),
    ),
}
