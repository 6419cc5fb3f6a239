"""Playback spreads its sampling over its frames, and shows what a jump does."""

import bpy
import deformers
import numpy as np
import pytest
from bl_ext.user_default.emberline.core.history.batch import EmitterBatch
from bl_ext.user_default.emberline.timeline import tracks
from bl_ext.user_default.emberline.timeline.scratch import ScratchScene
from scenery import FALLING, colliding
from support import STREAM, api, curves_of, key, make, seen

COUNT = 64


def crowd(is_constrained=False, count=COUNT):
    emitters = [make(**STREAM | {"rate": 10, "size": 0.2, "life": 0.5})]
    emitters += [api.add_emitter(emitters[0].emberline.effect) for _ in range(count - 1)]
    for number, emitter in enumerate(emitters):
        key(emitter, "location", {1: (-6, 0, number / 6 - 5), 300: (6, 0, number % 7 - 3)}, "BEZIER")
        if is_constrained:
            emitter.constraints.new("LIMIT_LOCATION")
    return emitters


@pytest.fixture
def play(monkeypatch):
    """Gives, for each frame, how many frames of emitters' motion it samples and how many batches it joins."""
    work, sample, join = np.zeros(2, int), tracks.sample, EmitterBatch.__init__

    def counted_sample(scene, requests, fps):
        work[0] += sum(each.last - each.first for each in requests)
        return sample(scene, requests, fps)

    def counted_join(batch, sources):
        work[1] += 1
        join(batch, sources)

    def played(frames):
        found = []
        for frame in frames:
            work[:] = 0
            seen(frame, size=2)
            found.append(work.copy())
        return np.transpose(found)

    monkeypatch.setattr(tracks, "sample", counted_sample)
    monkeypatch.setattr(EmitterBatch, "__init__", counted_join)
    return played


def assert_as_after_a_jump(frame):
    picture = seen(frame, 16)
    tracks.shown.clear()
    assert picture.any()
    np.testing.assert_allclose(picture, seen(frame, 16), atol=1e-6)


@pytest.mark.parametrize(("is_constrained", "step"), [(False, 1), (True, 3)])
def test_no_played_frame_samples_a_whole_crowd(play, is_constrained, step):
    crowd(is_constrained)
    play([100])
    sampled, joined = play(range(100 + step, 164, step))
    assert 0 < sampled.max() <= COUNT / 4 * (tracks.LEAD + step)
    assert joined.sum() == 2 and not (sampled * joined).any()
    assert_as_after_a_jump(164)


def test_a_crowd_is_not_sampled_again_when_it_is_played_again(play):
    crowd()
    play(range(100, 170, 4))
    assert not play(range(100, 160, 4))[0].any()
    assert_as_after_a_jump(160)


def test_effects_get_their_new_batches_on_different_frames(play):
    for _ in range(4):
        crowd(count=8)
    play([100])
    joined = play(range(101, 130))[1]
    assert (joined.sum(), joined.max()) == (4, 1)


@pytest.mark.parametrize("change", ["move a key", "delete"])
def test_an_edit_amid_the_work_ahead_shows(play, change):
    emitters = crowd()
    play(range(100, 103))
    for emitter in (emitters[0], emitters[-1]):
        if change == "delete":
            bpy.data.objects.remove(emitter)
        else:
            curves_of(emitter)[2].keyframe_points[1].co.y = 7
    play(range(103, 140, 3))
    assert_as_after_a_jump(140)


def from_skin():
    make(**STREAM | {"size": 0.3, "life": 0.5}, shape="MESH", shape_object=deformers.armature(), use_in_place=True)


def onto_skin():
    colliding(deformers.armature())
    make((0.3, 0, 2), **STREAM | FALLING | {"size": 0.3, "life": 1})


@pytest.mark.parametrize("build", [from_skin, onto_skin])
def test_a_deforming_mesh_is_sampled_a_few_frames_at_a_time(monkeypatch, build):
    build()
    seen(1)
    counts, set_frame = [], ScratchScene.set_frame

    def counted(scratch, frame):
        counts[-1] += 1
        set_frame(scratch, frame)

    monkeypatch.setattr(ScratchScene, "set_frame", counted)
    for frame in range(2, 45):
        counts.append(0)
        seen(frame, size=2)
    assert 0 < max(counts) <= 8  # of its vertices, and of its matrix
    assert_as_after_a_jump(45)
