"""Celery, whose tasks are called through `delay` and its kin, or by the names under which they are registered."""

from collections.abc import Iterator

from acdc_mcp.facts.model import Kind, Op
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.links import Link, Linked, LinkKind
from acdc_mcp.frameworks.reading import Node, calls_of, decorators_of
from acdc_mcp.frameworks.resolved import Resolved
from acdc_mcp.semantics.arguments import match_arguments
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Reference, Site
from acdc_mcp.semantics.values import Symbol

TASK, TASK_NAME = Resolved("task"), LinkKind("task's name", crosses_repositories=True)
MISFIT = Reason("the task {name} does not take these arguments")
_CALLING = ("delay", "delay_on_commit", "apply_async", "apply", "s", "si", "signature", "map", "starmap")


class Celery(Framework):
    words = ("celery",)
    extensions = (".py",)
    kinds = (TASK, TASK_NAME)

    def is_used_by(self, file: File) -> bool:
        """A task's caller need not import Celery."""
        return file.name.endswith(".py") and b".delay" in file.text

    def _decorator(self, symbol: Symbol) -> Node | None:
        return next(iter(decorators_of(self.resolvers, symbol, ("task", "shared_task", "periodic_task"))), None)

    def offers(self, target: Linked) -> Iterator[Link]:
        if isinstance(target, Symbol) and (decorator := self._decorator(target)):
            yield TASK.offered(target)
            if name := decorator.option("name").text:
                yield Link(TASK_NAME, name, target.file, decorator.at, target=target)

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        if kind is TASK:
            for call in calls_of(self.resolvers, file, _CALLING):
                yield from (call.receiver.link(TASK, each) for each in call.receiver.symbols if self._decorator(each))
        elif file.name.endswith(".py"):
            names = [each.argument(0, "name") for each in calls_of(self.resolvers, file, ("send_task", "signature"))]
            records = (Node(self.resolvers, file, at) for at, it in enumerate(file.facts.exprs) if it.op is Op.RECORD)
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
                    yield Problem(
                        MISFIT, Certainty.LIKELY if is_plain else Certainty.HINT, task.binding.name, symbol=task
                    )
