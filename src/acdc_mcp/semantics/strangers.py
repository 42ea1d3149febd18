"""A name that leads into another own repository is certain only if the user's repository requires that one."""

from collections.abc import Sequence
from typing import TypeVar

from acdc_mcp.facts.model import NONE
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Foreign, Found, Module, Referent

_Referent = TypeVar("_Referent", bound=Referent)


def doubting_strangers(user: File, referents: Sequence[_Referent]) -> Sequence[_Referent | Foreign]:
    """Drops those in a repository that is not required, if there are others. Else it may as well be code elsewhere."""
    if not user.project.has_links:
        return referents
    linked = [each for each in referents if _is_linked(user, each)]
    if len(linked) == len(referents):
        return referents
    if any(isinstance(each, Found | Module) for each in linked):
        return linked
    stranger: Referent = next(each for each in referents if each not in linked)
    if isinstance(stranger, Module):
        return [*referents, Foreign(stranger.name, is_module=True)]
    assert isinstance(stranger, Found)
    return [*referents, Foreign(stranger.symbol.binding.name)]


def _is_linked(user: File, referent: Referent) -> bool:
    """A member is as certain as the value that it is taken from, wherever it is declared."""
    if isinstance(referent, Module):
        return all(user.project.is_linked(user, each) for each in referent.files[:1])
    if not isinstance(referent, Found) or referent.symbol.file.source == user.source:
        return True
    file, binding = referent.symbol.file, referent.symbol.binding
    return binding.owner != NONE or file.is_class_body(binding.scope) or user.project.is_linked(user, file)
