"""Remembers the resolver's answers, and limits the work that one question may take."""

import sys
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from acdc_mcp.memoized import Answer, note_outside_read
from acdc_mcp.semantics.project import File, Project
from acdc_mcp.semantics.rules import Rules
from acdc_mcp.semantics.values import ANYTHING, Referents

_DEEPEST = 240
_MOST_STEPS = 60_000
_UNDER_WAY = Answer(tuple, ())
_Answer = TypeVar("_Answer", bound=Referents)
_Anything = TypeVar("_Anything")

sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))  # a step takes some ten frames, and may read a deep file


class Memory:
    """The parts of all languages share one. Every recursion among them passes through `step`."""

    def __init__(self, project: Project, rules_of: Callable[[File], Rules]) -> None:
        self.rules_of, self._project = rules_of, project
        self._answers: dict[Hashable, Answer] = {}
        self._depth = self._steps = 0
        self._refusals = 0
        """How often the unknown was given in place of an answer."""
        self._searching: set[Hashable] = set()
        self._provisional: list[Hashable] = []

    @property
    def has_answers(self) -> bool:
        return bool(self._answers)

    def release(self) -> None:
        self._answers.clear()

    def _refuse(self) -> Any:
        """What is made from a refusal depends on the order of the questions, and so is not kept for another call."""
        self._refusals += 1
        note_outside_read()
        return ANYTHING

    def step(self, work: Callable[..., _Answer], *arguments: Any) -> _Answer:
        """Does the work, or gives the unknown if the question is too deep or too long, or the call's time is up."""
        self._steps = self._steps + 1 if self._depth else 0
        if self._depth >= _DEEPEST or self._steps >= _MOST_STEPS or self._project.budget.is_spent():
            return cast(_Answer, self._refuse())
        self._depth += 1
        try:
            answer = work(*arguments)
        finally:
            self._depth -= 1
        may_be_cut_short = not answer and self._project.budget.is_spent()
        return cast(_Answer, ANYTHING) if may_be_cut_short else answer

    def once(self, work: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        """Does the work as one step, unless it was done before. Work that needs its own answer gets the unknown."""
        key = (work, *arguments)
        answer = self._answers.get(key)
        if answer is _UNDER_WAY:
            return cast(_Answer, self._refuse())
        if answer is None or not answer.recall():
            self._answers[key] = _UNDER_WAY
            answer = self._answers[key] = Answer(self.step, key)
            if self._depth >= _DEEPEST or (self._depth and self._steps >= _MOST_STEPS):
                del self._answers[key]  # a later question may have room for it
        value: _Answer = answer.value
        return value

    def settled(self, work: Callable[..., _Anything], *arguments: Hashable) -> _Anything:
        """Remembers an answer only to save time, and so not one that a cycle or a limit may have made less exact."""
        key, refusals = (work, *arguments), self._refusals
        answer = self._answers.get(key)
        if answer is None or not answer.recall():
            answer = Answer(work, arguments)
            if self._refusals == refusals:
                self._answers[key] = answer
        value: _Anything = answer.value
        return value

    def search_once(self, search: Callable[..., Referents], *arguments: Hashable) -> Referents:
        """Searches one module of several that pass on each other's names, each module only once.

        Where they form a ring, the module that is being searched adds nothing the second time. The answers that were
        found inside a ring lack that part, so they are forgotten when the outermost search ends.
        """
        key = (search, *arguments)
        if key in self._searching:
            self._provisional.append(key)
            note_outside_read()
            return ()
        answer = self._answers.get(key)
        if answer is None or not answer.recall():
            self._searching.add(key)
            answer = Answer(self.step, key)
            self._searching.remove(key)
            if self._provisional:
                self._provisional.append(key)
            while self._provisional and not self._searching:
                self._answers.pop(self._provisional.pop(), None)
            self._answers[key] = answer
        return list(dict.fromkeys(answer.value))
