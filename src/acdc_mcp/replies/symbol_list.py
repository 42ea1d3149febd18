"""The replies of `find_symbol`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from acdc_mcp.facts.model import Use
from acdc_mcp.navigation.callees import Callees
from acdc_mcp.navigation.listing import FileRows, Findings, Row, UseSummary
from acdc_mcp.navigation.uses import LeftOut
from acdc_mcp.notes import Note
from acdc_mcp.printable import plural, printable, quoted
from acdc_mcp.replies.layout import fit_notes, fitting, lay_out, paging, size, window
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import Excerpt, Hit, Line, Page

_HEADLINE_BYTES = 200
_USE_WIDTH = 110
_MOST_REPOS = 8
_MOST_NAMES = 20
_USES = {
    Use.CALL: "call",
    Use.IMPORT: "import",
    Use.SUPERTYPE: "subtype",
    Use.TYPE: "annotation",
    Use.WRITE: "write",
    Use.READ: "reference",
}
"""These are also the keys of `counts` in `--json`."""


def definitions_reply(
    name: str, found: Findings, uses: UseSummary | None, page: Page, notes: Sequence[Note], reply_size: int
) -> Reply:
    body = _uses_text(uses, {each.repo for each in found.entries}, reply_size // 3) if uses else ""
    reply = _reply(found, page, notes, [], reply_size - size(body))
    name, after = quoted(name, 60), paging(page.offset, len(reply.hits or ()), found.total + found.unread)
    if found.unread:
        headline = f"{name} is defined in at least {found.total} files{after}"
    elif found.total:
        verb = "may be" if found.possible else "is certainly the one" if found.certain else "is"
        headline = f"{name} {verb} defined in {plural(found.total, 'file')}{after}"
    elif found.is_late:
        headline = f"The search did not finish, and has found no definition of {name} so far."
    else:
        headline = f"No definition of {name} was found."
    facts = {**reply.facts, "total": found.total}
    if uses:
        certain, possible = ({_USES[use]: it[use] for use in _USES if it[use]} for it in (uses.certain, uses.possible))
        samples = [(each.repo, each.path, each.rows[0].lines[0]) for each in uses.samples]
        facts["uses"] = {
            "files": uses.files_by_repo,
            "counts": Counter(certain) + Counter(possible),
            "certain": certain,
            "possible": possible,
            "samples": [
                {"repo": repo, "path": path, "line": line.number, "text": _sample(line), "certain": line.certain}
                for repo, path, line in samples
            ],
            "left_out": asdict(uses.left_out),
            "unread_files": uses.unread,
        }
    return replace(reply, headline=headline, body=body, facts=facts, is_empty=not found.total + found.unread)


def uses_reply(name: str, found: Findings, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    remarks = ["Code has no use of it. These strings and templates hold the name."] if found.is_text else []
    if places := [f"{path}:{line}" for path, line in found.passed_at]:
        remarks.append(f"It is used as a value, and may be called that way: {_first(places)}.")
    if apart := [*_counts(found.others), *_left_out(found.left_out, is_text=found.is_text)]:
        advice = ' show="references" lists every use.' if found.others.total() > found.others[Use.IMPORT] else ""
        remarks.append(f"Not shown: {', '.join(apart)}.{advice}")
    reply = _findings_reply(name, "call" if found.use else "use", found, page, notes, remarks, reply_size)
    return replace(reply, facts={**reply.facts, "others": {_USES[use]: it for use, it in found.others.items()}})


def implementations_reply(name: str, found: Findings, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    outside = found.left_out.in_packages
    remark = f'{outside} more are in installed packages, or outside the filters. repo="pkg:" shows the first.'
    return _findings_reply(name, "implementation", found, page, notes, [remark] if outside else [], reply_size)


def callees_reply(
    name: str, found: Findings, callees: Callees, page: Page, notes: Sequence[Note], reply_size: int
) -> Reply:
    unresolved = [f"{each} (line {line})" for each, line in callees.unresolved.items()]
    lists = (("Built in, or with no source here", callees.foreign), ("Not resolved", unresolved))
    remarks = [printable(f"{title}: {_first(names)}.") for title, names in lists if names]
    reply = _findings_reply(name, "callee", found, page, notes, remarks, reply_size)
    if remarks and not found.total:
        reply = replace(reply, headline=f"No callee of {quoted(name, 60)} leads to a definition here.")
    return replace(reply, facts={**reply.facts, "foreign": callees.foreign, "unresolved": callees.unresolved})


def _findings_reply(
    name: str, noun: str, found: Findings, page: Page, notes: Sequence[Note], remarks: list[str], reply_size: int
) -> Reply:
    if found.unread:
        advice = "Ask again to read on, or add a filter" if found.is_late else "Later pages read on"
        remarks = [f"{plural(found.unread, 'more file')} with the name were not read yet. {advice}.", *remarks]
    reply, count = _reply(found, page, notes, remarks, reply_size), found.certain + found.possible
    after = paging(page.offset, len(reply.hits or ()), found.total + (0 if found.is_late else found.unread))
    amount = f"{found.certain} certain and {found.possible} possible {noun}s in {plural(found.files, 'file')}{after}"
    if found.unread or found.is_late:
        headline = f"The search did not finish. So far {quoted(name, 60)} has {amount}"
    else:
        headline = f"{quoted(name, 60)} has {amount}" if count else f"No {noun} of {quoted(name, 60)} was found."
    facts = {
        "total": found.total,
        "files": found.files,
        "count": count,
        "certain": found.certain,
        "possible": found.possible,
        "unread_files": found.unread,
        "left_out": asdict(found.left_out),
    }
    return replace(reply, headline=headline, facts={**reply.facts, **facts}, is_empty=not count)


def _reply(found: Findings, page: Page, notes: Sequence[Note], remarks: Sequence[str], reply_size: int) -> Reply:
    shown_notes = fit_notes([*notes, *remarks], reply_size)
    layout = lay_out(list(map(hit_of, found.entries)), reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes)))
    facts = page_facts(page.offset, len(layout.hits), found.total + (0 if found.is_late else found.unread))
    return Reply("", [*shown_notes, *(f"Note: {each}" for each in layout.notes)], layout.hits, facts=facts)


def hit_of(entry: FileRows) -> Hit:
    return Hit(entry.repo, entry.path, entry.is_utf8, list(_excerpts(entry.rows)), pin=entry.pin)


def _excerpts(rows: Sequence[Row]) -> Iterator[Excerpt]:
    """Of the lines in one definition, only the first names it."""
    previous = None
    for row in rows:
        label = "; ".join(filter(None, [_label(row), "possible" if row.lines[0].certain is False else ""]))
        yield [row.lines[0]._replace(label="" if label == previous else label), *row.lines[1:]]
        previous = label


def _label(row: Row) -> str:
    if definition := row.definition:
        container = f" in {definition.container}" if definition.container else ""
        label = f"{definition.kind}{container}, lines {definition.first_line}-{definition.last_line}"
        if row.called_at:
            label += f"; called at {_first(list(map(str, row.called_at)))}"
        is_shown = definition.signature.replace(" ", "") in "".join(row.lines[0].text.split())
        return label if is_shown else f"{label}: {definition.signature}"
    through = f", through {', '.join(row.through)}" if row.through else ""
    return "" if row.within is None else f"in {row.within}{through}" if row.within else "at top level"


def _first(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMES]) + (f" and {len(names) - _MOST_NAMES} more" if names[_MOST_NAMES:] else "")


def _counts(counts: Counter[Use]) -> list[str]:
    return [plural(counts[use], noun) for use, noun in _USES.items() if counts[use]]


def _left_out(left_out: LeftOut, *, is_text: bool) -> list[str]:
    common = plural(left_out.through_common_types, "possible use")
    parts = (
        (left_out.through_common_types, f'{common} through an interface that many types have (show="references")'),
        (left_out.namesakes, plural(left_out.namesakes, "namesake")),
        (left_out.in_text and not is_text, f"{left_out.in_text} in comments or strings"),
        (
            left_out.other_languages and not is_text,
            f"{plural(left_out.other_languages, 'file')} of docs or other languages",
        ),
        (left_out.in_packages, f'{plural(left_out.in_packages, "file")} of packages (repo="pkg:")'),
    )
    return [text for count, text in parts if count]


def _uses_text(uses: UseSummary, homes: set[str], room: int) -> str:
    """`homes` are the repositories that define the name. If all is in one, it is not named again."""
    total, both = uses.files_by_repo.total(), uses.certain + uses.possible
    verdicts = (("Certain", uses.certain), ("Possible", uses.possible))
    kinds = "".join(f" {word}: {', '.join(_counts(counts))}." for word, counts in verdicts if counts)
    head = f"Used in {plural(total, 'file')}.{kinds}" if total else "No uses so far." if uses.unread else "No uses."
    if uses.is_text:
        head = "Code has no use of it. Strings or templates hold the name."
    if uses.unread:
        head += f" {plural(uses.unread, 'more file')} with the name not read."
    if apart := _left_out(uses.left_out, is_text=uses.is_text):
        head += f" Apart: {', '.join(apart)}."
    if uses.unread or both.total() - both[Use.IMPORT] > len(uses.samples):
        head += ' For all, show="callers".'
    rows = [head]
    sampled = dict.fromkeys(each.repo for each in uses.samples)
    for repo in sampled:
        if not homes == set(uses.files_by_repo) == {repo}:
            rows.append(f"{repo} ({plural(uses.files_by_repo[repo], 'file')})")
        for path, line in ((each.path, each.rows[0].lines[0]) for each in uses.samples if each.repo == repo):
            rows.append(f"  {path}:{line.number}: {_sample(line)}{'' if line.certain else '  (possible)'}")
    if others := [f"{repo} ({count})" for repo, count in uses.files_by_repo.most_common() if repo not in sampled]:
        rows.append(f"Also in {', '.join(others[:_MOST_REPOS])}{' and others' if others[_MOST_REPOS:] else ''}.")
    return "\n".join(fitting(rows, room))


def _sample(line: Line) -> str:
    return window(line, _USE_WIDTH).text.strip()
