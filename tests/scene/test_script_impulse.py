import numpy as np
from jellysplat.scene import Script, open_scene


def test_an_impulse_moves_the_body_its_way_from_its_cue_on():
    scene = open_scene()
    body = scene.add_body(cage="box")
    rest = body.positions
    script = Script(scene)
    script.impulse((body.size, 0, 0), rest[0], at=0.2, radius=10 * body.size)
    take = script.run(0.3)
    assert np.array_equal(take.at(0.15)[1].vertices, rest)
    shift = (take.at(0.3)[1].vertices - rest).mean(axis=0) / body.size
    assert shift[0] > 0.02
    assert np.abs(shift[1:]).max() < 1e-4
