"""The reply of `list_repos` with `depends_on`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from acdc_mcp.library.dependencies import Dependant
from acdc_mcp.notes import Note
from acdc_mcp.packages.manifests import Requirement
from acdc_mcp.printable import plural, printable, quoted
from acdc_mcp.replies.layout import fit_notes, fitting, paging, size
from acdc_mcp.replies.reply import Reply, page_facts

_HEADLINE_BYTES = 400
_MOST_ROWS = 50
_MOST_REQUIREMENTS = 6
_LIMIT = "Without a lock file, only the indirect requirements that come through own repositories are known."


def dependants_reply(
    name: str,
    dependants: Sequence[Dependant],
    count_importers: Callable[[Dependant], int],
    offset: int,
    notes: Sequence[Note],
    reply_size: int,
) -> Reply:
    shown_notes, rows = fit_notes(notes, reply_size), []

    def texts() -> Iterator[str]:
        """Importers are counted only for the rows that fit."""
        for each in dependants[offset : offset + _MOST_ROWS]:
            rows.append(_data(each, importers := count_importers(each)))
            yield _text(each, importers)

    shown = fitting(texts(), reply_size - _HEADLINE_BYTES - sum(map(size, shown_notes)))
    direct = sum(each.requirements[0].is_direct for each in dependants)
    headline = f"{quoted(name, 100)} is required by {plural(len(dependants), 'repository')}, {direct} directly"
    headline += paging(offset, len(shown), len(dependants))
    if not dependants:
        headline = f"No repository was found to require {quoted(name, 100)}."
    facts = page_facts(offset, len(shown), len(dependants)) | {"repositories": rows[: len(shown)]}
    return Reply(f"{headline} {_LIMIT}", shown_notes, body="\n".join(shown), facts=facts, is_empty=not dependants)


def _text(dependant: Dependant, importers: int) -> str:
    rows = [f"{dependant.source}: imported by {plural(importers, 'file')}"]
    for each in dependant.requirements[:_MOST_REQUIREMENTS]:
        parts = [f"{each.name} {each.range}".strip(), f"locked at {each.version}" if each.version else "not locked"]
        if not each.is_direct:
            parts.append(f"through {dependant.through}" if dependant.through else "indirect")
        rows.append(printable(f"  {each.manifest}: {', '.join(parts)}"[:400]))
    if more := dependant.requirements[_MOST_REQUIREMENTS:]:
        versions = ", ".join(sorted({each.version for each in more if each.version})) or "no locked version"
        rows.append(printable(f"  and {len(more)} more, at {versions}"[:400]))
    return "\n".join(rows)


def _data(dependant: Dependant, importers: int) -> dict[str, Any]:
    """The first requirement's fields also stand at the top, since most repositories have only that one."""
    requirements = list(map(_fields, dependant.requirements))
    about = {"name": str(dependant.source), "importing_files": importers, "through": dependant.through or None}
    return about | requirements[0] | {"requirements": requirements}


def _fields(each: Requirement) -> dict[str, Any]:
    package = f"pkg:{each.ecosystem.name}/{each.name}"
    return {
        "package": package,
        "manifest": each.manifest,
        "range": each.range,
        "version": each.version,
        "direct": each.is_direct,
    }
