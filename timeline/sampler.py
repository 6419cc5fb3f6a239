"""Samples emitters' animation into tracks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..core.history.refine import as_frames, refine, states
from ..core.history.track import WIDTH, Floats, Indices, Track
from . import instancing, render_job, simulation
from .placements import Placement, compose, factors
from .scratch import ScratchScene
from .transforms import Keyed
from .triggers import SAME_FRAME

MAX_FRAMES = 200_000  # of one emitter's past
AHEAD = 64  # the most frames sampled before they are needed, since each sampling makes Blender rebuild its relations
MAX_SAMPLES = 4_000_000  # frames of all the emitters of one effect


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


class Result(NamedTuple):
    tracks: tuple[Track, ...]  # one for each instance
    is_simulated: bool


def check_size(name: str, samples: int) -> None:
    if samples > MAX_SAMPLES:
        raise ValueError(f'"{name}" needs {samples:,} frames of its emitters\' motion; the limit is {MAX_SAMPLES:,}')


def _read(
    scratch: ScratchScene, emitters: Sequence[tuple[Placement, list[Object]]], which: Indices, frames: Floats
) -> Floats:
    """A row of state for each pair of a placement's number and a frame. Each frame is evaluated once."""
    matrices: list[list[float]] = [[] for _ in emitters]
    values: list[list[tuple[float, ...]]] = [[] for _ in emitters]
    order = np.argsort(frames, kind="stable")
    # A driver that reads its own object's transform gets the previous evaluation's, so it takes two to settle.
    passes = 2 if any(placement.is_driven for placement, _ in emitters) else 1
    shown = None
    for index, frame in zip(which[order].tolist(), frames[order].tolist(), strict=True):
        for _ in range(passes if frame != shown else 0):
            scratch.set_frame(shown := frame)
        placement, chain = emitters[index]
        for obj in chain:
            for row in obj.matrix_world:
                matrices[index] += row[:]
        if placement.keyed or not values[index]:
            values[index].append(factors(chain[-1]))

    rows = np.empty((len(frames), WIDTH))
    for index, targets in _by_placement(which, order):
        each = np.array(matrices[index]).reshape(len(targets), -1, 4, 4)
        rows[targets] = states(
            compose(emitters[index][0].chain[:-1], list(each.swapaxes(0, 1))), np.array(values[index])
        )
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
            matrices[rows] = compose(placements[index].chain[:-1], [each.matrices(times) for each in chains[index]])
        return states(matrices, values[which])

    return refine([request.edges(fps) for request in requests], read, fps)


def _instances(scratch: ScratchScene, request: Request, objects: Sequence[Object], fps: float) -> tuple[Track, ...]:
    """There are as many as on the shot's first frame. One whose vertex or face is gone emits nothing."""
    placement = request.placement
    scratch.set_frame(scratch.users_scene.frame_start)
    if (count := placement.instance_count(objects)) > instancing.MAX_INSTANCES:
        name = placement.emitter.name
        raise ValueError(f'"{name}" has {count:,} instances; the limit is {instancing.MAX_INSTANCES:,}')
    check_size(placement.tree.name, count * (request.last - request.first))

    @cache
    def at(frame: float) -> Floats:
        for _ in range(2 if placement.is_driven else 1):
            scratch.set_frame(frame)
        found = placement.instance_states(objects, [np.array(obj.matrix_world) for obj in objects])[:count]
        return np.pad(found, ((0, count - len(found)), (0, 0)))

    def read(which: Indices, frames: Floats) -> Floats:
        distinct, place = np.unique(frames, return_inverse=True)
        return np.array([at(frame) for frame in distinct.tolist()])[place, which]

    return tuple(refine([request.edges(fps)] * count, read, fps)) if count else ()


def _objects(requests: Sequence[Request]) -> list[Object]:
    return list(dict.fromkeys(obj for request in requests for obj in request.placement.objects))


def _from_scratch_scene(
    scratch: ScratchScene, requests: Sequence[Request], fps: float, is_simulated: bool
) -> dict[Request, Result]:
    evaluated = dict(zip(_objects(requests), scratch.objects, strict=True))
    own = {request: [evaluated[obj] for obj in request.placement.objects] for request in requests}
    found = {each: _instances(scratch, each, own[each], fps) for each in requests if each.placement.instancers}
    if single := [request for request in requests if request not in found]:
        emitters = [(request.placement, own[request]) for request in single]
        tracks = refine([each.edges(fps) for each in single], lambda *asked: _read(scratch, emitters, *asked), fps)
        found |= {request: (track,) for request, track in zip(single, tracks, strict=True)}
    return {request: Result(tracks, is_simulated) for request, tracks in found.items()}


def _from_blender(scene: Scene, requests: Sequence[Request], fps: float) -> dict[Request, Result]:
    found: dict[Request, Result] = {}
    simulation.evaluate(
        scene,
        requests,
        lambda some: (_objects(some), [obj for each in some for obj in each.placement.instancers]),
        lambda some: max(each.last for each in some),
        lambda scratch, some, is_simulated: found.update(_from_scratch_scene(scratch, some, fps, is_simulated)),
    )
    return found


def sample(scene: Scene, requests: Sequence[Request], fps: float) -> list[Result]:
    found: dict[Request, Result] = {}
    if others := [request for request in requests if not request.placement.follows_keys]:
        found = render_job.on_main_thread(lambda: _from_blender(scene, others, fps))
    if plain := [request for request in requests if request.placement.follows_keys]:
        found |= {each: Result((track,), False) for each, track in zip(plain, _from_keys(plain, fps), strict=True)}
    return [found[request] for request in requests]
