"""The lines that hold a name and are neither its definitions nor its uses. With those, they are all that grep finds."""

import re
import time
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from acdc_mcp.analysis.leftovers.records import TEMPLATE_FOLDER, is_record, is_translation
from acdc_mcp.analysis.leftovers.spellings import folded, is_compound, spellings, stands_as_a_name
from acdc_mcp.facts.model import NONE, Flag, Kind, Region, Use
from acdc_mcp.frameworks.links import Resolved
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.index.roles import Role
from acdc_mcp.navigation.arguments import keyword_uses
from acdc_mcp.navigation.occurrences import MentionKind, Mentions, Namesake, Occurrence
from acdc_mcp.navigation.regions import Regions
from acdc_mcp.navigation.subject import Subject
from acdc_mcp.navigation.uses import Mention, Uses
from acdc_mcp.navigation.verdicts import Verdict
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural
from acdc_mcp.search.exact.pattern import regex_pattern, word_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.project import File, Project
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Object, Symbol

_FEW = 12
"""A plain word that stands as a name on more lines than this surely has other meanings too."""
_NEAR = 60
"""How many bytes before such a word its owner must be named, as in `Order.objects.only("total")`."""
_TEMPLATE_NAME = re.compile(
    r"\.(?:[xpr]?html?|erb|haml|slim|jbuilder|j2|jinja2?|njk|twig|liquid|hbs|handlebars|mustache|ejs|pug|astro|vue"
    r"|svelte|te?mpl|tpl|gohtml|gotmpl|ftlh?|vm|jspx?|cshtml|razor|[hl]?eex|mako|blade\.php)$"
)
_OPEN_CODE = re.compile(rb"(?:\{[{%$]|[$*]\{|<%|<\?)(?:(?!\}|[%?]>).)*+\Z", re.DOTALL)
_LIVE = (MentionKind.TEMPLATE, MentionKind.CONFIG, MentionKind.STRING)
"""The kinds in which a name can be used."""
_MARKUP_COMMENT = rb"<!--.*?(?:-->|\Z)|\{#[^\n]{0,500}?#\}|<%#.{0,500}?%>|\{\{-? ?/\*.{0,500}?\*/"
_COMMENTS = {
    "template": re.compile(_MARKUP_COMMENT, re.DOTALL),
    "config": re.compile(_MARKUP_COMMENT + rb"|(?<![^\n])[ \t]*+(?:#++|//|;) [^\n]*+", re.DOTALL),
}


def find_mentions(
    resolvers: Resolvers, scope: Scope, subject: Subject, uses: Uses, seconds: float, *, whole: bool = False
) -> Mentions:
    """Finds what should follow these uses, which is nothing while some of them are unread.

    With `whole` it finds all that it can, and also the templates, config and strings that a framework makes uses.
    Until the uses are all known, no code is called a namesake.
    """
    if not whole and (uses.unread or subject.links is not None):
        return Mentions()
    project, name, end = resolvers.project, subject.name.name, time.monotonic() + seconds
    listed = {(each.file, each.file.line_at(each.at)) for each in (*uses.mentions, *uses.through_common_types)}
    in_code = {(each.file, each.file.line_at(each.at)) for each in uses.mentions if each.reference != NONE}
    in_code |= {(each.file, each.definition.line) for each in subject.in_code if not each.is_module}
    files = _holders(project, scope.own, name) if name else []
    classifier, mentions = _Classifier(resolvers, subject), Mentions()
    links, symbols = frameworks_of(resolvers).links, subject.symbols
    provided = (link for each in symbols for link in links.provided_by(each))
    kinds = {each.kind for each in provided if isinstance(each.kind, Resolved)}
    for done, file in enumerate(files):
        if time.monotonic() > end or project.budget.is_spent():
            mentions.unread = len(files) - done
            break
        used = (each for kind in kinds for each in links.used_in(file, kind))
        resolved = {each.at for each in used if each.target and each.target not in symbols}
        if not uses.unread:
            for keyword in (each for each in classifier.keywords_in(file) if each.at not in resolved):
                if (place := (file, file.line_at(keyword.at))) not in listed and place not in in_code:
                    mentions.keywords.append(keyword)
                    in_code.add(place)
        found = classifier.occurrences_in(file, are_uses_known=not uses.unread)
        for line, on_line in groupby(found, lambda it: it.file.line_at(it.at)):
            each = _likeliest([it._replace(could_be_use=False) if it.at in resolved else it for it in on_line])
            if (file, line) not in in_code and ((file, line) not in listed or (whole and each.kind in _LIVE)):
                mentions.lines.append(each)
        if not file.has_facts:
            file.release()
    likely: set[Occurrence] = set()
    for kind in _LIVE:
        few = _FEW if kind is MentionKind.TEMPLATE or not uses.mentions else 0
        likely |= classifier.likely([it for it in mentions.lines if it.kind is kind and it.could_be_use], few)
    mentions.lines = [each._replace(could_be_use=each in likely) for each in mentions.lines]
    return mentions


def other_spellings(project: Project, scope: Scope, name: str) -> list[Note]:
    """A field is often `dueAfter` in a client and `due_after` in a table, which a search for one word misses."""
    others = [each for each in dict.fromkeys(spellings(name)) if each != name and is_compound(name)]
    counts = {each: len(project.spelling(each, scope.own)) for each in others}
    named = ", ".join(f"{each} ({plural(files, 'file')})" for each, files in counts.items() if files)
    return [f"Also spelled: {named}."] if named else []


def _holders(project: Project, scope: Scope, name: str) -> list[File]:
    """Lists source files first. It asks for a regex, since to the word index `“total”` is another word than `total`."""
    pattern = regex_pattern(word_pattern(name).source, case_sensitive=True)
    files = project.with_others(np.flatnonzero(matching_files(scope, pattern, project.budget)).tolist(), name)
    return sorted((it for it in files if project.is_in(scope, it)), key=lambda it: (it.roles != 0, repr(it)))


def _likeliest(on_line: list[Occurrence]) -> Occurrence:
    """A string beside a namesake most likely means that one, as in `{"total": other.total}`."""
    best = min(on_line, key=lambda each: each.rank)
    has_namesake = any(each.kind is MentionKind.NAMESAKE and each.namesake is None for each in on_line)
    return best._replace(could_be_use=False) if has_namesake else best


class _Classifier:
    def __init__(self, resolvers: Resolvers, subject: Subject) -> None:
        self._resolvers, self._name, targets = resolvers, subject.name.name, subject.in_code
        self._symbols = subject.symbols
        values = (it for it in self._symbols if it.binding.kind is Kind.VARIABLE or it.binding.has(Flag.GETTER))
        self._fields = [each for each in values if resolvers(each.file).members.owner(each)]
        self._families = {each.file.family for each in targets}
        owners = (it.definition.owner or it.file.stem for it in targets)
        self._owners = set(map(folded, [*owners, *subject.name.qualifiers[-1:]])) - {"", folded(self._name)}
        self._other_owners: set[str] = set()
        """The other classes that were seen to define the name."""
        self._is_compound = is_compound(self._name)
        spelled = re.escape(self._name.encode())
        self._word = re.compile(rb"%s(?!\w)(?<!\w%s)" % (spelled, spelled))
        """As for git, only ASCII letters, digits and underscores join it to a longer word."""

    def occurrences_in(self, file: File, *, are_uses_known: bool) -> Iterator[Occurrence]:
        places, kind = [each.start() for each in self._word.finditer(file.text)], _kind_of(file)
        if file.traits.is_code:
            found = self._in_source(file, places, kind, are_uses_known)
        else:
            found = self._in_text(file, places, kind or MentionKind.CONFIG)
        is_live = not (is_record(file) or is_translation(file))
        for each in found:
            is_evaluated = kind is MentionKind.TEMPLATE and _is_evaluated(file.text, each.at)
            if each.kind is MentionKind.TEMPLATE and not is_evaluated and _is_doc(file):
                yield each._replace(kind=MentionKind.DOCS)
            elif is_live and each.kind in _LIVE:
                is_name = is_evaluated or self._is_compound or stands_as_a_name(file.text, each.at, each.name)
                yield each._replace(could_be_use=is_name)
            else:
                yield each

    def keywords_in(self, file: File) -> Iterator[Mention]:
        if self._fields and file.has_facts and file.family in self._families:
            judged = {file.facts.exprs[each].at for each in file.header.references.get(self._name, ())}
            for keyword, is_certain in keyword_uses(self._resolvers(file), file, self._name, self._fields):
                word = self._word.search(file.text, keyword.start, keyword.end)
                if word and word.start() not in judged:
                    verdict = Verdict.CERTAIN if is_certain else Verdict.POSSIBLE
                    yield Mention(file, word.start(), self._name, Use.READ, verdict)

    def likely(self, occurrences: list[Occurrence], few: int) -> set[Occurrence]:
        """Leaves out those after another class's name. Over `few` of a plain word must have its owner nearby."""
        others = tuple(f"{each}." for each in self._other_owners if not any(it.endswith(each) for it in self._owners))
        likely = {each for each in occurrences if not _before(each).endswith(others)}
        if self._is_compound or not self._owners:
            return likely
        if len(likely) > few:
            owning = {it for it in {each.file for each in likely} if self._names_owner(it.path + it.text.decode())}
            likely = {each for each in likely if each.file in owning}
        if len(likely) > 2 * _FEW:
            likely = {it for it in likely if self._names_owner(_before(it))}
        return likely

    def _names_owner(self, text: str) -> bool:
        plain = folded(text)
        return any(each in plain for each in self._owners)

    def _in_text(self, file: File, places: list[int], kind: MentionKind) -> Iterator[Occurrence]:
        comments = _COMMENTS[kind].finditer(file.text) if kind in _COMMENTS else iter(())
        comment = next(comments, None)
        for at in places:
            while comment and comment.end() <= at:
                comment = next(comments, None)
            yield Occurrence(file, at, self._name, MentionKind.COMMENT if comment and comment.start() <= at else kind)

    def _in_source(
        self, file: File, places: list[int], kind: MentionKind | None, are_uses_known: bool
    ) -> Iterator[Occurrence]:
        """`kind` is set for a source file that is also a template or a configuration."""
        is_kin = not self._families or file.family in self._families
        regions = Regions(file, may_parse=is_kin and are_uses_known)
        for at in places:
            region = regions.at(at)
            if region is Region.COMMENT:
                yield Occurrence(file, at, self._name, MentionKind.COMMENT)
            elif region is Region.STRING:
                yield Occurrence(file, at, self._name, kind or MentionKind.STRING)
            elif not is_kin:
                namesake = None if kind else Namesake.OTHER_LANGUAGE
                yield Occurrence(file, at, self._name, kind or MentionKind.NAMESAKE, namesake)
            elif are_uses_known:
                yield Occurrence(file, at, self._name, MentionKind.NAMESAKE, self._declared_at(file, at))

    def _declared_at(self, file: File, at: int) -> Namesake | None:
        bindings = file.facts.bindings if file.has_facts else ()
        number = next((n for n, it in enumerate(bindings) if it.at == at and it.kind is not Kind.IMPORT), None)
        if number is None:
            return None
        members = self._resolvers(file).members
        if owner := members.owner(Symbol(file, number)):
            for other in {members.owner(each) for each in self._symbols} - {owner}:
                if other and (members.is_subtype(owner, Object(other)) or members.is_subtype(other, Object(owner))):
                    return Namesake.OVERRIDE
            self._other_owners |= {folded(owner.binding.name)} - {""}
        return Namesake.DEFINITION


def _before(occurrence: Occurrence) -> str:
    return folded(occurrence.file.text[max(occurrence.at - _NEAR, 0) : occurrence.at].decode(errors="ignore"))


def _kind_of(file: File) -> MentionKind | None:
    """Says what a whole file is. Source code has no kind, since each of its places has its own."""
    traits, has_template_name = file.traits, _TEMPLATE_NAME.search(file.name)
    if traits.is_code:
        if has_template_name:
            return MentionKind.TEMPLATE
        return MentionKind.CONFIG if traits.kind == "schema" or traits.configures else None
    if TEMPLATE_FOLDER.search(file.path) and (has_template_name or re.search(rb"\{[{%]|<%", file.text)):
        return MentionKind.TEMPLATE
    if _is_doc(file) and not file.roles & Role.DATA and "requirements" not in file.path:
        return MentionKind.DOCS
    return MentionKind.TEMPLATE if has_template_name else MentionKind.CONFIG


def _is_doc(file: File) -> bool:
    is_text_template = file.name.endswith(".txt") and TEMPLATE_FOLDER.search(file.path)
    return file.traits.kind == "prose" or (bool(file.roles & (Role.DOC | Role.HISTORY)) and not is_text_template)


def _is_evaluated(text: bytes, at: int) -> bool:
    """Whether a place in a template is in its code, and not in the text around that."""
    return _OPEN_CODE.search(text, max(at - 4 * _NEAR, 0), at) is not None
