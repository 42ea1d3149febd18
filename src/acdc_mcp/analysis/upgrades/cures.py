"""What the two versions of a package themselves say of a name that broke. Each cure is a quotation or a place."""

import re
from typing import NamedTuple

from acdc_mcp.facts.model import TOP, Kind
from acdc_mcp.names import Name
from acdc_mcp.navigation.subject import target_of
from acdc_mcp.semantics.project import File, Project
from acdc_mcp.semantics.values import Symbol
from acdc_mcp.syntax.mentions import occurrences

_CHANGELOG = re.compile(
    r"(?:^|/)(?:change(?:s|log)|history|news|release.?notes|upgrad\w+|migrat\w+)(?:\.(?:md|rst|txt))?$", re.I
)
_DEPRECATED = re.compile(r"deprecat", re.IGNORECASE)
_MARKUP = re.compile(r"""^(?:[\s*/#]|[rf]?["'])+|(?:["',]|\*/|\s)+$""")
_MOST_LINES = 3
_LONGEST = 240


class Cure(NamedTuple):
    moved_to: str = ""
    """The `path:line` of the one definition with that name in the new version."""
    message: str = ""
    """The deprecation message."""
    changelog: str = ""
    """`path:line: text`"""


def cure_for(project: Project, new: Name, name: str, symbol: Symbol | None, *, is_gone: bool) -> Cure:
    """`project` has the new version. `symbol` is the definition whose own text may explain it."""
    name = name.rpartition(".")[2]
    files = [each for each in project.holding(name) if each.source == new]
    message = deprecation_message(symbol, name) if symbol else ""
    return Cure(_moved_to(files, name, symbol) if is_gone else "", message, _in_changelog(files, name))


def _moved_to(files: list[File], name: str, old: Symbol | None) -> str:
    if old is None or old.binding.scope != TOP or old.binding.owner >= 0:  # a member's name says too little
        return ""
    found = [
        f"{file.path}:{Symbol(file, number).line}"
        for file in files
        if file.has_facts and not file.roles and file.name.partition(".")[2] == old.file.name.partition(".")[2]
        for number in file.facts.scopes[TOP].names.get(name, ())[:1]
        if file.facts.bindings[number].kind is not Kind.IMPORT
    ]
    return found[0] if len(found) == 1 else ""


def deprecation_message(symbol: Symbol, name: str) -> str:
    """The fullest in its comment, its decorators and the start of its body. For a keyword, one that names it."""
    definition = target_of(symbol).definition
    last = min(definition.last_line, definition.line + 80)
    lines = symbol.file.text.decode().split("\n")[definition.first_line - 1 : last]
    indent = len(lines[definition.line - definition.first_line].partition(definition.name)[0]) if lines else 0
    messages = []
    for at, line in enumerate(lines):
        is_member = at > definition.line - definition.first_line and re.match(r"\s*(?:def |@)|.*\{$", line)
        if is_member and symbol.binding.kind is Kind.CLASS and indent:
            break
        if _DEPRECATED.search(line) and "Warning" not in line.partition('"')[0].partition("'")[0]:
            rest = (_MARKUP.sub("", each) for each in lines[at : at + _MOST_LINES])
            messages.append(" ".join(_until_code(list(rest), definition.name)))
    wanted = [each for each in messages if name == definition.name or name in each]
    return max(wanted, key=lambda each: (name in each, len(each)), default="")[:_LONGEST]


def _until_code(lines: list[str], name: str) -> list[str]:
    code = re.compile(rf"@|\w*Warning|\)|.*\b{re.escape(name)}\s*[(<].*[{{:;]$")
    ends = (at for at, line in enumerate(lines) if at and (not line or code.match(line)))
    return lines[: next(ends, len(lines))]


def _in_changelog(files: list[File], name: str) -> str:
    """The first line with the name, which is the newest. A plain word counts only where it is marked as code."""
    for file in (each for each in files if _CHANGELOG.search(each.path)):
        for at in occurrences(file.text, name):
            if not (name.isalpha() and name[1:].islower()) or file.text[at - 1 : at] in b"`.":
                line = file.line_at(at)
                text = file.line_text(line).decode().strip()
                return f"{file.path}:{line}: {text[:_LONGEST]}"
    return ""
