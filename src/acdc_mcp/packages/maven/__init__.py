"""The dependencies of Maven and Gradle builds, worked out from their files and caches without running the build.

`poms` reads what one artifact requires. `nearest` and `gradle` each choose versions by their own tool's rules, and
`installs` adds the sources jar of each choice. The one resolver on PyPI, jgo, reads neither Gradle's cache nor a
build's own modules, and raises where a file is missing, which here must become a note.
"""

import pkgutil
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from acdc_mcp.packages.ecosystem import Ecosystem
from acdc_mcp.packages.installed import LockFile, Package
from acdc_mcp.packages.maven.jdks import add_java
from acdc_mcp.packages.maven.repository import Artifact, LocalRepository, is_within, version_order
from acdc_mcp.packages.survey import Survey


def _read_projects(survey: Survey, projects: Sequence[Path]) -> None:
    if projects:
        from acdc_mcp.packages.maven.installs import read_projects

        read_projects(survey, projects)


def _requirements(files: Survey, package: Package) -> list[str] | None:
    """A sources jar holds no manifest, but its POM stays in the local repository."""
    from acdc_mcp.packages.maven.poms import Poms

    pom = Poms(files, LocalRepository(files)).of(Artifact.of(package.name))
    return None if pom.missing else [str(each.artifact) for each in pom.passed_on]


def _later(name: str) -> Callable[..., Any]:
    """A function of `manifests`, which is imported only for a project that has a build."""
    return lambda *arguments: pkgutil.resolve_name(f"{__name__}.manifests:{name}")(*arguments)


def _packages(name: str, paths: Iterable[str]) -> set[str]:
    """Without its source, they are taken to start with its group."""
    folders = (re.fullmatch(r"src/main/(?:java|kotlin)/(.+)/[^/]+", each) for each in paths)
    return {each[1].replace("/", ".") for each in folders if each} or {name.partition("/")[0]}


def _import_words(name: str, paths: Iterable[str]) -> set[str]:
    sources = [each for each in paths if each.endswith((".java", ".kt")) and not each.startswith("META-INF")]
    folders = {each.rpartition("/")[0] for each in sources if "/" in each}
    shared = posixpath.commonpath(folders).split("/") if folders else []
    return {shared[-1]} if shared[1:] else {each.rpartition("/")[2] for each in folders}


MAVEN = Ecosystem(
    "maven",
    ("pom.xml", "build.gradle", "build.gradle.kts"),
    "java kt scala groovy",
    _read_projects,
    add_standard_library=add_java,
    requirements=_requirements,
    provides=_later("provides"),
    requires=_later("requires"),
    locks={"gradle.lockfile": LockFile(_later("locked"), "gradle dependencies")},
    allows=lambda wanted, version: is_within(version, wanted) or not wanted.endswith(("]", ")", "+")),
    modules=_packages,
    import_pattern=r"(?m)^import +(?:static +)?(?:%s)\.",
    managers=(f"{__name__}.downloads:Maven",),
    version_order=version_order,
    language="java",
    import_words=_import_words,
    install_folder=r"/(?:\.m2/repository|\.gradle/caches)/|/(?=[^/]+\.jar!?/)",
    folder_name=lambda name: name.partition("/")[2],
)
