"""The tests to run, and the other code that depends on the change."""

from collections.abc import Iterator, Sequence

from acdc_mcp.analysis.reach.rows import TestToRun
from acdc_mcp.navigation.listing import FileRows
from acdc_mcp.printable import clipped, printable
from acdc_mcp.replies.impact.rows import first_of
from acdc_mcp.search.results import Hit, Page

_MOST_TEST_NAMES = 3


def test_rows(tests: Sequence[TestToRun], page: Page) -> Iterator[str]:
    if page.offset:
        return
    if not tests:
        yield "\nNo test was found to reach it, which is no proof that none is affected."
        return
    yield "\nTests to run, nearest first. This is no proof that others are unaffected."
    has_repos = len({each.repo for each in tests}) > 1
    for each in tests[: page.limit]:
        names = f": {first_of(each.names, _MOST_TEST_NAMES)}" if each.names else ""
        place = printable(f"{each.repo}: {each.path}" if has_repos else each.path)
        yield f"{place} (distance {each.distance}){clipped(names, 300)}"
    if tests[page.limit :]:
        yield f"({len(tests) - page.limit} more: raise `limit`)"


def dependant_hit(entry: FileRows) -> Hit:
    excerpts, previous = [], None
    for row in entry.rows:
        chain = " → ".join([row.within or "top level", *row.through])
        label = f"distance {row.lines[0].distance}: {chain}{'' if row.lines[0].certain else '; possible'}"
        excerpts.append([row.lines[0]._replace(label="" if label == previous else label)])
        previous = label
    return Hit(entry.repo, entry.path, entry.is_utf8, excerpts)
