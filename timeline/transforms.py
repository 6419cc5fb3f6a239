"""World matrices of objects that are still or moved by keys alone. These need no depsgraph, which is far slower."""

import numpy as np
from bpy.types import Object

from ..core.history.track import Floats
from ..properties.channels import FIELD_PREFIX, OWN_PREFIX, animated_paths, channels, is_played
from ..properties.stubs import present

_KEYED = ("location", "rotation_euler", "scale")


def _is_driven_by_others(obj: Object) -> bool:
    parent = obj.parent
    is_carried = parent is not None and (obj.parent_type != "OBJECT" or parent.type == "CURVE")
    return bool(obj.constraints or obj.rigid_body or is_carried)


def _moving_paths(obj: Object) -> set[str]:
    return {path for path in animated_paths(obj) if not path.startswith((OWN_PREFIX, FIELD_PREFIX))}


def can_move(obj: Object | None) -> bool:
    return obj is not None and bool(_is_driven_by_others(obj) or _moving_paths(obj) or can_move(obj.parent))


def follows_keys(obj: Object | None) -> bool:
    """Whether `Keyed` gives the matrices that Blender does."""
    if obj is None:
        return True
    if _is_driven_by_others(obj) or not follows_keys(obj.parent):
        return False
    if not (paths := _moving_paths(obj)):
        return True
    data = present(obj.animation_data)
    has_deltas = any((*obj.delta_location, *obj.delta_rotation_euler)) or obj.delta_scale[:] != (1, 1, 1)
    return (
        paths.issubset(_KEYED) and len(obj.rotation_mode) == 3 and not (data.drivers or data.nla_tracks or has_deltas)
    )


class Keyed:
    """An object for which `follows_keys` holds. Unlike `matrix_world`, this is right for hidden objects too."""

    def __init__(self, obj: Object) -> None:
        self._parent = obj.parent and (Keyed(obj.parent), np.array(obj.matrix_parent_inverse, float))
        self._curves = [
            (_KEYED.index(curve.data_path), curve.array_index, curve.evaluate)
            for each in channels(obj)
            for curve in each.curves
            if curve.data_path in _KEYED and curve.array_index < 3 and is_played(curve)
        ]
        self._rest = np.array([getattr(obj, path) for path in _KEYED] if self._curves else obj.matrix_basis, float)
        self._order = obj.rotation_mode

    def _basis(self, frames: list[float]) -> Floats:
        if not self._curves:
            return self._rest[None]
        values = np.repeat(self._rest[..., None], len(frames), axis=2)
        for path, axis, evaluate in self._curves:
            values[path, axis] = list(map(evaluate, frames))
        location, angles, scale = values
        rows = np.zeros((4, 4, len(frames)))
        rows[range(3), range(3)], rows[3, 3] = scale, 1
        for axis in map("XYZ".index, self._order):
            a, b, cos, sin = (axis + 1) % 3, (axis + 2) % 3, np.cos(angles[axis]), np.sin(angles[axis])
            rows[a], rows[b] = rows[a] * cos - rows[b] * sin, rows[a] * sin + rows[b] * cos
        rows[:3, 3] = location
        return rows.transpose(2, 0, 1)

    def matrices(self, frames: list[float]) -> Floats:
        """(n, 4, 4), or (1, 4, 4) if it is still."""
        basis = self._basis(frames)
        return self._parent[0].matrices(frames) @ (self._parent[1] @ basis) if self._parent else basis
