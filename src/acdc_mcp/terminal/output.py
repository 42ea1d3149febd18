"""Replies as text and as JSON. Nothing from a repository is ever read as markup."""

import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from acdc_mcp.names import OWN_CODE
from acdc_mcp.printable import printable
from acdc_mcp.replies.layout import ShownHit
from acdc_mcp.replies.reply import Reply
from acdc_mcp.search.results import Line
from acdc_mcp.sources.entries import Entry
from acdc_mcp.terminal.places import Places, folders_in_checkout

_FACTORS = ("role", "superseded", "other_repo", "copy")


@contextmanager
def spinner(message: str = "") -> Iterator[Callable[[str], None]]:
    """Says on a terminal what is being waited for, and then wipes it. It yields the function that sets the message."""
    with ExitStack() as stack:
        shown = None

        def show(text: str) -> None:
            nonlocal shown
            if text and sys.stderr.isatty() and not _is_dumb():
                from rich.text import Text

                from acdc_mcp.terminal.progress import console

                shown = shown or stack.enter_context(console(stderr=True).status(""))
                shown.update(Text(printable(text)))

        show(message)
        yield show


def _is_dumb() -> bool:
    return os.environ.get("TERM", "").lower() in ("dumb", "unknown")


def echo(text: str) -> None:
    """Colours reach only a terminal that wants them. It goes through click, since rich would turn tabs into spaces."""
    is_terminal = sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))
    is_coloured = is_terminal and not os.environ.get("NO_COLOR") and not _is_dumb()
    click.echo((text if is_coloured else click.unstyle(text)).encode())


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def reply_as_text(reply: Reply, explain: bool, entries: Iterable[Entry]) -> None:
    """The tool's reply. On a terminal, a file on disk is named as `path:line` from the current folder, for a click."""
    places = Places(entries if sys.stdout.isatty() else ())
    rows = [reply.headline, *(click.style(note, fg="yellow") for note in reply.notes)]
    if reply.lead:
        rows += ["", *places.in_body(reply.lead)]
    for number, shown in enumerate(reply.hits or ()):
        if number == 0 or not reply.is_compact:
            rows.append("")
        place = places.of(shown.hit.repo, shown.hit.path, _first_match(shown))
        rows.append(click.style(place or shown.header, fg="magenta", bold=True))
        if explain:
            rows.append(click.style(f"({_explanation(shown.hit.signals)})", fg="cyan"))
        rows += [click.style(row, dim=True) if isinstance(row, str) else _coloured(row) for row in shown.rows()]
    echo("\n".join([*rows, "", *places.in_body(reply.body)] if reply.body else rows))


def reply_in_form(reply: Reply, form: str, entries: Collection[Entry]) -> None:
    """Only Markdown has a place for the headline and the notes. For the other forms they go to stderr."""
    from acdc_mcp.terminal import formats

    own = [str(each.name) for each in entries if each.name.kind in OWN_CODE]
    here = folders_in_checkout(entries) or dict.fromkeys(own, "")  # with no workspace, no repository is the other one
    answer = formats.Answer(reply.headline, reply.data(), here, own)
    if formats.FORMATS[form] is not formats.as_markdown:
        click.echo("\n".join(formats.remarks(answer)).encode(), err=True)
    for line in formats.FORMATS[form](answer):
        click.echo(line.encode())


def _first_match(shown: ShownHit) -> int | None:
    return min((number for number, line in shown.lines.items() if line.match), default=shown.more_from)


def _coloured(line: Line) -> str:
    if line.match is None:
        return click.style(f"{line.number}- ", dim=True) + line.text
    first, last = line.match
    matched = click.style(line.text[first:last], fg="red", bold=True)
    return click.style(f"{line.number}: ", fg="green") + line.text[:first] + matched + line.text[last:]


def _explanation(signals: Mapping[str, float]) -> str:
    if not signals:
        return "ordered by the first pass alone"
    added = [
        f"{name} {value:.2f}" for name, value in signals.items() if name not in (*_FACTORS, "score", "pinned") and value
    ]
    factors = [f" × {name} {signals[name]:.2f}" for name in _FACTORS if signals[name] != 1]
    pinned = f" + pinned {signals['pinned']:.2f}" if signals["pinned"] else ""
    return f"score {signals['score']:.2f} = [{' + '.join(added)}]{''.join(factors)}{pinned}"
