"""A view, as the law and the passes need it."""

from functools import cached_property
from typing import Any

import numpy as np
from mathutils import Matrix


class View:
    def __init__(self, view_matrix: Any, projection_matrix: Any, height: int) -> None:
        view, projection = Matrix(view_matrix), Matrix(projection_matrix)
        self.to_clip = projection @ view
        self.depth_row = view[2][:]  # gives the view's Z, which falls with distance
        self.is_perspective = projection[3][3] == 0
        self._camera = view.inverted_safe()
        self._pixels_per_unit = abs(projection[1][1]) * height / 2

    @cached_property
    def inputs(self) -> dict[str, Any]:
        """The values behind `law.inputs.VIEW`."""
        eye = self._camera.col[3 if self.is_perspective else 2].xyz
        return {"eye": eye[:], "perspective": float(self.is_perspective), "up": self._camera.col[1].xyz[:]}

    def distances(self, points: Any) -> Any:
        return -(points @ np.array(self.depth_row[:3]) + self.depth_row[3])

    def pixels(self, width: float, distance: float) -> float:
        return width * self._pixels_per_unit / (max(distance, 1e-6) if self.is_perspective else 1)
