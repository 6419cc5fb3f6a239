"""Emberline: real-time particle effects. This file only registers the parts."""

from . import gpu_draw, operators, panels, properties, render, timeline

_PARTS = (properties, timeline, gpu_draw, render, operators, panels)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
