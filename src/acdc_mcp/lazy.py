"""The modules that are slow to import and that most runs never need. `lazy.NAME` imports one when it is first used.

All other imports stand at the top of their module. Each tool is loaded in a like way, by `Tool.answer`.
"""

# The imports below exist for type checkers, which read them through this module.
# ruff: noqa: F401

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

MODULES = {
    "api_client": "acdc_mcp.sources.forges.api_client",
    "app": "acdc_mcp.server.app",
    "asking": "acdc_mcp.terminal.asking",
    "boolean": "acdc_mcp.search.boolean.searcher",
    "catalog": "acdc_mcp.library.catalog",
    "codec": "acdc_mcp.index.codec",
    "commands": "acdc_mcp.terminal.commands",
    "doctor": "acdc_mcp.terminal.doctor",
    "download": "acdc_mcp.packages.downloads.download",
    "filelock": "filelock",
    "fleet": "acdc_mcp.zoekt.fleet",
    "gitignore": "pathspec.patterns.gitignore.basic",
    "head_start": "acdc_mcp.sources.workspace.head_start",
    "history": "acdc_mcp.history.api",
    "host_settings": "acdc_mcp.terminal.host_settings",
    "jvm": "acdc_mcp.packages.ecosystems.jvm.sources",
    "listeners": "acdc_mcp.server.listeners",
    "notes": "acdc_mcp.replies.notes",
    "outlines": "acdc_mcp.syntax.outlines",
    "pathspec": "pathspec",
    "overview": "acdc_mcp.navigation.overview",
    "overview_text": "acdc_mcp.replies.overview_text",
    "progress": "acdc_mcp.terminal.progress",
    "query_filters": "acdc_mcp.library.query_filters",
    "ranked": "acdc_mcp.search.ranked.searcher",
    "rapidfuzz": "rapidfuzz",
    "repository_list": "acdc_mcp.sync.repository_list",
    "request": "acdc_mcp.library.request",
    "structlog": "structlog",
    "team": "acdc_mcp.server.team",
    "tokens": "acdc_mcp.tokens",
    "updater": "acdc_mcp.sync.updater",
    "urllib_request": "urllib.request",
    "watchfiles": "watchfiles",
    "workspace_purge": "acdc_mcp.sync.workspace_purge",
}

if TYPE_CHECKING:
    import urllib.request as urllib_request

    import filelock as filelock
    import pathspec as pathspec
    import pathspec.patterns.gitignore.basic as gitignore
    import rapidfuzz as rapidfuzz
    import structlog as structlog
    import watchfiles as watchfiles

    import acdc_mcp.history.api as history
    import acdc_mcp.index.codec as codec
    import acdc_mcp.library.catalog as catalog
    import acdc_mcp.library.query_filters as query_filters
    import acdc_mcp.library.request as request
    import acdc_mcp.packages.downloads.download as download
    import acdc_mcp.packages.ecosystems.jvm.sources as jvm
    import acdc_mcp.replies.notes as notes
    import acdc_mcp.search.boolean.searcher as boolean
    import acdc_mcp.search.ranked.searcher as ranked
    import acdc_mcp.server.app as app
    import acdc_mcp.server.listeners as listeners
    import acdc_mcp.server.team as team
    import acdc_mcp.sources.forges.api_client as api_client
    import acdc_mcp.sources.workspace.head_start as head_start
    import acdc_mcp.sync.repository_list as repository_list
    import acdc_mcp.sync.updater as updater
    import acdc_mcp.sync.workspace_purge as workspace_purge
    import acdc_mcp.syntax.outlines as outlines
    import acdc_mcp.terminal.asking as asking
    import acdc_mcp.terminal.commands as commands
    import acdc_mcp.terminal.doctor as doctor
    import acdc_mcp.terminal.host_settings as host_settings
    import acdc_mcp.terminal.progress as progress
    import acdc_mcp.tokens as tokens
    import acdc_mcp.zoekt.fleet as fleet
    from acdc_mcp.navigation import overview as overview
    from acdc_mcp.replies import overview_text as overview_text
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in MODULES:
            raise AttributeError(name)
        return import_module(MODULES[name])
