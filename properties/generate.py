"""Makes Blender properties from declared settings."""

from collections.abc import Callable
from typing import Any, cast

import bpy
from bpy import props
from bpy.types import Collection, Context, Image, Material, Object

from ..core.model import settings as kinds
from ..core.model.layer import Burst, Layer
from . import colors, editing, reading
from .typed import LayerProps

Update = Callable[[bpy.types.bpy_struct, Context], None]

_UNITS = {
    "": {},
    "SECONDS": {"unit": "TIME_ABSOLUTE", "step": 5},
    "METERS": {"unit": "LENGTH", "step": 1},
    "SPEED": {"unit": "VELOCITY", "step": 10},
    "ACCELERATION": {"unit": "ACCELERATION", "step": 10},
    "RADIANS": {"unit": "ROTATION", "step": 100, "precision": 1},
    "FACTOR": {"subtype": "FACTOR"},
}


def redraw(_owner: bpy.types.bpy_struct, _context: Context) -> None:
    """An `update` callback. Having one is what makes an edit from a script tag the depsgraph and redraw."""
    reading.note_edit()


class EMBERLINE_PG_color(bpy.types.PropertyGroup):
    color: props.FloatVectorProperty(
        name="Color",
        description=f"One of the colors that a particle can pick.\n{kinds.READS['BIRTH']}",
        subtype="COLOR",
        default=(1, 1, 1),
        min=0,
        max=kinds.MAX_CHANNEL,
        soft_max=1,
        update=editing.after_item_edit,
        **colors.stored_in_rec709("color", default=(1, 1, 1)),
    )


def _attribute_names(owner: bpy.types.bpy_struct, _context: Context, _text: str) -> list[str]:
    layer = cast(LayerProps, owner)
    objects = layer.shape_collection.all_objects if layer.shape_collection else filter(None, [layer.shape_object])
    found = (each for obj in objects for each in (*obj.vertex_groups, *getattr(obj.data, "attributes", ())))
    return [each.name for each in found if not getattr(each, "is_internal", False)]


def _property(setting: kinds.Setting, default: Any, update: Update, has_keys: bool) -> object:  # noqa: ANN401
    """Each kind of setting has its own type of default."""
    named: dict[str, Any] = {"name": setting.label, "description": setting.description, "options": set()}
    if has_keys and setting.about_keys:
        named["description"] += f".\n{setting.about_keys}"
    common: dict[str, Any] = named | {
        "update": update,
        "options": {"ANIMATABLE"} if has_keys and setting.is_keyable else set(),
    }
    match setting:
        case kinds.Number():
            soft_low, soft_high = setting.soft or (setting.low, setting.high)
            limits = {"min": setting.low, "max": setting.high, "soft_min": soft_low, "soft_max": soft_high}
            options = common | limits | {"precision": 3} | _UNITS[setting.unit]
            if setting.components:
                options["subtype"] = "XYZ" if setting.components == kinds.XYZ else "NONE"
                return props.FloatVectorProperty(default=default, size=len(setting.components), **options)
            return props.FloatProperty(default=default, **options)
        case kinds.Whole():
            return props.IntProperty(default=default, min=setting.low, max=setting.high, **common)
        case kinds.Choice():
            items = [(*option, number) for number, option in enumerate(setting.options)]
            return props.EnumProperty(default=default, items=items, **common)
        case kinds.Toggle():
            return props.BoolProperty(default=default, **common)
        case kinds.AttributeSetting():
            return props.StringProperty(default=default, search=_attribute_names, **common)
        case kinds.Text():
            return props.StringProperty(default=default, **common)
        case kinds.Palette():
            return props.CollectionProperty(type=EMBERLINE_PG_color, **named)
        case kinds.ImageSetting():
            return props.PointerProperty(type=Image, **common)
        case kinds.ObjectSetting():
            types = setting.types
            polled: dict[str, Any] = {"poll": lambda _, obj: obj.type in types} if types else {}
            return props.PointerProperty(type=Object, **common | polled)
        case kinds.CollectionSetting():
            return props.PointerProperty(type=Collection, **common)
        case kinds.MaterialSetting():
            return props.PointerProperty(type=Material, **common)
        case kinds.ListSetting() if setting.item is Burst:
            return props.CollectionProperty(type=EMBERLINE_PG_burst, **named)
    return None  # curves and ramps live in nodes, a layer is stored as its key, and other lists are added by hand


def properties_of(owner: type, update: Callable[[str], Update] = lambda _: redraw) -> dict[str, object]:
    """Annotations for a property group that mirrors a dataclass. `update` gives each setting's callback."""
    settings, has_keys = kinds.declared(owner).items(), owner in (Layer, Burst)
    made = {name: _property(setting, default, update(name), has_keys) for name, (setting, default) in settings}
    return {name: each for name, each in made.items() if each is not None}


class EMBERLINE_PG_burst(bpy.types.PropertyGroup):
    __annotations__ = properties_of(Burst, lambda _: editing.after_item_edit)
