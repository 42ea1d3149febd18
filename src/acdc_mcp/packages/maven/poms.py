"""Effective POMs: what an artifact requires, after its parents, profiles, properties and imported BOMs."""

import platform
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from acdc_mcp.packages.maven.repository import Artifact, LocalRepository, is_within
from acdc_mcp.packages.survey import MetadataError, Survey
from acdc_mcp.records import Record

_MOST_PARENTS = 30
_LONGEST_VALUE = 1000
_FOREIGN_MARKUP = re.compile(r"<!DOCTYPE[^>]*>|&(?!amp;|lt;|gt;)\w+;")
"""Maven accepts HTML's entities, as in a developer's name, which an XML parser does not."""
_FAMILIES = {"win32": ("windows",), "darwin": ("mac", "unix", "mac os x")}.get(sys.platform, ("unix", "linux"))
_ARCHITECTURES = ("aarch64",) if platform.machine().lower() in ("arm64", "aarch64") else ("amd64", "x86_64")

Exclusions = frozenset[tuple[str, str]]
Key = tuple[str, str, str, str]


class Dependency(Record):
    artifact: Artifact
    scope: str = ""
    type: str = "jar"
    classifier: str = ""
    is_optional: bool = False
    exclusions: Exclusions = frozenset()

    @property
    def key(self) -> Key:
        return self.artifact.group, self.artifact.name, self.type, self.classifier

    def at(self, version: str) -> "Dependency":
        return replace(self, artifact=self.artifact._replace(version=version))

    def is_among(self, exclusions: Exclusions) -> bool:
        group, name, _ = self.artifact
        return not exclusions.isdisjoint([(group, name), (group, "*"), ("*", name), ("*", "*")])


@dataclass
class Pom:
    artifact: Artifact
    dependencies: list[Dependency] = field(default_factory=list)
    managed: dict[Key, Dependency] = field(default_factory=dict)
    moved_to: Artifact | None = None
    repositories: dict[str, str] = field(default_factory=dict)
    """The address of each repository that it or a parent names, by its id."""
    missing: set[Artifact] = field(default_factory=set)
    """The POMs that it is made from and that have not been downloaded, perhaps its own."""

    @property
    def passed_on(self) -> list[Dependency]:
        """The dependencies that its users get with it."""
        return [each for each in self.dependencies if not each.is_optional and each.scope not in ("test", "provided")]


class Poms:
    def __init__(self, survey: Survey, repository: LocalRepository, java: str = "17") -> None:
        """`java` is the JDK's version, which switches profiles on."""
        self.repository = repository
        self.own: dict[tuple[str, str], Path] = {}
        """The POMs of the workspace's modules, by group and name."""
        self._survey, self._java = survey, java
        self._files: dict[Artifact, Path | None] = {}
        self._trees: dict[Path, Element] = {}
        self._built: dict[tuple[Path, tuple[tuple[str, str], ...]], Pom] = {}

    def add_own(self, file: Path) -> None:
        self.own[_identity(self._tree(file))[:2]] = file

    def of(self, artifact: Artifact, overrides: Mapping[str, str] | None = None) -> Pom:
        if artifact not in self._files:
            self._files[artifact] = self.repository.file(artifact, ".pom")
        if file := self._files[artifact]:
            with self._survey.reading(file):
                return self.at(file, overrides or {})
        return Pom(artifact, missing={artifact})

    def of_module(self, artifact: Artifact, overrides: Mapping[str, str]) -> Pom | None:
        """None unless the workspace builds it, at this version."""
        pom = self.at(self.own[artifact[:2]], overrides) if artifact[:2] in self.own else None
        return pom if pom and pom.artifact == artifact else None

    def at(self, file: Path, overrides: Mapping[str, str]) -> Pom:
        """`overrides` are properties that win over the POM's own."""
        key = file, tuple(overrides.items())
        if key not in self._built:
            identity = _identity(self._tree(file))
            self._built[key] = Pom(identity)  # which ends a ring of imports
            self._built[key] = self._build(file, Pom(identity), overrides)
        return self._built[key]

    def _build(self, file: Path, pom: Pom, overrides: Mapping[str, str]) -> Pom:
        lineage = self._lineage(file, pom)
        # An active profile wins over its POM, and a POM over its parent.
        layers = [[self._tree(each), *self._profiles(each, overrides)] for each in lineage]
        settings = (each for parts in reversed(layers) for part in parts for each in part.iterfind("properties/*"))
        properties = {each.tag: (each.text or "").strip() for each in settings}
        for prefix in ("project.", "pom."):
            for name, value in zip(("groupId", "artifactId", "version"), pom.artifact, strict=True):
                properties[prefix + name] = value
                properties[f"{prefix}parent.{name}"] = _text(layers[0][0], f"parent/{name}")
        properties = {"parent.version": properties["pom.parent.version"], **properties, **overrides}
        pom.artifact = Artifact(*(expand(part, properties) for part in pom.artifact))
        named = (each for parts in reversed(layers) for part in parts for each in part.iterfind("repositories/*"))
        pom.repositories = {_text(each, "id"): expand(_text(each, "url"), properties) for each in named}
        managed = _merged(layers, "dependencyManagement/dependencies/dependency", properties)
        pom.managed = {each.key: each for each in managed if each.scope != "import"}
        for bom in (self.repository.settle(each.artifact) for each in managed if each.scope == "import"):
            imported = self.of_module(bom, overrides) or self.of(bom)
            pom.managed = imported.managed | pom.managed
            pom.missing |= imported.missing
        for each in _merged(layers, "dependencies/dependency", properties):
            rule = pom.managed.get(each.key, each)
            filled = replace(each, scope=each.scope or rule.scope, exclusions=each.exclusions or rule.exclusions)
            pom.dependencies.append(filled.at(each.artifact.version or rule.artifact.version))
        if (moved := layers[0][0].find("distributionManagement/relocation")) is not None:
            parts = zip(_artifact(moved), pom.artifact, strict=True)
            pom.moved_to = Artifact(*(expand(new, properties) or old for new, old in parts))
        return pom

    def _lineage(self, file: Path, pom: Pom) -> list[Path]:
        """The file and its parents, nearest first."""
        files = [file]
        while (element := self._tree(files[-1]).find("parent")) is not None:
            if len(files) > _MOST_PARENTS:
                raise MetadataError("its parents form a ring")
            parent = self.repository.settle(_artifact(element))
            if not (found := self._parent_beside(files[-1], element) or self.repository.file(parent, ".pom")):
                pom.missing.add(parent)
                break
            files.append(found)
        return files

    def _parent_beside(self, file: Path, element: Element) -> Path | None:
        if file.suffix == ".pom":  # it is in a cache, and no module of a build
            return None
        wanted, way = _artifact(element), element.findtext("relativePath", "..").strip()
        place = self._survey.reached(file.parent, way)
        for candidate in (place if place.suffix == ".xml" else place / "pom.xml", self.own.get(wanted[:2])):
            if candidate and candidate != file and candidate.suffix == ".xml" and self._survey.exists(candidate):
                found = _identity(self._tree(candidate))
                if found == wanted or (found[:2] == wanted[:2] and "$" in found.version + wanted.version):
                    return candidate
        return None

    def _profiles(self, file: Path, overrides: Mapping[str, str]) -> list[Element]:
        profiles = [(each, each.findall("activation/*")) for each in self._tree(file).iterfind("profiles/profile")]
        active = []
        for profile, rules in profiles:
            conditions = [rule for rule in rules if rule.tag != "activeByDefault"]
            if conditions and all(self._holds(each, file, overrides) for each in conditions):
                active.append(profile)
        return active or [each for each, _ in profiles if _text(each, "activation/activeByDefault") == "true"]

    def _holds(self, condition: Element, file: Path, overrides: Mapping[str, str]) -> bool:
        if condition.tag == "jdk":
            wanted = (condition.text or "").strip()
            if wanted.startswith(("[", "(")):
                return is_within(self._java, wanted if wanted.endswith(("]", ")")) else f"{wanted})")
            return self._java.startswith(wanted.removeprefix("!")) != wanted.startswith("!")
        if condition.tag == "os":
            values = [_text(condition, each.tag).lower() for each in condition]
            return all(
                (each.removeprefix("!") in _FAMILIES + _ARCHITECTURES) != each.startswith("!") for each in values
            )
        if condition.tag == "property":
            name, value = _text(condition, "name"), _text(condition, "value")
            if value:
                return (overrides.get(name) == value.removeprefix("!")) != value.startswith("!")
            return (name.removeprefix("!") in overrides) != name.startswith("!")
        if condition.tag == "file" and file.suffix != ".pom":
            way = re.sub(r"\$\{(?:project\.)?basedir\}", ".", _text(condition, "exists") or _text(condition, "missing"))
            return self._survey.exists(self._survey.reached(file.parent, way)) == bool(_text(condition, "exists"))
        return False

    def _tree(self, file: Path) -> Element:
        if file not in self._trees:
            text = self._survey.text(file, is_watched=file.suffix != ".pom") or ""
            try:
                tree = ElementTree.fromstring(_FOREIGN_MARKUP.sub("", text).lstrip())
            except ElementTree.ParseError:
                raise MetadataError("its XML is broken") from None
            for element in tree.iter():
                element.tag = element.tag.rpartition("}")[2]
            self._trees[file] = tree
        return self._trees[file]


def expand(text: str, properties: Mapping[str, str]) -> str:
    """A property that has no value stays as it is written."""
    for _ in range(10):
        if "${" not in text:
            break
        text = re.sub(r"\$\{([^${}]+)\}", lambda found: properties.get(found[1], found[0]), text)[:_LONGEST_VALUE]
    return text


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _artifact(element: Element) -> Artifact:
    return Artifact(_text(element, "groupId"), _text(element, "artifactId"), _text(element, "version"))


def _identity(tree: Element) -> Artifact:
    group, name, version = _artifact(tree)
    return Artifact(group or _text(tree, "parent/groupId"), name, version or _text(tree, "parent/version"))


def _merged(layers: Iterable[list[Element]], path: str, properties: Mapping[str, str]) -> list[Dependency]:
    """A POM's own entries come first, and win over those that it inherits."""
    merged: dict[Key, Dependency] = {}
    for parts in layers:
        entries = [_dependency(element, properties) for part in parts for element in part.iterfind(path)]
        merged |= {each.key: each for each in entries if each.key not in merged}
    return list(merged.values())


def _dependency(element: Element, properties: Mapping[str, str]) -> Dependency:
    def value(name: str, of: Element = element) -> str:
        return expand(_text(of, name), properties)

    excluded = ((value("groupId", each), value("artifactId", each)) for each in element.iterfind("exclusions/*"))
    artifact = Artifact(value("groupId"), value("artifactId"), value("version"))
    is_optional = value("optional") == "true"
    return Dependency(
        artifact, value("scope"), value("type") or "jar", value("classifier"), is_optional, frozenset(excluded)
    )
