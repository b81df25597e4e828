"""The box on springs: a full orbit, a top handle pulled, the release.

python demos/01_box.py [CAPTURE]  ->  box.mp4
"""

import sys

import numpy as np
from jellysplat.app.export import Clip
from jellysplat.scene import Script, open_scene

scene = open_scene(*sys.argv[1:])
body = scene.add_body(cage="box")
scene.frame()

right = scene.view.rotation[:, 0]
top_handle = int(np.argmax(body.positions @ (body.up + 0.1 * right)))

script = Script(scene)
script.orbit(360, seconds=4)
script.grab_handle(top_handle, at=0.2)
script.drag(body.size * (0.15 * body.up + 0.4 * right), at=0.2, seconds=0.8)
script.release(at=1.2)
take = script.run(4)

Clip.of(scene, take, size=(640, 480), cage=True).write("box.mp4")
