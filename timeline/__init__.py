"""Samples emitters' histories into tracks, and decides when they are stale."""

from .watch import register, unregister

__all__ = ["register", "unregister"]
