"""Choosing a backend, falling back, and the shaders as a strict compiler sees them."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from jellysplat.kernels import BackendError, create_renderer
from jellysplat.kernels.gl import context as gl_context
from jellysplat.kernels.gl import hybrid, program, resources, stages
from jellysplat.splats import Camera, JellysplatError
from twin import affine_rig, cloud, psnr

CAMERA = Camera.look_at((2, -1.5, -3), (0, 0, 0), size=(300, 200))
NO_GL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent"}
OLD_GL = {
    "MESA_GL_VERSION_OVERRIDE": "3.3",
    "MESA_GLSL_VERSION_OVERRIDE": "330",
    "MESA_EXTENSION_OVERRIDE": "-GL_ARB_compute_shader",
}


def doctor(environment):
    command = [sys.executable, "-c", "from jellysplat.app.doctor import doctor; doctor()"]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return dict(line.split(None, 1) for line in done.stdout.splitlines() if line)


@pytest.fixture
def fake_gpu(context, monkeypatch):
    """Makes `auto` take software GL for a GPU."""
    monkeypatch.setattr(gl_context, "is_software", lambda _: False)
    return context


def test_cpu_is_bit_identical_for_any_thread_count(monkeypatch):
    renderer = create_renderer(cloud(40_000), "cpu")
    binding, pose = affine_rig(renderer.splats, np.diag([1.2, 0.8, 1]))
    renderer.set_binding(binding)
    pictures = []
    for threads in ("1", "2", "7"):
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        pictures.append(renderer.render(CAMERA, pose))
    assert pictures[0].any()
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)


def test_threads_may_share_a_cpu_renderer():
    renderer = create_renderer(cloud(20_000), "cpu")
    cameras = [CAMERA, CAMERA.resized(150, 170)] * 3
    with ThreadPoolExecutor(3) as pool:
        pictures = list(pool.map(renderer.render, cameras))
    assert all(map(np.array_equal, pictures, map(renderer.render, cameras)))


def test_a_drawn_texture_holds_the_frame_as_it_was_prepared(context):
    for backend in ("cpu", "gl", "hybrid"):
        with create_renderer(cloud(), backend, context=context) as renderer:
            expected, frame, calls = renderer.render(CAMERA), renderer.prepare(CAMERA), []
            renderer.set_flags(hidden=np.ones(300, bool))
            renderer.prepare(CAMERA.resized(20, 20))
            texture = renderer.draw(frame, lambda calls=calls: calls.append(1))
            drawn = np.frombuffer(texture.read(), np.uint8).reshape(200, 300, -1)
            assert np.array_equal(drawn[..., :3], expected)
            assert calls == [1]
            assert "blend" in renderer.stage_times()


def test_renderers_with_their_own_contexts_take_turns(context):
    with create_renderer(cloud(), "gl") as first, create_renderer(cloud(), "hybrid") as second:
        picture = first.render(CAMERA)
        assert psnr(second.render(CAMERA), picture) >= 45
        assert np.array_equal(first.render(CAMERA), picture)


def test_a_renderer_with_its_own_context_may_move_to_another_thread(context):
    with create_renderer(cloud(), "gl") as renderer, ThreadPoolExecutor(1) as pool:
        picture = pool.submit(renderer.render, CAMERA).result()
        assert picture.any()
        assert np.array_equal(renderer.render(CAMERA), picture)


def test_auto_takes_the_cpu_on_software_gl_and_the_best_left_on_a_gpu(context, monkeypatch):
    def chosen(*avoid):
        return create_renderer(cloud(), context=context, avoid=avoid).backend

    monkeypatch.setattr(gl_context, "is_software", lambda _: True)
    assert chosen() == "cpu"
    monkeypatch.setattr(gl_context, "is_software", lambda _: False)
    assert [chosen(), chosen("gl"), chosen("gl", "hybrid")] == ["gl", "hybrid", "cpu"]


def break_shaders(monkeypatch):
    monkeypatch.setattr(program, "_with_includes", lambda _: "not a shader")


def shrink_buffers(monkeypatch):
    monkeypatch.setattr(resources.Resources, "_buffer_limit", lambda _: 4096)


@pytest.mark.parametrize(
    ("fault", "reason"), [(break_shaders, "GLSL"), (shrink_buffers, "this GPU allows")]
)
def test_a_failing_gpu_says_why_and_auto_falls_back(fake_gpu, monkeypatch, caplog, fault, reason):
    fault(monkeypatch)
    with pytest.raises(BackendError, match=reason):
        create_renderer(cloud(), "gl", context=fake_gpu).render(CAMERA)
    with create_renderer(cloud(), context=fake_gpu) as renderer:
        picture = renderer.render(CAMERA)
    assert np.array_equal(picture, create_renderer(cloud(), "cpu").render(CAMERA))
    assert renderer.backend == "cpu"
    assert reason in caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="uses Mesa's switches")
def test_doctor_without_gl_and_with_old_gl(context):
    report = doctor(NO_GL)
    assert (report["cpu"], report["auto"]) == ("works", "cpu")
    assert "no OpenGL" in report["gl"]
    report = doctor(OLD_GL | {"LIBGL_ALWAYS_SOFTWARE": "1"})
    assert "needs OpenGL 4.3" in report["gl"]
    assert report["hybrid"] == "works"


def test_mistakes_are_named():
    with pytest.raises(BackendError, match="choose from"):
        create_renderer(cloud(), "cuda")
    renderer = create_renderer(cloud(), "cpu")
    binding, pose = affine_rig(cloud(7), np.eye(3))
    with pytest.raises(JellysplatError, match="set_binding"):
        renderer.render(CAMERA, pose)
    with pytest.raises(JellysplatError, match="300 splats"):
        renderer.set_binding(binding)
    with pytest.raises(JellysplatError, match="hidden"):
        renderer.set_flags(hidden=np.zeros(3, bool))


def test_shaders_pass_the_reference_compiler(unavailable):
    if not shutil.which("glslangValidator"):
        unavailable("no glslangValidator")
    shaders = [("comp", source) for source in stages.stage_sources(2048, 15).values()]
    shaders.append(("comp", stages.stage_sources(4096, 0)["project"]))
    for name in hybrid.PROGRAMS:
        shaders += zip(("vert", "frag"), hybrid.program_sources(name), strict=True)
    for stage, source in shaders:
        command = ["glslangValidator", "--stdin", "-S", stage]
        done = subprocess.run(command, input=source, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
