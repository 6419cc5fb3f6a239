"""Where each of the law's inputs lies in memory: the vertex positions of the mesh that the nodes are given.

Each part has a header of HEADER_ROWS rows. A row of it holds either values, or the descriptor of a column that lies
further on. Every part has the same header whatever its features, so a node group that reads it serves them all.
"""

from itertools import count

from ..core.history.track import STATE
from ..core.model import settings as kinds
from ..core.model.layer import Layer
from ..core.model.limits import MAX_GENERATIONS

Row = tuple[str, ...]  # the names of up to three numbers, or of one vector

HALF = 2**16  # a float holds only 24 bits, so an integer is stored as ".high" and ".low" halves
BEHIND = ("", "behind1.", "behind2.")

_PART: tuple[Row, ...] = (
    ("span_count", "pose_count", "frame_seconds"),
    ("stretch", "sweep", "hair"),
    ("look", "soft", "order"),
    ("grid",),
)
# A column whose rows are all equal is stored as one row, so what seldom varies is kept together.
_SPAN: tuple[Row, ...] = (
    ("birth.frame", "birth.seconds", "interval"),
    ("ticks", "segment", "into_segment"),
    ("serial.high", "serial.low", "moment"),
    ("serial_step.high", "serial_step.low", "cycle"),
    ("group.high", "group.low", "per_tick"),
    ("oldest", "newest"),
    ("owner", "shot"),
    ("lag", "links"),
    *((f"brood.{number}.high", f"brood.{number}.low") for number in range(MAX_GENERATIONS - 1)),
)
_STATE: tuple[Row, ...] = (
    *((name,) for name, columns in STATE.items() if isinstance(columns, slice)),
    ("alpha", "size", "speed"),
    ("life", "rate"),
)
_TRACK: tuple[Row, ...] = (
    *_STATE,
    *(tuple(f"{name}.slope" for name in row) for row in _STATE),
    ("start.frame", "start.seconds", "from"),
    ("end.frame", "end.seconds", "until"),
    ("link",),
)


def _layer_rows(name: str, setting: kinds.Setting) -> list[Row]:
    if isinstance(setting, kinds.Number) and setting.components not in ((), kinds.XYZ):
        return [tuple(f"layer.{name}.{index}" for index in range(len(setting.components)))]
    rows: list[Row] = []
    if isinstance(setting, kinds.Number | kinds.Whole | kinds.Palette | kinds.ObjectSetting):
        rows.append((f"layer.{name}", f"layer.{name}.high", f"layer.{name}.low"))
    if isinstance(setting, kinds.Palette | kinds.ObjectSetting | kinds.CurveSetting | kinds.RampSetting):
        rows += [(f"table.{name}",), (f"table.{name}.alpha",)]
    return rows


def _rows() -> list[Row]:
    rows = [tuple(f"part.{name}" for name in row) for row in _PART]
    rows += [tuple(f"span.{behind}{name}" for name in row) for behind in BEHIND for row in _SPAN]
    rows += [tuple(f"track.{name}" for name in row) for row in _TRACK]
    for generation in range(MAX_GENERATIONS):
        for name, (setting, _) in kinds.declared(Layer).items():
            rows += _layer_rows(f"{generation}.{name}", setting)
    return [*rows, ("links",)]


# For each name, its row of the header and its place in that row.
PLACES = {name: (number, axis) for number, row in zip(count(), _rows()) for axis, name in enumerate(row)}
HEADER_ROWS = len(_rows())
