"""Every use of a definition. The word index gives the files with its name or an alias, and each place is judged."""

import math
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from acdc_mcp.facts.model import NONE, Op, Region, Use
from acdc_mcp.index.roles import Role
from acdc_mcp.navigation import by_name
from acdc_mcp.navigation.implied_calls import carriers, implied_calls
from acdc_mcp.navigation.modules import importers
from acdc_mcp.navigation.regions import Regions
from acdc_mcp.navigation.subject import Subject
from acdc_mcp.navigation.verdicts import Judge, Verdict
from acdc_mcp.search import scoring
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.semantics.values import Symbol
from acdc_mcp.syntax.mentions import occurrences

_MOST_OWNERS = 5
_MOST_COUNTED_FILES = 200


class Mention(NamedTuple):
    file: File
    at: int
    name: str
    use: Use
    verdict: Verdict
    reference: int = NONE
    """Its expression, if the file's facts have one."""

    @property
    def is_certain(self) -> bool:
        return self.verdict is Verdict.CERTAIN


@dataclass
class LeftOut:
    """Counts what holds the name, and is not listed as a use."""

    in_text: int = 0
    namesakes: int = 0
    through_common_types: int = 0
    other_languages: int = 0
    in_packages: int = 0
    """The last two count files. Of packages, only those that do not define the name."""


@dataclass
class Uses:
    mentions: list[Mention] = field(default_factory=list)
    """They stand in the order in which the files were read, which is the likeliest first."""
    through_common_types: list[Mention] = field(default_factory=list)
    """The uses through a type that nearly everything has. Few of them ever reach the target."""
    left_out: LeftOut = field(default_factory=LeftOut)
    unread: int = 0
    """The files that hold the name, and were not read."""
    is_late: bool = False
    """Whether time is why. Else there were enough."""


class Limits(NamedTuple):
    seconds: float = math.inf
    text_bytes: float = math.inf
    enough_files: float = math.inf
    """Where no use can be certain, order promises nothing, so a long search may stop after this many files."""


def find_uses(resolvers: Resolvers, scope: Scope, subject: Subject, limits: Limits) -> Uses:
    """The uses of a module are the lines that import it."""
    modules = [each for each in subject.in_code if each.is_module]
    others = replace(subject, targets=[each for each in subject.in_code if not each.is_module])
    uses = _Search(resolvers, scope, others).run(limits) if others.targets or not modules else Uses()
    if modules:
        found = importers(resolvers, scope, [each.file for each in modules], modules[0].definition.name)
        verdicts = {True: Verdict.CERTAIN, False: Verdict.AMONG_OTHERS}
        uses.mentions[:0] = [
            Mention(it.file, it.at, it.spelling, Use.READ, verdicts[it.is_certain], it.reference) for it in found
        ]
    return uses


class _Search:
    def __init__(self, resolvers: Resolvers, scope: Scope, subject: Subject) -> None:
        self._resolvers, self._project, self._scope = resolvers, resolvers.project, scope.own
        self._uses, self._targets = Uses(), subject.in_code
        self._symbols = subject.symbols
        self._symbols += [each for symbol in self._symbols for each in resolvers.plugins.generated_from(symbol)]
        self._judge = resolvers.kept(Judge, tuple(self._symbols), subject.foreign, subject.heir)
        self._families = {each.file.family for each in self._targets}
        self._crosses = any(each.file.traits.kind in ("schema", "data", "prose") for each in self._targets)
        self._qualifiers = () if self._targets else subject.name.qualifiers
        self._waiting: deque[tuple[File, str]] = deque()
        self._queued: set[tuple[File, str]] = set()
        self._searched: set[tuple[str, str]] = set()
        constructors = [each for each in self._symbols if resolvers(each.file).members.is_constructor(each)]
        self._classes = list(filter(None, (resolvers(each.file).members.owner(each) for each in constructors)))
        """These are the classes whose names call a wanted constructor."""
        self._names = {each.binding.name for each in self._symbols if each not in constructors}
        self._names |= {each.binding.name for each in self._classes}
        self._names |= {name for each in self._targets if not each.symbols for name in by_name.spellings(each)}
        self._names = set(filter(None, self._names or [subject.name.name]))
        rules = [resolvers(each.file).rules for each in constructors]
        self._companions = sorted({name for each in rules for name in (each.constructor, *each.own_class_names)})
        """The other names that call a constructor, which are sought wherever its class's name is."""
        self._implied: dict[Symbol, str] = {}
        """The classes of the wanted methods that syntax alone calls, each with that method's name."""
        for each in self._symbols:
            resolver, name = resolvers(each.file), each.binding.name
            is_implied = name and name in (resolver.rules.call_method, resolver.rules.index_method)
            if is_implied and (owner := resolver.members.owner(each)):
                self._implied[owner] = name
        self._scanned: set[File] = set()
        for name in sorted(self._names):
            self._search(name, name, is_counted=True)
            for symbol in self._symbols:  # the word index lacks a file that is over the size limit
                if self._project.is_in(self._scope, symbol.file):
                    self._queue(symbol.file, name)
        for class_ in self._implied:
            self._search(class_.binding.name, class_.binding.name)
        for symbol in (*self._symbols, *self._classes):
            self._search_other_names(symbol)
        if packages := scope.without_standard_libraries.joined:
            holders = set(self._project.spelling(subject.name.name, packages).tolist())
            self._uses.left_out.in_packages = len(holders - {each.file.doc for each in self._targets})

    def run(self, limits: Limits) -> Uses:
        uses, end, read_bytes = self._uses, time.monotonic() + limits.seconds, 0
        enough = math.inf if self._symbols else limits.enough_files
        telling: set[File] = set()
        while self._waiting and read_bytes < limits.text_bytes:
            if len(telling) >= enough and len(self._waiting) > _MOST_COUNTED_FILES:
                break
            if time.monotonic() > end or self._project.budget.is_spent():
                uses.is_late = True
                break
            file, name = self._waiting.popleft()
            read_bytes += len(file.text)
            found = self._in_facts(file, name) if file.has_facts and not self._crosses else self._by_name(file, name)
            uses.mentions += found
            if not (found or file.has_facts):
                file.release()
            elif not self._symbols and any(each.use is not Use.IMPORT for each in found):
                telling.add(file)
        uses.left_out.through_common_types = len(uses.through_common_types)
        uses.unread = len({file for file, _ in self._waiting})
        return uses

    # Which files to read

    def _search(self, word: str, name: str, *, is_counted: bool = False) -> None:
        """Queues the files that hold the word, to be read for references of this name."""
        if not word or (word, name) in self._searched:
            return
        self._searched.add((word, name))
        project, scope = self._project, self._scope
        if not is_counted:
            project.fetch(word)
        docs = project.spelling(word.lstrip("#$@") or word, scope)
        scores = 1 + scoring.saturation(project.matches(word).of(docs), scope.relative_lengths[docs])
        for owner in {each.definition.owner for each in self._targets[:_MOST_OWNERS]} - {""}:
            scores += 2 * (project.matches(owner).of(docs) != 0)
        ranked = scoring.best(scope.corpus, docs, scores * scope.role_factors(0, docs), len(docs))
        for file in project.with_others(ranked, word):
            if not project.is_in(scope, file):
                continue
            if self._is_in_reach(file):
                self._queue(file, name)
            elif is_counted:
                self._uses.left_out.other_languages += 1

    def _queue(self, file: File, name: str) -> None:
        for each in (name, *(self._companions if file.has_facts else ())):
            if (file, each) not in self._queued:
                self._queued.add((file, each))
                self._waiting.append((file, each))

    def _is_in_reach(self, file: File) -> bool:
        """Whether its language can name the targets."""
        if self._crosses or not self._targets:
            is_doc = file.traits.kind == "prose" or (not file.language and file.roles & Role.DOC)
            return not is_doc and (self._crosses or file.traits.kind != "data")
        extension = file.name.rpartition(".")[2]
        if not file.language:
            return any(extension == each.file.name.rpartition(".")[2] for each in self._targets)
        return file.family in self._families

    def _search_other_names(self, symbol: Symbol) -> None:
        for word, name in self._resolvers(symbol.file).rules.other_names(symbol):
            self._search(word, name)

    def _follow_aliases(self, file: File, references: Collection[int], supertypes: Collection[int]) -> None:
        """Whatever is bound to one of the references is another name to look for, and so is a subclass's."""
        facts, resolver = file.facts, self._resolvers(file)
        for number, binding in enumerate(facts.bindings):
            bases = set(map(facts.without_type_arguments, binding.supertypes))
            if resolver.names.renamed(file, binding, references) or not bases.isdisjoint(supertypes):
                symbol = Symbol(file, number)
                if bases:
                    self._classes.append(symbol)
                self._queue(file, binding.name)
                if resolver.names.is_exported(symbol):
                    self._search_other_names(symbol)
                    self._search(binding.name if binding.name != "default" else "", binding.name)

    # What a file holds

    def _in_facts(self, file: File, name: str) -> list[Mention]:
        facts, is_own_name = file.facts, name in self._names
        numbers = file.header.references.get(name, ())
        classes = Judge(self._resolvers, self._classes) if self._classes else None
        found, leading = [], set()
        for number, verdict in self._judge.verdicts(file, name).items():
            expr = facts.exprs[number]
            mention = Mention(file, expr.at, name, expr.use, verdict, number)
            if classes and expr.use is not Use.CALL and verdict < Verdict.CERTAIN:
                if classes.verdict(file, number) > Verdict.POSSIBLE:
                    leading.add(number)
            elif verdict is Verdict.THROUGH_COMMON_TYPE:
                self._uses.through_common_types.append(mention)
            elif verdict > Verdict.POSSIBLE or (verdict and is_own_name and self._is_qualified(file)):
                found.append(mention)
            else:
                self._uses.left_out.namesakes += is_own_name
        leading |= {each.reference for each in found if each.verdict > Verdict.POSSIBLE and each.use is not Use.CALL}
        if name in self._resolvers(file).rules.whole_module_names[:1]:
            loads = self._loads(file)
            found += loads.values()
            leading.update(loads)
        if leading:
            supertypes = {each for each in leading if classes and facts.exprs[each].use is Use.SUPERTYPE}
            self._follow_aliases(file, leading, supertypes)
        if self._implied:
            found += self._implied_calls(file, name)
        if is_own_name:
            known = {facts.exprs[each].at for each in numbers}
            if places := [at for at in occurrences(file.text, name) if at not in known]:
                declared = {each.at for each in facts.bindings if each.name == name}
                found += self._unknown_to_facts(file, name, [at for at in places if at not in declared])
        return found

    def _loads(self, file: File) -> dict[int, Mention]:
        """Finds the calls by which a framework imports a wanted default export, each after its number."""
        names, found = self._resolvers(file).names, {}
        for number, call in enumerate(file.facts.exprs):
            if call.op is Op.CALL and (loaded := self._resolvers.plugins.stands_for(file, call)):
                callee = file.facts.exprs[call.of]
                if (verdict := self._judge.weigh(file, callee, names.follow(loaded, Use.READ))) > Verdict.POSSIBLE:
                    found[number] = Mention(file, callee.at, callee.name, Use.READ, verdict, call.of)
        return found

    def _implied_calls(self, file: File, word: str) -> Iterator[Mention]:
        resolver = self._resolvers(file)
        for name in self._resolvers.kept(carriers, file, word, tuple(self._implied)):
            self._search(name, name)
        if file in self._scanned:
            return
        self._scanned.add(file)
        for method in sorted(set(self._implied.values())):
            for reference, expr in self._resolvers.kept(implied_calls, file, method):
                resolutions = resolver.names.follow(resolver.names.member_referents(file, expr, Use.CALL), Use.CALL)
                if (verdict := self._judge.weigh(file, expr, resolutions)) > Verdict.POSSIBLE:
                    yield Mention(file, expr.at, file.facts.exprs[reference].name, Use.CALL, verdict, reference)

    def _is_qualified(self, file: File) -> bool:
        """Where nothing is defined as `http.Client`, a file that never says `http` cannot mean it."""
        return not self._qualifiers or self._qualifiers[-1].encode() in file.text

    def _unknown_to_facts(self, file: File, name: str, places: Sequence[int]) -> Iterator[Mention]:
        """Counts the places in comments and strings, and gives those in code that the reader passed over."""
        facts, regions = file.facts, Regions(file)
        code = regions.code if any(map(facts.is_unread, places)) else file.text
        for at in places:
            if regions.at(at) is not Region.CODE:
                self._uses.left_out.in_text += 1
                continue
            is_call = code.startswith(b"(", at + len(name.encode()))
            is_missed = is_call or facts.is_unread(at)
            if is_missed and self._is_qualified(file) and not by_name.is_declaration(file, code, at, name):
                yield Mention(file, at, name, Use.CALL if is_call else Use.READ, Verdict.POSSIBLE)

    def _by_name(self, file: File, name: str) -> list[Mention]:
        regions = Regions(file, may_parse=False)
        code, places = regions.code, list(occurrences(file.text, name))
        is_quoted_name = any(each.file.traits.is_named_in_strings for each in self._targets)
        found, namesakes = [], by_name.namesakes(file, code, places, self._targets)
        for at in places:
            if code[at] == ord(" "):
                if is_quoted_name and regions.at(at) is Region.STRING:
                    found.append(Mention(file, at, name, Use.READ, Verdict.POSSIBLE))
                else:
                    self._uses.left_out.in_text += 1
            elif (use := by_name.use_at(file, code, at, name, self._targets)) is None:
                continue
            elif self._crosses or (self._is_qualified(file) and at not in namesakes):
                found.append(Mention(file, at, name, use, Verdict.POSSIBLE))
            else:
                self._uses.left_out.namesakes += 1
        return found
