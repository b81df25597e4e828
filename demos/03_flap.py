"""Flap the part that sticks out furthest, such as an ear or a wing, while the camera closes in.

python demos/03_flap.py [CAPTURE]  ->  flap.gif
"""

import sys

from jellysplat.app.export import Clip
from jellysplat.scene import Script, open_scene

scene = open_scene(*sys.argv[1:])
body = scene.add_body()
scene.frame()

right = scene.view.rotation[:, 0]
tip = scene.extremity(body, right + 0.3 * body.up)
stroke = 0.15 * body.size * (body.up + 0.3 * right)

script = Script(scene)
script.move_view(scene.view.zoomed(0.9), seconds=2)
script.grab(tip)
for beat in range(5):
    script.drag(stroke if beat % 2 == 0 else -stroke, at=0.25 * beat, seconds=0.25)
script.release(at=1.25)
take = script.run(2.5)

Clip.of(scene, take, size=(480, 480), fps=25).write("flap.gif")
