"""Remembers answers, each with the other answers that it was made from, so that it can outlive an edit of the code.

Work that looks at the index calls `note_outside_read`. When the code may have changed, `start_revision` is called, and
each answer is checked as it is next asked for: it stands if all that it read still does. Work that looked outside, or
that read an answer which has changed, is done again. If it then gives an equal value, what was made from it stands.

So work must depend on nothing but its arguments, other answers, and what it notes. Nobody may change a value.
"""

import threading
from collections import deque
from collections.abc import Callable, Hashable, MutableSequence
from functools import cached_property
from itertools import count
from typing import Any, TypeVar, cast

_Method = TypeVar("_Method", bound=Callable[..., Any])
_REVISIONS = count(1)
_NEVER = -1
_LONGEST_CHAIN = 500
"""While this many checks are under way, a further answer counts as changed, to spare the stack."""


class _Thread(threading.local):
    def __init__(self) -> None:
        self.revision = 0
        self.depth = 0
        """How many checks wait for the work that is under way."""
        self.reads: MutableSequence[Answer] = deque(maxlen=0)
        """What the work that is under way has read. Outside all work, nothing is recorded."""


_thread = _Thread()


class Answer:
    """To make one does the work. That counts as a read by any work that is under way, and so does `recall`."""

    __slots__ = ("_changed", "_checked", "_reads", "_redo", "value")

    def __init__(self, work: Callable[..., Any], arguments: tuple[Any, ...], can_redo: bool = False) -> None:
        """Without `can_redo`, an answer that no longer stands is of no more use. The asker then makes another."""
        self._checked = self._changed = _thread.revision
        self._redo = (work, arguments) if can_redo else None
        self.value = self._do(work, arguments)
        if self._reads:  # one that read nothing can never change
            _thread.reads.append(self)

    def _do(self, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        outer = _thread.reads
        reads = _thread.reads = []
        try:
            return work(*arguments)
        finally:
            _thread.reads = outer
            self._reads: tuple[Answer, ...] = tuple(dict.fromkeys(reads)) if reads else ()

    def recall(self) -> bool:
        """Whether its `value` is right for the code as it is now."""
        if self._reads:
            if self._checked != _thread.revision and not self._check(_thread.revision, _thread.depth):
                return False
            _thread.reads.append(self)
        return True

    def _check(self, now: int, depth: int) -> bool:
        """Its reads are checked in their order, so that none is done again with arguments that are out of date."""
        since = self._checked
        if since == _NEVER or depth > _LONGEST_CHAIN:
            return False
        self._checked = _NEVER  # which also ends a cycle
        for each in self._reads:
            if not (each._checked == now or each._check(now, depth + 1)) or each._changed > since:
                if self._redo is None:
                    return False
                outer, _thread.depth = _thread.depth, depth + 1
                if (value := self._do(*self._redo)) != self.value:
                    self.value, self._changed = value, now
                _thread.depth = outer
                break
        self._checked = now
        return True


_OUTSIDE = Answer(tuple, ())
_OUTSIDE._checked = _NEVER


def note_outside_read() -> None:
    """Says that the work under way depends on something that may differ in the next revision."""
    _thread.reads.append(_OUTSIDE)


def start_revision() -> None:
    """It holds for this thread. Only one thread at a time may use an answer."""
    _thread.revision, _thread.depth = next(_REVISIONS), 0


def remembering(work: _Method, key: Callable[..., Hashable] | None = None) -> _Method:
    """Like `functools.cache`, for arguments that are given by position.

    Those with one `key` share an answer, also after an edit. So the key must hold all of them that the work depends on.
    """
    answers: dict[Hashable, Answer] = {}

    def remembered(*arguments: Hashable) -> Any:
        place = key(*arguments) if key else arguments
        answer = answers.get(place)
        if answer is None or not answer.recall():
            answer = answers[place] = Answer(work, arguments, True)
        return answer.value

    return cast(_Method, remembered)


def memoized(method: _Method) -> _Method:
    """Each object remembers for itself, as long as it lives. An override cannot reach such a method by `super()`."""
    return cast(_Method, cached_property(lambda self: remembering(method.__get__(self))))
