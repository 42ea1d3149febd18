"""Puts the verdict into a reply: its exit status, and at its very start why it is partial."""

from collections.abc import Callable
from dataclasses import replace

from acdc_mcp.analysis.verdict import Verdict
from acdc_mcp.printable import clipped, plural, printable, some
from acdc_mcp.replies.layout import size
from acdc_mcp.replies.reply import Reply


def with_verdict(verdict: Verdict, reply_within: Callable[[int], Reply], reply_size: int) -> Reply:
    """`reply_within` makes the rest of the reply, given the bytes that are left for it."""
    start = _why_partial(verdict)
    reply = reply_within(reply_size - size(start) if start else reply_size)
    reply = replace(reply, headline=start + reply.headline, exit_status=verdict.exit_status)
    not_read = [each._asdict() for each in verdict.unread]
    return reply.with_facts(finished=verdict.is_whole, not_read=not_read, not_searched=list(verdict.unsearched))


def _why_partial(verdict: Verdict) -> str:
    causes = []
    if verdict.unread:
        first, others = verdict.unread[0], len(verdict.unread) - 1
        more = f", nor {plural(others, 'other file')} that could" if others else ""
        causes.append(f"{clipped(first.path, 120)} could hold a break and was not read ({first.reason}){more}")
    if verdict.unsearched:
        causes.append(f"{clipped(some(verdict.unsearched, 1), 120)} could not be searched whole")
    if verdict.is_late:
        causes.append("the search did not finish")
    return printable(f"This is partial: {'; '.join(causes)}. ") if causes else ""
