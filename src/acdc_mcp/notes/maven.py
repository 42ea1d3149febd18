"""Notes on the dependencies of a Maven or Gradle build that cannot be searched."""

from acdc_mcp.notes.packages import PackagesGap


class Unsettled(PackagesGap):
    """Their versions are known only to a build that runs."""

    def sentence(self) -> str:
        return f"No version could be settled for {_listed(self)}. Run `{self.command}` there."


class NoSourcesJar(PackagesGap):
    """Their sources jars have not been downloaded."""

    def sentence(self) -> str:
        return f"No sources jar has been downloaded for {_listed(self)}. Run `{self.command}` there."


class NoSourcesPublished(PackagesGap):
    """The registry was asked for their sources jars, and has none."""

    def sentence(self) -> str:
        return (
            f"The registry has no sources jar for {_listed(self)}. To search one, "
            "add its repository to --git-repos-urls."
        )


def _listed(note: PackagesGap) -> str:
    return f"{len(note.names)} of the dependencies of {note.place}: {note.listed()}"
