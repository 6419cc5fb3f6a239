"""An effect as frozen data."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from .controls import Control
from .layer import Layer
from .limits import MAX_CONTROLS, MAX_GENERATIONS
from .menus import EVENTS
from .settings import ListSetting, Toggle, Whole
from .working_space import WorkingSpace


@dataclass(frozen=True)
class Effect:
    name: str = "Effect"
    layers: tuple[Layer, ...] = ()
    use_loop: bool = Toggle("Exact Loop", "Repeat the very same particles, for a seamless loop")(False)
    loop_frames: int = Whole("Frames", "The length of the loop", 1, 1_000_000)(96)
    use_restart: bool = Toggle(
        "Restart on Trigger", "A trigger ends the emission of the play before it. Otherwise plays overlap"
    )(False)
    controls: tuple[Control, ...] = ListSetting(
        "Controls", "Named values that each emitter sets, and that change the layers' settings", Control, MAX_CONTROLS
    )(())
    working_space: WorkingSpace | None = None  # of the light that it gives. Its layers' colours are always Rec.709

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(getattr(self, each.name) for each in fields(self)))

    def __hash__(self) -> int:
        return self._hash

    def family(self, index: int) -> tuple[int, ...]:
        """A layer, its parent and so on. Empty for a sub-emitter that has no chain of parents to an ordinary layer."""
        line = [index]
        while (last := self.layers[line[-1]]).emission in EVENTS:
            if last.parent < 0 or len(line) == MAX_GENERATIONS:
                return ()
            line.append(last.parent)
        return tuple(line)

    def ancestry(self, index: int) -> tuple[Layer, ...]:
        return tuple([self.layers[each] for each in self.family(index)])

    def playing(self) -> list[tuple[int, tuple[Layer, ...]]]:
        """The position and the ancestry of each layer that shows. Solo wins over mute; a hidden parent still emits."""
        soloing = any(layer.solo for layer in self.layers)
        shown = [index for index, layer in enumerate(self.layers) if (layer.solo if soloing else not layer.mute)]
        return [(index, line) for index in shown if (line := self.ancestry(index))]


def family_fault(names: Sequence[str], parents: Sequence[int]) -> tuple[int, str] | None:
    """The first layer whose chain of parents is not allowed, and why."""
    for index in range(len(parents)):
        line = [index]
        while parents[line[-1]] >= 0 and line[-1] not in line[:-1]:
            line.append(parents[line[-1]])
        chain = " emits ".join(f'"{names[each]}"' for each in reversed(line))
        if line[-1] in line[:-1]:
            return index, f"sub-emitters cannot form a cycle: {chain}"
        if len(line) > MAX_GENERATIONS:
            return index, f"sub-emitters go at most two levels deep: {chain}"
    return None
