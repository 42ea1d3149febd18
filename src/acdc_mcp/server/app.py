"""One task group: the MCP loop beside the updater, until the client goes or a signal comes."""

import gc
import logging
import os
import socket
import sys
from typing import TYPE_CHECKING, NoReturn

import anyio
from anyio.from_thread import BlockingPortal

from acdc_mcp import system
from acdc_mcp.logs import configure_logs, flush_logs
from acdc_mcp.server.memory import give_back_when_idle, prepare_heap
from acdc_mcp.server.protocol import Server
from acdc_mcp.settings import Settings

if TYPE_CHECKING:
    from acdc_mcp.library.catalog import Library
    from acdc_mcp.sync.repository_list import RepositoryList
    from acdc_mcp.sync.updater import Updater

_HANDSHAKE_SECONDS = 0.2
"""The updater waits this long for the tools to be listed. Some hosts go on without a server that starts slowly."""


class _LateParts:
    """The updater and the library are slow to import, so each is made when it is first needed, off the event loop."""

    def __init__(self, settings: Settings, portal: BlockingPortal) -> None:
        self._settings = settings
        self._portal = portal
        self._lock = anyio.Lock()
        self._updater: Updater | None = None
        self._library: Library | None = None

    async def updater(self) -> "Updater":
        async with self._lock:
            self._updater = self._updater or await anyio.to_thread.run_sync(self._load_updater)
            return self._updater

    async def library(self) -> "Library":
        if self._library is None:
            repositories = (await self.updater()).repositories
            async with self._lock:
                self._library = self._library or await anyio.to_thread.run_sync(self._load_library, repositories)
        return self._library

    def _load_updater(self) -> "Updater":
        from acdc_mcp.sync import repository_list, updater

        return updater.Updater(self._settings, repository_list.RepositoryList.configured(self._settings))

    def _load_library(self, repositories: "RepositoryList") -> "Library":
        from acdc_mcp.library.catalog import Library
        from acdc_mcp.workers.background import Background

        gc.freeze()  # or each full collection walks all that the imports made, which takes longer than a search
        return Library(self._settings, repositories, Background(self._portal))


def serve(settings: Settings) -> None:
    prepare_heap()
    configure_logs(settings.log_level)
    if settings.http:
        from acdc_mcp.server.listeners import open_listeners

        anyio.run(_run, settings, open_listeners(settings))
    anyio.run(_run, settings, [])


async def _talk_http(
    server: Server, settings: Settings, listeners: list[socket.socket], must_stop: anyio.Event
) -> None:
    from acdc_mcp.server.listeners import is_worker, keep_worker
    from acdc_mcp.server.team import serve_http

    async def follow_parent() -> None:
        await anyio.wait_readable(sys.stdin.fileno())
        must_stop.set()

    async with anyio.create_task_group() as watching:
        if is_worker():
            watching.start_soon(follow_parent)
        async with anyio.create_task_group() as tasks:
            for listener in listeners[1:]:
                tasks.start_soon(keep_worker, listener, must_stop)
            await serve_http(server, settings, listeners[0], must_stop)
            must_stop.set()
        watching.cancel_scope.cancel()


async def _run(settings: Settings, listeners: list[socket.socket]) -> NoReturn:
    portal = BlockingPortal()
    parts = _LateParts(settings, portal)
    server = Server(parts.library, settings.max_reply_size)
    is_over = anyio.Event()
    must_stop = anyio.Event() if listeners else is_over  # over HTTP, running calls finish first

    async def talk() -> None:
        try:
            await (_talk_http(server, settings, listeners, must_stop) if listeners else server.run_stdio_async())
        except Exception:
            logging.getLogger(__name__).warning("the connection to the client broke", exc_info=True)
        is_over.set()

    async def update() -> None:
        with anyio.move_on_after(_HANDSHAKE_SECONDS):
            await server.is_in_use.wait()
        await anyio.sleep(0.01)  # lets that reply out first
        if settings.workspace or settings.zoekt_urls or listeners:
            await parts.library()  # which starts to index or list them
        await (await parts.updater()).run()

    async def watch_signals() -> None:
        if system.EXIT_SIGNALS:
            with anyio.open_signal_receiver(*system.EXIT_SIGNALS) as signals:
                async for _ in signals:
                    must_stop.set()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(watch_signals)
        tasks.start_soon(talk)
        tasks.start_soon(give_back_when_idle)
        # Stdin is read in a thread that cannot be cancelled. So only background work is wound down, which ends
        # its children and frees the lock, and then the process leaves without waiting for anything else.
        async with portal, anyio.create_task_group() as updating:
            updating.start_soon(update)
            await is_over.wait()
            await portal.stop(cancel_remaining=True)
            updating.cancel_scope.cancel()
        flush_logs()
        os._exit(0)
    raise AssertionError("unreachable")
