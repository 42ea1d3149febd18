"""Maven and Gradle. Both are given simple class names, which hold wherever a file's folder differs from its package."""

import re
from collections.abc import Sequence

from acdc_mcp.facts.model import Binding, Kind
from acdc_mcp.frameworks.runners.runner import Folder, Runner
from acdc_mcp.semantics.project import File

_BUILD_SCRIPTS = ("build.gradle", "build.gradle.kts")
_PLAIN_ANNOTATIONS = {"Deprecated", "SuppressWarnings", "FunctionalInterface", "Data", "Getter", "Setter", "Builder"}
_CONTAINER_TESTS = ("SpringBootTest", "ContextConfiguration", "SpringJUnitConfig", "QuarkusTest", "MicronautTest")
_WEB_TESTS = ("WebMvcTest", "WebFluxTest", "SpringJUnitWebConfig")
_NAMES_NO_CLASS = r"(?!\((?:(?:value|controllers) *= *)?\{?\s*\w+\.class)"
_DATA_TESTS = ("DataJpaTest", "DataJdbcTest", "JdbcTest", "DataMongoTest", "MybatisTest")


def _classes(paths: Sequence[str]) -> list[str]:
    return sorted({each.rpartition("/")[2].rpartition(".")[0] for each in paths})


def _program(folder: Folder, wrapper: str, installed: str) -> str:
    for steps, each in enumerate(folder.upwards()):
        if each.has(wrapper):
            return ("../" * steps or "./") + wrapper
    return installed


class Maven(Runner):
    extensions = (".java", ".kt", ".groovy", ".scala")
    settings = re.compile(r"pom\.xml|(?:maven|jvm)\.config|junit-platform\.properties|lombok\.config")
    program_starters = ("ProcessBuilder",)

    def is_test(self, file: File) -> bool:
        """The tests of an abstract class run only as those of its subclasses."""
        name = re.escape(file.name.partition(".")[0].encode())
        return super().is_test(file) and not re.search(rb"\babstract (?:\w+ )?class %s\b" % name, file.text)

    def drivers(self, file: File, binding: Binding | None) -> tuple[str, ...]:
        """A container finds a class by its annotations, and Spring Data a repository by its supertype."""
        exprs = file.facts.exprs
        if binding is None or binding.kind is not Kind.CLASS:
            return ()
        marks = {exprs[each].name.rpartition(".")[2] for each in binding.decorators} - _PLAIN_ANNOTATIONS
        if binding.name.endswith(("Repository", "RepositoryImpl")) or marks & {"Entity", "Repository", "Mapper"}:
            return (*_CONTAINER_TESTS, *_DATA_TESTS)
        if marks & {"Controller", "RestController"}:  # a test that names its controllers gets no others
            return (*_CONTAINER_TESTS, *(each + _NAMES_NO_CLASS for each in _WEB_TESTS))
        if marks & {"ControllerAdvice", "RestControllerAdvice"}:
            return (*_CONTAINER_TESTS, *_WEB_TESTS)
        if "Service" in marks:
            return _CONTAINER_TESTS
        return (*_CONTAINER_TESTS, *_DATA_TESTS, *_WEB_TESTS) if marks else ()

    def starts_in(self, folder: Folder) -> bool:
        """A module is built from its aggregator's folder, since it may need the other modules."""
        listed = (f"<module>{each.relative(folder.path)}<" in each.text("pom.xml") for each in folder.upwards()[1:])
        return folder.has("pom.xml") and not any(listed)

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        program, classes = _program(folder, "mvnw", "mvn"), _classes(paths)
        goal = "verify" if any(each.endswith("IT") for each in classes) else "test"
        if is_all or goal == "verify" or not all(each.isidentifier() for each in classes):
            return [program, goal]
        in_modules = ["-Dsurefire.failIfNoSpecifiedTests=false"] if "<module>" in folder.text("pom.xml") else []
        return [program, goal, f"-Dtest={','.join(classes)}", *in_modules]


class Gradle(Maven):
    settings = re.compile(r".*\.gradle(?:\.kts)?|gradle.*\.(?:properties|lockfile)|.*\.versions\.toml")

    def starts_in(self, folder: Folder) -> bool:
        return folder.has(*_BUILD_SCRIPTS, "settings.gradle", "settings.gradle.kts")

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        program, classes = _program(folder, "gradlew", "gradle"), _classes(paths)
        if not all("src/test/" in each for each in paths):  # each other source set has a task of its own name
            return [program, "check"]
        # Gradle takes a name for a class's only if it starts with a capital. Android's task `test` takes no names.
        can_name = all(each.isidentifier() and each[0].isupper() for each in classes)
        can_name &= all(it.startswith("src/") for it in paths) and "android" not in folder.text(*_BUILD_SCRIPTS)
        if is_all or not can_name:
            return [program, "test"]
        task = ":test" if folder.has("settings.gradle", "settings.gradle.kts") else "test"
        return [program, task, *(word for each in classes for word in ("--tests", each))]
