"""Imports go one way."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MAY_IMPORT = {
    "app": {"ui", "scene", "physics", "kernels", "splats"},
    "ui": {"scene", "physics", "kernels", "splats"},
    "scene": {"physics", "kernels", "splats"},
    "physics": {"splats"},
    "kernels": {"splats"},
    "splats": set(),
}
HOMES = {"imgui": {"ui"}, "moderngl": {"app", "ui", "kernels"}, "moderngl_window": {"app", "ui"}}


def imports_of(folder):
    """(file, dotted name) for each import, those inside functions included."""
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(["jellysplat", *path.relative_to(ROOT).parent.parts])
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, f"{module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_what_lies_below_it(folder):
    found = list(imports_of(folder))
    assert found
    for path, name in found:
        top, *inner = name.split(".")
        assert top not in MAY_IMPORT, f"{path} imports {name} from outside the namespace"
        assert folder in HOMES.get(top, {folder}), f"{path} imports {name}"
        if top == "jellysplat":
            assert inner[0] in {folder, *MAY_IMPORT[folder]}, f"{path} imports {name}"
