"""The dependants and tests of a change as plain data."""

from collections.abc import Iterable
from typing import NamedTuple

from acdc_mcp.analysis.reach.dependants import Dependant
from acdc_mcp.analysis.reach.tests import TestFile
from acdc_mcp.navigation.listing import FileRows, file_rows, rows_of
from acdc_mcp.semantics.project import File


class TestToRun(NamedTuple):
    repo: str
    path: str
    names: list[str]
    distance: int


def to_run(test: TestFile) -> TestToRun:
    names = sorted(test.names, key=lambda each: test.names[each])
    return TestToRun(str(test.file.source), test.file.path, names, test.distance)


def place_of(file: File, at: int) -> tuple[str, str, int]:
    return str(file.source), file.path, file.line_at(at)


def by_file(dependants: Iterable[Dependant]) -> list[FileRows]:
    groups: dict[tuple[int, bool, File], dict[int, Dependant]] = {}
    seen = set()
    for each in sorted(dependants, key=lambda it: (it.distance, not it.is_certain, it.mention.file.roles != 0)):
        if (place := place_of(each.mention.file, each.mention.at)) not in seen:
            seen.add(place)
            groups.setdefault((each.distance, each.is_certain, each.mention.file), {})[place[2]] = each
    found = []
    for (distance, is_certain, file), by_line in groups.items():
        rows = []
        for row in rows_of([each.mention for each in by_line.values()]):
            line = row.lines[0]._replace(certain=is_certain, distance=distance)
            rows.append(row._replace(lines=[line], through=by_line[line.number].chain))
        found.append(file_rows(file, rows))
    return found
