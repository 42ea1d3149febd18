"""The one place where the users of a framework's links join the uses that references show."""

from acdc_mcp.frameworks.http import ROUTE
from acdc_mcp.frameworks.links import Linked, Named
from acdc_mcp.frameworks.reading import VERBS
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.navigation.subject import Subject, Target
from acdc_mcp.navigation.uses import Limits, Mention, Uses, find_uses
from acdc_mcp.navigation.verdicts import Verdict
from acdc_mcp.search.scope import Scope
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.syntax import Definition

_TEMPLATE = "template"


def template(file: File) -> Target:
    """Stands for a whole template, whose uses are what renders or includes it."""
    return Target(file, Definition(file.name, _TEMPLATE, "", "", 1, 1, file.line_count, 0))


def find_all_uses(resolvers: Resolvers, scope: Scope, subject: Subject, limits: Limits) -> Uses:
    """Adds a route's clients, a filter's templates and the like to `find_uses`. A route has no other uses."""
    links, provided, uses = frameworks_of(resolvers).links, subject.links, Uses()
    if subject.targets and subject.targets[0].definition.kind == _TEMPLATE:
        provided = [it for each in subject.targets for it in links.provided_by(each.file)]
    elif provided is None:
        uses = find_uses(resolvers, scope, subject, limits)
        targets: list[Linked] = [*subject.symbols]
        keys = (each for each in subject.targets if not (each.file.has_facts or each.file.traits.kind == "code"))
        targets += (Named(each.file, each.definition.full_name) for each in keys)
        provided = [it for each in targets for it in links.provided_by(each)]
        if any(each.kind is ROUTE for each in provided):  # `client.post(…)` is no possible call of a view's `post`
            uses.mentions = [it for it in uses.mentions if it.verdict > Verdict.POSSIBLE or it.name not in VERBS]
    for each in links.users(provided):
        if resolvers.project.is_in(scope.own, each.file):
            verdict = Verdict.CERTAIN if each.is_certain else Verdict.AMONG_OTHERS
            uses.mentions.append(Mention(each.file, each.at, each.text, each.use, verdict))
    return uses
