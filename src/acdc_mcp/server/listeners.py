"""The sockets of `--http`, and the further processes of `--http-workers`. Each of those is a whole peer."""

import os
import socket
import subprocess
import sys

import anyio

from acdc_mcp.errors import UsageError
from acdc_mcp.logs import get_logger
from acdc_mcp.settings import Settings
from acdc_mcp.tokens import TokenFile

_INHERITED = "_ACDC_MCP_LISTENER"
_RESTART_SECONDS = 1


def is_worker() -> bool:
    return _INHERITED in os.environ


def open_listeners(settings: Settings) -> list[socket.socket]:
    """One socket for each worker, this process's first. Settings that would not be safe are refused here."""
    if is_worker():
        return [socket.socket(fileno=int(os.environ[_INHERITED]))]
    assert settings.http
    _check(settings)
    host, port = settings.http
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listeners = [socket.create_server((host, port), family=family)] * settings.http_workers
        address = listeners[0].getsockname()[:2]
        if sys.platform == "linux" and listeners[1:]:
            # Now that the port is known to be free, each process gets a socket, and Linux deals connections evenly.
            listeners[0].close()
            listeners = [socket.create_server(address, family=family, reuse_port=True) for _ in listeners]
    except OSError as error:
        raise UsageError(f"--http: cannot listen on {host}:{port}: {error.strerror}") from None
    for each in listeners:
        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    get_logger().info("listening", host=host, port=address[1], workers=len(listeners))
    return listeners


def _check(settings: Settings) -> None:
    if settings.workspace:
        raise UsageError("--http serves a team, so it cannot be used with --workspace. Run a stdio server for that.")
    if settings.http_workers > 1 and sys.platform == "win32":
        raise UsageError("--http-workers must be 1 on Windows.")
    cure = "Make one with: acdc-mcp token NAME --http-tokens FILE"
    if settings.http_tokens is None:
        raise UsageError(f"--http needs --http-tokens, since every call needs a token. {cure}")
    try:
        TokenFile(settings.http_tokens).principals()
    except OSError as error:
        raise UsageError(f"--http-tokens: {settings.http_tokens} cannot be read: {error.strerror}. {cure}") from None


async def keep_worker(listener: socket.socket, must_stop: anyio.Event) -> None:
    """Runs one worker, and restarts it if it dies. It ends when its stdin closes, so it cannot outlive us."""
    argv = [sys.executable, "-P", "-m", "acdc_mcp", *sys.argv[1:]]
    env = {**os.environ, _INHERITED: str(listener.fileno())}
    while not must_stop.is_set():
        worker = await anyio.open_process(
            argv, env=env, pass_fds=[listener.fileno()], stdout=subprocess.DEVNULL, stderr=None, start_new_session=True
        )
        async with worker:
            while worker.returncode is None and not must_stop.is_set():
                with anyio.move_on_after(_RESTART_SECONDS):
                    await must_stop.wait()
            if must_stop.is_set():
                listener.close()
            else:
                get_logger().warning("a worker ended, and is started again", status=worker.returncode)
