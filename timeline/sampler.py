"""Samples emitters' animation into tracks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.cast import Indices
from ..core.refine import as_frames, refine, states
from ..core.track import WIDTH, Floats, Track
from .placements import Placement, factors
from .stage import Stage, staged
from .transforms import Keyed
from .triggers import SAME_FRAME


@dataclass(frozen=True)
class Request:
    placement: Placement
    first: int
    last: int

    def edges(self, fps: float) -> Floats:
        """Every whole frame, and every trigger: a shot that is keyed with a jump must start after it."""
        plays = as_frames(self.placement.plays(fps, self.last / fps)[0])
        between = (self.first < plays) & (plays < self.last) & (np.abs(plays - np.rint(plays)) > SAME_FRAME / 2)
        return np.union1d(np.arange(self.first, self.last + 1.0), plays[between])


def _read(stage: Stage, casts: Sequence[tuple[Placement, list[Any]]], which: Indices, frames: Floats) -> Floats:
    """A row of state for each pair of a placement's number and a frame. Each frame is evaluated once."""
    matrices: list[list[float]] = [[] for _ in casts]
    values: list[list[tuple[float, ...]]] = [[] for _ in casts]
    order = np.argsort(frames, kind="stable")
    # A driver that reads its own object's transform gets the previous evaluation's, so it takes two to settle.
    passes = 2 if any(placement.is_driven for placement, _ in casts) else 1
    shown = None
    for index, frame in zip(which[order].tolist(), frames[order].tolist(), strict=True):
        for _ in range(passes if frame != shown else 0):
            stage.set_frame(shown := frame)
        placement, chain = casts[index]
        for obj in chain:
            for row in obj.matrix_world:
                matrices[index] += row[:]
        if placement.keyed or not values[index]:
            values[index].append(factors(chain[-1]))

    rows = np.empty((len(frames), WIDTH))
    for index, targets in _by_placement(which, order):
        each = np.array(matrices[index]).reshape(len(targets), -1, 4, 4)
        rows[targets] = states(casts[index][0].compose(list(each.swapaxes(0, 1))), np.array(values[index]))
    return rows


def _by_placement(which: Indices, order: Indices) -> Iterator[tuple[int, Indices]]:
    """Each placement's number, and its rows in this order."""
    rows = order[np.argsort(which[order], kind="stable")]
    return (each for each in enumerate(np.split(rows, np.cumsum(np.bincount(which))[:-1])) if len(each[1]))


def _from_keys(requests: Sequence[Request], fps: float) -> list[Track]:
    placements = [request.placement for request in requests]
    chains = [[Keyed(obj) for obj in placement.chain] for placement in placements]
    values = np.array([factors(placement.emitter) for placement in placements])

    def read(which: Indices, frames: Floats) -> Floats:
        matrices = np.empty((len(frames), 4, 4))
        for index, rows in _by_placement(which, np.arange(len(which))):
            times = frames[rows].tolist()
            matrices[rows] = placements[index].compose([each.matrices(times) for each in chains[index]])
        return states(matrices, values[which])

    return refine([request.edges(fps) for request in requests], read, fps)


def _from_stage(scene: Any, requests: Sequence[Request], fps: float) -> tuple[list[Track], bool]:
    objects = list(dict.fromkeys(obj for request in requests for obj in request.placement.chain))
    with staged(scene, objects, max(request.last for request in requests)) as stage:
        evaluated = dict(zip(objects, stage.objects, strict=True))
        casts = [(request.placement, [evaluated[obj] for obj in request.placement.chain]) for request in requests]
        edges = [request.edges(fps) for request in requests]
        return refine(edges, lambda which, frames: _read(stage, casts, which, frames), fps), stage.is_simulated


def sample(scene: Any, requests: Sequence[Request], fps: float) -> tuple[list[Track], bool]:
    """A track for each request, and whether that took a simulation."""
    plain = [request for request in requests if request.placement.follows_keys]
    others = [request for request in requests if not request.placement.follows_keys]
    staged_tracks, is_simulated = _from_stage(scene, others, fps) if others else ([], False)
    sources = iter(staged_tracks), iter(_from_keys(plain, fps) if plain else ())
    return [next(sources[request.placement.follows_keys]) for request in requests], is_simulated
