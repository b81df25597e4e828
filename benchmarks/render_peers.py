"""Other renderers, each as a function from splats and a camera to a call that draws one frame."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from jellysplat.splats import Camera, Splats

Draw = Callable[[], Any]
"""Returns once the pixels are finished."""


def gsplat(splats: Splats, camera: Camera) -> Draw:
    import torch
    from gsplat import rasterization

    world_to_camera = np.eye(4)
    world_to_camera[:3, :3] = camera.rotation.T
    world_to_camera[:3, 3] = camera.rotation.T @ (splats.origin - camera.position)
    lens = [[camera.fx, 0, camera.width / 2], [0, camera.fy, camera.height / 2], [0, 0, 1]]
    columns = splats.positions, splats.wxyz, splats.scales, splats.opacities, splats.sh
    arrays = [np.asarray(array, np.float32) for array in (*columns, [world_to_camera], [lens])]
    tensors = [torch.from_numpy(array).cuda() for array in arrays]

    @torch.no_grad()
    def draw() -> Any:
        colours, _, _ = rasterization(
            *tensors,
            camera.width,
            camera.height,
            sh_degree=splats.sh_degree,
            packed=False,
            rasterize_mode="antialiased" if splats.antialiased else "classic",
        )
        torch.cuda.synchronize()
        return colours[0]

    return draw


def gausscam(splats: Splats, camera: Camera) -> Draw:
    """On lavapipe, which `VK_ICD_FILENAMES` must name. It draws no view-dependent colour."""
    from gausscam.backends.webgpu import Pipeline, pick_variant

    scene = {
        "xyz": splats.positions,
        "rot": splats.wxyz,
        "scale": splats.scales,
        "opacity": splats.opacities,
        "sh": np.ascontiguousarray(splats.sh[:, 0]),
        "slots": np.zeros(0, np.int32),
        "W": np.int32(camera.width),
        "H": np.int32(camera.height),
        "fovy": np.float32(math.degrees(2 * math.atan(camera.height / 2 / camera.fy))),
        "cam_pos": np.array([camera.position - splats.origin], np.float32),
        "cam_xmat": np.array([camera.rotation * (1, -1, -1)], np.float32),
    }
    return Pipeline(scene, "llvmpipe", variant=pick_variant("llvmpipe")).render_frame


PEERS = {"gsplat": gsplat, "gausscam": gausscam}
