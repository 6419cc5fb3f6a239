"""Emberline: real-time particle effects. This file only registers the packages."""

from . import gpu_draw, operators, panels, properties, render
from .timeline import render_job, scripted, watch

_MODULES = (properties, render_job, watch, scripted, gpu_draw, render, operators, panels)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
