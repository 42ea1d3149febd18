"""Notes on the dependencies of a Maven or Gradle build that cannot be searched."""

from acdc_mcp.notes.packages import Gap


class ArtifactsGap(Gap):
    first_names: tuple[str, ...]
    count: int
    command: str
    """What downloads all that the build needs."""


class Unsettled(ArtifactsGap):
    """Their versions are known only to a build that runs."""


class NoSourcesJar(ArtifactsGap):
    """Their sources jars have not been downloaded."""


class NoSourcesPublished(ArtifactsGap):
    """The registry was asked for their sources jars, and has none."""
