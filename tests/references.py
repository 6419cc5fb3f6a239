"""Formulas from outside the project, written the long way."""

import math
import re

import numpy as np

TO_THREE = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])  # from Blender's Z up to three.js's Y up


def _bounce_out(x):
    for end, middle, floor in ((1, 0, 0), (2, 1.5, 0.75), (2.5, 2.25, 0.9375), (math.inf, 2.625, 0.984375)):
        if x < end / 2.75:
            return 7.5625 * (x - middle / 2.75) ** 2 + floor


def penner(name, x):
    """Robert Penner's easing equations, by wawa-vfx's names."""
    if name == "easeLinear":
        return x
    way, family = re.fullmatch(r"ease(InOut|In|Out)(\w+)", name).groups()
    n = {"Quad": 2, "Cubic": 3, "Quart": 4, "Quint": 5}.get(family) or (family[-1].isdigit() and int(family[-1]))
    s, early = 1.70158, x < 0.5
    t = s * 1.525
    sin, cos, sqrt, pi = math.sin, math.cos, math.sqrt, math.pi
    if n:
        forms = x**n, 1 - (1 - x) ** n, 2 ** (n - 1) * x**n if early else 1 - (2 - 2 * x) ** n / 2
    elif family == "Sine":
        forms = 1 - cos(x * pi / 2), sin(x * pi / 2), (1 - cos(pi * x)) / 2
    elif family == "Expo":
        forms = 2 ** (10 * x - 10), 1 - 2 ** (-10 * x), 2 ** (20 * x - 11) if early else 1 - 2 ** (9 - 20 * x)
    elif family == "Circ":
        both = (1 - sqrt(1 - 4 * x * x)) / 2 if early else (sqrt(1 - (2 - 2 * x) ** 2) + 1) / 2
        forms = 1 - sqrt(1 - x * x), sqrt(1 - (x - 1) ** 2), both
    elif family == "Back":
        y = 2 * x - 2
        both = 2 * x * x * ((t + 1) * 2 * x - t) if early else (y * y * ((t + 1) * y + t) + 2) / 2
        forms = (s + 1) * x**3 - s * x * x, 1 + (s + 1) * (x - 1) ** 3 + s * (x - 1) ** 2, both
    elif family == "Elastic":
        wave = sin((20 * x - 11.125) * 2 * pi / 4.5)
        forms = (
            -(2 ** (10 * x - 10)) * sin((10 * x - 10.75) * 2 * pi / 3),
            2 ** (-10 * x) * sin((10 * x - 0.75) * 2 * pi / 3) + 1,
            -(2 ** (20 * x - 11)) * wave if early else 2 ** (9 - 20 * x) * wave + 1,
        )
    else:
        both = (1 - _bounce_out(1 - 2 * x)) / 2 if early else (1 + _bounce_out(2 * x - 1)) / 2
        forms = 1 - _bounce_out(1 - x), _bounce_out(x), both
    return forms[("In", "Out", "InOut").index(way)]


_FAMILIES = "Power1 Power2 Power3 Power4 Quad Cubic Quart Quint Sine Expo Circ Elastic Back Bounce"
EASINGS = ["easeLinear"] + [f"ease{way}{family}" for way in ("In", "Out", "InOut") for family in _FAMILIES.split()]


def smoothstep(x):
    x = min(max(x, 0), 1)
    return 3 * x * x - 2 * x**3


def wawa_fade(eased, fade_in, fade_out):
    return (smoothstep(eased / fade_in) if fade_in else 1) * smoothstep((1.01 - eased) / (1.01 - fade_out))


def integrate(position, velocity, acceleration, seconds, steps=2000):
    """Runge-Kutta, for numpy vectors. `acceleration` takes a position and a velocity."""
    h = seconds / steps
    for _ in range(steps):
        v1, a1 = velocity, acceleration(position, velocity)
        v2 = velocity + a1 * h / 2
        a2 = acceleration(position + v1 * h / 2, v2)
        v3 = velocity + a2 * h / 2
        a3 = acceleration(position + v2 * h / 2, v3)
        v4 = velocity + a3 * h
        a4 = acceleration(position + v3 * h, v4)
        position = position + (v1 + 2 * v2 + 2 * v3 + v4) * h / 6
        velocity = velocity + (a1 + 2 * a2 + 2 * a3 + a4) * h / 6
    return position, velocity
