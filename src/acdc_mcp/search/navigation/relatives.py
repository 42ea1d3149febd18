"""The types on which a call may reach a given member."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from acdc_mcp.search.navigation.binding import Verdict
from acdc_mcp.search.navigation.code_files import CodeFiles, Target
from acdc_mcp.search.navigation.go_interfaces import GoInterfaces
from acdc_mcp.search.navigation.inheritance import ancestors
from acdc_mcp.search.navigation.modules import Modules
from acdc_mcp.search.navigation.subtypes import Subtype, Subtypes, owner_of
from acdc_mcp.syntax import go_types
from acdc_mcp.syntax.mentions import Use, occurrences, use_at

_MOST_BYTES = 2_000_000
_MOST_OWNERS = 5
_MOST_GO_FILES = 200


class Relatives(NamedTuple):
    by_name: dict[str, Verdict]
    """How sure a call on each is to reach the member."""
    is_whole: bool
    """Whether any other class can be taken for a stranger. Leaving some out costs precision, and loses no use."""


def relatives_of(files: CodeFiles, modules: Modules, members: Sequence[Target]) -> Relatives:
    """A call on a supertype, or on a subtype with its own version, reaches the member only at times."""
    owners = {each.owner: each for each in members}
    subtypes, is_whole = Subtypes(files, modules, _MOST_BYTES), len(owners) <= _MOST_OWNERS
    by_name: dict[str, Verdict] = {}
    for member in list(owners.values())[:_MOST_OWNERS]:
        name, owner = member.name, owner_of(member)
        if member.file.language == "go":
            is_whole &= len(files.matches(name).docs) <= _MOST_GO_FILES
            by_name |= dict.fromkeys(_go_counterparts(files, member), Verdict.LIKELY)
            by_name |= {each.name: Verdict.LIKELY for each in GoInterfaces(files, modules).implementations(owner)}
        else:
            above = (lineage[-1] for lineage in ancestors(files, modules, owner))
            by_name |= {each.name: Verdict.UNKNOWN for each in above}
        for each in subtypes.of([owner]):
            has_own = _seems_to_override(each, name)
            inherited = by_name.get(each.through[0], Verdict.SURE) if each.through else Verdict.SURE
            by_name[each.name] = Verdict.LIKELY if has_own else inherited
    return Relatives(by_name | dict.fromkeys(owners, Verdict.SURE), is_whole and not subtypes.unread)


def _seems_to_override(subtype: Subtype, name: str) -> bool:
    file = subtype.file
    end = min((head.at for head in file.heads if head.at > subtype.at), default=len(file.code))
    places = (at for at in occurrences(file.code, name) if subtype.at < at < end)
    return any(use_at(file.language, file.code, at, at + len(name.encode())) is Use.DECLARATION for at in places)


def _go_counterparts(files: CodeFiles, member: Target) -> Iterator[str]:
    """For a type's method, the interfaces that list one like it. For an interface's, the types that have one too."""
    listed, defined = [], []
    for doc in files.matches(member.name).docs[:_MOST_GO_FILES].tolist():
        if files.path(doc).endswith(".go"):
            code, heads = files[doc].code, files[doc].heads
            defined += [each for each in go_types.methods_in(code) if each.name == member.name]
            required = (
                each for head in heads if go_types.is_interface(code, head) for each in go_types.required_by(code, head)
            )
            listed += [each for each in required if each.name == member.name]
    signatures = {each.signature for each in (*listed, *defined) if each.owner == member.owner}
    is_listed = any(each.owner == member.owner for each in listed)
    return (each.owner for each in listed + defined * is_listed if each.signature in signatures)
