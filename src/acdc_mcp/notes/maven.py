"""Notes on the dependencies of a Maven or Gradle build that cannot be searched."""

from acdc_mcp.notes.packages import Gap


class ArtifactsGap(Gap):
    first_names: tuple[str, ...]
    count: int
    command: str
    """What downloads all that the build needs."""


class Unsettled(ArtifactsGap):
    """Their versions are known only to a build that runs."""

    def sentence(self) -> str:
        return f"No version could be settled for {_listed(self)}. Run `{self.command}` there."


class NoSourcesJar(ArtifactsGap):
    """Their sources jars have not been downloaded."""

    def sentence(self) -> str:
        return f"No sources jar has been downloaded for {_listed(self)}. Run `{self.command}` there."


class NoSourcesPublished(ArtifactsGap):
    """The registry was asked for their sources jars, and has none."""

    def sentence(self) -> str:
        return (
            f"The registry has no sources jar for {_listed(self)}. To search one, "
            "add its repository to --git-repos-urls."
        )


def _listed(note: ArtifactsGap) -> str:
    more = note.count - len(note.first_names)
    return f"{note.count} of the dependencies of {note.place}: {', '.join(note.first_names)}" + (
        f" and {more} more" if more else ""
    )
