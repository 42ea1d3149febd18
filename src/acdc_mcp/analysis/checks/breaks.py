"""All the breaks of a change to own code."""

from dataclasses import dataclass, field

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.checks.candidates import Candidates
from acdc_mcp.analysis.checks.checker import Break, Checker
from acdc_mcp.analysis.checks.guesses import Guesses
from acdc_mcp.analysis.checks.links import broken_links
from acdc_mcp.analysis.checks.routes import broken_clients
from acdc_mcp.analysis.leftovers.records import is_record
from acdc_mcp.semantics.sites import Reference


@dataclass
class Breaks:
    found: list[Break] = field(default_factory=list)
    unlisted: int = 0
    """How many more lines only share a common name with what changed."""
    unchecked_files: int = 0
    """How many files there was no time for."""


def find_breaks(changes: ChangeSet) -> Breaks:
    checker, result = Checker(changes), Breaks()
    guesses, candidates = Guesses(changes, checker), Candidates(changes, checker.before, checker.after)
    changed = {each.new.file for each in changes.changed if each.new and each.is_visible}
    names = {each.target.definition.name for each in changes.changed if each.is_visible}
    selections = candidates.gather()
    for selection in selections:
        for site in selection.sites():
            if changes.is_late():
                result.unchecked_files += 1
                break
            if not isinstance(site, Reference):
                result.found += checker.breaks(site)
                continue
            symbols = [it for each in site.resolutions for it in each.symbols]
            may_shift = any(each.file in changed and each.binding.name in names for each in symbols)
            result.found += checker.breaks(site, may_shift=may_shift)
            result.found += guesses.at(site)
    result.found += guesses.in_unparsed_text(each.file for each in selections if not changes.is_late())
    result.found += guesses.without_facts()
    result.found += broken_links(changes)
    result.found += broken_clients(changes)
    result.found = [each for each in result.found if each.is_certain or not is_record(each.file)]
    result.unlisted = len(guesses.unlisted - {(each.file, each.line) for each in result.found})
    return result
