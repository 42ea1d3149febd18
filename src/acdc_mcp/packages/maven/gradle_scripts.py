"""What a Gradle build script declares. A script is a program, so this reads the usual forms and reports any other."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from acdc_mcp.packages.installed import PUBLIC
from acdc_mcp.packages.maven.poms import Dependency, Exclusions, expand
from acdc_mcp.packages.maven.repository import Artifact, version_order
from acdc_mcp.packages.survey import Survey, table

SCRIPTS = ("build.gradle", "build.gradle.kts")
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL)
_VARIABLE = re.compile(r"""([\w.-]{1,99}?)(?:["']\]|: String)?\s*(?:=|by extra\(|["'],)\s*["']([^"'\n]*)["']""")
_DECLARATION = re.compile(
    r"""(?:^|[{;])[ \t]*(?:[\w.]*resolutionStrategy\.)?"?(api|implementation|compileOnly|runtimeOnly"""
    r"""|developmentOnly|mavenBom|force|forcedModules|\w+(?:Api|Implementation|CompileOnly|RuntimeOnly))"?(?=[ (])"""
    r"""((?:,\s*|\(\s*|[^\n;{}]|(?<=\$)\{[^{}]*\})*)"""
    r"""(\{(?:[^{}]|\{[^{}]*\})*\})?""",
    re.MULTILINE,
)
_REPOSITORY = re.compile(
    r"""\bmaven\s*(?:\(|\{(?:[^{}]|\{[^{}]*\})*?\b(?:url|setUrl)\b)(?:\W*ur[il]\b)*[ =("']*([^\s"')]+)"""
)
_EXCLUSION = re.compile(r"\bexclude\b[ (]+(?:group|module)[^\n}]*")
_UNFOLLOWED = re.compile(r"\b(?:apply\W+from|eachDependency|dependencySubstitution|dependencySet)\b")
_ADDED_BY_BOOT = Artifact("org.junit.platform", "junit-platform-launcher", "")
_BOOT_PLUGIN = re.compile(r"""org\.springframework\.boot["']\)?\s+version[ (]*["']([^"']+)""")


@dataclass
class Script:
    files: list[Path] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    declared: list[tuple[str, Dependency]] = field(default_factory=list)
    """Each with its configuration, such as `testImplementation`."""
    enforced: list[Artifact] = field(default_factory=list)
    """BOMs whose versions hold even where something asks for a higher one."""
    forced: list[Artifact] = field(default_factory=list)
    """Versions that hold even where something asks for a higher one: by `force`, `strictly` or `!!`."""
    exclusions: Exclusions = frozenset()
    unread: set[Artifact] = field(default_factory=set)
    """Declarations that only running the script would settle. Each one's text stands as its name."""

    def on_classpath(self, *, is_runtime: bool, with_tests: bool) -> list[Dependency]:
        other = "compileonly" if is_runtime else "runtimeonly|developmentonly"
        left_out = other if with_tests else f"{other}|test"
        return [each for configuration, each in self.declared if not re.search(left_out, configuration.lower())]


def top_of(survey: Survey, project: Path) -> Path:
    """The folder of the whole build."""
    files = (each / name for each in (project, *project.parents) for name in ("settings.gradle", "settings.gradle.kts"))
    return next((file.parent for file in files if survey.exists(file)), project)


def read_script(survey: Survey, project: Path) -> Script:
    script, top = Script(), top_of(survey, project)

    def read(folder: Path, *names: str) -> str:
        files = [folder / name for name in names if survey.exists(folder / name)]
        script.files += files
        return "\n".join(survey.text(file) or "" for file in files)

    settings = read(top, "gradle.properties") + "\n" + read(project, "gradle.properties")
    outer, own = (_COMMENT.sub(r"\1", read(folder, *SCRIPTS)) for folder in (top, project))
    script.properties = dict(re.findall(r"(?m)^\s*([\w.-]+)\s*[=:]\s*(\S+)", settings))
    script.properties |= {name.removeprefix("ext."): value for name, value in _VARIABLE.findall(f"{outer}\n{own}")}
    read(top, "gradle/libs.versions.toml")
    catalog = survey.toml(top / "gradle/libs.versions.toml")
    shared = "".join(_blocks(outer, "subprojects|allprojects")) if top != project else ""
    text = re.sub(r"\$(\w+)", r"${\1}", f"{shared}\n{own}")
    text = re.sub(r"""\$\{(?:property\(["']([\w.-]+)["']\)|(?:\w*[pP]roject\.|ext\.)+(\w+))\}""", r"${\1\2}", text)
    text = _expand_all(text, script.properties)
    for block in _blocks(text, "buildscript"):
        text = text.replace(block, "")
    constraints = "".join(_blocks(text, "constraints"))
    boot = _BOOT_PLUGIN.findall(_expand_all(own + outer, script.properties)) + _boot_in(catalog)
    boot_boms = [Artifact("org.springframework.boot", "spring-boot-dependencies", each) for each in boot[:1]]
    if re.search("dependency.?management", text, re.IGNORECASE):
        script.enforced += boot_boms
        if any(version_order(each.version) >= version_order("3.5") for each in boot_boms):
            script.declared.append(("testRuntimeOnly", Dependency(_ADDED_BY_BOOT)))
    for found in _DECLARATION.finditer(text):
        configuration, arguments, block = found.groups("")
        artifacts = (
            boot_boms if "BOM_COORDINATES" in arguments else list(_artifacts(arguments, catalog, script.properties))
        )
        if not artifacts and not re.search(r"\b(?:projects?|files|fileTree|gradle\w+)\b|^\W*(?:true|false)", arguments):
            script.unread.add(Artifact("", " ".join(f"{configuration}{arguments}".split()), ""))
        if strict := re.search(r"""\bstrictly[ (]+["']([^"']+)""", block):
            artifacts = [each._replace(version=f"{strict[1]}!!") for each in artifacts]
        strict_ones = [each._replace(version=_preferred(each.version)) for each in artifacts if "!!" in each.version]
        artifacts = [each._replace(version=_preferred(each.version)) for each in artifacts]
        script.forced += strict_ones
        if configuration == "mavenBom" or "enforcedPlatform" in arguments:
            script.enforced += artifacts
        elif configuration.startswith("force"):
            script.forced += artifacts
        elif re.search(r"\bplatform\b ?\(", arguments):
            script.declared += [(configuration, Dependency(each, "import")) for each in artifacts]
        else:
            scope = "constraint" if configuration + arguments in constraints else ""
            excluded = _exclusions(block)
            script.declared += [(configuration, Dependency(each, scope, exclusions=excluded)) for each in artifacts]
    plugins = [name for name in ("buildSrc", "build-logic") if survey.exists(top / name)]
    script.unread |= {Artifact("", f"{each} …", "") for each in plugins + _UNFOLLOWED.findall(text)}
    script.exclusions = _exclusions("".join(_blocks(text, r"configurations[\w.]*")))
    return script


def read_lock(text: str) -> Iterator[Artifact]:
    """The dependencies of the code and its tests, without those of tools such as a linter."""
    for line in text.splitlines():
        name, _, configurations = line.strip().lower().partition("=")
        if name.count(":") == 2 and ("compileclasspath" in configurations or "runtimeclasspath" in configurations):
            yield Artifact(*line.strip().partition("=")[0].split(":"))


def repositories_in(script: str) -> list[str]:
    """Where dependencies are sought: each address, or the expression that gives it. Plugins are sought elsewhere."""
    text = _COMMENT.sub(r"\1", script)
    for block in _blocks(text, "buildscript|pluginManagement|publishing"):
        text = text.replace(block, "")
    return _REPOSITORY.findall(text) + ([PUBLIC] if "mavenCentral" in text else [])


def _expand_all(text: str, properties: Mapping[str, str]) -> str:
    return re.sub(r"\$\{[^${}]+\}", lambda found: expand(found[0], properties), text)


def _blocks(text: str, name: str) -> Iterator[str]:
    """What stands between the braces of each block of this name."""
    end = 0
    for start in re.finditer(rf"\b(?:{name})\s*\{{", text):
        if start.start() >= end:
            depth, end = 1, len(text)
            for brace in re.compile("[{}]").finditer(text, start.end()):
                depth += 1 if brace[0] == "{" else -1
                if not depth:
                    end = brace.start()
                    break
            yield text[start.end() : end]


def _named(text: str) -> dict[str, str]:
    """The arguments in `group: 'a', name: 'b'`, or in Kotlin's `group = "a"`."""
    return dict(re.findall(r"""\b(\w+)\s*[:=]\s*["']([^"']*)["']""", text))


def _exclusions(text: str) -> Exclusions:
    return frozenset(
        (each.get("group", "*"), each.get("module", "*")) for each in map(_named, _EXCLUSION.findall(text))
    )


def _artifacts(arguments: str, catalog: dict[str, Any], properties: Mapping[str, str]) -> Iterator[Artifact]:
    if "group" in (named := _named(arguments)) and "name" in named:
        variable = re.search(r"\bversion\s*[:=]\s*([\w.]+)", arguments)
        version = expand(f"${{{variable[1]}}}", properties) if variable else named.get("version", "")
        yield Artifact(named["group"], named["name"], version)
        return
    yield from map(_parse, re.findall(r"""["']([\w.-]+:[^"']+)["']""", arguments))
    libraries, bundles = (
        {re.sub("[-_]", ".", alias): entry for alias, entry in table(catalog, section).items()}
        for section in ("libraries", "bundles")
    )
    for alias in re.findall(r"\blibs\.([\w.]+)", arguments):
        bundle = bundles.get(alias.removeprefix("bundles.")) if alias.startswith("bundles.") else None
        for member in bundle if isinstance(bundle, list) else [alias.removesuffix(".get")]:
            entry = libraries.get(re.sub("[-_]", ".", str(member)))
            if isinstance(entry, dict):
                module = entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"
                yield _parse(f"{module}:{_version_in(catalog, entry.get('version', ''))}")
            elif entry:
                yield _parse(str(entry))


def _parse(text: str) -> Artifact:
    return Artifact(*f"{text.partition('@')[0]}::".split(":")[:3])


def _preferred(version: str) -> str:
    """`[1,2)!!1.5` is strictly that range, and prefers 1.5."""
    strict, _, preferred = version.partition("!!")
    return preferred or strict


def _version_in(catalog: dict[str, Any], version: object) -> str:
    if "ref" in table(version):
        version = table(catalog, "versions").get(str(table(version)["ref"]), "")
    if isinstance(version, dict):
        if "strictly" in version:
            return f"{version['strictly']}!!{version.get('prefer', '')}"
        version = version.get("prefer") or version.get("require", "")
    return str(version)


def _boot_in(catalog: dict[str, Any]) -> list[str]:
    plugins = [
        each for each in table(catalog, "plugins").values() if table(each).get("id") == "org.springframework.boot"
    ]
    return [_preferred(_version_in(catalog, each.get("version", ""))) for each in plugins]
