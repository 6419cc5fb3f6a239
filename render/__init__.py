"""Final renders and Rendered viewports: the law as geometry nodes, with generated materials."""

from . import hooks, one_update, viewport


def register() -> None:
    one_update.register()
    hooks.register()
    viewport.register()


def unregister() -> None:
    viewport.unregister()
    hooks.unregister()
    one_update.unregister()
