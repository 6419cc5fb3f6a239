"""Each bundled preset's own controls. They only scale, so a layer's own values always count."""

from collections.abc import Iterator, Sequence

from bl_ext.user_default.emberline.core.model.controls import Control, Link
from bl_ext.user_default.emberline.core.model.layer import Layer

# A link is "layers: settings", where * is every layer. A setting may end in .x, .y or .z, and then in " x<amount>".
# fmt: off
CONTROLS: dict[str, dict[str, tuple[str, ...]]] = {
    "Sparks": {
        "Amount": ("Sparks: rate", "Glow: intensity", "Light: light_power"),
        "Force": ("Sparks: speed",),
        "Spread": ("Sparks: spread",),
    },
    "Smoke": {
        "Thickness": ("*: alpha", "Billows: rate x0.5"),
        "Height": ("*: speed, gravity",),
        "Width": ("*: size, radius, spread",),
        "Wind": ("*: wind",),
    },
    "Steam": {
        "Pressure": ("Jet, Nozzle, Spit: speed, rate x0.6", "Curls: speed, offset"),
        "Thickness": ("Jet, Curls, Nozzle: alpha",),
        "Wind": ("Jet, Curls: wind",),
    },
    "Campfire": {
        "Flame Height": ("Flames: proportions.y", "Licks: offset, speed, proportions.y x0.5", "Smoke: offset x0.7",
                         "Light: offset, light_power"),
        "Smoke": ("Smoke: alpha, rate x0.5",),
        "Embers": ("Embers: rate",),
        "Wind": ("Smoke, Embers: wind",),
    },
    "Torch": {
        "Flame Height": ("Flame: proportions.y", "Licks: offset, speed", "Smoke: offset", "Light: offset, light_power"),
        "Smoke": ("Smoke: alpha, rate x0.5",),
        "Embers": ("Embers: rate",),
        "Swirl": ("Smoke, Licks, Embers: turbulence",),
    },
    "Explosion": {
        "Fireball": ("Fireball, Flames: size, speed", "Flash: size", "Flash Light, Fire Light: light_power"),
        "Smoke": ("Smoke: count",),
        "Debris": ("Sparks, Debris: count",),
        "Shock Wave": ("Shock Wave: size", "Dust: speed, alpha x0.7"),
    },
    "Muzzle Flash": {
        "Length": ("Jet: proportions.y", "Sparks, Smoke: speed"),
        "Smoke": ("Smoke: alpha",),
        "Sparks": ("Sparks: count",),
    },
    "Fireworks": {
        "Height": ("Shell: speed x0.7",),
        "Burst Size": ("Stars: speed", "Flash: size"),
        "Stars": ("Stars: count",),
    },
    "Rocket Trail": {
        "Thrust": ("Flame: proportions.y", "Core, Exhaust, Sparks: speed", "Glow: intensity", "Light: light_power"),
        "Smoke": ("Trail, Exhaust: alpha",),
        "Trail Life": ("Trail: life",),
    },
    "Rain": {
        "Amount": ("Drops: rate", "Mist: alpha"),
        "Area": ("Drops, Mist: volume.x, volume.y",),
        "Slant": ("Drops: direction_min.x, direction_max.x, offset.x",),
    },
    "Snow": {
        "Amount": ("Flakes, Fine Snow: rate", "Drift: alpha"),
        "Area": ("Flakes, Fine Snow, Drift: volume.x, volume.y",),
        "Flake Size": ("Flakes, Fine Snow, Glints: size",),
        "Wind": ("Flakes, Fine Snow, Drift: wind",),
    },
    "Dust Motes": {
        "Amount": ("Motes, Fibers, Out of Focus: rate",),
        "Draft": ("Motes, Fibers: turbulence",),
        "Haze": ("Haze: alpha",),
    },
    "Fountain": {
        "Pressure": ("Jet, Crown: speed x0.5", "Ripples, Mist: radius"),
        "Water": ("Jet, Crown, Ripples: rate",),
        "Mist": ("Mist: alpha",),
    },
    "Falling Leaves": {"Amount": ("*: rate",), "Area": ("*: volume.x, volume.y",), "Wind": ("*: wind",)},
    "Fireflies": {
        "Amount": ("Flies: rate",),
        "Area": ("Flies: volume.x, volume.y",),
        "Wander": ("Flies: turbulence, speed",),
    },
    "Confetti": {
        "Amount": ("Paper, Dots, Streamers, Glitter: count",),
        "Force": ("*: speed",),
        "Spread": ("*: spread",),
    },
    "Flamethrower": {
        "Reach": ("Smoke, Flames, Drips: speed", "Fuel: proportions.y", "Light: offset"),
        "Width": ("Smoke, Flames: size, spread",),
        "Smoke": ("Smoke: alpha x0.5, rate",),
    },
    "Jet": {
        "Thrust": ("Plume, Diamonds: proportions.z, offset", "Afterburner: proportions.y", "Light: light_power"),
        "Afterburner": ("Afterburner: alpha", "Diamonds: intensity"),
        "Fumes": ("Fumes: alpha",),
    },
    "Toon Fire": {"Flame Height": ("Flame: proportions.y", "Licks, Puffs: offset"), "Smoke": ("Puffs: rate",)},
    "Shockwave": {
        "Reach": ("Dome, Ring: size", "Dust, Grit: speed"),
        "Dust": ("Dust, Grit: count",),
        "Energy": ("Dome, Ring, Flash: intensity", "Light: light_power"),
    },
    "Debris": {
        "Amount": ("Chunks, Stones, Grit: count",),
        "Force": ("Chunks, Stones, Grit, Plume: speed",),
        "Dust": ("Plume, Landings: count",),
    },
    "Homing Missiles": {
        "Missiles": ("Missiles: count",),
        "Flight Time": ("Missiles: life",),
        "Blast": ("Fireball: size, speed", "Sparks: speed", "Light: light_power"),
    },
    "Metal Impact": {"Sparks": ("Sparks: count",), "Force": ("Sparks: speed", "Flash: size", "Light: light_power")},
    "Stone Impact": {"Chips": ("Chips, Grit: count",), "Dust": ("Dust, Spurt: count",), "Force": ("*: speed",)},
    "Wood Impact": {"Splinters": ("Splinters, Sawdust: count",), "Force": ("*: speed",)},
    "Glass Impact": {"Shards": ("Shards, Grit: count",), "Force": ("Shards, Grit: speed", "Cracks: size")},
    "Splash": {"Force": ("Column, Drops: speed x0.5", "Crown: proportions.z"), "Drops": ("Drops: count",)},
    "Dust Puff": {"Thickness": ("Ring, Cloud: count",), "Reach": ("*: speed",)},
    "Footstep": {"Dust": ("Dust, Grit: count",), "Print Life": ("Print: life",)},
    "Low Fog": {"Thickness": ("*: alpha",), "Area": ("*: volume.x, volume.y, rate",), "Wind": ("*: wind",)},
    "Heat Haze": {"Heat": ("Haze: haze", "*: speed x0.5"), "Width": ("*: size, radius",), "Fumes": ("Fumes: alpha",)},
    "Bubbles": {"Amount": ("Bubbles, Fizz: rate",), "Bubble Size": ("*: size",), "Rise": ("Bubbles, Fizz: gravity",)},
    "Swarm": {"Amount": ("*: rate",), "Radius": ("*: radius",), "Chaos": ("*: turbulence",)},
    "Aura": {"Energy": ("Veil, Spirals, Circle: intensity", "Motes: rate", "Light: light_power"),
             "Height": ("Veil, Spirals: proportions.z", "Motes: speed")},
    "Disintegration": {"Embers": ("Embers: intensity", "Light: light_power"), "Wind": ("Embers, Ash, Smoke: wind",)},
    "Logo Reveal": {"Scatter": ("Gather: speed, turbulence", "Dust: wind, turbulence"),
                    "Grain": ("Gather, Logo, Dust: size",)},
    "Hit": {"Force": ("Star, Ring, Rays: size", "Streaks, Puffs: speed"), "Streaks": ("Streaks: count",)},
    "Slash": {"Reach": ("Blade, Wake: size", "Sparks: radius"), "Sparks": ("Sparks: count",)},
    "Sword Trail": {"Length": ("Trail: life",), "Sparks": ("Sparks: rate",)},
    "Birds": {"Amount": ("*: rate",), "Flight Time": ("*: life",), "Spread": ("*: radius, target_radius",)},
    "Shield": {
        "Radius": ("Dome, Cells, Pulse: size", "Motes: radius"),
        "Energy": ("Dome, Cells, Pulse: intensity", "Light: light_power"),
        "Damage": ("Cells: erosion", "Motes: rate"),
    },
    "Lightning": {
        "Length": ("Glow, Core, Filaments: beam_length",),
        "Chaos": ("Glow, Core, Filaments: beam_noise",),
        "Power": ("Glow, Core, Flare: size", "Light: light_power"),
    },
    "Laser": {"Length": ("Glow, Core, Plasma: beam_length",),
              "Power": ("Glow, Core, Plasma, Flare: size", "Light: light_power")},
    "Magic Spell": {
        "Circle": ("Ring: size", "Motes: radius"),
        "Throw": ("Orb: speed",),
        "Impact": ("Impact, Flash: size", "Shards: count, speed x0.5", "Impact Light: light_power"),
    },
    "Portal": {
        "Opening": ("Void, Vortex, Rim, Heart: size", "Arcs, Infall, Aura, Light: radius"),
        "Spin": ("Arcs, Infall, Aura: orbit", "Vortex: spin_min, spin_max"),
        "Energy": ("Arcs, Infall: rate", "Vortex, Rim, Heart: intensity", "Light: light_power"),
    },
}
# fmt: on

_PARTS = {"": "ALL", "x": "FIRST", "y": "SECOND", "z": "THIRD"}


def _links(text: str, names: list[str]) -> Iterator[Link]:
    layers, settings = (each.split(", ") for each in text.split(": "))
    for layer in range(len(names)) if layers == ["*"] else map(names.index, layers):
        for each in settings:
            field, _, amount = each.partition(" x")
            setting, _, axis = field.partition(".")
            yield Link(layer, setting, _PARTS[axis], "SCALE", float(amount or 1))


def controls_of(preset: str, layers: Sequence[Layer]) -> tuple[Control, ...]:
    names, found = [each.name for each in layers], []
    for name, texts in CONTROLS[preset].items():
        links = tuple(link for text in texts for link in _links(text, names))
        found.append(Control(name, 1.0, links))
    return tuple(found)
