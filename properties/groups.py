"""The data that Emberline stores in a .blend file: effects on node groups, and emitters on objects."""

import uuid
from typing import Any, NamedTuple, TypeGuard, cast

import bpy
from bpy import props
from bpy.types import ID, Context, NodeTree, Object, Scene

from ..core.model.controls import Control, Link
from ..core.model.effect import Effect
from ..core.model.layer import Layer
from ..core.model.limits import FAR, MAX_SEED
from . import controls, editing, seeds
from .generate import EMBERLINE_PG_burst, EMBERLINE_PG_color, Update, properties_of, redraw
from .typed import EmitterProps, Preview, SceneProps, effect_props, emitter_props, scene_props

_FIXED: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}
_EDITED: dict[str, Any] = _FIXED | {"update": redraw}
_KEYABLE: dict[str, Any] = _EDITED | {"options": {"ANIMATABLE"}}
MAX_FACTOR = 10_000
MAX_TIME_SCALE = 1000


def is_effect(tree: NodeTree) -> bool:
    # Asking first keeps Blender from adding an empty group to every node tree that is looked at.
    return tree.is_property_set("emberline") and effect_props(tree).version > 0


def is_emitter(obj: Object | None) -> TypeGuard[Object]:
    return obj is not None and obj.is_property_set("emberline") and emitter_props(obj).effect is not None


def weight_of(obj: Object) -> float:
    return emitter_props(obj).weight if obj.is_property_set("emberline") else 1


def is_editable(datablock: ID) -> bool:
    return datablock.library is None and datablock.override_library is None


class EMBERLINE_PG_layer(bpy.types.PropertyGroup):
    __annotations__ = properties_of(Layer, editing.after_edit) | {
        "is_selected": props.BoolProperty(
            name="Edit Along",
            description="Give this layer every change that you make to the active one",
            options={"SKIP_SAVE"},
            get=editing.is_selected,
            set=editing.set_selected,
        ),
        "key": props.StringProperty(description="Names the layer's curve and ramp nodes", options={"HIDDEN"}),
        "parent_key": props.StringProperty(
            description="The key of the parent layer", options={"HIDDEN"}, update=redraw
        ),
    }


class EMBERLINE_PG_link(bpy.types.PropertyGroup):
    __annotations__ = properties_of(Link) | {
        "layer_key": props.StringProperty(description="The key of the layer", options={"HIDDEN"}, update=redraw)
    }


_AFTER_CONTROL_EDIT = {"name": controls.after_renaming, "default": controls.after_new_default}


class EMBERLINE_PG_control(bpy.types.PropertyGroup):
    __annotations__ = properties_of(Control, lambda name: cast(Update, _AFTER_CONTROL_EDIT.get(name))) | {
        "links": props.CollectionProperty(type=EMBERLINE_PG_link, name="Links", options=set()),
        "former_name": props.StringProperty(description="What emitters call it", options={"HIDDEN"}),
    }


class EMBERLINE_PG_control_value(bpy.types.PropertyGroup):
    value: props.FloatProperty(
        name="Value",
        description="One of the effect's own controls, for this emitter alone.\n"
        "Keys are read as those of the settings that it changes",
        default=1,
        min=-FAR,
        max=FAR,
        soft_min=0,
        step=2,
        precision=3,
        **_KEYABLE,
    )
    default: props.FloatProperty(description="The control's default when it was last seen", default=1, **_FIXED)


class EMBERLINE_PG_effect(bpy.types.PropertyGroup):
    __annotations__ = properties_of(Effect) | {
        "controls": props.CollectionProperty(type=EMBERLINE_PG_control, name="Controls", options=set()),
        "active_control": props.IntProperty(name="Active Control", description="The one to edit", min=0, options=set()),
        "version": props.IntProperty(description="The stored data's format; 0 if not an effect", options={"HIDDEN"}),
        "layers": props.CollectionProperty(type=EMBERLINE_PG_layer, name="Layers", options=set()),
        "active_index": props.IntProperty(name="Active Layer", description="The layer to edit", min=0, options=set()),
    }


def _adopt(emitter: EmitterProps, context: Context) -> None:
    """Completes an emitter when it gets an effect, by whatever route."""
    controls.complete(cast(Object, emitter.id_data))
    if emitter.identity or emitter.effect is None:
        return
    if not emitter.is_property_set("seed"):
        emitter.seed = seeds.free_seed()
    if not emitter.is_property_set("start_frame") and context.scene:
        emitter.start_frame = context.scene.frame_start
    emitter.identity = uuid.uuid4().hex


def _factor(name: str, what: str, low: float = 0) -> object:
    description = f"Factor on {what}"
    return props.FloatProperty(
        name=name, description=description, default=1, min=low, max=MAX_FACTOR, soft_min=0, soft_max=10, **_KEYABLE
    )


def _time_scale(whose: str) -> object:
    return props.FloatProperty(
        name="Time Scale",
        description=f"The pace of {whose}. 0 freezes. Triggers stay on their frames",
        default=1,
        min=0,
        max=MAX_TIME_SCALE,
        soft_max=4,
        precision=3,
        **_KEYABLE,
    )


class EMBERLINE_PG_emitter(bpy.types.PropertyGroup):
    effect: props.PointerProperty(
        type=NodeTree,
        name="Effect",
        description="The effect that this emitter plays",
        poll=lambda _, tree: is_effect(cast(NodeTree, tree)),
        update=_adopt,
        **_FIXED,
    )
    seed: props.IntProperty(
        name="Seed",
        description="Picks this emitter's random pattern",
        min=0,
        max=MAX_SEED,
        update=seeds.note_taken,
        **_FIXED,
    )
    start_frame: props.IntProperty(
        name="Start Frame", description="When the effect plays if no trigger is keyed", default=1, **_EDITED
    )
    trigger: props.IntProperty(
        name="Trigger",
        description="Every key on this starts one play of the effect. The key's value varies that play's pattern",
        **_KEYABLE,
    )
    emitting: props.BoolProperty(
        name="Emitting",
        description="Whether new particles are born. Those in flight carry on",
        default=True,
        **_KEYABLE,
    )
    rate: _factor("Rate", "the number of particles born")
    size: _factor("Size", "the size of newborn particles")
    speed: _factor("Speed", "the speed of newborn particles", -MAX_FACTOR)
    life: _factor("Life", "the life of newborn particles")
    tint: props.FloatVectorProperty(
        name="Tint",
        description="Factor on the color and alpha of newborn particles",
        subtype="COLOR",
        size=4,
        default=(1, 1, 1, 1),
        min=0,
        max=MAX_FACTOR,
        soft_max=1,
        **_KEYABLE,
    )
    time_scale: _time_scale("this emitter's effect")
    opacity: props.FloatProperty(
        name="Opacity",
        description="Factor on the alpha of every live particle",
        subtype="FACTOR",
        default=1,
        min=0,
        max=1,
        **_KEYABLE,
    )
    brightness: _factor("Brightness", "the color of every live particle, and on the power of lamps")
    recolor: props.FloatVectorProperty(
        name="Recolor",
        description="The hue to move every live particle to. Alpha is how far. Whites and greys stay as they are",
        subtype="COLOR",
        size=4,
        default=(0, 0.25, 1, 0),
        min=0,
        max=1,
        **_KEYABLE,
    )
    controls: props.CollectionProperty(
        type=EMBERLINE_PG_control_value,
        name="Controls",
        description="This emitter's values for its effect's controls, by name",
        options=set(),
        override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
    )
    colliders: props.PointerProperty(
        type=bpy.types.Collection,
        name="Colliders",
        description="The objects that this emitter's particles hit. Without one, all that have a Collision modifier",
        **_EDITED,
    )
    target: props.PointerProperty(
        type=Object, name="Target", description="What this emitter's beams end on, and its layers go to", **_EDITED
    )
    weight: props.FloatProperty(
        name="Weight",
        description="How often a particle picks this object, beside the others of a collection that a layer draws",
        default=1,
        min=0,
        max=MAX_FACTOR,
        soft_max=10,
        **_EDITED,
    )
    collider_kind: props.EnumProperty(
        name="Collides As",
        description="What this object is to Emberline's particles, when it is one of their colliders",
        items=(
            ("SURFACE", "Surface", "Particles hit either side of its faces", 0),
            ("SOLID", "Keep Out", "A closed volume: particles hit it, and none is born inside", 1),
            ("KILL", "Kill", "A closed volume: particles vanish as they enter, and none is born inside", 2),
        ),
        **_EDITED,
    )
    identity: props.StringProperty(
        description="Shared only by an object and a fresh copy of it, which is how a copy is found",
        **_FIXED,
    )


class EMBERLINE_PG_legacy_tree(bpy.types.PropertyGroup):
    tree: props.PointerProperty(type=NodeTree, description="Geometry nodes that the first release stored for a render")


class SceneDefaults(NamedTuple):
    preview: Preview = "MATCH"
    use_geometry: bool = True
    time_scale: float = 1
    former_bounces: int = -1
    render_failures: str = ""


_SCENE_DEFAULTS = SceneDefaults()


class EMBERLINE_PG_scene(bpy.types.PropertyGroup):
    preview: props.EnumProperty(
        name="Preview",
        description="How the viewport draws particles",
        items=(
            ("MATCH", "Match Render", "Add up in floating point, and apply the scene's view transform and exposure", 0),
            (
                "DIRECT",
                "Fastest",
                "Draw straight into the viewport: bright colors clip, and there are no soft edges",
                1,
            ),
        ),
        default=_SCENE_DEFAULTS.preview,
        **_EDITED,
    )
    use_geometry: props.BoolProperty(
        name="Render in Viewport",
        description="Show the particles as a render does in Material Preview and Rendered shading, not as the preview",
        default=_SCENE_DEFAULTS.use_geometry,
        **_EDITED,
    )
    time_scale: _time_scale("every effect in the scene, times its emitter's own")
    former_bounces: props.IntProperty(
        description="Cycles' transparent bounces before Emberline raised them; -1 if it has not",
        default=_SCENE_DEFAULTS.former_bounces,
        **_FIXED,
    )
    render_failures: props.StringProperty(description="What the saved file's renders lack, a line for each", **_FIXED)
    # Files of the first release hold their node groups here, until `render.pool` empties it.
    render_data: props.CollectionProperty(type=EMBERLINE_PG_legacy_tree, options={"HIDDEN"})


_register, _unregister = bpy.utils.register_classes_factory(
    (
        EMBERLINE_PG_color,
        EMBERLINE_PG_burst,
        EMBERLINE_PG_layer,
        EMBERLINE_PG_link,
        EMBERLINE_PG_control,
        EMBERLINE_PG_control_value,
        EMBERLINE_PG_effect,
        EMBERLINE_PG_emitter,
        EMBERLINE_PG_legacy_tree,
        EMBERLINE_PG_scene,
    )
)
_PROPERTY = "emberline"
_OWNERS = (
    (NodeTree, EMBERLINE_PG_effect),
    (Object, EMBERLINE_PG_emitter),
    (Scene, EMBERLINE_PG_scene),
)


def register() -> None:
    _register()
    for owner, group in _OWNERS:
        pointer = props.PointerProperty(type=group, name="Emberline", override={"LIBRARY_OVERRIDABLE"})
        setattr(owner, _PROPERTY, pointer)


def unregister() -> None:
    for owner, _ in _OWNERS:
        delattr(owner, _PROPERTY)
    _unregister()


def read_scene(scene: Scene) -> SceneProps | SceneDefaults:
    """Adds no group to the scene, so that it can be called while drawing."""
    return scene_props(scene) if scene.is_property_set("emberline") else _SCENE_DEFAULTS
