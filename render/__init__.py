"""Final renders and Rendered viewports: the law as geometry nodes, with generated materials."""

from . import hooks, viewport


def register() -> None:
    hooks.register()
    viewport.register()


def unregister() -> None:
    viewport.unregister()
    hooks.unregister()
