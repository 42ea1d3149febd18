"""Maven's choice of versions: the one nearest to the project wins, unless the project manages that artifact."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from acdc_mcp.packages.maven.poms import Exclusions, Key, Pom, Poms
from acdc_mcp.packages.maven.resolution import Resolution
from acdc_mcp.packages.survey import Survey


def options_of(survey: Survey, project: Path) -> str:
    """What the build adds to every command line of Maven's."""
    top = next((folder for folder in (project, *project.parents) if (folder / ".mvn").is_dir()), project)
    return re.sub(r"(?m)^#.*", "", survey.text(top / ".mvn/maven.config") or "")


def resolve_maven(poms: Poms, project: Path, options: str) -> Resolution:
    overrides = {name: value or "true" for name, value in re.findall(r"(?<!\S)-D\s*([^\s=]+)=?(\S*)", options)}
    return _walk(poms, poms.at(project / "pom.xml", overrides), overrides)


def _walk(poms: Poms, root: Pom, overrides: Mapping[str, str]) -> Resolution:
    found = Resolution(missing=set(root.missing))
    chosen: set[Key] = {(root.artifact.group, root.artifact.name, "jar", "")}
    nothing: Exclusions = frozenset()
    waiting = deque((each, nothing, True) for each in root.dependencies)
    while waiting:
        dependency, exclusions, is_direct = waiting.popleft()
        if dependency.key in chosen or dependency.is_among(exclusions) or dependency.scope == "system":
            continue
        chosen.add(dependency.key)
        rule = dependency if is_direct else root.managed.get(dependency.key, dependency)
        artifact = poms.repository.settle(dependency.at(rule.artifact.version or dependency.artifact.version).artifact)
        if pom := poms.of_module(artifact, overrides):
            found.modules[artifact] = poms.own[artifact[:2]].parent
        elif (pom := poms.of(artifact)).moved_to and pom.moved_to[:2] != artifact[:2]:
            waiting.appendleft((replace(dependency, artifact=pom.moved_to), exclusions, is_direct))
            continue
        elif dependency.type != "pom":
            found.artifacts[artifact] = is_direct or found.artifacts.get(artifact, False)
        found.missing |= pom.missing
        waiting += [(each, exclusions | dependency.exclusions | rule.exclusions, False) for each in pom.passed_on]
    return found
