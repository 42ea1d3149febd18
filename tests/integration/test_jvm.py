"""The dependencies of Maven and Gradle builds are found without running them."""

import json
import os
import re

import pytest
from support import Reply
from support.library import ask, running_library
from support.maven import dependencies, dependency, managed, run_maven, set_up_maven
from support.registry import Registry, pom_of

from acdc_mcp.packages.projects import discover
from acdc_mcp.settings import load_settings

IMPORT = "<type>pom</type><scope>import</scope>"
WITHOUT_NOISE = "<exclusions><exclusion><groupId>x</groupId><artifactId>noise</artifactId></exclusion></exclusions>"
PARENT = "<parent><groupId>x</groupId><artifactId>parent</artifactId><version>1</version></parent>"
PROFILES = "".join(
    f"<profile><id>{name}</id><activation>{rule}</activation>{dependencies(f'x:{name}:1')}</profile>"
    for name, rule in [
        ("modern", "<jdk>[9,)</jdk>"),
        ("ancient", "<jdk>1.4</jdk>"),
        ("default", "<activeByDefault>true</activeByDefault>"),
        ("unless", "<property><name>!skip</name></property>"),
    ]
)
POMS = {
    "x:parent:1": "<packaging>pom</packaging><properties><web>1</web></properties>"
    + managed("x:web:${web}", dependency("x:bom:1", IMPORT)),
    "x:bom:1": "<packaging>pom</packaging>" + managed("x:web:9", "x:json:2", "x:db:1"),
    "x:web:2": "<name>S&oslash;ren's</name>"
    + dependencies(
        *("x:log:1", "x:json:1", "x:noise:1", "x:old:1"),
        dependency("x:extra:1", "<optional>true</optional>"),
        dependency("x:check:1", "<scope>test</scope>"),
    ),
    "x:db:1": dependencies("x:pool:[1,2)", "x:deep:1") + f"<profiles>{PROFILES}</profiles>",
    "x:deep:1": dependencies("x:log:2"),
    "x:old:1": "<distributionManagement><relocation><artifactId>new</artifactId></relocation></distributionManagement>",
}
POMS |= dict.fromkeys(["x:log:1", "x:log:2", "x:json:1", "x:json:2", "x:noise:1", "x:new:1", "x:bare:1"], "")
POMS |= dict.fromkeys(["x:pool:1.9", "x:pool:1.10", "x:pool:2", "x:modern:1", "x:unless:1"], "")


@pytest.fixture(scope="module")
def registry():
    with Registry() as registry:
        for artifact, pom in POMS.items():
            name = artifact.split(":")[1]
            sources = {f"x/{name.title()}.java": f"package x;\npublic class {name.title()} {{}}\n"}
            registry.add_jar(artifact, None if name == "bare" else sources, pom)
        yield registry


@pytest.fixture(autouse=True)
def _own_caches(home, monkeypatch):
    for name in ("GRADLE_USER_HOME", "MAVEN_OPTS", "MAVEN_ARGS"):
        monkeypatch.delenv(name, raising=False)


def fill_gradles_cache(home, registry):
    for path, content in registry.pages.items():
        if path.startswith("/maven/") and "metadata" not in path:
            *folders, name = path.split("/")[2:]
            file = home.joinpath(".gradle/caches/modules-2/files-2.1", *folders, f"{len(name):x}", name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


def read(folder, files):
    """The names and versions that are found, and the notes."""
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    survey = discover({folder: frozenset(files)}, os.environ)
    found = sorted(f"{each.name.short}:{each.name.version}" for each in survey.packages)
    return found, [gap.sentence().replace(str(folder), "TOP") for gap in survey.gaps]


def test_the_list_is_mavens_own_and_the_command_cures(home, registry, tmp_path, cache):
    needs = dependencies(dependency("x:web", WITHOUT_NOISE), "x:db", "x:bare:1")
    pom = pom_of("acme:app:1", f"{PARENT}<properties><web>2</web></properties>{needs}")
    files, app = {"pom.xml": "\ufeff" + pom, "App.java": "import x.Web;\nclass App { Web web; }\n"}, tmp_path / "app"
    found, notes = read(app, files)
    assert found == [] and all(note.endswith("Run `mvn dependency:sources` there.") for note in notes) and notes
    set_up_maven(home, registry)
    listed = run_maven(
        app, *(f"org.apache.maven.plugins:maven-dependency-plugin:{goal}" for goal in ("list", "sources"))
    )
    mavens = {f"{name}:{version}" for name, version in re.findall(r" x:(\w+):jar:([\d.]+):compile", listed)}
    assert mavens == {
        "web:2",
        "db:1",
        "log:1",
        "json:2",
        "new:1",
        "pool:1.10",
        "deep:1",
        "modern:1",
        "unless:1",
        "bare:1",
    }
    found, notes = read(app, files)
    assert found == sorted(mavens - {"bare:1"})
    assert [note.partition(". ")[0] for note in notes] == [
        "The registry has no sources jar for 1 of the dependencies of TOP: x:bare:1"
    ]
    with running_library(load_settings({"workspace": str(app)}, cache.variables())) as library:
        reply = ask(library, "find_symbol", patience=float("inf"), name="Web")
    assert Reply(reply, False).hits[0] == ("pkg:maven/x/web@2", "x/Web.java")


def test_modules_of_one_build_are_not_packages(home, registry, tmp_path):
    fill_gradles_cache(home, registry)
    parent = "<parent><groupId>a</groupId><artifactId>top</artifactId><version>${revision}</version></parent>"
    files = {
        ".mvn/maven.config": "-Drevision=7\n",
        "pom.xml": pom_of("a:top:${revision}", managed("x:log:2")),
        "core/pom.xml": pom_of("a:core:${revision}", parent + dependencies("x:log")),
        "app/pom.xml": pom_of("a:app:7", parent + dependencies("a:core:${project.version}", "x:json:${nowhere}")),
        "app/src/it/pom.xml": pom_of("a:sample:1", dependencies("x:noise:1")),
        "broken/pom.xml": "<project>",
    }
    assert read(tmp_path, files) == (
        ["log:2"],
        [
            "TOP/broken/pom.xml cannot be read: its XML is broken. Mend it, or install it again.",
            "No version could be settled for 1 of the dependencies of TOP: x:json:${nowhere}. "
            "Run `mvn test-compile dependency:sources` there.",
        ],
    )


def test_a_relative_local_repository_lies_where_maven_runs(registry, tmp_path):
    files = {".mvn/maven.config": "-Dmaven.repo.local=.m2", "pom.xml": pom_of("a:app:1", dependencies("x:log:1"))}
    files |= {".m2/x/log/1/log-1.pom": pom_of("x:log:1"), ".m2/x/log/1/log-1-sources.jar": ""}
    assert read(tmp_path, files) == (["log:1"], [])


CATALOG = """
[versions]
log = "1"
[libraries]
x-log = { module = "x:log", version.ref = "log" }
deep = { group = "x", name = "deep", version = { strictly = "1" } }
json = "x:json:1"
strict = { module = "x:log", version = { strictly = "[1,2)", prefer = "1" } }
[bundles]
all = ["x-log", "json"]
"""


@pytest.mark.parametrize(
    ("script", "more", "expected"),
    [
        ("implementation 'x:log:1', \n 'x:deep:1'", {}, "deep:1 log:2"),
        ("api 'x:log:1!!', 'x:deep:1'", {}, "deep:1 log:1"),
        ("api 'x:deep:1'\napi('x:log') {\n version { strictly '1' }\n}", {}, "deep:1 log:1"),
        ("api 'x:deep:1'\napi libs.strict", {}, "deep:1 log:1"),
        ("api 'x:deep:1' }\nconfigurations.all {\n resolutionStrategy.force 'x:log:1'", {}, "deep:1 log:1"),
        ("api 'x:log:2', 'x:log:2.pr4'", {}, "log:2"),
        ("api(libs.x.log)\ntestImplementation(libs.deep)", {}, "deep:1 log:1 log:2"),
        ("implementation libs.bundles.all // implementation 'x:noise:1'", {}, "json:1 log:1"),
        ('api(platform("x:bom:1"))\napi("x:json")', {}, "json:2"),
        ('api "x:log:$logVersion"', {"gradle.properties": "logVersion = 2\r\n"}, "log:2"),
        ('val v = "2"\napi(group = "x", name = "log", version = v)', {}, "log:2"),
        ("api('x:deep:1') { exclude group: 'x', module: 'log' }", {}, "deep:1"),
        ("api 'x:pool:1.+'\nconstraints { api 'x:log:2' }", {}, "pool:1.10"),
        ("api 'x:log:1'", {"gradle.lockfile": "x:log:2=runtimeClasspath\nx:json:1=checkstyle\nempty=\n"}, "log:2"),
    ],
)
def test_gradle_scripts(script, more, expected, home, registry, tmp_path):
    fill_gradles_cache(home, registry)
    files = {"build.gradle": f"dependencies {{\n{script}\n}}\n", "gradle/libs.versions.toml": CATALOG} | more
    assert read(tmp_path, files) == (expected.split(), [])


def test_gradle_prefers_its_own_metadata_and_says_what_it_cannot_read(home, registry, tmp_path):
    fill_gradles_cache(home, registry)
    attributes = {"org.gradle.category": "library", "org.gradle.usage": "java-runtime"}
    needs = [{"group": "x", "module": "json", "version": {"requires": "2"}}]
    module = next(home.rglob("log-1.pom")).with_suffix(".module")
    module.write_text(json.dumps({"variants": [{"attributes": attributes, "dependencies": needs}]}))
    files = {"settings.gradle": "", "build.gradle": "subprojects { dependencies { api 'x:log:1' } }"}
    files["app/build.gradle"] = "dependencies {\n  api Deps.noise\n  api project(':core')\n}"
    found, (note,) = read(tmp_path, files)
    assert found == ["json:2", "log:1"]
    assert re.fullmatch(
        r"No version .* TOP: api Deps.noise. Run `gradle -I .*sources.gradle'? acdcSources` there.", note
    )
    assert read(tmp_path, files | {"app/build/acdc-mcp.lockfile": "x:noise:1=compileClasspath"}) == (
        ["json:2", "log:1", "noise:1"],
        [],
    )
    _, (note,) = read(tmp_path, files | {"app/build/acdc-mcp.lockfile": "x:bare:1=runtimeClasspath"})
    assert note.startswith("The registry has no sources jar for 1 of the dependencies of TOP: x:bare:1.")
