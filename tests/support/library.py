"""The tools, called in this process, for tests that make hundreds of calls."""

from acdc_mcp.budget import Budget
from acdc_mcp.library.call import Call
from acdc_mcp.library.catalog import Library
from acdc_mcp.sync.repository_list import RepositoryList, configured_repositories
from acdc_mcp.tools import TOOLS


def open_library(settings):
    return Library(settings, RepositoryList(configured_repositories(settings)))


def new_call(library):
    return Call(library, Budget(), patience=0)


def ask(library, tool, /, **arguments):
    return TOOLS[tool].check(arguments).answer(new_call(library)).text()
