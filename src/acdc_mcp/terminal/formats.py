"""The other forms of `impact`'s answer, for `--format`. Each is made from the `--json` data alone.

Names and lines come from the code, and so perhaps from a stranger's pull request. Each form keeps them as plain text.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from acdc_mcp.printable import clipped, plural, printable
from acdc_mcp.replies.impact.leftovers import leftover_reason

Data = Mapping[str, Any]
_MOST_ROWS = 30
"""Of each list in a summary, which then fits in a comment on a pull request."""
_MOST_CHAINS = 5
"""To routes, and as many to tests."""
_MOST_STEPS = 4
_TOKEN = re.compile(r"(?<!\S)(\(?)(`[^`]+`|\S+?)([.,;:)]*)(?!\S)")
_PLAIN_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|→")


class Answer(NamedTuple):
    headline: str
    data: Data
    prefixes: Mapping[str, str]
    """For each repository whose files are in this checkout, its folder there with a slash after it, or nothing."""
    repos: Sequence[str]
    """The names of all own repositories."""

    def path_here(self, row: Data) -> str:
        """Empty for a file of another repository."""
        for name in (row["repo"], row["repo"].rpartition("@")[0]):
            if name in self.prefixes:
                return f"{self.prefixes[name]}{row['path']}"
        return ""

    def place(self, row: Data) -> str:
        path = self.path_here(row) or f"{row['repo']}: {row['path']}"
        return f"{path}:{row['line']}" if "line" in row else path

    def all_tests(self) -> Iterator[Data]:
        """With several repositories, `all_tests` has `repo: path`."""
        for text in self.data.get("all_tests", ()):
            repo, _, path = text.partition(": ")
            if repo in self.repos or repo.rpartition("@")[0] in self.repos:
                yield {"repo": repo, "path": path}
            else:
                yield {"repo": next(iter(self.prefixes), ""), "path": text}

    def sections(self) -> Iterator[tuple[str, bool, list[tuple[Data, str]]]]:
        """The title of each list of lines, whether they certainly break, and each line with its reason."""
        breaks = [*self.data["breaks"], *self.data.get("packages", ())]
        yield "Breaks", True, [(each, each["reason"]) for each in breaks if each["certain"]]
        yield "May break", False, [(each, each["reason"]) for each in breaks if not each["certain"]]
        yield "Left behind", False, [(each, leftover_reason(each)) for each in self.data.get("leftovers", ())]
        yield "Deprecated", False, [(each, each["reason"]) for each in self.data.get("deprecated", ())]


def remarks(answer: Answer) -> list[str]:
    """The headline and the notes, for stderr. GitHub's runner would take `##[` for a command anywhere in a line."""
    lines = [answer.headline, *(f"Note: {note}" for note in answer.data["notes"])]
    if elsewhere := sum(not answer.path_here(each) for each in answer.all_tests()):
        lines.append(f"Note: Other repositories have {plural(elsewhere, 'test file')} to run, which --json lists.")
    return [printable(line).replace("##[", "## [") for line in lines]


def as_paths(answer: Answer) -> Iterator[str]:
    """Only those that a runner in this checkout can open. It would take one that starts with a dash for a flag."""
    for path in filter(None, map(answer.path_here, answer.all_tests())):
        yield printable(f"./{path}" if path.startswith("-") else path)


def as_annotations(answer: Answer) -> Iterator[str]:
    if not answer.data["finished"]:
        yield f"::warning::{_escaped(answer.headline)}"
    for title, is_certain, rows in answer.sections():
        level = "error" if is_certain else "warning"
        for row, reason in rows:
            text = reason if is_certain else f"{title}: {reason}"
            if path := answer.path_here(row):
                file = _escaped(path).replace(":", "%3A").replace(",", "%2C")
                yield f"::{level} file={file},line={row['line']}::{_escaped(text)}"
            else:
                yield f"::{level}::{_escaped(f'{answer.place(row)}: {text}')}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25")


def as_markdown(answer: Answer) -> Iterator[str]:
    data = answer.data
    yield from ("## Impact", "", _prose(answer.headline))
    for note in data["notes"]:
        yield from ("", f"> {_prose(f'Note: {note}')}")
    for title, _, rows in answer.sections():
        lines = [f"{_code(answer.place(row))}: {_prose(reason)}  \n  {_code(row['text'])}" for row, reason in rows]
        yield from _list(title, lines)
    listed = {(row["repo"], row["path"]) for _, _, rows in answer.sections() for row, _ in rows}
    others = [it for it in data.get("companions", ()) if it["likely"] and (it["repo"], it["path"]) not in listed]
    hints = [f"{_code(answer.place(each))}: {_prose('; '.join(each['reasons']))}" for each in others[:3]]
    yield from _list("May belong to the change", hints)
    yield from _list("Routes", [_code(f"{each['method']} {each['path']}") for each in data.get("routes", ())])
    yield from _list("Nearest tests", [_code(answer.place(each)) for each in data["tests"][:_MOST_CHAINS]])
    if commands := data.get("test_commands"):
        yield from ("", "All that the change can affect:", "", *_fenced("sh", list(map(printable, commands))))
    if chart := _chart(answer):
        yield from ("", "### How it reaches them", "", *_fenced("mermaid", chart))


def _list(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield from ("", f"### {title}", "", *(f"- {item}" for item in items[:_MOST_ROWS]))
    if items[_MOST_ROWS:]:
        yield f"- And {len(items) - _MOST_ROWS} more"


def _prose(sentence: str) -> str:
    """Each word that is not plain becomes code, since GitHub links an @name or a #1 even if it is escaped."""

    def word(match: re.Match[str]) -> str:
        opening, text, closing = match.groups()
        if not _PLAIN_WORD.fullmatch(text):
            text = _code(text[1:-1] if re.fullmatch("`[^`]+`", text) else text)
        return opening + text + closing

    return _TOKEN.sub(word, printable(sentence))


def _code(text: str) -> str:
    text = clipped(printable(text.strip()), 200)
    ticks, space = _more_backticks(text, 1), " " if "`" in text or not text else ""
    return f"{ticks}{space}{text}{space}{ticks}"


def _fenced(language: str, lines: Sequence[str]) -> list[str]:
    fence = _more_backticks("\n".join(lines), 3)
    return [fence + language, *lines, fence]


def _more_backticks(text: str, least: int) -> str:
    """A run that is longer than any in the text, so that the text cannot end it."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _chart(answer: Answer) -> list[str]:
    """Arrows lead from what changed, through its callers, to routes in rounded boxes and tests in framed ones."""
    routes, tests = answer.data.get("routes", [])[:_MOST_CHAINS], answer.data["tests"][:_MOST_CHAINS]
    ends = [(each, f'(["{_label(each["method"] + " " + each["path"])}"])') for each in routes]
    ends += [(each, f'[["{_label(answer.place(each))}"]]') for each in tests]
    nodes: dict[object, tuple[str, str]] = {}
    arrows: dict[str, None] = {}
    for number, (row, end) in enumerate(ends):
        names = list(reversed(row["chain"]))
        if not names:  # a test that was chosen for its words or its history
            continue
        steps = [(name, f'["{_label(name)}"]') for name in names]
        if len(steps) > _MOST_STEPS:
            steps[2:-1] = [(f"from {names[1]} to {names[-1]}", '["…"]')]
        ids = [nodes.setdefault(key, (f"n{len(nodes)}", shape))[0] for key, shape in [*steps, (f"end {number}", end)]]
        arrows |= dict.fromkeys(f"{start} --> {stop}" for start, stop in pairwise(ids) if start != stop)
    lines = [*("".join(node) for node in nodes.values()), *arrows]
    return ["flowchart LR", *(f"  {line}" for line in lines)] if lines else []


def _label(text: str) -> str:
    """Mermaid reads HTML, Markdown and its own syntax in a label, but shows a numbered entity as it is."""
    text = printable(text if len(text) <= 60 else f"…{text[-59:]}")
    return re.sub(r"[^\w /]|_", lambda match: f"#{ord(match[0])};", text)


FORMATS = {"github": as_annotations, "markdown": as_markdown, "paths": as_paths}
