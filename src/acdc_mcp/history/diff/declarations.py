"""What one text declares, in the form that `differences.py` compares."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from acdc_mcp.facts.definitions import KIND_WORDS, BindingsByPlace
from acdc_mcp.facts.model import NONE, TOP, Binding, Facts, Kind
from acdc_mcp.facts.reading import read_facts
from acdc_mcp.index.documents import Document
from acdc_mcp.languages import language_for
from acdc_mcp.languages.outlines import outline
from acdc_mcp.syntax import Definition, Outline

Finder = Callable[[Document], Sequence[Definition]]
"""Gives the definitions of one name in a file."""

IMPORT = "import"
"""The kind of an import or an export."""
_MOST_BYTES = 4000
_TAIL = re.compile(rb"(?<!\n)[ \t]*[,;]?[ \t]*(?P<comment>(?://|# ).*)?")
"""What follows a definition on its line and belongs to it: a separator, and a comment."""


@dataclass(frozen=True, eq=False)
class Declaration:
    source: "ParsedText"
    definition: Definition
    text: bytes
    """What is compared to tell whether it changed."""
    unlisted: int | None = None
    """If no outline lists it, its binding."""

    @property
    def name(self) -> str:
        return self.definition.full_name

    @cached_property
    def numbers(self) -> list[int]:
        """Its bindings. There are none in a language without facts."""
        if self.unlisted is not None:
            return [self.unlisted]
        return self.source.bindings.of(self.definition) if self.source.bindings else []

    @property
    def binding(self) -> Binding | None:
        return self.source.facts.bindings[self.numbers[0]] if self.source.facts and self.numbers else None


class ParsedText:
    """One version of a file. Each part is read when it is first needed."""

    def __init__(self, document: Document, get_facts: Callable[[], Facts] | None = None) -> None:
        """`get_facts` is for a caller that keeps them anyway."""
        self.document, self.text, self._get_facts = document, document.text, get_facts
        self.language = language_for(document.typed_path, document.text)

    @cached_property
    def outline(self) -> Outline | None:
        """None if no parser knows the file."""
        return outline(self.document.typed_path, self.text) if self.text else Outline("", (), True)

    @cached_property
    def facts(self) -> Facts | None:
        if not (self.text and self.language and self.language.has_facts):
            return None
        return self._get_facts() if self._get_facts else read_facts(self.language, self.text)

    @cached_property
    def bindings(self) -> BindingsByPlace | None:
        return BindingsByPlace(self.facts) if self.facts else None

    def found_by(self, find: Finder) -> list[Declaration]:
        return self.whole(find(self.document))

    def whole(self, definitions: Sequence[Definition]) -> list[Declaration]:
        """Each with all its lines, its members' included."""
        lines = self.text.split(b"\n") if definitions else []
        return [
            Declaration(self, it, b"\n".join([*lines[it.first_line - 1 : it.last_line], b""])) for it in definitions
        ]

    @cached_property
    def listed(self) -> list[Declaration]:
        """The outline's definitions, each without its members, so that a change in a method is not also its class's."""
        definitions = self.outline.definitions if self.outline else ()
        members: dict[tuple[int, int], list[tuple[int, int]]] = {each.span: [] for each in definitions}
        around: list[Definition] = []
        for each in sorted(definitions, key=lambda it: (it.span[0], -it.span[1])):
            while around and around[-1].span[1] < each.span[1]:
                around.pop()
            if around and around[-1].span == each.span:
                continue
            if around and around[-1].depth < each.depth:
                members[around[-1].span].append(each.span)
            around.append(each)
        texts = {span: self._without(span, inner) for span, inner in members.items()}
        return [Declaration(self, each, texts[each.span]) for each in definitions]

    def _without(self, span: tuple[int, int], members: Sequence[tuple[int, int]]) -> bytes:
        parts, start = [], span[0]
        for member_start, member_end in members:
            parts.append(self.text[start:member_start])
            tail = _TAIL.match(self.text, member_end)
            start = tail.end() if tail else member_end
        tail = _TAIL.match(self.text, span[1])
        return b"".join([*parts, self.text[start : span[1]], tail["comment"] or b"" if tail else b""])

    @cached_property
    def unlisted(self) -> list[Declaration]:
        """What other files can name although no outline lists it: imports, exports, and the fields of literals."""
        if self.facts is None:
            return []
        by_binding = {number: each.definition for each in self.listed for number in each.numbers}
        outermost = sorted((it.definition for it in self.listed if not it.definition.depth), key=lambda it: it.span)
        line_ends = [each.start() for each in re.finditer(b"\n", self.text)]
        taken, found = {each.name for each in self.listed}, []
        for number, binding, is_second_key in _nameable(self.facts):
            container = by_binding.get(self.facts.scopes[binding.scope].binding)
            if binding.scope != TOP and not container:
                place = bisect_right(outermost, binding.at, key=lambda each: each.span[0])
                if place == 0 or outermost[place - 1].span[1] <= binding.at:
                    continue
                container = outermost[place - 1]
            kind = IMPORT if is_second_key or binding.kind is Kind.IMPORT else KIND_WORDS.get(binding.kind, "variable")
            definition = _definition(binding, kind, container, bisect_right(line_ends, binding.at) + 1)
            if kind == IMPORT:
                found.append(Declaration(self, definition, _imported(self.facts, binding), number))
            elif number not in by_binding and definition.full_name not in taken:
                taken.add(definition.full_name)
                text = self.text[binding.start : min(binding.end, binding.start + _MOST_BYTES)]
                found.append(Declaration(self, definition, text, number))
        return found


def _nameable(facts: Facts) -> Iterator[tuple[int, Binding, bool]]:
    """The first binding of each name at the top, and of each member of the types that stand in no function.

    A definition that is exported where it stands comes twice, the second time with True.
    """
    seen = set()
    for number, scope in enumerate(facts.scopes):
        if number != TOP and (scope.binding == NONE or not scope.names):
            continue
        if all(facts.bindings[each].kind is not Kind.FUNCTION for each in facts.bindings_around(number)):
            for first, *_ in scope.names.values():
                if facts.bindings[first].name:
                    yield first, facts.bindings[first], first in seen
                seen.add(first)


def _imported(facts: Facts, binding: Binding) -> bytes:
    """What an import or an export stands for, as the names that lead there."""
    names, number = [], binding.value
    while number > 0 and binding.kind is Kind.IMPORT:
        names.append(facts.exprs[number].name)
        number = facts.exprs[number].of
    return " ".join(names).encode()


def _definition(binding: Binding, kind: str, container: Definition | None, line: int) -> Definition:
    name, depth = (container.full_name, container.depth + 1) if container else ("", 0)
    span, name_span = (binding.start, binding.end), (binding.at, binding.at + 1)
    return Definition(binding.name, kind, name, "", line, line, line, depth, span=span, name_span=name_span)
