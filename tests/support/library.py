"""The tools, called in this process, for tests that make hundreds of calls."""

from acdc_mcp.budget import Budget
from acdc_mcp.library import catalog
from acdc_mcp.library.request import Request
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.tools import TOOLS


def open_library(settings):
    """Of repositories alone, with no work in the background."""
    return catalog.Library(settings, RepositoryList.configured(settings))


def running_library(settings):
    """A context manager."""
    return catalog.open_library(settings, RepositoryList.configured(settings))


def new_call(library, patience=0):
    return Request(library, Budget(), patience)


def ask(library, tool, /, patience=0, **arguments):
    return TOOLS[tool].check(arguments).answer(new_call(library, patience)).text()
