"""Remembers the resolver's answers for one call, and limits the work that one question may take."""

import sys
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from acdc_mcp.budget import Budget
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.rules import Rules
from acdc_mcp.semantics.values import ANYTHING, Referents

_DEEPEST = 240
_MOST_STEPS = 60_000
_UNDER_WAY = object()
_Answer = TypeVar("_Answer", bound=Referents)
_Anything = TypeVar("_Anything")

sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))  # a step takes some ten frames, and may read a deep file


class Memory:
    """The parts of all languages share one. Every recursion among them passes through `step`."""

    def __init__(self, budget: Budget, rules_of: Callable[[File], Rules]) -> None:
        self.rules_of, self._budget = rules_of, budget
        self._answers: dict[Hashable, Any] = {}
        self._depth = self._steps = 0
        self._refusals = 0
        """How often the unknown was given in place of an answer."""

    def release(self) -> None:
        self._answers.clear()

    def step(self, work: Callable[..., _Answer], *arguments: Any) -> _Answer:
        """Does the work, or gives the unknown if the question is too deep or too long, or the call's time is up."""
        self._steps = self._steps + 1 if self._depth else 0
        if self._depth >= _DEEPEST or self._steps >= _MOST_STEPS or self._budget.is_spent():
            self._refusals += 1
            return cast(_Answer, ANYTHING)
        self._depth += 1
        try:
            answer = work(*arguments)
        finally:
            self._depth -= 1
        may_be_cut_short = not answer and self._budget.is_spent()
        return cast(_Answer, ANYTHING) if may_be_cut_short else answer

    def once(self, work: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        """Does the work as one step, unless it was done before. Work that needs its own answer gets the unknown."""
        key = (work, arguments)
        answer: _Answer | None = self._answers.get(key)
        if answer is _UNDER_WAY:
            self._refusals += 1
            return cast(_Answer, ANYTHING)
        if answer is None:
            self._answers[key] = _UNDER_WAY
            answer = self._answers[key] = self.step(work, *arguments)
            if self._depth >= _DEEPEST or (self._depth and self._steps >= _MOST_STEPS):
                del self._answers[key]  # a later question may have room for it
        return answer

    def settled(self, work: Callable[..., _Anything], *arguments: Hashable) -> _Anything:
        """Remembers an answer only to save time, and so not one that a cycle or a limit may have made less exact."""
        key, refusals = (work, arguments), self._refusals
        answer: _Anything | None = self._answers.get(key)
        if answer is None:
            answer = work(*arguments)
            if self._refusals == refusals:
                self._answers[key] = answer
        return answer
