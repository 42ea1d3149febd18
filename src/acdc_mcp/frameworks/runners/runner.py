"""What a test runner must tell: which files it runs, from which folder, by which command, and after which set-up."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from acdc_mcp.facts.model import Binding, Kind
from acdc_mcp.index.roles import Role
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File, Project, folders_above, join
from acdc_mcp.semantics.values import Symbol

_TEST_DECORATOR = re.compile(r"(?:Test|\btest|\brstest|Fact|Theory|TestCase|TestMethod|TestFactory)$")


class Folder(NamedTuple):
    project: Project
    source: Name
    path: str

    @classmethod
    def of(cls, file: File) -> "Folder":
        return cls(file.project, file.source, file.folder)

    def upwards(self) -> list["Folder"]:
        """Lists this folder and each that holds it, nearest first."""
        return [self._replace(path=each) for each in folders_above(self.path)]

    def holds(self, path: str) -> bool:
        return not self.path or path.startswith(f"{self.path}/")

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.path}/") if self.path else path

    def has(self, *names: str) -> bool:
        return any(join(self.path, each) in self.project.paths(self.source) for each in names)

    def has_lock(self, name: str) -> bool:
        """Looks in the folders above too, and also finds a file that is binary or too large for the index."""
        docs = self.project.everything.docs_at([join(each.path, name) for each in self.upwards()])
        return any(self.project.corpus.name_of(doc) == self.source for doc in docs)

    def text(self, *names: str) -> str:
        """Joins the texts of those of these files that exist."""
        files = (self.project.file(self.source, join(self.path, each)) for each in names)
        return "".join(each.text.decode(errors="replace") for each in files if each)


class Runner:
    """By itself, this class stands for the runners that we do not know. It finds their tests, and has no command."""

    extensions: tuple[str, ...] = ()
    test_names = re.compile(r"^[Tt]ests?[_.A-Z-]|[._-](?:tests?|spec|e2e)\.\w+$|(?:Tests?|IT|Spec)\.\w+$|\.bats$")
    """It is sought in a file's name, without its folder."""
    test_marks: re.Pattern[bytes] | None = re.compile(rb"@\w*Test\b|\[(?:Test|Fact|Theory)|\bTEST\w*\(")
    """It finds the tests in a file that lies among tests and has another name."""
    settings = re.compile(r"composer\.(?:json|lock)|phpunit\.xml.*|.*\.(?:\w\wproj|props|sln)|CMakeLists\.txt|mix\.\w+")
    """It matches the names of lock files, build files and the runner's own configuration."""
    test_functions = re.compile("test")
    """It matches the start of a test function's name. A decorator such as `@Test` makes one too."""
    program_starters: tuple[str, ...] = ()
    """The words by which a test starts a program or a browser, and so may run any entry point."""
    takes_folders = False
    """Whether a folder among the paths of `command` stands for all the tests in it."""

    def is_test(self, file: File) -> bool:
        """Whether the runner would run this file, which is not so for a helper or for data."""
        if not file.roles & Role.TEST:
            return False
        return bool(self.test_names.search(file.name) or (self.test_marks and self.test_marks.search(file.text)))

    def is_test_function(self, symbol: Symbol) -> bool:
        binding, exprs = symbol.binding, symbol.file.facts.exprs
        if binding.kind is not Kind.FUNCTION:
            return False
        is_marked = any(_TEST_DECORATOR.search(exprs[each].name) for each in binding.decorators)
        return is_marked or bool(self.test_functions.match(binding.name))

    def is_like(self, other: "Runner") -> bool:
        """Whether both run code of one kind, so that what governs one governs the other."""
        return self.extensions == other.extensions

    def drivers(self, file: File, binding: Binding | None) -> tuple[str, ...]:
        """Says how a test starts a framework that may call this definition, or what this file registers.

        Each answer is a regex that starts with a whole word.
        """
        return ()

    def starts_in(self, folder: Folder) -> bool:
        """Whether the files in this folder show that it is the root of a project that uses this runner."""
        return not folder.path

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        """Gives the words of the command for these test files, whose paths start in the folder.

        With `is_all` it gives the plain command, as it also must where it cannot name one of the paths.
        """
        return []

    def set_up_folder(self, root: Folder, file: File) -> Folder | None:
        """If the runner loads this file by itself, gives the folder whose tests all run after it."""
        return None


def as_arguments(paths: Iterable[str]) -> list[str]:
    """Keeps a program from taking a path for an option, or for a file of more arguments."""
    return [each if each[0].isalnum() else f"./{each}" for each in paths]
