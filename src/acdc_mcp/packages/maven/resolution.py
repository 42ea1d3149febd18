"""What resolving one project gives."""

from dataclasses import dataclass, field
from pathlib import Path

from acdc_mcp.packages.maven.repository import Artifact


@dataclass
class Resolution:
    artifacts: dict[Artifact, bool] = field(default_factory=dict)
    """Each dependency, and whether the project itself asks for it."""
    modules: dict[Artifact, Path] = field(default_factory=dict)
    """The dependencies that the workspace builds, and their folders."""
    missing: set[Artifact] = field(default_factory=set)
    """Those whose own dependencies are unknown: they have not been downloaded, or their version is not settled."""
    has_all_sources: bool = False
    """Whether the build has downloaded every sources jar that there is."""
