"""Each new emitter has a seed of its own, however many there are."""

import bpy
from bl_ext.user_default.emberline.properties import seeds
from support import api, make


def test_adding_emitters_looks_at_each_a_few_times(monkeypatch):
    looks, props = [], seeds.emitter_props
    monkeypatch.setattr(seeds, "emitter_props", lambda obj: looks.append(1) or props(obj))
    effect, counts = make().emberline.effect, []
    for _ in range(3):
        looks.clear()
        last = [api.add_emitter(effect) for _ in range(800)][-1]
        counts.append(len(looks))
        last.emberline.seed += 1  # the one that would come next
    assert max(counts[1:]) < 15 * 800
    assert len({obj.emberline.seed for obj in bpy.data.objects}) == len(bpy.data.objects)
