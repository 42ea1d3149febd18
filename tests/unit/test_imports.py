"""Imports point one way, and each outside dependency stays where `docs/architecture.md` puts it."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import acdc_mcp
from acdc_mcp.facts.reading import modules_that_shape_facts
from acdc_mcp.languages import all_languages

SOURCE = Path(__file__).parents[2] / "src/acdc_mcp"
LAYERS = ["__main__", "cli", "terminal", "server", "tools", "replies", "analysis", "navigation", "frameworks"]
LAYERS += ["languages' rules", "semantics", "library", "zoekt", "history", "search", "packages", "sync", "workers"]
LAYERS += ["sources", "languages", "facts", "syntax", "index", "system"]
BELOW_SEMANTICS = {"outline", "outlines", "reader", "preparing", "preprocessor", "bodies", "schemas"}
"""The modules of `languages/` that need only a text, besides each `__init__.py`. The rest are its rules."""
MAY_NAME_LANGUAGES = ("languages/", "frameworks/", "packages/")


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def name_of(file):
    return ".".join(file.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")


FILES = {name_of(file): file for file in SOURCE.rglob("*.py")}
IMPORTS = {module: set(imported_by(file)) for module, file in FILES.items()}
"""Those inside functions count too."""


def layer_of(module):
    top, last = module.split(".")[1], module.rpartition(".")[2]
    is_rules = top == "languages" and FILES[module].name != "__init__.py" and last not in BELOW_SEMANTICS
    return "languages' rules" if is_rules else top


def users_of(package):
    """The top folders and modules that import it."""
    return {
        module.partition(".")[2].partition(".")[0]
        for module, names in IMPORTS.items()
        if any(f"{name}.".startswith(f"{package}.") for name in names)
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_is_imported_only_from_above(layer):
    its = {module for module in FILES if "." in module and layer_of(module) == layer}
    above = LAYERS[: LAYERS.index(layer) + 1]
    assert {module for module, names in IMPORTS.items() if names & its and layer_of(module) not in above} == set()


def outside(*folders):
    return [module for module, file in FILES.items() if not file.relative_to(SOURCE).as_posix().startswith(folders)]


def test_no_other_module_imports_one_language():
    for module in outside(*MAY_NAME_LANGUAGES):
        known = {name for name in IMPORTS[module] & FILES.keys() if name.startswith("acdc_mcp.languages.")}
        assert known <= {"acdc_mcp.languages.outlines"}, module


def compared_values(tree):
    """The constants on the right of a comparison or in a `case`, and the keys of a table that is used at once."""
    for node in ast.walk(tree):
        tested = []
        if isinstance(node, ast.Compare):
            tested = node.comparators
        elif isinstance(node, ast.MatchValue):
            tested = [node.value]
        elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.value, ast.Dict):
            tested = node.value.keys
        for each in tested:
            yield from (it.value for it in getattr(each, "elts", [each]) if isinstance(it, ast.Constant))


def test_no_other_module_tests_the_name_of_a_language():
    names = {*all_languages(), "ecmascript"}
    for module in outside(*MAY_NAME_LANGUAGES):
        assert names.isdisjoint(compared_values(ast.parse(FILES[module].read_bytes()))), module


def test_the_key_of_cached_facts_covers_all_that_a_reader_imports():
    reached = ["acdc_mcp.facts.reading", *(module for module in FILES if module.endswith(".reader"))]
    reached = [module for module in reached if layer_of(module) in ("facts", "languages")]
    for module in reached:
        reached += IMPORTS[module] & FILES.keys() - set(reached)
    installed = Path(acdc_mcp.__file__).parent
    in_key = {each.relative_to(installed) for each in modules_that_shape_facts()}
    assert {FILES[module].relative_to(SOURCE) for module in reached} <= in_key


def test_a_search_and_an_outline_load_no_reader_and_no_rules():
    program = """if True:
        import sys, acdc_mcp.tools.search_code, acdc_mcp.languages.outlines as outlines
        assert outlines.outline("a.ts", b"class A {}").definitions
        print([each for each in sys.modules if each.startswith("acdc_mcp.l") and each.endswith((".reader", ".rules"))])
    """
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_sync_and_search_meet_only_on_disk():
    assert "search" not in users_of("acdc_mcp.sync")


def test_only_the_table_of_ecosystems_imports_one():
    """A language may also read the manifests of its own."""
    for folder in (each.parent.name for each in SOURCE.glob("packages/*/__init__.py")):
        its = f"acdc_mcp.packages.{folder}."
        users = {module for module, names in IMPORTS.items() if any(f"{name}.".startswith(its) for name in names)}
        outside = {each for each in users if not f"{each}.".startswith((its, "acdc_mcp.languages."))}
        assert outside == {"acdc_mcp.packages.projects"}


def test_the_fronts_do_not_know_each_other():
    assert users_of("acdc_mcp.server") <= {"cli", "server"}


def test_no_modules_import_each_other_in_a_ring():
    assert set(TopologicalSorter({each: IMPORTS[each] - {each} for each in IMPORTS}).static_order()) >= set(IMPORTS)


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
