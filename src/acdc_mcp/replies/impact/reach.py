"""The tests to run, and the other code that depends on the change."""

from collections.abc import Iterator
from typing import Any

from acdc_mcp.analysis.reach.report import Tests
from acdc_mcp.navigation.listing import FileRows
from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.impact.rows import CUT_BYTES, first_of, fitted
from acdc_mcp.replies.layout import size
from acdc_mcp.search.results import Hit, Page

_MOST_TEST_NAMES = _MOST_WIDENINGS = 3
_ALWAYS_SHOWN = 5
"""After so many of the nearest tests, the text shows only those that use the change directly."""


def route_rows(tests: Tests) -> Iterator[str]:
    if names := [f"{it.method} {it.path}" + (f" in {it.repo}" if tests.has_repos else "") for it in tests.routes]:
        yield clipped(f"\nRoutes that may run it, nearest first: {first_of(names)}.", 500)


def test_rows(tests: Tests, page: Page, lists_all: bool, room: int) -> list[str]:
    """The commands get their room first, since they cover all that is cut."""
    if not tests.paths:
        found = f"None of the {plural(tests.total, 'test file')} reaches it." if tests.total else "No tests were found."
        return [] if page.offset else [f"\n{found}"]
    if page.offset and not lists_all:
        return []
    commands = fitted(_command_rows(tests, room // 2), room * 2 // 3, "use the command with --json")
    room -= sum(map(size, commands))
    if lists_all:
        return [*commands, *_all_rows(tests, page.offset, room)]
    return [*fitted(_nearest_rows(tests, page.limit), room, 'show="tests" lists all'), *commands]


def _nearest_rows(tests: Tests, limit: int) -> Iterator[str]:
    yield "\nTests to run while you work, nearest first:"
    shown = [each for rank, each in enumerate(tests.nearest) if rank < _ALWAYS_SHOWN or each.distance <= 1]
    for each in shown[:limit]:
        names = f": {first_of(each.names, _MOST_TEST_NAMES)}" if each.names else ""
        place = printable(f"{each.repo}: {each.path}" if tests.has_repos else each.path)
        yield f"{place} (distance {each.distance}){clipped(names, 200)}"


def _command_rows(tests: Tests, room: int) -> Iterator[str]:
    """A command is never cut. The plain one stands in for one that is too long."""
    count = f"{len(tests.paths)} of {plural(tests.total, 'test file')}"
    yield f"\nBefore you stop, run the whole set that it can affect, {count}{':' if tests.commands else '.'}"
    for each in tests.commands:
        fits = size(each.line) <= room // len(tests.commands)
        yield each.line if fits or each.line == each.plain else f"{each.plain}  # --json has a narrower command"
    if tests.without_command:
        yield f'No runner is known for {tests.without_command} of them. show="tests" lists all.'
    widenings = tests.widenings[-1:] if len(tests.paths) == tests.total else tests.widenings  # the last took the rest
    yield from (clipped(printable(each), 250) for each in widenings[:_MOST_WIDENINGS])
    if more := len(widenings[_MOST_WIDENINGS:]):
        yield f"It was widened for {plural(more, 'more reason')}."


def _all_rows(tests: Tests, offset: int, room: int) -> Iterator[str]:
    yield ""
    for number, path in enumerate(tests.paths[offset:], offset):
        if (room := room - size(path)) < CUT_BYTES:
            yield f"({len(tests.paths) - number} more: offset={number})"
            return
        yield printable(path)


def test_facts(tests: Tests) -> dict[str, Any]:
    return {
        "tests": [each._asdict() for each in tests.nearest],
        "all_tests": tests.paths,
        "test_commands": [each.line for each in tests.commands],
        "routes": [each._asdict() for each in tests.routes],
        "test_files": tests.total,
        "tests_widened": tests.widenings,
    }


def dependant_hit(entry: FileRows) -> Hit:
    excerpts, previous = [], None
    for row in entry.rows:
        chain = " → ".join([row.within or "top level", *row.through])
        label = f"distance {row.lines[0].distance}: {chain}{'' if row.lines[0].certain else '; possible'}"
        excerpts.append([row.lines[0]._replace(label="" if label == previous else label)])
        previous = label
    return Hit(entry.repo, entry.path, entry.is_utf8, excerpts, pin=entry.pin)
