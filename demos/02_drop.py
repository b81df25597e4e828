"""Unpin the subject, toss it up, and let it land on the floor.

python demos/02_drop.py [CAPTURE]  ->  drop.mp4
"""

import sys

from jellysplat.app.export import Clip
from jellysplat.scene import Script, open_scene

scene = open_scene(*sys.argv[1:])
body = scene.add_body()
body.preset = "rubber"
scene.frame()
scene.view = scene.view.zoomed(1.4).panned(0, 0.1)

take = Script(scene).call(lambda: body.drop(toss=0.6), at=0.2).run(2.5)

Clip.of(scene, take, size=(640, 480)).write("drop.mp4")
