"""Sprite sheets."""

from .options import SheetOptions
from .writer import encode, stored

__all__ = ["SheetOptions", "encode", "stored"]
