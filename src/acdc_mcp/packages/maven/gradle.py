"""Gradle's choice of versions: a lock file's, or else the highest that anything asks for."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from acdc_mcp.packages.maven.gradle_scripts import Script, read_lock, read_script
from acdc_mcp.packages.maven.poms import Dependency, Exclusions, Poms
from acdc_mcp.packages.maven.repository import Artifact
from acdc_mcp.packages.maven.resolution import Resolution
from acdc_mcp.packages.survey import Survey, table, tables

INIT_SCRIPT = Path(__file__).with_name("sources.gradle")
_REPORT = "build/acdc-mcp.lockfile"
"""What the init script writes, in the form of a lock file."""
_MOST_ROUNDS = 20
_WORD, _END, _NUMBER = 0, 7, 8
_STAGES = {"dev": -1, "rc": 1, "snapshot": 2, "final": 3, "ga": 4, "release": 5, "sp": 6}
_API, _RUNTIME = "java-api", "java-runtime"

Versions = dict[tuple[str, str], str]


def resolve_gradle(survey: Survey, poms: Poms, project: Path) -> Resolution:
    script = read_script(survey, project)
    declared = {each.artifact[:2] for _, each in script.declared}
    report = project / _REPORT
    is_current = survey.exists(report) and all(each.stat().st_mtime <= report.stat().st_mtime for each in script.files)
    if (lock := survey.text(report if is_current else project / "gradle.lockfile")) is not None:
        return Resolution({each: each[:2] in declared for each in read_lock(lock)}, has_all_sources=is_current)
    graph = _Graph(survey, poms, script)
    found = Resolution(missing=graph.missing)
    # Gradle settles each classpath apart, so code may compile against another version than it runs with.
    for usage, with_tests in product((_API, _RUNTIME), (False, True)):
        roots = script.on_classpath(is_runtime=usage == _RUNTIME, with_tests=with_tests)
        found.artifacts |= {each: each[:2] in declared for each in graph.settle(roots, usage)}
    return found


def gradle_order(version: str) -> list[tuple[int, int, str]]:
    """Unlike Maven, Gradle puts a version with any word after its numbers before the plain one: 2.9.0.pr4, 2.9.0."""
    order = []
    for part in re.findall(r"[0-9]{1,30}|[^0-9._+-]+", version):
        if part.isdecimal():
            order.append((_NUMBER, int(part), ""))
        else:
            order.append((_STAGES.get(part.lower(), _WORD), 0, part))
    return [*order, (_END, 0, "")]


class _Graph:
    def __init__(self, survey: Survey, poms: Poms, script: Script) -> None:
        self.missing = set(script.unread)
        self._survey, self._poms, self._exclusions = survey, poms, script.exclusions
        self._needs: dict[tuple[Artifact, str], list[Dependency]] = {}
        self._enforced: dict[tuple[str, str], Dependency] = {}
        for bom in (poms.of(each, script.properties) for each in script.enforced):
            self._enforced |= {key[:2]: each for key, each in bom.managed.items()}
            self.missing |= bom.missing
        versioned = {each.artifact[:2] for _, each in script.declared if each.artifact.version}
        managed = {key: each.artifact.version for key, each in self._enforced.items() if key not in versioned}
        self._forced = managed | {each[:2]: poms.repository.settle(each).version for each in script.forced}

    def settle(self, roots: list[Dependency], usage: str) -> list[Artifact]:
        """A higher version may ask for other things than a lower one, so the walk repeats until it is stable."""
        versions: Versions = {}
        for _ in range(_MOST_ROUNDS):
            reached, asked = self._walk(roots, usage, versions | self._forced)
            if asked == versions:
                break
            versions = asked
        self.missing.update(*(self._poms.of(each).missing for each in reached))
        return [each for each, is_platform in reached.items() if not is_platform]

    def _walk(self, roots: list[Dependency], usage: str, versions: Versions) -> tuple[dict[Artifact, bool], Versions]:
        """What is reached at these versions and whether each is a platform, and the highest version asked of each."""
        reached: dict[Artifact, bool] = {}
        asked: Versions = {}
        excluded_below: dict[Artifact, Exclusions] = {}
        waiting = deque((each, self._exclusions) for each in roots)
        while waiting:
            dependency, exclusions = waiting.popleft()
            if dependency.is_among(exclusions):
                continue
            artifact = self._poms.repository.settle(dependency.artifact)
            key = artifact[:2]
            if artifact.is_settled:
                asked[key] = max(asked.get(key, artifact.version), artifact.version, key=gradle_order)
            if dependency.scope == "constraint":
                continue
            artifact = artifact._replace(version=versions.get(key, artifact.version))
            # Gradle leaves an artifact out only if every way to it does.
            exclusions |= dependency.exclusions | self._enforced.get(key, dependency).exclusions
            if artifact in excluded_below and excluded_below[artifact] <= exclusions:
                continue
            excluded_below[artifact] = exclusions = exclusions & excluded_below.get(artifact, exclusions)
            reached[artifact] = dependency.scope == "import"
            if (artifact, usage) not in self._needs:
                self._needs[artifact, usage] = self._needs_of(artifact, usage, is_platform=reached[artifact])
            waiting += [(each, exclusions) for each in self._needs[artifact, usage]]
        return reached, asked

    def _needs_of(self, artifact: Artifact, usage: str, *, is_platform: bool) -> list[Dependency]:
        """Gradle prefers its own metadata to a POM. Only that names the platform which keeps a family in step."""
        pom, file = self._poms.of(artifact), self._poms.repository.file(artifact, ".module")
        if is_platform:
            return [Dependency(each.artifact, "constraint") for each in pom.managed.values()]
        for variant in tables(table(file and self._survey.json(file, is_watched=False)).get("variants")):
            attributes = {name.removeprefix("org.gradle."): each for name, each in table(variant, "attributes").items()}
            kind = (
                attributes.get("category"),
                attributes.get("usage"),
                attributes.get("jvm.environment", "standard-jvm"),
            )
            if kind == ("library", usage, "standard-jvm") and "available-at" not in variant:
                return list(_needs_in(variant))
        return [each for each in pom.passed_on if usage == _RUNTIME or each.scope != "runtime"]


def _needs_in(variant: dict[str, Any]) -> Iterator[Dependency]:
    for section, scope in (("dependencies", ""), ("dependencyConstraints", "constraint")):
        for entry in tables(variant.get(section)):
            version = table(entry, "version").get("requires") or table(entry, "version").get("prefers", "")
            needed = Artifact(str(entry.get("group")), str(entry.get("module")), str(version))
            excluded = ((str(each.get("group")), str(each.get("module"))) for each in tables(entry.get("excludes")))
            is_platform = table(entry, "attributes").get("org.gradle.category") == "platform"
            yield Dependency(needed, scope or ("import" if is_platform else ""), exclusions=frozenset(excluded))
