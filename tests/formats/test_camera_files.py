import json

import numpy as np
import pytest
from jellysplat.splats import JellysplatError, load_cameras

ENTRY = {
    "id": 0,
    "img_name": "côté 1",
    "width": 640,
    "height": 480,
    "position": [1, 2, 3.5],
    "rotation": [[0, 0, 1], [1, 0, 0], [0, 1, 0]],
    "fx": 500,
    "fy": 510.5,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("width", [640, 640.0])
def test_cameras_as_people_save_them(tmp_path, encoding, width):
    text = json.dumps([ENTRY | {"width": width}], indent=2, ensure_ascii=False)
    (tmp_path / "cameras.json").write_text(text, encoding, newline="\r\n")
    (camera,) = load_cameras(tmp_path)
    assert (camera.name, camera.height, camera.fx, camera.fy) == ("côté 1", 480, 500, 510.5)
    assert repr(camera.width) == "640"
    pixel, depth = camera.project([3, 2, 3.5])
    assert np.allclose([*pixel, depth], [320, 240, 2])


@pytest.mark.parametrize("key", sorted(ENTRY.keys() - {"id"}))
def test_a_missing_key_is_named(tmp_path, key):
    (tmp_path / "a.json").write_text(json.dumps([ENTRY, {k: ENTRY[k] for k in ENTRY if k != key}]))
    with pytest.raises(JellysplatError, match=f"a.json: camera 1: the key '{key}' is missing"):
        load_cameras(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("[{", "not valid JSON"),
        ("[]", "empty"),
        ('{"frames": []}', "list of cameras"),
        ("[7]", "not a JSON object"),
        (json.dumps([ENTRY | {"position": [1, 2]}]), "'position' must be 3 finite"),
        (json.dumps([ENTRY | {"fx": None}]), "'fx' must be a finite number"),
        (json.dumps([ENTRY | {"fy": -1}]), "positive"),
        (json.dumps([ENTRY | {"width": 1.5}]), "whole numbers"),
        (json.dumps([ENTRY | {"width": 10**6}]), "pixels a side"),
        (json.dumps([ENTRY | {"rotation": np.diag([1, 1, -1]).tolist()}]), "not a rotation"),
    ],
)
def test_bad_camera_files_get_their_cause(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(JellysplatError, match=f"a.json: .*{cause}"):
        load_cameras(tmp_path / "a.json")
