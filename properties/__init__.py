"""Property groups, and their conversion to core data."""

from .groups import register, unregister

__all__ = ["register", "unregister"]
