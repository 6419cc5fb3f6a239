"""Handles in the viewport for the active layer's shape, offset and launch."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import bpy
import numpy as np
from bpy.types import Context, Gizmo
from mathutils import Matrix, Vector

from ..core.model.menus import Shape
from ..gpu_draw.outline import COLOR, frame_of, shown_layer
from ..properties.stubs import present, viewport_context
from ..properties.typed import LayerProps
from ..properties.versions import make_undoable
from . import handles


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


def _launch_frame(layer: LayerProps) -> Matrix:
    return frame_of(present(bpy.context.object), layer, layer.local_direction)


class _Point(NamedTuple):
    """A handle that moves freely."""

    handle: handles.Handle
    frame: Callable[[LayerProps], Matrix]  # from its space to the world's
    size: float
    color: tuple[float, float, float] = COLOR

    def place(self, layer: LayerProps) -> Vector:
        return self.frame(layer) @ Vector(self.handle.place(layer).tolist())


_POINTS = (
    _Point(handles.OFFSET, lambda _: present(bpy.context.object).matrix_world, 0.06, (1, 1, 1)),
    _Point(handles.DIRECTION, _launch_frame, 0.065),
    _Point(handles.SPREAD, _launch_frame, 0.055, (0.75, 0.4, 1)),
    _Point(handles.SPEED, _launch_frame, 0.065, (0.2, 1, 0.45)),
)


def _bind_point(gizmo: Gizmo, point: _Point) -> None:
    def get() -> tuple[float, ...]:
        return point.place(layer)[:] if (layer := _layer()) else (0, 0, 0)

    def put(place: tuple[float, float, float]) -> None:
        if layer := _layer():
            point.handle.move(layer, np.array(point.frame(layer).inverted_safe() @ Vector(place)))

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

    def _new(self, kind: str, color: tuple[float, float, float]) -> Gizmo:
        gizmo = self.gizmos.new(kind)
        gizmo.color, gizmo.alpha, gizmo.color_highlight, gizmo.alpha_highlight = color, 1, (1, 1, 1), 1
        make_undoable(gizmo)
        return gizmo

    def setup(self, context: Context) -> None:
        for handle in _HANDLES:
            gizmo = self._new("GIZMO_GT_arrow_3d", COLOR)
            gizmo.draw_style, gizmo.draw_options, gizmo.length = "BOX", set(), 0  # pyright: ignore[reportAttributeAccessIssue]
            _bind(gizmo, handle)
        for point in _POINTS:
            for color, size in ((point.color, point.size), ((0, 0, 0), point.size + 0.02)):  # the later is drawn first
                gizmo = self._new("GIZMO_GT_move_3d", color)
                gizmo.draw_options, gizmo.scale_basis = {"FILL", "ALIGN_VIEW"}, size  # pyright: ignore[reportAttributeAccessIssue]
                gizmo.hide_select, gizmo.use_draw_modal = size > point.size, True
                _bind_point(gizmo, point)

    def draw_prepare(self, context: Context) -> None:
        layer = present(_layer())
        frame = _frame(layer)
        for gizmo, handle in zip(self.gizmos, _HANDLES, strict=False):
            gizmo.hide = layer.shape not in handle.shapes
            rim = Vector((0, 0, layer.length if layer.shape == "CONE" and handle.setting == "radius" else 0))
            turn = (frame.to_3x3() @ Vector(handle.axis)).to_track_quat("Z", "Y")
            gizmo.matrix_basis = Matrix.LocRotScale((frame @ rim)[:], turn, None)
        for number, gizmo in enumerate(list(self.gizmos)[len(_HANDLES) :]):
            point = _POINTS[number // 2]
            gizmo.hide = not point.handle.is_shown(layer)
