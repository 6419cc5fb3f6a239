"""Seeded random effects and emitters. Every declared setting gets a value, so a new one is covered by itself."""

import random

from bl_ext.user_default.emberline.core import settings as kinds
from bl_ext.user_default.emberline.core.effect import Layer
from support import api, configure, key, layer_of, widget

# Where a setting's whole range would give nothing to compare.
RANGES = {
    "rate": (20, 200),
    "count": (20, 200),
    "density": (5, 40),
    "duration": (0.3, 2),
    "delay": (0, 0.2),
    "life": (0.8, 3),
    "size": (0.05, 1),
    "speed": (-3, 5),
    "gravity": (-5, 5),
    "volume": (0, 2),
    "offset": (-1, 1),
    "drag": (0, 3),
    "intensity": (0.2, 3),
    "alpha": (0.2, 1),
    "stretch": (0, 1),
}
LEFT_ALONE = ("name", "mute", "solo")


def _value(dice, name, setting):
    match setting:
        case kinds.Number():
            bounds = RANGES.get(name) or setting.soft or (setting.low, setting.high)
            return [dice.uniform(*bounds) for _ in setting.parts] or dice.uniform(*bounds)
        case kinds.Whole():
            return dice.randint(*RANGES.get(name, (setting.low, setting.high)))
        case kinds.Choice():
            return dice.choice(setting.options)[0]
        case kinds.Toggle():
            return dice.random() < 0.5
        case kinds.Palette():
            return [[dice.random() for _ in "rgb"] for _ in range(dice.randint(1, 4))]
        case kinds.CurveSetting():
            return [(x, dice.uniform(0.1, 1)) for x in (0, dice.uniform(0.2, 0.8), 1)]


def randomise(layer, dice, **fixed):
    for name, (setting, _) in kinds.declared(Layer).items():
        if isinstance(setting, kinds.RampSetting):
            widget(layer, name).color_ramp.elements.new(dice.random()).color = [dice.uniform(0.1, 1) for _ in "rgba"]
        elif name not in LEFT_ALONE and (value := _value(dice, name, setting)) is not None:
            configure(layer, **{name: value})
    configure(layer, **fixed)


def random_emitter(seed, layers=1, **fixed):
    """Alive around frames 10 to 20. Every other one is animated."""
    dice = random.Random(seed)

    def vector(low, high, size=3):
        return [dice.uniform(low, high) for _ in range(size)]

    emitter = api.add_emitter(None, vector(-2, 2))
    emitter.rotation_euler, emitter.scale = vector(-3, 3), vector(0.5, 1.5)
    emitter.emberline.seed, emitter.emberline.tint = seed, vector(0.5, 1, 4)
    randomise(layer_of(emitter), dice, **fixed)
    for _ in range(layers - 1):
        randomise(api.add_layer(emitter.emberline.effect), dice, **fixed)
    if seed % 2 or layer_of(emitter).emission == "DISTANCE":
        for path, low, high in (("location", -2, 2), ("rotation_euler", -2, 2), ("scale", 0.5, 1.5)):
            key(emitter, path, {frame: vector(low, high) for frame in (1, 9, 30)}, "BEZIER")
        for name in dice.sample(["rate", "size", "speed", "life"], 2):
            key(emitter, f"emberline.{name}", {frame: dice.uniform(0.7, 1.5) for frame in (1, 12)})
    if dice.random() < 0.5:
        for frame in (1, dice.uniform(2, 8)):
            api.trigger(emitter, frame)
    return emitter
