"""What a version of a package itself requires, each in its ecosystem's own words, such as `MarkupSafe>=2.1.1`."""

import os
import re

from acdc_mcp.names import Name
from acdc_mcp.packages.golang.go_mod import parse_mod_file
from acdc_mcp.packages.installed import Package
from acdc_mcp.packages.maven.poms import Poms
from acdc_mcp.packages.maven.repository import Artifact, LocalRepository
from acdc_mcp.packages.pypi.locks import normalized
from acdc_mcp.packages.survey import MetadataError, Survey, table


def requirements_in(package: Package) -> list[str] | None:
    """From the manifest that was installed with it. None where it has none that can be read."""
    try:
        return _read(Survey([], (), {}), package)
    except (OSError, ValueError, MetadataError, RecursionError):
        return None


def requirements_by_pom(name: Name) -> list[str] | None:
    """A sources jar holds no manifest, but its POM stays in the local repository."""
    files = Survey([], (), os.environ)
    _, group, artifact = name.base.split("/")
    pom = Poms(files, LocalRepository(files)).of(Artifact(group, artifact, name.version))
    return None if pom.missing else [str(each.artifact) for each in pom.passed_on]


def _read(files: Survey, package: Package) -> list[str] | None:
    folder, ecosystem = package.location, package.name.base.partition("/")[0]
    if ecosystem == "pkg:pypi":
        for info in folder.glob(f"*-{package.name.version}.dist-info"):
            if normalized(info.stem.rpartition("-")[0]) == package.name.short:
                headers = (files.text(info / "METADATA") or "").partition("\n\n")[0]
                fields = re.findall(r"(?m)^Requires-(Dist|Python): *(.+)", headers)
                return [value if field == "Dist" else f"python{value}" for field, value in fields]
    elif ecosystem == "pkg:npm" and (manifest := files.json(folder / "package.json")):
        sections = [table(manifest, each) for each in ("engines", "dependencies", "peerDependencies")]
        return [f"{name} {wanted}" for section in sections for name, wanted in section.items()]
    elif ecosystem == "pkg:golang" and (text := files.text(folder / "go.mod")):
        mod = parse_mod_file(text)
        return [f"go {mod.go}", *(f"{each.path} {each.version}" for each in mod.requires)]
    elif ecosystem == "pkg:cargo" and (manifest := files.toml(folder / "Cargo.toml")):
        needs = table(manifest, "dependencies")
        return [f"{name} {each.get('version', '') if isinstance(each, dict) else each}" for name, each in needs.items()]
    return None
