"""The test runners that we know. Their commands are printed, and never run."""

from acdc_mcp.frameworks.runners.jvm import Gradle, Maven
from acdc_mcp.frameworks.runners.node import Cypress, Jest, Playwright, TestScript, Vitest
from acdc_mcp.frameworks.runners.others import Cargo, GoTest, Rails, RSpec
from acdc_mcp.frameworks.runners.python import Django, Pytest
from acdc_mcp.frameworks.runners.runner import Runner

_KINDS = (Django, Pytest, Playwright, Cypress, Vitest, Jest, TestScript, GoTest, Maven, Gradle, Cargo, RSpec, Rails)
RUNNERS = tuple(each() for each in _KINDS)
"""A test belongs to the nearest folder in which one of these starts, and there to the first that does."""
UNKNOWN_RUNNER = Runner()
