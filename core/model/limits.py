"""Limits on what an effect may hold. They lie far above real use; docs/limits.md lists them."""

MAX_LAYERS = 64
MAX_COUNT = 10_000_000
MAX_SECONDS = 3600.0
MAX_SEED = 2**31 - 1
MAX_GENERATIONS = 3  # a layer, its sub-emitter, and that one's
FAR = 1e6
MAX_SPANS = 1_000_000  # of one layer's schedule
MAX_BURSTS = 32
MAX_CONTROLS = 16
MAX_LINKS = 256  # of one control
MAX_KEY_ROWS = 2**23  # of a table of one layer's keyed values
MAX_LAMPS = 64  # of all the effects in a scene
MAX_IMAGE_SIDE = 8192
MAX_PIXELS = 2 * MAX_IMAGE_SIDE**2  # of all of a preset's images
MAX_TRIANGLES = 200_000
MAX_COLLIDER_TRIANGLES = 8_000_000  # of one emitter's colliders, with each instance counted
MAX_OVERLAP = 50_000  # triangles that one ray may have to test
MAX_BODIES = 1024  # colliders that move or deform, and volumes
MAX_DEFORMED_TRIANGLES = 8_000_000  # of the lighter meshes, over all the frames that are needed at once
MAX_FIELDS = 32
MAX_REPLAYED_SECONDS = 120.0  # of a life
MAX_STEPS = 2_000_000_000  # of all of a layer's particles, for one frame
