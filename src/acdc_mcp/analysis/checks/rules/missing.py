"""A name, a member or a module that is not there. The language says whether its absence is proof."""

from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Flag, Kind, Op
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.semantics.checks import least
from acdc_mcp.semantics.problems import Certainty, Problem, Reason
from acdc_mcp.semantics.sites import Declaration, Reference
from acdc_mcp.semantics.values import UNSURE, Foreign, Module, Object, Unknown, declared_in

MISSING = Reason("{name} is not defined", "{name} is gone")
MISSING_MODULE = Reason("there is no module {name}", "the module {name} is gone")
_LONGEST_CHAIN = 8


def check(site: Reference) -> Iterator[Problem]:
    if site.expr.at == NONE:
        return
    if all(isinstance(each.end, Unknown | Foreign) for each in site.resolutions):
        certainty = _absence(site, _LONGEST_CHAIN)
    else:
        is_guessed = site.expr.op is Op.MODULE and any(each.end == UNSURE for each in site.resolutions)
        certainty = Certainty.HINT if is_guessed else None
    if certainty is not None:
        reason = MISSING_MODULE if site.expr.op is Op.MODULE else MISSING
        yield Problem(reason, certainty, _qualified(site), choices=lambda: _choices(site))


def check_file(site: Declaration) -> Iterator[Problem]:
    if site.checks.lacks_file(site.symbol):
        yield Problem(MISSING_MODULE, Certainty.CERTAIN, site.name)


def _absence(site: Reference, links: int) -> Certainty | None:
    """A use through a broken import needs an edit too, if it worked before. Another file's import is that file's."""
    imports = [each.symbol for each in declared_in(site.checks.names.referents(site.file, site.number))]
    if not imports:
        known = frameworks_of(site.state.resolvers).absence(site)
        return site.checks.absence(site.file, site.expr) if known is None else known
    if not site.resolutions and imports[0].binding.kind is Kind.VARIABLE:  # a framework loads what is not there
        return Certainty.LIKELY
    found = [Certainty.REGRESSION if site.expr.op is Op.NAME else Certainty.LIKELY]
    for each in imports:
        is_answerable = each.file is site.file or each.file.source.is_package
        if not (links and is_answerable and each.binding.kind is Kind.IMPORT) or each.binding.has(Flag.OPTIONAL):
            return Certainty.UNKNOWN
        imported = Reference(site.state, each.file, each.binding.value)
        certainty = _absence(imported, links - 1) if imported.expr.op in (Op.NAME, Op.MEMBER) else None
        found.append(certainty or _absence_of_package_module(imported))
    return least(found)


def _absence_of_package_module(imported: Reference) -> Certainty:
    """Where an upgrade takes a module away, its names may be gone too. An own module has usually only moved."""
    number = imported.number if imported.expr.op is Op.MODULE else imported.expr.of
    module = imported.facts.exprs[number]
    if not imported.state.project.versions or module.op is not Op.MODULE:
        return Certainty.UNKNOWN
    is_there = any(isinstance(each, Module | Object) for each in imported.checks.types.of(imported.file, number))
    return Certainty.UNKNOWN if is_there else imported.checks.absence(imported.file, module) or Certainty.UNKNOWN


def _qualified(site: Reference) -> str:
    owner = next((each.symbol.binding.name for each in site.receivers if isinstance(each, Object)), "")
    return f"{owner}.{site.name}" if owner else site.name


def _choices(site: Reference) -> Iterator[str]:
    for each in site.receivers:
        yield from site.checks.names_in(each)
    if site.expr.op is Op.NAME:
        scope = site.expr.scope
        while scope != NONE:
            yield from site.facts.scopes[scope].names
            scope = site.facts.scopes[scope].parent
        if site.facts.package:  # it sees the names of the files beside it
            beside = site.state.project.files_in(site.file.source, site.file.folder)
            yield from site.checks.names_in(Module("", tuple(it for it in beside if it.language == site.file.language)))
