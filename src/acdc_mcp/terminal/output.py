"""Replies as text and as JSON. Nothing from a repository is ever read as markup."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console
from rich.filesize import decimal
from rich.text import Text

from acdc_mcp.printable import printable
from acdc_mcp.sync.prune import Pruned

if TYPE_CHECKING:
    from acdc_mcp.replies.reply import Reply
    from acdc_mcp.search.results import Line

_FACTORS = ("role", "superseded", "other_repo", "copy")


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not made.is_terminal:
        made.width = 10_000  # a pipe has no edge to wrap a table at
    return made


@contextmanager
def spinner(message: str = "") -> Iterator[Callable[[str], None]]:
    """Says on a terminal what is being waited for, and then wipes it. It yields the function that sets the message."""
    errors = console(stderr=True)
    shown = errors.status("")

    def show(text: str) -> None:
        if text and errors.is_terminal and not errors.is_dumb_terminal:
            shown.update(Text(printable(text)))
            shown.start()

    show(message)
    try:
        yield show
    finally:
        shown.stop()


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def reply_as_text(reply: "Reply", explain: bool) -> None:
    """The tool's reply, coloured. It goes through click, since rich would turn tabs into spaces."""
    out = console()
    rows = [reply.headline, *(click.style(note, fg="yellow") for note in reply.notes)]
    for shown in reply.hits or ():
        rows += [""] * (not reply.is_compact or shown is (reply.hits or ())[0])
        rows.append(click.style(shown.header, fg="magenta", bold=True))
        if explain:
            rows.append(click.style(f"({_explanation(shown.hit.signals)})", fg="cyan"))
        rows += [click.style(row, dim=True) if isinstance(row, str) else _coloured(row) for row in shown.rows()]
    text = "\n".join([*rows, "", reply.body] if reply.body else rows)
    is_coloured = out.is_terminal and not out.no_color and not out.is_dumb_terminal
    click.echo((text if is_coloured else click.unstyle(text)).encode())


def _coloured(line: "Line") -> str:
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


def reply_as_json(reply: "Reply", explain: bool) -> None:
    hits = []
    for shown in reply.hits or ():
        lines = [_line_facts(line) for _, line in sorted(shown.lines.items())]
        hit = shown.hit
        facts = {"repo": hit.repo, "path": hit.path, "utf8": hit.is_utf8, "lines": lines, "more_from": shown.more_from}
        facts |= {"also_in": hit.also_in} if hit.also_in else {}
        hits.append({**facts, "signals": hit.signals} if explain else facts)
    notes = [note.removeprefix("Note: ") for note in reply.notes]
    print_json({**reply.facts, "notes": notes, **({} if reply.hits is None else {"hits": hits})})


def _line_facts(line: "Line") -> dict[str, Any]:
    optional = {"label": line.label or None, "certain": line.certain, "distance": line.distance, "cell": line.cell}
    facts = {"number": line.number, "text": line.text, "match": bool(line.match)}
    return facts | {key: value for key, value in optional.items() if value is not None}


def pruned(entries: Sequence[Pruned], dry_run: bool) -> None:
    out = console()
    for each in entries:
        out.print(f"{'Would delete' if dry_run else 'Deleted'} {each.name} ({decimal(each.size)})")
    total = decimal(sum(each.size for each in entries))
    out.print(f"{'Would free' if dry_run else 'Freed'} {total}." if entries else "Nothing to prune.")
