"""The uniform block that holds one draw call's light, and the steps of the lighting law that read it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..core.evaluation.compiled import ANY_STYLE
from ..core.evaluation.lamp_table import ANY_LAMP, COLUMN, LAMP
from ..core.expressions.expr import Expr, Input, Kind, normalize, variable
from ..core.expressions.packing import Rows
from ..core.law import lighting
from ..core.law.lighting import LAMP_KINDS, Incoming
from .items import Item
from .lights import MAX_LAMPS, Lights
from .record import MAX_STYLES, unpacked
from .view import View

# The block fills the 16 KB that every GPU allows. Each member is rows of four floats.
_LAMPS_IN_A_DRAW = 76
_ROWS = {
    "eye": 1,  # and 1 for a perspective view
    "back": 1,  # an orthographic view's, and the strength of the studio light
    "worlds": MAX_STYLES,  # for each style: the radiance around it, and how many lamps it has
    "chosen": MAX_STYLES * MAX_LAMPS // 4,  # for each style: the numbers of its lamps
    "lamps": _LAMPS_IN_A_DRAW * LAMP.rows,
}


def _steps() -> tuple[dict[str, dict[str, Expr]], dict[str, dict[str, Expr]]]:
    position, normal, white, toward, view_normal, world = (
        variable(name, Kind.VECTOR)
        for name in ("position", "normal", "white", "toward", "view_normal", "lights.worlds[int(style)].xyz")
    )
    light = Incoming(toward, variable("strength"), variable("sine"))
    studio = lighting.from_studio(ANY_STYLE, normalize(view_normal)) * variable("lights.back.w")
    shared = {
        "WHICH": {"lamp_kind": ANY_LAMP.kind, "lamp_position": ANY_LAMP.position},
        "FROM_SUN": vars(lighting.from_sun(ANY_LAMP)),
        "FROM_POINT": vars(lighting.from_point(ANY_LAMP, position)),
        "SCATTER": {"white": white + lighting.scattered(ANY_STYLE, ANY_LAMP, light, normal)},
    }
    x_way, y_way, positive, negative, to_studio = (
        variable(name, Kind.VECTOR) for name in ("x_way", "y_way", "positive", "negative", "to_studio")
    )
    volume = lighting.Volume((x_way, y_way, normal), positive, negative)
    return shared, shared | {
        "STUDIO_LAMP": {"to_studio": lighting.STUDIO_LAMP},
        "AROUND_VOLUME": {"white": world * volume.albedo + volume.from_studio(to_studio) * variable("lights.back.w")},
        "SCATTER_IN_VOLUME": {"white": white + volume.scattered(ANY_LAMP, light)},
        "FROM_AREA": vars(lighting.from_area(ANY_LAMP, position)),
        "WITHIN_SPOT": {"strength": lighting.within_spot(ANY_LAMP, light).strength},
        "SURROUNDINGS": {"white": white + lighting.from_world(ANY_STYLE, world) + studio},
    }


# The assignments at each marker of the two shaders.
VERTEX_STEPS, PIXEL_STEPS = _steps()


def functions() -> str:
    kinds = "".join(f"#define {kind}_LAMP {number}.0\n" for number, kind in enumerate(LAMP_KINDS))
    text = (Path(__file__).parent.parent / "shaders" / "sprite_light.glsl").read_text()
    return f"{kinds}#define MAX_LAMPS {MAX_LAMPS}\n{text}"


def read(given: Input) -> Expr:
    """A value of the lamp whose number is `lamp`. Any other input stays as it is."""
    return unpacked(LAMP, given, f"lights.lamps[lamp * {LAMP.rows} + {{}}]") if given in LAMP else given.expr


def struct() -> str:
    members = " ".join(f"vec4 {name}[{rows}];" if rows > 1 else f"vec4 {name};" for name, rows in _ROWS.items())
    return f"struct Lights {{ {members} }};"


def fill(lights: Lights, items: Sequence[Item], view: View) -> Rows:
    """Each item is one style. If together they have too many lamps, each makes do with fewer."""
    lit = {style: item for style, item in enumerate(items) if item.drawable.is_lit}
    for most in (MAX_LAMPS, 8, 4, 2, 1, 0):
        choices = {style: lights.on(item, most) for style, item in lit.items()}
        used = np.unique(np.concatenate([rows for rows, _ in choices.values()]))
        if len(used) <= _LAMPS_IN_A_DRAW:
            break
    block = {name: np.zeros((rows, 4), np.float32) for name, rows in _ROWS.items()}
    eye = np.asarray(view.inputs["eye"], np.float32)
    block["eye"][0] = *eye, view.is_perspective
    block["back"][0] = *np.multiply(view.inputs["back"], not view.is_perspective), lights.studio
    for style, (rows, world) in choices.items():
        block["worlds"][style] = *world, len(rows)
        block["chosen"].reshape(MAX_STYLES, MAX_LAMPS)[style, : len(rows)] = np.searchsorted(used, rows)
    lamps = lights.table[used]
    lamps[:, COLUMN.position] -= eye
    block["lamps"].ravel()[: lamps.size] = lamps.ravel()
    return np.concatenate(list(block.values()))
