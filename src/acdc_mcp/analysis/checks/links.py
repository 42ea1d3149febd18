"""What is renamed or removed breaks the keywords, strings and derived names by which a framework still asks for it."""

from collections.abc import Iterator
from typing import NamedTuple

from acdc_mcp.analysis.changes.change_set import REMOVED, RENAMED, ChangeSet
from acdc_mcp.analysis.checks.checker import Break
from acdc_mcp.analysis.checks.rules.missing import MISSING
from acdc_mcp.analysis.leftovers.records import is_record
from acdc_mcp.facts.model import Kind, Region
from acdc_mcp.frameworks.links import Link, Resolved
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.semantics.project import File
from acdc_mcp.syntax.mentions import occurrences


class StaleLink(NamedTuple):
    link: Link
    """It is of the newer state, where it names nothing."""
    name: str
    """The full name of what it led to."""
    replacement: str

    @property
    def is_leftover(self) -> bool:
        """A string that only needs the new name is listed as left behind."""
        file, at = self.link.file, self.link.at
        return bool(self.replacement) and file.facts.region_at(at) is Region.STRING


def broken_links(changes: ChangeSet) -> Iterator[Break]:
    for link, name, replacement in (each for each in stale_links(changes) if not each.is_leftover):
        line, near = link.file.line_at(link.at), (replacement,) if replacement else ()
        is_certain = link.is_certain and not is_written_anew(changes, link.key, (link.file, line))
        yield Break.of(link.file, line, MISSING, name, is_certain=is_certain)._replace(near=near)


def stale_links(changes: ChangeSet) -> Iterator[StaleLink]:
    before, after = frameworks_of(changes.before).links, frameworks_of(changes.after).links
    for change, old, new in ((each.change, each.old, each.new) for each in changes.changed):
        if change not in (REMOVED, RENAMED) or not (old and old.symbols) or changes.is_late():
            continue
        for used in before.users([it for it in before.provided_by(old.symbols[0]) if isinstance(it.kind, Resolved)]):
            file, line = changes.now(used.file), changes.lines(used.file).newer(used.file.line_at(used.at))
            if not (file and used.target):
                continue
            for now in after.used_in(file, used.kind):
                if now.is_missing and now.text == used.text and file.line_at(now.at) == line:
                    link = now._replace(is_certain=now.is_certain and used.is_certain)
                    is_import = old.symbols[0].binding.kind is Kind.IMPORT
                    replacement = changes.new_names.get(link.key, "") if is_import else ""
                    yield StaleLink(link, old.definition.full_name, new.definition.name if new else replacement)


def is_written_anew(changes: ChangeSet, name: str, broken: tuple[File, int] | None = None) -> bool:
    """A change that spells the name on another line may supply it in a way that is not followed."""
    files = (new for _, new in changes.files if new and new.has_facts and not is_record(new))
    places = ((file, file.line_at(at)) for file in files for at in occurrences(file.text, name))
    return any(each != broken and changes.lines(each[0]).is_edited(each[1]) for each in places)
