"""Gathers what plays in a scene at one frame: each effect with the cast of its emitters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.cast import Cast, Source
from ..core.effect import Effect
from ..core.parts import Part, parts
from ..core.schedule import When
from ..core.window import Reach
from ..properties.assets import read_meshes
from ..properties.effects import read_effect
from .clock import Clock
from .placements import Key, Placement
from .tracks import Tracks


@dataclass(frozen=True)
class Playing:
    tree: Any
    parts: list[Part]
    when: When
    placements: list[Placement]  # one for each member of the cast

    def datablock(self, part: Part, setting: str) -> Any:
        """The image, object or material that one of a part's settings names."""
        return getattr(self.tree.emberline.layers[part.index], setting)


# Joining hundreds of tracks costs more than a frame, so the casts of each effect's last few sets of emitters are kept.
_casts: dict[int, dict[tuple[Key, ...], tuple[list[Any], Cast]]] = {}


def _cast(tree: Any, members: Mapping[Placement, Source]) -> Cast:
    recent, sources = _casts.setdefault(tree.session_uid, {}), [source.key for source in members.values()]
    key = tuple([placement.key for placement in members])
    kept = recent.pop(key, None)
    recent[key] = kept if kept and kept[0] == sources else (sources, Cast(list(members.values())))
    if len(recent) > 3:
        del recent[next(iter(recent))]
    return recent[key][1]


def forget() -> None:
    _casts.clear()


class Moment:
    """Some emitters of a scene at one scene frame, or over the frames from there to `last_frame`."""

    def __init__(
        self,
        scene: Any,
        placements: Sequence[Placement],
        frame: float,
        tracks: Tracks,
        last_frame: float | None = None,
        adapt: Callable[[Effect], Effect] = lambda effect: effect,
    ) -> None:
        self._scene, self._tracks, self._clock = scene, tracks, Clock.of(scene)
        self._times = self._clock.seconds(frame), self._clock.seconds(frame if last_frame is None else last_frame)
        by_tree: dict[Any, list[Placement]] = {}
        for placement in placements:
            by_tree.setdefault(placement.tree, []).append(placement)
        self._effects = []
        for tree, members in by_tree.items():
            effect = adapt(read_effect(tree, is_whole=False))
            self._effects.append((tree, effect, Reach.of(effect, self._clock.period(effect)), members))

    def sample(self) -> "Moment":
        """Brings the tracks up to date. This writes Blender data, so it must not be called while drawing."""
        wanted = [(each, reach) for _, _, reach, members in self._effects for each in members if not each.is_still]
        self._tracks.update(self._scene, wanted, self._clock.fps, self._times)
        return self

    def playing(self, depsgraph: Any) -> tuple[list[Playing], list[Placement]]:
        """What plays, going by the tracks at hand, and the placements whose tracks are not up to date."""
        found, lacking = [], []
        fps, (now, until) = self._clock.fps, self._times
        for tree, effect, reach, members in self._effects:
            sources = {}
            for placement in members:
                track, is_current = self._tracks.get(self._scene, placement, reach, fps, self._times)
                if track:
                    sources[placement] = placement.source(track, fps, until)
                if not is_current:
                    lacking.append(placement)
            if sources:
                when = When(_cast(tree, sources), now, self._clock.period(effect), until - now)
                meshes = read_meshes(tree, effect, depsgraph, is_whole=False)
                found.append(Playing(tree, parts(effect, meshes), when, list(sources)))
        return found, lacking
