"""Qualified names, in every language's spelling."""

import re
from collections.abc import Sequence
from typing import Self

from acdc_mcp.records import Record
from acdc_mcp.syntax.definitions import Definition

MAX_NAME_LENGTH = 500

_SEPARATOR = re.compile(r"::|->|[.#\\/:]")
_OPERATOR = re.compile(r"(?<![\w$])operator\b\s*(\(\)|[^\w\s(.:#][^(]*|\w[^(]*)")
_SYMBOLIC_NAME = re.compile(r"(?:^|[.#]|::|\s)(\[\]=?|[-+*/%<>=!~&|^:?\\][-+*/%<>=!~&|^:?\\@]{0,5})$")
_ARITY = re.compile(r"^&(?=.*/\d)|(?<=.)/\d+$")
"""Elixir writes a function's arity after its name, as in `&cast/4`."""
_INNERMOST_BRACKETS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)")
_GO_RECEIVER = re.compile(r"(?:^func\s*|^|(?<=\.))\((?:\w+\s+)?\*?([\w.]+)(?:\[[^\]]*\])?\)(?:\.|\s+)")
_WORD = re.compile(r"~?[\w$](?:[\w$-]*[\w$])?[?!=]?")
_PHP_VARIABLE = re.compile(r"\$\w+\??->|(?<=::)\$")
_RAW_PREFIX = re.compile(r"\br#")
"""Rust writes this before a name that is a keyword."""
_ANNOTATION = re.compile(r"@[\w.]+(?:\([^()]*\))?")
_TYPE_WORD = re.compile(r"\w++(?!\.\w|::)|\[\]")
_NOT_CONTAINERS = frozenset({"self", "Self", "this", "cls", "super", "crate", "prototype"})


class QualifiedName(Record):
    qualifiers: tuple[str, ...]
    name: str
    parameters: tuple[str, ...] | None = None
    """What stood in the brackets of `getPet(Integer)`, which name an overload."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads `Session.send`, `Foo::bar`, `(*Engine).Run`, `struct page` and the like. Junk gives the name ""."""
        text = _GO_RECEIVER.sub(r"\1.", _ARITY.sub("", text.strip()[:MAX_NAME_LENGTH]))
        *qualifiers, name = split_name(_PHP_VARIABLE.sub("", text)) or ("",)
        return cls(
            tuple(qualifier for qualifier in qualifiers if qualifier not in _NOT_CONTAINERS),
            name,
            _parameters(text, name),
        )

    def overloads_among(self, definitions: Sequence[Definition]) -> list[Definition]:
        """Keeps those with these parameters. People write `send()` for any function, so that takes all if none fits."""
        found = [each for each in definitions if self._has_parameters(each)]
        return found or ([] if self.parameters else list(definitions))

    def _has_parameters(self, definition: Definition) -> bool:
        declared = _parameters(definition.signature, self.name)
        if self.parameters is None or declared is None or len(declared) != len(self.parameters):
            return False
        return all(_is_same_parameter(*each) for each in zip(self.parameters, declared, strict=True))

    def matches(self, definition: Definition, path: str) -> bool:
        """Whether the qualifiers end the container. Those left over must be among the path's parts, in order."""
        if definition.name != self.name:
            return False
        container = tuple(definition.container.split(".")) if definition.container else ()
        if self._matches_container(container, path):
            return True
        # Kotlin's callers write `Foo.create` for `Foo.Companion.create`, and a Lua module calls itself `M`.
        is_unspoken = container[-1:] in (("Companion",), ("M",), ("_M",))
        return is_unspoken and self._matches_container(container[:-1], path)

    def _matches_container(self, container: tuple[str, ...], path: str) -> bool:
        left_over = len(self.qualifiers) - len(container)
        if left_over <= 0:
            return container[-left_over:] == self.qualifiers
        return self.qualifiers[left_over:] == container and _name_the_path(self.qualifiers[:left_over], path)


def _parameters(text: str, name: str) -> tuple[str, ...] | None:
    """What the brackets after the name hold, without annotations' arguments."""
    if not (opening := re.search(rf"(?<![\w@]){re.escape(name)}\s*(?:<[^()]*>)?\(", text)):
        return None
    found, depth = [""], 0
    for character in _ANNOTATION.sub("", text[opening.end() :]).replace("->", " ").replace("=>", " "):
        depth += (character in "([<") - (character in ")]>")
        if depth < 0:
            return tuple(filter(None, map(str.strip, found)))
        if character == "," and not depth:
            found.append("")
        else:
            found[-1] += character
    return None


def _is_same_parameter(asked: str, declared: str) -> bool:
    """The type alone, the name alone or both will do, and a type with or without its package and its arguments."""
    if "<" not in asked:
        declared = re.sub(r"<.*>", " ", declared)
    asked_words, declared_words = (set(_TYPE_WORD.findall(each.replace("...", "[]"))) for each in (asked, declared))
    return asked_words <= declared_words and ("[]" in asked_words) == ("[]" in declared_words)


def split_name(text: str) -> tuple[str, ...]:
    """`Foo<T>::bar(int)` gives `Foo` and `bar`. Source and questions both pass through here, so that they agree."""
    if text.isidentifier():
        return (text,)
    if operator := _OPERATOR.search(text):
        spelling = " ".join(operator[1].split())
        gap = " " if spelling[0].isalpha() else ""
        return (*_words(text[: operator.start()].rpartition("::")[0]), f"operator{gap}{spelling}")
    if symbolic := _SYMBOLIC_NAME.search(text):
        return (*_words(text[: symbolic.start()]), symbolic[1])
    return _words(text)


def _words(text: str) -> tuple[str, ...]:
    text, removed = _RAW_PREFIX.sub("", text), 1
    while removed:
        text, removed = _INNERMOST_BRACKETS.subn("", text)
    # The last word of each part drops `struct`, `def`, `&mut` and return types.
    parts = (_WORD.findall(part) for part in _SEPARATOR.split(text.partition("(")[0]))
    return tuple(words[-1] for words in parts if words)


def _name_the_path(qualifiers: tuple[str, ...], path: str) -> bool:
    """Parts may be skipped, since `tokio::sync::Mutex` lies in `tokio/src/sync/mutex.rs`."""
    parts = iter(re.split(r"[/.]", _fold(path.rpartition(".")[0] or path)))
    return all(_fold(qualifier) in parts for qualifier in qualifiers)


def _fold(text: str) -> str:
    return text.lower().replace("-", "").replace("_", "")
