"""Bend the subject, pin it there, and save the pose for other tools and for the viewer.

python demos/04_pose_and_export.py [CAPTURE]  ->  posed.ply, posed.png, posed.jelly
"""

import sys

from jellysplat.app.export import save_picture, save_posed
from jellysplat.scene import Script, open_scene, save_project

scene = open_scene(*sys.argv[1:])
body = scene.add_body()
body.preset = "plush"
scene.frame()

right = scene.view.rotation[:, 0]

script = Script(scene)
script.grab(scene.extremity(body, body.up))
script.drag(body.size * (0.3 * right - 0.05 * body.up), seconds=0.5)
script.release(at=1, keep=True)
script.run(2)

save_posed(scene.moment, "posed.ply", body=body)
save_picture(scene.moment, "posed.png", size=(960, 720))
save_project(scene, "posed.jelly")
