import pytest
from jellysplat.kernels import BackendError, create_renderer
from jellysplat.kernels.gl.context import headless_context, release_context


@pytest.fixture
def context(unavailable):
    try:
        made = headless_context()
    except BackendError as error:
        unavailable(str(error))
    if made.version_code < 430:
        unavailable("no OpenGL 4.3")
    yield made
    release_context(made)


@pytest.fixture(params=["cpu", "gl", "hybrid"])
def renderer_of(request):
    """Makes renderers on each backend in turn."""
    context = None if request.param == "cpu" else request.getfixturevalue("context")
    made = []

    def make(splats):
        made.append(create_renderer(splats, request.param, context=context))
        return made[-1]

    make.backend = request.param
    yield make
    for renderer in made:
        renderer.close()
