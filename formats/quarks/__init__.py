"""three.quarks JSON, which is written and never read."""

from .writer import dump, encode

__all__ = ["dump", "encode"]
