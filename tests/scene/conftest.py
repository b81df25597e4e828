import numpy as np
import pytest
from jellysplat.app.cli import main
from jellysplat.scene import Body, open_scene
from jellysplat.splats import Splats, save

POST_SPLATS = 1200


def post_on_a_mat():
    """An orange post, 2 tall along -Y, on a grey mat. The post's splats come first.

    No random numbers: the committed project must recognise these splats in any NumPy.
    """
    rank = np.arange(POST_SPLATS)
    turn, height = rank * 2.399963, (rank + 0.5) / POST_SPLATS
    radius = 0.3 * np.sqrt(np.minimum(1, (1 - height) * 8))
    post = np.column_stack([radius * np.cos(turn), -2 * height, radius * np.sin(turn)])
    x, z = np.meshgrid(*[np.linspace(-1.5, 1.5, 40)] * 2)
    mat = np.column_stack([x.ravel(), np.zeros(x.size), z.ravel()])
    counts = len(post), len(mat)
    return Splats(
        positions=np.concatenate([post, mat]),
        scales=np.repeat([[0.04, 0.04, 0.04], [0.05, 0.005, 0.05]], counts, axis=0),
        wxyz=np.tile([1.0, 0, 0, 0], (sum(counts), 1)),
        opacities=np.full(sum(counts), 0.9),
        sh=np.repeat([[[1.6, 0.0, -1.4]], [[-0.5, -0.5, -0.5]]], counts, axis=0),
    )


@pytest.fixture
def capture(tmp_path, monkeypatch):
    """The post, as capture.ply in an otherwise empty working folder."""
    monkeypatch.chdir(tmp_path)
    save(post_on_a_mat(), tmp_path / "capture.ply")
    return tmp_path / "capture.ply"


@pytest.fixture
def post(capture):
    return np.arange(len(post_on_a_mat())) < POST_SPLATS


@pytest.fixture(scope="session")
def body_snapshot():
    return Body.build(
        post_on_a_mat(), np.arange(POST_SPLATS), (0, -1, 0), resolution=500
    ).snapshot()


@pytest.fixture
def scene(capture, body_snapshot):
    """The post as a soft body."""
    scene = open_scene(capture)
    scene.edit("Make soft body", bodies=(Body.restore(body_snapshot),))
    return scene


@pytest.fixture
def cli(capsys):
    """Runs a command line that must succeed, and returns what it printed."""

    def run(*words):
        status = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return printed

    return run


@pytest.fixture
def cli_error(capsys):
    """Runs a command line that must fail with status 1 and one line, and returns the line."""

    def run(*words):
        status = main([str(word) for word in words])
        lines = capsys.readouterr().err.splitlines()
        assert (status, len(lines)) == (1, 1), lines
        return lines[0]

    return run
