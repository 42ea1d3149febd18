"""The tool `find_impact`."""

import math
from functools import partial

from acdc_mcp.analysis.changes.change_set import ASKED, Changed, ChangeSet, FilePair, read_changes
from acdc_mcp.analysis.report import impact_of
from acdc_mcp.analysis.unread import UnindexedFiles
from acdc_mcp.analysis.upgrades.report import UpgradeReport, upgrade_report
from acdc_mcp.analysis.upgrades.to_tag import upgrade_to_tag
from acdc_mcp.analysis.upgrades.upgrade import Upgrader, types_package
from acdc_mcp.analysis.verdict import (
    Verdict,
    changed_names,
    cut_short,
    package_words,
    settled_breaks,
    unread_in_change,
    unsearched_sources,
)
from acdc_mcp.budget import SEARCH_SECONDS
from acdc_mcp.errors import UsageError
from acdc_mcp.history.api import Pair, as_usage_errors
from acdc_mcp.library.compared_states import compare, compare_staged
from acdc_mcp.library.links import Links
from acdc_mcp.library.package_versions import upgrade_of
from acdc_mcp.library.request import Request
from acdc_mcp.names import SourceKind
from acdc_mcp.navigation.opening import resolvers_with, view_of
from acdc_mcp.navigation.states import States, kept_states
from acdc_mcp.navigation.subject import look_up
from acdc_mcp.navigation.suggestions import suggestions, which_definitions
from acdc_mcp.packages.projects import ecosystem_of
from acdc_mcp.printable import quoted
from acdc_mcp.replies.impact.change import impact_reply
from acdc_mcp.replies.impact.shares import breaks_in_turns, in_turns
from acdc_mcp.replies.impact.upgrade import upgrade_reply
from acdc_mcp.replies.impact.verdict import with_verdict
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.definitions import parse_name
from acdc_mcp.search.external import Names
from acdc_mcp.search.results import Page
from acdc_mcp.system.heap import without_collections
from acdc_mcp.tools.arguments import FindImpact

_COMMAND_SECONDS = 600
"""A command that gates a build gets this long, since an unfinished answer would fail the build."""
_MOST_TARGET_FILES = 20


def answer(asked: FindImpact, request: Request) -> Reply:
    if sum(map(bool, (asked.symbol, asked.base or asked.head, asked.upgrade))) > 1:
        raise UsageError("Give only one of these: `symbol`, `upgrade`, or `base` and `head`.")
    if asked.symbol and asked.show == "breaks":
        raise UsageError('Nothing breaks before it is edited. Leave out `symbol`, or show="breaks".')
    if asked.staged and (asked.symbol or asked.head or asked.upgrade):
        raise UsageError("--staged is itself the change. It goes with --base, but not with a symbol, head or upgrade.")
    seconds = SEARCH_SECONDS
    if request.patience == math.inf:
        seconds = _COMMAND_SECONDS
        request.budget.allow(seconds)
    request.cleanups.enter_context(without_collections())
    with as_usage_errors(request.budget.omissions):
        return _upgrade(asked, request) if asked.upgrade else _change(asked, request, seconds / 4)


def _change(asked: FindImpact, request: Request, seconds: float) -> Reply:
    """A change is held to the other repositories as it pins them. Which of those matter shows only in a first pass."""
    links, states = Links(request), request.cleanups.enter_context(kept_states())
    while True:
        if asked.symbol:
            what, (changes, files) = "", _of_symbol(asked, request, links, states)
        else:
            what, changes, files = _of_diff(asked, request, links, states, seconds)
        links.libraries = {changes.source}
        unread = [] if asked.symbol else unread_in_change(changes, files)
        impact = impact_of(changes, asked.depth, asked.show)
        if asked.symbol or not links.follow(changes.source, is_strict=True):
            break
    if not asked.symbol:
        impact.breaks = settled_breaks(impact.breaks, changes, files)
    impact.breaks, impact.dependants = breaks_in_turns(impact.breaks), in_turns(impact.dependants)
    has_certain_break = any(each.is_certain for each in impact.breaks)
    verdict = Verdict(has_certain_break, not impact.is_whole, unsearched_sources(request), unread)
    if asked.symbol or changes.total:
        files.note_other_sources(changes.after.project.everything)
    reply = partial(impact_reply, what, impact, Page(asked.offset, asked.limit), request.budget.omissions)
    return with_verdict(verdict, reply, request.reply_size)


def _of_symbol(asked: FindImpact, request: Request, links: Links, states: States) -> tuple[ChangeSet, UnindexedFiles]:
    scope = request.scope(asked.repo, need=Names((parse_name(asked.symbol).name,)))
    files = UnindexedFiles.of_workspaces(request, scope)
    files.add_those_holding([parse_name(asked.symbol).name])
    resolvers = states.newer(view_of(request, scope, links=links), files.documents)
    request.scope("")  # for its notes on the other code that could not be searched
    subject = look_up(resolvers, scope, asked.symbol, Page(limit=_MOST_TARGET_FILES))
    subject.prefer_own_code(scope)
    if not subject.targets:
        request.budget.found_nothing()
        notes = [*subject.notes, *suggestions(scope, subject.name, request.budget), *request.budget.omissions]
        raise UsageError(f"No definition of {quoted(asked.symbol)} was found.", notes)
    for note in (*subject.notes, *which_definitions(subject)):
        request.budget.omit(note)
    pairs = [FilePair(each, each) for each in dict.fromkeys(each.file for each in subject.in_code)]
    changed = [Changed(ASKED, None, each) for each in subject.in_code]
    return ChangeSet(subject.in_code[0].file.source, resolvers, resolvers, changed, pairs), files


def _of_diff(
    asked: FindImpact, request: Request, links: Links, states: States, seconds: float
) -> tuple[str, ChangeSet, UnindexedFiles]:
    workspaces = [each.name for each in request.matching("") if each.name.kind is SourceKind.WORKSPACE]
    repo = asked.repo or (f"={workspaces[0]}" if len(workspaces) == 1 else "")
    if asked.staged:
        pair, staged = compare_staged(request, repo, asked.base)
    else:
        pair, staged = compare(request, repo, asked.base, asked.head), {}
    if pair.name.kind is SourceKind.PACKAGE:
        raise UsageError("`repo` is a package. For what another version of it would break, give `upgrade`.")
    if pair.head and not (asked.base or asked.head or pair.name.kind is SourceKind.VERSION):
        raise UsageError(f"{pair.name} has no uncommitted work. Give `base`, `head` or `symbol`.")
    request.scope("")  # for its notes on the other code that could not be searched
    entry, scope = request.one(f"={pair.name}")
    files = UnindexedFiles(request, scope, [entry.name] if pair.comparison.changes else [])
    if asked.staged:
        files.as_staged(entry.name, staged)
    pair = pair._replace(comparison=files.completed(entry, pair.comparison))

    open_with = partial(states.both, view_of(request, scope, links=links), files.documents)
    changes = read_changes(pair, entry.name, open_with, seconds)
    if files.add_those_holding(changed_names(changes)):
        changes = read_changes(pair, entry.name, open_with, seconds)
    return _described(pair, is_staged=asked.staged), changes, files


def _described(pair: Pair, *, is_staged: bool) -> str:
    if pair.head is None and (pair.base is None or pair.base.name == "HEAD"):
        return "the staged work" if is_staged else "the uncommitted work"
    newer = "the staged files" if is_staged else "the files on disk"
    return f"{pair.base.name if pair.base else 'nothing'} → {pair.head.name if pair.head else newer}"


def _upgrade(asked: FindImpact, request: Request) -> Reply:
    report, verdict = upgrade_to_tag(request, asked.upgrade, asked.repo) or _of_installed(asked, request)
    report.breaks = breaks_in_turns(report.breaks)
    reply = partial(upgrade_reply, report, Page(asked.offset, asked.limit), request.budget.omissions)
    return with_verdict(verdict, reply, request.reply_size)


def _of_installed(asked: FindImpact, request: Request) -> tuple[UpgradeReport, Verdict]:
    upgrade = upgrade_of(request, asked.upgrade)
    old, new = upgrade.old.name, upgrade.new.name
    if not ecosystem_of(old).language:
        raise UsageError(f"Upgrades are not checked for {old.base}. compare_versions shows what changed in it.")
    installed = new if upgrade.is_made else old
    scope = request.scope(asked.repo)
    # The installed `@types` describe the old version. They can be compared only with types that the new one ships.
    types = types_package(old)
    files = UnindexedFiles.of_workspaces(request, scope)
    words = package_words(scope.corpus, old)
    files.add_those_holding(words)
    after = resolvers_with(request, scope, installed, new, types, files.documents)
    has_types = any(each.endswith((".ts", ".mts", ".cts")) for each in after.project.paths(new))
    before = resolvers_with(request, scope, installed, old, "" if has_types else types, files.documents)
    report = upgrade_report(Upgrader(before, after, old, new).run(), after.project, upgrade)
    unread = [*files.unread(words, [ecosystem_of(old).language]), *cut_short(after.project, files, words)]
    has_certain_break = any(each.is_certain for each in report.breaks) or bool(report.in_packages)
    verdict = Verdict(has_certain_break, not report.is_whole, unsearched_sources(request), unread)
    if not has_types and any(each.base == types for each in request.catalog().entries):
        report.stale_types = types.partition("/")[2]
    return report, verdict
