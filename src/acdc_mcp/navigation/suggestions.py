"""Notes on what a name was taken for: which of its definitions, or what might have been meant where it has none."""

from acdc_mcp.budget import Budget
from acdc_mcp.index import analysis, postings
from acdc_mcp.navigation.subject import Subject
from acdc_mcp.notes import Note
from acdc_mcp.printable import printable
from acdc_mcp.search.definitions import find_definitions
from acdc_mcp.search.ranked.spelling import near_words
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import Scope
from acdc_mcp.syntax.qualified_name import QualifiedName

_MOST_DEFINITIONS = 8
_MOST_NAMES = 5
_MOST_NAMED = 4


def suggestions(scope: Scope, name: QualifiedName, budget: Budget) -> list[Note]:
    overloads = [QualifiedName(name.qualifiers, name.name)] if name.parameters else []
    unqualified = [QualifiedName((), name.name)] if name.qualifiers else []
    for wider in overloads + unqualified:
        found = find_definitions(scope, wider, Page(limit=_MOST_DEFINITIONS), budget)
        paths = {doc: scope.corpus.path(doc) for doc in found.by_doc}
        places = [(it.kind, it.container, it.signature, paths[doc]) for doc in paths for it in found.by_doc[doc]]
        if not places:
            continue
        rest = len(places[_MOST_DEFINITIONS:]) + found.unparsed
        places, more = places[:_MOST_DEFINITIONS], f"; and about {rest} more" if rest else ""
        if wider in overloads:
            return [printable(f"Its overloads are: {'; '.join(signature for _, _, signature, _ in places)}{more}.")]
        labels = (f"{kind}{f' in {outer}' if outer else ''} ({path})" for kind, outer, _, path in places)
        return [printable(f"Without its qualifier, {name.name} is defined as: {'; '.join(labels)}{more}.")]
    near: list[bytes] = []
    for each in near_words(scope, name.name.encode(), edits=1 + len(name.name) // 5):
        if len(near) < _MOST_NAMES and len(declaring := each.docs[each.packed & postings.DECLARED != 0]):
            text = scope.corpus.document(min(declaring.tolist(), key=scope.corpus.address)).text
            spellings = {word for word in analysis.words(text) if word.lower() == each.term.text} - {name.name.encode()}
            near += sorted(spellings)[:1]
    return [f"Near names: {b', '.join(near).decode()}."] if near else []


def which_definitions(subject: Subject) -> list[Note]:
    """Says what an answer is about, unless that is plain."""
    targets = subject.in_code
    unresolved = (each.file for each in targets if not each.file.has_facts and each.file.traits.kind != "data")
    notes: list[Note] = []
    if file := next(unresolved, None):
        notes.append(f"Names are not resolved in {file.language or 'this language'}, so nothing there is certain.")
    places = {it.identity: f"{it.file.label}:{it.definition.line}" for it in targets}
    if len(places) > 1:
        named = printable(", ".join(list(places.values())[:_MOST_NAMED]))
        more = " and others" if subject.unparsed or len(places) > _MOST_NAMED else ""
        notes.append(f"Of {len(places)} definitions. For one, give `at`: {named}{more}.")
    return notes
