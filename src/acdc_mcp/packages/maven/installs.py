"""Resolves each Maven and Gradle project, and adds the sources jars of its dependencies to the survey."""

import re
import shlex
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from acdc_mcp.packages.installed import Layout, Package
from acdc_mcp.packages.maven.gradle import INIT_SCRIPT, resolve_gradle
from acdc_mcp.packages.maven.gradle_scripts import SCRIPTS, top_of
from acdc_mcp.packages.maven.jdks import jdks
from acdc_mcp.packages.maven.nearest import options_of, resolve_maven
from acdc_mcp.packages.maven.poms import Poms
from acdc_mcp.packages.maven.repository import Artifact, LocalRepository
from acdc_mcp.packages.maven.resolution import Resolution
from acdc_mcp.packages.survey import Survey, package_name, real


@dataclass
class Build:
    top: Path
    command: str
    """What downloads all that it needs."""
    repository: LocalRepository
    is_gradle: bool = False
    modules: dict[Path, Resolution] = field(default_factory=dict)


def read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    for build in resolve_builds(survey, projects):
        with survey.reading(build.top, build.command):
            _add_build(survey, build)


def resolve_builds(survey: Survey, projects: Sequence[Path]) -> list[Build]:
    # What lies there is a test's sample, a copy, or code of the build itself.
    apart = {project / folder for project in projects for folder in ("src", "target", "buildSrc")}
    projects = [project for project in projects if apart.isdisjoint(project.parents) and project.name != "buildSrc"]
    by_maven = [project for project in projects if survey.exists(project / "pom.xml")]
    builds: dict[tuple[Path, str], Build] = {}

    java = next((version for _, version in jdks(survey)), "17")

    @cache
    def poms_under(options: str, top: Path | None = None) -> Poms:
        poms = Poms(survey, LocalRepository(survey, options, top), java)
        for project in by_maven:
            with survey.reading(project / "pom.xml"):
                poms.add_own(project / "pom.xml")
        return poms

    for project in by_maven:
        with survey.reading(project / "pom.xml"):
            top = next(each for each in by_maven if project.is_relative_to(each))
            poms = poms_under(options := options_of(survey, project), top)
            # Maven finds a module that was never installed only if the same command compiles it.
            phase = " test-compile" if any(top in each.parents for each in by_maven) else ""
            command = f"{_program(top, 'mvnw', 'mvn')}{phase} dependency:sources"
            build = builds.setdefault((top, command), Build(top, command, poms.repository))
            build.modules[project] = resolve_maven(poms, project, options)
    for project in projects:
        script, top = next(filter(survey.exists, (project / name for name in SCRIPTS)), None), top_of(survey, project)
        # Where a project has both kinds of build, Gradle's counts only once it has run.
        if script and (project not in by_maven or survey.exists(top / ".gradle")):
            with survey.reading(script):
                command = f"{_program(top, 'gradlew', 'gradle')} -I {shlex.quote(str(INIT_SCRIPT))} acdcSources"
                build = builds.setdefault(
                    (top, command), Build(top, command, poms_under("").repository, is_gradle=True)
                )
                build.modules[project] = resolve_gradle(survey, poms_under(""), project)
    return list(builds.values())


def _add_build(survey: Survey, build: Build) -> None:
    without_sources: set[Artifact] = set()
    for project, resolution in build.modules.items():
        without_sources |= _add(survey, build.repository, project, resolution)
    # A Gradle module also gets what the modules that it depends on pass on, which its script does not tell.
    if build.is_gradle:
        shared = {name: found for project in build.modules for name, found in survey.view(project).items()}
        for project in build.modules:
            survey.view(project).update(shared | survey.view(project))
    missing = {each for resolution in build.modules.values() for each in resolution.missing}
    survey.lacks_locked(build.top, (str(each) for each in missing if each.is_settled), build.command)
    with_code = {each for each in without_sources - missing if _may_have_code(build.repository, each)}
    asked = {each for module in build.modules.values() if module.has_all_sources for each in module.artifacts}
    unpublished = {each for each in with_code if each in asked or _was_asked_for(survey, build.repository, each)}
    run, add = f"Run `{build.command}` there", "To search one, add its repository to --git-repos-urls"
    for kind, artifacts, cure in (
        ("No version could be settled", {each for each in missing if not each.is_settled}, run),
        ("No sources jar has been downloaded", with_code - unpublished, run),
        ("The registry has no sources jar", unpublished, add),
    ):
        if artifacts:
            problem = f"{kind} for {len(artifacts)} of the dependencies of {build.top}"
            survey.lacks(kind, build.top, problem, cure, map(str, artifacts))


def _add(survey: Survey, repository: LocalRepository, project: Path, resolution: Resolution) -> set[Artifact]:
    """Returns the dependencies that have no sources jar."""
    view, without_sources = survey.view(project), set()
    view |= {f"{each.group}/{each.name}": [folder] for each, folder in resolution.modules.items()}
    for artifact, is_direct in resolution.artifacts.items():
        if jar := repository.file(artifact, "-sources.jar"):
            name = package_name("maven", f"{artifact.group}/{artifact.name}", artifact.version)
            package = survey.add(Package(name, real(jar), Layout.ZIP))
            view.setdefault(f"{artifact.group}/{artifact.name}", [package])
            survey.view(package.location, view)
            if is_direct:
                survey.direct.add(package)
        elif artifact.is_settled:
            without_sources.add(artifact)
    return without_sources


def _may_have_code(repository: LocalRepository, artifact: Artifact) -> bool:
    """A starter, a BOM or a jar of web files has no classes, so nothing is missed without its sources."""
    if jar := repository.file(artifact, ".jar"):
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
            return any(name.endswith(".class") and "module-info" not in name for name in archive.namelist())
    pom = repository.file(artifact, ".pom")
    return not (pom and b"<packaging>pom<" in pom.read_bytes())


def _was_asked_for(survey: Survey, repository: LocalRepository, artifact: Artifact) -> bool:
    """Maven leaves a file for a download that it tried. Its error is empty where the registry has no such file."""
    file = repository.maven_folder(artifact) / f"{artifact.name}-{artifact.version}-sources.jar.lastUpdated"
    return bool(re.search(r"(?m)\.error=$", survey.text(file) or ""))


def _program(top: Path, wrapper: str, program: str) -> str:
    return f"./{wrapper}" if (top / wrapper).is_file() else program
