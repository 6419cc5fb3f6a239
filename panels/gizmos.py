"""Handles in the viewport for the main sizes of the active layer's shape."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from ..gpu_draw.outline import frame_of, shown_layer
from ..properties.versions import make_undoable

_ROUND = ("SPHERE", "HEMISPHERE", "CONE", "DISC", "RING")
# The shapes that it is for, its setting and the index in that, its axis, and how much of the setting it lies out at.
_HANDLES = (
    (("BOX",), "volume", 0, (1, 0, 0), 0.5),
    (("BOX",), "volume", 1, (0, 1, 0), 0.5),
    (("BOX",), "volume", 2, (0, 0, 1), 0.5),
    (_ROUND, "radius", -1, (1, 0, 0), 1),
    (("CONE",), "length", -1, (0, 0, 1), 1),
    (("LINE",), "length", -1, (1, 0, 0), 0.5),
)


def _layer() -> Any:
    return shown_layer(bpy.context.object, bpy.context.space_data)


def _bind(gizmo: Any, name: str, index: int, axis: tuple[int, int, int], share: float) -> None:
    """The layer is looked up on each use, since undo and edits to the list move it in memory."""

    def stride() -> float:
        frame = frame_of(bpy.context.object, _layer(), _layer().local_volume)
        return share * ((frame.to_3x3() @ Vector(axis)).length or 1)

    def get() -> float:
        value = getattr(_layer(), name) if _layer() else None
        return 0 if value is None else (value if index < 0 else value[index]) * stride()

    def put(distance: float) -> None:
        if index < 0:
            setattr(_layer(), name, distance / stride())
        else:
            getattr(_layer(), name)[index] = distance / stride()

    gizmo.target_set_handler("offset", get=get, set=put)


class EMBERLINE_GGT_shape(bpy.types.GizmoGroup):
    bl_label = "Emberline Shape"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        layer = shown_layer(context.object, context.space_data) if context.space_data.show_gizmo_context else None
        return layer is not None and layer.id_data.library is None

    def setup(self, context: Any) -> None:
        for _, name, index, axis, share in _HANDLES:
            gizmo: Any = self.gizmos.new("GIZMO_GT_arrow_3d")
            gizmo.draw_style, gizmo.draw_options, gizmo.length = "BOX", set(), 0
            gizmo.color, gizmo.alpha = (1, 0.6, 0.15), 0.8
            gizmo.color_highlight, gizmo.alpha_highlight = (1, 0.9, 0.6), 1
            make_undoable(gizmo)
            _bind(gizmo, name, index, axis, share)

    def draw_prepare(self, context: Any) -> None:
        layer = _layer()
        frame = frame_of(context.object, layer, layer.local_volume)
        for gizmo, (shapes, name, _, axis, _) in zip(self.gizmos, _HANDLES, strict=True):
            gizmo.hide = layer.shape not in shapes
            rim = Vector((0, 0, layer.length if (layer.shape, name) == ("CONE", "radius") else 0))
            turn = (frame.to_3x3() @ Vector(axis)).to_track_quat("Z", "Y")
            gizmo.matrix_basis = Matrix.LocRotScale((frame @ rim)[:], turn, None)
