"""Final renders: the law as geometry nodes, with generated materials."""

from .hooks import register, unregister

__all__ = ["register", "unregister"]
