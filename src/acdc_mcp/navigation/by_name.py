"""What can be said of a mention in a language that has no facts. None of it makes a use certain."""

import re
from collections.abc import Sequence

from acdc_mcp.navigation.project import File
from acdc_mcp.navigation.subject import Target
from acdc_mcp.syntax.facts.model import Use
from acdc_mcp.syntax.mentions import is_call, may_define_at

_IMPORT = re.compile(rb"[ \t]*+(?:#\s*include|import|use|using|require|alias)\s")


def spellings(target: Target) -> list[str]:
    """Its name, and what Protobuf's compilers make of a method's or a field's."""
    name, kind = target.definition.name, target.definition.kind
    if kind == "constructor":
        return [target.definition.container.rpartition(".")[2] or name]
    if target.file.language != "protobuf" or kind not in ("method", "field"):
        return [name]
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", name)] or [name]
    title = "".join(word.title() for word in words)
    accessors = [f"Get{title}", f"get{title}", f"set{title}"] if kind == "field" else []
    return [name, title, title[0].lower() + title[1:], "_".join(words), *accessors]


def is_declaration(file: File, code: bytes, at: int, name: str) -> bool:
    is_first_on_line = name.encode() not in code[code.rfind(b"\n", 0, at) + 1 : at]
    is_worth_parsing = is_first_on_line and may_define_at(file.language, code, at, at + len(name.encode()))
    return is_worth_parsing and any(each.line == file.line_at(at) for each in file.definitions_named(name))


def use_at(file: File, code: bytes, at: int, name: str, targets: Sequence[Target]) -> Use | None:
    """None where the name is declared. `code` is the text with its comments and strings blank."""
    is_target = any(each.file is file and each.definition.line == file.line_at(at) for each in targets)
    if is_declaration(file, code, at, name) or (is_target and not file.definitions_named(name)):
        return None
    if _IMPORT.match(code, code.rfind(b"\n", 0, at) + 1):
        return Use.IMPORT
    return Use.CALL if is_call(file.language, code, at, at + len(name.encode())) else Use.READ


def can_mean(file: File, code: bytes, at: int, targets: Sequence[Target]) -> bool:
    """Only C has rules that are plain enough to rule a mention out."""
    if file.language != "c" or not targets:
        return True
    is_reached_into = code[max(at - 80, 0) : at].rstrip().endswith((b".", b"->"))
    has_own = re.search(rb"(?m)^static [^;{}=]{0,200}\b%s\(" % re.escape(targets[0].definition.name.encode()), code)
    for each in targets:
        is_private = each.definition.signature.startswith("static ") and each.file.name.endswith(".c")
        is_hidden = each.file is not file and (is_private or has_own)
        if is_reached_into == (each.definition.kind == "field") and (is_reached_into or not is_hidden):
            return True
    return False
