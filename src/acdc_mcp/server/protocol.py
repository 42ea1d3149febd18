"""The MCP server: lists the tools, and runs each call off the event loop."""

import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations

from acdc_mcp import __version__
from acdc_mcp.errors import NotReadyError, UsageError
from acdc_mcp.printable import clipped, printable, quoted
from acdc_mcp.redaction import redact
from acdc_mcp.search.deadline import Deadline
from acdc_mcp.server.tools import INSTRUCTIONS, TOOLS, Arguments

if TYPE_CHECKING:
    from acdc_mcp.server.answers import Answers

_WAIT_SECONDS = 20
_LOOKS_A_SECOND = 20
_READ_ONLY = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)


class Server(MCPServer[None]):
    """Lists and calls its tools itself, since the schemas that MCPServer derives from functions reject null."""

    def __init__(self, answers: Callable[[], Awaitable["Answers"]], max_reply_size: int) -> None:
        super().__init__("acdc-mcp", instructions=INSTRUCTIONS, version=__version__, log_level=None)
        self.is_in_use = anyio.Event()
        self._answers = answers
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
        try:
            if name not in TOOLS:
                raise UsageError(f"There is no tool {quoted(name)}. The tools are: {', '.join(TOOLS)}.")
            text, is_error = await self._answer(TOOLS[name].check(arguments), context), False
        except UsageError as error:
            text, is_error = redact(str(error)), True
        except Exception as error:
            logging.getLogger(__name__).exception("tool failed")
            text, is_error = redact(printable(f"acdc-mcp failed; its log has details. {error!r}")), True
        return CallToolResult(content=[TextContent(text=clipped(text, self._max_reply_size))], is_error=is_error)

    async def _answer(self, arguments: Arguments, context: Context[None, Any] | None) -> str:
        answers = await self._answers()
        try:
            return await _in_thread(answers, arguments, may_wait=True)
        except NotReadyError as error:
            await _wait(answers, error.names, context)
        return await _in_thread(answers, arguments, may_wait=False)


async def _in_thread(answers: "Answers", arguments: Arguments, *, may_wait: bool) -> str:
    deadline = Deadline()
    try:
        return await anyio.to_thread.run_sync(answers.answer, arguments, deadline, may_wait, abandon_on_cancel=True)
    finally:
        deadline.cancel()  # a cancelled call leaves its thread behind, and this ends it


async def _wait(answers: "Answers", names: list[str], context: Context[None, Any] | None) -> None:
    with anyio.move_on_after(_WAIT_SECONDS):
        looks = 0
        while pending := answers.health.pending(names):
            if context and looks % _LOOKS_A_SECOND == 0:
                message = f"Indexing {pending[0]}" + (f" and {len(pending) - 1} more" if pending[1:] else "")
                await context.report_progress(looks // _LOOKS_A_SECOND, _WAIT_SECONDS, message)
            looks += 1
            await anyio.sleep(1 / _LOOKS_A_SECOND)
    answers.health.was_waited_for.update(names)
