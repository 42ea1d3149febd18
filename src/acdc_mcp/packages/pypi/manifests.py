"""What a Python project is called, and what it asks for, in the files of each of its tools."""

import ast
import fnmatch
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from acdc_mcp.packages.installed import Declared
from acdc_mcp.packages.pypi.environments import CONDA_FILES
from acdc_mcp.packages.pypi.locks import normalized
from acdc_mcp.packages.survey import Survey, table, texts
from acdc_mcp.packages.versions import is_allowed

_REQUIREMENT = re.compile(r"[ \t]*([A-Za-z0-9][\w.-]*)[ \t]*(?:\[[^]]*\])?[ \t]*($|[(<>=!~@;#\\][^;#\\]*)")
_FROM_GIT = re.compile(r"(?:-e +)?(git\+\S+)#egg=([\w.-]+)")
_SECTIONS = ("dependencies", "dev-dependencies", "pypi-dependencies", "packages", "dev-packages")
_MODULES = {
    "beautifulsoup4": "bs4",
    "djangorestframework": "rest_framework",
    "opencv-python": "cv2",
    "pillow": "PIL",
    "protobuf": "google.protobuf",
    "psycopg2-binary": "psycopg2",
    "pyjwt": "jwt",
    "pyyaml": "yaml",
    "scikit-learn": "sklearn",
    "attrs": "attr",
}
"""Widely used packages whose module does not follow from their name."""
_NOT_MODULES = {"tests", "test", "testing", "docs", "examples", "benchmarks", "scripts"}


def provides(files: Survey, project: Path) -> list[str]:
    manifest = files.toml(project / "pyproject.toml")
    name = table(manifest, "project").get("name") or table(manifest, "tool", "poetry").get("name")
    return [normalized(str(name or next(iter(_of_setuptools(files, project, "name")), ("", ""))[1]))]


def requires(files: Survey, project: Path) -> Iterator[Declared]:
    manifest = files.toml(file := project / "pyproject.toml")
    for text in texts(table(manifest, "project").get("dependencies")):
        yield from _parsed(file, text, is_needed=";" not in text, is_passed_on=True)
    for key in ("install_requires", "extras_require"):
        for source, text in _of_setuptools(files, project, key):
            yield from _parsed(source, text, is_passed_on=key == "install_requires")
    yield from _in_tables(files, project)
    groups = [table(manifest, "tool", "uv").get("dev-dependencies")]
    for keys in (("project", "optional-dependencies"), ("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        groups += table(manifest, *keys).values()
    yield from (each for group in groups for text in texts(group) for each in _parsed(file, text))
    for source in (project / name for name in CONDA_FILES):
        for text in re.findall(r"(?m)^ *- *(.+)", (files.text(source) or "").partition("dependencies:")[2]):
            yield from _parsed(source, text)
    yield from _in_requirements_files(files, project)


def _in_tables(files: Survey, project: Path) -> Iterator[Declared]:
    """Poetry, pixi and Pipenv write each requirement as a key."""
    tool = table(files.toml(file := project / "pyproject.toml"), "tool")
    poetry = table(tool, "poetry")
    owners = [(file, each) for each in (poetry, *table(poetry, "group").values(), table(tool, "pixi"))]
    owners += [(project / name, files.toml(project / name)) for name in ("Pipfile", "pixi.toml")]
    for (source, owner), section in product(owners, _SECTIONS):
        for name, entry in table(owner, section).items():
            wanted = entry if isinstance(entry, str) else str(table(entry).get("version", ""))
            version = str(table(entry).get("tag") or _pin(wanted))
            is_main = owner is poetry and section == "dependencies"
            if name != "python":
                yield Declared(normalized(name), wanted, source, version, is_passed_on=is_main)


def _in_requirements_files(files: Survey, project: Path) -> Iterator[Declared]:
    """pip-compile writes under each pin what asked for it, which is a file unless the pin is indirect."""
    main, folder = project / "requirements.txt", project / "requirements"
    listed = [project / name for name in fnmatch.filter(files.names_in(project), "*requirements*.txt")]
    listed += [folder / name for name in fnmatch.filter(files.names_in(folder), "*.txt")]
    for source in sorted(listed, key=lambda each: each != main):
        for block in re.split(r"\n(?=\S)", files.text(source) or ""):
            text, via = block.partition("\n")[0], block.partition("# via")[2]
            is_direct = not via or "-r " in via or "(" in via
            yield from _parsed(source, text, is_direct=is_direct, is_needed=source == main and ";" not in text)


def _parsed(file: Path, text: str, **flags: bool) -> Iterator[Declared]:
    if found := _REQUIREMENT.match(_FROM_GIT.sub(r"\2 @ \1", text.partition(" --hash")[0])):
        wanted = found[2].strip("() ") if found[2][:1] not in ";#\\" else ""
        version = _pin(wanted)
        if wanted.startswith("@"):  # an address may hold a login, so only its ref is kept
            wanted, version = "", "".join(re.findall(r"git\+\w+://[^/]*/[^@]*@(\S+)", wanted))
        yield Declared(normalized(found[1]), wanted, file, version, **flags)


def _pin(wanted: str) -> str:
    return found[1] if (found := re.fullmatch(r"(?:={2,3} *)?(\d[\w.!+]*)", wanted)) else ""


def _of_setuptools(files: Survey, project: Path, key: str) -> list[tuple[Path, str]]:
    """The strings that `setup.cfg` or `setup.py` gives for an argument. Of a script, only the literal ones."""
    found: list[tuple[Path, str]] = []
    if text := files.text(file := project / "setup.cfg"):
        import configparser

        settings = configparser.ConfigParser(interpolation=None, strict=False)
        with suppress(configparser.Error):
            settings.read_string(text)
        values = [settings.get(section, key, fallback="") for section in ("metadata", "options")]
        if settings.has_section(section := f"options.{key}"):
            values += settings[section].values()
        found += [(file, line) for value in values for line in value.split("\n") if line]
    nodes: list[ast.AST] = []
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        nodes += ast.walk(ast.parse(files.text(file := project / "setup.py") or ""))
    assigned = {ast.unparse(each.targets[0]): each.value for each in nodes if isinstance(each, ast.Assign)}
    calls = [each for each in nodes if isinstance(each, ast.Call) and ast.unparse(each.func).endswith("setup")]
    for value in (each.value for call in calls for each in call.keywords if each.arg == key):
        literal = assigned.get(ast.unparse(value), value)
        for part in literal.values if isinstance(literal, ast.Dict) else [literal]:
            items = part.elts if isinstance(part, ast.List | ast.Tuple) else [part]
            found += [(file, str(each.value)) for each in items if isinstance(each, ast.Constant)]
    return found


def allows(wanted: str, version: str) -> bool:
    """Poetry also writes ranges as npm does."""
    from packaging.specifiers import SpecifierSet

    try:
        return SpecifierSet(wanted).contains(version, prereleases=True)
    except ValueError:
        return is_allowed(wanted, version)


def modules(name: str, paths: Iterable[str]) -> set[str]:
    """Those at the top of its source, or else those that its name suggests."""
    tops = (re.fullmatch(r"(?:src/|lib/)?(\w+)/__init__\.py", each) for each in paths)
    found = {each[1] for each in tops if each} - _NOT_MODULES
    guesses = {
        name,
        name.removeprefix("python-"),
        name.removeprefix("django-").removesuffix("-py"),
        name.replace("-", "."),
    }
    return found or {each.replace("-", "_") for each in (*guesses, _MODULES.get(name, name))}
