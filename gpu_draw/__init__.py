"""The viewport: the draw handler, its passes and their GPU caches."""

from .handler import register, unregister

__all__ = ["register", "unregister"]
