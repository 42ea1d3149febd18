"""Celery, whose tasks are called through `delay` and its kin, or by the names under which they are registered."""

from collections.abc import Iterator

from acdc_mcp.facts.model import Kind, Op
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind, Resolved
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.semantics.arguments import match_arguments
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Reference, Site
from acdc_mcp.semantics.values import Symbol

TASK, TASK_NAME = Resolved("task"), LinkKind("task's name", crosses_repositories=True)
WRONG_ARGUMENTS = Reason("the task {name} does not take these arguments")
_CALLING = ("delay", "delay_on_commit", "apply_async", "apply", "s", "si", "signature", "map", "starmap")


class Celery(Framework):
    """It names no language, since it also reads the repositories that only send a task by its name."""

    words = ("celery",)
    kinds = (TASK, TASK_NAME)

    def is_used_by(self, file: File) -> bool:
        """A task's caller need not import Celery."""
        return file.language == "python" and b".delay" in file.text

    def _decorator(self, symbol: Symbol) -> Node | None:
        return next(iter(self.decorators(symbol, "task", "shared_task", "periodic_task")), None)

    def offers(self, target: Linked) -> Iterator[Link]:
        if isinstance(target, Symbol) and (decorator := self._decorator(target)):
            yield from super().offers(target)
            if name := decorator.option("name").text:
                yield Link(TASK_NAME, name, target.file, decorator.at, target=target)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        if kind is TASK:
            for call in self.calls(file, *_CALLING):
                yield from (call.receiver.link(TASK, each) for each in call.receiver.symbols if self._decorator(each))
        elif file.language == "python":
            names = [each.argument(0, "name") for each in self.calls(file, "send_task", "signature")]
            records = (self.node(file, at) for at, it in enumerate(file.facts.exprs) if it.op is Op.RECORD)
            names += (each.option("task") for each in records)
            yield from (Link(TASK_NAME, each.text, file, each.at, each.written) for each in names if each)

    def problems(self, site: Site) -> Iterator[Problem]:
        """`delay` holds its arguments against the function at once. A bound task gets itself first."""
        if not (isinstance(site, Reference) and len(site.found) == 1 and site.is_sure):
            return
        task = site.found[0].symbol
        decorator = self._decorator(task) if task.binding.kind is Kind.FUNCTION else None
        if not decorator:
            return
        for user in site.users(site.number):
            if user.name in ("delay", "delay_on_commit") and user.call > 0:
                parameters = site.checks.calls.parameters(task)[1 if "bind=True" in decorator.written else 0 :]
                is_plain = len(task.binding.decorators) == 1 and not decorator.option("base", "typing")
                if match_arguments(parameters, site.facts, site.facts.exprs[user.call].args).faults:
                    certainty = Certainty.LIKELY if is_plain else Certainty.HINT
                    yield Problem(WRONG_ARGUMENTS, certainty, task.binding.name, symbol=task)
