"""Lets a bounded number of gits talk to remotes, without letting the slow or silent ones keep the quick ones waiting.

Nobody can tell beforehand which remote is slow. So when all places are taken, a job that has run far longer than is
usual for its host is stopped in favour of one that has had less time. It starts again later, and is allowed four times
as long. The oldest few are never stopped, so that everything ends even if everything is slow.
"""

import re
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

import anyio

from acdc_mcp.sources.git.urls import Remote

PLACES = 16
_FOR_REPEATS = 12
"""The other places are kept for jobs that have not been tried yet."""
_NEVER_STOPPED = 4
_SHORTEST_TRY = 0.5

_Result = TypeVar("_Result")


def host_of(remote: Remote) -> str:
    """Empty for a local repository."""
    return "" if remote.url.startswith("file:") else remote.base.partition("/")[0]


@dataclass(eq=False)
class _Turn:
    host: str
    places: int
    last_try: float
    """How long the job ran before it was stopped, or 0."""
    started_at: float = 0.0
    is_granted: anyio.Event = field(default_factory=anyio.Event)
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)


class Turns:
    def __init__(self) -> None:
        self._untried: list[_Turn] = []
        self._stopped: list[_Turn] = []
        self._running: list[_Turn] = []
        """Oldest first."""
        self._recent: dict[str, deque[float]] = defaultdict(lambda: deque([0.0], 8))
        """How long each host's last jobs took."""

    @property
    def set_aside(self) -> int:
        """How many jobs were stopped, and wait to start again."""
        return len(self._stopped)

    async def run(self, remote: Remote, job: Callable[[], Awaitable[_Result]]) -> _Result:
        """The job may be cancelled and called again."""
        # By default, an ssh server drops connections once ten are logging in.
        places = 1 if re.match("https?://|git://|file:", remote.url) else 2
        last_try = 0.0
        while True:
            turn = _Turn(host_of(remote), places, last_try)
            (self._stopped if last_try else self._untried).append(turn)
            try:
                self._start(self._untried, PLACES)
                await turn.is_granted.wait()
                with turn.scope:
                    result = await job()
                    self._recent[turn.host].append(anyio.current_time() - turn.started_at)
                    return result
                last_try = anyio.current_time() - turn.started_at
            finally:
                next(each for each in (self._running, self._untried, self._stopped) if turn in each).remove(turn)
                self._start(self._untried, PLACES)

    def review(self, *, more_will_come: bool) -> None:
        """The leader calls this several times a second."""
        self._stopped.sort(key=lambda turn: turn.last_try)
        if not self._untried:
            self._start(self._stopped, _NEVER_STOPPED if more_will_come else _FOR_REPEATS)
        now, waiting = anyio.current_time(), [*self._untried, *self._stopped]
        for turn in reversed(self._running[_NEVER_STOPPED:]):
            seconds = now - turn.started_at
            allowed = max(_SHORTEST_TRY, 3 * max(self._recent[turn.host]), 4 * turn.last_try)
            if waiting and seconds > max(allowed, 2 * waiting[0].last_try):
                turn.scope.cancel()
                del waiting[0]

    def _start(self, waiting: list[_Turn], most_places: int) -> None:
        while waiting and sum(turn.places for turn in self._running) + waiting[0].places <= most_places:
            turn = waiting.pop(0)
            turn.started_at = anyio.current_time()
            turn.is_granted.set()
            self._running.append(turn)
