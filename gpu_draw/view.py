"""A view, as the law and the passes need it."""

from functools import cached_property

import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..core.expressions.interval import Interval
from ..core.history.track import Floats
from ..properties.stubs import MatrixLike

Rectangle = tuple[int, int, int, int]  # x, y, width and height, in pixels

_STEP = 64  # a cropped view's edges lie on multiples of this, so that its buffers are seldom made anew
_CUBE = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], bool)


class View:
    def __init__(self, view_matrix: MatrixLike, projection_matrix: MatrixLike, width: int = 1, height: int = 1) -> None:
        self.matrix, self.projection = np.array(view_matrix, float), np.array(projection_matrix, float)
        if self.matrix.shape != (4, 4) or self.projection.shape != (4, 4):
            raise ValueError("The view and the projection must be 4x4 matrices")
        self.width, self.height = width, height
        self.to_clip = self.projection @ self.matrix
        self.is_perspective = self.projection[3, 3] == 0

    @cached_property
    def inputs(self) -> dict[str, Floats | float]:
        """The values behind `law.inputs.VIEW`."""
        _, up, back, eye = np.array(Matrix(self.matrix.tolist()).inverted_safe())[:3].T
        return {"eye": eye, "back": back, "up": up, "perspective": float(self.is_perspective)}

    @cached_property
    def clip_matrix(self) -> Matrix:
        return Matrix(self.to_clip.tolist())

    @cached_property
    def numbers(self) -> NDArray[np.float32]:
        """The start of the sprite shader's block of styles."""
        return np.concatenate([self.matrix.T.ravel(), self.projection[2:, 2:].ravel()], dtype=np.float32)

    def distances(self, points: Floats) -> Floats:
        return -(points @ self.matrix[2, :3] + self.matrix[2, 3])

    def least_distances(self, boxes: Interval) -> Floats:
        return self.distances(boxes.middle) - boxes.half @ np.abs(self.matrix[2, :3])

    @property
    def per_unit(self) -> float:
        """The pixels that a unit covers, from a unit away."""
        return abs(float(self.projection[1, 1])) * self.height / 2

    def pixels(self, widths: Floats, distances: Floats) -> Floats:
        return widths * self.per_unit / (np.maximum(distances, 1e-6) if self.is_perspective else 1)

    @cached_property
    def _most_per_unit(self) -> float:
        rows = np.linalg.norm(self.to_clip[:, :3], axis=1)
        return max((rows[0] + rows[3]) * self.width, (rows[1] + rows[3]) * self.height) / 2

    def most_pixels(self, widths: Floats, boxes: Interval) -> Floats:
        """The largest that anything this wide can look, anywhere in its box."""
        nearest = boxes.middle @ self.to_clip[3, :3] + self.to_clip[3, 3] - boxes.half @ np.abs(self.to_clip[3, :3])
        return self._most_per_unit * (widths / np.maximum(nearest, 1e-30))

    @cached_property
    def _planes(self) -> Floats:
        return np.concatenate([self.to_clip[3] + self.to_clip[:3], self.to_clip[3] - self.to_clip[:3]]).T

    def sees(self, boxes: Interval) -> NDArray[np.bool_]:
        normals, offsets = self._planes[:3], self._planes[3]
        return ~(boxes.middle @ normals + boxes.half @ np.abs(normals) < -offsets).any(axis=1)

    def around(self, box: Interval) -> Rectangle:
        """A part of the view that shows all of a box."""
        size = np.array((self.width, self.height))
        corners = np.where(_CUBE, box.high, box.low)
        clip = corners @ self.to_clip[:, :3].T + self.to_clip[:, 3]
        if not clip[:, 3].min() > 1e-6:
            return 0, 0, self.width, self.height
        places = (clip[:, :2] / clip[:, 3:] + 1) / 2 * size / _STEP
        low = np.clip(np.floor(places.min(axis=0)) * _STEP, 0, size - 1)
        high = np.clip(np.ceil(places.max(axis=0)) * _STEP, low + 1, size)
        return int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])

    def cropped(self, area: Rectangle) -> "View":
        x, y, width, height = area
        crop: Floats = np.diag([self.width / width, self.height / height, 1, 1])
        crop[:2, 3] = (self.width - 2 * x - width) / width, (self.height - 2 * y - height) / height
        return View(self.matrix, crop @ self.projection, width, height)
