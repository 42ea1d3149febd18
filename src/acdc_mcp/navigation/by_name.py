"""What can be said of a mention in a language that has no facts. None of it makes a use certain."""

import re
from collections.abc import Sequence

from acdc_mcp.facts.model import Use
from acdc_mcp.navigation.subject import Target
from acdc_mcp.semantics.project import File
from acdc_mcp.syntax.language import load
from acdc_mcp.syntax.mentions import is_call, may_define_at

_IMPORT = re.compile(rb"[ \t]*+(?:#\s*include|import|use|using|require|alias)\s")
_STATIC = re.compile(rb"\nstatic [^;{}=]*+\Z|\Astatic [^;{}=]*+\Z")
_BEFORE_BRACKET = re.compile(rb"\w++\(")
_LONGEST_HEAD = 200


def spellings(target: Target) -> list[str]:
    """The names by which other code uses the target, which include those in generated code."""
    definition, hook = target.definition, target.file.traits.generated_names
    if definition.kind == "constructor":
        return [definition.owner or definition.name]
    return list(load(hook)(definition)) if hook else [definition.name]


def is_declaration(file: File, code: bytes, at: int, name: str) -> bool:
    is_first_on_line = name.encode() not in code[code.rfind(b"\n", 0, at) + 1 : at]
    may_declare = is_first_on_line and may_define_at(file.traits, code, at, at + len(name.encode()))
    return may_declare and any(each.line == file.line_at(at) for each in file.definitions_named(name))


def use_at(file: File, code: bytes, at: int, name: str, targets: Sequence[Target]) -> Use | None:
    """Says how the name is used here, or None if it is declared. `code` is the text without comments and strings."""
    is_target = any(each.file is file and each.definition.line == file.line_at(at) for each in targets)
    if is_declaration(file, code, at, name) or (is_target and not file.definitions_named(name)):
        return None
    if _IMPORT.match(code, code.rfind(b"\n", 0, at) + 1):
        return Use.IMPORT
    return Use.CALL if is_call(file.traits, code, at, at + len(name.encode())) else Use.READ


def namesakes(file: File, code: bytes, places: Sequence[int], targets: Sequence[Target]) -> set[int]:
    """The places that cannot mean a target. Only C has rules that are plain enough to rule any out."""
    if not file.traits.has_file_statics or not targets:
        return set()
    has_own = any(
        _STATIC.search(code, max(at - _LONGEST_HEAD, 0), at) for at in places if _BEFORE_BRACKET.match(code, at)
    )
    has_field = has_other = False
    for each in targets:
        is_private = each.definition.signature.startswith("static ") and each.file.name.endswith(".c")
        has_field |= each.definition.kind == "field"
        has_other |= each.definition.kind != "field" and (each.file is file or not (is_private or has_own))
    members = {at for at in places if code[max(at - 80, 0) : at].rstrip().endswith((b".", b"->"))}
    return {at for at in places if not (has_field if at in members else has_other)}
