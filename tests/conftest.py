import os
from pathlib import Path

import pytest

# OpenBLAS's spinning threads would compete with the kernels' own.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Other people's captures and files, which lie beside the checkout or nowhere."""
    if not SHARED.is_dir():
        pytest.skip("no ../shared folder")
    return SHARED


@pytest.fixture(scope="session")
def unavailable():
    """Call it when GL, Xvfb or a tool is missing: it skips, but in CI it fails."""
    return pytest.fail if os.environ.get("CI") else pytest.skip
