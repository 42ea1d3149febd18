"""The tool `compare_versions`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from acdc_mcp.printable import quoted
from acdc_mcp.tools.tool import PROJECT, Tool, number_field, text_field

if TYPE_CHECKING:
    from acdc_mcp.history.api_changes import FileSummary
    from acdc_mcp.history.comparisons import Change
    from acdc_mcp.library.compared_states import Pair
    from acdc_mcp.library.request import Request
    from acdc_mcp.replies.reply import Reply


class CompareVersions(Tool):
    tool = "compare_versions"
    description = (
        "Shows what changed between two tags, branches or commits of a repository, between two cached versions of a "
        "package, or in a workspace since HEAD. Lists each file's definitions that were removed, added, moved, given a "
        "new signature or changed inside. For one file or a `symbol`, gives the unified diff."
    )

    repo: str = text_field(PROJECT)
    base: str = text_field("The older version. Default: head's parent; a workspace's HEAD.")
    head: str = text_field("The newer version. Default: what is indexed, or on disk.")
    path: str = text_field("Only this folder, glob or file.")
    symbol: str = text_field("Only this definition, such as Session.send.")
    offset: int = number_field(0, "Files, or lines of a diff, to skip.")

    def answer(self, request: "Request") -> "Reply":
        from acdc_mcp.history.api_changes import reading_order
        from acdc_mcp.history.timeline import as_usage_errors
        from acdc_mcp.library.compared_states import compare
        from acdc_mcp.replies.change_list import changes_reply

        notes, path = request.budget.omissions, self.path.strip().removeprefix("./")
        with as_usage_errors(notes):
            pair = compare(request, self.repo, self.base.strip(), self.head.strip(), "" if self.symbol else path)
            changes = sorted(_within(path, pair.comparison.changes), key=reading_order)
            if self.symbol:
                return self._of_symbol(request, pair, changes)
            if len(changes) == 1 and _names_the_file(path, changes[0]):
                return self._of_file(request, pair, changes[0])
            if path and not changes:
                request.budget.omit(
                    f"No file that changed passes `path`. {len(pair.comparison.changes)} others changed."
                )
            summaries = _summaries(request, pair, changes[self.offset :])
            return changes_reply(str(pair.name), pair.span, changes, summaries, self.offset, notes, request.reply_size)

    def _of_file(self, request: "Request", pair: "Pair", change: "Change") -> "Reply":
        from acdc_mcp.history.api_changes import ApiChanges
        from acdc_mcp.history.patches import file_patch
        from acdc_mcp.replies.change_list import diff_reply

        (summary,) = ApiChanges(pair.comparison).summaries([change])
        is_text = all(each.is_text for each in summary.contents)
        patches = [file_patch(pair.comparison.objects, change, summary.contents)] if is_text else []
        headline, notes = f"1 file changed {pair.span}", request.budget.omissions
        return diff_reply(str(pair.name), headline, patches, summary, self.offset, notes, request.reply_size)

    def _of_symbol(self, request: "Request", pair: "Pair", changes: Sequence["Change"]) -> "Reply":
        from acdc_mcp.history.patches import symbol_patches
        from acdc_mcp.replies.change_list import diff_reply
        from acdc_mcp.search.navigation.lookup import definitions_in, parse_name

        name = parse_name(self.symbol)
        patches = symbol_patches(pair.comparison, changes, name.name, partial(definitions_in, pair.name, name=name))
        moves = [f"from {old.path} to {new.path}" for (old, new), _ in patches if old and new and old.path != new.path]
        if any(patch.lines for patch in patches):
            headline = f"{quoted(self.symbol)} changed {pair.span}"
        elif moves:
            headline = f"{quoted(self.symbol)} was moved unchanged {pair.span}: {', '.join(moves[:3])}"
        elif patches:
            headline = f"{quoted(self.symbol)} is unchanged {pair.span}"
        else:
            headline = f"No file that changed {pair.span} defines {quoted(self.symbol)}: it is unchanged, or in neither"
        return diff_reply(
            str(pair.name), headline, patches, None, self.offset, request.budget.omissions, request.reply_size
        )


def _paths(change: "Change") -> list[str]:
    return [file.path for file in change if file]


def _within(path: str, changes: Sequence["Change"]) -> Sequence["Change"]:
    from acdc_mcp.search.filters import passes, path_rules

    if exact := [change for change in changes if _names_the_file(path, change)]:
        return exact
    rules = path_rules(path, lambda text: any(text in each for change in changes for each in _paths(change)))
    return [change for change in changes if any(passes(rules, each) for each in _paths(change))]


def _names_the_file(path: str, change: "Change") -> bool:
    from acdc_mcp.search.filters import unicode_forms

    return any(form in _paths(change) for form in unicode_forms(path.lstrip("/")))


def _summaries(request: "Request", pair: "Pair", changes: Sequence["Change"]) -> Iterator["FileSummary"]:
    """As many as there is time for."""
    from acdc_mcp.history.api_changes import ApiChanges
    from acdc_mcp.history.objects import OutOfTimeError

    with suppress(OutOfTimeError):
        for summary in ApiChanges(pair.comparison).summaries(changes):
            yield summary
            if request.budget.is_spent():
                return
