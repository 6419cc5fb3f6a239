"""Force fields: which formula each has, and its numbers."""

from dataclasses import dataclass, fields
from typing import Generic, Literal, NamedTuple, TypeVar

FieldKind = Literal["FORCE", "WIND", "VORTEX", "TURBULENCE", "DRAG", "HARMONIC"]
FieldShape = Literal["POINT", "LINE", "PLANE"]
Falloff = Literal["SPHERE", "TUBE", "CONE"]

Vec = TypeVar("Vec")


class FieldForm(NamedTuple):
    """The menus and checkboxes of a field, which the law is specialised on."""

    kind: FieldKind
    shape: FieldShape
    falloff: Falloff
    side: int = 0  # the sign of Z on the only side that feels it
    is_gravitation: bool = False
    is_global: bool = False


@dataclass(frozen=True)
class FieldValues(Generic[Vec]):
    """A field at one time, as rows of its table."""

    origin: Vec
    axis: Vec  # its unit Z
    strengths: Vec  # its strength, its damping and its flow
    distances: Vec  # where its falloff begins, where it ends, and its power
    radii: Vec  # the same about a tube's axis, or in a cone's degrees
    size: Vec  # a spring's rest length or the size of the noise, the noise's seed, and nothing


FIELD_ROWS = len(fields(FieldValues))
