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
        "Fireball": ("Fireball: size, speed", "Flash: size", "Flash Light, Fire Light: light_power"),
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
