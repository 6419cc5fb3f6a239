"""Files hold Rec.709 colours. One that was picked in a wider working space can lie outside them."""

from dataclasses import replace

from ..core.model import settings as kinds
from ..core.model.effect import Effect
from ..core.model.layer import Layer

_UNNOTICED = 1e-3  # Blender rounds the colours that it converts, which can leave one just outside


def _clipped_layer(layer: Layer) -> tuple[Layer, float]:
    """With how far outside it was."""
    changes: dict[str, object] = {}
    least = 0.0
    for name, (setting, _) in kinds.declared(Layer).items():
        if isinstance(setting, kinds.Palette | kinds.RampSetting):
            value, is_ramp = getattr(layer, name), isinstance(setting, kinds.RampSetting)
            rows = value.stops if is_ramp else value
            clipped = tuple(tuple(max(number, 0.0) for number in row) for row in rows)
            changes[name] = replace(value, stops=clipped) if is_ramp else clipped
            least = min([least, *map(min, rows)])
    return replace(layer, **changes), -least


def clipped(effect: Effect) -> tuple[Effect, list[str]]:
    """The effect with no negative channel, and a note for each layer that this changes."""
    found = [_clipped_layer(layer) for layer in effect.layers]
    notes = [f"{layer.name}: colors outside Rec.709 are clipped" for layer, outside in found if outside > _UNNOTICED]
    return replace(effect, layers=tuple(layer for layer, _ in found)), notes
