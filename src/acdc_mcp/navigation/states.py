"""The code as it is, and as it was before a change. A server keeps both between calls, with all that it resolved."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from acdc_mcp.frameworks.table import Frameworks
from acdc_mcp.memoized import start_revision
from acdc_mcp.semantics.index_view import IndexView
from acdc_mcp.semantics.project import Project, Replaced
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.system.heap import collect_all

_MOST_PARSED_BYTES = 32 << 20
"""This counts the code of both states, also the older texts of edited files. Resolved, it is 40 times as large."""
_MOST_REVISIONS = 200
"""The answers about a file's older texts are let go only with all the others."""
_IDLE_SECONDS = 300


class States:
    def __init__(self) -> None:
        self._resolvers: dict[str, Resolvers] = {}
        self._setting: object = None
        self._revisions = 0

    def newer(self, view: IndexView, replaced: Replaced) -> Resolvers:
        return self._open("newer", view, replaced)

    def both(self, view: IndexView, replaced: Replaced, older: Replaced) -> tuple[Resolvers, Resolvers]:
        """Both have the `replaced` files, and `older` are those that were otherwise before the change."""
        return self._open("older", view, {**replaced, **older}), self.newer(view, replaced)

    def _open(self, state: str, view: IndexView, replaced: Replaced) -> Resolvers:
        """Answers hold only while the sources and the installed packages stay the same."""
        everything = view.everything
        packages = [everything.corpus.snapshots[each] for each in everything.names if each.is_package]
        setting = (everything.names, everything.own.names, packages, view.packages, view.links is None, view.fetch)
        if setting != self._setting:
            self.release()
        self._setting, self._revisions = setting, self._revisions + 1
        start_revision()
        if state in self._resolvers:
            self._resolvers[state].project.advance(view, replaced)
        else:
            self._resolvers[state] = Resolvers(Project(view, replaced), Frameworks)
        return self._resolvers[state]

    def rest(self) -> bool:
        """Ends a call's use of them. Returns whether they are worth keeping."""
        projects = [each.project for each in self._resolvers.values()]
        for each in projects:
            each.rest()
        is_small = sum(each.parsed_bytes for each in projects) <= _MOST_PARSED_BYTES
        is_young = self._revisions < _MOST_REVISIONS
        is_local = not any(each.is_on_other_servers for each in projects)
        return is_small and is_young and is_local and any(each.memory.has_answers for each in self._resolvers.values())

    def release(self) -> None:
        for each in self._resolvers.values():
            each.release()
        self._resolvers, self._setting, self._revisions = {}, None, 0


_KEPT = deque[tuple[States, threading.Timer]](maxlen=1)


@contextmanager
def kept_states() -> Iterator[States]:
    """Lends the last call's, unless another call has them. None are kept from a call that failed."""
    states, is_kept = _take() or States(), False
    try:
        yield states
        is_kept = states.rest()
    finally:
        if not is_kept:
            states.release()
        forget_states()  # another call may have ended meanwhile
        timer = threading.Timer(_IDLE_SECONDS, _expire)
        timer.daemon = True
        _KEPT.append((states, timer))
        timer.start()


def _take() -> States | None:
    with suppress(IndexError):
        states, timer = _KEPT.pop()
        timer.cancel()
        return states
    return None


def forget_states() -> None:
    if states := _take():
        states.release()


def _expire() -> None:
    forget_states()
    collect_all()  # the answers refer to each other, and an idle server would never collect them
