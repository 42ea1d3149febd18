"""The indexes that a Python project's settings name, for each of its tools."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from acdc_mcp.packages.installed import NO_REGISTRY, PUBLIC
from acdc_mcp.packages.pypi.locks import normalized
from acdc_mcp.packages.registries import Claim, Setup
from acdc_mcp.packages.survey import Survey, reached, table, tables, texts

_FILES = ["*requirements*.txt", "*requirements*.in", "requirements/*", "constraints*.txt", "pip.conf", "*/pip.conf"]
_FILES += ["pip.ini", "*/pip.ini", "setup.cfg", "tox.ini", "environment.y*ml", "pixi.toml"]
_OPTION = re.compile(
    r"""(?m)^[ \t]*(?:- +)?(?:-i|(-f|(?:--)?find[-_]links|(?:--)?extra-index-urls?)|(?:--)?index[-_]url)"""
    r"""[\s=\\\["']*([^\s"']+)"""
)
"""Its first group is set if the place is looked in beside the default index."""
_LATE = ("supplemental", "secondary", "explicit")
"""The priorities of Poetry's sources that leave its default index in use."""
_INCLUSION = re.compile(r"(?m)^[ \t]*(?:-[rc]|--requirement|--constraint)[ =]*(\S+)")


def project_claims(files: Survey, project: Path, name: str) -> Iterator[Claim]:
    tool = table(files.toml(manifest := project / "pyproject.toml"), "tool")
    of_pdm = re.findall(r"""url *= *["'](.+?)["']""", files.text(project / "pdm.toml") or "")
    for file, setup in (
        (manifest, uv_setup([table(tool, "uv")])),
        (project / "uv.toml", uv_setup([files.toml(project / "uv.toml")])),
        (manifest, _sources_setup(table(tool, "poetry"), replaces=lambda each: each.get("priority") not in _LATE)),
        (manifest, _sources_setup(table(tool, "pdm"), replaces=lambda each: each.get("name") == "pypi")),
        (project / "pdm.toml", Setup(extras=of_pdm)),
        (project / "Pipfile", _sources_setup(files.toml(project / "Pipfile"), replaces=lambda each: True)),
        *_pip_setups(files, project),
    ):
        if setup.default != PUBLIC or setup.extras:
            yield from (Claim(each, file, is_locked=False) for each in (setup.default, *setup.extras))
    yield from (Claim(each, manifest) for each in _tied_indexes(tool, name))


def remote(links: Iterable[str]) -> list[str]:
    """A folder of wheels is no registry: the index beside it is asked for every name all the same."""
    return [each for each in links if "://" in each and not each.startswith("file:")]


def uv_setup(files: Sequence[dict[str, Any]]) -> Setup:
    """Takes uv's settings, those that win first. An explicit index serves only the packages that are tied to it."""
    defaults, extras, explicit = list[object](), list[object](), list[object]()
    for settings in files:
        for index in tables(settings.get("index")):
            if index.get("default"):
                defaults.append(index.get("url"))
            else:
                (explicit if index.get("explicit") else extras).append(index.get("url"))
        for section in (table(settings, "pip"), settings):
            defaults.append(section.get("index-url"))
            extras += [*texts(section.get("extra-index-url")), *remote(texts(section.get("find-links")))]
    return Setup([*texts(defaults), PUBLIC][0], texts(extras), texts(defaults + explicit))


def _sources_setup(owner: dict[str, Any], replaces: Callable[[dict[str, Any]], bool]) -> Setup:
    """Poetry, PDM and Pipenv each have a list of sources, of which some take the place of the default index."""
    sources = sorted(tables(owner.get("source")), key=replaces, reverse=True)
    urls = [str(each.get("url", PUBLIC)) for each in sources if each.get("priority") != "explicit"]
    return Setup(urls[0], urls[1:]) if urls and replaces(sources[0]) else Setup(PUBLIC, urls)


def _pip_setups(files: Survey, project: Path) -> Iterator[tuple[Path, Setup]]:
    """An extra index in one file stands beside the index that another file of the project names."""
    listed = [file for pattern in _FILES for file in project.glob(pattern) if file.is_file()]
    options = []
    for file in listed:
        text = files.text(file) or ""
        included = (reached(file.parent, way) for way in _INCLUSION.findall(text))
        listed += [each for each in included if each not in listed and any(map(each.is_relative_to, files.roots))]
        options += [
            (file, kind, url) for kind, url in _OPTION.findall(text) if "index" in kind or not kind or remote([url])
        ]
        options += [(file, "", NO_REGISTRY) for _ in re.findall(r"(?m)^--no-index\b", text)]
    default = next((url for _, is_extra, url in options if not is_extra), PUBLIC)
    for file, is_extra, url in options:
        yield file, Setup(default, [url]) if is_extra else Setup(url)


def _tied_indexes(tool: dict[str, Any], name: str) -> Iterator[str]:
    """uv and Poetry can tie one package to an index."""
    poetry = table(tool, "poetry")
    groups = [poetry, *(table(poetry, "group", each) for each in table(poetry, "group"))]
    ties = [(table(tool, "uv", "sources"), "index", table(tool, "uv"))]
    ties += [(table(group, "dependencies"), "source", poetry) for group in groups]
    for entries, key, owner in ties:
        entry = next((value for each, value in entries.items() if normalized(each) == name), None)
        wanted = [tie.get(key) for tie in tables(entry) or tables([entry])]
        yield from (str(each.get("url", PUBLIC)) for each in tables(owner.get(key)) if each.get("name", "") in wanted)
