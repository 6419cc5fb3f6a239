"""What the panels remember on the window manager, and not in the file."""

from bpy import props

from ..core.model.sections import MAIN
from ..properties import window_manager
from ..timeline import replay

SECTION, REPEAT, TICKS = "emberline_section", "emberline_repeat", "emberline_ticks"

_PROPERTIES = {
    SECTION: props.EnumProperty(
        name="Section", items=[(key, each.label, f"Show the layer's {key} settings") for key, each in MAIN.items()]
    ),
    REPEAT: props.BoolProperty(
        name="Repeat",
        description="Play the active one-shot effect over and over in the viewport, without moving the playhead",
        get=lambda _: replay.is_repeating(),
        set=lambda _, value: replay.set_repeating(value),
    ),
    TICKS: props.BoolProperty(
        name="Edit Several", description="Show a checkbox on each layer, to edit several at once"
    ),
}
register, unregister = window_manager.factory(_PROPERTIES)
