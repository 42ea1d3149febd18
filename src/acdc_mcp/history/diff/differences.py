"""The diff of declarations: pairs those of two texts, and says what happened to each."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Literal

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from acdc_mcp.facts.model import Kind
from acdc_mcp.history.diff.declarations import IMPORT, Declaration, ParsedText
from acdc_mcp.history.diff.formatting import unformatted
from acdc_mcp.history.diff.renames import COMPARED_BYTES, WORD, renamed, without_words
from acdc_mcp.records import Record
from acdc_mcp.syntax.blanking import COMMON_TOKENS, only_code
from acdc_mcp.syntax.definitions import CODE_KINDS, TYPE_KINDS

What = Literal[
    "removed",
    "renamed",
    "moved out",
    "new signature",
    "added",
    "moved in",
    "new annotations",
    "changed inside",
    "reordered",
]
"""What happened to a declaration, from what matters most to its users to what matters least."""
Pair = tuple[Declaration | None, Declaration | None]

_VALUES = ("variable", "constant", "field", "key", IMPORT)
_LAYOUT_OF_SIGNATURE = re.compile(rb"\s+|,\s*(?=[)>\]}])")
_ALIKE = 60
"""How much of a declaration's text, in percent, must arrive in another file for it to count as moved."""


class Difference(Record):
    what: What
    old: Declaration | None
    new: Declaration | None
    other_path: str = ""
    """Where it was moved to, or from."""
    members: int = 0
    """The declarations inside it that share its fate, and are not listed."""

    @property
    def declaration(self) -> Declaration:
        declaration = (self.old if self.what == "moved out" else self.new) or self.old
        assert declaration
        return declaration

    @property
    def has_new_parameters(self) -> bool:
        """Whether parameters came, went or were renamed. New types or defaults for the same ones do not count."""
        if not self.declaration.binding:
            return "(" in self.declaration.definition.signature
        old, new = ([name for name, *_ in _parameters(each)] if each else [] for each in (self.old, self.new))
        return old != new

    @property
    def has_new_signature(self) -> bool:
        """One that was moved or renamed may have a new signature as well."""
        return bool(self.old and self.new and _signature_change(self.old, self.new) == "new signature")

    @property
    def is_visible(self) -> bool:
        """Whether code that uses it could tell. It cannot if only the body of a function or a type was edited."""
        if not (self.old and self.new) or self.what != "changed inside":
            return True
        if self.declaration.definition.kind not in (*CODE_KINDS, *TYPE_KINDS, "module"):
            return True
        return _outside(self.old) != _outside(self.new) or self.old.text == self.new.text  # its members changed places


def differences(old: ParsedText, new: ParsedText, *, with_unlisted: bool = False) -> list[Difference]:
    """In the order of their lines. `with_unlisted` adds the names that only facts know."""
    olds, news = ([*each.listed, *each.unlisted] if with_unlisted else each.listed for each in (old, new))
    pairs = _with_renames(pair_up(olds, news))
    displaced = _displaced(pairs)
    found = []
    for before, after in pairs:
        what = what_happened(before, after)
        if after and not what:
            if after.name in displaced:
                what = "changed inside"
            elif after in displaced.get("", ()):
                what = "reordered"
        if what:
            found.append(Difference(what, before, after))
    return sorted(found, key=lambda each: each.declaration.definition.line)


def with_other_names(pairs: Sequence[Pair], old: ParsedText, new: ParsedText) -> list[Pair]:
    """`pairs` are those of one name. One that seems to be added or removed gets its partner, if it was renamed."""
    if all(map(all, pairs)) or not (old.text and new.text):
        return list(pairs)
    partners: dict[tuple[int, str, int], Pair] = {}
    for before, after in _with_renames(pair_up(old.listed, new.listed)):
        if before and after and before.name != after.name:
            keys = [(side, each.name, each.definition.line) for side, each in enumerate((before, after))]
            partners |= dict.fromkeys(keys, (before, after))
    found: dict[Pair, None] = {}
    for pair in pairs:
        lone = [(side, each.name, each.definition.line) for side, each in enumerate(pair) if each and not all(pair)]
        found[partners.get(lone[0], pair) if lone else pair] = None
    return [pair if pair in pairs else (_whole(pair[0]), _whole(pair[1])) for pair in found]


def _whole(declaration: Declaration | None) -> Declaration | None:
    return declaration and declaration.source.whole([declaration.definition])[0]


# Pairing


def pair_up(olds: Sequence[Declaration], news: Sequence[Declaration], containers: Mapping[str, str] = {}) -> list[Pair]:
    """Matches them by name. Overloads with the same text go together, and then those with one signature.

    `containers` gives the new name of each renamed container.
    """
    now = {each: each.definition.container for each in news} | {each: _container_now(each, containers) for each in olds}
    names = {each: (container, each.definition.name, each.definition.kind == IMPORT) for each, container in now.items()}
    keys: tuple[Callable[[Declaration], Hashable], ...] = (
        lambda each: (names[each], each.text),
        lambda each: (names[each], each.definition.signature),
        lambda each: (names[each], each.definition.kind),
        lambda each: names[each],
    )
    pairs: list[Pair] = []
    for key in keys:
        waiting: dict[Hashable, list[Declaration]] = defaultdict(list)
        for old in reversed(olds):
            waiting[key(old)].append(old)
        unmatched = []
        for new in news:
            if same := waiting[key(new)]:
                pairs.append((same.pop(), new))
            else:
                unmatched.append(new)
        olds, news = sorted((old for rest in waiting.values() for old in rest), key=_position), unmatched
    return [*pairs, *((old, None) for old in olds), *((None, new) for new in news)]


def _container_now(old: Declaration, containers: Mapping[str, str]) -> str:
    return containers.get(old.definition.container, old.definition.container)


def _position(declaration: Declaration) -> tuple[int, tuple[int, int]]:
    return declaration.definition.line, declaration.definition.name_span


def _with_renames(pairs: list[Pair]) -> list[Pair]:
    """Each round goes one level deeper, since a member can be paired only once its container is."""
    while True:
        matched = [(old, new) for old, new in pairs if old and new]
        olds, news = [old for old, new in pairs if old and not new], [new for old, new in pairs if new and not old]
        if not (olds and news):
            return pairs
        containers = {old.name: new.name for old, new in matched if old.name != new.name}
        rest = pair_up(olds, news, containers)
        if len(rest) == len(olds) + len(news):
            if not (found := _renamed(olds, news, containers, _places(pairs))):
                return pairs
            taken = {each for pair in found for each in pair}
            rest = [*found, *(pair for pair in rest if taken.isdisjoint(pair))]
        pairs = [*matched, *rest]


def _renamed(
    olds: Sequence[Declaration],
    news: Sequence[Declaration],
    containers: Mapping[str, str],
    places: Mapping[Declaration, Hashable],
) -> list[tuple[Declaration, Declaration]]:
    """An import is never renamed: one that gives way to another says nothing about either name."""
    groups: dict[Hashable, tuple[list[Declaration], list[Declaration]]] = defaultdict(lambda: ([], []))
    for old in olds:
        groups[containers.get(_parent(old), _parent(old)), old.definition.kind][0].append(old)
    for new in news:
        groups[_parent(new), new.definition.kind][1].append(new)
    open_groups = [each for each in groups.values() if all(each) and each[0][0].definition.kind != IMPORT]
    words = {word for group in open_groups for side in group for each in side for word in _words(each)}
    return [pair for before, after in open_groups for pair in renamed(before, after, places, words)]


def _parent(declaration: Declaration) -> str:
    """A key such as `"page.login.title"` stands at the top, although its name has the form of a container's member."""
    definition = declaration.definition
    return "" if definition.kind == "key" and not definition.depth else definition.container


def _words(declaration: Declaration) -> list[bytes]:
    return WORD.findall(declaration.name.encode())


def _places(pairs: Sequence[Pair]) -> dict[Declaration, Hashable]:
    """For each declaration that has no partner, the last pair before it in its container."""
    places: dict[Declaration, Hashable] = {}
    for side in (0, 1):
        last: dict[str, Pair] = {}
        present = [(each, pair) for pair in pairs if (each := pair[side])]
        for each, pair in sorted(present, key=lambda it: _position(it[0])):
            if not all(pair):
                places[each] = last.get(_parent(each))
            elif each.definition.kind != IMPORT:
                last[_parent(each)] = pair
    return places


def _displaced(pairs: Sequence[Pair]) -> dict[str, set[Declaration]]:
    """By the name of their container, the declarations that changed places in it. The top of the file is ""."""
    siblings = defaultdict(list)
    for old, new in sorted(((old, new) for old, new in pairs if old and new), key=lambda pair: _position(pair[0])):
        is_listed = old.unlisted is None and new.unlisted is None
        if is_listed and (new.definition.depth, new.definition.name) == (old.definition.depth, old.definition.name):
            siblings[new.definition.container if new.definition.depth else ""].append(new)
    displaced = {}
    for container, before in siblings.items():
        order = sorted(range(len(before)), key=lambda place: _position(before[place]))
        if edits := LCSseq.editops(list(range(len(before))), order):
            displaced[container] = {before[each.src_pos] for each in edits if each.tag == "delete"}
    return displaced


def is_moved(one: Declaration, other: Declaration) -> bool:
    """Whether a declaration that left one file is the one that appeared in another."""
    if (one.name, one.definition.kind) != (other.name, other.definition.kind):
        return False
    return fuzz.ratio(*(b" ".join(each.text[:COMPARED_BYTES].split()) for each in (one, other))) >= _ALIKE


# Judging a pair


def what_happened(old: Declaration | None, new: Declaration | None) -> What | None:
    """None if nothing did. A member that only follows its container's new name has not changed."""
    if not (old and new):
        return "added" if new else "removed"
    is_renamed = old.definition.name != new.definition.name or (old.name != new.name and not _parent(new))
    if is_renamed and new.definition.kind != "constructor":
        return "renamed"
    if what := _signature_change(old, new):
        return what
    before, after = _without_new_names(old, new, old.text, new.text)
    if before == after or unformatted(old.source.language, before) == unformatted(new.source.language, after):
        return None
    return "changed inside"


def _without_new_names(old: Declaration, new: Declaration, before: bytes, after: bytes) -> tuple[bytes, bytes]:
    if old.name == new.name:
        return before, after
    words = set(_words(old)) ^ set(_words(new))
    return without_words(before, words), without_words(after, words)


def _signature_change(old: Declaration, new: Declaration) -> What | None:
    """None if the signatures are the same, or if both are values, which have none."""
    if old.definition.kind in _VALUES and new.definition.kind in _VALUES:
        return None
    signatures = ((it.whole_signature or it.signature).encode() for it in (old.definition, new.definition))
    before, after = (_LAYOUT_OF_SIGNATURE.sub(b"", each) for each in _without_new_names(old, new, *signatures))
    if before == after:
        return None
    language = new.source.language
    if language and language.types_are_hints and old.binding and new.binding:
        is_function = old.binding.kind is new.binding.kind is Kind.FUNCTION
        if is_function and old.binding.flags == new.binding.flags and _parameters(old) == _parameters(new):
            return "new annotations"
    return "new signature"


def _parameters(declaration: Declaration) -> list[tuple[str, int, list[bytes]]]:
    """Each one's name, flags and default."""
    source, binding = declaration.source, declaration.binding
    if not (source.facts and binding):
        return []
    parameters = (source.facts.bindings[each] for each in binding.parameters)
    return [(it.name, it.flags, unformatted(source.language, source.text[it.body_at : it.end])) for it in parameters]


def _outside(declaration: Declaration) -> tuple[list[bytes], int]:
    """What no signature shows: the decorators before it, and its flags."""
    source, definition = declaration.source, declaration.definition
    before_name = source.text[definition.span[0] : definition.name_span[0]]
    code = only_code(source.language.tokens if source.language else COMMON_TOKENS, before_name).lstrip()
    without_doc_comment = before_name[len(before_name) - len(code) :]
    return unformatted(source.language, without_doc_comment), declaration.binding.flags if declaration.binding else 0
