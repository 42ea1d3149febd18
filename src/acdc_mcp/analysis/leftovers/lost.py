"""The names that a change took away, read from its declarations and from the words of its edited lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import islice

from acdc_mcp.analysis.changes.change_set import (
    ADDED,
    REMOVED,
    RENAMED,
    Changed,
    ChangeSet,
    module_word,
)
from acdc_mcp.analysis.leftovers.records import is_record, is_translation
from acdc_mcp.analysis.leftovers.spellings import is_compound, stands_as_a_name, whole
from acdc_mcp.facts.model import TOP, Kind, Op, Region, Use, Visibility
from acdc_mcp.history.diff.declarations import IMPORT
from acdc_mcp.index.analysis import stems
from acdc_mcp.index.roles import Role
from acdc_mcp.navigation.regions import Regions
from acdc_mcp.navigation.subject import Target
from acdc_mcp.records import Record
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import Object, declared_in

_NOT_THE_PROGRAM = int(Role.TEST | Role.DOC | Role.EXAMPLE)
_FIELDS = ("field", "property", "variable", "constant")
_ACCESSOR = re.compile(r"(?:get|is)([A-Z])(\w+)")
_TOKEN = re.compile(r"(?:--)?\w+(?:[-.]\w+)*|\S")
_SETTING = re.compile(r"(?<![\w-])--[a-z]+(?:-[a-z]+)*+(?![\w-])|\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
"""A flag, or an environment variable."""
_ROUTE = re.compile(
    r"""(?<=["'`])(?:[A-Z]+ )?\^?"""
    r"""(/(?!/|(?:dev|etc|proc|tmp|usr|var)/)[^\s"'`.?]{2,}|[a-z_][-\w]*+(?:/[^\s"'`.?]*)?/(?:[<:{][^\s"'`?]*)?)"""
    r"""\$?(?=["'`])"""
)
_PASSED = re.compile(r"""(?:["'@]|[(,] ?(?=\w+=))([A-Za-z]\w+)(?:["'] ?[:,=\]]| ?=(?!=))""")
"""A name under which code may pass a value to a template: a key, a keyword, or a variable of Rails."""
_ATTACHED = re.compile(rb"\b((?:request|req|g|ctx|res\.locals|\w+\.state))\.(\w+) ?=(?!=)")
_KEY = re.compile(rb"""(?<![^\s"'{\[,:=])[^\s"'{\[,:=]++(?=["']? ?[:=\]])""")
_BEFORE_AN_OPTION = re.compile(rb"""<[A-Z][^<>]*\s(?!name=|id=)\w+=(?:\{[^{}]*)?["']\Z""")
"""A word that is given to a component, as in `<Dialog variant="sheet">`, is one of its choices and stays so."""
_STARTS_A_PROGRAM = re.compile(r"(?i)spawn|exec|subprocess|popen|system\(")
"""A flag on such a line is another program's."""
_LONGEST_LINE = 500
_MOST_OWNERS = 10


class Sort(Enum):
    DEFINITION = auto()
    FIELD = auto()
    """A definition whose name also travels as data, into other languages and other spellings."""
    KEY = auto()
    SETTING = auto()
    ROUTE = auto()
    """A path in a decorator, where a route is surely declared."""
    URL = auto()
    """Any other path in a string of the code."""
    TEXT = auto()
    """Any other name that stood in a string, a template or a config file."""
    PASSED = auto()
    """A name that the code no longer gives a value, and that a template may have had from it."""
    ATTACHED = auto()
    """What code puts on a request for later code to read, with its holder: `request.tenant`."""
    CODE = auto()
    """A name in code that nothing declares for other files: a parameter, a keyword, a local."""


class Lost(Record):
    name: str
    replacement: str
    """Empty if it was removed."""
    sort: Sort
    home: File
    """The older state of a file that had it."""
    owner: str = ""
    """The name of the type or module that declared it."""
    is_private: bool = False
    """Whether no code in another language, and no data, can have meant it."""


def lost_names(changes: ChangeSet) -> list[Lost]:
    """One for each name and owner."""
    words = list(_words(changes))
    successors = {each.name: each.replacement for each in words if each.replacement}
    found = [*_definitions(changes, successors), *_keys(changes), *_attached(changes)]
    known = {each.name for each in found} | {it.old.definition.name for it in changes.renames if it.old}
    known |= {each.name for each in changes.edited}  # a file's name is sought as a path
    by_name: dict[str, dict[tuple[str, str, bool], Lost]] = defaultdict(dict)
    for each in (*found, *(it for it in words if it.name not in known)):
        is_passed = each.sort is Sort.PASSED
        lost = replace(each, replacement=successors.get(each.name, "")) if is_passed else each
        by_name[lost.name].setdefault((lost.owner, lost.replacement, is_passed), lost)
    return [each for alike in by_name.values() for each in islice(alike.values(), _MOST_OWNERS)]


def is_program(file: File) -> bool:
    return not (file.roles & _NOT_THE_PROGRAM or is_record(file))


def _definitions(changes: ChangeSet, successors: Mapping[str, str]) -> Iterator[Lost]:
    """One that was rewritten under a like name counts as renamed. `successors` has the words that replaced others."""
    added = {each.target.definition.name for each in changes.changed if each.change == ADDED}
    for each in changes.changed:
        if not each.old or each.change not in (REMOVED, RENAMED) or is_record(each.old.file):
            continue
        old, home = each.old.definition, each.old.file
        owner = old.container.removesuffix(".Companion").rpartition(".")[2]
        has_moved = owner and old.name in added  # perhaps to a supertype, unless it is a class
        if has_moved and old.kind == "class" and not _is_still_there(changes, each):
            yield from (Lost(owner + joint + old.name, "", Sort.KEY, home) for joint in (".", "::"))
        is_local = any(it.binding.scope != TOP and not owner for it in each.old.symbols)
        if old.kind in (IMPORT, "module") or has_moved or is_local or _is_still_there(changes, each):
            continue
        if old.signature.startswith("export default") and not is_compound(old.name):  # importers choose their own name
            continue
        replacement = each.new.definition.name if each.new else ""
        if not replacement and (successor := successors.get(old.name, "")) in added:
            before, after = (set(stems(name.encode())) for name in (old.name, successor))
            replacement = successor if before & after else ""
        sort = Sort.FIELD if old.kind in _FIELDS else Sort.DEFINITION
        yield Lost(old.name, replacement, sort, home, owner or module_word(home), _is_private(each.old))
        if owner and _ACCESSOR.fullmatch(old.name):
            yield Lost(_property_of(old.name), _property_of(replacement), Sort.FIELD, home, owner)


def _property_of(accessor: str) -> str:
    return _ACCESSOR.sub(lambda it: it[1].lower() + it[2], accessor)


def _is_private(target: Target) -> bool:
    """In most languages a private field still travels, through an accessor or a library that reflects on it."""
    if target.definition.kind in _FIELDS and not target.file.traits.has_no_lookup_by_name:
        return False
    return any(each.binding.visibility in (Visibility.PRIVATE, Visibility.PACKAGE) for each in target.symbols)


def _is_still_there(changes: ChangeSet, changed: Changed) -> bool:
    """Whether its place still answers to the name: through an overload, an import or a supertype."""
    assert changed.old
    old, now = changed.old.definition, changes.now(changed.old.file)
    if now is None:
        return False
    if any(each.full_name == old.full_name for each in now.definitions_named(old.name)):
        return True
    if not now.has_facts:
        return False
    if now.language != changed.old.file.language and now.definitions_named(_property_of(old.name)):
        return True  # a class of Java became one of Kotlin
    if not old.container:
        return old.name in now.facts.scopes[TOP].names
    members, owners = changes.after(now).members, now.definitions_named(old.container.rpartition(".")[2])
    symbols = (symbol for each in owners for symbol in Target(now, each).symbols)
    classes = (Object(each) for each in symbols if each.binding.kind is Kind.CLASS)
    return any(declared_in(members.inherited(it, old.name, use)) for it in classes for use in (Use.READ, Use.CALL))


def _keys(changes: ChangeSet) -> Iterator[Lost]:
    for old, new in changes.files:
        if not (old and new and old.traits.kind == "data" and is_program(old)):
            continue
        if not Counter(_KEY.findall(old.text)) - Counter(_KEY.findall(new.text)):
            continue  # only values were edited, and parsing a large file is slow
        if changes.is_late():
            continue
        for each in changes.differences(old, new):
            if each.old and each.change in (REMOVED, RENAMED):
                key, now = each.old.definition, each.new.definition if each.new else None
                if key.container:
                    yield Lost(key.full_name, now.full_name if now else "", Sort.KEY, old)
                is_own_top = not (key.container or old.path.startswith("."))  # a hidden file is another tool's
                if (is_compound(key.name) or is_own_top) and not whole(key.name).search(new.text):
                    yield Lost(key.name, now.name if now else "", Sort.KEY, old)


def _attached(changes: ChangeSet) -> Iterator[Lost]:
    """Nothing declares these. One counts as renamed if its file now sets just one other on the same holder."""
    for old, new in changes.files:
        if old and new and old.has_facts and is_program(old):
            before, after = set(_ATTACHED.findall(old.text)), set(_ATTACHED.findall(new.text))
            for holder, name in sorted(before - after):
                gained = [b".".join(each).decode() for each in after - before if each[0] == holder]
                if len(gained) == 1:
                    yield Lost(f"{holder.decode()}.{name.decode()}", gained[0], Sort.ATTACHED, old)


def _words(changes: ChangeSet) -> Iterator[Lost]:
    """Those that left a file. The replacement is what most often stands in their place."""
    votes: dict[tuple[str, Sort], Counter[str]] = {}
    homes: dict[str, File] = {}
    for old, new in changes.files:
        if not (old and is_program(old)) or changes.is_late():
            continue
        if old.traits.kind == "data" and is_translation(old):  # its values are wording, and `_keys` has the rest
            continue
        lines, kept = changes.lines(old), set(_tokens_in(new.text.decode() if new else ""))
        regions = Regions(old)
        for number in (each for stretch in lines.removed for each in stretch if each <= old.line_count):
            start, end = old.span_of_line(number)
            newer = lines.newer(number) if new else None
            after = new.text[slice(*new.span_of_line(newer))].decode() if new and newer else ""
            if end - start > _LONGEST_LINE or len(after) > _LONGEST_LINE:
                continue
            for name, replacement, sort in _edits(old.text[start:end].decode(), after):
                if name in kept or (sort is Sort.TEXT and _is_swapped_file(changes, name, replacement, after)):
                    continue
                if is_translation(old) and not _is_key(old.text[start:end], name):
                    continue
                if found := _sort_at(old, regions, start, name, sort):
                    votes.setdefault((name, found), Counter())[replacement] += bool(replacement)
                    homes.setdefault(name, old)
    for (name, sort), replacements in votes.items():
        replacement = replacements.most_common(1)[0][0]
        if replacement or homes[name].traits.is_code:  # what a config file drops is most often another tool's setting
            yield Lost(name, replacement, sort, homes[name])


def _is_key(line: bytes, name: str) -> bool:
    """As in `'pay_now' => 'Pay'` or `<string name="pay_now">`."""
    return bool(re.search(rb"""^\W*%s\W? ?[:=]|\b(?:name|id)="%s\"""" % ((re.escape(name.encode()),) * 2), line))


def _is_swapped_file(changes: ChangeSet, name: str, replacement: str, line: str) -> bool:
    """Whether the line named one file and now names another, and both are there."""
    ending = re.search(rf"{re.escape(replacement)}(\.\w+)", line)
    if ending is None:
        return False
    return all(changes.after.project.ending(each + ending[1]) for each in (name, replacement))


def _sort_at(file: File, regions: Regions, line_start: int, name: str, sort: Sort) -> Sort | None:
    """What the place adds to the shape of a name. None if it is no name there."""
    at = file.text.find(name.encode(), line_start)
    if not file.has_facts:
        if sort is Sort.TEXT and file.traits.kind == "code" and regions.at(at) is Region.CODE and name.isidentifier():
            return Sort.CODE if is_compound(name) else None
        if sort is Sort.TEXT and file.traits.kind == "data":  # a plain word there is wording
            is_package = file.text.startswith(b"@", at + len(name))  # as in `uses: docker/build-push@v6`
            return sort if is_compound(name) and not is_package else None
        if name.startswith("--") and file.traits.kind == "code" and _is_argument(file.text, line_start, at, name):
            return None
        is_expression = ("." in name and file.text[at - 1 : at] not in b"\"'") or file.text.endswith(b"::", 0, at)
        return None if is_expression or sort in (Sort.URL, Sort.PASSED) else sort
    region = file.facts.region_at(at)
    is_option = not is_compound(name) and _BEFORE_AN_OPTION.search(file.text, max(at - _LONGEST_LINE, 0), at)
    is_wording = sort is Sort.TEXT and not is_compound(name) and not stands_as_a_name(file.text, at, name)
    if region is Region.COMMENT or is_option or is_wording:
        return None
    if sort is Sort.URL and any(it.op is Op.DECORATOR and it.start <= at < it.end for it in file.facts.exprs):
        return Sort.ROUTE
    if region is Region.CODE and sort is not Sort.PASSED and not file.text.endswith(b"env.", 0, at):
        return Sort.CODE if is_compound(name) and name.isidentifier() else None
    return sort


def _is_argument(script: bytes, line_start: int, at: int, flag: str) -> bool:
    """A bare flag within a script's line is given to another program. Its own stand in a `case` or a string."""
    before, end = script[line_start:at], at + len(flag)
    return bool(re.fullmatch(rb"[^#\"']*\w ", before)) and script[end : end + 1] not in b")|"


def _tokens_in(text: str) -> Iterator[str]:
    for token in set(_TOKEN.findall(text)):
        yield from (token, *token.split("."))
    yield from _ROUTE.findall(text)


def _edits(before: str, after: str) -> Iterator[tuple[str, str, Sort]]:
    """The names that one line lost, each with what took its place."""
    old_routes, new_routes = _ROUTE.findall(before), _ROUTE.findall(after)
    for place, route in enumerate(old_routes):
        yield route, new_routes[place] if len(old_routes) == len(new_routes) else "", Sort.URL
    is_command = _STARTS_A_PROGRAM.search(before)
    yield from ((name, "", Sort.SETTING) for name in _SETTING.findall(before) if not (is_command and name[0] == "-"))
    yield from ((name, "", Sort.PASSED) for name in _PASSED.findall(before) if not _SETTING.fullmatch(name))
    olds, news = _TOKEN.findall(before), _TOKEN.findall(after)
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, olds, news, False).get_opcodes():
        if tag == "replace" and old_end - old_start == new_end - new_start:
            for old, new in zip(olds[old_start:old_end], news[new_start:new_end], strict=True):
                for name, replacement in _differing_parts(old, new):
                    is_alike = re.sub(r"\d", "", name.lower()) == re.sub(r"\d", "", replacement.lower())
                    if not is_alike and re.match(r"[-_]*[^\W\d]", name) and not replacement.endswith("_"):
                        yield name, replacement, Sort.SETTING if _SETTING.fullmatch(name) else Sort.TEXT


def _differing_parts(old: str, new: str) -> list[tuple[str, str]]:
    """Of `order.due_after`, the part that changed. Of `page.login.title`, whose parts are plain words, the whole."""
    olds, news = old.split("."), new.split(".")
    pairs = [each for each in zip(olds, news, strict=True) if each[0] != each[1]] if len(olds) == len(news) else []
    return pairs if pairs and all(is_compound(name) for name, _ in pairs) else [(old, new)]
