"""The replies of `find_symbol`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, quoted
from acdc_mcp.replies.hit_list import search_reply
from acdc_mcp.replies.layout import fitting, paging, size, window
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.navigation.callers import Findings
from acdc_mcp.search.navigation.symbol import Symbol, UseSummary
from acdc_mcp.search.navigation.uses import LeftOut
from acdc_mcp.search.results import Page, Results
from acdc_mcp.syntax.mentions import Use

_HEADLINE_BYTES = 150
_USE_WIDTH = 110
_MOST_REPOS = 8


def symbol_reply(
    symbol: Symbol, uses: UseSummary | None, page: Page, notes: Sequence[Note | str], reply_size: int
) -> Reply:
    homes = {str(symbol.files[doc].source) for doc in symbol.found.by_doc}
    body = _uses_text(uses, homes, reply_size // 3) if uses else ""
    total, unparsed = len(symbol.found.by_doc), symbol.found.unparsed
    results = Results(total + unparsed, symbol.hits(page), symbol.notes)
    reply = search_reply(results, page, notes, reply_size - size(body) - _HEADLINE_BYTES)
    name = quoted(symbol.name.name, 60)
    if total or unparsed:
        amount = f"at least {total} files" if unparsed else plural(total, "file")
        headline = f"{name} is defined in {amount}{paging(page.offset, len(reply.hits or ()), total + unparsed)}"
    else:
        headline = f"No definition of {name} was found."
    facts = {**reply.facts, "total": total}
    if uses:
        facts["uses"] = {"files": uses.files_by_repo, "counts": uses.counts, "unread_files": uses.unread}
    return replace(reply, headline=headline, body=body, facts=facts)


def findings_reply(name: str, found: Findings, page: Page, notes: Sequence[Note | str], reply_size: int) -> Reply:
    remarks = list(found.notes)
    if apart := [*_counts(found.others), *_left_out(found.left_out)]:
        remarks.append(f'Not shown: {", ".join(apart)}. search_code with mode="literal" shows every line.')
    if found.unread:
        remarks.append(f"{plural(found.unread, 'more file')} with the name were not read yet. Later pages read on.")
    total = found.files + found.unread
    reply = search_reply(Results(total, found.hits, remarks), page, notes, reply_size - _HEADLINE_BYTES)
    amount = f"{'at least ' * bool(found.unread)}{plural(found.count, found.noun)} in {plural(found.files, 'file')}"
    if found.count or found.unread:
        headline = f"{quoted(name, 60)} has {amount}{paging(page.offset, len(reply.hits or ()), total)}"
    else:
        headline = f"No {found.noun} of {quoted(name, 60)} was found."
    facts = {
        "total": found.files,
        "count": found.count,
        "unread_files": found.unread,
        "left_out": asdict(found.left_out),
    }
    return replace(reply, headline=headline, facts={**reply.facts, **facts}, is_empty=not found.count)


def _counts(counts: Counter[Use]) -> list[str]:
    return [plural(counts[use], use) for use in Use if counts[use]]


def _left_out(left_out: LeftOut) -> list[str]:
    parts = (
        (left_out.namesakes, plural(left_out.namesakes, "namesake")),
        (left_out.in_text, f"{left_out.in_text} in comments or strings"),
        (left_out.generated, plural(left_out.generated, "generated file")),
        (left_out.other_languages, f"{plural(left_out.other_languages, 'file')} of docs or other languages"),
        (left_out.in_packages, f'{plural(left_out.in_packages, "file")} of packages (repo="pkg:")'),
    )
    return [text for count, text in parts if count]


def _uses_text(uses: UseSummary, homes: set[str], room: int) -> str:
    """`homes` are the repositories that define the name. If all is in one, it is not named again."""
    total = uses.files_by_repo.total()
    head = f"Used in {plural(total, 'file')}: {', '.join(_counts(uses.counts))}." if total else "No uses."
    if uses.unread:
        head = f"{head[:-1]}, and {plural(uses.unread, 'more file')} with the name not read."
    if apart := _left_out(uses.left_out):
        head += f" Apart: {', '.join(apart)}."
    if uses.unread or uses.counts.total() - uses.counts[Use.IMPORT] > len(uses.samples):
        head += ' For all, show="callers".'
    rows = [head]
    sampled = dict.fromkeys(each.repo for each in uses.samples)
    for repo in sampled:
        if not homes == set(uses.files_by_repo) == {repo}:
            rows.append(f"{repo} ({plural(uses.files_by_repo[repo], 'file')})")
        lines = ((each.path, each.line) for each in uses.samples if each.repo == repo)
        rows += [f"  {path}:{line.number}: {window(line, _USE_WIDTH).text.strip()}" for path, line in lines]
    if others := [f"{repo} ({count})" for repo, count in uses.files_by_repo.most_common() if repo not in sampled]:
        rows.append(f"Also in {', '.join(others[:_MOST_REPOS])}{' and others' * bool(others[_MOST_REPOS:])}.")
    return "\n".join(fitting(rows, room))
