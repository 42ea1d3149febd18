"""The wording of the notes in `notes/maven.py`."""

from acdc_mcp.notes import maven as notes
from acdc_mcp.replies.notes.wording import word


def _listed(note: notes.ArtifactsGap) -> str:
    more = note.count - len(note.first_names)
    return f"{note.count} of the dependencies of {note.place}: {', '.join(note.first_names)}" + (
        f" and {more} more" if more else ""
    )


@word.register
def _unsettled(note: notes.Unsettled) -> str:
    return f"No version could be settled for {_listed(note)}. Run `{note.command}` there."


@word.register
def _no_sources_jar(note: notes.NoSourcesJar) -> str:
    return f"No sources jar has been downloaded for {_listed(note)}. Run `{note.command}` there."


@word.register
def _no_sources_published(note: notes.NoSourcesPublished) -> str:
    return (
        f"The registry has no sources jar for {_listed(note)}. To search one, add its repository to --git-repos-urls."
    )
