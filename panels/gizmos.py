"""Handles in the viewport for the main sizes of the active layer's shape."""

from typing import Literal, NamedTuple

import bpy
from bpy.types import Context, Gizmo
from mathutils import Matrix, Vector

from ..core.model.menus import Shape
from ..gpu_draw.outline import frame_of, shown_layer
from ..properties.stubs import present, viewport_context
from ..properties.typed import LayerProps
from ..properties.versions import make_undoable


class _Handle(NamedTuple):
    shapes: tuple[Shape, ...]  # those that have it
    setting: Literal["volume", "radius", "length"]
    component: int | None  # of a setting that is a vector
    axis: tuple[int, int, int]
    share: float  # of the setting, at which it lies along the axis


_HANDLES = (
    _Handle(("BOX",), "volume", 0, (1, 0, 0), 0.5),
    _Handle(("BOX",), "volume", 1, (0, 1, 0), 0.5),
    _Handle(("BOX",), "volume", 2, (0, 0, 1), 0.5),
    _Handle(("SPHERE", "HEMISPHERE", "CONE", "DISC", "RING"), "radius", None, (1, 0, 0), 1),
    _Handle(("CONE",), "length", None, (0, 0, 1), 1),
    _Handle(("LINE",), "length", None, (1, 0, 0), 0.5),
)


def _layer() -> LayerProps | None:
    context = viewport_context()
    return shown_layer(context.object, context.space_data)


def _frame(layer: LayerProps) -> Matrix:
    return frame_of(present(bpy.context.object), layer, layer.local_volume)


def _bind(gizmo: Gizmo, handle: _Handle) -> None:
    """The layer is looked up on each use, since undo and edits to the list move it in memory."""

    def meters_per_unit(layer: LayerProps) -> float:
        return handle.share * ((_frame(layer).to_3x3() @ Vector(handle.axis)).length or 1)

    def get() -> float:
        if (layer := _layer()) is None:
            return 0
        value = getattr(layer, handle.setting)
        return (value if handle.component is None else value[handle.component]) * meters_per_unit(layer)

    def put(distance: float) -> None:
        if (layer := _layer()) is None:
            return
        if handle.component is None:
            setattr(layer, handle.setting, distance / meters_per_unit(layer))
        else:
            getattr(layer, handle.setting)[handle.component] = distance / meters_per_unit(layer)

    gizmo.target_set_handler("offset", get=get, set=put)  # pyright: ignore[reportArgumentType]


class EMBERLINE_GGT_shape(bpy.types.GizmoGroup):
    bl_label = "Emberline Shape"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        space = viewport_context(context).space_data
        layer = shown_layer(context.object, space) if space.show_gizmo_context else None
        return layer is not None and layer.id_data.library is None

    def setup(self, context: Context) -> None:
        for handle in _HANDLES:
            gizmo = self.gizmos.new("GIZMO_GT_arrow_3d")
            gizmo.draw_style, gizmo.draw_options, gizmo.length = "BOX", set(), 0  # pyright: ignore[reportAttributeAccessIssue]
            gizmo.color, gizmo.alpha = (1, 0.6, 0.15), 0.8
            gizmo.color_highlight, gizmo.alpha_highlight = (1, 0.9, 0.6), 1
            make_undoable(gizmo)
            _bind(gizmo, handle)

    def draw_prepare(self, context: Context) -> None:
        layer = present(_layer())
        frame = _frame(layer)
        for gizmo, handle in zip(self.gizmos, _HANDLES, strict=True):
            gizmo.hide = layer.shape not in handle.shapes
            rim = Vector((0, 0, layer.length if layer.shape == "CONE" and handle.setting == "radius" else 0))
            turn = (frame.to_3x3() @ Vector(handle.axis)).to_track_quat("Z", "Y")
            gizmo.matrix_basis = Matrix.LocRotScale((frame @ rim)[:], turn, None)
