"""What a `package.json` is called, and what it asks for."""

import re
from collections.abc import Iterator
from pathlib import Path

from acdc_mcp.packages.installed import Declared
from acdc_mcp.packages.npm.locks import ELSEWHERE
from acdc_mcp.packages.survey import Survey, table

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


def provides(files: Survey, project: Path) -> list[str]:
    return [str(table(files.json(project / "package.json")).get("name", ""))]


def requires(files: Survey, project: Path) -> Iterator[Declared]:
    manifest = files.json(file := project / "package.json")
    for name, value in (each for section in _SECTIONS for each in table(manifest, section).items()):
        is_passed_on = name in table(manifest, "dependencies")
        wanted = str(value)
        if alias := re.fullmatch(r"npm:(@?[^@]+)@?(.*)", wanted):
            name, wanted = alias[1], alias[2]
        version = wanted if re.fullmatch(r"\d+\.\d+\.\d+(?:-[\w.-]+)?", wanted) else ""
        if ELSEWHERE.match(wanted):  # an address may hold a login, so only its ref is kept
            wanted, version = "", wanted.partition("#")[2].removeprefix("semver:")
        yield Declared(name, wanted, file, version, is_passed_on=is_passed_on)
