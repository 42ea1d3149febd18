"""What is renamed or removed breaks the keywords, strings and derived names by which a framework still asks for it."""

from collections.abc import Iterator

from acdc_mcp.analysis.changes.change_set import REMOVED, RENAMED, Changed, ChangeSet
from acdc_mcp.analysis.checks.checker import Break
from acdc_mcp.analysis.checks.rules.missing import MISSING
from acdc_mcp.analysis.leftovers.records import is_record
from acdc_mcp.frameworks.resolved import Resolved
from acdc_mcp.frameworks.table import frameworks_of
from acdc_mcp.semantics.project import File
from acdc_mcp.syntax.mentions import occurrences


def broken_links(changes: ChangeSet) -> Iterator[Break]:
    for each in changes.changed:
        if each.change in (REMOVED, RENAMED) and not changes.is_late():
            yield from _still_naming(changes, each)


def _still_naming(changes: ChangeSet, changed: Changed) -> Iterator[Break]:
    """A quoted name that only needs its replacement is left to the leftovers, which give that."""
    assert changed.old
    before, after = frameworks_of(changes.before).links, frameworks_of(changes.after).links
    provided = [
        it for each in changed.old.symbols[:1] for it in before.provided_by(each) if isinstance(it.kind, Resolved)
    ]
    name, near = changed.old.definition.full_name, (changed.new.definition.name,) if changed.new else ()
    for used in before.users(provided):
        file, line = changes.now(used.file), changes.lines(used.file).newer(used.file.line_at(used.at))
        if not (used.target and file and line) or (near and used.file.text[used.at - 1] in b"\"'."):
            continue
        for now in after.used_in(file, used.kind):
            if now.is_missing and now.text == used.text and file.line_at(now.at) == line:
                is_certain = (
                    used.is_certain and now.is_certain and not _is_written_anew(changes, used.key, (file, line))
                )
                sentence = MISSING.wording_if_it_worked.format(name=name)
                yield Break(file, line, MISSING, name, is_certain, sentence, near=near)


def _is_written_anew(changes: ChangeSet, name: str, broken: tuple[File, int]) -> bool:
    """A change that spells the name on another line may supply it in a way that is not followed."""
    files = (new for _, new in changes.files if new and new.has_facts and not is_record(new))
    places = ((file, file.line_at(at)) for file in files for at in occurrences(file.text, name))
    return any(each != broken and changes.lines(each[0]).is_edited(each[1]) for each in places)
