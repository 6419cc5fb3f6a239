"""What an emitter's particles meet in the scene, and what an object is to them."""

import bpy
from bpy.types import Context, Object, Scene, UILayout

from ..operators.common import paragraph
from ..properties import physics
from ..properties.groups import is_emitter
from ..properties.stubs import active_object, present
from ..properties.typed import emitter_props
from ..timeline import physical, placements
from .common import counted

_MOST_NAMED = 4


def draw_colliders(layout: UILayout, scene: Scene, emitter: Object) -> None:
    own, column = emitter_props(emitter), layout.column()
    column.use_property_decorate = False
    column.prop(own, "colliders")
    count = len(physical.listed(scene, own.colliders)[0])
    column.label(text=counted(count, "collider") if count else "No colliders yet", icon="MOD_PHYSICS")
    column.operator("emberline.make_colliders")


def draw_fields(layout: UILayout, scene: Scene) -> None:
    objects = [chain[-1] for chain in physical.listed(scene, None)[1]]
    unfelt = list(dict.fromkeys(f"{obj.name} ({why})" for obj in objects if (why := physics.why_not_felt(obj))))
    count = sum(not physics.why_not_felt(obj) for obj in objects)
    layout.label(text=counted(count, "force field") if count else "No force fields yet", icon="FORCE_WIND")
    if unfelt:
        more = f", and {len(unfelt) - _MOST_NAMED} more" * (len(unfelt) > _MOST_NAMED)
        paragraph(layout, f"Not felt: {', '.join(unfelt[:_MOST_NAMED])}{more}", "INFO")


def _is_collider(obj: Object, scene: Scene) -> bool:
    collections = {each.colliders for each in placements.in_scene(scene)} - {None}
    return physics.has_collision(obj) or any(obj in present(each).all_objects.values() for each in collections)


def draw_object(layout: UILayout, scene: Scene, obj: Object) -> None:
    """For an object that is no emitter."""
    if obj.type in physics.SOLID_TYPES and _is_collider(obj, scene):
        layout.prop(emitter_props(obj), "collider_kind")
    if any(each.type == "MESH" and not physics.has_collision(each) for each in bpy.context.selected_objects or ()):
        layout.operator("emberline.make_colliders", icon="MOD_PHYSICS")


class EMBERLINE_PT_collider(bpy.types.Panel):
    bl_label = "Emberline"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "physics"
    bl_parent_id = "PHYSICS_PT_collision"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return not is_emitter(obj := context.object) and obj is not None and physics.has_collision(obj)

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(emitter_props(active_object(context)), "collider_kind")
