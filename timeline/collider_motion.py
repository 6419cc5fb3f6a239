"""Samples colliders and force fields on every frame, a block of frames at a time."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..core.environment.groups import RigidGroup
from ..core.environment.lighter import LighterMesh
from ..core.environment.trees import Triangles
from ..core.expressions.arrays import Array
from ..core.history.track import Floats
from ..core.model.limits import MAX_DEFORMED_TRIANGLES
from ..properties import physics
from ..properties.channels import FIELD_PREFIX, animated, animated_paths
from ..properties.stubs import present
from . import render_job, simulation
from .ahead import TURN, last_turn
from .collider_shapes import evaluated_shape, with_instancers
from .edits import Edit
from .scratch import ScratchScene
from .transforms import Keyed, can_move, follows_keys

BLOCK = 32  # frames
_PHASE, _LEAD = 1, 3  # so that a block is whole on the last turn before it is needed
_SPARE_BLOCKS = 16  # that stay cached on either side of what is needed


def _is_of_field(path: str) -> bool:
    return path.startswith(FIELD_PREFIX)


class Probe(NamedTuple):
    """What is read of an object: on whole frames for a collider, and in the middle of each for a field."""

    obj: Object
    reads: Literal["MATRIX", "COLLIDER", "VERTICES", "FIELD MATRIX", "FIELD"]

    @property
    def key(self) -> tuple[int, str]:
        return self.obj.session_uid, self.reads

    @property
    def offset(self) -> float:
        return 0.5 * self.reads.startswith("FIELD")

    @property
    def is_steady(self) -> bool:
        obj = self.obj
        if self.reads == "FIELD":
            return not any(map(_is_of_field, animated_paths(obj)))
        is_passive = obj.rigid_body and obj.rigid_body.type == "PASSIVE" and not (obj.parent or obj.constraints)
        return self.reads != "VERTICES" and not (bool(animated_paths(obj)) if is_passive else can_move(obj))

    @property
    def follows_keys(self) -> bool:
        if self.reads != "FIELD":
            return self.reads != "VERTICES" and follows_keys(self.obj)
        played = {each.key[1] for *_, each in animated(self.obj, _is_of_field) if not each.needs_sampling}
        return played.issuperset(filter(_is_of_field, animated_paths(self.obj)))

    def from_keys(self, frames: list[float]) -> Floats:
        """One row if there are no frames."""
        if self.reads == "FIELD":
            keyed = [
                (name, each, present(each.curve())) for _, name, each in animated(self.obj, _is_of_field) if frames
            ]
            values = (
                {name: min(max(curve.evaluate(it), each.low), each.high) for name, each, curve in keyed}
                for it in frames or [0]
            )
            return np.array([physics.field_numbers(self.obj, each) for each in values])
        is_on = self.reads != "COLLIDER" or physics.is_switched_on(self.obj)
        return np.broadcast_to(Keyed(self.obj).matrices(frames) * is_on, (max(len(frames), 1), 4, 4))


class RefusalError(ValueError):
    """It is worded to follow "would meet"."""


@dataclass(eq=False)
class Samples:
    name: str
    blocks: dict[int, Array] = field(default_factory=dict)
    begun: dict[int, list[Array]] = field(default_factory=dict)  # the first rows of further blocks
    depends_on: frozenset[str] = frozenset()
    lighter: LighterMesh | None = None
    is_simulated: bool = False
    is_stale: bool = False

    def over(self, blocks: range) -> Array | None:
        is_known = all(each in self.blocks for each in blocks)
        return np.concatenate([self.blocks[each] for each in blocks]) if is_known else None


def _surface(evaluated: Object) -> tuple[Floats, Triangles]:
    shape = evaluated_shape(evaluated)
    return RigidGroup(shape).flattened()[:2] if shape else (np.zeros((1, 3)), np.zeros((1, 3), np.int32))


def _read(probe: Probe, evaluated: Object, samples: Samples) -> Array:
    if probe.reads == "FIELD":
        return physics.field_numbers(evaluated)
    matrix = np.array(evaluated.matrix_world)
    if samples.lighter is None:
        return matrix * (probe.reads != "COLLIDER" or physics.is_switched_on(evaluated))
    vertices = _surface(evaluated)[0]
    if len(vertices) != samples.lighter.original_count:
        raise RefusalError(
            f'"{samples.name}", whose number of vertices changes. Use a stand-in that keeps its vertices'
        )
    return vertices[samples.lighter.chosen].astype(np.float32)


Wanted = dict[Probe, tuple[Samples, list[int]]]  # with the blocks that are missing


def _from_scratch_scene(scratch: ScratchScene, wanted: Wanted, most: int) -> None:
    """Of each block, it reads up to `most` rows."""
    evaluated = dict(zip(wanted, scratch.objects, strict=True))
    triangles = 0
    for probe, (samples, blocks) in wanted.items():
        if probe.reads == "VERTICES" and samples.lighter is None:
            scratch.set_frame(scratch.users_scene.frame_start)
            vertices, faces = _surface(evaluated[probe])
            samples.lighter = LighterMesh.of(vertices.astype(np.float32), faces)
        triangles += samples.lighter.leaves.size // 3 * len(blocks) * BLOCK if samples.lighter else 0
        samples.depends_on |= scratch.names
    if triangles > MAX_DEFORMED_TRIANGLES:
        limit = f"the limit is {MAX_DEFORMED_TRIANGLES:,}"
        raise RefusalError(f"{triangles:,} triangles of deforming colliders over all the frames; {limit}")
    for block in sorted({each for _, blocks in wanted.values() for each in blocks}):
        rows = {it: samples.begun.setdefault(block, []) for it, (samples, blocks) in wanted.items() if block in blocks}
        for row in range(most):
            lacking = [probe for probe, own in rows.items() if len(own) == row]
            for offset in sorted({probe.offset for probe in lacking}):
                scratch.set_frame(block * BLOCK + row + offset)
                for probe in (each for each in lacking if each.offset == offset):
                    rows[probe].append(_read(probe, evaluated[probe], wanted[probe][0]))
        for samples in (wanted[probe][0] for probe in rows if most == BLOCK):
            samples.blocks[block] = np.nan_to_num(samples.begun.pop(block), posinf=0, neginf=0)


def _from_blender(scene: Scene, wanted: Wanted, most: int = BLOCK) -> None:
    def objects(probes: Sequence[Probe]) -> tuple[list[Object], list[Object]]:
        return [each.obj for each in probes], with_instancers([each.obj for each in probes if each.reads == "VERTICES"])

    def last_frame(probes: Sequence[Probe]) -> int:
        """A simulation starts again each time, so it runs ahead."""
        last = max(max(wanted[each][1]) for each in probes)
        ahead = min(2 * last, last + _SPARE_BLOCKS, scene.frame_end // BLOCK)
        for probe in probes:
            samples, blocks = wanted[probe]
            blocks += range(last + 1, ahead + 1) if samples.blocks and probe.reads != "VERTICES" else ()
        return (max(max(wanted[each][1]) for each in probes) + 1) * BLOCK

    def read(scratch: ScratchScene, probes: Sequence[Probe], is_simulated: bool) -> None:
        for each in probes:
            wanted[each][0].is_simulated = is_simulated
        _from_scratch_scene(scratch, {each: wanted[each] for each in probes}, most)

    simulation.evaluate(scene, list(wanted), objects, last_frame, read)


class Motion:
    def __init__(self) -> None:
        self._samples: dict[tuple[int, int, str], Samples] = {}

    def __bool__(self) -> bool:
        return bool(self._samples)

    def _current(self, scene: Scene, probe: Probe) -> Samples | None:
        found = self._samples.get((scene.session_uid, *probe.key))
        return found if found and not found.is_stale and found.name == probe.obj.name else None

    def _missing(self, scene: Scene, probes: Sequence[Probe], blocks: range) -> Wanted:
        own = {each: self._current(scene, each) or Samples(each.obj.name) for each in probes}
        missing = {each: [it for it in blocks if it not in samples.blocks] for each, samples in own.items()}
        return {each: (own[each], missing[each]) for each in probes if missing[each]}

    def _keep(self, scene: Scene, wanted: Wanted, blocks: range) -> None:
        for probe, (samples, _) in wanted.items():
            near = range(blocks.start - _SPARE_BLOCKS, blocks.stop + _SPARE_BLOCKS)
            samples.blocks = {block: rows for block, rows in samples.blocks.items() if block in near}
            samples.begun = {block: rows for block, rows in samples.begun.items() if block in near}
            self._samples[scene.session_uid, *probe.key] = samples

    def is_lacking(self, scene: Scene, probes: Sequence[Probe], blocks: range) -> bool:
        """It first reads what needs no depsgraph, so drawing code may call it."""
        wanted = self._missing(scene, probes, blocks)
        keyed = {each: own for each, own in wanted.items() if each.follows_keys}
        for probe, (samples, missing) in keyed.items():
            for block in missing:
                samples.blocks[block] = probe.from_keys([block * BLOCK + each + probe.offset for each in range(BLOCK)])
        self._keep(scene, keyed, blocks)
        return len(keyed) < len(wanted)

    def update(self, scene: Scene, probes: Sequence[Probe], blocks: range) -> None:
        if self.is_lacking(scene, probes, blocks):
            wanted = self._missing(scene, probes, blocks)
            render_job.on_main_thread(lambda: _from_blender(scene, wanted))
            self._keep(scene, wanted, blocks)

    def work_ahead(self, scene: Scene, probes: Sequence[Probe], block: int, frame: int) -> None:
        """Samples a share of the block that playback needs next. What fails is reported by the frame that needs it."""
        most = min(last_turn(frame, _PHASE) + BLOCK + _LEAD - block * BLOCK, BLOCK)
        wanted: Wanted = {
            probe: (samples, [block])
            for probe in probes
            if (samples := self._current(scene, probe))
            and samples.depends_on  # keys are quick to read
            and not (samples.is_simulated or block in samples.blocks)
            and len(samples.begun.get(block, ())) < most
        }
        if wanted:
            done = min(len(samples.begun.get(block, ())) for samples, _ in wanted.values())
            with suppress(ValueError):
                _from_blender(scene, wanted, min(most, done + TURN))

    def get(self, scene: Scene, probe: Probe) -> Samples | None:
        """Even if they are stale."""
        return self._samples.get((scene.session_uid, *probe.key))

    def mark_stale(self, edit: Edit, hidden: Collection[int]) -> None:
        for (_, uid, _), each in self._samples.items():
            each.is_stale |= edit.touches(each.depends_on | {each.name}, uid in hidden)

    def clear(self) -> None:
        self._samples.clear()
