"""The reply of `list_repos` with `depends_on`."""

from collections.abc import Callable, Sequence
from typing import Any

from acdc_mcp.library.dependencies import Dependant
from acdc_mcp.notes import Note
from acdc_mcp.packages.manifests import Requirement
from acdc_mcp.printable import plural, printable, quoted
from acdc_mcp.replies.reply import Reply, rows_reply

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
    counted = ((each, count_importers(each)) for each in dependants[offset : offset + _MOST_ROWS])
    rows = ((_text(*each), _data(*each)) for each in counted)  # so importers are counted only for the rows that fit
    direct = sum(each.requirements[0].is_direct for each in dependants)
    headline = f"{quoted(name, 100)} is required by {plural(len(dependants), 'repository')}, {direct} directly"
    if not dependants:
        headline = f"No repository was found to require {quoted(name, 100)}"
    return rows_reply(f"{headline}\n{_LIMIT}", "repositories", rows, offset, len(dependants), notes, reply_size)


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
    pin = {"manifest": each.manifest, "range": each.range, "version": each.version, "direct": each.is_direct}
    return {"package": f"pkg:{each.ecosystem.name}/{each.name}", **pin}
