"""An effect as frozen data."""

from collections.abc import Sequence
from dataclasses import dataclass

from .layer import Layer
from .limits import MAX_GENERATIONS
from .menus import EVENTS
from .settings import Toggle, Whole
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
    working_space: WorkingSpace | None = None  # of the light that it gives. Its layers' colours are always Rec.709

    def ancestry(self, index: int) -> tuple[Layer, ...]:
        """A layer, its parent and so on. Empty for a sub-emitter that has no chain of parents to an ordinary layer."""
        line = [self.layers[index]]
        while line[-1].emission in EVENTS:
            if line[-1].parent < 0 or len(line) == MAX_GENERATIONS:
                return ()
            line.append(self.layers[line[-1].parent])
        return tuple(line)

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
