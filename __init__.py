"""Emberline: real-time particle effects. This file only registers the packages."""

from . import gpu_draw, operators, panels, properties, render, state
from .timeline import render_job, scripted, watch

# On a load, the handler in `watch` resets the state before the one in `render` reads the file's stored failures.
_MODULES = (properties, render_job, watch, scripted, gpu_draw, render, operators, panels)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
    state.reset(state.Until.DISABLE)
