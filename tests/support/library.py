"""The tools, called in this process, for tests that make hundreds of calls."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal

from acdc_mcp.budget import Budget
from acdc_mcp.library import catalog
from acdc_mcp.library.request import Request
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.tools import TOOLS
from acdc_mcp.workers.background import Background


def open_library(settings):
    """As a command has it."""
    return catalog.Library(settings, RepositoryList.configured(settings), Background())


@contextmanager
def running_library(settings):
    """As a server has it."""
    with start_blocking_portal() as portal:
        try:
            yield catalog.Library(settings, RepositoryList.configured(settings), Background(portal))
        finally:
            portal.call(portal.stop, True)


def new_call(library, patience=0):
    return Request(library, Budget(), patience)


def ask(library, tool, /, patience=0, **arguments):
    return TOOLS[tool].check(arguments).answer(new_call(library, patience)).text()
