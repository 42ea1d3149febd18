"""Imports point one way, and each outside dependency stays where `docs/architecture.md` puts it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src/acdc_mcp"
LAYERS = ["__main__", "cli", "terminal", "server", "tools", "replies", "analysis", "navigation", "library", "zoekt"]
LAYERS += ["history", "packages", "sync", "search", "workers", "sources", "syntax", "index", "system"]


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = {
    ".".join(file.relative_to(SOURCE.parent).with_suffix("").parts): set(imported_by(file))
    for file in SOURCE.rglob("*.py")
}


def users_of(package):
    """The top folders and modules that import it."""
    return {
        module.split(".")[1]
        for module, names in IMPORTS.items()
        if any(f"{name}.".startswith(f"{package}.") for name in names)
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_is_imported_only_from_above(layer):
    assert users_of(f"acdc_mcp.{layer}") <= {*LAYERS[: LAYERS.index(layer) + 1], "facts", "languages", "semantics"}


def test_sync_and_search_meet_only_on_disk():
    assert "sync" not in users_of("acdc_mcp.search")


def test_the_fronts_do_not_know_each_other():
    assert users_of("acdc_mcp.server") <= {"cli", "server"}


def test_no_modules_import_each_other_in_a_ring():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(IMPORTS)


@pytest.mark.parametrize(
    ("package", "users"),
    [
        ("mcp", {"server"}),
        ("whoosh", {"index", "search"}),
        ("tree_sitter", {"facts", "languages", "syntax"}),
        ("subprocess", {"history", "packages", "server", "sources", "sync", "system", "workers"}),
        ("fcntl", {"system"}),
        ("resource", {"system"}),
    ],
)
def test_who_knows_a_dependency(package, users):
    assert users_of(package) <= users
