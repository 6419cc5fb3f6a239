"""Limits on what an effect may hold. They lie far above real use; docs/limits.md lists them."""

MAX_LAYERS = 64
MAX_COUNT = 10_000_000
MAX_SECONDS = 3600.0
MAX_SEED = 2**31 - 1
MAX_GENERATIONS = 3  # a layer, its sub-emitter, and that one's
FAR = 1e6
MAX_BURSTS = 32
