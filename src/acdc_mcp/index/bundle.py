"""A bundle: copies of many small segments' files, indexed together.

A search looks each term up once in every segment, so thousands of small ones are slow. A bundle is an ordinary index
whose revision lists its members, in the order of their files. It says nothing that they do not, and may go at any time.
"""

from collections.abc import Sequence
from pathlib import Path

from acdc_mcp.index.generation import Generation
from acdc_mcp.index.segment import Segment


def revision_of(members: Sequence[Segment]) -> str:
    return " ".join(f"{member.name}:{len(member.docs)}" for member in members)


class Bundle:
    def __init__(self, folder: Path, generation: Generation) -> None:
        self.folder = folder
        self.segments = generation.segments
        self.first_docs: dict[str, int] = {}
        """For each member's name, the number of its first file, counted through all of the bundle's segments."""
        self.size = 0
        for member in generation.manifest.commit.split():
            name, _, count = member.partition(":")
            self.first_docs[name] = self.size
            self.size += int(count)
