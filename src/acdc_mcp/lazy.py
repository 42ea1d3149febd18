"""The modules that are slow to import and that most runs never need. `lazy.NAME` imports one when it is first used.

All other imports stand at the top of their module. Each tool is loaded in a like way, by `Tool.answer`.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

MODULES = {
    "api_client": "acdc_mcp.sources.forges.api_client",
    "app": "acdc_mcp.server.app",
    "asking": "acdc_mcp.terminal.asking",
    "catalog": "acdc_mcp.library.catalog",
    "commands": "acdc_mcp.terminal.commands",
    "doctor": "acdc_mcp.terminal.doctor",
    "download": "acdc_mcp.packages.downloads.download",
    "fleet": "acdc_mcp.zoekt.fleet",
    "history": "acdc_mcp.history.api",
    "host_settings": "acdc_mcp.terminal.host_settings",
    "listeners": "acdc_mcp.server.listeners",
    "notes": "acdc_mcp.replies.notes",
    "progress": "acdc_mcp.terminal.progress",
    "repository_list": "acdc_mcp.sync.repository_list",
    "request": "acdc_mcp.library.request",
    "team": "acdc_mcp.server.team",
    "tokens": "acdc_mcp.tokens",
    "updater": "acdc_mcp.sync.updater",
    "urllib_request": "urllib.request",
    "workspace_purge": "acdc_mcp.sync.workspace_purge",
}

if TYPE_CHECKING:
    import urllib.request

    from acdc_mcp import tokens as tokens
    from acdc_mcp.history import api
    from acdc_mcp.library import catalog as catalog
    from acdc_mcp.library import request as request
    from acdc_mcp.packages.downloads import download as download
    from acdc_mcp.replies import notes as notes
    from acdc_mcp.server import app as app
    from acdc_mcp.server import listeners as listeners
    from acdc_mcp.server import team as team
    from acdc_mcp.sources.forges import api_client as api_client
    from acdc_mcp.sync import repository_list as repository_list
    from acdc_mcp.sync import updater as updater
    from acdc_mcp.sync import workspace_purge as workspace_purge
    from acdc_mcp.terminal import asking as asking
    from acdc_mcp.terminal import commands as commands
    from acdc_mcp.terminal import doctor as doctor
    from acdc_mcp.terminal import host_settings as host_settings
    from acdc_mcp.terminal import progress as progress
    from acdc_mcp.zoekt import fleet as fleet

    history = api
    urllib_request = urllib.request
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in MODULES:
            raise AttributeError(name)
        return import_module(MODULES[name])
