"""Where Maven and Gradle keep the files that they have downloaded."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from acdc_mcp.names import Name
from acdc_mcp.packages.survey import Survey, real

_PART = re.compile(r"\w[\w.+-]*", re.ASCII)
_RELEASE = 6
_STAGES = {"dev": 0, "alpha": 1, "a": 1, "beta": 2, "b": 2, "milestone": 3, "m": 3, "rc": 4, "cr": 4, "snapshot": 5}
_STAGES |= dict.fromkeys(["", "ga", "final", "release"], _RELEASE)


class Artifact(NamedTuple):
    group: str
    name: str
    version: str

    @classmethod
    def of(cls, package: Name) -> "Artifact":
        group, _, name = package.package.partition("/")
        return cls(group, name, package.version)

    def __str__(self) -> str:
        return ":".join(filter(None, self))

    @property
    def is_settled(self) -> bool:
        """Whether it names one version, in words that are safe in a path."""
        return all(map(_PART.fullmatch, self)) and not self.version.endswith("+")


def version_order(version: str) -> list[tuple[int, int, str]]:
    """Sorts as Maven does: 1.0-rc1, then 1.0, which equals 1.0.0, then 1.0-jre, then 1.0.1."""
    order: list[tuple[int, int, str]] = []
    for part in [*re.findall(r"\d{1,30}|[a-z]+", version.lower()), ""]:
        if part.isdigit():
            order.append((_RELEASE + 2, int(part), ""))
            continue
        while order and order[-1] == (_RELEASE + 2, 0, ""):
            order.pop()
        order.append((_STAGES[part], 0, "") if part in _STAGES else (_RELEASE + 1, 0, part))
    return order


def is_within(version: str, wanted: str) -> bool:
    """For Maven's ranges, such as `[1.0,2.0)`, and Gradle's prefixes, such as `1.+`."""
    if wanted.endswith("+"):
        return version.startswith(wanted[:-1])
    order = version_order(version)
    for opening, bounds, closing in re.findall(r"([\[(])([^\[\]()]*)([\])])", wanted):
        low, high = bounds.split(",")[0].strip(), bounds.split(",")[-1].strip()
        is_above = not low or order > version_order(low) or (opening == "[" and order == version_order(low))
        is_below = not high or order < version_order(high) or (closing == "]" and order == version_order(high))
        if is_above and is_below:
            return True
    return False


class LocalRepository:
    """Both tools' caches as one, since a released artifact is the same in each."""

    def __init__(self, survey: Survey, options: str = "", top: Path | None = None) -> None:
        """`options` are those that a project gives Maven, and `top` is the folder that Maven is run in."""
        self._survey = survey
        environment = survey.environment
        gradle_home = environment.get("GRADLE_USER_HOME") or Path.home() / ".gradle"
        self._gradle = Path(gradle_home, "caches/modules-2/files-2.1")
        options = " ".join([options, environment.get("MAVEN_ARGS", ""), environment.get("MAVEN_OPTS", "")])
        self.settings = re.sub(r"(?s)<!--.*?-->", "", survey.text(real(Path.home() / ".m2/settings.xml")) or "")
        named = re.findall(r"-Dmaven\.repo\.local=(?![\\/]{2})(\S+)", options)
        named += re.findall(r"<localRepository>\s*([^<]*[^<\s])", self.settings)
        folder = named[0].replace("${user.home}", str(Path.home())) if named else Path.home() / ".m2/repository"
        folder = re.sub(r"\$\{env\.(\w+)\}", lambda found: environment.get(found[1], ""), str(folder))
        folder = re.sub(r"\$\{(?:maven\.multiModuleProject|session\.root)Directory\}", ".", folder)
        self.maven = (top or next(iter(survey.roots), Path.home())) / folder

    def maven_folder(self, artifact: Artifact) -> Path:
        return self.maven.joinpath(*artifact.group.split("."), artifact.name, artifact.version)

    def file(self, artifact: Artifact, ending: str) -> Path | None:
        """The ending is what follows the version in the file's name: `.pom`, or `-sources.jar`."""
        if not artifact.is_settled:
            return None
        name = f"{artifact.name}-{artifact.version}{ending}"
        if os.path.isfile(file := self.maven_folder(artifact) / name):
            return file
        by_hash = self._gradle.joinpath(*artifact)
        files = [file, *(by_hash / digest / name for digest in self._survey.names_in(by_hash))]
        return next(filter(self._survey.exists, files), None)

    def settle(self, artifact: Artifact) -> Artifact:
        """A range becomes the highest version in it that has been downloaded."""
        if artifact.is_settled or not artifact._replace(version="0").is_settled:
            return artifact
        bare = artifact._replace(version="")
        there = self._survey.names_in(self.maven_folder(bare)) + self._survey.names_in(self._gradle.joinpath(*bare))
        fitting = [bare._replace(version=each) for each in there if is_within(each, artifact.version)]
        downloaded = [each for each in fitting if self.file(each, ".pom")]
        return max(downloaded, key=lambda each: version_order(each.version), default=artifact)
