"""The unit by which a change is followed: a top-level definition, a class's member, or a file."""

from typing import NamedTuple

from acdc_mcp.facts.model import NONE, Binding
from acdc_mcp.navigation.subject import full_name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Symbol


class Part(NamedTuple):
    file: File
    number: int = NONE
    """Its binding. With none, it is the file itself: what runs when it is loaded, or all of one that has no facts."""

    @property
    def symbol(self) -> Symbol:
        return Symbol(self.file, self.number)

    @property
    def binding(self) -> Binding:
        return self.file.facts.bindings[self.number]

    @property
    def name(self) -> str:
        if self.number == NONE:
            return self.file.name
        return full_name(self.symbol) if self.binding.name else f"{self.file.name}:{self.symbol.line}"
