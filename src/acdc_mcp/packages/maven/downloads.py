"""Sources jars, by Maven's dependency plugin, which also leaves each POM in the local repository."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from acdc_mcp.packages.installed import NO_REGISTRY, PUBLIC, Layout, Package
from acdc_mcp.packages.manager import Manager, RefusalError
from acdc_mcp.packages.maven.gradle_scripts import repositories_in
from acdc_mcp.packages.maven.nearest import options_of
from acdc_mcp.packages.maven.poms import Poms
from acdc_mcp.packages.maven.repository import Artifact, LocalRepository
from acdc_mcp.packages.maven.settings import CENTRAL, Settings
from acdc_mcp.packages.registries import Claim, Setup
from acdc_mcp.packages.survey import real

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:copy"
"""For its short name, Maven would first download every default plugin."""
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>scratch</groupId><artifactId>scratch</artifactId><version>0</version>
<repositories>{}</repositories><pluginRepositories>{}</pluginRepositories></project>"""
_ORIGIN = "<repository><id>{}</id><url>${{env.ORIGIN}}</url></repository>"
"""The address comes by a variable, since it may hold a login, which must reach no file."""
_WITHOUT_CENTRAL = """<repository><id>central</id><url>${env.ORIGIN}</url>
<releases><enabled>false</enabled></releases><snapshots><enabled>false</enabled></snapshots></repository>"""


class Maven(Manager):
    NAME = r"\w[\w.-]*/\w[\w.-]*"
    VERSION = r"\d[\w.+-]*(?<!\+)"
    program = "mvn"

    def claims(self, project: Path) -> Iterator[Claim]:
        """Maven notes the id of the repository that each file came from. It is empty after `mvn install`."""
        repository = LocalRepository(self.files, options_of(self.files, project), project)
        record = repository.maven_folder(self._artifact) / "_remote.repositories"
        ids = set(re.findall(r"(?m)\.(?:jar|pom)>(.*)=", self.files.text(record) or ""))
        if ids == {""}:
            yield Claim(NO_REGISTRY, record)
        pom, poms = project / "pom.xml", Poms(self.files, repository)
        in_pom = poms.at(pom, {}).repositories if self.files.exists(pom) else {}
        addresses = in_pom | self._settings.addresses
        for each in sorted(ids.intersection(addresses)):
            yield Claim(addresses[each], pom if each in in_pom else record)
        # Without an address, `central` may be another one in settings that the user's command line names.
        for each in sorted(ids.difference(addresses, [""])):
            yield Claim(PUBLIC if each == CENTRAL else each, record, is_locked=False)
        if not ids and in_pom:
            yield from (Claim(each, pom, is_locked=False) for each in ({CENTRAL: PUBLIC} | in_pom).values())
        if not ids:
            for script in project.glob("*.gradle*"):
                named = repositories_in(self.files.text(script) or "") if script.is_file() else []
                yield from (Claim(each, script, is_locked=False) for each in named)

    def setup(self) -> Setup:
        return self._settings.setup()

    def is_public(self, registry: str) -> bool:
        """It has several host names, all in the Maven project's own domains."""
        return bool(re.fullmatch(r"https?://\w+\.maven(?:\.apache)?\.org/maven2/?", registry))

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
        """A relative one is taken to be in the home folder, since the project must not be changed."""
        return LocalRepository(self.files, top=Path.home())

    @cached_property
    def _settings(self) -> Settings:
        of_system = real(Path(self.find("mvn") or "")).parent.parent / "conf/settings.xml"
        return Settings(self._repository.settings + (self.files.text(real(of_system)) or ""))

    @property
    def _artifact(self) -> Artifact:
        return Artifact.of(self.package)

    def _copy(self, which: str) -> None:
        """Every repository but the chosen one is switched off. Those for plugins still serve the plugin."""
        repositories = ""
        if self.registry != PUBLIC:
            its_id = self._settings.ids[self.registry]
            repositories = _ORIGIN.format(its_id) + ("" if its_id == CENTRAL else _WITHOUT_CENTRAL)
        (self.scratch / "pom.xml").write_text(_POM.format(repositories, self._settings.for_plugins), "utf-8")
        (self.scratch / ".mvn").mkdir(exist_ok=True)  # so that Maven loads no extension from a folder above
        options = [f"-Dmaven.repo.local={self._repository.maven}", f"-DoutputDirectory={self.scratch / 'package'}"]
        options += [f"-P!{each}" for each in self._settings.profiles]
        if self._repository.settings:
            options.append(f"--settings={Path.home() / '.m2/settings.xml'}")
        quick_start = f"-XX:TieredStopAtLevel=1 {os.environ.get('MAVEN_OPTS', '')}"
        artifact = f"-Dartifact={self.name.replace('/', ':')}:{which}"
        self.run(["mvn", "-U", *options, _COPY, artifact], {"MAVEN_OPTS": quick_start, "ORIGIN": self.registry})
