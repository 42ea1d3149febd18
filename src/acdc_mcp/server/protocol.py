"""The MCP server: lists the tools, and runs each call off the event loop."""

import logging
import threading
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, CallToolResult, TextContent, Tool, ToolAnnotations

from acdc_mcp import __version__, tools
from acdc_mcp.access import OWNER, Principal
from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError, word_error
from acdc_mcp.logs import get_logger
from acdc_mcp.printable import clipped, printable, quoted
from acdc_mcp.redaction import redact
from acdc_mcp.server.limiter import Limiter
from acdc_mcp.tools import INSTRUCTIONS, TOOLS

if TYPE_CHECKING:
    from acdc_mcp.library.catalog import Library

PRINCIPAL_KEY = "acdc_mcp.principal"
"""Where in an HTTP request's scope its `Principal` is."""
MOST_CALLS_A_TOKEN = 32

_RUNNING_A_TOKEN, _RUNNING_FOR_ALL = 3, 12
_READ_ONLY = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)


class Server(MCPServer[None]):
    """It lists and calls its tools itself. MCPServer would derive schemas that either have unions or reject null."""

    def __init__(self, library: Callable[[], Awaitable["Library"]], max_reply_size: int) -> None:
        super().__init__("acdc-mcp", instructions=INSTRUCTIONS, version=__version__, log_level=None)
        self.is_in_use = anyio.Event()
        self._library = library
        self._limiters = {OWNER.name: Limiter()}
        self._running_for_all = threading.Semaphore(_RUNNING_FOR_ALL)
        self._max_reply_size = max_reply_size

    async def list_tools(self) -> list[Tool]:
        self.is_in_use.set()
        return [
            Tool(name=name, description=each.description, input_schema=each.input_schema(), annotations=_READ_ONLY)
            for name, each in TOOLS.items()
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult:
        self.is_in_use.set()
        if name not in TOOLS:
            raise MCPError(INVALID_PARAMS, f"There is no tool {quoted(name)}. The tools are: {', '.join(TOOLS)}.")
        request = context.request_context.request if context else None
        principal: Principal = request.scope[PRINCIPAL_KEY] if request else OWNER
        started = time.monotonic()
        try:
            text, is_error = await self._answer(TOOLS[name].check(arguments), principal, context), False
        except UsageError as error:
            text, is_error = redact(word_error(error)), True
        except Exception as error:
            logging.getLogger(__name__).exception("tool failed")
            text, is_error = redact(printable(f"acdc-mcp failed; its log has details. {error!r}")), True
        if request:
            duration_ms = round((time.monotonic() - started) * 1000, 1)
            get_logger().info("call", token=principal.name, tool=name[:80], duration_ms=duration_ms, is_error=is_error)
        return CallToolResult(content=[TextContent(text=clipped(text, self._max_reply_size))], is_error=is_error)

    async def _answer(self, asked: tools.Tool, principal: Principal, context: Context[None, Any] | None) -> str:
        from acdc_mcp.library.request import Request

        library, budget = await self._library(), Budget()

        def report(seconds: int, message: str) -> None:
            if context:
                from acdc_mcp.library.request import WAIT_SECONDS

                anyio.from_thread.run(context.report_progress, seconds, WAIT_SECONDS, message)

        if principal.name not in self._limiters:
            self._limiters[principal.name] = Limiter(_RUNNING_A_TOKEN, MOST_CALLS_A_TOKEN, self._running_for_all)
        limiter = self._limiters[principal.name]
        request = Request(library, budget, on_progress=report, while_waiting=limiter.lent, principal=principal)
        return await limiter.run(lambda: asked.answer(request).text(), budget)
