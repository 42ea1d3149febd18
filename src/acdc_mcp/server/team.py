"""Streamable HTTP for a team: the SDK's stateless app, behind a check of each request's host, origin and token."""

import logging
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import anyio
import uvicorn
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from acdc_mcp.server.protocol import MOST_CALLS_A_TOKEN, PRINCIPAL_KEY, Server
from acdc_mcp.settings import Settings
from acdc_mcp.tokens import TokenFile

MOST_BODY_BYTES = 256 << 10

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_LONGEST_REQUEST = 90
_SHUTDOWN_SECONDS = 45
"""A call may wait for 20 seconds, and then search for 20."""


class _Gate:
    def __init__(self, app: ASGIApp, tokens: TokenFile, security: TransportSecuritySettings) -> None:
        self._app = app
        self._tokens = tokens
        self._security = TransportSecurityMiddleware(security)
        self._open = Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if refusal := await self._refusal_or_health(Request(scope)):
            return await refusal(scope, receive, send)
        name = scope[PRINCIPAL_KEY].name
        self._open[name] += 1
        try:
            with anyio.move_on_after(_LONGEST_REQUEST):  # a client may never finish its body
                await self._app(scope, receive, send)
        finally:
            self._open[name] -= 1
        return None

    async def _refusal_or_health(self, request: Request) -> Response | None:
        """None for a request that may go on. Its principal is then in its scope."""
        if request.scope["path"] == "/healthz":
            return JSONResponse({"status": "ok"})
        if refusal := await self._security.validate_request(request):
            return _error(refusal.status_code, "The Host or Origin header is not among the server's --http-hosts.")
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        principal = self._tokens.principal_with(token.strip()) if scheme.lower() == "bearer" else None
        if principal is None:
            return _error(401, "Send a valid token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
        if request.method != "POST":
            return _error(405, "This server keeps no sessions or streams, and takes only POST.", {"Allow": "POST"})
        if self._open[principal.name] >= MOST_CALLS_A_TOKEN:
            return _error(429, f"A token may have {MOST_CALLS_A_TOKEN} requests open at once.", {"Retry-After": "1"})
        request.scope[PRINCIPAL_KEY] = principal
        return None


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)


def _security(settings: Settings) -> TransportSecuritySettings:
    """Lists the allowed hosts, since by itself the SDK checks them only when it is bound to loopback."""
    assert settings.http
    bound = f"[{settings.http[0]}]" if ":" in settings.http[0] else settings.http[0]
    names = settings.http_hosts or (bound, *(_LOOPBACK if bound in (*_LOOPBACK, "0.0.0.0", "[::]") else ()))
    hosts = [each for name in names for each in (name, f"{name}:*")]
    origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn must not install handlers, since `app` watches for signals itself."""
        yield


async def serve_http(server: Server, settings: Settings, listener: socket.socket, must_stop: anyio.Event) -> None:
    """Returns once it must stop and the running calls have finished."""
    assert settings.http_tokens
    logging.getLogger("mcp").setLevel(logging.WARNING)  # it would add two lines to each call's one
    security = _security(settings)
    app = server.streamable_http_app(
        stateless_http=True, max_request_body_size=MOST_BODY_BYTES, transport_security=security
    )
    gate = _Gate(app, TokenFile(settings.http_tokens), security)
    config = uvicorn.Config(
        gate,
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        timeout_keep_alive=75,  # longer than a proxy's, so that it never reuses a connection that we are closing
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    web = _Uvicorn(config)

    async def stop() -> None:
        await must_stop.wait()
        web.should_exit = True

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(stop)
        await web.serve([listener])
        tasks.cancel_scope.cancel()
