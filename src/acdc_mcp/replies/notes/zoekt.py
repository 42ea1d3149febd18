"""The wording of the notes in `notes/zoekt.py`."""

from acdc_mcp.notes import zoekt as notes
from acdc_mcp.printable import plural, some
from acdc_mcp.replies.notes.wording import word


@word.register
def _failed(note: notes.ZoektFailed) -> str:
    if not note.unsearched:
        return f"{note.error}, and was not searched."
    return f"{note.error}, so {plural(len(note.unsearched), 'repository')} went unsearched: {some(note.unsearched, 3)}."


@word.register
def _loading(note: notes.ZoektLoading) -> str:
    return f"Zoekt at {note.server} is still loading its shards, so some of its repositories were not searched."


@word.register
def _stopped(note: notes.ZoektStopped) -> str:
    return f"Zoekt at {note.server} stopped at a limit of matches or of time, so some files are missing. Add a filter."


@word.register
def _too_many(note: notes.ZoektTooManyFiles) -> str:
    return f"Zoekt at {note.server} has {note.total} such files, and only {note.searched} were searched. Add a filter."


@word.register
def _shortlisted(note: notes.ZoektShortlisted) -> str:
    return f"Zoekt at {note.server} gave its {note.ranked} likeliest files to rank, so the count leaves out the others."


@word.register
def _skipped(note: notes.ZoektSkippedFiles) -> str:
    return f"Zoekt at {note.server} skipped {plural(note.count, 'file')} of these repositories as too large."
