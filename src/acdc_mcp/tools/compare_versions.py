"""The tool `compare_versions`."""

from functools import partial

from acdc_mcp.history.api import as_usage_errors
from acdc_mcp.history.diff import review
from acdc_mcp.history.diff.patches import symbol_patches
from acdc_mcp.history.diff.summaries import reading_order
from acdc_mcp.library.compared_states import compare
from acdc_mcp.library.request import Request
from acdc_mcp.printable import plural
from acdc_mcp.replies.change_list import changes_reply
from acdc_mcp.replies.diff_text import diff_reply, symbol_diff_reply
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.definitions import definitions_in, parse_name
from acdc_mcp.tools.arguments import CompareVersions


def answer(asked: CompareVersions, request: Request) -> Reply:
    notes, path = request.budget.omissions, asked.path.strip().removeprefix("./")
    with as_usage_errors(notes):
        pair = compare(request, asked.repo, asked.base, asked.head, "" if asked.symbol else path)
        comparison = pair.comparison
        changes = sorted(comparison.within(path), key=reading_order)
        if asked.symbol:
            name = parse_name(asked.symbol)
            patches = symbol_patches(comparison, changes, name.name, partial(definitions_in, pair.name, name=name))
            return symbol_diff_reply(pair, asked.symbol, patches, asked.offset, notes, request.reply_size)
        if comparison.changes and not changes:
            request.budget.omit(
                f"No file that changed passes `path`. {plural(len(comparison.changes), 'other')} changed."
            )
        if len(changes) == 1 and changes[0].is_named_by(path):
            diff = review.diff_of_file(comparison, changes[0])
        elif asked.output == "diff":
            diff = review.diff_of_files(comparison, changes, asked.offset)
        else:
            summaries = review.summaries(comparison, changes[asked.offset :], request.reply_size)
            return changes_reply(pair, changes, summaries, asked.offset, notes, request.reply_size)
        return diff_reply(pair, changes, diff, asked.offset, notes, request.reply_size)
