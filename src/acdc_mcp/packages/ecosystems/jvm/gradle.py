"""Gradle's choice of versions: a lock file's, or else the highest that anything asks for."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from acdc_mcp.packages.ecosystems.jvm.gradle_scripts import Script, read_script
from acdc_mcp.packages.ecosystems.jvm.poms import Dependency, Exclusions, Poms
from acdc_mcp.packages.ecosystems.jvm.repository import Artifact, version_order
from acdc_mcp.packages.ecosystems.jvm.resolution import Resolution
from acdc_mcp.packages.ecosystems.survey import Survey, table, tables

INIT_SCRIPT = Path(__file__).with_name("sources.gradle")
_REPORT = "build/acdc-mcp.lockfile"
"""What the init script writes, in the form of a lock file."""
_MOST_ROUNDS = 20

Versions = dict[tuple[str, str], str]


def resolve(survey: Survey, poms: Poms, project: Path) -> Resolution:
    script = read_script(survey, project)
    declared = {each.artifact[:2] for each in script.dependencies}
    report = project / _REPORT
    is_current = survey.exists(report) and all(each.stat().st_mtime <= report.stat().st_mtime for each in script.files)
    if (lock := survey.text(report if is_current else project / "gradle.lockfile")) is not None:
        return Resolution({each: each[:2] in declared for each in _locked(lock)})
    forced: Versions = {}
    missing = set(script.unread)
    for bom in script.enforced:
        pom = poms.of(bom, script.properties)
        forced |= {key[:2]: each.artifact.version for key, each in pom.managed.items()}
        missing |= pom.missing
    forced = {key: version for key, version in forced.items() if key not in script.versioned} | script.forced
    versions: Versions = {}
    # A higher version may ask for other things than the one that it replaces, so the walk repeats until it is stable.
    for _ in range(_MOST_ROUNDS):
        found, asked = _walk(survey, poms, script, versions | forced)
        if asked == versions:
            break
        versions = asked
    found.missing |= missing
    found.artifacts = {each: each[:2] in declared for each in found.artifacts}
    return found


def _locked(text: str) -> Iterator[Artifact]:
    """The dependencies of the code and its tests, without those of tools such as a linter."""
    for line in text.splitlines():
        name, _, configurations = line.strip().lower().partition("=")
        if name.count(":") == 2 and ("compileclasspath" in configurations or "runtimeclasspath" in configurations):
            yield Artifact(*line.strip().partition("=")[0].split(":"))


def _walk(survey: Survey, poms: Poms, script: Script, versions: Versions) -> tuple[Resolution, Versions]:
    """Follows the graph at these versions, and returns with it the highest version that is asked of each artifact."""
    found, asked = Resolution(), Versions()
    excluded_below: dict[Artifact, Exclusions] = {}
    waiting = deque((each, script.exclusions) for each in script.dependencies)
    while waiting:
        dependency, exclusions = waiting.popleft()
        if dependency.is_among(exclusions):
            continue
        artifact = poms.repository.settle(dependency.artifact)
        if artifact.is_settled:
            asked[artifact[:2]] = max(asked.get(artifact[:2], artifact.version), artifact.version, key=version_order)
        if dependency.scope == "constraint":
            continue
        artifact = artifact._replace(version=versions.get(artifact[:2], artifact.version))
        # Gradle leaves an artifact out only if every way to it does.
        exclusions |= dependency.exclusions
        if artifact in excluded_below and excluded_below[artifact] <= exclusions:
            continue
        excluded_below[artifact] = exclusions = exclusions & excluded_below.get(artifact, exclusions)
        pom = poms.of(artifact)
        found.missing |= pom.missing
        if dependency.type == "pom" and dependency.scope == "import":
            needs = [Dependency(each.artifact, "constraint") for each in pom.managed.values()]
        else:
            found.artifacts[artifact] = False
            needs = list(_module_needs(survey, poms, artifact)) or pom.passed_on
        waiting += [(each, exclusions) for each in needs]
    return found, asked


def _module_needs(survey: Survey, poms: Poms, artifact: Artifact) -> Iterator[Dependency]:
    """Gradle prefers its own metadata to a POM. Only that names the platforms which keep a family at one version."""
    file = poms.repository.file(artifact, ".module")
    for variant in tables(table(file and survey.json(file, is_watched=False)).get("variants")):
        attributes = table(variant, "attributes")
        is_library = attributes.get("org.gradle.category") == "library" and "capabilities" not in variant
        if not is_library or attributes.get("org.gradle.usage") not in ("java-api", "java-runtime"):
            continue
        for section, scope in (("dependencies", ""), ("dependencyConstraints", "constraint")):
            for entry in tables(variant.get(section)):
                version = table(entry, "version").get("requires") or table(entry, "version").get("prefers", "")
                needed = Artifact(str(entry.get("group")), str(entry.get("module")), str(version))
                excluded = ((str(each.get("group")), str(each.get("module"))) for each in tables(entry.get("excludes")))
                if table(entry, "attributes").get("org.gradle.category") == "platform":
                    yield Dependency(needed, scope or "import", "pom")
                else:
                    yield Dependency(needed, scope, exclusions=frozenset(excluded))
