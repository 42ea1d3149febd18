"""The dependants of a change as plain data."""

from collections.abc import Iterable

from acdc_mcp.analysis.reach.dependants import Dependant
from acdc_mcp.navigation.listing import FileRows, file_rows, rows_of
from acdc_mcp.semantics.project import File


def place_of(file: File, at: int) -> tuple[str, str, int]:
    return str(file.source), file.path, file.line_at(at)


def by_file(dependants: Iterable[Dependant]) -> list[FileRows]:
    groups: dict[tuple[int, bool, File], dict[int, Dependant]] = {}
    seen = set()
    for each in sorted(dependants, key=lambda it: (len(it.chain), not it.is_certain, it.mention.file.roles != 0)):
        if (place := place_of(each.mention.file, each.mention.at)) not in seen:
            seen.add(place)
            groups.setdefault((len(each.chain), each.is_certain, each.mention.file), {})[place[2]] = each
    found = []
    for (distance, is_certain, file), by_line in groups.items():
        rows = []
        for row in rows_of([each.mention for each in by_line.values()]):
            line = row.lines[0]._replace(certain=is_certain, distance=distance)
            rows.append(row._replace(lines=[line], through=by_line[line.number].chain))
        found.append(file_rows(file, rows))
    return found
