"""A name that leads into another own repository is certain only if the user's repository requires that one."""

from collections.abc import Sequence
from typing import TypeVar

from acdc_mcp.facts.model import NONE
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import UNSURE, Found, Module, Referent, Unknown

_Referent = TypeVar("_Referent", bound=Referent)


def doubting_strangers(user: File, referents: Sequence[_Referent]) -> Sequence[_Referent | Unknown]:
    """Drops those in a repository that is not required, or adds the unknown to them if there is nothing else."""
    if not user.project.links:
        return referents
    linked = [each for each in referents if _is_linked(user, each)]
    if len(linked) == len(referents):
        return referents
    return linked if any(isinstance(each, Found | Module) for each in linked) else [*referents, UNSURE]


def _is_linked(user: File, referent: Referent) -> bool:
    """A member is as certain as the value that it is taken from, wherever it is declared."""
    if isinstance(referent, Module):
        return all(user.project.is_linked(user, each) for each in referent.files[:1])
    if not isinstance(referent, Found) or referent.symbol.file.source == user.source:
        return True
    file, binding = referent.symbol.file, referent.symbol.binding
    return binding.owner != NONE or file.is_class_body(binding.scope) or user.project.is_linked(user, file)
