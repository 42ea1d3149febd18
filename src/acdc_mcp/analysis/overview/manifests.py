"""What a project's manifests name: its package, its entry points and its test command."""

import json
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from acdc_mcp.semantics.project import File, Project

_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.py|tox\.ini|package\.json|deno\.json|go\.mod|Cargo\.toml|pom\.xml|Gemfile"
    r"|build\.gradle(?:\.kts)?|composer\.json|mix\.exs|Package\.swift|CMakeLists\.txt|meson\.build|Makefile|justfile"
    r"|[^/]+\.(?:gemspec|csproj|sln))$"
)
_NAMES = {"go.mod": rb"^module (\S+)", "pom.xml": rb"\A(?:.*?</parent>)?.*?<artifactId>([^<]+)"}
_RUN_BY_NAME = ("/__main__.py", "/manage.py", "/config.ru", "/Program.cs")
_MOST_READ = 200


@dataclass
class BuildFile:
    path: str
    name: str = ""
    entry_points: list[str] = field(default_factory=list)
    test: str = ""
    """The test command, or the runner that it configures."""


def is_manifest(path: str) -> bool:
    return _MANIFEST.search(path) is not None


def read_manifest(file: File) -> BuildFile:
    """One that does not parse is only named."""
    found = BuildFile(file.path)
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        if file.name.endswith(".json"):
            _read_json(found, json.loads(file.text))
        elif file.name.endswith(".toml"):
            _read_toml(found, tomllib.loads(file.text.decode()))
    if file.name in _NAMES and (name := re.search(_NAMES[file.name], file.text, re.MULTILINE | re.DOTALL)):
        found.name = name[1].decode()
    if file.name in ("Makefile", "justfile") and (target := re.search(rb"(?m)^(tests?|check) *:(?!=)", file.text)):
        found.test = f"{'make' if file.name == 'Makefile' else 'just'} {target[1].decode()}"
    if file.name == "tox.ini":
        found.test = "tox"
    return found


def _read_json(found: BuildFile, content: dict[str, Any]) -> None:
    programs = content.get("bin", {})
    found.name, found.test = str(content.get("name", "")), str(content.get("scripts", {}).get("test", ""))
    found.entry_points = (
        [f"{it} = {programs[it]}" for it in programs] if isinstance(programs, dict) else [str(programs)]
    )
    found.entry_points += [f"{key} = {content[key]}" for key in ("main",) if key in content]
    found.entry_points += [f"start = {it}" for it in [content.get("scripts", {}).get("start")] if it]


def _read_toml(found: BuildFile, content: dict[str, Any]) -> None:
    tools = content.get("tool", {})
    project = content.get("project") or content.get("package") or tools.get("poetry", {})
    found.name = str(project.get("name", ""))
    found.entry_points = [f"{name} = {target}" for name, target in project.get("scripts", {}).items()]
    found.entry_points += [" = ".join(filter(None, [it.get("name"), it.get("path")])) for it in content.get("bin", [])]
    found.test = ", ".join(each for each in ("pytest", "tox") if each in tools)


def entry_files(project: Project, docs: dict[str, int]) -> list[str]:
    """Of these paths, in their order, the ones that start a program."""
    declaring = {each.doc for each in project.holding("main", declares=True)}
    candidates = [path for path, doc in docs.items() if doc in declaring or f"/{path}".endswith(_RUN_BY_NAME)]
    return [path for path in candidates[:_MOST_READ] if _starts_program(project.of_doc(docs[path]))]


def _starts_program(file: File) -> bool:
    pattern = file.traits.main_function
    return f"/{file.path}".endswith(_RUN_BY_NAME) or bool(pattern and re.search(pattern, file.text, re.MULTILINE))
