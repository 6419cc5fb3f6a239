"""wawa-vfx settings: pools hold the look, and emitters hold the births."""

from .reader import decode
from .spec import EMITTER_DEFAULTS
from .writer import encode, flat

__all__ = ["EMITTER_DEFAULTS", "decode", "encode", "flat"]
