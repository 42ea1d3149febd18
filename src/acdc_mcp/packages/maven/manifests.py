"""What a Maven or Gradle project provides and asks for, as far as the files of its own repository tell."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from acdc_mcp.packages.installed import Declared, Locked
from acdc_mcp.packages.maven.gradle_scripts import SCRIPTS, read_lock, read_script, top_of
from acdc_mcp.packages.maven.poms import Poms
from acdc_mcp.packages.maven.repository import Artifact, LocalRepository
from acdc_mcp.packages.survey import MetadataError, Survey

_PASSED_ON = ("api", "implementation", "runtimeOnly")


class _NoRepository(LocalRepository):
    """The answer must not depend on what this machine happens to have downloaded."""

    def file(self, artifact: Artifact, ending: str) -> None:
        return None


def _poms(files: Survey) -> Poms:
    if "poms" not in files.parsed:
        files.parsed["poms"] = Poms(files, _NoRepository(files))
        for file in filter(files.exists, (each / "pom.xml" for each in files.projects)):
            with suppress(MetadataError):  # it is reported when its own project is read
                files.parsed["poms"].add_own(file)
    poms: Poms = files.parsed["poms"]
    return poms


def provides(files: Survey, project: Path) -> list[str]:
    if files.exists(project / "pom.xml"):
        return ["/".join(_poms(files).at(project / "pom.xml", {}).artifact[:2])]
    top, name = top_of(files, project), project.name
    if project == top:
        settings = "".join(files.text(top / each) or "" for each in ("settings.gradle", "settings.gradle.kts"))
        name = "".join(re.findall(r"""rootProject\.name *= *["']([\w.-]+)""", settings)[:1])
    properties = read_script(files, project).properties
    group = properties.get("group") or properties.get("GROUP")
    return [f"{group}/{name}"] if group and name else []


def requires(files: Survey, project: Path) -> Iterator[Declared]:
    if files.exists(file := project / "pom.xml"):
        pom = _poms(files).at(file, {})
        artifacts = [(each.artifact, each in pom.passed_on) for each in pom.dependencies]
    else:
        file, script = next(filter(files.exists, (project / name for name in SCRIPTS))), read_script(files, project)
        artifacts = [(it.artifact, use in _PASSED_ON) for use, it in script.declared if it.scope != "constraint"]
    is_locked = files.exists(project / "gradle.lockfile")
    for each, is_passed_on in artifacts:
        version = each.version if each.is_settled and not is_locked else ""
        yield Declared(f"{each.group}/{each.name}", each.version, file, version, is_passed_on=is_passed_on)


def locked(text: str) -> list[Locked]:
    return [Locked(f"{each.group}/{each.name}", each.version) for each in read_lock(text)]
