"""Finds where a lost name still stands, and tells those places from the ones where it means something else."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from acdc_mcp.analysis.changes.change_set import ChangeSet, module_word
from acdc_mcp.analysis.leftovers.lost import Lost, Sort, is_program
from acdc_mcp.analysis.leftovers.records import is_record, is_translation
from acdc_mcp.analysis.leftovers.spellings import folded, is_compound, parts_of, spellings, stands_as_a_name, whole
from acdc_mcp.facts.model import NONE, TOP, Kind, Region
from acdc_mcp.index.roles import Role
from acdc_mcp.languages import family_of
from acdc_mcp.navigation.regions import Regions
from acdc_mcp.search.exact.pattern import literal_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Foreign, Module, Symbol, declared_in

_DECLARED = (Sort.DEFINITION, Sort.FIELD)
_PATHS = (Sort.ROUTE, Sort.URL)
_LOCAL = "-local-"
"""In place of the owner of a local variable or a parameter."""
_COMMON = 40
"""A plain word that so many files hold surely has other meanings."""
_MOST_KEYS = 8
"""A plain word that is a key more often than this has other meanings, even in its owner's files."""
_NEAR = 300
"""How many bytes before a quoted name its owner may be named, as in `model = Order` and then `fields = ["total"]`."""
_FAR = 8000
"""The same for a name of several parts, however it stands."""
_HOLE = re.compile(r"<[^>]*>|\$?\{[^}]*\}|(?<!\w):\w+|\*\w*|%\w")
_IN_A_FILES_PATH = re.compile(rb"""[\s"'`(][.@~][^\s"'`]*\Z""")
_IN_A_TAG = re.compile(rb"""(?:\{[{%]|\$\{|<%)(?:[^}%>"'\n]*[^-\w.:}%>"'\n])?(?<!\w\|)(?<!\| )(?:(?<=[ {($])\.)?\Z""")
"""What precedes a variable in a template. In Go's, that ends with a dot."""
_BOUND = re.compile(rb"\b(?:for|set|as|macro|block|do \|)[\w, ]*\0|\0 ?(?:=(?!=)|: )")
"""How a template gives a value to a variable, whose own place is a NUL."""
_SELECTOR_OR_VARIABLE = rb"(?:[.#$@]|\{\{ ?)%s(?![-\w])"
_QUOTED_ALONE = rb"""(?<!class=)(?<!className=)["'`]%s["'`]"""
_QUALIFIER = re.compile(rb"(\w+)(?:\(\))?(?:\??\.|::|#|->|__)\Z")


class Place(NamedTuple):
    file: File
    at: int
    lost: Lost
    """In the spelling that stands here."""

    @property
    def before(self) -> bytes:
        return self.file.text[max(self.at - _NEAR, 0) : self.at]


class NameSearch:
    def __init__(self, changes: ChangeSet, broken: Collection[tuple[str, str, int]]) -> None:
        """`broken` has the repository, path and line of each break."""
        self._changes, self._project, self._broken = changes, changes.after.project, broken
        self._holders: dict[str, list[File]] = {}
        self._regions = cache(partial(Regions, may_parse=False))
        self._by_place = cache(_bindings_and_references)
        self._alive: set[Lost] = set()
        """The undeclared names that their own repository still uses, so that no other spelling is stale either."""
        self.ambiguous = Counter[str]()
        """How often a renamed name of several parts stands where it may mean another definition."""

    def places(self, lost: Lost) -> Iterator[Place]:
        if lost.sort is Sort.PASSED:
            yield from self._in_templates(lost)
            return
        if lost.sort is Sort.TEXT and (not self._is_own_word(lost) or self._is_kept_beside_successor(lost)):
            return
        may_be_swapped = lost.replacement and lost.sort not in (*_DECLARED, Sort.KEY, Sort.ROUTE)
        if may_be_swapped and not self._is_new(replace(lost, name=lost.replacement)):
            if lost.sort is not Sort.SETTING or not lost.home.traits.is_code:
                return
            lost = replace(lost, replacement="")
        yield from self._in_one_spelling(lost, is_original=True)
        has_spellings = is_compound(lost.replacement) if lost.sort is Sort.DEFINITION else lost.replacement
        has_spellings = has_spellings and is_compound(lost.name) and lost.sort not in _PATHS and "." not in lost.name
        if has_spellings and lost not in self._alive:
            now = self._changes.now(lost.home)
            others = dict(zip(spellings(lost.name)[::-1], spellings(lost.replacement)[::-1], strict=True))
            for name, replacement in others.items():
                if name not in (lost.name, replacement) and not (now and whole(name).search(now.text)):
                    other = replace(lost, name=name, replacement=replacement)
                    yield from self._in_one_spelling(other, is_original=False)

    def _is_new(self, name: Lost) -> bool:
        """A word that gives way to one that the project already had was swapped, and not renamed."""
        word, pattern = _word_and_pattern(name)
        earlier = map(self._changes.earlier, self.holding(word))
        places = (Place(file, it.start(), name) for file in earlier if file for it in pattern.finditer(file.text))
        return not any(name.sort not in _PATHS or _is_url(each) for each in places)

    def _is_own_word(self, lost: Lost) -> bool:
        """It is if it was quoted alone, or is a selector or a variable anywhere. Most others are those of CSS."""
        if lost.home.traits.kind == "data" or re.search(r"_|[a-z][A-Z]", lost.name):
            return True
        word = re.escape(lost.name.encode())
        if re.search(_QUOTED_ALONE % word, lost.home.text):
            return True
        pattern = re.compile(_SELECTOR_OR_VARIABLE % word)
        return any(pattern.search(each.text) for each in (lost.home, *self.holding(lost.name)))

    def _is_kept_beside_successor(self, lost: Lost) -> bool:
        """Whether the change edited a data file, and left both names in it. Then one use only took the other key."""
        words = [whole(each.rpartition(".")[2]) for each in (lost.name, lost.replacement)]
        edited = (new for _, new in self._changes.files if new and new.traits.kind == "data" and is_program(new))
        return any(all(word.search(each.text) for word in words) for each in edited)

    def _in_templates(self, lost: Lost) -> Iterator[Place]:
        """A template's variable is left behind if no code may pass it any more, and no template gives it a value."""
        if len(self._project.matches(lost.name).docs) > _COMMON:
            return
        files = [it for it in self._project.holding(lost.name) if it.source == lost.home.source and is_program(it)]
        places = [Place(file, it.start(), lost) for file in files for it in whole(lost.name).finditer(file.text)]
        uses = [each for each in places if not each.file.traits.kind and _IN_A_TAG.search(each.before)]
        around = (it.before[-40:] + b"\0" + it.file.text[it.at + len(lost.name) :][:3] for it in uses)
        if not any(map(self._may_pass, places)) and not any(map(_BOUND.search, around)):
            yield from uses

    def _may_pass(self, place: Place) -> bool:
        """Any code with the name may, but a local only through `locals()` or as the short key of `{ total }`."""
        if not (self.is_code(place) and self._other_meaning(place) == _LOCAL):
            return place.file.traits.is_code
        as_local = rb"\b(?:locals|vars)\(\)|[{,]\s*%s\s*[,}]" % re.escape(place.lost.name.encode())
        return bool(re.search(as_local, place.file.text))

    def holding(self, text: str) -> list[File]:
        """The files of own code that hold a text, less the records of the past."""
        project, own = self._project, self._project.everything.own
        if text not in self._holders and len(text) > 2:
            docs = np.flatnonzero(matching_files(own, literal_pattern(text, case_sensitive=True), project.budget))
            files = project.with_others(docs.tolist(), text)
            self._holders[text] = [each for each in files if project.is_in(own, each) and not is_record(each)]
        return self._holders.get(text, [])

    def _in_one_spelling(self, lost: Lost, *, is_original: bool) -> Iterator[Place]:
        word, pattern = _word_and_pattern(lost)
        files = self.holding(word)
        is_plain = not is_compound(lost.name) and lost.sort not in (*_PATHS, Sort.SETTING)
        is_common = is_plain and len(files) > _COMMON
        if is_common:
            owner = lost.owner.lower().encode()
            files = [each for each in files if owner and owner in each.text.lower()]
        for source, group in groupby(sorted(files, key=lambda it: str(it.source)), lambda it: it.source):
            is_home = source == lost.home.source
            places = [Place(file, found.start(), lost) for file in group for found in pattern.finditer(file.text)]
            places = [each for each in places if not (_is_no_name_of_code(each) or _is_out_of_reach(each))]
            if is_plain:
                yield from filter(self._is_in_mirror, places)
            if is_plain and is_home and lost.sort is Sort.FIELD and lost.home.traits.kind == "schema":
                yield from self._of_column(lost, places)
            if self._changes.is_late() or (is_plain and not is_home) or any(map(self._is_newly_written, places)):
                continue
            if lost.sort in _DECLARED and is_original:
                yield from self._of_declaration(lost, places, is_plain, is_common)
            elif not any(self._keeps_alive(each, is_original) for each in places):
                yield from (each for each in places if self._is_stale_word(each, is_plain))
            elif is_home:
                self._alive.add(lost)

    def _is_newly_written(self, place: Place) -> bool:
        """A change that writes a name into the program means to keep it. A renamed field's may stay for its column."""
        file, lost, line = place.file, place.lost, place.file.line_at(place.at)
        lines = self._changes.lines(file)
        if not (lines.is_edited(line) and is_program(file)) or _is_comment(place):
            return False
        if lost.sort not in _DECLARED or not lost.replacement:
            return True
        older, earlier = lines.older(line), self._changes.earlier(file)
        was_there = older and earlier and lost.name.encode() in earlier.line_text(older)
        return lost.sort is Sort.DEFINITION and not was_there

    # A definition or a field

    def _is_in_mirror(self, place: Place) -> bool:
        """Whether code in another language, in a file that is named for its owner, still reads a renamed field."""
        file, lost = place.file, place.lost
        is_named = folded(module_word(file)) == folded(lost.owner)
        return is_named and _may_mirror(place) and place.before.endswith(b".") and self.is_code(place)

    def _of_column(self, lost: Lost, places: list[Place]) -> list[Place]:
        """A schema's plain field is left as a key in files whose paths name its owner, and no other that has one."""
        owners = {_spaced(each.container.rpartition(".")[2]) for each in lost.home.definitions_named(lost.name)}
        keys = (it for it in places if it.file.has_facts and it.file.text.startswith(b":", it.at + len(lost.name)))
        own = (it for it in keys if {each for each in owners if each in _spaced(it.file.path)} == {_spaced(lost.owner)})
        found = [each for each in own if self.is_code(each) and not self._is_newly_written(each)]
        return found if len(found) <= _MOST_KEYS else []

    def _of_declaration(self, lost: Lost, places: list[Place], is_plain: bool, is_common: bool) -> Iterator[Place]:
        """If other code declares the name too, only a place that names the owner counts."""
        rivals, open_places, declared = {""} if is_common else set(), [], 0
        for each in places:
            if self._changes.is_late():
                return
            if not self.is_code(each):
                open_places.append(each)
            elif is_common or (str(each.file.source), each.file.path, each.file.line_at(each.at)) in self._broken:
                continue
            elif (owner := self._other_meaning(each)) is not None:
                rivals.add(owner)
                declared += 1
            elif not is_plain or each.file.traits.kind == "schema":
                open_places.append(each)
        if lost.owner in rivals:
            return
        names = [each for each in open_places if not is_plain or _stands_as_a_name(each)]
        stale = [each for each in names if not rivals or _names_owner(each, rivals)]
        if lost.replacement and not is_plain and stale:
            self.ambiguous[lost.name] += len(names) - len(stale) + declared
        yield from stale

    def is_code(self, place: Place) -> bool:
        return place.file.traits.is_code and self._regions(place.file).at(place.at) is Region.CODE

    def _other_meaning(self, place: Place) -> str | None:
        """The owner of what the code here declares or surely means, which may be unknown. None if it means nothing."""
        file, lost = place.file, place.lost
        if _may_mirror(place):
            return None
        if not file.has_facts:
            return next((it.container or module_word(file) for it in file.definitions_named(lost.name)), None)
        bindings, references = self._by_place(file)
        symbols = [Symbol(file, bindings[place.at])] if place.at in bindings else []
        if place.at in references:
            ends = [it.end for it in self._changes.after(file).names.resolve(file, references[place.at])]
            if any(isinstance(each, Foreign | Module) for each in ends):  # it may be a package's, or only come from one
                return None if folded(lost.owner).endswith(_qualifier(place) or " ") else ""
            symbols += (each.symbol for each in declared_in(ends))
        for symbol in (each for each in symbols if each.binding.kind is not Kind.IMPORT):
            owner = _owner_of(symbol)
            if symbol.binding.scope == TOP:
                return module_word(symbol.file)
            if owner is None or owner.binding.kind is Kind.FUNCTION:
                return _LOCAL
            if owner.binding.owner != NONE and (type_ := self._changes.after(file).members.owner(symbol)):
                return type_.binding.name  # it is in a block of methods for that type
            if owner.binding.name or not lost.replacement:  # else it is a key of a literal, which may be stale too
                return owner.binding.name
        return None

    # Any other name

    def _keeps_alive(self, place: Place, is_original: bool) -> bool:
        """Whether this place shows that the name is still in use, in all of its repository."""
        file, lost = place.file, place.lost
        if not is_program(file):
            return lost.sort is Sort.CODE and self.is_code(place) and self._other_meaning(place) is not None
        is_home, is_kin = file.source == lost.home.source, file.language in family_of(lost.home.language)
        if lost.sort is Sort.ATTACHED:
            member = place._replace(at=place.at + lost.name.rindex(".") + 1)
            is_set = re.match(rb"\w+ ?=(?!=)", file.text[member.at : member.at + _NEAR])
            return not is_home or (self.is_code(place) and (bool(is_set) or self._other_meaning(member) is not None))
        is_source = file.traits.is_code and not _is_comment(place)
        if not is_original or lost.sort is Sort.CODE:
            return is_source and (is_kin or lost.sort is not Sort.FIELD)
        if lost.sort is Sort.KEY:
            return not lost.replacement and (bool(file.roles & Role.DATA) or self.is_code(place))
        if not lost.replacement or not is_home:
            return is_source and lost.sort is not Sort.ROUTE and not (lost.sort is Sort.URL and lost.replacement)
        return self.is_code(place) and lost.sort is Sort.TEXT and self._other_meaning(place) is not None

    def _is_stale_word(self, place: Place, is_plain: bool) -> bool:
        if place.lost.sort in _PATHS:
            return _is_url(place)
        if place.lost.sort is Sort.KEY and not place.lost.replacement and self.is_code(place):
            return False
        return not is_plain or (_stands_as_a_name(place) and not self.is_code(place))


def _bindings_and_references(file: File) -> tuple[dict[int, int], dict[int, int]]:
    """Their numbers, by their places."""
    bindings = {each.at: number for number, each in enumerate(file.facts.bindings) if each.name}
    return bindings, {each.at: number for number, each in enumerate(file.facts.exprs)}


def _owner_of(symbol: Symbol) -> Symbol | None:
    """The members of a Kotlin companion object are named through its class."""
    owner = symbol.container
    is_companion = owner and owner.number in owner.scope.names.get("Companion", ())
    return owner.container if owner and is_companion else owner


def _word_and_pattern(lost: Lost) -> tuple[str, re.Pattern[bytes]]:
    """What to seek in the index, and then in a text. A route is found with anything in its holes, after any prefix."""
    if lost.sort not in _PATHS:
        return lost.name, whole(lost.name)
    pieces = _HOLE.split("/" + lost.name.strip("/"))
    pattern = r"[^/\n]{1,60}?".join(map(re.escape, pieces)) + r"(?![-\w]|\.\w)"
    if len(pieces) > 1 and pieces[-1] and lost.replacement and pieces[-1] not in lost.replacement:
        # Its renamed end may also be added to a URL that a variable holds, as in `url + "/pay"`.
        pattern = rf"""(?m){pattern}|^[^/\n]*\w \+ ["']{re.escape(pieces[-1])}["']"""
        pieces = pieces[-1:]
    return max(re.findall(r"\w+", " ".join(pieces)), key=len, default=""), re.compile(pattern.encode())


def _is_url(place: Place) -> bool:
    return not _IN_A_FILES_PATH.search(place.before)


def _is_no_name_of_code(place: Place) -> bool:
    """Whether it is a property of CSS, or a definition's name that is a part of a link or of a file's path here."""
    end = place.at + len(place.lost.name)
    after = place.file.text[end : end + 2]
    if place.file.name.endswith((".css", ".scss", ".less")):
        return after == b": " and place.before[-1:].isspace() and not place.lost.name.startswith("--")
    is_in_path = place.lost.sort is Sort.DEFINITION and place.before.endswith(b"/") and not place.file.has_facts
    return is_in_path and bool(re.search(rb"://\S*\Z", place.before) or re.match(rb"\.\w", after))


def _is_out_of_reach(place: Place) -> bool:
    """Whether its file is of a kind that would not name such a thing, or would show its owner too."""
    file, lost, kind = place.file, place.lost, place.file.traits.kind
    is_other_code = kind == "code" and file.language not in family_of(lost.home.language)
    if lost.sort in (Sort.DEFINITION, Sort.CODE) and kind == "data" and is_translation(file):
        return True
    is_far_code = kind == "code" and not file.path.startswith(lost.home.folder)
    if lost.is_private and (is_other_code or kind == "data" or (is_far_code and file.traits.has_no_lookup_by_name)):
        return True
    if is_compound(lost.name) or lost.sort not in _DECLARED or lost.home.traits.kind == "schema":
        return False
    if lost.replacement or not kind:
        return is_other_code and lost.sort is Sort.DEFINITION
    if lost.sort is Sort.FIELD:
        return is_other_code or not _shows_owner(file, lost)
    is_called_in_prose = kind == "prose" and file.text.startswith(b"(", place.at + len(lost.name))
    return not (is_called_in_prose or folded(lost.owner).endswith(_qualifier(place) or " "))


def _shows_owner(file: File, lost: Lost) -> bool:
    """A variable that holds a literal is no name that other files know."""
    if lost.owner.islower() and lost.owner != module_word(lost.home):
        return file.path == lost.home.path
    return folded(lost.owner) in folded(file.path + file.text.decode())


def _may_mirror(place: Place) -> bool:
    """Code in another language often has its own copy of a type, which must follow when a field is renamed."""
    lost = place.lost
    return (
        lost.sort is Sort.FIELD and bool(lost.replacement) and place.file.language not in family_of(lost.home.language)
    )


def _spaced(name: str) -> str:
    """`api/PriceLists` gives " api price list ", in which a name can be sought as whole words."""
    return f" {' '.join(each.lower().removesuffix('s') for each in parts_of(name))} "


def _qualifier(place: Place) -> str:
    found = _QUALIFIER.search(place.before[-80:])
    return folded(found[1].decode()) if found else ""


def _is_comment(place: Place) -> bool:
    return place.file.has_facts and place.file.facts.region_at(place.at) is Region.COMMENT


def _stands_as_a_name(place: Place) -> bool:
    if place.file.traits.kind == "schema":
        return bool(place.lost.replacement)
    if place.file.traits.kind == "data" and place.lost.sort is Sort.DEFINITION:  # a bare word there is wording
        return bool(_qualifier(place))
    lost, is_in_string = place.lost, place.file.has_facts and not _is_comment(place)
    if is_in_string and lost.home.traits.has_no_lookup_by_name and lost.owner == module_word(lost.home):
        return bool(_qualifier(place))
    return stands_as_a_name(place.file.text, place.at, place.lost.name)


def _names_owner(place: Place, rivals: set[str]) -> bool:
    """As `order.total` does. A renamed one may also follow its owner with no rival between: a plain word, closely."""
    text, lost, before = place.file.text, place.lost, place.before
    has_only_locals, rivals = rivals == {_LOCAL}, rivals - {"", _LOCAL}
    if qualifier := _qualifier(place):
        if has_only_locals and is_compound(lost.name):
            return True
        if qualifier.endswith(folded(lost.owner)):
            return qualifier not in map(folded, rivals)
        if not is_compound(lost.name) or (rivals and lost.owner.islower()):  # a module's name is no member
            return False
    if not lost.replacement and (rivals or qualifier or lost.sort is not Sort.FIELD or not is_compound(lost.name)):
        return False
    if is_compound(lost.name):
        earlier = folded(place.file.path + text[max(place.at - _FAR, 0) : place.at].decode(errors="ignore"))
        return earlier.rfind(folded(lost.owner)) > max((earlier.rfind(folded(each)) for each in rivals), default=-1)
    start = before.rfind(lost.owner.encode())
    return start >= 0 and before[-1:] in b"\"'" and not any(each.encode() in before[start + 1 :] for each in rivals)
