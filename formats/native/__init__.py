"""Emberline's own preset format."""

from .reader import decode
from .writer import encode

__all__ = ["decode", "encode"]
