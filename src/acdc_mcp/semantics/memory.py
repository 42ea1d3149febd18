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
_Answer = TypeVar("_Answer", bound=Referents)

sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))  # a step takes some ten frames, and may read a deep file


class Memory:
    """The parts of all languages share one. Every recursion among them passes through `step`."""

    def __init__(self, budget: Budget, rules_of: Callable[[File], Rules]) -> None:
        self.rules_of, self._budget = rules_of, budget
        self._answers: dict[Hashable, Referents] = {}
        self._depth = self._steps = 0

    def step(self, work: Callable[..., _Answer], *arguments: Any) -> _Answer:
        """Does the work, or gives the unknown if the question is too deep or too long, or the call's time is up."""
        if self._is_exhausted() or self._budget.is_spent():
            return cast(_Answer, ANYTHING)
        self._steps = self._steps + 1 if self._depth else 0
        self._depth += 1
        try:
            return work(*arguments)
        finally:
            self._depth -= 1

    def once(self, work: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        """Does the work as one step, unless it was done before. Work that needs its own answer gets the unknown."""
        key = (work, arguments)
        answer = self._answers.get(key)
        if answer is None:
            if self._is_exhausted():  # a later question may have room for it
                return cast(_Answer, ANYTHING)
            self._answers[key] = ANYTHING
            answer = self._answers[key] = self.step(work, *arguments)
        return answer  # type: ignore[return-value]

    def _is_exhausted(self) -> bool:
        return self._depth >= _DEEPEST or (self._steps >= _MOST_STEPS and self._depth > 0)
