"""The packages of .NET. They ship no source, so only the projects' own files are read."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.installed import Declared, Locked, LockFile
from acdc_mcp.packages.survey import Survey, table

_ENDINGS = (".csproj", ".fsproj", ".vbproj")


def _texts(files: Survey, project: Path, *endings: str) -> Iterator[tuple[Path, str]]:
    for name in (each for each in files.names_in(project) if each.endswith(endings)):
        yield project / name, re.sub(r"(?s)<!--.*?-->", "", files.text(project / name) or "")


def _provides(files: Survey, project: Path) -> list[str]:
    named = ((file, re.search(r"<PackageId>([\w.-]+)<", text)) for file, text in _texts(files, project, *_ENDINGS))
    return [found[1] if found else file.stem for file, found in named]


def _entries(text: str, tag: str) -> Iterator[tuple[str, str]]:
    for attributes, inner in re.findall(rf"<(?:{tag})\s([^>]*)>(?:\s*<Version>([^<]*))?", text):
        values = {key.lower(): value for key, value in re.findall(r'(\w+)="([^"]*)"', attributes)}
        if name := values.get("include") or values.get("id"):
            yield name, values.get("version", inner)


def _requires(files: Survey, project: Path) -> Iterator[Declared]:
    """A plain version is a lower bound, but NuGet takes the lowest one that fits."""
    central = (files.text(each / "Directory.Packages.props") for each in (project, *project.parents))
    managed = dict(_entries(next(filter(None, central), ""), "PackageVersion"))
    for file, text in _texts(files, project, *_ENDINGS, "packages.config"):
        for name, version in _entries(text, "PackageReference|package"):
            wanted = version or managed.get(name, "")
            yield Declared(name, wanted, file, wanted if re.fullmatch(r"\d[\w.-]*", wanted) else "", is_passed_on=True)


def _read_lock(text: str) -> Iterator[Locked]:
    for packages in table(json.loads(text), "dependencies").values():
        for name in table(packages):
            if version := table(packages, name).get("resolved"):
                yield Locked(name, str(version))


NUGET = Ecosystem(
    "nuget",
    (*(f"*{each}" for each in _ENDINGS), "packages.config"),
    "cs fs vb",
    why_unread="NuGet packages ship no source",
    install_folder=r"/\.nuget/packages/",
    provides=_provides,
    requires=_requires,
    locks={"packages.lock.json": LockFile(_read_lock, "dotnet restore")},
    import_pattern=r"(?m)^(?:global )?(?:using|open|Imports) +(?:static +)?(?:%s)\b",
)
