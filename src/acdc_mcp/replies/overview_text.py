"""The reply of `list_files` with `overview`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from acdc_mcp.analysis.overview import Overview
from acdc_mcp.notes import Note
from acdc_mcp.printable import clipped, plural, printable, some
from acdc_mcp.replies.layout import fit_notes, fitting, size
from acdc_mcp.replies.reply import Reply

_MOST_BYTES = 3900
_MOST_FOLDERS, _MOST_LANGUAGES, _MOST_ENTRIES = 14, 6, 6


def overview_reply(title: str, overview: Overview, notes: Sequence[Note], reply_size: int) -> Reply:
    headline = f"{title} has {plural(overview.files, 'file')}, {overview.tests} of them for tests."
    shown_notes = fit_notes(notes, min(reply_size, _MOST_BYTES))
    room = min(reply_size, _MOST_BYTES) - size(headline) - sum(map(size, shown_notes))
    definitions = [
        {"path": it.path, "line": it.definition.line, "name": it.definition.name, "files": it.files}
        | {"signature": it.definition.signature}
        for it in overview.definitions
    ]
    facts = {**vars(overview), "manifests": list(map(asdict, overview.manifests)), "definitions": definitions}
    return Reply(headline, shown_notes, body="\n".join(fitting(map(printable, _rows(overview)), room)), facts=facts)


def _rows(overview: Overview) -> Iterator[str]:
    if overview.summary:
        yield f"README: {clipped(overview.summary, 260)}"
    if overview.guides:
        yield f"Read first: {some(overview.guides, _MOST_ENTRIES)}"
    for title, counts, most in (
        ("Languages, in files", overview.languages, _MOST_LANGUAGES),
        ("Folders, in files", overview.folders, _MOST_FOLDERS),
        ('Routes (find_symbol with name="/*" lists them)', overview.routes, _MOST_FOLDERS),
    ):
        if counts:
            yield f"{title}: {_counted(counts, most)}"
    if overview.manifests:
        yield "Manifests:"
    for each in overview.manifests:
        entries = ", ".join(each.entry_points[:3])
        parts = (each.name, entries and f"entry points: {entries}", each.test and f"tests: {each.test}")
        yield clipped(f"  {each.path}: {'; '.join(filter(None, parts))}".removesuffix(": "), 220)
    if overview.more_manifests:
        yield f"  and {overview.more_manifests} more"
    for title, items in (("Programs start in", overview.entry_files), ("Tests run with", overview.test_commands)):
        if items:
            yield f"{title}: {some(items, _MOST_ENTRIES)}"
    if overview.definitions:
        yield "Most used definitions, with how many other files hold each name:"
    for path in dict.fromkeys(each.path for each in overview.definitions):
        yield path
        for it in (each for each in overview.definitions if each.path == path):
            yield f"  {it.definition.line}: {clipped(it.definition.signature, 80)} ({it.files})"


def _counted(counts: Counter[str], most: int) -> str:
    more = f", and {len(counts) - most} more" if len(counts) > most else ""
    return ", ".join(f"{name} {count}" for name, count in counts.most_common(most)) + more
