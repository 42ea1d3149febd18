"""The reply of `list_repos`."""

from collections.abc import Sequence

from acdc_mcp.library.call import Report
from acdc_mcp.library.entries import State
from acdc_mcp.printable import plural
from acdc_mcp.replies.layout import fitting, size
from acdc_mcp.replies.reply import Reply
from acdc_mcp.settings import NO_REPOSITORIES

ONLY_COMMITS = "Only commits are indexed: a local repository's uncommitted edits are not."
_HEADLINE_BYTES = 150


def repos_reply(reports: Sequence[Report], reply_size: int) -> Reply:
    if not reports:
        return Reply(NO_REPOSITORIES)
    troubled_first = sorted(reports, key=lambda report: report.state is State.READY)
    shown = fitting(map(_repo_text, troubled_first), reply_size - _HEADLINE_BYTES - size(ONLY_COMMITS))
    more = f"; showing {len(shown)}. Narrow with `repo` for the others." if len(shown) < len(reports) else "."
    return Reply(f"{plural(len(reports), 'repository')}{more} {ONLY_COMMITS}", body="\n".join(shown))


def _repo_text(report: Report) -> str:
    facts = [str(report.state)]
    if report.name.startswith("workspace/"):
        facts += [f"{report.branch}, as it is on disk", f"{plural(report.files_indexed, 'file')} indexed"]
    elif report.commit:
        facts += [
            f"{report.branch or 'HEAD'} at {report.commit[:12]}",
            f"{plural(report.files_indexed, 'file')} indexed, {report.files_skipped} skipped",
        ]
    facts.append(f"last good check {report.last_check or 'never'}")
    trouble = [f"  {label}: {text}" for label, text in (("Error", report.error), ("Cure", report.cure)) if text]
    return "\n".join([f"{report.name}: {'; '.join(facts)}", *trouble])
