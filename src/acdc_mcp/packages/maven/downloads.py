"""Sources jars, by Maven's dependency plugin, which also leaves each POM in the local repository."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from acdc_mcp.packages.installed import Layout, Package
from acdc_mcp.packages.manager import NO_REGISTRY, Claim, Manager, RefusalError
from acdc_mcp.packages.maven.repository import Artifact, LocalRepository

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:copy"
"""For its short name, Maven would first download every default plugin."""
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>scratch</groupId><artifactId>scratch</artifactId><version>0</version><repositories>{}</repositories>
</project>"""
_INSTEAD_OF_CENTRAL = "<repository><id>central</id><url>{}</url></repository>"
"""It keeps a private name from the public registry, which still serves the plugin."""
_GRADLE_REPOSITORY = re.compile(r"""\bmaven\b[^}]{0,200}?["'](https?://[^"']+)""")


class Maven(Manager):
    NAME = r"\w[\w.-]*/\w[\w.-]*"
    VERSION = r"\d[\w.+-]*(?<!\+)"

    def claims(self, project: Path) -> Iterator[Claim]:
        """Maven notes the id of the repository that each file came from. It is empty after `mvn install`."""
        record = self._repository.maven_folder(self._artifact) / "_remote.repositories"
        ids = set(re.findall(r"(?m)\.(?:jar|pom)>(.*)=", self.files.text(record) or ""))
        if ids == {""}:
            yield Claim(NO_REGISTRY, record)
        pom = re.sub(r"(?s)<!--.*?-->", "", self.files.text(project / "pom.xml") or "")
        ids_of_mirrors = re.findall(r"(?s)<mirror>.*?<id>\s*([^<\s]+)", self._repository.settings)
        addresses = _repositories_in(pom) | _repositories_in(self._repository.settings)
        yield from (
            Claim(addresses[each], project / "pom.xml") for each in ids.difference(ids_of_mirrors) if each in addresses
        )
        for name in () if ids else ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
            urls = _GRADLE_REPOSITORY.findall(self.files.text(project / name) or "")
            yield from (Claim(url, project / name, is_locked=False) for url in urls)

    def known_registries(self) -> list[str]:
        return re.findall(r"<url>\s*([^<\s]+)", self._repository.settings)

    def is_public(self, registry: str) -> bool:
        (self.scratch / "pom.xml").write_text(_POM.format(""))
        (empty := self.scratch / "settings.xml").write_text("<settings/>")
        log = self._maven("--offline", "--debug", f"--settings={empty}", f"--global-settings={empty}", "validate")
        return registry.rstrip("/") in re.findall(r"\[central \(([^\s,]+)", log)

    def is_directed(self) -> bool:
        """Only a mirror counts. After any other repository, Maven would go on to ask the public one."""
        mirrored = ",".join(re.findall(r"<mirrorOf>([^<]*)", self._repository.settings)).replace(" ", "").split(",")
        return "!central" not in mirrored and not {"*", "external:*", "central"}.isdisjoint(mirrored)

    def fetch(self, version: str) -> Package:
        self._copy(f"{version}:jar:sources")
        with suppress(RefusalError):  # without it, only the version's own requirements are unknown
            if not self._repository.file(self._artifact._replace(version=version), ".pom"):
                self._copy(f"{version}:pom")
        return self.downloaded(version, next(self.scratch.glob("package/*.jar")), Layout.ZIP)

    def versions(self, near: str) -> list[str]:
        with suppress(RefusalError):
            self._copy("LATEST:pom")  # for which Maven must get the list
        lists = self._repository.maven_folder(self._artifact).parent.glob("maven-metadata-*.xml")
        return [version for file in lists for version in re.findall("<version>([^<]+)", self.files.text(file) or "")]

    @cached_property
    def _repository(self) -> LocalRepository:
        return LocalRepository(self.files)

    @property
    def _artifact(self) -> Artifact:
        group, _, name = self.name.partition("/")
        return Artifact(group, name, self.package.version)

    def _copy(self, which: str) -> None:
        # A login must reach no file. Maven finds it in the settings, whose repositories it asks first.
        address = re.sub("//[^/]*@", "//", self.registry)
        (self.scratch / "pom.xml").write_text(_POM.format(address and _INSTEAD_OF_CENTRAL.format(address)))
        options = [f"-Dmaven.repo.local={self._repository.maven}", f"-DoutputDirectory={self.scratch / 'package'}"]
        if self._repository.settings:
            options.append(f"--settings={Path.home() / '.m2/settings.xml'}")
        self._maven("-U", *options, _COPY, f"-Dartifact={self.name.replace('/', ':')}:{which}")

    def _maven(self, *arguments: str) -> str:
        (self.scratch / ".mvn").mkdir(exist_ok=True)  # so that Maven loads no extension from a folder above
        quick_start = f"-XX:TieredStopAtLevel=1 {os.environ.get('MAVEN_OPTS', '')}"
        return self.run(["mvn", *arguments], {"MAVEN_OPTS": quick_start})


def _repositories_in(xml: str) -> dict[str, str]:
    """The address of each repository that packages are sought in, by its id."""
    sections = "".join(re.findall(r"(?s)<repositories>.*?</repositories>", xml))
    blocks = [dict(re.findall(r"<(id|url)>\s*([^<\s]+)", block)) for block in sections.split("</repository>")]
    return {each["id"]: each["url"] for each in blocks if "id" in each and "url" in each}
