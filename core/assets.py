"""What a preset carries besides settings: its images and meshes, as plain data."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .effect import Effect

MAX_IMAGE_SIDE = 8192
MAX_TRIANGLES = 200_000


@dataclass(frozen=True)
class Texture:
    data: bytes = field(repr=False)  # a whole image file
    color_space: str = "sRGB"
    alpha_mode: str = "STRAIGHT"


@dataclass(frozen=True)
class Mesh:
    """Triangles, held as the bytes of their arrays so that a mesh can be compared and be a cache's key."""

    vertex_bytes: bytes = field(repr=False)
    triangle_bytes: bytes = field(repr=False)
    uv_bytes: bytes = field(repr=False)

    @classmethod
    def of(cls, vertices: object, triangles: object, uvs: object) -> "Mesh":
        return cls(
            (np.asarray(vertices, np.float32) + 0).tobytes(),  # adding 0 turns -0.0 into 0.0
            np.asarray(triangles, np.int32).tobytes(),
            (np.asarray(uvs, np.float32) + 0).tobytes(),
        )

    @property
    def vertices(self) -> NDArray[np.float32]:
        return np.frombuffer(self.vertex_bytes, np.float32).reshape(-1, 3)

    @property
    def triangles(self) -> NDArray[np.int32]:
        return np.frombuffer(self.triangle_bytes, np.int32).reshape(-1, 3)

    @property
    def uvs(self) -> NDArray[np.float32]:
        """One for each corner of each triangle."""
        return np.frombuffer(self.uv_bytes, np.float32).reshape(-1, 2)

    @cached_property
    def unit_vertices(self) -> NDArray[np.float32]:
        """Scaled about the origin so that the longest side is 1, which makes a particle's size its width."""
        longest = float(np.ptp(self.vertices, axis=0).max()) if self.vertex_bytes else 0
        return self.vertices / np.float32(longest or 1)


@dataclass(frozen=True)
class Preset:
    """An effect that stands alone. Its layers name their images and meshes by these keys."""

    effect: Effect
    textures: dict[str, Texture] = field(default_factory=dict)
    meshes: dict[str, Mesh] = field(default_factory=dict)
    seed: int = 0  # of the emitter that it was saved from
