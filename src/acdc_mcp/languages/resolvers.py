"""The rules of each language that has facts."""

from acdc_mcp.languages.csharp.rules import CSharpRules
from acdc_mcp.languages.go.rules import GoRules
from acdc_mcp.languages.java.rules import JavaRules
from acdc_mcp.languages.kotlin.rules import KotlinRules
from acdc_mcp.languages.php.rules import PhpRules
from acdc_mcp.languages.python.rules import PythonRules
from acdc_mcp.languages.ruby.rules import RubyRules
from acdc_mcp.languages.rust.rules import RustRules
from acdc_mcp.languages.typescript.rules import TypeScriptRules
from acdc_mcp.semantics.resolver import LanguageRules
from acdc_mcp.syntax.languages import SCRIPTS

RULES: dict[str, type[LanguageRules]] = {
    "go": GoRules,
    "java": JavaRules,
    "ruby": RubyRules,
    "php": PhpRules,
    "kotlin": KotlinRules,
    "csharp": CSharpRules,
    "rust": RustRules,
    "python": PythonRules,
    **dict.fromkeys(SCRIPTS, TypeScriptRules),
}
