"""What a reference means. `core` has the shared rules, and a language is one module and one row of `_RESOLVERS`."""

from acdc_mcp.languages.csharp.rules import CSharpResolver
from acdc_mcp.languages.go.rules import GoResolver
from acdc_mcp.languages.java.rules import JavaResolver
from acdc_mcp.languages.kotlin.rules import KotlinResolver
from acdc_mcp.languages.php.rules import PhpResolver
from acdc_mcp.languages.python.rules import PythonResolver
from acdc_mcp.languages.ruby.rules import RubyResolver
from acdc_mcp.languages.rust.rules import RustResolver
from acdc_mcp.languages.typescript.rules import TypeScriptResolver
from acdc_mcp.semantics.core import Memory, Resolver
from acdc_mcp.semantics.project import File, Project
from acdc_mcp.syntax.languages import SCRIPTS

_RESOLVERS: dict[str, type[Resolver]] = {
    "go": GoResolver,
    "java": JavaResolver,
    "ruby": RubyResolver,
    "php": PhpResolver,
    "kotlin": KotlinResolver,
    "csharp": CSharpResolver,
    "rust": RustResolver,
    "python": PythonResolver,
    **dict.fromkeys(SCRIPTS, TypeScriptResolver),
}


class Resolvers:
    """Gives the resolver for a file that has facts."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._memory = Memory(project, self)
        self._made: dict[type[Resolver], Resolver] = {}

    def __call__(self, file: File) -> Resolver:
        wanted = _RESOLVERS[file.language]
        if wanted not in self._made:
            self._made[wanted] = wanted(self._memory)
        return self._made[wanted]
