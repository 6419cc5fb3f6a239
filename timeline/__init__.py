"""Samples emitters' histories into tracks, and decides when they are stale."""

from . import render_job, scripted, watch

_PARTS = (render_job, watch, scripted)


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
