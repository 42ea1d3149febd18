"""The tool `compare_versions`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from acdc_mcp.history.api_changes import ApiChanges, FileSummary, reading_order
from acdc_mcp.history.comparisons import Change
from acdc_mcp.history.objects import OutOfTimeError
from acdc_mcp.history.patches import file_patch, symbol_patches
from acdc_mcp.history.timeline import as_usage_errors
from acdc_mcp.library.compared_states import Pair, compare
from acdc_mcp.library.request import Request
from acdc_mcp.printable import quoted
from acdc_mcp.replies.change_list import changes_reply, diff_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.filters import passes, path_rules, unicode_forms
from acdc_mcp.search.navigation.lookup import definitions_in, parse_name
from acdc_mcp.tools.arguments.compare_versions import CompareVersions


def answer(asked: CompareVersions, request: Request) -> Reply:
    notes, path = request.budget.omissions, asked.path.strip().removeprefix("./")
    with as_usage_errors(notes):
        pair = compare(request, asked.repo, asked.base.strip(), asked.head.strip(), "" if asked.symbol else path)
        changes = sorted(_within(path, pair.comparison.changes), key=reading_order)
        if asked.symbol:
            return _of_symbol(asked, request, pair, changes)
        if len(changes) == 1 and _names_the_file(path, changes[0]):
            return _of_file(asked, request, pair, changes[0])
        if path and not changes:
            request.budget.omit(f"No file that changed passes `path`. {len(pair.comparison.changes)} others changed.")
        summaries = _summaries(request, pair, changes[asked.offset :])
        return changes_reply(str(pair.name), pair.span, changes, summaries, asked.offset, notes, request.reply_size)


def _of_file(asked: CompareVersions, request: Request, pair: Pair, change: Change) -> Reply:
    (summary,) = ApiChanges(pair.comparison).summaries([change])
    is_text = all(each.is_text for each in summary.contents)
    patches = [file_patch(pair.comparison.objects, change, summary.contents)] if is_text else []
    headline, notes = f"1 file changed {pair.span}", request.budget.omissions
    return diff_reply(str(pair.name), headline, patches, summary, asked.offset, notes, request.reply_size)


def _of_symbol(asked: CompareVersions, request: Request, pair: Pair, changes: Sequence[Change]) -> Reply:
    name = parse_name(asked.symbol)
    patches = symbol_patches(pair.comparison, changes, name.name, partial(definitions_in, pair.name, name=name))
    moves = [f"from {old.path} to {new.path}" for (old, new), _ in patches if old and new and old.path != new.path]
    if any(patch.lines for patch in patches):
        headline = f"{quoted(asked.symbol)} changed {pair.span}"
    elif moves:
        headline = f"{quoted(asked.symbol)} was moved unchanged {pair.span}: {', '.join(moves[:3])}"
    elif patches:
        headline = f"{quoted(asked.symbol)} is unchanged {pair.span}"
    else:
        headline = f"No file that changed {pair.span} defines {quoted(asked.symbol)}: it is unchanged, or in neither"
    return diff_reply(
        str(pair.name), headline, patches, None, asked.offset, request.budget.omissions, request.reply_size
    )


def _paths(change: Change) -> list[str]:
    return [file.path for file in change if file]


def _within(path: str, changes: Sequence[Change]) -> Sequence[Change]:
    if exact := [change for change in changes if _names_the_file(path, change)]:
        return exact
    rules = path_rules(path, lambda text: any(text in each for change in changes for each in _paths(change)))
    return [change for change in changes if any(passes(rules, each) for each in _paths(change))]


def _names_the_file(path: str, change: Change) -> bool:
    return any(form in _paths(change) for form in unicode_forms(path.lstrip("/")))


def _summaries(request: Request, pair: Pair, changes: Sequence[Change]) -> Iterator[FileSummary]:
    """As many as there is time for."""
    with suppress(OutOfTimeError):
        for summary in ApiChanges(pair.comparison).summaries(changes):
            yield summary
            if request.budget.is_spent():
                return
