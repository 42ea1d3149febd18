"""The replies of `find_symbol`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace

from acdc_mcp.facts.model import Use
from acdc_mcp.navigation.callees import Callees
from acdc_mcp.navigation.listing import FileRows, Findings, Row, UseSummary
from acdc_mcp.navigation.occurrences import MentionKind, Mentions, Occurrence
from acdc_mcp.navigation.uses import LeftOut
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable, quoted, some
from acdc_mcp.replies.layout import ShownHit, fit_notes, fitting, lay_out, paging, size, window
from acdc_mcp.replies.reply import Reply, page_facts
from acdc_mcp.search.results import Excerpt, Hit, Line, Page

_HEADLINE_BYTES = 300
_USE_WIDTH = 110
_MOST_REPOS = 8
_MOST_NAMES = 20
_LINES_OF_A_NAME = 3
_USES = {
    Use.CALL: "call",
    Use.IMPORT: "import",
    Use.SUPERTYPE: "subtype",
    Use.TYPE: "annotation",
    Use.WRITE: "write",
    Use.READ: "reference",
}
"""These are also the keys of `counts` in `--json`."""
_WHERE = {"template": "in templates", "string": "in strings", "comment": "in comments"}
_WHERE |= {"config": "in config", "docs": "in docs", "other language": "in other languages"}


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
        samples = [(each.repo, each.path, each.rows[0].lines[0]) for each in uses.samples]
        facts["uses"] = {
            "files": uses.files_by_repo,
            "counts": _by_use(uses.certain + uses.possible),
            "certain": _by_use(uses.certain),
            "possible": _by_use(uses.possible),
            "samples": [
                {"repo": repo, "path": path, "line": line.number, "text": _sample(line), "certain": line.certain}
                for repo, path, line in samples
            ],
            "left_out": asdict(uses.left_out),
            "mentions": _by_kind(uses.mentions),
            "unread_files": uses.unread,
        }
    return replace(reply, headline=headline, body=body, facts=facts, is_empty=not found.total + found.unread)


def uses_reply(name: str, found: Findings, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    remarks = []
    if places := [f"{path}:{line}" for path, line in found.passed_at]:
        remarks.append(f"It is used as a value, and may be called that way: {some(places, _MOST_NAMES)}.")
    if apart := _not_shown(found.others, found.mentions, found.left_out):
        remarks.append(f"Not shown: {apart}.")
    reply = _findings_reply(name, "call" if found.use else "use", found, page, notes, remarks, reply_size)
    return reply.with_facts(others=_by_use(found.others), mentions=_by_kind(found.mentions))


def mentions_reply(name: str, found: Findings, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    remarks = [f"Not shown: {_not_shown(found.others, Mentions(), LeftOut())}."] if found.others else []
    reply = _findings_reply(name, "mention", found, page, notes, remarks, reply_size)
    return reply.with_facts(count=len(found.mentions.lines), mentions=_by_kind(found.mentions))


def several_reply(answers: Mapping[str, tuple[Findings, Reply]], notes: Sequence[Note], reply_size: int) -> Reply:
    """Takes each name's findings, and the reply that it would get alone."""
    shown_notes = fit_notes(notes, reply_size // 2)
    room, blocks = reply_size - _HEADLINE_BYTES // 2 - sum(map(size, shown_notes)), []
    hits: list[ShownHit] = []
    for left, (found, reply) in zip(range(len(answers), 0, -1), answers.values(), strict=True):
        share = room // left - 1
        counts = f"{reply.brief or reply.headline}{_defined_at(found.defined_at)}"
        if apart := _not_shown(found.others, found.mentions, found.left_out, with_advice=False):
            counts += f" Not shown: {apart}." if "others" in reply.facts else ""
        rows = [clipped(counts, share - 1)]
        first = _first_lines(reply.hits or ())
        for row in (*(hit.text() for hit in first), *fit_notes(found.notes, reply_size)):
            if sum(map(size, [*rows, row])) <= share:
                rows.append(row)
        hits += (each for each in first if each.text() in rows)
        blocks.append("\n".join(rows))
        room -= size(blocks[-1]) + 1
    names = [{"name": name, "defined_at": found.defined_at, **it.data()} for name, (found, it) in answers.items()]
    headline = f"{len(answers)} names, each with its first lines. For all of one, ask for it alone."
    facts = {**page_facts(0, len(hits), len(hits)), "names": names}
    is_empty = all(each.is_empty for _, each in answers.values())
    return Reply(headline, shown_notes, [], "\n\n".join(blocks), facts, is_empty, counted_hits=hits)


def _first_lines(hits: Sequence[ShownHit]) -> list[ShownHit]:
    first, left = [], _LINES_OF_A_NAME
    for number, hit in enumerate(hits[:_LINES_OF_A_NAME], 1):
        matching = [window(line, _USE_WIDTH) for _, line in sorted(hit.lines.items()) if line.match]
        lines = matching[: left - len(hits[number:_LINES_OF_A_NAME])]
        first.append(ShownHit(hit.hit, {line.number: line for line in lines}))
        left -= len(lines)
    return first


def _defined_at(places: Sequence[tuple[str, int]]) -> str:
    more = f" and {len(places) - 1} more" if places[1:] else ""
    return f" Defined at {places[0][0]}:{places[0][1]}{more}." if places else ""


def implementations_reply(name: str, found: Findings, page: Page, notes: Sequence[Note], reply_size: int) -> Reply:
    outside = found.left_out.in_packages
    remark = f'{outside} more are in installed packages, or outside the filters. repo="pkg:" shows the first.'
    return _findings_reply(name, "implementation", found, page, notes, [remark] if outside else [], reply_size)


def callees_reply(
    callees: Callees, name: str, found: Findings, page: Page, notes: Sequence[Note], reply_size: int
) -> Reply:
    unresolved = [f"{each} (line {line})" for each, line in callees.unresolved.items()]
    unresolved += [f"{each} (in {caller})" for each, caller in callees.unresolved_further.items()]
    lists = (("Built in, or with no source here", callees.foreign), ("Not resolved", unresolved))
    remarks = [printable(f"{title}: {some(names, _MOST_NAMES)}.") for title, names in lists if names]
    reply = _findings_reply(name, "callee", found, page, notes, remarks, reply_size)
    if remarks and not found.total:
        reply = replace(reply, headline=f"No callee of {quoted(name, 60)} leads to a definition here.", brief="")
    reply = reply.with_facts(foreign=callees.foreign, unresolved=callees.unresolved)
    return reply.with_facts(unresolved_further=callees.unresolved_further)


def _findings_reply(
    name: str, noun: str, found: Findings, page: Page, notes: Sequence[Note], remarks: list[str], reply_size: int
) -> Reply:
    if found.unread:
        advice = "Ask again to read on, or add a filter" if found.is_late else "Later pages read on"
        remarks = [f"{plural(found.unread, 'more file')} with the name were not read yet. {advice}.", *remarks]
    reply = _reply(found, page, notes, remarks, reply_size)
    after = paging(page.offset, len(reply.hits or ()), found.total + (0 if found.is_late else found.unread))
    brief = _amount(quoted(name, 60), noun, found)
    reply = reply.with_facts(total=found.total, files=found.files, count=found.certain + found.possible)
    reply = reply.with_facts(certain=found.certain, possible=found.possible)
    reply = reply.with_facts(unread_files=found.unread, left_out=asdict(found.left_out))
    return replace(reply, headline=brief + after, brief=f"{brief}.", is_empty=not found.total)


def _amount(name: str, noun: str, found: Findings) -> str:
    """Words the first line, up to its paging. That there is no use is never said alone if the name stands anywhere."""
    lines, files = found.mentions.lines, plural(found.files, "file")
    texts = _mention_counts(each for each in lines if each.could_be_use)
    if noun == "mention":
        amount = f"{plural(len(lines), noun)} in {files}" + (f": {_mention_counts(lines)}" if lines else "")
    else:
        last = (found.possible, f"possible {noun}") if found.possible else (found.certain, f"certain {noun}")
        first = f"{found.certain} certain and " if found.certain and found.possible else ""
        amount = f"{first}{plural(*last)}{found.condition} in {files}"
        amount += f", and may be used outside code: {texts}" if texts else ""
    if found.unread or found.is_late:
        return f"The search did not finish. So far {name} has {amount}"
    if found.files:
        return f"{name} has {amount}"
    if texts:
        return f"No {noun} of {name} was found in code, but it may be used outside code: {texts}"
    is_elsewhere = noun != "mention" and (lines or found.others or found.mentions.unread)
    return f"No {noun} of {name}{found.condition} was found{', but the name stands elsewhere' if is_elsewhere else ''}"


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
            caller = f"by {row.through[-1]} " if row.through else ""
            label += f"; called {caller}at {some(row.called_at, _MOST_NAMES)}"
        elif row.through:
            label += f"; implements {row.through[-1]}"
        is_shown = definition.signature.replace(" ", "") in "".join(row.lines[0].text.split())
        return label if is_shown else f"{label}: {definition.signature}"
    if kind := row.lines[0].kind:
        return f"{row.remark or kind} in {row.within}" if row.within else row.remark or kind
    through = f", through {', '.join(row.through)}" if row.through else ""
    return "" if row.within is None else f"in {row.within}{through}" if row.within else "at top level"


def _counts(counts: Counter[Use]) -> list[str]:
    return [plural(count, noun) for noun, count in _by_use(counts).items()]


def _by_use(counts: Counter[Use]) -> dict[str, int]:
    return {noun: counts[use] for use, noun in _USES.items() if counts[use]}


def _by_kind(mentions: Mentions) -> dict[str, int]:
    counts = Counter(each.kind for each in mentions.lines)
    return {kind.value: counts[kind] for kind in MentionKind if counts[kind]}


def _mention_counts(lines: Iterable[Occurrence]) -> str:
    counts = Counter(each.namesake or each.kind for each in sorted(lines, key=lambda it: it.rank))
    return ", ".join(f"{n} {_WHERE[kind]}" if kind in _WHERE else plural(n, kind) for kind, n in counts.items())


def _not_shown(others: Counter[Use], mentions: Mentions, left_out: LeftOut, *, with_advice: bool = True) -> str:
    """Counts all else that holds the name, each part with the way to see it."""
    references = _counts(others)
    if count := left_out.through_common_types:
        references.append(f"{plural(count, 'possible use')} through an interface that many types have")
    unread = f"{plural(mentions.unread, 'file')} not looked into" if mentions.unread else ""
    parts = (
        (references, "" if list(others) == [Use.IMPORT] and not references[1:] else 'show="references"'),
        ([_mention_counts(each for each in mentions.lines if not each.could_be_use), unread], 'show="mentions"'),
        ([f"{plural(left_out.in_packages, 'file')} of packages" if left_out.in_packages else ""], 'repo="pkg:"'),
    )
    worded = ((", ".join(filter(None, counts)), advice) for counts, advice in parts)
    return "; ".join(
        f"{counts} ({advice})" if with_advice and advice else counts for counts, advice in worded if counts
    )


def _uses_text(uses: UseSummary, homes: set[str], room: int) -> str:
    """`homes` are the repositories that define the name. If all is in one, it is not named again."""
    total, both = uses.files_by_repo.total(), uses.certain + uses.possible
    verdicts = (("Certain", uses.certain), ("Possible", uses.possible))
    kinds = "".join(f" {word}: {', '.join(_counts(counts))}." for word, counts in verdicts if counts)
    head = f"Used in {plural(total, 'file')}.{kinds}"
    if not total:
        head = f"No uses{' so far' if uses.unread else ' in code' if uses.mentions.lines else ''}."
    texts = [each for each in uses.mentions.lines if each.could_be_use]
    if texts:
        head += f" It may be used outside code: {_mention_counts(texts)}."
    if uses.unread:
        head += f" {plural(uses.unread, 'more file')} with the name not read."
    if apart := _not_shown(Counter(), uses.mentions, uses.left_out):
        head += f" Apart: {apart}."
    if uses.unread or both.total() - both[Use.IMPORT] + len(texts) > len(uses.samples):
        head += ' For all, show="callers".'
    rows = [head]
    sampled = dict.fromkeys(each.repo for each in uses.samples)
    for repo in sampled:
        if not homes == {*uses.files_by_repo, *sampled} == {repo}:
            rows.append(f"{repo} ({plural(uses.files_by_repo[repo], 'file')})" if repo in uses.files_by_repo else repo)
        for path, line in ((each.path, each.rows[0].lines[0]) for each in uses.samples if each.repo == repo):
            doubt = "" if line.certain else f"  ({line.kind or 'possible'})"
            rows.append(f"  {path}:{line.number}: {_sample(line)}{doubt}")
    if others := [f"{repo} ({count})" for repo, count in uses.files_by_repo.most_common() if repo not in sampled]:
        rows.append(f"Also in {', '.join(others[:_MOST_REPOS])}{' and others' if others[_MOST_REPOS:] else ''}.")
    return "\n".join(fitting(rows, room))


def _sample(line: Line) -> str:
    return window(line, _USE_WIDTH).text.strip()
