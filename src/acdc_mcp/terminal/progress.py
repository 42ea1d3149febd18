"""A sync as it happens: one bar for the whole and, unless they are many, a bar and then a line for each repository."""

from collections import Counter
from collections.abc import Sequence

import anyio
from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TaskID, TaskProgressColumn, TextColumn
from rich.text import Text

from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import as_sync_error
from acdc_mcp.sync.repository import Repository
from acdc_mcp.sync.updater import sync_briefly, sync_once

_MOST_LISTED = 20


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not made.is_terminal:
        made.width = 10_000  # a pipe has no edge to wrap a table at
    return made


class _RateColumn(ProgressColumn):
    def render(self, task: Task) -> Text:
        if not task.fields["stage"]:
            return Text(f"{task.completed:,.0f} of {task.total:,.0f}")
        if not task.completed or not task.elapsed:
            return Text()
        rate = int(task.completed / task.elapsed)
        return Text(
            f"{decimal(rate)}/s" if task.fields["stage"] == "indexing" else f"{rate:,}/s", "progress.data.speed"
        )


class SyncDisplay:
    def __init__(self, repositories: Sequence[Repository], console: Console) -> None:
        self._repositories = {repository.name: repository for repository in repositories}
        self._console = console
        self.has_bars = console.is_terminal
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            TextColumn("{task.fields[stage]}", "dim"),
            BarColumn(),
            TaskProgressColumn(),
            _RateColumn(),
            console=console,
            transient=True,
        )
        self._bar_by_name: dict[str, tuple[TaskID, str]] = {}
        self._has_waited = False
        self._lists_each = not self.has_bars or len(repositories) <= _MOST_LISTED
        self._whole = self._bars.add_task(
            "Repositories", total=len(repositories), visible=len(repositories) > 1, stage=""
        )
        self._outcomes = Counter[str]()

    def __enter__(self) -> "SyncDisplay":
        if self.has_bars:
            self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self.has_bars:
            self._bars.stop()
        if not self._lists_each and self._outcomes:
            counts = ", ".join(f"{count:,} {outcome}" for outcome, count in self._outcomes.most_common())
            self._console.print(f"{len(self._repositories):,} repositories: {counts}.")

    def say_waiting(self) -> None:
        if not self._has_waited:
            self._console.print("Waiting for another instance to finish its sync.", style="dim")
        self._has_waited = True

    def update(self, name: str, stage: str, done: int, total: int) -> None:
        if name in self._bar_by_name and self._bar_by_name[name][1] != stage:
            self._bars.remove_task(self._bar_by_name.pop(name)[0])
        if stage in ("done", "failed"):
            self._bars.advance(self._whole)
            self._outcomes["failed" if stage == "failed" else "indexed" if done else "up to date"] += 1
        if not self._lists_each and stage != "failed":
            return
        if stage == "done":
            outcome = f"indexed {done:,} file{'s' * (done != 1)}" if done else "up to date"
            self._console.print(Text.assemble((name, "bold"), ": ", (outcome, "green")))
        elif stage == "failed":
            status = self._repositories[name].status()
            self._console.print(Text.assemble((name, "bold"), ": ", ("failed", "red"), f": {status.error}"))
            if status.cure:
                self._console.print(Text(f"  {status.cure}"))
        else:
            if name not in self._bar_by_name:
                self._bar_by_name[name] = (self._bars.add_task(name, total=total or None, stage=stage), stage)
            self._bars.update(self._bar_by_name[name][0], completed=done)


def sync_repositories(
    settings: Settings, repositories: Sequence[Repository], *, stderr: bool = True, has_others: bool = False
) -> None:
    """With `has_others` to answer from, a command does not wait for a silent remote or for another instance."""
    for repository in repositories:
        repository.mark_use()
    with SyncDisplay(repositories, console(stderr=stderr)) as display:
        try:
            anyio.run(
                sync_briefly if has_others else sync_once, settings, repositories, display.update, display.say_waiting
            )
        except OSError as error:
            for repository in repositories:
                repository.record_failure(as_sync_error(error))
                display.update(repository.name, "failed", 0, 0)
