"""The wording of the notes in `notes/navigation.py`."""

from acdc_mcp.notes.navigation import (
    ByNameAlone,
    Inherited,
    NearNames,
    NoResolver,
    NoSourceHere,
    NothingToImplement,
    NotResolved,
    OnlyGuessed,
    OtherDefinitions,
    PartlyParsed,
    SeveralDefinitions,
    UnlikelyFilesLeft,
)
from acdc_mcp.printable import plural, printable
from acdc_mcp.replies.notes.wording import word


@word.register
def _only_guessed(_: OnlyGuessed) -> str:
    return 'A "word match" looks like a definition, in a file that has no parser or does not parse.'


@word.register
def _partly_parsed(note: PartlyParsed) -> str:
    return f"A large file that holds the name did not parse whole, and may define it: {note.path}."


@word.register
def _unlikely_files_left(note: UnlikelyFilesLeft) -> str:
    files = plural(note.count, "more file")
    return f"{files} with the name did not look like defining it, and were not parsed. To be sure, narrow `path`."


@word.register
def _inherited(note: Inherited) -> str:
    return printable(f"{note.type_name} inherits it: {note.type_name} → {note.member}.")


@word.register
def _no_source_here(note: NoSourceHere) -> str:
    return printable(f"It is {note.full_name}, which is built in, or whose source is not among what is searched.")


@word.register
def _not_resolved(note: NotResolved) -> str:
    return f"What {note.path}:{note.line} means is not certain. These are the definitions that it could mean."


@word.register
def _by_name_alone(_: ByNameAlone) -> str:
    return "No definition was found, so these go by the name alone."


@word.register
def _no_resolver(note: NoResolver) -> str:
    return f"Names are not resolved in {note.language or 'this language'}, so nothing there is certain."


@word.register
def _several_definitions(note: SeveralDefinitions) -> str:
    places = ", ".join(printable(f"{name} ({path}:{line})") for name, path, line in note.places)
    more = " and others" if note.may_be_more or note.count > len(note.places) else ""
    return f"These are of {plural(note.count, 'definition')}: {places}{more}. For one, qualify it or give `at`."


@word.register
def _other_definitions(note: OtherDefinitions) -> str:
    more = f"; and about {note.more} more" if note.more else ""
    if note.are_overloads:
        return printable(f"Its overloads are: {'; '.join(signature for _, _, signature, _ in note.places)}{more}.")
    labels = (f"{kind}{f' in {outer}' if outer else ''} ({path})" for kind, outer, _, path in note.places)
    return printable(f"Without its qualifier, {note.name} is defined as: {'; '.join(labels)}{more}.")


@word.register
def _near_names(note: NearNames) -> str:
    return f"Near names: {', '.join(note.names)}."


@word.register
def _nothing_to_implement(_: NothingToImplement) -> str:
    return 'Only a type or a method has implementations. Use show="callers" or show="definitions".'
